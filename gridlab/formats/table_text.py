"""The entries of a table in text: numpy's printing, Python's lists, CSV or plain rows. None is executed."""

import csv
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import chain
from typing import NamedTuple

from gridlab.errors import InputError
from gridlab.formats.disk import with_plain_newlines
from gridlab.mdp import MDP

BLANK = re.compile(r"|-?nan|none|null|n/?a|#n/a|wall|hole|goal|terminal|#+|-+|[.·•*_■█xhgtcw]")
"""What people write where a cell has no value or action."""

_NUMBER = re.compile(
    r"[-+]?(?:(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d{1,4}|/0*[1-9]\d*)?|inf(?:inity)?)", re.ASCII
)
_SIGNS = {"−": "-", "–": "-", "∞": "inf", "“": '"', "”": '"', "‘": "'", "’": "'", "…": "...", "│": "|"}
_SIGNS |= {"\ufe0f": "", "\u200b": "", "\xa0": " ", "\u202f": " "}
_WRAPPER = re.compile(r"(?:float|u?int|str_|array|tensor)\d*\(|(?:np|numpy|torch)\.|dtype=[^)]*")
_RULER = re.compile(r"[\s+=:|\u2500-\u257f-]*|```\w*|sep=.")
_PROSE = re.compile(r"[a-z]{2}(?<!in|nf|na|an)")
_INDEX_HEADINGS = ("row", "column", "col", "state", "s", "index", "cell")


class Entries(NamedTuple):
    words: list[str]
    """In lower case, with a point for decimals."""
    shape: tuple[int, ...]


class _Row(NamedTuple):
    line: int
    words: list[str]


def split_table(text: str, mdp: MDP, actions_in: Callable[[str], list[str]]) -> Entries:
    """The world's size settles what the text alone can't, such as whether 0,5 is one number or two."""
    text = with_plain_newlines(text).lower()
    for sign, plain in _SIGNS.items():
        text = text.replace(sign, plain)
    if not text.strip():
        raise InputError("the table is empty")
    if re.search(r"\{[^:{}]{1,40}:\s*[-\d'\"(]", text):
        raise InputError("this is a dictionary; print its values as a list, in the order of the states")

    def is_entry(word: str) -> bool:
        return bool(_NUMBER.fullmatch(word) or BLANK.fullmatch(word) or actions_in(word))

    if opening := re.search(r"(?<!\w)\[", text):
        rows, blocks = _bracketed(text, opening.start())
        entries = _checked(rows, is_entry, mdp)
        if blocks > 1 and len(entries.shape) == 2 and len(rows) % blocks == 0:
            return entries._replace(shape=(blocks, len(rows) // blocks, entries.shape[1]))
        return entries
    rows = _with_decimal_points(_split_lines(text, mdp))
    is_bare_grid = len(rows) == mdp.shape[0] and all(len(row.words) == mdp.shape[1] for row in rows)
    if is_bare_grid and all(map(is_entry, rows[0].words)):  # its empty rows and columns are walls
        return _checked(rows, is_entry, mdp)
    headings, rows = _between_titles_and_notes(rows, is_entry)
    names = [" ".join(actions_in(heading)) or heading for heading in headings]
    return _checked(_by_headings(names, rows, mdp) or _without_margins(_unnumbered(rows), mdp), is_entry, mdp)


def _bracketed(text: str, start: int) -> tuple[list[_Row], int]:
    """The innermost lists, which numpy may wrap over several lines, and how many blocks they come in."""
    line = text.count("\n", 0, start) + 1
    if text.count("[", start) != text.count("]", start):
        raise InputError(f"line {line}: the brackets don't match; is part of the table missing?")
    body = text[start : text.rfind("]") + 1]
    if "(" in body:
        body = _WRAPPER.sub("", body)
    body = re.sub(r"""b?['"]|[()]""", "", re.sub(r"""(?<=[\s\[,])(['"]) ?\1""", "-", body))
    rows, position = [], 0
    for found in re.finditer(r"\[([^][]*)\]", body):
        between = body[position : found.start()]
        line += between.count("\n")
        if stray := re.search(r"[^][,;\s]+", between):
            raise _abbreviated(line) if stray[0] == "..." else _stray(line, stray[0])
        rows.append(_Row(line, found[1].replace(",", " ").replace(";", " ").split()))
        line, position = line + found[0].count("\n"), found.end()
    if stray := re.search(r"[^][,;\s]+", body[position:]):
        raise _stray(line, stray[0])
    is_deep = re.match(r"\[\s*\[\s*\[", body)
    return rows, len(re.findall(r"\][\s,]*\]+", body)) if is_deep else 1


def _split_lines(text: str, mdp: MDP) -> list[_Row]:
    lines = {number: line for number, line in enumerate(text.split("\n"), 1) if not _RULER.fullmatch(line)}
    numeric = [line for line in lines.values() if not _PROSE.search(line)]
    separator = _separator(numeric if 2 * len(numeric) >= len(lines) else list(lines.values()), mdp)
    return [_Row(number, _fields(line, separator)) for number, line in lines.items()]


def _separator(lines: list[str], mdp: MDP) -> str | None:
    """None for white space."""
    sample = "\n".join(map(str.strip, lines))
    if separator := next((sign for sign in ";|\t" if sign in sample), None):
        return separator
    if "," not in sample:
        return None
    if "." in sample or '"' in sample:
        return ","
    commas = {line.count(",") for line in lines}
    is_one_column = len(lines) == mdp.cells and commas <= {0, 1} and (len(mdp.actions) != 2 or 0 in commas)
    is_spaced = re.search(r"\d,\d+,? +-?\d|\d +-?\d+,\d", sample)
    return None if is_one_column or is_spaced else ","


def _fields(line: str, separator: str | None) -> list[str]:
    fields: Iterable[str] = line.split(separator)
    if separator and '"' in line and len(line) < csv.field_size_limit():
        fields = next(csv.reader([line.replace("\0", "")], delimiter=separator, skipinitialspace=True))
    if "(" in line:  # a spreadsheet's (1.5) is negative
        fields = [re.sub(r"^\s*\(([\d.,]+)\)\s*$", r"-\1", field) for field in fields]
    return [field.strip(" \t\"'(),") for field in fields]


def _with_decimal_points(rows: list[_Row]) -> list[_Row]:
    """A comma marks thousands only in a table whose decimals have points."""
    if not any("," in "".join(row.words) for row in rows):
        return rows
    words = set(chain.from_iterable(row.words for row in rows))
    with_comma = [word for word in words if "," in word and re.fullmatch(r"[-+]?[\d. ]*,[\d,.e+-]+", word)]
    if not with_comma:
        return rows
    thousands = all(re.fullmatch(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?", word) for word in with_comma)
    if thousands and any(re.fullmatch(r"[-+\d,]*\.\d+", word) for word in words):
        plain = {word: word.replace(",", "") for word in with_comma}
    else:
        grouped = [word for word in words if re.fullmatch(r"[-+]?[1-9]\d{0,2}([. ]\d{3})+", word)]
        plain = {
            word: re.sub(r"[. ](?=\d{3}\b)", "", word).replace(",", ".") for word in with_comma + grouped
        }
    return [_Row(line, [plain.get(word, word) for word in words]) for line, words in rows]


def _between_titles_and_notes(
    rows: list[_Row], is_entry: Callable[[str], bool]
) -> tuple[list[str], list[_Row]]:
    """The line above the table, which may hold its headings, and the table's rows."""

    def is_data(row: _Row) -> bool:
        filled = [word for word in row.words if word]
        entries = sum(map(is_entry, filled))
        is_heading = filled[0] == "#" or any(word in _INDEX_HEADINGS for word in filled)
        return entries == len(filled) or (entries > len(filled) / 2 and not is_heading)

    def has_numbers(row: _Row) -> bool:
        return any(map(_NUMBER.fullmatch, row.words))

    rows = [row for row in rows if any(row.words)]
    first = next((at for at, row in enumerate(rows) if is_data(row)), None)
    if first is None:
        raise InputError("found no numbers or actions; give values, Q-values or a policy")
    last = next(at for at in reversed(range(len(rows))) if is_data(rows[at]))
    names_actions = not has_numbers(rows[first]) and not all(map(BLANK.fullmatch, rows[first].words))
    if first < last and names_actions and has_numbers(rows[first + 1]):
        first += 1
    return rows[first - 1].words if first else [], rows[first : last + 1]


def _by_headings(headings: list[str], rows: list[_Row], mdp: MDP) -> list[_Row]:
    """The columns that name the actions, or stand beside the states' numbers; nothing if there are none."""
    width = len(rows[0].words)
    headings = [""] * (width == len(headings) + 1) + headings  # pandas prints none over its index
    if len(headings) != width or any(len(row.words) != width for row in rows):
        return []
    indices = [headings.index(name) for name in _INDEX_HEADINGS if name in headings]
    if set(mdp.actions) <= set(headings):
        columns = [headings.index(action) for action in mdp.actions]
    elif indices:
        columns = [at for at, heading in enumerate(headings) if heading and at not in indices]
    else:
        return []
    with suppress(ValueError):
        rows = sorted(rows, key=lambda row: [int(row.words[at]) for at in indices])
    return [_Row(line, [words[at] for at in columns]) for line, words in rows]


def _unnumbered(rows: list[_Row]) -> list[_Row]:
    """Without a first row and column that only number the others, as pandas writes them."""

    def counts_up(words: list[str]) -> bool:
        return any(words == [str(at + start) for at in range(len(words))] for start in (0, 1))

    top, width = rows[0].words, len(rows[-1].words)
    numbered = top[1:] if len(top) == width and top[0] == "" else top
    is_numbered = len(numbered) == width - 1 and counts_up(numbered)
    if is_numbered and len(rows) > 1 and counts_up([row.words[0] for row in rows[1:]]):
        return [_Row(line, words[1:]) for line, words in rows[1:]]
    return rows


def _without_margins(rows: list[_Row], mdp: MDP) -> list[_Row]:
    """Drop the empty columns around a table, unless it is as wide as the world with them."""
    if all(len(row.words) == mdp.shape[1] for row in rows) and len(rows) == mdp.shape[0]:
        return rows
    columns = range(max(len(row.words) for row in rows))

    def is_filled(column: int) -> bool:
        return any(column < len(row.words) and row.words[column] for row in rows)

    left, right = (next(filter(is_filled, order), 0) for order in (columns, reversed(columns)))
    return [_Row(line, words[left : right + 1]) for line, words in rows]


def _checked(rows: list[_Row], is_entry: Callable[[str], bool], mdp: MDP) -> Entries:
    words = list(chain.from_iterable(row.words for row in rows))
    if not words:
        raise InputError("the table is empty")
    for word in dict.fromkeys(words):
        if word == "..." or not is_entry(word):
            line = next(row.line for row in rows if word in row.words)
            raise _abbreviated(line) if word == "..." else _stray(line, word)
    width = len(rows[0].words)
    odd = next((row for row in rows if len(row.words) != width), None)
    if odd is None:
        return Entries(words, (len(rows), width) if len(rows) > 1 else (width,))
    if odd is rows[-1] and len(words) in (mdp.cells, mdp.cells * len(mdp.actions)):  # one list, wrapped
        return Entries(words, (len(words),))
    raise InputError(f"line {odd.line} has {len(odd.words)} entries, but line {rows[0].line} has {width}")


def _abbreviated(line: int) -> InputError:
    return InputError(
        f"line {line}: the table is abbreviated with '...'; use print(table.tolist()) for all of it"
    )


def _stray(line: int, word: str) -> InputError:
    return InputError(f"line {line}: {word!r:.40} is not one of the table's numbers or actions")
