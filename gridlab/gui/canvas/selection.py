"""What can be done with the selected region. Each command is one undo step."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import ClassVar

from PySide6.QtWidgets import QApplication

from gridlab.errors import InputError
from gridlab.gui.model.workspace import Workspace
from gridlab.gui.widgets.menus import Action, Row
from gridlab.mdp import Cell
from gridlab.render.wording import sentence
from gridlab.worlds import edits
from gridlab.worlds.regions import FLIP_ACROSS, FLIP_DOWN, TURN, Orientation, Piece, Region
from gridlab.worlds.world import World

_LINES = ("Row", "Column")


class Selection:
    _copied: ClassVar[Piece | None] = None
    """What any window last copied. The clipboard has only its symbols."""

    def __init__(self, workspace: Workspace) -> None:
        self._document, self._view = workspace.document, workspace.view
        self._floating: tuple[Piece, World] | None = None
        """The piece that was last put down, and the world that it made."""
        self._cut_from: World | None = None
        """The world that a cut left. Pasting straight into it is a move."""
        self._regions: dict[int, Region | None] = {}
        """The region that was last selected at each index of the undo stack."""
        self._index = self._document.stack.index()
        self._document.stack.indexChanged.connect(self._follow_stack)
        self._view.changed.connect(self._note_region)

    @property
    def region(self) -> Region | None:
        """The selected region, or else the selected cell."""
        if not isinstance(self._document.world, World):
            return None
        return self._view.region or (Region(self._view.selected, (1, 1)) if self._view.selected else None)

    def exists(self) -> bool:
        return self.region is not None

    def select_all(self) -> None:
        self._document.settle()
        self._view.tool = "select"
        self._view.region = Region((0, 0), self._document.world.shape)

    # Undoing

    def undo(self) -> None:
        self._restoring_region(self._document.undo)

    def redo(self) -> None:
        self._restoring_region(self._document.redo)

    def _restoring_region(self, undo_or_redo: Callable[[], None]) -> None:
        self._document.settle()
        regions = dict(self._regions)
        undo_or_redo()
        self._regions = regions
        if self._view.tool == "select":
            region = regions.get(self._index)
            self._view.region = region and self._on_map(region)

    def _follow_stack(self, index: int) -> None:
        self._index = index
        self._note_region()

    def _note_region(self) -> None:
        if not self._document.in_drag:
            self._regions[self._index] = self._view.region

    # Moving

    def piece(self, region: Region) -> Piece:
        """The region, lifted. If it has only just been put down, it still floats over what it covered."""
        world = self._world
        if self._floating and region.shape != world.shape:
            piece, placed = self._floating
            if piece.region == region and _same_map(placed, world):
                return replace(piece, ground=_with_map_of(world, piece.ground))
        return Piece.lifted(world, region)

    def show(self, piece: Piece) -> None:
        """Put a piece down as part of a drag, which the document commits or abandons."""
        try:
            placed = piece.placed()
        except InputError as error:
            self._view.mention(sentence(error))
        else:
            self._floating = piece, placed
            self._document.preview(replace(placed, run=self._document.world.run))

    def nudge(self, down: int, across: int) -> None:
        self._change(lambda piece: piece.moved(down, across), "Move")

    def orient(self, change: Orientation) -> None:
        """Flip or turn the selected region, or with none the whole world."""
        self._document.settle()
        region, name = self._view.region, "Turn" if change.transposed else "Flip"
        piece = self.piece(region or Region((0, 0), self._world.shape)).oriented(change)
        self.show(piece)
        self._document.commit(name)
        self._view.region = region and self._on_map(piece.region)

    def _change(self, change: Callable[[Piece], Piece], name: str) -> None:
        self._document.settle()
        if region := self.region:
            self._put_down(change(self.piece(region)), name)

    def _put_down(self, piece: Piece, name: str) -> None:
        self.show(piece)
        self._document.commit(name)
        self._view.tool, self._view.selected = "select", None
        self._view.region = self._on_map(piece.region)

    def _on_map(self, region: Region) -> Region:
        return Region.between(region.corner, region.last, self._world.shape)

    # The clipboard

    def clear(self, name: str = "Clear") -> None:
        self._document.settle()
        if region := self.region:
            self._document.edit(edits.erased(self._world, region.mask(self._world.shape)), name)

    def copy(self) -> None:
        self._document.settle()
        if region := self.region:
            Selection._copied = piece = Piece(self._world, region, self._world, region.corner, is_copy=True)
            self._cut_from = None
            QApplication.clipboard().setText("\n".join(piece.rows))
            self._view.mention("Copied {}×{} cells. Point at a cell and paste.".format(*region.shape))

    def cut(self) -> None:
        self.copy()
        self.clear("Cut")
        self._cut_from = self._world

    def forget_copied(self) -> None:
        Selection._copied = None

    def can_paste(self) -> bool:
        """Whether the clipboard still holds the region that was copied."""
        copied, painted = Selection._copied, isinstance(self._document.world, World)
        return bool(painted and copied and QApplication.clipboard().text().splitlines() == copied.rows)

    def paste(self, pointer: Cell | None) -> None:
        """Paste at the pointer, or else at the selection, or else where it was copied."""
        self._document.settle()
        if copied := Selection._copied:
            corner = pointer or (self.region or copied.origin).corner
            moves = self._cut_from is not None and _same_map(self._cut_from, self._world)
            self._cut_from = None
            self._put_down(replace(copied, ground=self._world, corner=corner, is_copy=not moves), "Paste")

    # Rows and columns

    def insert_lines(self, axis: int, after: bool) -> None:
        """Insert as many rows (axis 0) or columns (axis 1) as are selected."""
        self._document.settle()
        if region := self.region:
            count = region.shape[axis]
            at = region.corner[axis] + (count if after else 0)
            self._splice(axis, at, count, f"Insert {_LINES[axis]}")
            moved = (count, 0) if axis == 0 else (0, count)
            corner = (region.corner[0] + moved[0], region.corner[1] + moved[1]) if after else region.corner
            self._view.tool, self._view.region = "select", self._on_map(Region(corner, region.shape))

    def delete_lines(self, axis: int) -> None:
        self._document.settle()
        if region := self.region:
            self._splice(axis, region.corner[axis], -region.shape[axis], f"Delete {_LINES[axis]}")

    def _splice(self, axis: int, at: int, count: int, name: str) -> None:
        try:
            self._document.edit(edits.spliced(self._world, axis, at, count), name)
        except InputError as error:
            self._view.mention(sentence(error))

    # Rows for menus

    def orientation_rows(self) -> list[Action]:
        def row(text: str, change: Orientation, key: str) -> Action:
            tip = "The selected region, or with none the whole world."
            return Action(text, partial(self.orient, change), key, tip, enabled=self._is_painted)

        return [
            row("Flip Left to Right", FLIP_ACROSS, "Shift+H"),
            row("Flip Top to Bottom", FLIP_DOWN, "Shift+V"),
            row("Turn Clockwise", TURN, "Shift+R"),
        ]

    def line_rows(self) -> list[Row]:
        rows = {
            "Insert Row Above": partial(self.insert_lines, 0, after=False),
            "Insert Row Below": partial(self.insert_lines, 0, after=True),
            "Insert Column Left": partial(self.insert_lines, 1, after=False),
            "Insert Column Right": partial(self.insert_lines, 1, after=True),
            "Delete Row": partial(self.delete_lines, 0),
            "Delete Column": partial(self.delete_lines, 1),
        }
        return [
            Action(text, run, tip="As many as are selected.", enabled=self.exists)
            for text, run in rows.items()
        ]

    def _is_painted(self) -> bool:
        return isinstance(self._document.world, World)

    @property
    def _world(self) -> World:
        world = self._document.world
        assert isinstance(world, World)
        return world


def _same_map(one: World, other: World) -> bool:
    return one.cells is other.cells and one.tiles is other.tiles and one.arrows is other.arrows


def _with_map_of(world: World, other: World) -> World:
    return replace(world, cells=other.cells, tiles=other.tiles, arrows=other.arrows)
