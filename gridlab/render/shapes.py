"""Pens and shapes for any QPainter. Points are complex, x + yj, so that multiplying turns them."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen, QPolygonF

DARK_INK, LIGHT_INK = "#1c2330", "#ffffff"


def ink(on_dark: object) -> str:
    return LIGHT_INK if on_dark else DARK_INK


def faded(colour: str, opacity: float) -> QColor:
    made = QColor(colour)
    made.setAlphaF(opacity)
    return made


def pen(colour: str | QColor, width: float, *, dashed: bool = False) -> QPen:
    made = QPen(QColor(colour), width, c=Qt.PenCapStyle.RoundCap, j=Qt.PenJoinStyle.RoundJoin)
    if dashed:
        made.setCapStyle(Qt.PenCapStyle.FlatCap)  # rounding each dash costs more than the rest of a frame
        made.setDashPattern([2.4, 1.6])
    return made


def fill_with(painter: QPainter, colour: str | QColor, outline: QPen | None = None) -> None:
    painter.setBrush(QColor(colour))
    painter.setPen(outline or QPen(Qt.PenStyle.NoPen))


def stroke_with(painter: QPainter, outline: QPen) -> None:
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.setPen(outline)


def point(at: complex) -> QPointF:
    return QPointF(at.real, at.imag)


def middle_of(box: QRectF) -> complex:
    return complex(box.center().x(), box.center().y())


def polygon(*points: complex) -> QPolygonF:
    return QPolygonF([point(each) for each in points])


def draw_arrowhead(painter: QPainter, tip: complex, heading: complex, length: float, width: float) -> None:
    base = tip - heading * length
    painter.drawPolygon(polygon(tip, base + heading * 0.5j * width, base - heading * 0.5j * width))


def draw_circle(painter: QPainter, centre: complex, radius: float) -> None:
    painter.drawEllipse(point(centre), radius, radius)


def image_of(pixels: NDArray[np.uint32], *, opaque: bool = False) -> QImage:
    """A view of [y, x] pixels, with premultiplied alpha. It is valid while `pixels` is."""
    kind = QImage.Format.Format_RGB32 if opaque else QImage.Format.Format_ARGB32_Premultiplied
    return QImage(pixels.data, pixels.shape[1], pixels.shape[0], pixels.strides[0], kind)


@contextmanager
def moved(painter: QPainter, origin: QPointF | None = None, scale: float = 1.0) -> Iterator[None]:
    """Paint from another origin and at another scale, and then restore all of the painter's state."""
    painter.save()
    try:
        painter.translate(origin or QPointF())
        painter.scale(scale, scale)
        yield
    finally:
        painter.restore()
