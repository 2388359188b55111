"""A grid of symbols as rows of text, and as the array that a world keeps."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gridlab.errors import InputError

MAX_CELLS = 4_000_000
TOO_MANY_CELLS = f"the map has too many cells; the limit is {MAX_CELLS:,} cells"
ARROW_SYMBOLS = "<v>^"
"""The directions, as a keyboard has them."""


def check_size(rows: int, columns: int) -> None:
    if rows * columns > MAX_CELLS:
        raise InputError(f"the map has {rows:,}×{columns:,} cells; the limit is {MAX_CELLS:,} cells")


def typed_rows(given: object) -> list[str]:
    """Rows from lines of text, which may be indented or spaced, or from what Gymnasium's `desc` can hold."""
    if isinstance(given, bytes):
        given = given.decode(errors="replace")
    if isinstance(given, str):
        if max(len(given) - sum(map(given.count, " \t\r\n")), given.count("\n") - 1) > MAX_CELLS:
            raise InputError(TOO_MANY_CELLS)
        words, lines = given.split(), given.strip().splitlines()
        if len(lines) == len(words) or (len(lines) == 1 and all(len(word) > 1 for word in words)):
            return words
    elif isinstance(given, Iterable) and not isinstance(given, Mapping):
        lines = [_joined(row) for row in given]
    else:
        raise InputError(f"the map must be rows of text, not {given!r:.60}")
    return [_unspaced(line, row) for row, line in enumerate(filter(str.strip, lines))]


def _joined(row: object) -> str:
    if isinstance(row, np.ndarray) and row.dtype == "S1":
        row = row.tobytes()
    if isinstance(row, str | bytes):
        return row.decode(errors="replace") if isinstance(row, bytes) else row
    if isinstance(row, Iterable) and not isinstance(row, Mapping):
        return " ".join(map(_joined, row))
    raise InputError(f"the map must be rows of text, but it holds {row!r:.60}")


def _unspaced(line: str, row: int) -> str:
    words = line.split()
    text = "".join(words)
    if len(words) not in (1, len(text)):
        raise InputError(f"row {row} of the map has a gap; put a space between all cells or none")
    return text


def encode_rows(
    rows: Sequence[str],
    codes: Mapping[str, int],
    what: str = "tile",
    place: Callable[[int], str] = lambda row: "",
) -> NDArray[np.uint8]:
    """[row, column]: each symbol's code. A lower-case letter that has none means its capital."""
    if not rows or not rows[0]:
        raise InputError("the map is empty")
    lengths = np.fromiter(map(len, rows), np.int64, len(rows))
    sizes, counts = np.unique(lengths, return_counts=True)
    columns = int(lengths[0] if counts[sizes == lengths[0]] == counts.max() else sizes[counts.argmax()])
    if len(sizes) > 1:
        odd, usual = int((lengths != columns).argmax()), int((lengths == columns).argmax())
        raise InputError(f"{place(odd)}row {odd} has {lengths[odd]:,} cells, but row {usual} has {columns:,}")
    check_size(len(rows), columns)
    text = "".join(rows)
    known = {symbol.lower(): code for symbol, code in codes.items() if len(symbol.lower()) == 1} | dict(codes)
    if strangers := text.translate(dict.fromkeys(map(ord, known))):
        row, column = divmod(text.index(strangers[0]), columns)
        raise InputError(
            f"{place(row)}unknown {what} {strangers[0]!r} at row {row}, column {column}; "
            f"the {what}s are {' '.join(codes)}"
        )
    return np.frombuffer(text.translate(str.maketrans(known)).encode("latin-1"), np.uint8).reshape(
        -1, columns
    )


def write_rows(codes: NDArray[Any], symbols: Sequence[str]) -> list[str]:
    text = codes.astype(np.uint8).tobytes().decode("latin-1").translate(dict(enumerate(symbols)))
    return [text[start : start + codes.shape[1]] for start in range(0, len(text), codes.shape[1])]
