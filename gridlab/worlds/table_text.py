"""The entries of a table in text: numpy's printing, Python's lists, CSV, or plain rows. Nothing is executed."""

import csv
import re
from collections.abc import Callable
from itertools import chain
from typing import NamedTuple

from gridlab.errors import InputError

BLANK = re.compile(r"|-?nan|none|null|n/?a|wall|hole|goal|terminal|#+|-+|[.·•*_■█xhgtc]")
"""What people write where a cell has no value or action."""

_NUMBER = re.compile(r"[-+]?(?:(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d{1,4}|/\d+)?|inf(?:inity)?)", re.ASCII)
_SIGNS = str.maketrans(
    {"−": "-", "–": "-", "∞": "inf", "“": '"', "”": '"', "‘": "'", "’": "'", "…": "...", "│": "|"}
    | dict.fromkeys("\ufeff\ufe0f\u200b", "")
    | dict.fromkeys("\xa0\u202f", " ")
)
_WRAPPER = re.compile(
    r"\b(?:(?:np|numpy|torch)\.)?(?:float|u?int|str_|array|tensor)\d*\(|,\s*dtype=[^)]*|np\."
)
_RULER = re.compile(r"[\s+=:|`\u2500-\u257f-]*")
_INDEX_HEADINGS = ("", "row", "column", "col", "state", "s", "index", "cell", "tile")


class Entries(NamedTuple):
    words: list[str]
    """In lower case, with a point for decimals."""
    shape: tuple[int, ...]
    headings: tuple[str, ...] = ()


class _Row(NamedTuple):
    line: int
    words: list[str]


def split_table(text: str, is_action: Callable[[str], bool], cells: int, actions: int) -> Entries:
    """`cells` and `actions` are the world's: they settle whether 0,5 on a line is one number or two."""
    text = text.translate(_SIGNS).lower().replace("\r\n", "\n").replace("\r", "\n")
    if not text.strip():
        raise InputError("the table is empty")
    if re.search(r"\{[^:{}]{1,40}:", text):
        raise InputError("this is a dictionary; print its values as a list, in the order of the states")

    def is_entry(word: str) -> bool:
        return bool(_NUMBER.fullmatch(word) or BLANK.fullmatch(word) or is_action(word))

    if opening := re.search(
        r"\[\s*(?:\[|(?:np\.\w+|array|tensor)\(|[^][]*[\s,][^][]*\]|[^][]*\]\s*\Z)", text
    ):
        rows, blocks = _bracketed(text, opening.start())
        headings: tuple[str, ...] = ()
    else:
        rows, headings = _without_labels(_lines(text, cells, actions), is_entry)
        blocks = 1
    return _checked(rows, blocks, headings, is_entry)


def _bracketed(text: str, start: int) -> tuple[list[_Row], int]:
    """The innermost lists, which numpy may wrap over several lines, and how many blocks they come in."""
    line = text.count("\n", 0, start) + 1
    body = _WRAPPER.sub("", text[start : text.rfind("]") + 1])
    if (
        body.count("[") != body.count("]")
        or not body
        or re.match(r"[\s,]*[-\d[]", text[text.rfind("]") + 1 :].split("\n")[0])
        or "[" in text[text.rfind("]") :]
    ):
        raise InputError(f"line {line}: the brackets don't match; is part of the table missing?")
    body = re.sub(r"""b?['"]|[()]""", "", body.replace("''", "-").replace("' '", "-"))
    rows, position = [], 0
    for found in re.finditer(r"\[([^][]*)\]", body):
        between = body[position : found.start()]
        line += between.count("\n")
        if stray := re.search(r"[^][,;\s]+", between):
            rows.append(_Row(line, [stray[0] if stray[0] == "..." else f"{stray[0]} (between lists)"]))
        rows.append(_Row(line, found[1].replace(",", " ").replace(";", " ").split()))
        line, position = line + found[0].count("\n"), found.end()
    is_deep = re.match(r"\[\s*\[\s*\[", body)
    return rows, len(re.findall(r"\][\s,]*\]+", body)) if is_deep else 1


def _lines(text: str, cells: int, actions: int) -> list[_Row]:
    lines = [
        (number, line)
        for number, line in enumerate(text.split("\n"), 1)
        if not (_RULER.fullmatch(line) and ("--" in line or not line.strip("`| \t") or "-" not in line))
        and not line.startswith("sep=")
    ]
    data = [line for _, line in lines if not re.search(r"[a-z]{2}", re.sub("inf|nan", "", line))]
    sample = "\n".join(data if len(data) > len(lines) / 2 else [line for _, line in lines])
    separator = next((sign for sign in ";|\t" if re.search(rf"\S ?{re.escape(sign)}", sample)), None)
    if separator is None and "," in sample:
        one_column = len(data) == cells and all(line.count(",") <= 1 for line in data)
        one_column &= actions != 2 or not all("," in line for line in data)
        spaced = re.search(r"\d,\d+,? +-?\d|\d +-?\d+,\d", sample)
        separator = None if (one_column or spaced) and "." not in sample and '"' not in sample else ","
    if separator is None:
        rows = [_Row(number, [word.strip("\"',()") for word in line.split()]) for number, line in lines]
    else:
        rows = [_Row(number, _fields(line, separator)) for number, line in lines]
    return _with_decimal_points([row for row in rows if any(row.words)])


def _fields(line: str, separator: str) -> list[str]:
    try:
        fields = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    except csv.Error:
        fields = line.split(separator)
    return [field.strip(" \t'()") for field in fields]


def _with_decimal_points(rows: list[_Row]) -> list[_Row]:
    """A comma marks thousands only in a table whose decimals have points."""
    words = set(chain.from_iterable(row.words for row in rows))
    with_comma = [word for word in words if "," in word and re.fullmatch(r"[-+]?[\d. ]*\d,[\d,.e+-]+", word)]
    thousands = all(re.fullmatch(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?", word) for word in with_comma)
    if thousands and any(re.fullmatch(r"[-+\d,]*\.\d+", word) for word in words):
        plain = {word: word.replace(",", "") for word in with_comma}
    else:
        plain = {word: re.sub(r"[. ](?=\d{3}[., ])", "", word).replace(",", ".") for word in with_comma}
    return [_Row(line, [plain.get(word, word) for word in words]) for line, words in rows] if plain else rows


def _without_labels(rows: list[_Row], is_entry: Callable[[str], bool]) -> tuple[list[_Row], tuple[str, ...]]:
    """Drop titles, notes, empty margins, headings and the columns that only number the rows."""

    def is_data(row: _Row) -> bool:
        filled = [word for word in row.words if word]
        is_comment = filled[0].startswith("#") and not all(map(is_entry, filled))
        return not is_comment and sum(map(is_entry, filled)) > len(filled) / 2

    first = next((index for index, row in enumerate(rows) if is_data(row)), None)
    if first is None:
        raise InputError("found no numbers or actions; give values, Q-values or a policy")
    last = next(index for index in reversed(range(len(rows))) if is_data(rows[index]))
    if last > first and _has_numbers(rows[first + 1]) and not _has_numbers(rows[first]):
        first += sum(word.isalpha() and not BLANK.fullmatch(word) for word in rows[first].words) > 1
    headings, rows = rows[first - 1].words if first else [], rows[first : last + 1]

    top = [word for word in rows[0].words if word]
    if len(rows) > 1 and _counts_up(top) and _counts_up([next(filter(None, row.words)) for row in rows[1:]]):
        if len(top) < len(rows[1].words) and (rows[0].words[0] == "" or len(top) == len(rows[0].words)):
            return [_Row(line, words[1:]) for line, words in rows[1:]], ()
    width = max(len(row.words) for row in rows)
    headings = [""] * (width == len(headings) + 1) + headings
    if len(headings) == width:
        kept = [index for index, heading in enumerate(headings) if heading not in _INDEX_HEADINGS]
        is_numbered = headings[0] != "" or _counts_up([row.words[0] for row in rows])
        if kept and is_numbered and all(len(row.words) == width for row in rows):
            rows = [_Row(line, words[kept[0] :]) for line, words in rows]
            headings = headings[kept[0] :]
    return rows, tuple(filter(None, headings))


def _has_numbers(row: _Row) -> bool:
    return any(_NUMBER.fullmatch(word) for word in row.words)


def _counts_up(words: list[str]) -> bool:
    return any(words == [str(number) for number in range(start, start + len(words))] for start in (0, 1))


def _checked(
    rows: list[_Row], blocks: int, headings: tuple[str, ...], is_entry: Callable[[str], bool]
) -> Entries:
    words = list(chain.from_iterable(row.words for row in rows))
    if not words:
        raise InputError("the table is empty")
    for word in dict.fromkeys(words):
        if word == "..." or not is_entry(word):
            line = next(row.line for row in rows if word in row.words)
            if word == "...":
                raise InputError(f"line {line}: the table is abbreviated with '...'; print(table.tolist())")
            raise InputError(f"line {line}: {word!r:.40} is not a number or an action")
    width = len(rows[0].words)
    odd = next((row for row in rows if len(row.words) != width), None)
    if odd is rows[-1] and len(odd.words) < width:  # one list, wrapped
        return Entries(words, (len(words),))
    if odd:
        raise InputError(f"line {odd.line} has {len(odd.words)} entries, but line {rows[0].line} has {width}")
    if blocks > 1 and len(rows) % blocks == 0:
        return Entries(words, (blocks, len(rows) // blocks, width))
    return Entries(words, (len(rows), width) if len(rows) > 1 else (width,), headings)
