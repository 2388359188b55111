"""A grid of symbols as rows of text, and as the array that a world keeps."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gridlab.errors import InputError
from gridlab.numerals import counted
from gridlab.worlds.spacing import rows_on_one_line, split_cells

Symbol = str | float
"""What a cell holds: a character, a word, a space for floor, or a number that was not in quotes."""
Row = Sequence[Symbol]
Place = Callable[[int], str]
"""From a row's index to the start of a message about it, such as 'line 3: '."""

MAX_CELLS = 4_000_000
TOO_MANY_CELLS = f"the map has too many cells; the limit is {MAX_CELLS:,} cells"
ARROW_SYMBOLS = "<v>^"
"""The directions, as a keyboard has them."""


def check_size(rows: int, columns: int) -> None:
    if rows * columns > MAX_CELLS:
        raise InputError(f"the map has {rows:,}×{columns:,} cells; the limit is {MAX_CELLS:,} cells")


def typed_rows(given: object, spaces_are_cells: bool = True) -> list[Row]:
    """The rows of a block of text, of a list of strings, or of lists of cells such as Gymnasium's `desc`."""
    if isinstance(given, str | bytes):
        text = str(_symbol(given))
        if max(len(text) - sum(map(text.count, " \t\r\n")), text.count("\n") - 1) > MAX_CELLS:
            raise InputError(TOO_MANY_CELLS)
        lines = rows_on_one_line(text) or text.splitlines()
    else:
        rows = [_row(row) for row in _items(given)]
        lines = [row.strip("\r\n") for row in rows if isinstance(row, str)]
        if len(lines) < len(rows):
            return [row for row in rows if row]
    if not spaces_are_cells:
        return ["".join(line.split()) for line in lines if line.strip()]
    return list(split_cells(lines, quoted=not isinstance(given, str | bytes)).values())


def _items(given: object) -> Iterable[object]:
    if isinstance(given, np.ndarray):
        given = given.tolist()
    if not isinstance(given, Iterable) or isinstance(given, Mapping):
        raise InputError(f"the map must be rows of text, or lists of cells, not {given!r:.60}")
    return given


def _row(given: object) -> Row:
    """A row's text, or its cells."""
    if isinstance(given, str | bytes):
        return str(_symbol(given))
    cells = [_symbol(cell) for cell in _items(given)]
    if len(cells) == 1 and isinstance(cells[0], str) and len(cells[0]) > 1:
        return cells[0]
    return [trimmed(cell) if isinstance(cell, str) else cell for cell in cells]


def _symbol(given: object) -> Symbol:
    if isinstance(given, bytes):
        return given.decode(errors="replace")
    return float(given) if isinstance(given, Real) and not isinstance(given, bool) else str(given)


def trimmed(cell: str) -> str:
    """A cell's text without its padding. A blank one is a space, and so floor; an empty one stays empty."""
    return cell.strip() or (" " if cell else "")


def check_shape(rows: Sequence[Row], place: Place = lambda row: "") -> None:
    """Raise InputError unless the rows make a rectangle of an allowed size."""
    if not any(rows):
        raise InputError("the map is empty")
    lengths = list(map(len, rows))
    columns = Counter(lengths).most_common(1)[0][0]
    for index, length in enumerate(lengths):
        if length != columns:
            spaces = " (spaces count, as floor)" if any(" " in row for row in rows) else ""
            usual = f"row {lengths.index(columns)} has {columns:,}"
            raise InputError(f"{place(index)}row {index} has {counted(length, 'cell')}, but {usual}{spaces}")
    check_size(len(rows), columns)


def symbols_in(rows: Iterable[Row]) -> list[Symbol]:
    """The different symbols, in the order in which they first appear."""
    found: dict[Symbol, None] = {}
    for row in rows:
        if not found.keys() >= set(row):
            found |= dict.fromkeys(row)
    return list(found)


def first_cell(rows: Sequence[Row], symbol: Symbol) -> tuple[int, int]:
    return next((index, list(row).index(symbol)) for index, row in enumerate(rows) if symbol in set(row))


def encode_rows(rows: Sequence[Row], codes: Mapping[Symbol, int]) -> NDArray[np.uint8]:
    """[row, column]: each symbol's code. The rows make a rectangle, and every symbol has a code."""
    letters = {ord(each): code for each, code in codes.items() if isinstance(each, str) and len(each) == 1}
    data = b"".join(
        row.translate(letters).encode("latin-1")
        if isinstance(row, str)
        else bytes(map(codes.__getitem__, row))
        for row in rows
    )
    return np.frombuffer(data, np.uint8).reshape(len(rows), -1)


def write_rows(codes: NDArray[Any], symbols: Sequence[str]) -> list[str]:
    """The rows of text in which each code is written as its symbol."""
    text = codes.astype(np.uint8).tobytes().decode("latin-1").translate(dict(enumerate(symbols)))
    return [text[start : start + codes.shape[1]] for start in range(0, len(text), codes.shape[1])]
