"""Rows of text as cells. Their spaces are margins, the gaps between cells, or floor."""

import re
from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np

from gridlab.errors import InputError
from gridlab.worlds.alphabet import NUMBER, Alphabet
from gridlab.worlds.rows import Symbol, SymbolRow, is_rectangle, lines_of, row_of


def typed_rows(given: object, alphabet: Alphabet) -> list[SymbolRow]:
    """The rows of a block of text, of a list of strings, or of lists of cells such as Gymnasium's `desc`."""
    if isinstance(given, str | bytes):
        text = str(_symbol(given))
        lines = lines_of(text)
        return list(split_cells(rows_on_one_line(text, alphabet) or lines, alphabet, quoted=False).values())
    rows = [[row] if isinstance(row, str | bytes) else _items(row) for row in _items(given)]
    if all(len(row) == 1 and isinstance(row[0], str | bytes) for row in rows):
        lines = [str(_symbol(row[0])).strip("\r\n") for row in rows]
        return list(split_cells(lines, alphabet, quoted=True).values())
    try:
        cells = (row_of(row, _symbol) for row in rows if row)
        return [symbols_of(row[0]) if len(row) == 1 and isinstance(row[0], str) else row for row in cells]
    except TypeError:
        raise InputError("a cell of the map must be a symbol or a number, not a list") from None


def _items(given: object) -> list[Any]:
    if not isinstance(given, Iterable) or isinstance(given, Mapping):
        raise InputError(f"the map must be rows of text, or lists of cells, not {given!r:.60}")
    return list(given.tolist() if isinstance(given, np.ndarray) else given)


def _symbol(given: object) -> Symbol:
    if isinstance(given, bytes):
        return given.decode(errors="replace")
    return float(given) if isinstance(given, Real) and not isinstance(given, bool) else str(given)


def rows_on_one_line(text: str, alphabet: Alphabet) -> list[str]:
    """The rows of a map such as 'SFF FHF FFG', or none if the text is not of that kind."""
    words = [] if re.search(r"[\r\n]", text.strip()) else text.split()
    if len(words) < 2 or min(map(len, words)) < 2:
        return []
    is_even = is_rectangle(words) and "  " not in text.strip()
    return words if is_even or not alphabet.is_maze(words) else []


def symbols_of(line: str) -> Sequence[str]:
    """A line's visible symbols: its characters, or its words if it has numbers such as -1 set apart."""
    words = line.split()
    packed = "".join(words)
    has_numbers = 1 < len(words) < len(packed) and all(NUMBER.fullmatch(word) for word in words if word[1:])
    return words if has_numbers else packed


def split_cells(lines: Sequence[str], alphabet: Alphabet, quoted: bool) -> dict[int, SymbolRow]:
    """The cells of each line that is a row, by the line's index. A cell that is a space is floor.

    Spaces set cells apart if all rows have their symbols in the same, evenly spaced columns. Otherwise they
    are floor, unless the map has no need of that and each row is one word, or has all of its cells apart.
    """
    has_tabs = any("\t" in line.strip() for line in lines)
    lines = [line if line.isprintable() else re.sub(r"\s", " ", line) for line in lines]
    packed: dict[int, SymbolRow] = {
        index: symbols_of(line) for index, line in enumerate(lines) if line.strip()
    }
    if not packed or not any(" " in line for line in lines):
        return packed
    rows, filled = list(packed.values()), [lines[index] for index in packed]
    is_tidy = all(len(lines[index].split()) in (1, len(row)) for index, row in packed.items())
    has_numbers = any(isinstance(row, list) for row in rows)
    if is_tidy and (has_tabs or has_numbers or (not quoted and alphabet.shows("floor", rows))):
        return packed
    floored = _with_floor(lines, quoted)
    lined_up = _are_lined_up(filled)
    if is_rectangle(floored.values()):
        return packed if lined_up and is_rectangle(rows) and len(floored) == len(rows) else floored
    return packed if lined_up or (is_tidy and not alphabet.is_maze(rows)) else floored


def _are_lined_up(lines: list[str]) -> bool:
    """Whether the symbols stand apart in the same, evenly spaced columns. Some rows may end early."""
    if not (first_two := re.match(r"( *)(\S +)\S", max(lines, key=lambda line: len(line.rstrip())))):
        return False
    indent, step = len(first_two[1]), len(first_two[2])
    return all(line[indent::step].rstrip() == line.replace(" ", "") for line in lines)


def _with_floor(lines: list[str], quoted: bool) -> dict[int, SymbolRow]:
    """The rows if each space is floor. Outside quotes, the margins that all rows share are left off."""
    if quoted:
        return {index: line for index, line in enumerate(lines) if line}
    filled = {index: line for index, line in enumerate(lines) if line.strip()}
    indents = {len(line) - len(line.lstrip()) for line in filled.values()}
    ends = {len(line.rstrip()) for line in filled.values()}
    left, right = min(indents), max(ends if len(ends) == 1 else map(len, filled.values()))
    # Where floor reaches the edge, an empty line may be a row whose spaces an editor took away.
    is_open = len(indents) > 1 or len(ends) > 1
    inner = range(min(filled), max(filled)) if is_open else range(0)
    last = len(lines) if is_open else len(lines) - 1  # which may only indent the closing quotes
    blank = (index for index in range(last) if index in inner or len(lines[index]) == right)
    return {index: lines[index][left:right] for index in sorted({*filled, *blank})}
