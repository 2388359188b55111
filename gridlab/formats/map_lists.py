"""Maps in a program's lists: strings that are rows, or lists of cells. They are matched, never executed."""

import re
import sys
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from gridlab.errors import InputError
from gridlab.formats.map_text import (
    ABBREVIATED,
    BORDER_SIGNS,
    MAX_LINES,
    SECOND_MAP,
    TOO_MANY_LINES,
    Alphabet,
    MapRow,
)
from gridlab.worlds.rows import Symbol, trimmed
from gridlab.worlds.spacing import split_cells

_QUOTED = r"""'[^'\n]*'|"[^"\n]*\""""
_FLAT = rf"""[\[({{](?:[^][(){{}}'"]+|{_QUOTED})*+[\])}}]"""
_FLAT_LIST = re.compile(_FLAT)
_LIST = re.compile(rf"(?<!\w)(?:[\[({{](?:[\s,;]*+{_FLAT})++[\s,;]*+[\])}}]|{_FLAT})")
_LIST_OF_STRINGS = re.compile(r"""[\[({]\s*+(?:#.{0,200}+\s*+)?(?:[-+\d.]++,\s*+)*+b?['"]""")
_ITEM = re.compile(rf"""b?(?:{_QUOTED})|[^\s,;'"]+""")
_NUMBER = re.compile(r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?")
_COMPUTED = "the list is worked out by code, which is never run; paste what printing it gives"


class _FlatList(NamedTuple):
    """A list that holds no other."""

    line: int
    source: str
    items: list[str]
    """As they are written, with their quotes."""

    holds_rows: bool
    """Whether its strings are whole rows, and not single cells."""

    @property
    def cells(self) -> list[str]:
        strings = list(map(_unquoted, self.items))
        return list("".join(strings)) if self.holds_rows else strings


def rows_in_lists(text: str, alphabet: Alphabet) -> list[MapRow]:
    """The rows of the map that the text holds as a list, or none if its map is not in a list."""
    if not re.search(r"[\[({]", text) or len(alphabet.spare("[]'\"")) < 4:
        return []
    code = re.sub(rf"np\.\w+\((b?(?:{_QUOTED})|[-\d.]+)\)", r"\1", text)  # how numpy shows a single item
    comment = "#.*" if _LIST_OF_STRINGS.search(code) else r"# +\w\w.*"
    code = re.sub(rf"({_QUOTED})|{comment}", r"\1", code) if "#" in code else code

    grids, single_rows = [], []
    for line, source in _matches(_LIST, code, first_line=1):
        if source[1:].lstrip().startswith(tuple("[({")):
            grids.append([_flat_list(*found) for found in _matches(_FLAT_LIST, source[1:], line)])
        elif (flat := _flat_list(line, source)).holds_rows and flat.items[1:] and ":" not in flat.items:
            grids.append([flat])
        elif flat.items and source[0] == "[":
            single_rows.append(flat)
    if _has_plain_rows(text, [*single_rows, *(flat for grid in grids for flat in grid)], alphabet):
        return []
    if grids or single_rows or _LIST_OF_STRINGS.search(code):
        _check_brackets(code, is_whole=bool(grids))
    if not grids and any(_LIST_OF_STRINGS.match(flat.source) for flat in single_rows):
        if len(single_rows) == 1 and not single_rows[0].holds_rows:
            raise InputError(f"line {single_rows[0].line}: one flat list doesn't say where the rows end")
        grids = [single_rows]
    return _rows_of(_the_map(grids, alphabet)) if grids else []


def _matches(pattern: re.Pattern[str], text: str, first_line: int) -> Iterator[tuple[int, str]]:
    """Each match with its line."""
    line, position, matches = first_line, 0, pattern.finditer(text)
    for found in islice(matches, MAX_LINES):
        line, position = line + text.count("\n", position, found.start()), found.start()
        yield line, found[0]
    if next(matches, None):
        raise InputError(TOO_MANY_LINES)


def _flat_list(line: int, source: str) -> _FlatList:
    items = list(map(sys.intern, _ITEM.findall(source[1:-1])))  # millions of cells need only a few strings
    rows = sum(count for item, count in Counter(items).items() if _is_quoted(item) and _unquoted(item)[1:])
    return _FlatList(line, source, items, holds_rows=2 * rows > len(items))


def _has_plain_rows(text: str, lists: list[_FlatList], alphabet: Alphabet) -> bool:
    """Whether there are rows outside the lists, which are then only notes."""
    inside = {flat.line + more for flat in lists for more in range(flat.source.count("\n") + 1)}
    outside = (line for number, line in enumerate(text.split("\n"), 1) if number not in inside)
    bare = (line for line in outside if not re.search(r"[][(){}='\"]", line) and not alphabet.has_words(line))
    return sum(bool(line.strip(f" #,{BORDER_SIGNS}")) for line in bare) > 1


def _check_brackets(code: str, is_whole: bool) -> None:
    """Refuse a list that is cut short or, unless a whole one was found, that holds more than its rows."""
    around = re.sub(_QUOTED, "", _LIST.sub(lambda found: "\n" * found[0].count("\n"), code))
    around = re.sub(r"(?<=\w)\[\w*\]", "", around)  # subscripts
    line = around.count("\n", 0, around.find("[" if "[" in around else "]")) + 1
    if around.count("[") != around.count("]"):
        raise InputError(f"line {line}: the brackets don't match; is part of the map missing?")
    if "[" in around and not is_whole:
        raise InputError(f"line {line}: {ABBREVIATED if '...' in around else _COMPUTED}")


def _the_map(grids: list[list[_FlatList]], alphabet: Alphabet) -> list[_FlatList]:
    """The one grid that is mostly tiles or, if none is, the largest."""
    if len(grids) == 1:
        return grids[0]
    cells = [[cell for flat in grid for cell in flat.cells] for grid in grids]
    maps = [grid for grid, own in zip(grids, cells, strict=True) if alphabet.share(own) >= 0.5 or "S" in own]
    if len(maps) > 1:
        raise InputError(f"line {maps[1][0].line}: {SECOND_MAP}")
    return maps[0] if maps else grids[cells.index(max(cells, key=len))]


def _rows_of(grid: list[_FlatList]) -> list[MapRow]:
    for flat in grid:
        if "..." in flat.items:
            raise InputError(f"line {flat.line}: {ABBREVIATED}")
    if not all((len(grid) == 1 or len(flat.items) == 1) and flat.holds_rows for flat in grid):
        has_strings = any(any(map(_is_quoted, flat.items)) for flat in grid)
        return [MapRow(flat.line, _cells_of(flat, has_strings)) for flat in grid]
    strings = [found for flat in grid for found in _matches(_ITEM, flat.source[1:-1], flat.line)]
    for line, item in strings:
        if not _is_quoted(item):
            raise InputError(f"line {line}: {_COMPUTED}")
    rows = split_cells([_unquoted(item) for _, item in strings], quoted=True)
    return [MapRow(strings[index][0], cells) for index, cells in rows.items()]


def _cells_of(flat: _FlatList, has_strings: bool) -> list[Symbol]:
    """A row's cells. Only among strings is a bare number a number, and not just another symbol."""
    symbols = {
        item: float(item) if has_strings and _NUMBER.fullmatch(item) else trimmed(_unquoted(item))
        for item in set(flat.items)
    }
    return [symbols[item] for item in flat.items]


def _is_quoted(item: str) -> bool:
    return item.endswith(("'", '"'))


def _unquoted(item: str) -> str:
    return item.removeprefix("b")[1:-1] if _is_quoted(item) else item
