"""What a map's symbols stand for, and the turning of its rows into tiles."""

import re
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gridlab.errors import InputError, UnknownSymbolsError
from gridlab.numerals import number
from gridlab.options import Option
from gridlab.worlds.rows import RowNamer, Symbol, SymbolRow, check_shape
from gridlab.worlds.tiles import BUILT_IN, MAX_TILES, Tile, define_tiles, unused_symbol

Meanings = Mapping[Any, object] | str
"""For each symbol: a tile's symbol, a kind, an exit's reward or a new tile's keys. As text, 'w=#,9=-10'."""

NUMBER = re.compile(r"[-+−]?(?:(?:0|[1-9]\d*)(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?")
_KINDS = {tile.kind: code for code, tile in enumerate(BUILT_IN) if tile.symbol != "F"}
_REWARD = Option("an exit's reward", "", "number", 0, "")


class Alphabet:
    """The symbols that a map may use: the tiles' own, those that are `given`, and either in lower case.

    The tiles that an open world adds to the built-in ones have no lower case: a pasted `w` is not its wind.
    """

    def __init__(self, given: Meanings | None = None, tiles: tuple[Tile, ...] | None = None) -> None:
        pairs = _pairs(given)
        tables = {symbol: keys for symbol, keys in pairs.items() if isinstance(keys, Mapping)}
        self.tiles = tiles or define_tiles(tables)
        own = {tile.symbol: code for code, tile in enumerate(self.tiles)}
        self.symbols = " ".join(own)
        names = {symbol.lower(): code for symbol, code in own.items()} | _KINDS | own
        codes = own | {key: self._code(key, pairs[key], names) for key in pairs if key not in tables}
        added = {tile.symbol for tile in tiles[len(BUILT_IN) :]} if tiles else set()
        lower = {symbol.lower(): code for symbol, code in codes.items() if symbol not in added}
        self._codes = {" ": 0} | lower | codes
        self._letters = {ord(symbol): code for symbol, code in self._codes.items() if len(symbol) == 1}
        self._deleting = dict.fromkeys(self._letters)

    def _code(self, symbol: Symbol, meaning: object, names: Mapping[str, int]) -> int:
        """The index of the tile that `meaning` names. A number names an exit, which may have to be added."""
        if isinstance(meaning, str) and meaning in names:
            return names[meaning]
        try:
            reward = _REWARD.parse(meaning)
        except InputError:
            raise InputError(
                f"tiles: {symbol!r} can't stand for {meaning!r:.60}; choose a tile ({self.symbols}), "
                f"a kind ({', '.join(sorted(_KINDS))}), or a number for an exit that pays it"
            ) from None
        if len(self.tiles) > MAX_TILES:
            raise InputError(f"the map has too many different exits: the limit is {MAX_TILES} tiles")
        kind, name = "goal" if reward > 0 else "hole", f"Exit {number(reward)}"
        for code, tile in enumerate(self.tiles):
            if tile == Tile(tile.symbol, kind, reward, name=name):
                return code
        self.tiles += (Tile(unused_symbol(self.tiles), kind, reward, name=name),)
        return len(self.tiles) - 1

    def unknown(self, row: SymbolRow) -> SymbolRow:
        """The cells whose symbols stand for nothing."""
        if isinstance(row, str):
            return row.translate(self._deleting)
        foreign = {symbol for symbol in set(row) if _spelled(symbol) not in self._codes}
        return [cell for cell in row if cell in foreign] if foreign else []

    def share(self, row: SymbolRow) -> float:
        """The share of the cells whose symbols are known."""
        return 1 - len(self.unknown(row)) / len(row) if row else 0.0

    def shows(self, kind: str, rows: Sequence[SymbolRow]) -> bool:
        """Whether the rows have a visible symbol for a tile of this kind."""
        symbols = [key for key, code in self._codes.items() if self.tiles[code].kind == kind and key != " "]
        return any(symbol in row for row in rows for symbol in symbols)

    def is_maze(self, rows: Sequence[SymbolRow]) -> bool:
        """Whether the rows show walls but no floor, so that their spaces are likely to be the floor."""
        return not self.shows("floor", rows) and self.shows("wall", rows)

    def encode(self, rows: Sequence[SymbolRow], place: RowNamer = lambda row: "") -> NDArray[np.uint8]:
        """[row, column]: each cell's index into `tiles`, which gains an exit for each number among text."""
        unknown = list(dict.fromkeys(chain.from_iterable(map(self.unknown, rows))))
        if unknown and any(isinstance(cell, str) for row in rows for cell in row):
            zero_may_be_floor = 0 in unknown and not (
                self.shows("floor", rows) or any(" " in r for r in rows)
            )
            exits = [] if zero_may_be_floor else [each for each in unknown if isinstance(each, float)]
            self._codes |= {_spelled(reward): self._code(reward, reward, {}) for reward in exits}
        if unknown := list(self.unknown(unknown)):
            raise self._refusal(rows, unknown, place)
        check_shape(rows, place)
        return np.frombuffer(b"".join(map(self._encoded, rows)), np.uint8).reshape(len(rows), -1)

    def _encoded(self, row: SymbolRow) -> bytes:
        if isinstance(row, str):
            return row.translate(self._letters).encode("latin-1")
        return bytes(map({symbol: self._codes[_spelled(symbol)] for symbol in set(row)}.__getitem__, row))

    def _refusal(self, rows: Sequence[SymbolRow], unknown: list[Symbol], place: RowNamer) -> InputError:
        symbol = "" if "" in unknown else unknown[0]
        row, column = next((at, list(row).index(symbol)) for at, row in enumerate(rows) if symbol in set(row))
        if symbol == "":
            return InputError(f"{place(row)}row {row}, column {column} is empty; write . for floor")
        first, *others = names = list(dict.fromkeys(map(_spelled, unknown)))
        listed = ", ".join(repr(name[:20]) for name in others[:7])
        more = f", {len(others) - 7:,} more" if others[7:] else ""
        also = f" (also {listed}{more})" if others else ""
        cause = f"unknown tile {first[:20]!r} at row {row}, column {column}{also}"
        return UnknownSymbolsError(f"{place(row)}{cause}; the tiles are {self.symbols}", names)


def _pairs(given: Meanings | None) -> dict[str, object]:
    if isinstance(given, Mapping):
        return {_spelled(symbol): meaning for symbol, meaning in given.items()}
    if not isinstance(given, str | None):
        raise InputError(f'tiles must look like {{"w": "#"}}, not {given!r:.60}')
    pairs: dict[str, object] = {}
    text = given or ""
    while text.strip():
        if not (pair := re.match(r"\s*(.[^,=]*?)\s*=\s*(.[^,=]*?)(?:\s*[,;]|\s+|$)", text)):
            raise InputError(f"tiles must be pairs such as 'w=#,0=.', not {given!r:.60}")
        if pairs.setdefault(_spelled(pair[1]), pair[2]) != pair[2]:
            raise InputError(f"tiles: {pair[1]!r} is given two meanings")
        text = text[pair.end() :]
    return pairs


def _spelled(symbol: object) -> str:
    """A symbol as messages and --tiles spell it: 1, +1 and numpy's 1. are all '1'."""
    text = str(symbol)
    return f"{float(text.replace('−', '-')) + 0:.15g}" if text[1:] and NUMBER.fullmatch(text) else text
