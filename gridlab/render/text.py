"""Fonts, and writing a line of text with any QPainter."""

from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from threading import get_ident

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QGuiApplication, QPainter

TEXT_SIZE = 13
REGULAR, MEDIUM, BOLD = QFont.Weight.Normal, QFont.Weight.Medium, QFont.Weight.DemiBold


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


def forget_fonts() -> None:
    """Fonts must not outlive the Qt application that they were made in."""
    _font_of.cache_clear()


def size_to_fit(text: str, size: float, room: float, weight: QFont.Weight = REGULAR) -> int:
    """The largest size of type, up to `size`, in which the text is no wider than `room`."""
    fitted = min(round(size), int(100 * room / max(font_of(100, weight).width(text), 1)))
    return fitted - 1 if fitted > 1 and font_of(fitted, weight).width(text) > room else fitted  # by hinting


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
    write_each(painter, [(text, at)], size, colour, align=align, weight=weight)


def write_each(
    painter: QPainter,
    lines: Iterable[tuple[str, complex]],
    size: float,
    colour: str | QColor,
    *,
    align: float = 0.5,
    weight: QFont.Weight = REGULAR,
) -> None:
    """Write many lines in one style, each at its point as `write` would."""
    face = font_of(max(1, round(size)), weight)
    painter.setFont(face.font)
    painter.setPen(QColor(colour))
    for text, at in lines:
        painter.drawText(QPointF(at.real - align * face.width(text), at.imag + face.drop), text)
