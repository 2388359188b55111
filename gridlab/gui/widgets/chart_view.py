"""A chart in the window. `render` draws it, and pyqtgraph's ViewBox turns the mouse into its range."""

from dataclasses import replace
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QResizeEvent, QTransform, QWheelEvent

from gridlab.gui.widgets.basics import button
from gridlab.gui.widgets.guard import guarded
from gridlab.gui.widgets.painted_item import PaintedItem
from gridlab.gui.widgets.theme import THEME
from gridlab.render.plots.axes import Axis
from gridlab.render.plots.chart import NO_ZOOM, AxisChoice, Chart, Zoom
from gridlab.render.plots.drawing import ChartPainter
from gridlab.render.plots.readout import read_out
from gridlab.render.text import font

LARGEST_LIMIT = 1e100
FINEST_RANGE = 1e-10
"""The narrowest range, as a share of its ends."""


@guarded
class ChartView(pg.GraphicsView):  # type: ignore[misc]
    sought = Signal(object)
    """A click asks for this position of the run."""
    menu_asked = Signal(object)
    """A right click asks for a menu at this point of the screen."""

    def __init__(self, *, titled: bool = True) -> None:
        """Without `titled`, room is left for a button that shows the title."""
        self.chart, self.type_scale = Chart(), 1.0
        self._pointer: complex | None = None
        self._curves: list[pg.PlotCurveItem] = []
        self._beneath = PaintedItem(lambda painter: self.drawing.paint_beneath_curves(painter, titled=titled))
        self._over = PaintedItem(lambda painter: self.drawing.paint_over_curves(painter), self._beneath)
        self._over.setZValue(1)
        super().__init__(background=None)
        self._box = pg.ViewBox(enableMenu=False)
        self._box.sigRangeChangedManually.connect(self._take_range)
        self._marker, self.readout = pg.ScatterPlotItem([0], [0], size=8), pg.TextItem()
        self.fit_button = button("Fit", "Show the whole plot again", self.fit, role="link")
        self.fit_button.setParent(self)
        for item in (self._box, self._beneath, self._marker, self.readout):
            self.scene().addItem(item)
        self.scene().sigMouseClicked.connect(self._click)
        # Left to their scenes, the plots would each send a picture of their own to the screen.
        self.setViewportUpdateMode(self.ViewportUpdateMode.NoViewportUpdate)
        self.setMinimumSize(200, 120)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        THEME.changed.connect(self._redraw)
        self._redraw()

    def set_chart(self, chart: Chart) -> None:
        """The zoom stays for as long as the chart is of the same thing."""
        if bool(chart.seeks) != bool(self.chart.seeks):
            self.setCursor(Qt.CursorShape.PointingHandCursor if chart.seeks else Qt.CursorShape.ArrowCursor)
        same = (chart.title, chart.x_label) == (self.chart.title, self.chart.x_label)
        self.chart = replace(chart, zoom=self.chart.zoom if same else NO_ZOOM)
        self._redraw()

    def set_zoom(self, zoom: Zoom) -> None:
        self.chart = replace(self.chart, zoom=zoom)
        self._redraw()

    def fit(self) -> None:
        x, y = self.chart.zoom
        self.set_zoom((AxisChoice(log=x.log), AxisChoice(log=y.log)))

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
        self.fit_button.setVisible(self.chart.is_zoomed)
        if self.chart.is_zoomed:
            self.fit_button.adjustSize()
            spare = self.size() - self.fit_button.size()
            self.fit_button.move(spare.width() - 12, spare.height())
        self._show_readout()

    @property
    def _area(self) -> QRectF:
        """The part of the widget that is inside the axes."""
        return QTransform.fromScale(self.type_scale, self.type_scale).mapRect(self.drawing.area)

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

    # The mouse

    def _show_readout(self) -> None:
        scale, colours = self.type_scale, THEME.colours
        found = None if self._pointer is None else read_out(self.drawing, self._pointer / scale)
        for item in (self._marker, self.readout):
            item.setVisible(found is not None)
        if found:
            at, label = found.at * scale, self.readout
            self._marker.setData([at.real], [at.imag], pen=colours.canvas, brush=colours.text)
            label.fill, label.border = pg.mkBrush(colours.field), pg.mkPen(colours.line)
            label.setFont(font(12 * scale))
            label.setText(found.text, colours.text)
            size = label.textItem.boundingRect()
            left = np.clip(at.real - size.width() / 2, 2, max(2, self.width() - size.width() - 2))
            above = at.imag - size.height() - 10
            label.setPos(left, above if above > self._area.top() - 10 else at.imag + 10)
        self.viewport().update()

    def _ready_box(self) -> None:
        """Give the ViewBox the drawing's place and range. Only a gesture needs them, and no frame does."""
        across, up = self.drawing.across, self.drawing.up
        (x_low, x_high, x_finest), (y_low, y_high, y_finest) = _bounds(across), _bounds(up)
        self._box.setGeometry(self._area)
        has_data = bool(self.chart.curves) and not self.chart.message
        self._box.setMouseEnabled(x=has_data, y=has_data and bool(self.chart.x_label))
        self._box.setLimits(
            xMin=x_low if across.log else min(self.chart.x_left, 0), xMax=x_high, minXRange=x_finest
        )
        self._box.setLimits(yMin=y_low, yMax=y_high, minYRange=y_finest)
        self._box.setRange(xRange=across[:2], yRange=up[:2], padding=0)
        self._box.updateMatrix()

    def _take_range(self, moved: list[bool]) -> None:
        axes = self.drawing.across, self.drawing.up
        x, y = (
            AxisChoice(Axis(low, high, axis.log).limits, axis.log)
            for axis, (low, high) in zip(axes, self._box.viewRange(), strict=True)
        )
        self._box.updateMatrix()
        if any(moved):
            self.set_zoom((x, y if moved[1] else self.chart.zoom[1]))

    def _click(self, click: Any) -> None:
        at = complex(*click.scenePos()) / self.type_scale
        if click.button() == Qt.MouseButton.RightButton:
            self.menu_asked.emit(click.screenPos().toPoint())
        elif click.button() == Qt.MouseButton.LeftButton and self.chart.seeks:
            x, positions = self.chart.seeks
            self.sought.emit(int(positions[np.abs(self.drawing.pixels(x, 1)[0] - at.real).argmin()]))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._ready_box()
        super().mousePressEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._ready_box()
        super().wheelEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._pointer = None if event.buttons() else complex(event.position().x(), event.position().y())
        super().mouseMoveEvent(event)
        self._show_readout()

    def leaveEvent(self, event: QEvent) -> None:
        self._pointer = None
        super().leaveEvent(event)
        self._show_readout()


def _bounds(axis: Axis) -> tuple[float, float, float]:
    """The least and greatest that an axis may show, and its narrowest range."""
    if axis.log:
        return -300, 300, 1e4 * FINEST_RANGE
    size = max(abs(axis.low), abs(axis.high), 1e-280)
    return -max(LARGEST_LIMIT, size), max(LARGEST_LIMIT, size), FINEST_RANGE * size
