"""A painted world: a grid of tiles, and its rules."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from gridlab.errors import InputError
from gridlab.mdp import MDP, Bools, Cell
from gridlab.options import Option
from gridlab.printing import printable
from gridlab.worlds.alphabet import Alphabet, Meanings
from gridlab.worlds.base import BaseWorld
from gridlab.worlds.rows import write_rows
from gridlab.worlds.rules import RULE_OPTIONS
from gridlab.worlds.spacing import typed_rows
from gridlab.worlds.tiles import BUILT_IN, MAX_TILES, Tile

MapRows = str | Iterable[str | bytes | Iterable[object]]

NO_ARROW = -1
_SHOWN = 60


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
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
    def from_map(cls, rows: MapRows, tiles: Meanings | None = None, **rules: object) -> Self:
        """A world from its rows, or Gymnasium's `desc`. The rules take a world file's keys.

        `tiles` gives a symbol the keys of a new tile, or names what it stands for, as {"w": "#"} does.
        """
        world = cls.draft(rows, tiles).with_rules(**rules)
        world.check()
        return world

    @classmethod
    def draft(cls, rows: MapRows, tiles: Meanings | None = None) -> Self:
        """A world that need not pass `check` yet."""
        alphabet = Alphabet(tiles)
        cells = alphabet.encode(typed_rows(rows, alphabet))
        return cls(cells=cells, tiles=alphabet.tiles)

    @property
    def shape(self) -> tuple[int, int]:
        return self.cells.shape[0], self.cells.shape[1]

    @property
    def actions(self) -> tuple[str, ...]:
        return self.rules.actions

    @property
    def rows(self) -> list[str]:
        return write_rows(self.cells, [tile.symbol for tile in self.tiles])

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
        if not self.start_cells().any():
            raise InputError("there is nowhere to start: the map needs a start, floor or portal cell")
        for index, tile in enumerate(self.tiles):
            if (problem := self._target_problem(tile)) and (self.cells == index).any():
                raise InputError(f"the {tile.kind} {tile.symbol!r} {problem}")

    def _target_problem(self, tile: Tile) -> str | None:
        if tile.to is None:
            return "leads nowhere: set “Leads to”, or in a file `to`" if tile.kind == "portal" else None
        rows, columns = self.shape
        if not (0 <= tile.to[0] < rows and 0 <= tile.to[1] < columns):
            return f"leads to {tile.to}, which is off the {rows}×{columns} map"
        kind = self.tile_at(tile.to).kind
        return f"leads to {tile.to}, which is a {kind}" if kind in ("wall", "cliff") else None

    def _build_mdp(self) -> MDP:
        from gridlab.worlds.dynamics import build_mdp  # loads numba

        self.check()
        return build_mdp(self.cells, self.tiles, self.rules, np.flatnonzero(self.start_cells()))

    def _picture(self) -> str:
        """The map, cut to its top left corner if it is large."""
        corner = write_rows(self.cells[:_SHOWN, :_SHOWN], [tile.symbol for tile in self.tiles])
        rows = [f"{row}…" for row in corner] if self.shape[1] > _SHOWN else corner
        return "\n".join([*rows, "…"] if self.shape[0] > _SHOWN else rows)

    @printable
    def __str__(self) -> str:
        return "\n".join(self.rows)
