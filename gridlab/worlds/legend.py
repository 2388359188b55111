"""A map's legend, which says what its foreign symbols stand for, and the reading of rows by it."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from gridlab.errors import InputError, UnknownSymbolsError
from gridlab.numerals import number
from gridlab.options import Option
from gridlab.worlds.rows import Place, Row, Symbol, check_shape, encode_rows, first_cell, symbols_in
from gridlab.worlds.tiles import BUILT_IN, MAX_TILES, Tile, unused_symbol

Legend = Mapping[str, object] | Mapping[int, object] | str
"""For each symbol, a tile's symbol, a kind of tile or an exit's reward. As text, 'w=#,0=floor,9=+10'."""

_KINDS = {tile.kind: tile.symbol for tile in reversed(BUILT_IN)}
_REWARD = Option("the reward", "", "number", 0, "")
_MOST_NAMED = 8


def parse_legend(legend: Legend | None) -> dict[str, object]:
    """The legend as a dictionary, with its symbols as text."""
    if isinstance(legend, Mapping):
        return {_written(symbol): meaning for symbol, meaning in legend.items()}
    if not isinstance(legend, str | None):
        raise InputError(f'tiles must look like {{"w": "#"}}, not {legend!r:.60}')
    parsed: dict[str, object] = {}
    text = legend or ""
    while text.strip():
        if not (pair := re.match(r"\s*(.[^,=]*?)\s*=\s*(.[^,=]*?)(?:\s*[,;]|\s+|$)", text)):
            raise InputError(f"tiles must be pairs such as 'w=#,0=.', not {legend!r:.60}")
        if parsed.setdefault(_written(pair[1]), pair[2]) != pair[2]:
            raise InputError(f"tiles: {pair[1]!r} is given two meanings")
        text = text[pair.end() :]
    return parsed


def encode_map(
    rows: Sequence[Row], tiles: tuple[Tile, ...], legend: Mapping[str, object], place: Place = lambda row: ""
) -> tuple[NDArray[np.uint8], tuple[Tile, ...]]:
    """Each cell's index into the tiles, and the tiles, with an exit added for each number that is one."""
    meanings = _meanings(tiles, legend)
    symbols = symbols_in(rows)
    found = {symbol: meanings.get(_written(symbol)) for symbol in symbols}
    if _numbers_are_exits(found):
        found |= {each: _REWARD.parse(each) for each in symbols if found[each] is None and _is_number(each)}
    if unknown := [symbol for symbol in symbols if found[symbol] is None]:
        raise _unknown_symbols(rows, unknown, tiles, place)
    check_shape(rows, place)

    codes: dict[Symbol, int] = {}
    for symbol, meaning in found.items():
        if isinstance(meaning, float):
            tiles, meaning = _with_exit(tiles, meaning)
        codes[symbol] = [tile.symbol for tile in tiles].index(str(meaning))
    return encode_rows(rows, codes), tiles


def _meanings(tiles: tuple[Tile, ...], legend: Mapping[str, object]) -> dict[str, str | float]:
    """Each known symbol's tile or reward. A lower-case letter with no meaning has its capital's."""
    own = {tile.symbol: tile.symbol for tile in tiles}
    names = {symbol.lower(): symbol for symbol in own} | _KINDS | own
    meanings: dict[str, str | float] = {" ": ".", **own}
    for symbol, given in legend.items():
        meaning = names.get(given) if isinstance(given, str) else None
        with suppress(InputError):
            meaning = meaning or _REWARD.parse(given)
        if meaning is None:
            raise InputError(
                f"tiles: {symbol!r} can't stand for {given!r:.60}; choose a tile ({' '.join(own)}), "
                f"a kind ({', '.join(sorted(_KINDS))}), or a number for an exit that pays it"
            )
        meanings[symbol] = meaning
    return {symbol.lower(): meaning for symbol, meaning in meanings.items()} | meanings


def _is_number(symbol: Symbol) -> bool:
    return not isinstance(symbol, str)


def _written(symbol: object) -> str:
    """A symbol as messages and legends spell it: 1, 1.0 and numpy's 1. are all '1'."""
    text = str(symbol).replace("−", "-") if len(str(symbol)) > 1 else str(symbol)
    return re.sub(r"^([-+]?\d+)\.0*$", r"\1", text)


def _numbers_are_exits(meanings: Mapping[Symbol, object]) -> bool:
    """Whether bare numbers are exits, as in CS188's grids. Without other floor, a 0 may well be the floor."""
    tiles = {meaning for symbol, meaning in meanings.items() if not _is_number(symbol)}
    return bool(tiles & {".", "F"}) or ("S" in tiles and 0 not in meanings)


def _with_exit(tiles: tuple[Tile, ...], reward: float) -> tuple[tuple[Tile, ...], str]:
    """The tiles with an exit that pays `reward`, and its symbol."""
    kind, name = "goal" if reward > 0 else "hole", f"Exit {number(reward)}"
    for tile in tiles:
        if tile == Tile(tile.symbol, kind, reward, name=name):
            return tiles, tile.symbol
    if len(tiles) >= MAX_TILES:
        raise InputError(f"the map has too many different exits: a world can have at most {MAX_TILES} tiles")
    symbol = unused_symbol(tiles)
    return (*tiles, Tile(symbol, kind, reward, name=name)), symbol


def _unknown_symbols(
    rows: Sequence[Row], unknown: list[Symbol], tiles: tuple[Tile, ...], place: Place
) -> InputError:
    row, column = first_cell(rows, "" if "" in unknown else unknown[0])
    if "" in unknown:
        return InputError(f"{place(row)}row {row}, column {column} is empty; write . for floor")
    names = list(dict.fromkeys(map(_written, unknown)))
    others = [f"{name[:20]!r}" for name in names[1:_MOST_NAMED]]
    if len(names) > _MOST_NAMED:
        others.append(f"{len(names) - _MOST_NAMED:,} more")
    also = f" (also {', '.join(others)})" if others else ""
    return UnknownSymbolsError(
        f"{place(row)}unknown tile {names[0][:20]!r} at row {row}, column {column}{also}; "
        f"the tiles are {' '.join(tile.symbol for tile in tiles)}",
        names,
    )
