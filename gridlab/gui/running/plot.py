"""Draws a Chart. The same item serves the window and, through `paint_chart`, any file."""

from collections.abc import Iterator

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen
from PySide6.QtWidgets import QGraphicsItem

from gridlab.gui.canvas.pens import BOLD, faded, fill_with, pen, type_of, write
from gridlab.gui.colours import LIGHT, Colours
from gridlab.gui.guard import reported
from gridlab.gui.running.axes import Scale, reduced, scales_of
from gridlab.gui.running.chart import Chart, Ink, Key
from gridlab.mdp import Bools, Floats

MARGIN = 14
HEADING = 30
_SMALL = 11
_LINE = 16
_SWATCH = 16
_ROOMY_UNIT = 85


def colour_of(ink: Ink, colours: Colours) -> str:
    return colours.series[ink % len(colours.series)] if isinstance(ink, int) else str(getattr(colours, ink))


class _Layer(QGraphicsItem):
    def __init__(self, parent: QGraphicsItem | None = None) -> None:
        super().__init__(parent)
        self.rect = QRectF()

    def boundingRect(self) -> QRectF:
        return self.rect

    def resize(self, rect: QRectF) -> None:
        if rect != self.rect:
            self.prepareGeometryChange()
            self.rect = rect
        self.update()


class Plot(_Layer):
    """Paints the axes and bands. Above them are pyqtgraph's curves, and above those the words."""

    def __init__(self, *, on_screen: bool = False, titled: bool = True) -> None:
        super().__init__()
        self.chart, self.colours = Chart(""), LIGHT
        self.area = QRectF()
        """Where the curves are."""
        self._on_screen, self._titled = on_screen, titled
        self._across = self._up = Scale(0, 1)
        self._y_ticks: list[tuple[float, str]] = []
        self._keys: list[tuple[complex, Key]] = []
        self._curves: list[pg.PlotCurveItem] = []
        self._words = _Words(self)

    def draw(self, chart: Chart, width: float, height: float, colours: Colours) -> None:
        self.chart, self.colours = chart, colours
        for layer in (self, self._words):
            layer.resize(QRectF(0, 0, width, height))
        self._across, self._up = scales_of(chart)
        top = self._place_legend() + (6 if chart.x_label else 14)
        if chart.x_label:
            self._y_ticks = self._up.ticks((height - top - 34) / (22 + height / 25))
            left = MARGIN + 6 + max([24, *(type_of(_SMALL).width(text) for _, text in self._y_ticks)])
            self.area = QRectF(left, top, width - left - MARGIN - 4, height - top - 36)
        else:
            self.area = QRectF(MARGIN + 4, top, width - 2 * MARGIN - 44, height - top - 22)
        if self._on_screen:
            self._set_curves()

    def pixels(self, x: Floats | float, y: Floats | float) -> tuple[Floats, Floats]:
        area = self.area
        up = self._up.share(y).clip(0, 1)
        return area.left() + area.width() * self._across.share(x), area.bottom() - area.height() * up

    def point(self, x: float, y: float) -> complex:
        return complex(*map(float, self.pixels(x, y)))

    def _place_legend(self) -> float:
        """Beside the title if it fits, or else below in the lines that can be spared. Returns its bottom."""
        width, face, legend = self.rect.width(), type_of(_SMALL), self.chart.legend
        sizes = [_SWATCH + face.width(key.text) + 12 for key in legend]
        x, y, self._keys = width - MARGIN + 12 - sum(sizes), HEADING / 2 + 3, []
        if legend and x < MARGIN + type_of(13, BOLD).width(self.chart.title) + 26:
            x, y = MARGIN, y + _LINE + 2
        for index, (key, size) in enumerate(zip(legend, sizes, strict=True)):
            last_line = y + _LINE > 0.3 * self.rect.height() - 20
            if x > MARGIN and x + size > width - 1 - 30 * (
                last_line and index + 1 < len(legend) and y > HEADING
            ):
                if not last_line:
                    x, y = MARGIN, y + _LINE
                elif index + 1 < len(legend) or width - x < 90:
                    self._keys.append((complex(x - _SWATCH, y), Key(f"+{len(legend) - index}", "canvas")))
                    break
            self._keys.append((complex(x, y), key))
            x += size
        return y + _LINE / 2 + 2

    def _lines(self) -> Iterator[tuple[Floats, Floats, Bools | str, QPen]]:
        """Each curve in pixels, with how pyqtgraph is to connect its points."""
        for curve in self.chart.curves:
            if len(curve.x) < 2:
                continue
            (across, down), joined = self.pixels(curve.x, curve.y), curve.joined
            if joined is None:
                across, down = reduced(
                    across, down, 1 + int(np.ptp(across) * (0.5 if self._on_screen else 2))
                )
                below = down >= self.area.bottom()  # what is off the scale is left out
                joined = ~(below & np.roll(below, -1)) | (self.chart.y_range is None)
            stroke = pen(colour_of(curve.ink, self.colours), curve.width, dashed=curve.dashed)
            yield across, down, "all" if joined.all() else joined, stroke

    def _set_curves(self) -> None:
        lines = list(self._lines())
        while len(self._curves) < len(lines):
            self._curves.append(pg.PlotCurveItem(parent=self, antialias=True, skipFiniteCheck=True))
        for index, item in enumerate(self._curves):
            item.setVisible(index < len(lines))
        for item, (across, down, joined, stroke) in zip(self._curves, lines, strict=False):
            # A thick antialiased path through noisy points can take seconds. Separate lines are quick.
            noisy = np.abs(np.diff(down)).sum() > 12 * self.area.height()
            item.setSegmentedLineMode("on" if noisy else "off")
            item.setData(across, down, pen=stroke, connect=joined)

    def paint_alone(self, painter: QPainter) -> None:
        """All of it, with no scene, and so on any thread."""
        self.paint(painter)
        for across, down, joined, stroke in self._lines():
            painter.strokePath(pg.arrayToQPath(across, down, joined), stroke)
        self._words.paint(painter)

    @reported()
    def paint(self, painter: QPainter, *_: object) -> None:
        chart, colours = self.chart, self.colours
        if self._titled:
            write(
                painter, chart.title, complex(MARGIN, HEADING / 2 + 3), 13, colours.text, align=0, weight=BOLD
            )
        if chart.x_label and chart.curves:
            self._paint_axes(painter)
        for band in chart.bands:
            x, low, high = band.x, band.low, band.high
            outline = pg.arrayToQPath(*self.pixels(np.append(x, x[::-1]), np.append(low, high[::-1])))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing, not self._on_screen)
            painter.fillPath(outline, faded(colour_of(band.ink, colours), band.opacity))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for at, key in self._keys:
            painter.setPen(pen(colour_of(key.ink, colours), 2, dashed=key.dashed))
            if key.ink != "canvas":
                painter.drawLine(QPointF(at.real, at.imag), QPointF(at.real + _SWATCH - 5, at.imag))
            room = self.rect.width() - at.real - _SWATCH - 4
            write(painter, key.text, at + _SWATCH, _SMALL, colours.muted, align=0, room=room)

    def _paint_axes(self, painter: QPainter) -> None:
        area, colours = self.area, self.colours
        for value, text in self._y_ticks:
            y = self.point(0, value).imag
            painter.fillRect(QRectF(area.left(), round(y), area.width(), 1), faded(colours.line, 0.6))
            write(painter, text, complex(area.left() - 7, y), _SMALL, colours.muted, align=1)
        for value, text in self._across.ticks(area.width() / 62, whole=self.chart.x_range is None):
            x = min(self.point(value, 1).real, self.rect.width() - type_of(_SMALL).width(text) / 2 - 3)
            write(painter, text, complex(x, area.bottom() + 12), _SMALL, colours.muted)
        write(
            painter, self.chart.x_label, complex(area.center().x(), area.bottom() + 26), _SMALL, colours.muted
        )


class _Words(_Layer):
    def __init__(self, plot: Plot) -> None:
        super().__init__(plot)
        self.setZValue(1)

    @reported()
    def paint(self, painter: QPainter, *_: object) -> None:
        plot = self.parentItem()
        assert isinstance(plot, Plot)
        chart, colours, face = plot.chart, plot.colours, type_of(12)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        taken: list[QRectF] = []
        cramped = plot.point(1, 1).real - plot.area.left() < _ROOMY_UNIT
        for note in chart.notes:
            text = note.brief if cramped and note.brief else note.text
            at, width = plot.point(note.x, note.y) + note.shift, face.width(text)
            left = max(2, min(at.real - note.align * width, self.rect.width() - width - 2))
            box = QRectF(left - 3, at.imag - 7, width + 6, 14)
            if not any(box.intersects(other) for other in taken):
                taken.append(box)
                colour = colour_of(note.ink, colours)
                if note.brief:  # it lies among the curves
                    fill_with(painter, colours.field)
                    painter.drawRoundedRect(box, 4, 4)
                write(painter, text, complex(left, at.imag), 12, colour, align=0)
                write(painter, note.subscript, complex(left + width, at.imag + 3.5), 10, colour, align=0)
        if chart.dot:
            at = plot.point(*chart.dot)
            fill_with(painter, colours.canvas, pen(colours.text, 1.5))
            painter.drawEllipse(QPointF(at.real, at.imag), 4.2, 4.2)
        if chart.message:
            painter.setFont(face.font)
            painter.setPen(QColor(colours.muted))
            flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
            painter.drawText(
                self.rect.adjusted(2 * MARGIN, HEADING, -2 * MARGIN, -MARGIN), flags, chart.message
            )


def paint_chart(painter: QPainter, rect: QRectF, chart: Chart, colours: Colours, scale: float = 1.0) -> None:
    """Paint as vectors and text, with type and lines `scale` times their size. Any thread may call it."""
    plot = Plot()
    plot.draw(chart, rect.width() / scale, rect.height() / scale, colours)
    painter.save()
    painter.fillRect(rect, QColor(colours.canvas))
    painter.translate(rect.topLeft())
    painter.scale(scale, scale)
    plot.paint_alone(painter)
    painter.restore()
