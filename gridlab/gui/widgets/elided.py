"""A label that ends in an ellipsis when there is too little room."""

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel

from gridlab.gui.widgets.basics import styled
from gridlab.gui.widgets.guard import guarded


@guarded
class ElidedLabel(QLabel):
    double_clicked = Signal()

    def __init__(self, role: str = "") -> None:
        super().__init__()
        styled(self, role).setTextFormat(Qt.TextFormat.PlainText)

    def minimumSizeHint(self) -> QSize:
        return QSize(20, self.fontMetrics().height())

    def sizeHint(self) -> QSize:
        return self.minimumSizeHint()

    def paintEvent(self, event: QPaintEvent) -> None:
        line = " ".join(self.text()[:1000].split())
        shown = self.fontMetrics().elidedText(line, Qt.TextElideMode.ElideRight, self.width())
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment(), shown)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.double_clicked.emit()
