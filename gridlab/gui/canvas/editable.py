"""The canvas with the mouse and the keys: inspecting, painting, selecting, moving and resizing."""

import sys
from importlib import import_module

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QResizeEvent

from gridlab.gui.canvas import handles
from gridlab.gui.canvas.canvas import Canvas, is_drag
from gridlab.gui.canvas.drags import MOVABLE, Aiming, Drag, Moving, Resizing, Selecting, aimed_at, can_lead_to
from gridlab.gui.canvas.selection import Selection
from gridlab.gui.canvas.tools import TOOLS, Stroke
from gridlab.gui.model.jobs import Job
from gridlab.gui.model.workspace import Workspace
from gridlab.gui.widgets.guard import guarded
from gridlab.gui.widgets.painted_item import PaintedItem
from gridlab.gui.widgets.theme import THEME
from gridlab.mdp import MOVES, Cell
from gridlab.render.grid.geometry import GridGeometry
from gridlab.render.grid.scene import PaintPreview
from gridlab.worlds import edits
from gridlab.worlds.regions import Region
from gridlab.worlds.table import TableWorld
from gridlab.worlds.world import World

Button, Cursor = Qt.MouseButton, Qt.CursorShape


@guarded
class EditableCanvas(Canvas):
    def __init__(self, workspace: Workspace) -> None:
        self._document, self._view = workspace.document, workspace.view
        self._region_bar: handles.RegionBar | None = None
        super().__init__(workspace)
        self.selection = Selection(workspace)
        self._region_bar = handles.RegionBar(self, self.selection)
        self.addItem(PaintedItem(self._draw_handles))
        self._drag: Drag | None = None
        self._drag_grid: GridGeometry | None = None
        """The grid on which the mouse began the drag. None if the keys did."""
        self._region_before: Region | None = None
        self._last_painted: Cell | None = None
        self._pan_from: QPointF | None = None
        """Where the pointer last was, while it pans."""
        self._pressed = QPointF()
        self._dragged = False
        self._sides: tuple[str, ...] = ()
        """The sides of the map that the pointer is on."""
        self._loading: Job[object] | None = None
        """The import of what the tool in hand needs, in time for its first click."""
        self._document.interrupted.connect(self._end_drag)
        self._document.changed.connect(self._drop_preview)
        self._document.opened.connect(self._forget_pointer)
        self._view.changed.connect(self._follow_view)

    # Commands, which the keys and the mouse share

    def move_selection(self, direction: int) -> None:
        (rows, columns), (down, across) = self._document.world.shape, MOVES[direction]
        if self._document.world.rows_rise:
            down = -down
        if start := self._view.selected or (self._view.region and self._view.region.corner):
            cell = min(max(start[0] + down, 0), rows - 1), min(max(start[1] + across, 0), columns - 1)
        else:
            visible = self.panes()[0].grid.visible
            cell = visible[0].start, visible[1].start
        self._point_at(None)
        self._view.region = self._view.region if self._drag else None
        self._view.selected = cell
        self.bring_into_view(cell)
        self.setFocus()

    def paint_selection(self, *, joined: bool = False) -> None:
        """Use the tool on the selected cell. For a shape or a region, two calls set the two ends."""
        if not (cell := self._view.selected):
            return
        if self._view.targeting:
            self._aim(cell)
        elif self._drag:
            self._end_drag()
        else:
            self._begin(self._tool_drag(cell, joined), None, cell)
            if TOOLS[self._view.tool].drag != "stretches":
                self._end_drag()

    def _tool_drag(self, cell: Cell, joined: bool) -> Drag:
        if self._view.tool == "select":
            return Selecting(self.workspace, cell)
        tool = TOOLS[self._view.tool] if self._view.tool != "inspect" else TOOLS["brush"]
        return Stroke(self.workspace, tool, self._last_painted if joined and self._last_painted else cell)

    def _begin(self, drag: Drag, grid: GridGeometry | None, cell: Cell) -> None:
        self._drag, self._drag_grid, self._region_before = drag, grid, self._view.region
        drag.reach(cell)
        self.redraw()

    def _end_drag(self) -> None:
        drag, self._drag = self._drag, None
        if drag:
            self._last_painted = drag.end if isinstance(drag, Stroke) else self._last_painted
            drag.finish()
            self.redraw()

    def _pick(self, cell: Cell) -> None:
        if isinstance(world := self._document.world, World):
            self.workspace.hold(edits.stand_in(world, world.tile_at(cell).symbol))

    def _aim(self, cell: Cell) -> None:
        world, symbol = self._document.world, self._view.targeting
        if isinstance(world, World) and symbol and can_lead_to(world, cell):
            self._view.targeting = None
            self._begin(Aiming(self.workspace, symbol), None, cell)
            self._end_drag()

    # The mouse

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.buttons() != event.button():
            return
        self._end_drag()
        position, cell = event.position(), self._cell_under(event)
        self._pressed, self._dragged = position, False
        if event.button() == Button.MiddleButton:
            self._pan_from = position
        elif cell and event.button() == Button.RightButton:
            self._pick(cell)
        elif event.button() == Button.LeftButton and not self._view.targeting:
            self._press(position, cell, bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier))
        elif cell and event.button() == Button.LeftButton:
            self._aim(cell)

    def _press(self, position: QPointF, cell: Cell | None, shifted: bool) -> None:
        self._document.commit()
        grid = self.grid_at(position)
        nearest = grid.cell_at(position)
        if sides := self._sides_at(position):
            self._begin(Resizing(self.workspace, sides, grid, position), grid, nearest)
        elif cell and not shifted and (held := self._held_at(cell)):
            if isinstance(held, Region):
                self._begin(Moving(self.workspace, self.selection, held, cell), grid, cell)
            else:
                self._begin(Aiming(self.workspace, held), grid, cell)
        elif self._view.tool == "inspect":
            self._pan_from = position
        elif cell or self._view.tool == "select":
            self._view.selected = None if self._view.tool == "select" else self._view.selected
            self._begin(self._tool_drag(nearest, shifted), grid, nearest)

    def _held_at(self, cell: Cell) -> Region | str | None:
        """What a drag from this cell would move: a region, or the target of the tile with this symbol."""
        world, region = self._document.world, self._view.region
        if not isinstance(world, World) or self._view.tool not in ("inspect", "select"):
            return None
        if not world.holds(cell):  # another world has just opened under the pointer
            return None
        if region and region.holds(cell):
            return region
        return Region(cell, (1, 1)) if world.tile_at(cell).kind in MOVABLE else aimed_at(world, cell)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        position = event.position()
        self._dragged |= is_drag(self._pressed, position)
        if self._pan_from is not None and self._dragged:
            self.pan(position - self._pan_from)
            self._pan_from = position
        elif isinstance(self._drag, Resizing):
            self._drag.pull(position)
            self.redraw()
        elif self._drag and self._drag_grid and (self._dragged or isinstance(self._drag, Stroke)):
            self._drag.reach(self._drag_grid.cell_at(position))
        self._point_at(self._cell_under(event), self._sides if self._drag else self._sides_at(position))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.buttons():
            return
        panned, held = self._pan_from is not None, isinstance(self._drag, Moving | Aiming | Selecting)
        self._pan_from = None
        self._end_drag()
        clicked = not self._dragged or (panned and not self.camera)
        if clicked and (panned or held) and event.button() == Button.LeftButton:
            cell = self._cell_under(event)
            if self._view.tool == "select":
                self._view.region = cell and Region(cell, (1, 1))
            else:
                self._view.selected = cell

    def leaveEvent(self, event: QEvent) -> None:
        self._point_at(None)

    def zoom(self, factor: float, about: QPointF | None = None) -> None:
        if not self._drag:
            self._point_at(None)
            super().zoom(factor, about)

    def pan(self, pixels: QPointF) -> None:
        if not (self._drag and self._drag_grid):
            super().pan(pixels)

    def _cell_under(self, event: QMouseEvent) -> Cell | None:
        grid = self.grid_at(event.position())
        cell = grid.cell_at(event.position())
        known = grid.shape == self._document.world.shape
        return cell if known and grid.shown.contains(event.position()) and grid.holds(cell) else None

    def _sides_at(self, position: QPointF) -> tuple[str, ...]:
        return handles.sides_at(self.panes()[0].grid, position) if self._has_grips else ()

    def _point_at(self, cell: Cell | None, sides: tuple[str, ...] = ()) -> None:
        if (cell, sides) != (self.pointer, self._sides):
            self.pointer, self._sides = cell, sides
            self._show_cursor()
            self._show_preview()

    def _show_cursor(self) -> None:
        if self._sides:
            cursor = handles.resizing_cursor(self._sides)
        elif isinstance(self._drag, Moving | Aiming):
            cursor = Cursor.ClosedHandCursor
        elif self.pointer and not (self._drag or self._view.targeting) and self._held_at(self.pointer):
            cursor = Cursor.OpenHandCursor
        else:
            aims = self._view.tool != "inspect" or self._view.targeting
            cursor = Cursor.CrossCursor if aims else Cursor.ArrowCursor
        if cursor != self.viewport().cursor().shape():
            self.viewport().setCursor(cursor)

    def _show_preview(self) -> None:
        tool, world, cell = TOOLS[self._view.tool], self._document.world, self.pointer
        if not (cell and tool.region and isinstance(world, World)) or self._drag or self._view.targeting:
            self.preview = None
        elif not (
            (self._loading and self._loading.is_alive()) or (self.preview and self.preview.region[cell])
        ):
            self.preview = PaintPreview(tool.region(world, cell, cell), self._view.paint or ".")
        self.redraw()

    def _drop_preview(self) -> None:
        self.preview = self._view.targeting = None
        if self.pointer and not self._document.world.holds(self.pointer):
            self.pointer = None

    def _forget_pointer(self) -> None:
        self.preview = self.pointer = self._last_painted = None

    # Handles

    @property
    def _has_grips(self) -> bool:
        return self._view.view == "layout" and isinstance(self._document.world, World)

    @property
    def room(self) -> QRectF:
        return super().room.adjusted(0, 0, -8, -4) if self._has_grips else super().room

    def _draw_handles(self, painter: QPainter) -> None:
        if not (self._view.region or self._has_grips):
            return
        grid = self.panes()[0].grid
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if self._has_grips:
            handles.draw_grips(painter, grid, self._sides, THEME.colours)
        if isinstance(self._drag, Resizing):
            handles.draw_new_size(painter, grid, self._drag.kept, THEME.colours)
        elif self._view.region:
            handles.draw_region(painter, grid, self._view.region, THEME.colours)

    def redraw(self) -> None:
        super().redraw()
        if self._region_bar and self._view.region and not self._drag:
            grid = self.panes()[0].grid
            box = handles.region_box(grid, self._view.region).intersected(grid.shown)
            self._region_bar.stand_by(grid.shown if box.isEmpty() else box)
        elif self._region_bar:
            self._region_bar.hide()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self._region_bar:
            self.redraw()

    # The keys

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.paint_selection(joined=bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier))
        elif event.key() != Qt.Key.Key_Escape:
            event.ignore()
        elif self._drag:
            self._drag = None
            self._document.abandon()
            self._view.region = self._region_before
            self.redraw()
        elif self._view.targeting:
            self._view.targeting = None
        else:
            self._view.selected, self._view.region, self._view.notice = None, None, ""

    def _follow_view(self, name: str) -> None:
        if name == "selected" and self._view.selected:
            world, place = self._document.world, "row {}, column {}".format(*self._view.selected)
            place = world.states[self._view.selected[1]] if isinstance(world, TableWorld) else place
            self.setAccessibleDescription(f"Selected: {place}")
            if self._drag and not self._drag_grid:
                self._drag.reach(self._view.selected)
        elif name in ("tool", "tile", "targeting"):
            self._end_drag()
            if self._view.tool != "select":
                self._view.region = None
            if (slow_import := TOOLS[self._view.tool].slow_import) and slow_import not in sys.modules:
                self._loading = Job(lambda _: import_module(slow_import))
            self._show_cursor()
            self.preview = None
            if not slow_import:
                self._show_preview()
