"""Maps as people bring them: typed, printed by a program, or saved by a spreadsheet."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from gridlab.errors import InputError
from gridlab.formats.disk import with_plain_newlines
from gridlab.formats.map_lines import SECOND_MAP, SEPARATORS, MapRow, check_lines, rows_in_lines
from gridlab.formats.map_lists import rows_in_lists
from gridlab.worlds.alphabet import Alphabet, Meanings
from gridlab.worlds.rows import MAX_CELLS, TOO_MANY_CELLS, SymbolRow
from gridlab.worlds.tiles import BUILT_IN, define_tiles
from gridlab.worlds.world import World

# A plain map says nothing of rules, so it gets those of the program whose notation it is in.
_FROZEN_LAKE: dict[str, object] = {"success": 1 / 3, "gamma": 0.99, "time_limit": 100}
_CLIFF_WALKING = {"gamma": 1, "step_reward": -1}
_CS188: dict[str, object] = {"success": 0.8, "gamma": 0.9, "terminal_reward": "exit"}

_TYPESET = {"“": '"', "”": '"', "‘": "'", "’": "'", "…": "...", "\xa0": " ", "\u200b": "", "\ufe0f": ""}
_COLOUR = re.compile(r"(?:\x1b|\\x1b|\\033|␛|\^\[)?\[\d\d?(?:;\d\d?)*m")
_BRACKETED_CELLS = re.compile(r"\[(?<![\w[]\[) ?. ?\](?: ?\[ ?. ?\])+")  # [S][ ][G]


def plain_map_world(text: str, tiles: Meanings | None = None, into: World | None = None) -> World:
    """The world of the map in `text`, or the world `into` with that map. It need not pass `check` yet.

    What is broken or ambiguous raises InputError, and symbols that `tiles` must explain UnknownSymbolsError.
    """
    alphabet = Alphabet(tiles, into.tiles if into else None)
    text = _tidied(text, alphabet)
    found = rows_in_lists(text, alphabet) or rows_in_lines(text, alphabet)
    _check_one_map(found, alphabet)
    rows = [row.cells for row in found]
    cliff = _cliff_walking_rows(rows) if alphabet.unknown("oxT") == "oxT" else None
    cells = alphabet.encode(cliff or rows, lambda row: f"line {found[row].line}: ")
    if into:
        return replace(into, cells=cells, tiles=alphabet.tiles, arrows=None)
    if cliff:
        return World(cells=cells, tiles=define_tiles({"G": {"reward": -1}})).with_rules(**_CLIFF_WALKING)
    rules = _FROZEN_LAKE if alphabet.tiles == BUILT_IN else _CS188
    return World(cells=cells, tiles=alphabet.tiles).with_rules(**rules)


def _tidied(text: str, alphabet: Alphabet) -> str:
    """The text without a word processor's signs or a terminal's colours, if it is within the limits."""
    if not text.strip():
        raise InputError("the map is empty")
    text = with_plain_newlines(text)
    check_lines(max(text.count("\n") + text.count("\\n"), text.count("]") - 1))
    longest = max(text.split("\n"), key=len)
    visible = len(text) - sum(map(text.count, SEPARATORS + " \n'\""))
    if max(visible // 3, text.count(",") // 2, *map(longest.count, SEPARATORS + " ")) > MAX_CELLS:
        raise InputError(TOO_MANY_CELLS)
    for sign in str(alphabet.unknown("".join(_TYPESET))):
        text = text.replace(sign, _TYPESET[sign])
    if "[" in text and alphabet.unknown("["):
        text = _COLOUR.sub("", text)
        text = _BRACKETED_CELLS.sub(lambda row: re.sub(r"\] ?\[|[][]", "|", row[0]), text)
    return text


def _check_one_map(rows: list[MapRow], alphabet: Alphabet) -> None:
    """Blocks of rows are two maps if each has a start or, in foreign symbols, if they are as tall."""
    steps = [below.line - above.line for above, below in pairwise(rows)]
    usual = max(1, min(steps, default=1))
    breaks = [index for index, step in enumerate(steps, 1) if step > usual]
    blocks = [rows[start:end] for start, end in pairwise([0, *breaks, len(rows)]) if end - start > 1]
    if len(blocks) > 1:
        maps = [block for block in blocks if alphabet.shows("start", [row.cells for row in block])]
        if not maps and any(Alphabet().unknown(row.cells) for row in blocks[0]):
            maps = [block for block in blocks if len(block) == len(blocks[0])]
        if len(maps) > 1:
            raise InputError(f"line {maps[1][0].line}: {SECOND_MAP}")


def _cliff_walking_rows(rows: Sequence[SymbolRow]) -> list[str] | None:
    """The map in our symbols if it is Gymnasium's rendering of CliffWalking, where x is the agent."""
    lines = [row for row in rows if isinstance(row, str)]
    text = "".join(lines)
    if len(lines) < len(rows) or text.count("x") != 1 or "C" not in text or text.strip("oxCT"):
        return None
    if re.fullmatch("[ox]C+[Tx]", lines[-1]):  # wherever the agent has got to, it began in the corner
        lines = [*(line.replace("x", "o") for line in lines[:-1]), f"x{lines[-1][1:-1]}T"]
    return [line.translate(str.maketrans("oxT", ".SG")) for line in lines] if "T" in "".join(lines) else None
