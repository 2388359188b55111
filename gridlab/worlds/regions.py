"""Moving, copying, flipping and turning a block of a painted world, with its targets, winds and arrows."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from gridlab.mdp import DIRECTIONS, MOVES, Bools, Cell
from gridlab.worlds import edits
from gridlab.worlds.rows import write_rows
from gridlab.worlds.tiles import Tile, unused_symbol
from gridlab.worlds.world import NO_ARROW, World


class Region(NamedTuple):
    """A rectangle of cells."""

    corner: Cell
    """The top left cell."""
    shape: Cell

    @classmethod
    def between(cls, one: Cell, other: Cell, within: Cell) -> Self:
        """The region with these opposite corners, each first brought onto a map of the shape `within`."""
        ends = [_clamped(end, (within[0] - 1, within[1] - 1)) for end in (one, other)]
        (top, bottom), (left, right) = map(sorted, zip(*ends, strict=True))
        return cls((top, left), (bottom - top + 1, right - left + 1))

    @property
    def last(self) -> Cell:
        """The bottom right cell."""
        return self.corner[0] + self.shape[0] - 1, self.corner[1] + self.shape[1] - 1

    @property
    def slices(self) -> tuple[slice, slice]:
        return slice(self.corner[0], self.last[0] + 1), slice(self.corner[1], self.last[1] + 1)

    def holds(self, cell: Cell) -> bool:
        return all(low <= at <= high for low, at, high in zip(self.corner, cell, self.last, strict=True))

    def mask(self, shape: Cell) -> Bools:
        return edits.rectangle(shape, self.corner, self.last)


class Orientation(NamedTuple):
    """One of a rectangle's eight flips and turns: swap rows with columns, and then reverse either."""

    transposed: bool = False
    down: int = 1
    """-1 if the order of the rows is reversed."""
    across: int = 1

    def then(self, other: "Orientation") -> "Orientation":
        return Orientation(self.transposed != other.transposed, *other.vector((self.down, self.across)))

    def vector(self, step: Cell) -> Cell:
        down, across = self.shape(step)
        return down * self.down, across * self.across

    def shape(self, shape: Cell) -> Cell:
        return (shape[1], shape[0]) if self.transposed else shape

    def direction(self, index: int) -> int:
        return MOVES.index(self.vector(MOVES[index]))

    def grid(self, grid: NDArray[Any]) -> NDArray[Any]:
        return (grid.T if self.transposed else grid)[:: self.down, :: self.across]


UPRIGHT = Orientation()
FLIP_ACROSS, FLIP_DOWN = Orientation(across=-1), Orientation(down=-1)
TURN = Orientation(transposed=True, across=-1)
"""A quarter turn, clockwise."""


@dataclass(frozen=True)
class Piece:
    """A region of one world that floats over another, so that moving it again uncovers what lay beneath."""

    source: World
    origin: Region
    """Where it lies in `source`."""
    ground: World
    corner: Cell
    """Where it is put down. It is kept on the map, which grows if it is too small."""
    orientation: Orientation = UPRIGHT
    is_copy: bool = False
    """A copy leaves the targets that lie in `origin` where they are."""

    @classmethod
    def lifted(cls, world: World, region: Region) -> Self:
        """A region over the bare floor that it leaves behind."""
        return cls(world, region, edits.erased(world, region.mask(world.shape)), region.corner)

    @property
    def rows(self) -> list[str]:
        return write_rows(self.source.cells[self.origin.slices], [tile.symbol for tile in self.source.tiles])

    @property
    def region(self) -> Region:
        """Where it lies in the world that `placed` gives."""
        rows, columns = shape = self.orientation.shape(self.origin.shape)
        spare = (0, 0) if self._is_whole else (self.ground.shape[0] - rows, self.ground.shape[1] - columns)
        return Region(_clamped(self.corner, spare), shape)

    def moved(self, down: int, across: int) -> Self:
        row, column = self.region.corner
        return replace(self, corner=(row + down, column + across))

    def oriented(self, change: Orientation) -> Self:
        """Flipped or turned about its middle."""
        rows, columns = self.region.shape
        shift = int((rows - columns) / 2) if change.transposed else 0  # toward 0, so that two turns cancel
        row, column = self.region.corner
        return replace(self, orientation=self.orientation.then(change), corner=(row + shift, column - shift))

    def placed(self) -> World:
        """The ground with the piece put down on it."""
        if self._is_whole:
            return self._whole_world()
        ground, region, block = self.ground, self.region, self.source.cells[self.origin.slices]
        lacking = [max(0, need - has) for need, has in zip(region.shape, ground.shape, strict=True)]
        if any(lacking):
            ground = edits.resized(ground, bottom=lacking[0], right=lacking[1])
        tiles = [tile if self.is_copy else self._retargeted(tile) for tile in ground.tiles]
        codes = np.zeros(len(self.source.tiles), np.uint8)
        in_use = np.bincount(ground.cells.ravel(), minlength=len(tiles)) > 0
        taken = set(np.flatnonzero(in_use).tolist())
        for code in np.flatnonzero(np.bincount(block.ravel())):
            index = self._index_for(self.source.tiles[code], tiles, taken)
            ground = replace(ground, tiles=tuple(tiles))  # refuses a tile too many
            taken.add(index)
            codes[code] = index
        cells = ground.cells.copy()
        cells[region.slices] = self.orientation.grid(codes[block])
        return replace(ground, cells=cells, arrows=self._arrows_over(ground.arrows, cells))

    @property
    def _is_whole(self) -> bool:
        return not self.is_copy and self.origin.shape == self.source.shape == self.ground.shape

    def _whole_world(self) -> World:
        """With nothing left behind, every tile turns, and so do the actions on offer."""
        source, cells = self.source, self.orientation.grid(self.source.cells).copy()
        actions = sorted(self.orientation.direction(DIRECTIONS.index(name)) for name in source.rules.actions)
        tiles, arrows = tuple(map(self._carried, source.tiles)), self._arrows_over(None, cells)
        turned = replace(self.ground, cells=cells, tiles=tiles, arrows=arrows)
        return turned.with_rules(actions=[DIRECTIONS[index] for index in actions])

    def _retargeted(self, tile: Tile) -> Tile:
        if tile.to is None or not self.origin.holds(tile.to):
            return tile
        (top, left), region = self.origin.corner, self.region
        down, across = self.orientation.vector((tile.to[0] - top, tile.to[1] - left))
        row = (region.corner if self.orientation.down > 0 else region.last)[0] + down
        column = (region.corner if self.orientation.across > 0 else region.last)[1] + across
        return replace(tile, to=(row, column))

    def _carried(self, tile: Tile) -> Tile:
        """A tile of the piece, as it is once the piece is put down."""
        if tile.to and not (self.origin.holds(tile.to) or self.ground.holds(tile.to)):
            tile = replace(tile, to=None)
        return replace(self._retargeted(tile), wind=tile.wind and self.orientation.vector(tile.wind))

    def _index_for(self, original: Tile, tiles: list[Tile], taken: set[int]) -> int:
        """The index in `tiles` of what a tile of the piece becomes, which is put there if none is like it.

        It replaces the original, unless that is built in or other cells have `taken` its index.
        """
        tile, symbol = self._carried(original), original.symbol
        if tile in tiles:
            return tiles.index(tile)
        for index, other in enumerate(tiles):
            if replace(other, symbol=symbol) == tile:
                return index
        if (
            original in tiles
            and (index := tiles.index(original)) not in taken
            and not edits.is_built_in(symbol)
        ):
            tiles[index] = tile
            return index
        if any(other.symbol == symbol for other in tiles):
            symbol = unused_symbol([*tiles, *self.source.tiles])
        tiles.append(replace(tile, symbol=symbol))
        return len(tiles) - 1

    def _arrows_over(self, below: NDArray[np.int8] | None, cells: NDArray[Any]) -> NDArray[np.int8] | None:
        if below is None and self.source.arrows is None:
            return None
        arrows = np.full(cells.shape, NO_ARROW, np.int8) if below is None else below.copy()
        arrows[self.region.slices] = NO_ARROW
        if self.source.arrows is not None:
            turned = np.array([*map(self.orientation.direction, range(4)), NO_ARROW], np.int8)
            arrows[self.region.slices] = self.orientation.grid(turned[self.source.arrows[self.origin.slices]])
        return edits.if_any(arrows)


def _clamped(cell: Cell, most: Cell) -> Cell:
    return max(0, min(cell[0], most[0])), max(0, min(cell[1], most[1]))
