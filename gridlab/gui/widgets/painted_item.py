"""A graphics item that a function paints."""

from collections.abc import Callable

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QGraphicsItem

from gridlab.gui.widgets.guard import guarded


@guarded
class PaintedItem(QGraphicsItem):
    """One item for a whole picture, in the view's pixels: an item for each cell would be far too slow."""

    def __init__(self, draw: Callable[[QPainter], object], parent: QGraphicsItem | None = None) -> None:
        super().__init__(parent)
        self._draw = draw

    def boundingRect(self) -> QRectF:
        return QRectF(0, 0, 1e5, 1e5)

    def paint(self, painter: QPainter, *_: object) -> None:
        self._draw(painter)
