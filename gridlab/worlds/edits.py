"""Edits of a painted world. Each returns a new world, or the same one if nothing would change."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gridlab.errors import InputError
from gridlab.mdp import DIRECTIONS, Bools, Cell
from gridlab.worlds.rows import check_size
from gridlab.worlds.tiles import BUILT_IN, MAX_TILES, STOCK, Tile, family, unused_symbol
from gridlab.worlds.world import NO_ARROW, World

ARROW_PAINTS = {**{name: index for index, name in enumerate(DIRECTIONS)}, "no arrow": NO_ARROW}
"""A paint is one of these, for the painted policy, or else a tile's symbol."""
SIDES = ("top", "bottom", "left", "right")


def line(shape: Cell, start: Cell, end: Cell) -> Bools:
    """The cells from `start` to `end`, without gaps. Either end may be off the map."""
    steps = max(abs(end[0] - start[0]), abs(end[1] - start[1]))
    cells = np.floor(np.linspace(start, end, steps + 1) + 0.5).astype(np.int64)
    region = np.zeros(shape, np.bool_)
    region[tuple(cells[((cells >= 0) & (cells < shape)).all(axis=1)].T)] = True
    return region


def rectangle(shape: Cell, corner: Cell, opposite: Cell) -> Bools:
    rows, columns = (
        slice(max(0, min(ends)), max(0, max(ends) + 1)) for ends in zip(corner, opposite, strict=True)
    )
    region = np.zeros(shape, np.bool_)
    region[rows, columns] = True
    return region


def outline(shape: Cell, corner: Cell, opposite: Cell) -> Bools:
    """The border of a rectangle. A side that is off the map is left out."""
    (top, bottom), (left, right) = map(sorted, zip(corner, opposite, strict=True))
    region = rectangle(shape, corner, opposite)
    region[max(0, top + 1) : max(0, bottom), max(0, left + 1) : max(0, right)] = False
    return region


def flood(world: World, cell: Cell) -> Bools:
    """The cells of the same tile that are joined to `cell` by their sides."""
    from scipy.ndimage import label

    alike = np.array([stand_in(world, tile.symbol) for tile in world.tiles])
    parts, _ = label((alike == alike[world.cells[cell]])[world.cells])
    region: Bools = parts == parts[cell]
    return region


def stand_in(world: World, symbol: str) -> str:
    """The tile that a palette shows for `symbol`: F is the same floor as '.', until either is changed."""
    same = symbol == "F" and replace(tile_named(world, "F"), symbol=".") == tile_named(world, ".")
    return "." if same else symbol


def tile_named(world: World, symbol: str) -> Tile:
    """One of the world's tiles, or a stock tile that it could have."""
    own = next((tile for tile in world.tiles if tile.symbol == symbol), None)
    return own or {tile.symbol: tile for tile in _stock(world)}[symbol]


def palette_tiles(world: World) -> list[Tile]:
    """The tiles to paint with: the built-in ones, the world's own, and last the winds, portals and coins."""
    built_in = [tile for tile in world.tiles[: len(BUILT_IN)] if stand_in(world, tile.symbol) == tile.symbol]
    return built_in + sorted([*world.tiles[len(BUILT_IN) :], *_stock(world)], key=family)


def paints(world: World) -> set[str]:
    """All that `painted` takes as a paint."""
    return {*ARROW_PAINTS, *(tile.symbol for tile in (*world.tiles, *_stock(world)))}


def has_tile(world: World, symbol: str) -> bool:
    return any(tile.symbol == symbol for tile in world.tiles)


def count_of(world: World, symbol: str) -> int:
    """How many cells a tile of the palette stands for."""
    codes = [code for code, tile in enumerate(world.tiles) if stand_in(world, tile.symbol) == symbol]
    return sum(int(np.count_nonzero(world.cells == code)) for code in codes)


def painted(world: World, region: Bools, paint: str) -> World:
    """The world with a tile or an arrow painted on the cells of `region`."""
    if paint in ARROW_PAINTS:
        before = np.full(world.shape, NO_ARROW, np.int8) if world.arrows is None else world.arrows
        arrows = np.where(region & world.where("floor", "start"), np.int8(ARROW_PAINTS[paint]), before)
        return world if np.array_equal(arrows, before) else replace(world, arrows=if_any(arrows))
    if not has_tile(world, paint):
        return painted(with_tile(world, tile_named(world, paint)), region, paint) if region.any() else world
    if paint == "." and _floor_symbol(world) == "F":
        paint = "F"
        region = region & (world.cells != _index(world, "."))
    cells = np.where(region, np.uint8(_index(world, paint)), world.cells)
    return world if np.array_equal(cells, world.cells) else replace(world, cells=cells)


def erased(world: World, region: Bools) -> World:
    """The world with bare floor, and no arrows, on the cells of `region`."""
    floored = painted(world, region, ".")
    return floored if world.arrows is None else painted(floored, region, "no arrow")


def resized(world: World, top: int = 0, bottom: int = 0, left: int = 0, right: int = 0) -> World:
    """Add rows and columns of floor on each side, or cut them off. Targets move with their cells."""
    rows, columns = world.shape
    _check_shape(rows + top + bottom, columns + left + right)
    return _rearranged(world, np.arange(-top, rows + bottom), np.arange(-left, columns + right))


def spliced(world: World, axis: int, at: int, count: int) -> World:
    """Insert `count` rows (axis 0) or columns (axis 1) of floor before the one `at`, or delete -`count`."""
    _check_shape(*(size + (count if each == axis else 0) for each, size in enumerate(world.shape)))
    lines = [np.arange(size) for size in world.shape]
    before, after = lines[axis][:at], lines[axis][at - min(0, count) :]
    lines[axis] = np.concatenate([before, np.full(max(0, count), -1), after])
    return _rearranged(world, *lines)


def _check_shape(rows: int, columns: int) -> None:
    if min(rows, columns) < 1:
        raise InputError("a world needs at least one row and one column")
    check_size(rows, columns)


def _rearranged(world: World, *lines: NDArray[Any]) -> World:
    """The world made of these of its rows and of its columns. A number that is off the map gives floor."""
    rows, columns = kept = [
        np.where((each >= 0) & (each < size), each, -1) for each, size in zip(lines, world.shape, strict=True)
    ]

    def moved(grid: NDArray[Any], blank: int) -> NDArray[Any]:
        new: NDArray[Any] = grid[np.ix_(rows, columns)]
        new[rows < 0] = new[:, columns < 0] = blank
        return new

    def retargeted(tile: Tile) -> Tile:
        if tile.to is None:
            return tile
        row, column = (np.flatnonzero(each == at) for each, at in zip(kept, tile.to, strict=True))
        return replace(tile, to=(int(row[0]), int(column[0])) if len(row) and len(column) else None)

    return replace(
        world,
        cells=moved(world.cells, _index(world, _floor_symbol(world))),
        tiles=tuple(map(retargeted, world.tiles)),
        arrows=None if world.arrows is None else if_any(moved(world.arrows, NO_ARROW)),
    )


def with_tile(world: World, tile: Tile, replacing: str | None = None) -> World:
    """Add a tile, or put it in the place of the one whose symbol is `replacing`."""
    if tile.symbol != replacing and has_tile(world, tile.symbol):
        raise InputError(f"the symbol {tile.symbol!r} is taken")
    if replacing is None or not has_tile(world, replacing):
        return replace(world, tiles=(*world.tiles, tile))
    if replacing == "." == stand_in(world, "F"):  # the palette shows them as one
        world = with_tile(world, replace(tile, symbol="F"), "F")
    return replace(world, tiles=tuple(tile if old.symbol == replacing else old for old in world.tiles))


def without_tile(world: World, symbol: str) -> World:
    """Remove one of the world's own tiles. Its cells become floor."""
    if is_built_in(symbol):
        raise InputError(f"the tile {symbol!r} is built in")
    if not has_tile(world, symbol):
        return world
    index = _index(world, symbol)
    cells = painted(world, world.cells == index, ".").cells
    return replace(world, cells=cells - (cells > index), tiles=world.tiles[:index] + world.tiles[index + 1 :])


def is_built_in(symbol: str) -> bool:
    return any(tile.symbol == symbol for tile in BUILT_IN)


def free_symbol(world: World) -> str:
    return unused_symbol([*world.tiles, *_stock(world)])


def blank(rows: int, columns: int) -> World:
    """Open floor, with a start and a goal in opposite corners."""
    check_size(rows, columns)
    world = World(cells=np.zeros((rows, columns), np.uint8))
    for symbol, cell in (("G", (rows - 1, columns - 1)), ("S", (0, 0))):
        world = painted(world, line(world.shape, cell, cell), symbol)
    return world


def _stock(world: World) -> list[Tile]:
    """The stock tiles of the families that the world lacks, under symbols that it doesn't use."""
    families = set(map(family, world.tiles[len(BUILT_IN) :]))
    offered: list[Tile] = []
    for tile in STOCK:
        if family(tile) not in families and len(world.tiles) < MAX_TILES:
            offered.append(replace(tile, symbol=unused_symbol([*world.tiles, *offered], tile.symbol)))
    return offered


def _floor_symbol(world: World) -> str:
    """The symbol that new floor gets: a lake written with F stays so."""
    return "F" if stand_in(world, "F") == "." and (world.cells == _index(world, "F")).any() else "."


def _index(world: World, symbol: str) -> int:
    return [tile.symbol for tile in world.tiles].index(symbol)


def if_any(arrows: NDArray[np.int8]) -> NDArray[np.int8] | None:
    """The arrows as a world holds them: None if no cell has one."""
    return arrows if (arrows != NO_ARROW).any() else None
