"""How tiles look, on the canvas and in the palette. Each is drawn in a square at the origin."""

from dataclasses import replace

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter

from gridlab.numerals import chance, number
from gridlab.render.colours import Colours
from gridlab.render.grid import emblems
from gridlab.render.grid.emblems import SMALLEST_TYPE
from gridlab.render.grid.geometry import NUMBERED
from gridlab.render.shapes import DARK_INK, draw_circle, faded, fill_with, ink, pen, polygon, stroke_with
from gridlab.render.text import BOLD, MEDIUM, font_of, size_to_fit, write
from gridlab.render.wording import signed
from gridlab.worlds.tiles import Tile

SOLID = ("wall", "goal", "hole", "cliff")
"""The kinds that keep their own colour, because no action is chosen there."""
CORNER_ROOM = 0.34
"""The share of a cell's width that a corner's marks may take, beside an arrow."""
SPELLED = 76
"""The least cell size with a line for an alias."""


def tile_colour(tile: Tile, colours: Colours) -> QColor:
    if tile.colour and QColor.isValidColorName(tile.colour):
        return QColor(QColor(tile.colour).rgb())
    if tile.kind == "floor" and tile.reward:
        return QColor(colours.coin if tile.reward > 0 else colours.cliff)
    return QColor(colours.wind if tile.kind == "floor" and _blows(tile) else getattr(colours, tile.kind))


def is_plain(tile: Tile) -> bool:
    """Whether a tile is floor with nothing to show."""
    return tile.symbol in ".F" and tile.kind == "floor" and not _has_traits(tile)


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
    painter: QPainter,
    tile: Tile,
    size: float,
    colours: Colours,
    on_dark: bool,
    valued: bool,
    px: float = 1.0,
    room: float = CORNER_ROOM,
    spell_alias: bool = False,
) -> None:
    """The marks on top of a cell's colour. A valued cell keeps its middle for a number and arrows.

    `room` is each corner's share of the width. `spell_alias` says that the line above the number is free.
    """
    if tile.kind in SOLID:
        _draw_solid(painter, tile, size, colours, on_dark, valued, px)
    elif size >= NUMBERED:
        rest = tile if valued else _draw_emblem(painter, tile, size, colours, on_dark)
        if valued and (tile.colour or tile.alias):
            edge = tile_colour(tile, colours) if tile.colour else faded(ink(on_dark), 0.3)
            stroke_with(painter, pen(edge, width := max(1.5, 0.025 * size)))
            painter.drawRect(QRectF(width, width, size - 2 * width, size - 2 * width))
        if tile.alias and spell_alias and size >= SPELLED:
            at, text = complex(0.5, 0.3) * size, 0.85 * _corner_text(size, px)
            write(painter, f"≈ {tile.alias}", at, text, ink(on_dark), room=0.8 * size)
            rest = replace(rest, alias=None)
        _draw_corners(painter, rest, size, colours, ink(on_dark), px, room * size)
    elif not valued or tile.kind != "floor":
        _draw_emblem(painter, tile, size, colours, on_dark, tinted=not valued)
    elif tile.colour or _has_traits(tile):
        fill_with(painter, tile_colour(tile, colours) if tile.colour else faded(ink(on_dark), 0.55))
        painter.drawPolygon(polygon(0, 0.36 * size, 0.36j * size))


def draw_swatch(painter: QPainter, tile: Tile, size: float, colours: Colours) -> None:
    colour = tile_colour(tile, colours)
    fill_with(painter, colour, pen(colours.track, 1))
    painter.drawRoundedRect(QRectF(0.5, 0.5, size - 1, size - 1), min(4, size / 5), min(4, size / 5))
    draw_tile(painter, tile, size, colours, colour.lightness() < 120, valued=False)


def draw_terminal(
    painter: QPainter, tile: Tile, size: float, colours: Colours, on_dark: bool, px: float
) -> None:
    """A goal or a hole in which the episode has ended, with its value: 0, whatever it paid."""
    centre, height = complex(size, size) / 2, number_height(size, px)
    if tile.kind == "hole":
        fill_with(painter, colours.pit)
        draw_circle(painter, centre, disc_radius(tile, size))
        _draw_badge(painter, tile, size, colours, px)
    else:
        _draw_solid(painter, tile, size, colours, on_dark, True, px)
    write(painter, "0", centre, height, ink(on_dark or tile.kind == "hole"), weight=MEDIUM)


def number_height(size: float, px: float) -> float:
    """The size of type of a cell's number."""
    return min(max(5 * px + 0.14 * size, 10), 0.3 * size, 25 * px)


def disc_radius(tile: Tile, size: float) -> float:
    """The radius of a disc in the middle of a numbered cell that keeps clear of the tile's other marks."""
    return 0.5 * size - max(12.0, 0.27 * size) if tile.kind in SOLID and tile.reward else 0.27 * size


def corner_circle(size: float, px: float) -> tuple[complex, float]:
    """The centre and radius of the mark in a cell's top left corner."""
    radius = 0.6 * _corner_text(size, px)
    return (_inset(size) + radius) * (1 + 1j), radius


def _corner_text(size: float, px: float) -> float:
    return min(max(8, 0.14 * size), 16 * px)


def _inset(size: float) -> float:
    return max(1.5, 0.045 * size)


def _blows(tile: Tile) -> bool:
    return tile.wind is not None and any(tile.wind)


def _has_traits(tile: Tile) -> bool:
    return any((tile.reward, tile.alias, tile.reversed, _blows(tile), tile.success is not None))


def _draw_solid(
    painter: QPainter, tile: Tile, size: float, colours: Colours, on_dark: bool, valued: bool, px: float
) -> None:
    if tile.kind == "wall":
        return
    badge = _draw_badge(painter, tile, size, colours, px) if size >= NUMBERED else None
    if valued:
        centre, radius = corner_circle(size, px)
        if badge and badge.left() < centre.real + radius + 2:
            centre = complex(centre.real, size - centre.imag)
    elif badge:
        centre, radius = complex(size, badge.bottom() + 0.92 * size) / 2, 0.25 * size
    else:
        centre, radius = complex(size, size) / 2, 0.29 * size
    if tile.kind == "goal":
        emblems.draw_star(painter, centre, radius, ink(on_dark))
    elif tile.kind == "hole":
        fill_with(painter, colours.pit)
        draw_circle(painter, centre, radius)
    else:
        emblems.draw_zigzags(painter, centre, radius, ink(on_dark) if tile.colour else colours.cliff_mark)


def _draw_badge(painter: QPainter, tile: Tile, size: float, colours: Colours, px: float) -> QRectF | None:
    """A goal's, hole's or cliff's reward at the top right, where nobody takes it for a value."""
    if not tile.reward:
        return None
    inset, height = _inset(size), min(max(10, 0.2 * size), 21 * px)
    face, room = font_of(round(0.74 * height), BOLD), size - 2 * inset
    text = f"pays {signed(tile.reward)}"
    if size_to_fit(text, height, room - 0.6 * height, BOLD) < SMALLEST_TYPE:
        text = signed(tile.reward)
    width = min(face.width(text) + 0.7 * height, room)
    box = QRectF(size - inset - width, inset, width, height)
    emblems.draw_pill(painter, box, text, colours.canvas, colours.text)
    return box


def _draw_emblem(
    painter: QPainter, tile: Tile, size: float, colours: Colours, on_dark: bool, tinted: bool = True
) -> Tile:
    """Draw a tile's main trait boldly in its middle, and return a tile with the traits that are left."""
    centre, radius = complex(size, size) / 2, (0.27 if size >= NUMBERED else 0.34) * size
    tinted = tinted and not tile.colour
    if tile.kind == "portal":
        emblems.draw_portal(painter, centre, radius, colours, tile.symbol)
        return replace(tile, kind="floor", to=None)
    if tile.kind == "start":
        emblems.draw_word(painter, centre, radius, colours.start_mark if tinted else ink(on_dark), "S")
        return replace(tile, kind="floor")
    if tile.reward:
        fill, colour = (colours.goal, DARK_INK) if tile.reward > 0 else (colours.cliff_mark, colours.canvas)
        fill_with(painter, fill)
        draw_circle(painter, centre, radius)
        emblems.draw_word(painter, centre, 0.7 * radius, colour, signed(tile.reward))
        return replace(tile, reward=None)
    if tile.wind and _blows(tile):
        emblems.draw_wind(painter, centre, radius, colours.wind_mark if tinted else ink(on_dark), tile.wind)
        return replace(tile, wind=None)
    if tile.reversed:
        emblems.draw_reversal(painter, centre, radius, ink(on_dark))
        return replace(tile, reversed=False)
    if tile.success is not None:
        emblems.draw_word(painter, centre, 0.85 * radius, ink(on_dark), chance(tile.success))
        return replace(tile, success=None)
    if not is_plain(tile):
        emblems.draw_word(painter, centre, radius, ink(on_dark), "≈" if tile.alias else tile.symbol)
    return tile


def _draw_corners(
    painter: QPainter, tile: Tile, size: float, colours: Colours, colour: str, px: float, room: float
) -> None:
    """A tile's marks, clockwise from the top left: kind, reward, chance and alias, wind and reversal."""
    text, inset = _corner_text(size, px), _inset(size)
    centre, radius = corner_circle(size, px)
    foot = size - inset - 0.5 * text

    def write_right(wordings: list[str], y: float) -> None:
        """Write the first wording that fits the corner."""
        for words in wordings:
            if (fitted := size_to_fit(words, text, room, BOLD)) >= max(SMALLEST_TYPE, 0.6 * text):
                write(painter, words, complex(size - inset - 1, y), fitted, colour, align=1, weight=BOLD)
                return

    if tile.kind == "portal":
        emblems.draw_portal(painter, centre, radius, colours, tile.symbol)
    elif tile.kind == "start":
        write(painter, "S", centre, text, colour, weight=BOLD)
    if tile.reward:
        reward = signed(tile.reward)
        write_right([reward, reward[0] + reward[1:].removeprefix("0"), reward[0]], size - foot)
    odds = "" if tile.success is None else chance(tile.success)
    aliases = [f"≈ {tile.alias}", f"≈{tile.alias[0]}"] if tile.alias else []
    if odds or aliases:
        brief = odds.removeprefix("0")[:3] or odds
        write_right([*(f"{odds} {alias}".strip() for alias in aliases), odds or "≈", brief], foot)
    radius = min(0.5 * text, room / 4 if _blows(tile) and tile.reversed else room)
    at = complex(inset + radius + 0.5, foot + 0.3)
    if tile.wind and _blows(tile):
        emblems.draw_wind(painter, at, radius, faded(colour, 0.75), tile.wind)
        at += 2 * radius
    if tile.reversed:
        emblems.draw_reversal(painter, at, radius, colour)
