"""Drags that select, move and resize. Like a stroke, each lasts from a press to its release."""

from dataclasses import replace
from typing import Protocol

from PySide6.QtCore import QPointF

from gridlab.errors import InputError
from gridlab.gui.canvas.selection import Selection
from gridlab.gui.model.workspace import Workspace
from gridlab.mdp import Cell
from gridlab.render.grid.geometry import GridGeometry
from gridlab.worlds import edits
from gridlab.worlds.regions import Region
from gridlab.worlds.world import World

MOVABLE = ("start", "goal", "portal")
"""The kinds of tile that can be dragged without being selected first."""
_GROWING_STEP = 24
"""The most pixels of an outward drag for each new row or column, since the grid leaves little room."""


class Drag(Protocol):
    def reach(self, cell: Cell) -> None:
        """The pointer, or the selected cell, has come to a cell, which may be off the map."""

    def finish(self) -> None: ...


class Selecting:
    def __init__(self, workspace: Workspace, start: Cell) -> None:
        self._workspace, self._start = workspace, start

    def reach(self, cell: Cell) -> None:
        self._workspace.view.region = Region.between(self._start, cell, self._workspace.document.world.shape)

    def finish(self) -> None:
        pass


class Moving:
    """Moves a region by the cell `start`. If it is the selected one, it stays selected."""

    def __init__(self, workspace: Workspace, selection: Selection, region: Region, start: Cell) -> None:
        self._workspace, self._selection = workspace, selection
        self._piece, self._selected = selection.piece(region), region == workspace.view.region
        self._start = self._end = start

    def reach(self, cell: Cell) -> None:
        if cell != self._end:
            self._end = cell
            piece = self._piece.moved(cell[0] - self._start[0], cell[1] - self._start[1])
            self._selection.show(piece)
            self._workspace.view.region = piece.region if self._selected else None

    def finish(self) -> None:
        self._workspace.document.commit("Move")


class Aiming:
    """Moves the target of a portal or a cliff, over the cells that it can lead to."""

    def __init__(self, workspace: Workspace, symbol: str) -> None:
        self._document, self._symbol = workspace.document, symbol

    def reach(self, cell: Cell) -> None:
        world = self._document.world
        if isinstance(world, World) and can_lead_to(world, cell):
            tile = edits.tile_named(world, self._symbol)
            if tile.to != cell:
                self._document.preview(edits.with_tile(world, replace(tile, to=cell), self._symbol))

    def finish(self) -> None:
        self._document.commit("Set Target")


def can_lead_to(world: World, cell: Cell) -> bool:
    return world.holds(cell) and world.tile_at(cell).kind not in ("wall", "cliff")


def aimed_at(world: World, cell: Cell) -> str | None:
    """The symbol of a tile on the map whose target is this cell."""
    aimed = (tile.symbol for code, tile in enumerate(world.tiles) if tile.to == cell and code in world.cells)
    return next(aimed, None)


class Resizing:
    """Drags one side of the map, or two at a corner. New cells show at once, and cuts on release."""

    def __init__(
        self, workspace: Workspace, sides: tuple[str, ...], grid: GridGeometry, start: QPointF
    ) -> None:
        assert isinstance(workspace.document.world, World)
        self._document, self._world = workspace.document, workspace.document.world
        self._cell_size, self._start = grid.size, start
        self.added = dict.fromkeys(sides, 0)
        """For each side that is dragged, how many rows or columns it gains. Negative numbers cut."""

    @property
    def kept(self) -> Region:
        """The part of the world on show that the release will keep."""
        rows, columns = self._document.world.shape
        top, bottom, left, right = (min(0, self.added.get(side, 0)) for side in edits.SIDES)
        return Region((-top, -left), (rows + top + bottom, columns + left + right))

    def pull(self, position: QPointF) -> None:
        offset = position - self._start
        outward = dict(zip(edits.SIDES, (-offset.y(), offset.y(), -offset.x(), offset.x()), strict=True))
        added = {side: self._count(side, outward[side]) for side in self.added}
        if added == self.added:
            return
        try:
            grown = edits.resized(self._world, **{side: max(0, count) for side, count in added.items()})
        except InputError:
            return  # at the limit on cells, the edge stays where it is
        self.added = added
        if grown.shape != self._document.world.shape:
            self._document.preview(replace(grown, run=self._document.world.run))

    def _count(self, side: str, pixels: float) -> int:
        step = min(self._cell_size, _GROWING_STEP) if pixels > 0 else self._cell_size
        return max(1 - self._world.shape[side in ("left", "right")], round(pixels / step))

    def reach(self, cell: Cell) -> None:
        """It follows pixels, by `pull`, because the cells move as the map grows."""

    def finish(self) -> None:
        self._document.preview(
            replace(edits.resized(self._world, **self.added), run=self._document.world.run)
        )
        self._document.commit("Resize")
