"""What is drawn across cells: links, outlines, the agent, and what a click would paint."""

import cmath
from collections.abc import Iterable, Sequence
from itertools import pairwise
from weakref import WeakKeyDictionary

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QColor, QPainter, QPainterPath

from gridlab.gui.canvas.board import DETAILED, NUMBERED, Board
from gridlab.gui.canvas.cell_art import HEADINGS
from gridlab.gui.canvas.pens import BOLD, arrowhead, faded, fill_with, image_of, pen, stroke_with, write
from gridlab.gui.canvas.reading import Reading
from gridlab.gui.canvas.tile_art import LINK, badge_centre, draw_badge, draw_swatch, draw_tile, tile_colour
from gridlab.gui.view_state import Agent
from gridlab.mdp import ACTING
from gridlab.worlds.edits import ARROW_PAINTS, tile_named
from gridlab.worlds.tiles import Tile
from gridlab.worlds.world import World

_MOST_LANDMARKS = 12
_MOST_OUTLINES = 40
_LONGEST_TRAIL = 60
_landmarks: WeakKeyDictionary[World, list[tuple[Tile, list[int]]]] = WeakKeyDictionary()


def draw_beneath_numbers(painter: QPainter, reading: Reading) -> None:
    if isinstance(reading.world, World):
        _draw_landmarks(painter, reading, reading.world)
    if agent := _agent(reading):
        _draw_agent(painter, reading, agent)


def draw_on_top(painter: QPainter, reading: Reading) -> None:
    scene, board, frame = reading.scene, reading.board, reading.frame
    colours = scene.colours
    if frame and (focus := frame.algorithm.focus) is not None and not len(frame.algorithm.trail):
        if frame.mdp.model.role[focus] == ACTING and reading.moves:
            _outline(painter, reading, frame.explain(focus).successors, colours.agent, dashed=True)
        _outline(painter, reading, [focus], colours.agent)
    if reading.is_own:
        _outline(painter, reading, scene.highlighted, colours.text, dashed=True)
        _draw_ghost(painter, reading)
        if scene.agent and scene.agent.intended is not None:
            before = _visited(scene.agent)[-2:][0]
            _draw_slip(painter, board, board.box_of(before), HEADINGS[scene.agent.intended], colours.agent)
    if scene.pointer and board.holds(scene.pointer):
        stroke_with(painter, pen(faded(colours.text, 0.45), 1.5))
        painter.drawRoundedRect(_at_least(board.box(scene.pointer), 5).adjusted(1, 1, -1, -1), 2, 2)
    if scene.selected and board.holds(scene.selected):
        _outline(painter, reading, [scene.selected[0] * board.shape[1] + scene.selected[1]], colours.text)


def _middle(box: QRectF) -> complex:
    return complex(box.center().x(), box.center().y())


def _point(at: complex) -> QPointF:
    return QPointF(at.real, at.imag)


def _at_least(box: QRectF, size: float) -> QRectF:
    grow = max(0.0, size - box.width()) / 2
    return box.adjusted(-grow, -grow, grow, grow)


def _outline(
    painter: QPainter, reading: Reading, states: Iterable[int], colour: str, *, dashed: bool = False
) -> None:
    board = reading.board
    cells = [state for state in states if state < board.shape[0] * board.shape[1]]
    if len(cells) > _MOST_OUTLINES or (dashed and board.size < DETAILED):
        return
    width = min(3.0, max(1.5, board.size / 16)) * reading.scene.type_scale * (0.55 if dashed else 1)
    inset = min(1.5, board.size / 40) if dashed else 0
    for state in cells:
        box = _at_least(board.box_of(state), 9).adjusted(inset, inset, -inset, -inset)
        radius = min(4.0, board.size / 10)
        for outline in (
            pen(faded(reading.scene.colours.canvas, 0.6), width + 1.2),
            pen(colour, width, dashed=dashed),
        ):
            stroke_with(painter, outline)
            painter.drawRoundedRect(box, radius, radius)


def _draw_landmarks(painter: QPainter, reading: Reading, world: World) -> None:
    """Where portals lead; and on a vast map, the starts and goals, which would be lost among the pixels."""
    if world not in _landmarks:
        _landmarks[world] = [
            (tile, np.flatnonzero(world.cells == index)[: _MOST_LANDMARKS + 1].tolist())
            for index, tile in enumerate(world.tiles)
            if tile.to or tile.kind in ("start", "goal")
        ]
    board, colours = reading.board, reading.scene.colours
    for tile, states in _landmarks[world]:
        if tile.to and states and board.holds(tile.to):
            _draw_links(painter, reading, tile, states[: _MOST_LANDMARKS if tile.kind == "portal" else 1])
        elif board.size < DETAILED and len(states) <= _MOST_LANDMARKS:
            for state in states:
                box = _at_least(board.box_of(state), 15)
                if board.shown.contains(box.center()):
                    painter.save()
                    painter.setClipping(False)
                    painter.translate(box.topLeft())
                    draw_swatch(painter, tile, 15, colours)
                    painter.restore()


def _draw_links(painter: QPainter, reading: Reading, tile: Tile, sources: list[int]) -> None:
    assert tile.to
    board, unit = reading.board, reading.scene.type_scale
    badged = board.size >= NUMBERED
    anchor = badge_centre(board.size, unit) if badged else complex(board.size, board.size) / 2
    target = board.box(tile.to)
    end, clear = complex(target.x(), target.y()) + anchor, 0.85 * anchor.real if badged else 0
    for state in sources:
        start = complex(board.box_of(state).x(), board.box_of(state).y()) + anchor
        if start == end:
            continue
        along = (end - start) / abs(end - start)
        side = along * (1j if (along * 1j).real + (along * 1j).imag < 0 else -1j)
        bend = (start + end) / 2 + side * (2.2 * anchor.real if badged else 0.15 * abs(end - start))
        leaving, arriving = (cmath.rect(1, cmath.phase(way)) for way in (bend - start, end - bend))
        head = min(9 * unit, max(6.0, 0.13 * board.size))
        path = QPainterPath(_point(start + leaving * clear))
        path.quadTo(_point(bend), _point(end - arriving * (clear + head)))
        stroke_with(painter, pen(faded(LINK, 0.8), 1.6 * unit, dashed=True))
        painter.drawPath(path)
        fill_with(painter, LINK, pen(faded("#ffffff", 0.7), 0.8))
        painter.drawPolygon(arrowhead(end - arriving * clear, arriving, head, head))
    if badged:
        painter.save()
        painter.translate(target.topLeft())
        draw_badge(painter, tile.symbol, board.size, unit, filled=False)
        painter.restore()


def _agent(reading: Reading) -> Agent | None:
    if reading.is_own and reading.scene.agent:
        return reading.scene.agent
    algorithm = reading.frame.algorithm if reading.frame else None
    if algorithm and algorithm.focus is not None and len(algorithm.trail):
        return Agent(algorithm.focus, tuple(algorithm.trail[-_LONGEST_TRAIL:].tolist()))
    return None


def _visited(agent: Agent) -> tuple[int, ...]:
    trail = agent.trail[-_LONGEST_TRAIL:]
    return trail if trail[-1:] == (agent.state,) else (*trail, agent.state)


def _draw_agent(painter: QPainter, reading: Reading, agent: Agent) -> None:
    """A ring around the cell's number, at the end of a trail that fades with age."""
    board, colours = reading.board, reading.scene.colours
    visited = _visited(agent)
    points = [_middle(board.box_of(state)) for state in visited if state < board.shape[0] * board.shape[1]]
    if not points:
        return
    radius, width = max(4.0, 0.32 * board.size), min(3.5, max(1.6, 0.05 * board.size))
    if reading.moves:
        _draw_trail(painter, points, radius if reading.numbered else 0, colours.agent, width)
    if not reading.moves or (reading.quartered and reading.numbered):
        _outline(painter, reading, [agent.state], colours.agent)
        return
    stroke_with(painter, pen(faded("#ffffff", 0.85), width + 2))
    painter.drawEllipse(_point(points[-1]), radius, radius)
    fill_with(painter, faded(colours.agent, 0.16 if reading.numbered else 1), pen(colours.agent, width))
    painter.drawEllipse(_point(points[-1]), radius, radius)


def _draw_trail(
    painter: QPainter, points: Sequence[complex], clear: float, colour: str, width: float
) -> None:
    """Each step stops `clear` short of the middles of its cells, where the numbers are."""
    for age, (end, start) in enumerate(pairwise(reversed(points))):
        if start != end:
            gap = (end - start) / abs(end - start) * clear
            stroke_with(painter, pen(faded(colour, max(0.12, 0.9 * 0.92**age)), width))
            painter.drawLine(QLineF(_point(start + gap), _point(end - gap)))


def _draw_slip(painter: QPainter, board: Board, cell: QRectF, meant: complex, colour: str) -> None:
    """A tag at the foot of the cell that the agent slipped in, with an arrow for the way that it meant."""
    height = min(20.0, max(13.0, 0.22 * board.size))
    tag = QRectF(cell.center().x() - 1.5 * height, cell.bottom() - height - 1, 3 * height, height)
    tag.moveLeft(max(board.shown.left(), min(tag.left(), board.shown.right() - tag.width())))
    fill_with(painter, colour)
    painter.drawRoundedRect(tag, 4, 4)
    fill_with(painter, "#ffffff")
    tip = _middle(tag) - 0.92 * height + 0.24 * height * meant
    painter.drawPolygon(arrowhead(tip, meant, 0.48 * height, 0.55 * height))
    write(painter, "slip", _middle(tag) + 0.4 * height, 0.72 * height, "#ffffff", weight=BOLD)


def _draw_ghost(painter: QPainter, reading: Reading) -> None:
    scene, board, world = reading.scene, reading.board, reading.world
    if not scene.ghost or not isinstance(world, World) or scene.ghost.region.shape != world.shape:
        return
    tile = None if scene.ghost.paint in ARROW_PAINTS else tile_named(world, scene.ghost.paint)
    colour = tile_colour(tile, scene.colours) if tile else QColor(scene.colours.accent_wash)
    pixels = scene.ghost.region[board.visible] * np.uint32(colour.rgb())
    step = board.size * board.stride
    painter.save()
    painter.setOpacity(0.85)
    painter.drawImage(
        QRectF(board.corner.x(), board.corner.y(), pixels.shape[1] * step, pixels.shape[0] * step),
        image_of(pixels),
    )
    if scene.pointer and board.size >= DETAILED:
        painter.translate(board.box(scene.pointer).topLeft())
        if tile:
            draw_tile(painter, tile, board.size, scene.colours, colour.lightness() < 120, valued=False)
        elif (direction := ARROW_PAINTS[scene.ghost.paint]) >= 0:
            fill_with(painter, scene.colours.accent)
            heading, size = HEADINGS[direction], board.size
            painter.drawPolygon(
                arrowhead(size * (0.5 + 0.5j + 0.22 * heading), heading, 0.4 * size, 0.44 * size)
            )
    painter.restore()
