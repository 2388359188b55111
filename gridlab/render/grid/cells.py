"""A cell's tile, arrows and frames. Cells that look alike are drawn once, and then copied."""

import cmath
import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from gridlab.mdp import MOVES
from gridlab.render.colours import Colours
from gridlab.render.grid.colour_scales import Pixels
from gridlab.render.grid.geometry import NUMBERED, GridGeometry
from gridlab.render.grid.tiles import CORNER_ROOM, SOLID, SPELLED, draw_terminal, draw_tile, is_plain
from gridlab.render.shapes import (
    DARK_INK,
    draw_arrowhead,
    faded,
    fill_with,
    image_of,
    ink,
    moved,
    pen,
    polygon,
    stroke_with,
)
from gridlab.worlds.tiles import Tile

LEVELS = 7
"""The size of a full arrow, and the strength of a full eligibility trace."""
TURN = 72
"""The steps of a heading in a full turn."""
HEADINGS = tuple(complex(across, down) for down, across in MOVES)
WRONG = "#e5322d"
"""The colour of an arrow that is not optimal."""
_LARGEST_SPRITE = 180
_SPRITE_BYTES = 24 << 20


class CellLook(NamedTuple):
    """The marks on one cell, in whole numbers."""

    tile: int = 0
    on_dark: int = 0
    valued: int = 0
    terminal: int = 0
    """Whether it shows the 0 of a state in which the episode has ended."""
    occupied: int = 0
    """Whether the agent covers its middle."""
    tagged: int = 0
    """Whether a tag covers its foot."""
    quartered: int = 0
    marked: int = 0
    changed: int = 0
    left: int = 0
    down: int = 0
    right: int = 0
    up: int = 0
    wrong: int = 0
    """A bit for each direction whose arrow is not optimal."""
    heading: int = 0
    spread: int = 0
    """A Gaussian policy's spread, in steps of TURN; 0 for other policies."""
    eligibility: int = 0


_RANGES = CellLook(256, 2, 2, 2, 2, 2, 2, 2, 2, 8, 8, 8, 8, 16, TURN, TURN, 8)


class CellStyle(NamedTuple):
    """The size and colours that all cells of a grid share."""

    size: float
    ratio: float
    colours: Colours
    numbered: bool
    px: float


def draw_cells(
    painter: QPainter,
    grid: GridGeometry,
    looks: Mapping[str, NDArray[Any]],
    tiles: Sequence[Tile],
    style: CellStyle,
    vector: bool,
) -> None:
    """Draw the visible cells. `looks` has a [row, column] array for any of CellLook's fields."""
    codes = np.ravel_multi_index([looks.get(name, 0) for name in CellLook._fields], _RANGES)
    distinct, which = np.unique(codes, return_inverse=True)
    kinds = list(map(CellLook._make, np.column_stack(np.unravel_index(distinct, _RANGES)).tolist()))
    if vector or style.size > _LARGEST_SPRITE:
        for state, index in zip(grid.states.ravel().tolist(), which.ravel().tolist(), strict=True):
            with moved(painter, grid.box_of(state).topLeft()):
                draw_cell(painter, tiles[kinds[index].tile], kinds[index], style)
        return
    side = round(style.size * style.ratio)
    made = _sprites(style)
    if len(made) * side * side * 4 > _SPRITE_BYTES:
        made.clear()
    lines = np.concatenate([_sprite(tiles[look.tile], look, style, made) for look in kinds])
    wanted = which.reshape(codes.shape)[:, None, :] * side + np.arange(side)[:, None]
    pixels = lines.take(wanted, axis=0).reshape(codes.shape[0] * side, -1)
    image = image_of(pixels)
    image.setDevicePixelRatio(style.ratio)
    painter.drawImage(grid.corner, image)


@lru_cache(maxsize=3)
def _sprites(style: CellStyle) -> dict[tuple[Tile, CellLook], Pixels]:
    return {}


def _sprite(
    tile: Tile, look: CellLook, style: CellStyle, made: dict[tuple[Tile, CellLook], Pixels]
) -> Pixels:
    if (pixels := made.get((tile, look))) is None:
        made[tile, look] = pixels = np.zeros((round(style.size * style.ratio),) * 2, np.uint32)
        image = image_of(pixels)
        with QPainter(image) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.scale(style.ratio, style.ratio)
            draw_cell(painter, tile, look, style)
    return pixels


def draw_cell(painter: QPainter, tile: Tile, look: CellLook, style: CellStyle) -> None:
    size, colours = style.size, style.colours
    if look.quartered:
        stroke_with(painter, pen(faded(ink(look.on_dark), 0.16), 1 if size >= 20 else 0.6))
        painter.drawLine(QPointF(0, 0), QPointF(size, size))
        painter.drawLine(QPointF(0, size), QPointF(size, 0))
    if look.eligibility:
        _draw_frame(painter, size, faded(colours.agent, 0.15 + 0.8 * look.eligibility / LEVELS), 0.035)
    if look.changed and not (look.left or look.down or look.right or look.up or look.spread):
        fill_with(painter, colours.improvement, pen(DARK_INK, 0.5) if size >= 14 else None)
        painter.drawPolygon(polygon(0, 0.3 * size, 0.3j * size))
    if look.marked:
        _draw_frame(painter, size, colours.danger, 0.035)
    if look.tagged:
        tile, look = replace(tile, wind=None, reversed=False, success=None, alias=None), look._replace(down=0)
    hidden = look.occupied and not style.numbered
    if look.terminal and not look.occupied:
        draw_terminal(painter, tile, size, colours, bool(look.on_dark), style.px)
    elif not hidden or size >= NUMBERED:
        valued, crowded = bool(look.valued or look.occupied), bool(look.quartered or look.spread)
        room = 0.26 if crowded else CORNER_ROOM if valued or look.up or look.down or size < SPELLED else 0.55
        spell_alias = valued and style.numbered and not (crowded or look.occupied)
        draw_tile(painter, tile, size, colours, bool(look.on_dark), valued, style.px, room, spell_alias)
    has_emblem = not (tile.kind == "floor" if look.valued else is_plain(tile)) and tile.kind not in SOLID
    if look.spread and not look.occupied:
        _draw_heading(painter, look, style)
    elif not hidden and (size >= NUMBERED or not has_emblem):
        _draw_arrows(painter, look, style, at_edges=style.numbered or (has_emblem and not look.valued))
    _draw_gaps(painter, style)


def edge_arrow(size: float, px: float) -> tuple[float, float]:
    """The length of an arrow at a cell's edge, and the distance of its tip from the middle."""
    return min(0.3 + 0.11 * size, 14 * px), 0.5 * size - max(1.5, 0.045 * size)


def _draw_frame(painter: QPainter, size: float, colour: Any, share: float) -> None:
    width = max(1.5, share * size)
    outline = pen(colour, width)
    outline.setJoinStyle(Qt.PenJoinStyle.MiterJoin)
    stroke_with(painter, outline)
    inset = width / 2 + (1 if size >= NUMBERED else 0)
    painter.drawRect(QRectF(inset, inset, size - 2 * inset, size - 2 * inset))


def _draw_gaps(painter: QPainter, style: CellStyle) -> None:
    """Whole device pixels of background between cells."""
    size, pixel = style.size, 1 / style.ratio
    colour = faded(style.colours.canvas, 1 if size >= 20 else 0.45)
    total = max(1, round((2 if size >= 56 else 1) * style.ratio))
    for start, width in (
        (0, total // 2 * pixel),
        (size - (total - total // 2) * pixel, (total - total // 2) * pixel),
    ):
        if width:
            painter.fillRect(QRectF(start, 0, width, size), colour)
            painter.fillRect(QRectF(0, start, size, width), colour)


def _use_arrow_ink(painter: QPainter, look: CellLook, style: CellStyle, wrong: int = 0) -> None:
    if wrong:
        fill_with(painter, WRONG, pen("#ffffff", 0.8) if style.size >= 20 else None)
    elif look.changed:
        fill_with(painter, style.colours.improvement, pen(DARK_INK, 0.8) if style.size >= 14 else None)
    else:
        fill_with(painter, ink(look.on_dark))


def _draw_arrows(painter: QPainter, look: CellLook, style: CellStyle, at_edges: bool) -> None:
    """The policy's arrows: at the edges, or larger and further in where the middle is free."""
    size, centre = style.size, complex(style.size, style.size) / 2
    levels = look.left, look.down, look.right, look.up
    alone = sum(map(bool, levels)) == 1
    for direction, (level, heading) in enumerate(zip(levels, HEADINGS, strict=True)):
        if not level:
            continue
        if look.quartered:
            length = min(0.08 * size if style.numbered else 0.17 * size, 11 * style.px)
            reach = 1.7 * length
        elif at_edges:
            length, reach = edge_arrow(size, style.px)
        elif alone:
            length = (0.46 if size < 20 else 0.34) * size
            reach = 0.56 * length
        else:
            length, reach = 0.2 * size, 0.37 * size
        scaled = length * (level + 1) / (LEVELS + 1)
        wrong = look.wrong >> direction & 1
        _use_arrow_ink(painter, look, style, wrong)
        tip = centre + heading * (reach - (length - scaled) / 2)
        width = (1.6 if wrong else 1.3) if at_edges else 1.1
        draw_arrowhead(painter, tip, heading, scaled, width * scaled)


def _draw_heading(painter: QPainter, look: CellLook, style: CellStyle) -> None:
    """A Gaussian policy: an arrow at its mean, on an arc of one standard deviation to either side."""
    size, degrees = style.size, 360 / TURN
    radius, arc = (0.4 * size, 0.34 * size) if size >= NUMBERED else (0.47 * size, 0.38 * size)
    stroke_with(painter, pen(faded(ink(look.on_dark), 0.32), 0.05 * size))
    ring = QRectF(size / 2 - arc, size / 2 - arc, 2 * arc, 2 * arc)
    painter.drawArc(
        ring, round(16 * degrees * (look.heading - look.spread)), round(32 * degrees * look.spread)
    )
    heading = cmath.rect(1, -math.tau * look.heading / TURN)
    length = (0.12 if style.numbered else 0.34) * size
    _use_arrow_ink(painter, look, style, look.wrong)
    draw_arrowhead(painter, complex(size, size) / 2 + heading * radius, heading, length, 0.95 * length)
