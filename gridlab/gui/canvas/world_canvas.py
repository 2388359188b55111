"""The canvas for a world of any kind. On a table, it hands the mouse and the keys to a TableControl."""

from functools import cached_property
from typing import TYPE_CHECKING

from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QWheelEvent

from gridlab.gui.canvas.editable import EditableCanvas
from gridlab.gui.widgets.guard import guarded
from gridlab.mdp import Cell
from gridlab.render.grid.scene import Scene
from gridlab.worlds.table import TableWorld

if TYPE_CHECKING:
    from gridlab.gui.canvas.table_control import TableControl


@guarded
class WorldCanvas(EditableCanvas):
    action_clicked = Signal(int, int)
    """A diagram's dot was clicked: its state and its action."""

    @cached_property
    def _control(self) -> "TableControl":
        from gridlab.gui.canvas.table_control import TableControl

        return TableControl(self, self.action_clicked.emit)

    @property
    def table(self) -> "TableControl | None":
        return self._control if isinstance(self.workspace.document.world, TableWorld) else None

    def current_scene(self) -> Scene:
        return self.table.completed(super().current_scene()) if self.table else super().current_scene()

    def zoom(self, factor: float, about: QPointF | None = None) -> None:
        (self.table.zoom if self.table else super().zoom)(factor, about)

    def pan(self, pixels: QPointF) -> None:
        (self.table.pan if self.table else super().pan)(pixels)

    def bring_into_view(self, cell: Cell) -> None:
        (self.table.bring_into_view if self.table else super().bring_into_view)(cell)

    def move_selection(self, direction: int) -> None:
        (self.table.move_selection if self.table else super().move_selection)(direction)

    def paint_selection(self, *, joined: bool = False) -> None:
        if self.table:
            self.table.open_editor()
        else:
            super().paint_selection(joined=joined)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        (self.table.press if self.table else super().mousePressEvent)(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        (self.table.move if self.table else super().mouseMoveEvent)(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        (self.table.release if self.table else super().mouseReleaseEvent)(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        (self.table.double_click if self.table else super().mouseDoubleClickEvent)(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if not (self.table and self.table.scroll(event)):
            super().wheelEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not (self.table and event.key() == Qt.Key.Key_Escape and self.table.cancel_drag()):
            super().keyPressEvent(event)
