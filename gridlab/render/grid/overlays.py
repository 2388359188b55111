"""What is drawn across cells: links, outlines, the agent, and what a click would paint."""

import cmath
from collections.abc import Iterable, Sequence
from itertools import pairwise
from weakref import WeakKeyDictionary

import numpy as np
from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QColor, QPainter, QPainterPath

from gridlab.mdp import ACTING
from gridlab.render.grid.cells import HEADINGS
from gridlab.render.grid.geometry import DETAILED, NUMBERED, GridGeometry
from gridlab.render.grid.scene import AgentMark
from gridlab.render.grid.tiles import LINK, badge_centre, draw_badge, draw_swatch, draw_tile, tile_colour
from gridlab.render.grid.visible_cells import VisibleCells
from gridlab.render.shapes import (
    draw_arrowhead,
    draw_circle,
    faded,
    fill_with,
    image_of,
    middle_of,
    moved,
    pen,
    point,
    stroke_with,
)
from gridlab.render.text import BOLD, write
from gridlab.worlds.edits import ARROW_PAINTS, tile_named
from gridlab.worlds.tiles import Tile
from gridlab.worlds.world import World

_MOST_LANDMARKS = 12
_MOST_OUTLINES = 40
_LONGEST_TRAIL = 60
_landmarks: WeakKeyDictionary[World, list[tuple[Tile, list[int]]]] = WeakKeyDictionary()


def draw_beneath_numbers(painter: QPainter, visible: VisibleCells) -> None:
    if isinstance(visible.world, World):
        _draw_landmarks(painter, visible, visible.world)
    if agent := _agent(visible):
        _draw_agent(painter, visible, agent)


def draw_on_top(painter: QPainter, visible: VisibleCells) -> None:
    scene, grid, frame = visible.scene, visible.grid, visible.frame
    colours = scene.colours
    if frame and (focus := frame.algorithm.focus) is not None and not len(frame.algorithm.trail):
        if frame.mdp.model.role[focus] == ACTING and visible.moves:
            _outline(painter, visible, frame.explain(focus).successors, colours.agent, dashed=True)
        _outline(painter, visible, [focus], colours.agent)
    if visible.is_own:
        _outline(painter, visible, scene.highlighted, colours.text, dashed=True)
        _draw_preview(painter, visible)
        if scene.agent and scene.agent.intended is not None:
            before = _visited(scene.agent)[-2:][0]
            _draw_slip(painter, grid, grid.box_of(before), HEADINGS[scene.agent.intended], colours.agent)
    if scene.pointer and grid.holds(scene.pointer):
        stroke_with(painter, pen(faded(colours.text, 0.45), 1.5))
        painter.drawRoundedRect(_at_least(grid.box(scene.pointer), 5).adjusted(1, 1, -1, -1), 2, 2)
    if scene.selected and grid.holds(scene.selected):
        _outline(painter, visible, [scene.selected[0] * grid.shape[1] + scene.selected[1]], colours.text)


def _at_least(box: QRectF, size: float) -> QRectF:
    grow = max(0.0, size - box.width()) / 2
    return box.adjusted(-grow, -grow, grow, grow)


def _outline(
    painter: QPainter, visible: VisibleCells, states: Iterable[int], colour: str, *, dashed: bool = False
) -> None:
    grid = visible.grid
    cells = [state for state in states if state < grid.shape[0] * grid.shape[1]]
    if len(cells) > _MOST_OUTLINES or (dashed and grid.size < DETAILED):
        return
    width = min(3.0, max(1.5, grid.size / 16)) * visible.scene.type_scale * (0.55 if dashed else 1)
    inset = min(1.5, grid.size / 40) if dashed else 0
    for state in cells:
        box = _at_least(grid.box_of(state), 9).adjusted(inset, inset, -inset, -inset)
        radius = min(4.0, grid.size / 10)
        for outline in (
            pen(faded(visible.scene.colours.canvas, 0.6), width + 1.2),
            pen(colour, width, dashed=dashed),
        ):
            stroke_with(painter, outline)
            painter.drawRoundedRect(box, radius, radius)


def _draw_landmarks(painter: QPainter, visible: VisibleCells, world: World) -> None:
    """Portals' links, and on a vast map the starts and goals, which would be lost among the pixels."""
    if world not in _landmarks:
        _landmarks[world] = [
            (tile, np.flatnonzero(world.cells == index)[: _MOST_LANDMARKS + 1].tolist())
            for index, tile in enumerate(world.tiles)
            if tile.to or tile.kind in ("start", "goal")
        ]
    grid, colours = visible.grid, visible.scene.colours
    for tile, states in _landmarks[world]:
        if tile.to and states and grid.holds(tile.to):
            _draw_links(painter, visible, tile, states[: _MOST_LANDMARKS if tile.kind == "portal" else 1])
        elif grid.size < DETAILED and len(states) <= _MOST_LANDMARKS:
            for state in states:
                box = _at_least(grid.box_of(state), 15)
                if grid.shown.contains(box.center()):
                    with moved(painter, box.topLeft()):
                        painter.setClipping(False)
                        draw_swatch(painter, tile, 15, colours)


def _draw_links(painter: QPainter, visible: VisibleCells, tile: Tile, sources: list[int]) -> None:
    assert tile.to
    grid, px = visible.grid, visible.scene.type_scale
    badged = grid.size >= NUMBERED
    anchor = badge_centre(grid.size, px) if badged else complex(grid.size, grid.size) / 2
    target = grid.box(tile.to)
    end, clear = complex(target.x(), target.y()) + anchor, 0.85 * anchor.real if badged else 0
    for state in sources:
        start = complex(grid.box_of(state).x(), grid.box_of(state).y()) + anchor
        if start == end:
            continue
        along = (end - start) / abs(end - start)
        side = along * (1j if (along * 1j).real + (along * 1j).imag < 0 else -1j)
        bend = (start + end) / 2 + side * (2.2 * anchor.real if badged else 0.15 * abs(end - start))
        leaving, arriving = (cmath.rect(1, cmath.phase(way)) for way in (bend - start, end - bend))
        head = min(9 * px, max(6.0, 0.13 * grid.size))
        path = QPainterPath(point(start + leaving * clear))
        path.quadTo(point(bend), point(end - arriving * (clear + head)))
        stroke_with(painter, pen(faded(LINK, 0.8), 1.6 * px, dashed=True))
        painter.drawPath(path)
        fill_with(painter, LINK, pen(faded("#ffffff", 0.7), 0.8))
        draw_arrowhead(painter, end - arriving * clear, arriving, head, head)
    if badged:
        with moved(painter, target.topLeft()):
            draw_badge(painter, tile.symbol, grid.size, px, filled=False)


def _agent(visible: VisibleCells) -> AgentMark | None:
    if visible.is_own and visible.scene.agent:
        return visible.scene.agent
    algorithm = visible.frame.algorithm if visible.frame else None
    if algorithm and algorithm.focus is not None and len(algorithm.trail):
        return AgentMark(algorithm.focus, tuple(algorithm.trail[-_LONGEST_TRAIL:].tolist()))
    return None


def _visited(agent: AgentMark) -> tuple[int, ...]:
    trail = agent.trail[-_LONGEST_TRAIL:]
    return trail if trail[-1:] == (agent.state,) else (*trail, agent.state)


def _draw_agent(painter: QPainter, visible: VisibleCells, agent: AgentMark) -> None:
    """The agent: a ring around the cell's number, at the end of a trail that fades with age."""
    grid, colours = visible.grid, visible.scene.colours
    visited = _visited(agent)
    points = [middle_of(grid.box_of(state)) for state in visited if state < grid.shape[0] * grid.shape[1]]
    if not points:
        return
    radius, width = max(4.0, 0.32 * grid.size), min(3.5, max(1.6, 0.05 * grid.size))
    if visible.moves:
        _draw_trail(painter, points, radius if visible.numbered else 0, colours.agent, width)
    if not visible.moves or (visible.quartered and visible.numbered):
        _outline(painter, visible, [agent.state], colours.agent)
        return
    stroke_with(painter, pen(faded("#ffffff", 0.85), width + 2))
    draw_circle(painter, points[-1], radius)
    fill_with(painter, faded(colours.agent, 0.16 if visible.numbered else 1), pen(colours.agent, width))
    draw_circle(painter, points[-1], radius)


def _draw_trail(
    painter: QPainter, points: Sequence[complex], clear: float, colour: str, width: float
) -> None:
    """The agent's trail. Each step stops `clear` short of the cells' middles, where the numbers are."""
    for age, (end, start) in enumerate(pairwise(reversed(points))):
        if start != end:
            gap = (end - start) / abs(end - start) * clear
            stroke_with(painter, pen(faded(colour, max(0.12, 0.9 * 0.92**age)), width))
            painter.drawLine(QLineF(point(start + gap), point(end - gap)))


def _draw_slip(painter: QPainter, grid: GridGeometry, cell: QRectF, meant: complex, colour: str) -> None:
    """A tag at the foot of the cell that the agent slipped in, with an arrow for the way that it meant."""
    height = min(20.0, max(13.0, 0.22 * grid.size))
    tag = QRectF(cell.center().x() - 1.5 * height, cell.bottom() - height - 1, 3 * height, height)
    tag.moveLeft(max(grid.shown.left(), min(tag.left(), grid.shown.right() - tag.width())))
    fill_with(painter, colour)
    painter.drawRoundedRect(tag, 4, 4)
    fill_with(painter, "#ffffff")
    tip = middle_of(tag) - 0.92 * height + 0.24 * height * meant
    draw_arrowhead(painter, tip, meant, 0.48 * height, 0.55 * height)
    write(painter, "slip", middle_of(tag) + 0.4 * height, 0.72 * height, "#ffffff", weight=BOLD)


def _draw_preview(painter: QPainter, visible: VisibleCells) -> None:
    scene, grid, world = visible.scene, visible.grid, visible.world
    if not scene.preview or not isinstance(world, World) or scene.preview.region.shape != world.shape:
        return
    tile = None if scene.preview.paint in ARROW_PAINTS else tile_named(world, scene.preview.paint)
    colour = tile_colour(tile, scene.colours) if tile else QColor(scene.colours.accent_wash)
    pixels = np.where(scene.preview.region[grid.visible], np.uint32(colour.rgb()), np.uint32(0))
    with moved(painter):
        painter.setOpacity(0.85)
        painter.drawImage(grid.visible_box, image_of(pixels))
        if scene.pointer and grid.size >= DETAILED:
            painter.translate(grid.box(scene.pointer).topLeft())
            if tile:
                draw_tile(painter, tile, grid.size, scene.colours, colour.lightness() < 120, valued=False)
            elif (direction := ARROW_PAINTS[scene.preview.paint]) >= 0:
                fill_with(painter, scene.colours.accent)
                heading, size = HEADINGS[direction], grid.size
                draw_arrowhead(
                    painter, size * (0.5 + 0.5j + 0.22 * heading), heading, 0.4 * size, 0.44 * size
                )
