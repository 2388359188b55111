"""The entries of a table in text: numpy's printing, Python's lists, CSV or plain rows. None is executed."""

import csv
import re
from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple

from gridlab.errors import InputError
from gridlab.formats.disk import with_plain_newlines
from gridlab.formats.number_tables.action_words import BLANK, ActionWords
from gridlab.mdp import MDP

_NUMBER = re.compile(
    r"[-+]?(?:(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d{1,4}|/0*[1-9]\d*)?|inf(?:inity)?)", re.ASCII
)
_SIGNS = {"−": "-", "–": "-", "∞": "inf", "“": '"', "”": '"', "‘": "'", "’": "'", "…": "...", "│": "|"}
_SIGNS |= {"\ufe0f": "", "\u200b": "", "\xa0": " ", "\u202f": " "}
_PREFIX = re.compile(r"\b(?:np|numpy|torch)\.|,? *dtype=[^)]*|\b(?:array|tensor)(?=\(\[)")
_SCALAR = re.compile(r"\b(?:float|u?int|str_|array|tensor)\d*\(([^()]*)\)")
_OPENING = re.compile(r"(?<!\w)\[")
_RULER = re.compile(r"[\s+=:|\u2500-\u257f-]*|```\w*|sep=.")
_PROSE = re.compile(r"[a-z]{2}(?<!in|nf|na|an)")
INDEX_HEADINGS = ("row", "column", "col", "state", "s", "index", "cell")


class Entries(NamedTuple):
    words: list[str]
    """In lower case, with a point for decimals."""
    shape: tuple[int, ...]
    by_action: bool = False
    """Whether the actions were named, so that the columns are now in the world's order."""


class TextRow(NamedTuple):
    line: int
    words: list[str]


def plain_text(text: str) -> str:
    """In lower case, with the signs of word processors made plain, and without names such as np.float64."""
    text = with_plain_newlines(text).lower()
    for sign, plain in _SIGNS.items():
        text = text.replace(sign, plain)
    if not text.strip():
        raise InputError("the table is empty")
    return _SCALAR.sub(r"\1", _PREFIX.sub("", text)) if "(" in text else text


def is_entry(word: str, actions: ActionWords) -> bool:
    return bool(_NUMBER.fullmatch(word) or BLANK.fullmatch(word) or actions.actions_in(word))


def has_lists(text: str) -> bool:
    return bool(_OPENING.search(text))


def list_entries(text: str, mdp: MDP) -> Entries:
    """The entries of lists in square brackets, as Python and numpy print them."""
    rows, blocks = _bracketed(text, next(_OPENING.finditer(text)).start())
    entries = checked_entries(rows, mdp)
    if blocks > 1 and len(entries.shape) == 2 and len(rows) % blocks == 0:
        return entries._replace(shape=(blocks, len(rows) // blocks, entries.shape[1]))
    return entries


def split_rows(lines: dict[int, str], mdp: MDP) -> list[TextRow]:
    """The fields of numbered lines. The world's size settles whether 0,5 is one number or two."""
    lines = {number: line for number, line in lines.items() if not _RULER.fullmatch(line)}
    numeric = [line for line in lines.values() if not _PROSE.search(line)]
    separator = _separator(numeric if 2 * len(numeric) >= len(lines) else list(lines.values()), mdp)
    return _with_decimal_points([TextRow(number, _fields(line, separator)) for number, line in lines.items()])


def headings_and_rows(text: str, mdp: MDP) -> tuple[list[TextRow], list[TextRow]]:
    """The lines above a table of plain rows, which may hold its headings, and the table's rows."""
    rows, actions = split_rows(dict(enumerate(text.split("\n"), 1)), mdp), ActionWords(mdp)
    if fills_grid(rows, mdp) and all(is_entry(word, actions) for word in rows[0].words):
        return [], rows  # its empty rows and columns are walls

    def is_data(row: TextRow) -> bool:
        filled = [word for word in row.words if word]
        entries = sum(is_entry(word, actions) for word in filled)
        is_heading = filled[0] == "#" or any(word in INDEX_HEADINGS for word in filled)
        return entries == len(filled) or (entries > len(filled) / 2 and not is_heading)

    rows = [row for row in rows if any(row.words)]
    first = next((at for at, row in enumerate(rows) if is_data(row)), None)
    if first is None:
        for row in rows:
            if any(map(str.isdigit, "".join(row.words))):
                raise _stray(row.line, next(word for word in row.words if not is_entry(word, actions)))
        raise InputError("found no numbers or actions; give values, Q-values or a policy")
    last = next(at for at in reversed(range(len(rows))) if is_data(rows[at]))
    return rows[max(first - 3, 0) : first], rows[first : last + 1]


def row_entries(rows: list[TextRow], mdp: MDP) -> Entries:
    """The entries of plain rows, without the numbering and the empty columns around them."""
    if not fills_grid(rows, mdp):
        rows = _unnumbered(rows)
    return checked_entries(rows if fills_grid(rows, mdp) else _without_margins(rows), mdp)


def fills_grid(rows: list[TextRow], mdp: MDP) -> bool:
    return len(rows) == mdp.shape[0] and all(len(row.words) == mdp.shape[1] for row in rows)


def _bracketed(text: str, start: int) -> tuple[list[TextRow], int]:
    """The innermost lists, which numpy may wrap over several lines, and how many blocks they come in."""
    line = text.count("\n", 0, start) + 1
    if text.count("[", start) != text.count("]", start):
        raise InputError(f"line {line}: the brackets don't match; is part of the table missing?")
    body = text[start : text.rfind("]") + 1]
    body = re.sub(r"""b?['"]|[()]""", "", re.sub(r"""(?<=[\s\[,])(['"]) ?\1""", "-", body))
    rows, position = [], 0
    for found in re.finditer(r"\[([^][]*)\]", body):
        between = body[position : found.start()]
        line += between.count("\n")
        if stray := re.search(r"[^][,;\s]+", between):
            raise _abbreviated(line) if stray[0] == "..." else _stray(line, stray[0])
        rows.append(TextRow(line, found[1].replace(",", " ").replace(";", " ").split()))
        line, position = line + found[0].count("\n"), found.end()
    if stray := re.search(r"[^][,;\s]+", body[position:]):
        raise _stray(line, stray[0])
    is_deep = re.match(r"\[\s*\[\s*\[", body)
    return rows, len(re.findall(r"\][\s,]*\]+", body)) if is_deep else 1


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
    is_one_column = (
        len(lines) in (mdp.cells, mdp.states) and commas <= {0, 1} and (len(mdp.actions) != 2 or 0 in commas)
    )
    is_spaced = re.search(r"\d,\d+,? +-?\d|\d +-?\d+,\d", sample)
    return None if is_one_column or is_spaced else ","


def _fields(line: str, separator: str | None) -> list[str]:
    fields: Iterable[str] = line.split(separator)
    if separator and '"' in line and len(line) < csv.field_size_limit():
        fields = next(csv.reader([line.replace("\0", "")], delimiter=separator, skipinitialspace=True))
    if "(" in line:  # a spreadsheet's (1.5) is negative
        fields = [re.sub(r"^\s*\(([\d.,]+)\)\s*$", r"-\1", field) for field in fields]
    return [field.strip(" \t\"'(),") for field in fields]


def _with_decimal_points(rows: list[TextRow]) -> list[TextRow]:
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
    return [TextRow(line, [plain.get(word, word) for word in words]) for line, words in rows]


def _unnumbered(rows: list[TextRow]) -> list[TextRow]:
    """Without a first row and column that only number the others, as pandas writes them."""

    def counts_up(words: list[str]) -> bool:
        return any(words == [str(at + start) for at in range(len(words))] for start in (0, 1))

    top, width = rows[0].words, len(rows[-1].words)
    numbered = top[1:] if len(top) == width and top[0] == "" else top
    is_numbered = len(numbered) == width - 1 and counts_up(numbered)
    if is_numbered and len(rows) > 1 and counts_up([row.words[0] for row in rows[1:]]):
        return [TextRow(line, words[1:]) for line, words in rows[1:]]
    return rows


def _without_margins(rows: list[TextRow]) -> list[TextRow]:
    columns = range(max(len(row.words) for row in rows))

    def is_filled(column: int) -> bool:
        return any(column < len(row.words) and row.words[column] for row in rows)

    left, right = (next(filter(is_filled, order), 0) for order in (columns, reversed(columns)))
    return [TextRow(line, words[left : right + 1]) for line, words in rows]


def checked_entries(rows: list[TextRow], mdp: MDP, may_wrap: bool = True) -> Entries:
    """The rows as one table. Raises for a word that is no entry, or a row of another length."""
    actions = ActionWords(mdp)
    words = list(chain.from_iterable(row.words for row in rows))
    if not words:
        raise InputError("the table is empty")
    for word in dict.fromkeys(words):
        if word == "..." or not is_entry(word, actions):
            line = next(row.line for row in rows if word in row.words)
            raise _abbreviated(line) if word == "..." else _stray(line, word)
    width = len(rows[0].words)
    odd = next((row for row in rows if len(row.words) != width), None)
    if odd is None:
        return Entries(words, (len(rows), width) if len(rows) > 1 else (width,))
    whole_sizes = (mdp.cells, mdp.states, mdp.cells * len(mdp.actions))
    if may_wrap and odd is rows[-1] and len(words) in whole_sizes:  # one list, wrapped
        return Entries(words, (len(words),))
    raise InputError(f"line {odd.line} has {len(odd.words)} entries, but line {rows[0].line} has {width}")


def _abbreviated(line: int) -> InputError:
    return InputError(
        f"line {line}: the table is abbreviated with '...'; use print(table.tolist()) for all of it"
    )


def _stray(line: int, word: str) -> InputError:
    return InputError(f"line {line}: {word!r:.40} is not one of the table's numbers or actions")
