"""A chart in the window."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QMouseEvent, QResizeEvent, QWheelEvent

from gridlab.gui.widgets.guard import guarded
from gridlab.gui.widgets.painted_item import PaintedItem
from gridlab.gui.widgets.theme import THEME
from gridlab.render.plots.chart import Chart
from gridlab.render.plots.drawing import ChartPainter


@guarded
class ChartView(pg.GraphicsView):  # type: ignore[misc]
    sought = Signal(object)
    """A click or drag asks for this position of the run."""

    def __init__(self, *, titled: bool = True) -> None:
        """Without `titled`, room is left for a button that shows the title."""
        self.chart, self.type_scale = Chart(), 1.0
        self._curves: list[pg.PlotCurveItem] = []
        self._beneath = PaintedItem(lambda painter: self.drawing.paint_beneath_curves(painter, titled=titled))
        self._over = PaintedItem(lambda painter: self.drawing.paint_over_curves(painter), self._beneath)
        self._over.setZValue(1)
        super().__init__(background=None)
        self.scene().addItem(self._beneath)
        # Left to their scenes, the plots would each send a picture of their own to the screen.
        self.setViewportUpdateMode(self.ViewportUpdateMode.NoViewportUpdate)
        self.setMinimumSize(200, 120)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        THEME.changed.connect(self._redraw)
        self._redraw()

    def set_chart(self, chart: Chart) -> None:
        if bool(chart.seeks) != bool(self.chart.seeks):
            self.setCursor(Qt.CursorShape.PointingHandCursor if chart.seeks else Qt.CursorShape.ArrowCursor)
        self.chart = chart
        self._redraw()

    def set_type_scale(self, scale: float) -> None:
        """Enlarge type and lines, as for a lecture hall."""
        self.type_scale = scale
        self._redraw()

    def _redraw(self) -> None:
        if self.backgroundBrush().color().name() != THEME.colours.canvas or self._background is None:
            self.setBackground(THEME.colours.canvas)
        self._beneath.setScale(self.type_scale)
        width, height = self.width() / self.type_scale, self.height() / self.type_scale
        self.drawing = ChartPainter(self.chart, width, height, THEME.colours, on_screen=True)
        self._set_curves()
        self.viewport().update()

    def _set_curves(self) -> None:
        lines = list(self.drawing.curves())
        while len(self._curves) < len(lines):
            self._curves.append(pg.PlotCurveItem(parent=self._beneath, antialias=True, skipFiniteCheck=True))
        for index, item in enumerate(self._curves):
            item.setVisible(index < len(lines))
        for item, (x, y, joined, stroke) in zip(self._curves, lines, strict=False):
            # A thick antialiased path through noisy points can take seconds. Separate lines are quick.
            noisy = np.abs(np.diff(y)).sum() > 12 * self.drawing.area.height()
            item.setSegmentedLineMode("on" if noisy else "off")
            item.setData(x, y, pen=stroke, connect="all" if joined.all() else joined)

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if self._beneath.scene():
            self._redraw()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.chart.seeks and event.buttons() & Qt.MouseButton.LeftButton:
            x, positions = self.chart.seeks
            nearest = np.abs(self.drawing.pixels(x, 1)[0] - event.position().x() / self.type_scale).argmin()
            self.sought.emit(int(positions[nearest]))

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()
