"""How tiles look, on the canvas and in the palette. Each is drawn in a square at the origin."""

import cmath
import math

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter

from gridlab.numerals import chance, number
from gridlab.render.colours import Colours
from gridlab.render.grid.geometry import NUMBERED
from gridlab.render.shapes import (
    DARK_INK,
    draw_arrowhead,
    draw_circle,
    faded,
    fill_with,
    ink,
    pen,
    polygon,
    stroke_with,
)
from gridlab.render.text import BOLD, MEDIUM, write
from gridlab.render.wording import signed
from gridlab.worlds.tiles import Tile

SOLID = ("wall", "goal", "hole", "cliff")
"""The kinds that keep their own colour, because no action is chosen there."""
LINK = "#8a5cf0"
_NAMED = 76
"""The least cell size, in pixels, with room to spell out an alias."""


def tile_colour(tile: Tile, colours: Colours) -> QColor:
    if tile.colour and QColor.isValidColorName(tile.colour):
        return QColor(QColor(tile.colour).rgb())
    return QColor(getattr(colours, "floor" if tile.kind == "start" else tile.kind))


def tile_name(tile: Tile) -> str:
    """A tile's own name, or else the main thing that it does."""
    if tile.name:
        return tile.name
    traits = {
        "Wind": _blows(tile),
        "Reversed": tile.reversed,
        "Slippery" if tile.success != 1 else "Firm": tile.success is not None,
    }
    named = [name for name, holds in traits.items() if holds and tile.kind == "floor"]
    name = named[0] if named else tile.kind.capitalize()
    if name == "Wind" and tile.wind:
        name += f" {max(map(abs, tile.wind))}"
    return f"{name} ≈ {tile.alias}" if tile.alias else name


def tile_label(tile: Tile) -> str:
    """A tile's name with its reward, as lists show it."""
    name = tile_name(tile)
    if not tile.reward or (tile.name and name.endswith(f" {number(tile.reward)}")):  # as "Exit 10" does
        return name
    return f"{name} {signed(tile.reward)}"


def draw_tile(
    painter: QPainter, tile: Tile, size: float, colours: Colours, on_dark: bool, valued: bool, px: float = 1.0
) -> None:
    """The marks on top of a cell's colour. A valued cell keeps room for its number and arrows."""
    if tile.kind in SOLID:
        _draw_solid(painter, tile, size, colours, on_dark, valued, px)
    elif size >= NUMBERED:
        _draw_corners(painter, tile, size, colours, on_dark, valued, px)
    elif valued and tile.kind == "floor":
        if any((tile.colour, tile.reward, tile.alias, tile.reversed, _blows(tile), tile.success is not None)):
            fill_with(painter, tile_colour(tile, colours) if tile.colour else faded(ink(on_dark), 0.55))
            painter.drawPolygon(polygon(0, 0.36 * size, 0.36j * size))
    else:
        _draw_emblem(painter, tile, size, on_dark)


def draw_swatch(painter: QPainter, tile: Tile, size: float, colours: Colours) -> None:
    colour = tile_colour(tile, colours)
    fill_with(painter, colour, pen(colours.track, 1))
    painter.drawRoundedRect(QRectF(0.5, 0.5, size - 1, size - 1), 4, 4)
    draw_tile(painter, tile, size, colours, colour.lightness() < 120, valued=False)


def _blows(tile: Tile) -> bool:
    return tile.wind is not None and any(tile.wind)


def _draw_solid(
    painter: QPainter, tile: Tile, size: float, colours: Colours, on_dark: bool, valued: bool, px: float
) -> None:
    if tile.kind == "wall":
        return
    roomy = size >= NUMBERED
    paid = roomy and bool(tile.reward)
    raised = paid or (roomy and valued)
    centre = complex(0.5, 0.4 if raised else 0.5) * size
    radius = size * (0.19 if raised else 0.26 if roomy else 0.3)
    fill_with(painter, colours.pit if tile.kind == "hole" else ink(on_dark))
    if tile.kind == "goal":
        rays = (cmath.rect(radius * (0.46 if k % 2 else 1.12), (k / 5 - 0.5) * math.pi) for k in range(10))
        painter.drawPolygon(polygon(*(centre + ray + 0.08j * radius for ray in rays)))
    elif tile.kind == "hole":
        draw_circle(painter, centre, radius)
    else:
        draw_arrowhead(painter, centre + 0.8j * radius, 1j, 1.5 * radius, 1.7 * radius)
    if paid and tile.reward and valued:
        _write_reward(painter, tile.reward, size, ink(on_dark), px)
    elif paid and tile.reward:
        text_size = min(max(10, 0.18 * size), 20 * px)
        write(painter, signed(tile.reward), complex(0.5, 0.77) * size, text_size, ink(on_dark), weight=BOLD)


def _draw_emblem(painter: QPainter, tile: Tile, size: float, on_dark: bool) -> None:
    """A tile's one main mark, for a small cell."""
    centre, colour = complex(size, size) / 2, ink(on_dark)
    if tile.kind == "portal":
        fill_with(painter, LINK)
        draw_circle(painter, centre, 0.38 * size)
        write(painter, tile.symbol, centre, 0.52 * size, "#ffffff", weight=BOLD)
    elif tile.kind == "start":
        write(painter, "S", centre, max(8, 0.58 * size), colour, weight=BOLD)
    elif _blows(tile):
        _draw_wind(painter, tile, centre, 0.5 * size, colour)
    elif tile.reversed:
        _draw_reversal(painter, centre, 0.55 * size, colour)
    elif tile.symbol not in ".F" or tile.alias:
        write(painter, "≈" if tile.alias else tile.symbol, centre, 0.58 * size, colour, weight=MEDIUM)


def _draw_corners(
    painter: QPainter, tile: Tile, size: float, colours: Colours, on_dark: bool, valued: bool, px: float
) -> None:
    """A tile's marks, clockwise from the top left: kind, reward, alias and chance, wind and reversal."""
    text, colour = _corner_text(size, px), ink(on_dark)
    near = 0.045 * size + 0.55 * text
    far = size - near
    if valued and (tile.colour or tile.alias):
        edge = tile_colour(tile, colours) if tile.colour else faded(colour, 0.3)
        stroke_with(painter, pen(edge, width := max(2.0, 0.03 * size)))
        painter.drawRect(QRectF(width, width, size - 2 * width, size - 2 * width))
    if tile.kind == "portal":
        draw_badge(painter, tile.symbol, size, px, filled=True)
    elif tile.kind == "start":
        write(painter, "S", complex(near, near), text, colour, weight=BOLD)
    if tile.reward:
        _write_reward(painter, tile.reward, size, colour, px)
    named = size >= _NAMED and bool(tile.alias)
    if named:
        write(painter, f"≈ {tile.alias}", complex(0.5, 0.7) * size, 0.85 * text, colour, room=0.8 * size)
    remarks = [f"≈{tile.alias[0]}"] if tile.alias and not named else []
    remarks += (
        [] if tile.success is None else [chance(round(tile.success, 2) if size < _NAMED else tile.success)]
    )
    for line, remark in enumerate(remarks):
        write(painter, remark, complex(far + 0.35 * text, far - line * text), 0.9 * text, colour, align=1)
    if _blows(tile):
        _draw_wind(painter, tile, complex(near, far - 0.1 * text), 0.85 * text, faded(colour, 0.75))
    if tile.reversed:
        at = complex(near + 0.2 * text, far - (1.4 if _blows(tile) else 0.1) * text)
        _draw_reversal(painter, at, 1.1 * text, colour)


def badge_centre(size: float, px: float) -> complex:
    return (0.04 * size + 0.7 * _corner_text(size, px)) * (1 + 1j)


def draw_badge(painter: QPainter, symbol: str, size: float, px: float, *, filled: bool) -> None:
    """A portal's letter in the top left corner: filled where it is, hollow where it leads."""
    text, centre = _corner_text(size, px), badge_centre(size, px)
    fill_with(painter, LINK if filled else "#ffffff", pen("#ffffff" if filled else LINK, 1.2))
    draw_circle(painter, centre, 0.7 * text)
    write(painter, symbol, centre, 0.88 * text, "#ffffff" if filled else DARK_INK, weight=BOLD)


def _corner_text(size: float, px: float) -> float:
    return min(max(9, 0.145 * size), 16 * px)


def _write_reward(painter: QPainter, reward: float, size: float, colour: str, px: float) -> None:
    text = _corner_text(size, px)
    at = complex(0.94 * size, 0.045 * size + 0.55 * text)
    write(painter, signed(reward), at, text, colour, align=1, weight=BOLD)


def _draw_wind(painter: QPainter, tile: Tile, centre: complex, size: float, colour: str | QColor) -> None:
    """A chevron for each cell of wind, up to three."""
    assert tile.wind
    heading = complex(tile.wind[1], tile.wind[0])
    heading /= abs(heading)
    count = min(3, max(map(abs, tile.wind)))
    stroke_with(painter, pen(colour, max(1.1, 0.14 * size)))
    for index in range(count):
        tip = centre + heading * size * (0.18 + 0.42 * (index - (count - 1) / 2))
        wing = heading * size * complex(-0.36, 0.42)
        painter.drawPolyline(polygon(tip + wing, tip, tip + heading * size * complex(-0.36, -0.42)))


def _draw_reversal(painter: QPainter, centre: complex, size: float, colour: str) -> None:
    stroke_with(painter, pen(colour, max(1.1, 0.1 * size)))
    for turn in (size, -size):
        tip = centre + turn * complex(0.5, -0.2)
        painter.drawPolyline(polygon(tip - turn, tip, tip + turn * complex(-0.27, -0.24)))
