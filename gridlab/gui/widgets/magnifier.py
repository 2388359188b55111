"""A widget drawn larger than life, which still takes the mouse and the keys."""

from PySide6.QtCore import QRectF, QSizeF, Qt
from PySide6.QtGui import QPainter, QResizeEvent, QTransform
from PySide6.QtWidgets import QFrame, QGraphicsScene, QGraphicsView, QWidget

from gridlab.gui.widgets.guard import guarded


@guarded
class Magnifier(QGraphicsView):
    """Shows `content`, which it owns, at a zoom. The content is resized to fill it."""

    def __init__(self, content: QWidget) -> None:
        super().__init__()
        self.zoom = 1.0
        self.setScene(QGraphicsScene(self))
        self._proxy = self.scene().addWidget(content)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignTop)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)

    def set_zoom(self, zoom: float) -> None:
        self.zoom = zoom
        self.setTransform(QTransform.fromScale(zoom, zoom))
        self._fill()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fill()

    def _fill(self) -> None:
        size = QSizeF(self.size()) / self.zoom
        self._proxy.resize(size + QSizeF(1, 1))
        self.setSceneRect(QRectF(0, 0, size.width(), size.height()))
