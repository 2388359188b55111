"""A painted world: a grid of tiles, and its rules."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from gridlab.errors import InputError, within
from gridlab.mdp import MDP, Bools, Cell
from gridlab.options import Option
from gridlab.worlds.base import BaseWorld
from gridlab.worlds.rules import RULE_OPTIONS
from gridlab.worlds.tiles import BUILT_IN, MAX_TILES, Tile

MAX_CELLS = 4_000_000
NO_ARROW = -1


@dataclass(frozen=True, eq=False, kw_only=True)
class World(BaseWorld):
    rule_options: ClassVar[tuple[Option, ...]] = RULE_OPTIONS

    cells: NDArray[np.uint8]
    """[row, column]: an index into `tiles`."""
    tiles: tuple[Tile, ...] = BUILT_IN
    """The built-in tiles, perhaps changed, and then the world's own."""
    arrows: NDArray[np.int8] | None = None
    """[row, column]: the painted policy, as an index into DIRECTIONS, or NO_ARROW."""

    def __post_init__(self) -> None:
        self.cells.flags.writeable = False
        if len(self.tiles) > MAX_TILES:
            raise InputError(f"a world can have at most {MAX_TILES} tiles, not {len(self.tiles):,}")

    @classmethod
    def from_map(
        cls,
        rows: str | Iterable[str],
        tiles: Mapping[str, Mapping[str, object]] | None = None,
        **rules: object,
    ) -> Self:
        """A world from its rows. `tiles` and the rules take the keys of a world file."""
        defined = {tile.symbol: tile for tile in BUILT_IN}
        for symbol, keys in (tiles or {}).items():
            with within(f"tile {symbol!r}"):
                defined[symbol] = defined.get(symbol, Tile(symbol)).changed(keys)
        empty = cls(cells=np.zeros((1, 1), np.uint8), tiles=tuple(defined.values())).with_rules(**rules)
        world = replace(empty, cells=empty.encode(rows.split() if isinstance(rows, str) else list(rows)))
        world.check()
        return world

    def encode(self, rows: list[str]) -> NDArray[np.uint8]:
        """Rows of this world's symbols, as indices into `tiles`."""
        if not rows or not rows[0]:
            raise InputError("the map is empty")
        columns = len(rows[0])
        for index, row in enumerate(rows):
            if len(row) != columns:
                raise InputError(f"row {index} of the map has {len(row)} cells, but row 0 has {columns}")
        check_size(len(rows), columns)
        indices = {tile.symbol: index for index, tile in enumerate(self.tiles)}
        text = "".join(rows)
        found = {symbol: indices.get(symbol, indices.get(symbol.upper())) for symbol in set(text)}
        if strangers := [text.index(symbol) for symbol, index in found.items() if index is None]:
            first = min(strangers)
            raise InputError(
                f"unknown tile {text[first]!r} at row {first // columns}, column {first % columns}; "
                f"the tiles are {' '.join(indices)}"
            )
        codes = text.translate(str.maketrans(found)).encode("latin-1")
        return np.frombuffer(codes, np.uint8).reshape(-1, columns)

    @property
    def shape(self) -> tuple[int, int]:
        return self.cells.shape[0], self.cells.shape[1]

    @property
    def actions(self) -> tuple[str, ...]:
        return self.rules.actions

    @property
    def rows(self) -> list[str]:
        symbols = np.array([tile.symbol for tile in self.tiles])[self.cells]
        rows: list[str] = symbols.view(f"U{self.shape[1]}").ravel().tolist()
        return rows

    def tile_at(self, cell: Cell) -> Tile:
        return self.tiles[int(self.cells[cell])]

    def where(self, *kinds: str) -> Bools:
        """[row, column]: whether the cell's tile is of one of these kinds."""
        found = np.zeros(self.shape, np.bool_)
        for index, tile in enumerate(self.tiles):
            if tile.kind in kinds:
                found |= self.cells == index
        return found

    def start_cells(self) -> Bools:
        starts = self.where("start")
        return starts if starts.any() else self.where("floor", "portal")

    def check(self) -> None:
        """Raise InputError unless the world can be run. In the middle of painting, it may not be."""
        if not self.start_cells().any():
            raise InputError("there is nowhere to start: the map needs a start, floor or portal cell")
        for index, tile in enumerate(self.tiles):
            if (problem := self._target_problem(tile)) and (self.cells == index).any():
                raise InputError(f"the {tile.kind} {tile.symbol!r} {problem}")

    def _target_problem(self, tile: Tile) -> str | None:
        if tile.to is None:
            return "leads nowhere: set its target, `to`" if tile.kind == "portal" else None
        rows, columns = self.shape
        if not (0 <= tile.to[0] < rows and 0 <= tile.to[1] < columns):
            return f"leads to {tile.to}, which is off the {rows}×{columns} map"
        kind = self.tile_at(tile.to).kind
        return f"leads to {tile.to}, which is a {kind}" if kind in ("wall", "cliff") else None

    def _build_mdp(self) -> MDP:
        from gridlab.worlds.dynamics import build_mdp  # loads numba

        self.check()
        return build_mdp(self)

    def __str__(self) -> str:
        return "\n".join(self.rows)


def check_size(rows: int, columns: int) -> None:
    if rows * columns > MAX_CELLS:
        raise InputError(f"the map has {rows:,}×{columns:,} cells; the limit is {MAX_CELLS:,} cells")
