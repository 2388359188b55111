"""The keys in the legend of a table's picture."""

from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QColor, QPainter

from gridlab.render.grid.legend import KEY, DrawKey
from gridlab.render.shapes import draw_arrowhead, draw_circle, fill_with, pen, stroke_with

_MIDDLE = complex(KEY, KEY) / 2


def disc(colour: str, radius: float = KEY / 2 - 1) -> DrawKey:
    def draw(painter: QPainter) -> None:
        fill_with(painter, colour)
        draw_circle(painter, _MIDDLE, radius)

    return draw


def ring(colour: str | QColor, *, dashed: bool = False) -> DrawKey:
    def draw(painter: QPainter) -> None:
        stroke_with(painter, pen(colour, 1.2 if dashed else 1.8, dashed=dashed))
        draw_circle(painter, _MIDDLE, KEY / 2 - 1)

    return draw


def square(colour: str, edge: str) -> DrawKey:
    def draw(painter: QPainter) -> None:
        fill_with(painter, colour, pen(edge, 1))
        painter.drawRoundedRect(QRectF(1.5, 1.5, KEY - 3, KEY - 3), 1.5, 1.5)

    return draw


def line(colour: str, width: float = 2.7) -> DrawKey:
    def draw(painter: QPainter) -> None:
        stroke_with(painter, pen(colour, width))
        painter.drawLine(QLineF(1, KEY / 2, KEY - 1, KEY / 2))

    return draw


def arrow(colour: str) -> DrawKey:
    def draw(painter: QPainter) -> None:
        line(colour, 1.1)(painter)
        fill_with(painter, colour)
        draw_arrowhead(painter, complex(KEY + 1, KEY / 2), 1, 6, 6)

    return draw
