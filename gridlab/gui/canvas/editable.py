"""The canvas with the mouse and the keys: inspecting, painting, picking and aiming portals."""

import sys
from dataclasses import replace
from importlib import import_module

from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent

from gridlab.gui.canvas.canvas import Canvas
from gridlab.gui.canvas.tools import TOOLS, Stroke
from gridlab.gui.model.jobs import Job
from gridlab.gui.model.workspace import Workspace
from gridlab.gui.widgets.guard import guarded
from gridlab.mdp import MOVES, Cell
from gridlab.render.grid.geometry import GridGeometry
from gridlab.render.grid.scene import PaintPreview
from gridlab.worlds import edits
from gridlab.worlds.world import World

_CLICK_SLACK = 4
Button = Qt.MouseButton


@guarded
class EditableCanvas(Canvas):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._document, self._view = workspace.document, workspace.view
        self._stroke: Stroke | None = None
        self._stroke_grid: GridGeometry | None = None
        self._last_painted: Cell | None = None
        self._pan_from: QPointF | None = None
        """Where the pointer last was, while it pans."""
        self._pressed = QPointF()
        self._dragged = False
        self._loading: Job[object] | None = None
        """The import of what the tool in hand needs, in time for its first click."""
        self._document.interrupted.connect(self._end_stroke)
        self._document.changed.connect(self._drop_preview)
        self._document.opened.connect(self._forget_pointer)
        self._view.changed.connect(self._follow_view)

    # Commands, which the keys and the mouse share

    def move_selection(self, direction: int) -> None:
        (rows, columns), (down, across) = self._document.world.shape, MOVES[direction]
        if self._document.world.rows_rise:
            down = -down
        if self._view.selected:
            row, column = self._view.selected
            cell = min(max(row + down, 0), rows - 1), min(max(column + across, 0), columns - 1)
        else:
            visible = self.panes()[0].grid.visible
            cell = visible[0].start, visible[1].start
        self._view.selected = cell
        self.bring_into_view(cell)
        self.setFocus()

    def paint_selection(self, *, joined: bool = False) -> None:
        """Paint the selected cell. For a line or a rectangle, two calls set the two ends."""
        if not (cell := self._view.selected):
            return
        if self._view.targeting:
            self._aim(cell)
        elif self._stroke:
            self._end_stroke()
        else:
            self._begin_stroke(cell, joined)
            if TOOLS[self._view.tool].drag != "stretches":
                self._end_stroke()

    def _begin_stroke(self, cell: Cell, joined: bool) -> None:
        tool = TOOLS[self._view.tool] if self._view.tool != "inspect" else TOOLS["brush"]
        start = self._last_painted if joined and self._last_painted else cell
        self._stroke, self._stroke_grid = Stroke(self.workspace, tool, start), None
        self._stroke.reach(cell)

    def _end_stroke(self) -> None:
        stroke, self._stroke = self._stroke, None
        if stroke:
            self._last_painted = stroke.end
            stroke.finish()

    def _pick(self, cell: Cell) -> None:
        if isinstance(world := self._document.world, World):
            self.workspace.hold(edits.stand_in(world, world.tile_at(cell).symbol))

    def _aim(self, cell: Cell) -> None:
        world, symbol = self._document.world, self._view.targeting
        if isinstance(world, World) and symbol and world.tile_at(cell).kind not in ("wall", "cliff"):
            aimed = replace(edits.tile_named(world, symbol), to=cell)
            self._document.edit(edits.with_tile(world, aimed, symbol), "Set Target")
            self._view.targeting = None

    # The mouse

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.buttons() != event.button():
            return
        self._end_stroke()
        position, cell = event.position(), self._cell_under(event)
        self._pressed, self._dragged = position, False
        inspecting = self._view.tool == "inspect" and not self._view.targeting
        if event.button() == Button.MiddleButton or (event.button() == Button.LeftButton and inspecting):
            self._pan_from = position
        elif cell and event.button() == Button.RightButton:
            self._pick(cell)
        elif cell and event.button() == Button.LeftButton and self._view.targeting:
            self._aim(cell)
        elif cell and event.button() == Button.LeftButton:
            self._begin_stroke(cell, bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier))
            self._stroke_grid = self.grid_at(position)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        position = event.position()
        if self._pan_from is not None:
            self._dragged |= bool(self.camera) and (position - self._pressed).manhattanLength() > _CLICK_SLACK
            if self._dragged:
                self.pan(position - self._pan_from)
                self._pan_from = position
        elif self._stroke and self._stroke_grid:
            self._stroke.reach(self._stroke_grid.cell_at(position))
        self._point_at(self._cell_under(event))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.buttons():
            return
        if self._pan_from is not None and not self._dragged and event.button() == Button.LeftButton:
            self._view.selected = self._cell_under(event)
        self._pan_from = None
        self._end_stroke()

    def leaveEvent(self, event: QEvent) -> None:
        self._point_at(None)

    def zoom(self, factor: float, about: QPointF | None = None) -> None:
        if not self._stroke:
            self._point_at(None)
            super().zoom(factor, about)

    def _cell_under(self, event: QMouseEvent) -> Cell | None:
        grid = self.grid_at(event.position())
        cell = grid.cell_at(event.position())
        known = grid.shape == self._document.world.shape
        return cell if known and grid.shown.contains(event.position()) and grid.holds(cell) else None

    def _point_at(self, cell: Cell | None) -> None:
        if cell != self.pointer:
            self.pointer = cell
            self._show_preview()

    def _show_preview(self) -> None:
        tool, world, cell = TOOLS[self._view.tool], self._document.world, self.pointer
        if not (cell and tool.region and isinstance(world, World)) or self._stroke or self._view.targeting:
            self.preview = None
        elif not (
            (self._loading and self._loading.is_alive()) or (self.preview and self.preview.region[cell])
        ):
            self.preview = PaintPreview(tool.region(world, cell, cell), self._view.paint or ".")
        self.redraw()

    def _drop_preview(self) -> None:
        self.preview = None
        if self.pointer and not self.panes()[0].grid.holds(self.pointer):
            self.pointer = None

    def _forget_pointer(self) -> None:
        self.preview = self.pointer = self._last_painted = None

    # The keys

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.paint_selection(joined=bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier))
        elif event.key() != Qt.Key.Key_Escape:
            event.ignore()
        elif self._stroke:
            self._stroke = None
            self._document.abandon()
        elif self._view.targeting:
            self._view.targeting = None
        else:
            self._view.selected, self._view.notice = None, ""

    def _follow_view(self, name: str) -> None:
        if name == "selected" and self._view.selected:
            self.setAccessibleDescription("Selected: row {}, column {}".format(*self._view.selected))
            if self._stroke and not self._stroke_grid:
                self._stroke.reach(self._view.selected)
        elif name in ("tool", "tile", "targeting"):
            self._end_stroke()
            if (slow_import := TOOLS[self._view.tool].slow_import) and slow_import not in sys.modules:
                self._loading = Job(lambda _: import_module(slow_import))
            aims = self._view.tool != "inspect" or self._view.targeting
            self.viewport().setCursor(Qt.CursorShape.CrossCursor if aims else Qt.CursorShape.ArrowCursor)
            self.preview = None
            if not slow_import:
                self._show_preview()
