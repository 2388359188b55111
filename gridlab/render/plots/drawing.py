"""Drawing a Chart with any QPainter."""

from collections.abc import Iterator

import numpy as np
from PySide6.QtCore import QByteArray, QDataStream, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen, QPolygonF

from gridlab.mdp import Bools, Floats
from gridlab.numerals import number
from gridlab.render.colours import Colours
from gridlab.render.plots.axes import axes_of, clipped, reduced
from gridlab.render.plots.chart import (
    OFF_SCALE,
    Annotation,
    Chart,
    Curve,
    Ink,
    LegendEntry,
    Level,
    ShadedBand,
)
from gridlab.render.shapes import draw_circle, faded, fill_with, moved, pen, point
from gridlab.render.text import BOLD, font_of, write, write_each

MARGIN = 14
HEADING = 30
_CAPTION_LINE = HEADING + 7
_SMALL = 11
_LINE = 16
_SWATCH = 16
_FEW_DROPS = 3
_ROOMY_NOTE = 110
"""The width of plot that each note with a brief form needs to be written in full."""


def colour_of(ink: Ink, colours: Colours) -> str:
    return colours.series[ink] if isinstance(ink, int) else str(getattr(colours, ink))


def paint_chart(painter: QPainter, rect: QRectF, chart: Chart, colours: Colours, scale: float = 1.0) -> None:
    """Paint a chart as vectors and text, with type and lines `scale` times their size."""
    drawing = ChartPainter(chart, rect.width() / scale, rect.height() / scale, colours)
    painter.fillRect(rect, QColor(colours.canvas))
    with moved(painter, rect.topLeft(), scale):
        drawing.paint_beneath_curves(painter)
        for x, y, joined, stroke in drawing.curves():
            painter.strokePath(path_through(x, y, joined), stroke)
        drawing.paint_over_curves(painter)


def path_through(x: Floats, y: Floats, joined: Bools | None = None) -> QPainterPath:
    """A line through points. Qt reads them as bytes, which is far quicker than a QPointF for each."""
    path, parts = QPainterPath(), 1 if joined is None else np.flatnonzero(~joined) + 1
    for points in np.split(np.column_stack([x, y]).astype(">f8"), parts):
        if len(points) > 1:
            line = QPolygonF()
            QDataStream(QByteArray(len(points).to_bytes(4) + points.tobytes())) >> line
            path.addPolygon(line)
    return path


class ChartPainter:
    """A chart laid out at one size. It paints in layers, between which the window puts pyqtgraph's curves."""

    def __init__(
        self, chart: Chart, width: float, height: float, colours: Colours, *, on_screen: bool = False
    ) -> None:
        self.chart, self.colours, self.rect = chart, colours, QRectF(0, 0, width, height)
        self._on_screen = on_screen
        self._legend: list[tuple[complex, LegendEntry]] = []
        self.across, self.up = axes_of(chart)
        top = self._place_legend() + (6 if chart.x_label else 19)
        if chart.x_label:
            self._y_ticks = chart.y_ticks or self.up.ticks((height - top - 34) / (22 + height / 25))
            left = MARGIN + 6 + max([24, *(font_of(_SMALL).width(text) for _, text in self._y_ticks)])
            self.area = QRectF(left, top, width - left - MARGIN - 4, height - top - 36)
        else:
            self.area = QRectF(MARGIN + 4, top, width - 2 * MARGIN - 44, height - top - 22)

    def _shares(self, x: Floats | float, y: Floats | float) -> tuple[Floats, Floats]:
        """How far across and up the plot points lie. An axis that is fitted to the data holds them all."""
        across, up = self.across.share(x), self.up.share(y)
        x_choice, y_choice = self.chart.zoom
        return across if x_choice.limits else across.clip(0, 1), up if y_choice.limits else up.clip(0, 1)

    def _placed(self, across: Floats, up: Floats) -> tuple[Floats, Floats]:
        area = self.area
        return area.left() + area.width() * across, area.bottom() - area.height() * up

    def pixels(self, x: Floats | float, y: Floats | float) -> tuple[Floats, Floats]:
        return self._placed(*self._shares(x, y))

    @property
    def picture_area(self) -> QRectF:
        return self.rect.adjusted(MARGIN, _CAPTION_LINE + _LINE, -MARGIN, -4)

    def shows(self, at: complex) -> bool:
        return self.area.adjusted(-1, -1, 1, 1).contains(point(at))

    def point(self, x: float, y: float) -> complex:
        return complex(*map(float, self.pixels(x, y)))

    def _place_legend(self) -> float:
        """Place the legend beside the title, or else in the lines below it, and return its bottom."""
        width, face, legend = self.rect.width(), font_of(_SMALL), self.chart.legend
        sizes = [_SWATCH + face.width(key.text) + 12 for key in legend]
        x, y = width - MARGIN + 12 - sum(sizes), HEADING / 2 + 3
        heading = _CAPTION_LINE if self.chart.caption else y
        if legend and x < MARGIN + font_of(13, BOLD).width(self.chart.title) + 26:
            x, y = MARGIN, heading + _LINE + 2
        for index, (key, size) in enumerate(zip(legend, sizes, strict=True)):
            last_line = y + _LINE > 0.3 * self.rect.height() - 10
            may_need_count = last_line and index + 1 < len(legend) and y > HEADING
            if x > MARGIN and x + size > width - (31 if may_need_count else 1):
                if not last_line:
                    x, y = MARGIN, y + _LINE
                elif index + 1 < len(legend) or width - x < 90:
                    self._legend.append(
                        (complex(x - _SWATCH, y), LegendEntry(f"+{len(legend) - index}", "canvas"))
                    )
                    break
            self._legend.append((complex(x, y), key))
            x += size
        return max(y, heading) + _LINE / 2 + 2

    def curves(self) -> Iterator[tuple[Floats, Floats, Bools, QPen]]:
        """Each curve in pixels, with whether each point is joined to the next.

        Where a curve keeps dropping off the scale, the drops are faint, or they would merge into a block.
        """
        for curve in self.chart.curves:
            if len(curve.x) > 1:
                across, up, joined = self._visible_part(curve)
                stroke = pen(colour_of(curve.ink, self.colours), curve.width, dashed=curve.dashed)
                x, y = self._placed(across, up)
                if self.chart.y_range and not self.chart.is_zoomed:
                    drops = joined & np.append(np.diff(up <= 0), False)
                    if drops.sum() > _FEW_DROPS:
                        yield x, y, drops, pen(faded(stroke.color().name(), 0.3), 1)
                        joined = joined & ~drops
                if len(x):
                    yield x, y, joined, stroke

    def _visible_part(self, curve: Curve) -> tuple[Floats, Floats, Bools]:
        (across, up), joined = self._shares(curve.x, curve.y), curve.joined
        if joined is None:
            seen = slice(max(np.searchsorted(across, 0) - 1, 0), np.searchsorted(across, 1, "right") + 1)
            width = self.area.width() * np.ptp(across[seen].clip(0, 1))
            columns = 1 + int(width * (0.5 if self._on_screen else 2))
            across, up = reduced(across[seen], up[seen], columns)
            below = up <= 0  # what is off the scale is left out
            joined = ~(below & np.roll(below, -1)) | (self.chart.y_range is None)
        return clipped(across, up, joined) if self.chart.is_zoomed else (across, up, joined)

    def _outline(self, band: ShadedBand) -> QPainterPath:
        (across, low), (_, high) = self._shares(band.x, band.low), self._shares(band.x, band.high)
        if self.chart.is_zoomed:
            left, right = across[[0, -1]].clip(0, 1)
            seen = np.linspace(left, right, 1 + int(abs(self.area.width())))
            low, high, across = np.interp(seen, across, low), np.interp(seen, across, high), seen
        up = np.append(low, high[::-1]).clip(0, 1)
        return path_through(*self._placed(np.append(across, across[::-1]), up))

    def paint_beneath_curves(self, painter: QPainter, *, titled: bool = True) -> None:
        """The title, the caption, the axes, the bands, the levels and the legend."""
        chart, colours = self.chart, self.colours
        if titled:
            write(
                painter, chart.title, complex(MARGIN, HEADING / 2 + 3), 13, colours.text, align=0, weight=BOLD
            )
        room = self.rect.width() - MARGIN - 4
        write(painter, chart.caption, complex(MARGIN, _CAPTION_LINE), 12, colours.muted, align=0, room=room)
        if chart.x_label and chart.curves:
            self._paint_axes(painter)
        for band in (band for band in chart.bands if len(band.x)):
            painter.setRenderHint(QPainter.RenderHint.Antialiasing, not self._on_screen)
            painter.fillPath(self._outline(band), faded(colour_of(band.ink, colours), band.opacity))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for level in chart.levels:
            if self.shows(at := complex(self.area.left(), self.point(1, level.y).imag)):
                painter.setPen(pen(colours.muted, 1.2, dashed=True))
                painter.drawLine(point(at), point(at + self.area.width()))
        for at, key in self._legend:
            painter.setPen(pen(colour_of(key.ink, colours), 2, dashed=key.dashed))
            if key.ink != "canvas":
                painter.drawLine(point(at), point(at + _SWATCH - 5))
            room = self.rect.width() - at.real - _SWATCH - 4
            write(painter, key.text, at + _SWATCH, _SMALL, colours.muted, align=0, room=room)

    def _x_ticks(self) -> list[tuple[float, str]]:
        """The chart's own, cut to their room, or else round values."""
        if self.chart.x_ticks is None:
            return self.across.ticks(self.area.width() / 62, whole=self.chart.x_range is None)
        ticks = [each for each in self.chart.x_ticks if 0 <= self.across.share(each[0]) <= 1]
        ticks = ticks[:: 1 + int(len(ticks) * 36 / max(self.area.width(), 36))]
        room, metrics = self.area.width() / max(len(ticks), 1) - 4, font_of(_SMALL).metrics
        return [(x, metrics.elidedText(text, Qt.TextElideMode.ElideRight, room)) for x, text in ticks]

    def _paint_axes(self, painter: QPainter) -> None:
        area, colours = self.area, self.colours
        x_ticks = self._x_ticks()
        xs, ys = self.pixels(*(np.array([value for value, _ in each]) for each in (x_ticks, self._y_ticks)))
        beside, below, faint = [], [], faded(colours.line, 0.6)
        for (_, text), y in zip(self._y_ticks, ys.tolist(), strict=True):
            painter.fillRect(QRectF(area.left(), round(y), area.width(), 1), faint)
            beside.append((text, complex(area.left() - 7, y)))
        for (_, text), x in zip(x_ticks, xs.tolist(), strict=True):
            last = self.rect.width() - font_of(_SMALL).width(text) / 2 - 3
            below.append((text, complex(min(x, last), area.bottom() + 12)))
        write_each(painter, beside, _SMALL, colours.muted, align=1)
        write_each(painter, below, _SMALL, colours.muted)
        write(
            painter, self.chart.x_label, complex(area.center().x(), area.bottom() + 26), _SMALL, colours.muted
        )

    def _name_level(self, painter: QPainter, level: Level) -> None:
        """At the left end of its line, where a run has yet to reach it."""
        if self.shows(at := complex(self.area.left(), self.point(1, level.y).imag)):
            at += 4 + (-10j if level.text_above else 10j)
            box = QRectF(at.real - 3, at.imag - 7, font_of(12).width(level.text) + 6, 14)
            painter.fillRect(box, faded(self.colours.canvas, 0.85))
            write(painter, level.text, at, 12, self.colours.muted, align=0)

    def dot_notes(self) -> list[Annotation]:
        """The height of a dot that rests on the foot of a linear axis, and is really below it."""
        if not self.chart.dot or not self.chart.y_range or self.up.log or self.chart.dot[1] >= self.up.low:
            return []
        x, y = self.chart.dot
        text = f"↓ {number(-np.inf if y <= OFF_SCALE / 1e9 else y)}"  # part of the way to −∞ is −∞
        return [Annotation(x, y, text, "text", 1, -10 - 6j, brief=text)]

    def paint_over_curves(self, painter: QPainter) -> None:
        """The picture, the marks, the notes, the dot and the message."""
        chart, colours, face = self.chart, self.colours, font_of(12)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        taken: list[QRectF] = []
        if chart.picture:
            with moved(painter):
                chart.picture(painter, self.picture_area, colours)
        for curve in (curve for curve in chart.curves if curve.marked):
            fill_with(painter, colour_of(curve.ink, colours))
            for spot in filter(self.shows, map(self.point, curve.x, curve.y)):
                draw_circle(painter, spot, 3.6 if curve.joined is not None or len(curve.x) == 1 else 2.2)
        for level in chart.levels:
            self._name_level(painter, level)
        notes = [note for note in (*self.dot_notes(), *chart.notes) if self.shows(self.point(note.x, note.y))]
        cramped = self.area.width() < _ROOMY_NOTE * sum(bool(note.brief) for note in notes)
        for note in notes:
            text = note.brief if cramped and note.brief else note.text
            at, width = self.point(note.x, note.y) + note.shift, face.width(text)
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
        if chart.dot and self.shows(at := self.point(*chart.dot)):
            fill_with(painter, colours.canvas, pen(colours.text, 1.5))
            draw_circle(painter, at, 4.2)
        if chart.message:
            painter.setFont(face.font)
            painter.setPen(QColor(colours.muted))
            flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
            painter.drawText(
                self.rect.adjusted(2 * MARGIN, HEADING, -2 * MARGIN, -MARGIN), flags, chart.message
            )
