"""A chart in the window."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QMouseEvent, QResizeEvent, QWheelEvent

from gridlab.gui.running.chart import Chart
from gridlab.gui.running.plot import Plot
from gridlab.gui.theme import THEME


class PlotView(pg.GraphicsView):  # type: ignore[misc]
    sought = Signal(object)
    """A click or drag asks for this position."""

    def __init__(self, *, titled: bool = True) -> None:
        """Without `titled`, room is left for a button that shows the title."""
        self.plot = Plot(on_screen=True, titled=titled)
        self.chart = Chart("")
        self.type_scale = 1.0
        super().__init__(background=None)
        self.scene().addItem(self.plot)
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
        self.plot.setScale(self.type_scale)
        self.plot.draw(
            self.chart, self.width() / self.type_scale, self.height() / self.type_scale, THEME.colours
        )
        self.viewport().update()

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if self.plot.scene():
            self._redraw()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.chart.seeks and event.buttons() & Qt.MouseButton.LeftButton:
            x, positions = self.chart.seeks
            nearest = np.abs(self.plot.pixels(x, 1)[0] - event.position().x() / self.type_scale).argmin()
            self.sought.emit(int(positions[nearest]))

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()
