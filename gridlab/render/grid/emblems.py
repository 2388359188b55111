"""The signs that stand for tiles, each drawn about a centre and within a radius."""

import cmath
import math

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter

from gridlab.render.colours import Colours
from gridlab.render.shapes import draw_circle, fill_with, pen, polygon, stroke_with
from gridlab.render.text import BOLD, size_to_fit, write

SMALLEST_TYPE = 7


def draw_star(painter: QPainter, centre: complex, radius: float, colour: str) -> None:
    fill_with(painter, colour)
    rays = (cmath.rect(radius * (0.43 if k % 2 else 1.05), (k / 5 - 0.5) * math.pi) for k in range(10))
    painter.drawPolygon(polygon(*(centre + ray + 0.08j * radius for ray in rays)))


def draw_zigzags(painter: QPainter, centre: complex, radius: float, colour: str) -> None:
    """A cliff's jagged edge, twice. It points nowhere, so that nobody takes it for an arrow."""
    stroke_with(painter, pen(colour, max(1.0, 0.15 * radius)))
    for level in (-0.36, 0.36):
        corners = (complex(0.4 * k - 1.2, level + (0.16 if k % 2 else -0.16)) for k in range(7))
        painter.drawPolyline(polygon(*(centre + radius * corner for corner in corners)))


def draw_wind(
    painter: QPainter, centre: complex, radius: float, colour: str | QColor, wind: tuple[int, int]
) -> None:
    """A chevron for each cell of wind, up to three."""
    heading = complex(wind[1], wind[0])
    heading *= radius / abs(heading)
    count = min(3, max(map(abs, wind)))
    stroke_with(painter, pen(colour, max(1.1, 0.17 * radius)))
    for index in range(count):
        tip = centre + heading * (0.27 + 0.58 * (index - (count - 1) / 2))
        painter.drawPolyline(polygon(tip + heading * (-0.54 + 0.66j), tip, tip + heading * (-0.54 - 0.66j)))


def draw_reversal(painter: QPainter, centre: complex, radius: float, colour: str) -> None:
    stroke_with(painter, pen(colour, max(1.1, 0.16 * radius)))
    for turn in (radius, -radius):
        tip = centre + turn * complex(0.85, -0.33)
        painter.drawPolyline(polygon(tip - 1.7 * turn, tip, tip + turn * complex(-0.46, -0.42)))


def draw_portal(
    painter: QPainter, centre: complex, radius: float, colours: Colours, symbol: str, *, filled: bool = True
) -> None:
    """A portal's letter in a circle: filled where the portal is, hollow where it leads."""
    width = max(1.0, 0.12 * radius)
    fill_with(painter, colours.portal_mark if filled else colours.canvas, pen(colours.portal_mark, width))
    draw_circle(painter, centre, radius - width / 2)
    draw_word(painter, centre, 0.82 * radius, colours.canvas if filled else colours.portal_mark, symbol)


def draw_word(painter: QPainter, centre: complex, radius: float, colour: str, word: str) -> None:
    """A letter or a short number, as large as fits, unless that is too small to read."""
    if (size := size_to_fit(word, max(SMALLEST_TYPE, 1.6 * radius), 2.1 * radius, BOLD)) >= SMALLEST_TYPE - 1:
        write(painter, word, centre, size, colour, weight=BOLD)


def draw_pill(painter: QPainter, box: QRectF, text: str, fill: str, colour: str) -> None:
    """Text on a rounded badge that fills `box`."""
    fill_with(painter, fill)
    painter.drawRoundedRect(box, box.height() / 2, box.height() / 2)
    size = size_to_fit(text, 0.74 * box.height(), box.width() - 0.6 * box.height(), BOLD)
    write(painter, text, complex(box.center().x(), box.center().y()), size, colour, weight=BOLD)
