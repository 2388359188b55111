"""A grid of symbols as rows, and its limits."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gridlab.errors import InputError
from gridlab.numerals import counted

Symbol = str | float
"""What a cell holds: a character, a word, a space for floor, or a number that was not in quotes."""
SymbolRow = Sequence[Symbol]
RowNamer = Callable[[int], str]
"""From a row's index to the start of a message about it, such as 'line 3: '."""

MAX_CELLS = 4_000_000
TOO_MANY_CELLS = f"the map has too many cells; the limit is {MAX_CELLS:,} cells"
ARROW_SYMBOLS = "<v>^"
"""The directions, as a keyboard has them."""


def check_size(rows: int, columns: int) -> None:
    if rows * columns > MAX_CELLS:
        raise InputError(f"the map has {rows:,}×{columns:,} cells; the limit is {MAX_CELLS:,} cells")


def lines_of(block: str) -> list[str]:
    """The lines of a typed map, unless it is too large to be split."""
    if max(len(block) - sum(map(block.count, " \t\r\n")), block.count("\n") - 1) > MAX_CELLS:
        raise InputError(TOO_MANY_CELLS)
    return block.splitlines()


def is_rectangle(rows: Iterable[SymbolRow]) -> bool:
    return len(set(map(len, rows))) == 1


def check_shape(rows: Sequence[SymbolRow], place: RowNamer = lambda row: "") -> None:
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


def row_of(items: Sequence[Any], symbol_of: Callable[[Any], Symbol]) -> SymbolRow:
    """The items' symbols, without padding. Single characters are joined, since text is quick to search."""
    symbols = {item: symbol_of(item) for item in set(items)}
    symbols |= {item: text.strip() or " " for item, text in symbols.items() if text and isinstance(text, str)}
    cells: list[Any] = list(map(symbols.__getitem__, items))
    return "".join(cells) if all(isinstance(s, str) and len(s) == 1 for s in symbols.values()) else cells


def write_rows(codes: NDArray[Any], symbols: Sequence[str]) -> list[str]:
    """The rows of text in which each code is written as its symbol."""
    text = codes.astype(np.uint8).tobytes().decode("latin-1").translate(dict(enumerate(symbols)))
    return [text[start : start + codes.shape[1]] for start in range(0, len(text), codes.shape[1])]
