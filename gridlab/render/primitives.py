"""Pens, shapes, fonts and text, for any QPainter."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, lru_cache
from threading import get_ident

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QGuiApplication, QImage, QPainter, QPen, QPolygonF

TEXT_SIZE = 13
DARK_INK, LIGHT_INK = "#1c2330", "#ffffff"
REGULAR, MEDIUM, BOLD = QFont.Weight.Normal, QFont.Weight.Medium, QFont.Weight.DemiBold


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
    """Points are complex numbers here, x + yj, so that multiplying turns them."""
    return QPointF(at.real, at.imag)


def middle_of(box: QRectF) -> complex:
    return complex(box.center().x(), box.center().y())


def polygon(*points: complex) -> QPolygonF:
    return QPolygonF([point(each) for each in points])


def arrowhead(tip: complex, heading: complex, length: float, width: float) -> QPolygonF:
    base = tip - heading * length
    return polygon(tip, base + heading * 0.5j * width, base - heading * 0.5j * width)


def image_of(pixels: NDArray[np.uint32], *, opaque: bool = False) -> QImage:
    """A view of [y, x] pixels, with premultiplied alpha. It is valid while `pixels` is."""
    kind = QImage.Format.Format_RGB32 if opaque else QImage.Format.Format_ARGB32_Premultiplied
    return QImage(pixels.data, pixels.shape[1], pixels.shape[0], pixels.strides[0], kind)


@contextmanager
def enlarged(painter: QPainter, rect: QRectF, background: str, scale: float) -> Iterator[None]:
    """Clear `rect`, and paint from its corner at `scale` times the size."""
    painter.save()
    painter.fillRect(rect, QColor(background))
    painter.translate(rect.topLeft())
    painter.scale(scale, scale)
    yield
    painter.restore()


def font(size: float = TEXT_SIZE, weight: QFont.Weight = QFont.Weight.Normal) -> QFont:
    """The app's typeface, `size` pixels high: Inter where it is installed, or else the system's."""
    chosen = QFont()
    chosen.setFamilies(list(dict.fromkeys(["Inter", *QGuiApplication.font().families()])))
    chosen.setPixelSize(max(1, round(size)))
    chosen.setWeight(weight)
    chosen.setFeature(QFont.Tag("calt"), 0)  # or Inter draws the name "4x4" as "4×4"
    return chosen


class MeasuredFont:
    """A font, with measures that are quick enough for a thousand numbers a frame."""

    def __init__(self, size: int, weight: QFont.Weight) -> None:
        self.font = font(size, weight)
        self.font.setKerning(False)
        self.font.setHintingPreference(QFont.HintingPreference.PreferVerticalHinting)
        self.font.setStyleStrategy(QFont.StyleStrategy.NoSubpixelAntialias)
        self.metrics = QFontMetricsF(self.font)
        self.drop = self.metrics.capHeight() / 2
        # Caching the Qt method itself would read its docstring, for which PySide loads every signature.
        advance = cache(lambda letter: self.metrics.horizontalAdvance(letter))
        self.width: Callable[[str], float] = lru_cache(4096)(lambda text: sum(map(advance, text)))


def font_of(size: int, weight: QFont.Weight = REGULAR) -> MeasuredFont:
    return _font_of(size, weight, get_ident())


@lru_cache(maxsize=256)
def _font_of(size: int, weight: QFont.Weight, thread: int) -> MeasuredFont:
    """A font for each thread, because threads must not share one."""
    return MeasuredFont(size, weight)


def write(
    painter: QPainter,
    text: str,
    at: complex,
    size: float,
    colour: str | QColor,
    *,
    align: float = 0.5,
    weight: QFont.Weight = REGULAR,
    room: float | None = None,
) -> None:
    """Write a line at the height of `at`. `align` 0 puts its left end there, and 1 its right."""
    face = font_of(max(1, round(size)), weight)
    if room is not None and face.width(text) > room:
        text = face.metrics.elidedText(text, Qt.TextElideMode.ElideRight, room)
    painter.setFont(face.font)
    painter.setPen(QColor(colour))
    painter.drawText(QPointF(at.real - align * face.width(text), at.imag + face.drop), text)
