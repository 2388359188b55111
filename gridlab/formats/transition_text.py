"""Rows of transitions as text: a CSV as spreadsheets save it, or a world file's block of aligned columns."""

import csv
import re
from collections.abc import Sequence
from difflib import SequenceMatcher, get_close_matches
from functools import cache, partial
from itertools import islice
from operator import call
from typing import NamedTuple

from gridlab.collector import uncollected
from gridlab.errors import InputError, unknown
from gridlab.worlds.table import in_columns
from gridlab.worlds.transitions import COLUMNS, Row, cell_text, check_count, parse_cell

_SPELLINGS = {
    **{name: name for name in COLUMNS},
    **dict.fromkeys(("nextstate", "next_state", "to", "s'", "s′", "s’"), "next"),
    **dict.fromkeys(("probability", "prob", "p"), "chance"),
    "from": "state",
    "s": "state",
    "a": "action",
    "r": "reward",
}
_DELIMITERS = ",;\t| "
_NO_ROW = re.compile(r"""[\s,;|"]*|\s*(?:#(?!\d)|```).*|[-|: ]{9,}""")  # blank, a comment or Markdown's
_COMMENTED = re.compile(r"""((?:[^"#]|"[^"]*"|(?<!\s)#|#\d)*+)(#.*)""")
_TITLE_LINES = 50  # that may stand above the headings


class _Headings(NamedTuple):
    line: int
    delimiter: str
    names: list[str]
    """For each cell, its column or else its own text."""


class TypedRow(NamedTuple):
    row: Row
    line: int
    """Counted from 1."""
    cells: Sequence[str]
    comment: str
    """What follows the cells on their line."""


def has_headings(text: str) -> bool:
    """Whether the text is meant as a table of transitions."""
    return _headings(text) is not None


def _headings(text: str) -> _Headings | None:
    """The first line that names all of the columns, or else one that is mostly their full names."""
    lines = text[:100_000].split("\n")[:_TITLE_LINES]
    readings = [
        (_Headings(number, delimiter, list(map(_column, cells))), [cell.strip().lower() for cell in cells])
        for number, line in enumerate(lines)
        if not line.lstrip().startswith("# ")
        for delimiter in _DELIMITERS
        for cells in [_cells(line, delimiter)]
    ]
    whole = (each for each, _ in readings if set(COLUMNS) <= set(each.names))
    faulty = (
        each for each, cells in readings if len(set(cells) & set(COLUMNS)) >= max(3, len(set(cells)) / 2)
    )
    return next(whole, None) or next(faulty, None)


def _column(heading: str) -> str:
    return _SPELLINGS.get("".join(heading.lower().split()), heading.strip())


def _cells(line: str, delimiter: str) -> list[str]:
    """Where spaces set cells apart, tabs do too."""
    if '"' not in line:
        return line.split(None if delimiter == " " else delimiter)
    plain = " ".join(line.split()) if delimiter == " " else line
    try:
        return next(csv.reader([plain], delimiter=delimiter, skipinitialspace=True))
    except csv.Error:
        return [plain]


@uncollected()
def read_rows(text: str, place: str = "line {line}") -> list[TypedRow]:
    """The rows below the headings. `place` names a row in a message, by its `line` or as the nth `row`."""
    headings = _checked(_headings(text))
    check_count(text.count("\n") // 2)  # before millions of lines are split; a spreadsheet may add blank ones
    numbered = islice(enumerate(text.split("\n"), 1), headings.line + 1, None)
    lines = [(number, line) for number, line in numbered if not _NO_ROW.fullmatch(line)]
    check_count(len(lines))
    parsers = [cache(partial(parse_cell, column)) for column in COLUMNS]
    columns, rows = list(map(headings.names.index, COLUMNS)), list[TypedRow]()
    for number, line in lines:
        found = _COMMENTED.fullmatch(line) if headings.delimiter == " " and "#" in line else None
        cells = _cells(found[1] if found else line, headings.delimiter)
        try:
            _check_length(cells, headings, max(columns) + 1)
            cells = [cells[column] for column in columns]
            row = Row(*map(call, parsers, cells))
        except InputError as error:
            where = place.format(line=number, row=len(rows) + 1)
            raise InputError(f"{where}, {' '.join(line.split())[:80]!r}: {error}") from None
        rows.append(TypedRow(row, number, cells, found[2] if found else ""))
    _check_points(rows, place)
    return rows


def _checked(headings: _Headings | None) -> _Headings:
    if headings is None:
        raise InputError(f"the first line must hold the headings: {' '.join(COLUMNS)}")
    for column in COLUMNS:
        if headings.names.count(column) > 1:
            raise InputError(f"the heading {column!r} is there twice")
        if column not in headings.names:
            others = [name.lower() for name in headings.names if name not in COLUMNS]
            if close := get_close_matches(column, others, n=1):
                raise unknown("heading", close[0], [column])
            raise InputError(f"the heading {column!r} is missing; a table needs {', '.join(COLUMNS)}")
    return headings


def _check_length(cells: list[str], headings: _Headings, least: int) -> None:
    if len(cells) < least:
        raise InputError(f"it has {len(cells)} cells, and needs {', '.join(COLUMNS)}")
    if "".join(cells[len(headings.names) :]).strip():
        why = {" ": "; put a name that has spaces in quotes", ",": "; write decimals with a point"}
        raise InputError(f"it has more cells than there are headings{why.get(headings.delimiter, '')}")


def _check_points(rows: list[TypedRow], place: str) -> None:
    """Beside decimal commas, 1.000 may be a thousand."""
    if any("," in each.cells[3] or "," in each.cells[4] for each in rows):
        for index, each in enumerate(rows):
            if re.fullmatch(r"[-−+]?[1-9]\d{0,2}\.\d{3}", reward := each.cells[4].strip()):
                where = place.format(line=each.line, row=index + 1)
                raise InputError(
                    f"{where}: the reward {reward} is ambiguous beside decimal commas; leave out the point"
                )


def rows_text(rows: Sequence[Row], typed: str = "") -> str:
    """Rows as aligned columns. Of the text that they were `typed` as, the comments and spellings stay."""
    before = read_rows(typed) if typed else []
    if typed and [each.row for each in before] == list(rows):
        return typed
    spelled = {
        value: "".join(text.split())
        for each in before
        for value, text in zip(each.row[3:], each.cells[3:], strict=True)
        if "/" in text
    }
    write = cache(
        lambda value: _quoted(value) if isinstance(value, str) else spelled.get(value) or cell_text(value)
    )
    lines = in_columns([COLUMNS, *(tuple(map(write, row)) for row in rows)])
    if "#" in typed or "\n\n" in typed:
        return "\n".join([*_with_comments(lines, rows, typed, before), ""])
    return "\n".join([*lines, ""])


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"' if re.search(r'[\s"]|^#|^[,;|]+$', name) else name


def _with_comments(lines: list[str], rows: Sequence[Row], typed: str, before: list[TypedRow]) -> list[str]:
    """The heading's line and the rows', with the comments and blank lines that stood by the rows `before`."""
    old_lines, headings = typed.rstrip().split("\n"), _headings(typed)
    assert headings
    targets: list[int] = []  # for each old row, the new one that takes its place or else follows it
    for _, first, last, new_first, new_last in SequenceMatcher(
        None, [each.row for each in before], rows
    ).get_opcodes():
        targets += [min(new_first + step, new_last) for step in range(last - first)]
    above: list[list[str]] = [[] for _ in range(len(rows) + 1)]
    written, line = [*lines[1:], None], headings.line + 1
    for index, (each, target) in enumerate(zip(before, targets, strict=True)):
        above[target] += filter(_is_remark, old_lines[line : each.line - 1])
        line = each.line
        if each.comment and written[target] and targets[index + 1 : index + 2] != [target]:
            written[target] = f"{written[target]}  {each.comment}"
        elif each.comment:
            above[target].append(each.comment)
    above[-1] += filter(_is_remark, old_lines[line:])
    body = [
        text
        for remarks, own in zip(above, written, strict=True)
        for text in (*remarks, own)
        if text is not None
    ]
    return [*old_lines[: headings.line], lines[0], *body]


def _is_remark(line: str) -> bool:
    return not line.strip() or bool(re.match(r"\s*#(?!\d)", line))
