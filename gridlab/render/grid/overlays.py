"""What is drawn across cells: outlines, the agent and its trail, and what a click would paint."""

from collections.abc import Collection
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter, QPainterPath

from gridlab.render.grid.cells import HEADINGS
from gridlab.render.grid.geometry import DETAILED, NUMBERED
from gridlab.render.grid.tiles import draw_tile, tile_colour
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
    stroke_with,
)
from gridlab.worlds.edits import ARROW_PAINTS, tile_named
from gridlab.worlds.world import World

_MOST_OUTLINES = 40
_RECENT_STEPS = 4


def draw_trail(painter: QPainter, visible: VisibleCells) -> None:
    """The agent's trail, as a wash beneath the cells' marks. Its latest steps are stronger."""
    if not (visible.agent and visible.moves):
        return
    grid, trail = visible.grid, visible.agent.trail
    opacity = 0.2 if grid.size >= NUMBERED else 0.45
    for states in (trail, trail[-_RECENT_STEPS - 1 :]):
        path = QPainterPath()
        for start, end in {tuple(sorted(step)) for step in pairwise(states) if step[0] != step[1]}:
            path.moveTo(grid.box_of(start).center())
            path.lineTo(grid.box_of(end).center())
        stroke_with(painter, pen(faded(visible.scene.colours.agent, opacity), max(1.6, 0.2 * grid.size)))
        if not path.isEmpty():  # which Qt would write as a faulty PDF
            painter.drawPath(path)


def draw_agent(painter: QPainter, visible: VisibleCells) -> None:
    """The agent: a disc, on which its cell's number is then written."""
    if visible.agent and visible.agent_is_disc:
        colours = visible.scene.colours
        fill_with(painter, colours.agent, pen(colours.canvas, 1))
        draw_circle(painter, middle_of(visible.grid.box_of(visible.agent.state)), visible.agent_radius)


def draw_on_top(painter: QPainter, visible: VisibleCells) -> None:
    """Outlines and the pointer. Where a cell has both a pink outline and the selection's, both show."""
    scene, grid, colours = visible.scene, visible.grid, visible.scene.colours
    solid = set() if visible.backed_up is None else {visible.backed_up}
    if visible.agent and not visible.agent_is_disc:
        solid.add(visible.agent.state)
    _outline(painter, visible, visible.read - solid, colours.agent, dashed=True)
    if visible.is_own:
        if visible.selected != visible.backed_up or visible.selected is None:
            _outline(painter, visible, scene.highlighted - visible.read, colours.text, dashed=True)
            shared = scene.highlighted & visible.read
            _outline(painter, visible, shared, colours.text, dashed=True, between=True)
        _draw_preview(painter, visible)
    if scene.pointer and grid.holds(scene.pointer):
        stroke_with(painter, pen(faded(colours.text, 0.45), 1.5))
        painter.drawRoundedRect(_at_least(grid.box(scene.pointer), 5).adjusted(1, 1, -1, -1), 2, 2)
    _outline(painter, visible, solid, colours.agent)
    if (selected := visible.selected) is not None:
        _outline(painter, visible, [selected], colours.text, between=selected in solid)


def _at_least(box: QRectF, size: float) -> QRectF:
    grow = max(0.0, size - box.width()) / 2
    return box.adjusted(-grow, -grow, grow, grow)


def _outline(
    painter: QPainter,
    visible: VisibleCells,
    states: Collection[int],
    colour: str,
    *,
    dashed: bool = False,
    between: bool = False,
) -> None:
    """Outline cells. `between` leaves an outline that is already there showing between the dashes."""
    grid = visible.grid
    cells = [state for state in states if state < grid.shape[0] * grid.shape[1]]
    if not 0 < len(cells) <= _MOST_OUTLINES or (dashed and grid.size < DETAILED):
        return
    width = min(3.0 * visible.scene.type_scale, max(1.5, grid.size / 18)) * (0.6 if dashed else 1)
    inset, radius = min(1.5, grid.size / 50) if dashed else 0, min(4.0, grid.size / 10)
    line = pen(colour, width, dashed=dashed or between)
    if between:
        line.setDashPattern([2.4, 5.6] if dashed else [3, 3])
    for outline in [line] if between else [pen(faded(visible.scene.colours.canvas, 0.6), width + 1.2), line]:
        stroke_with(painter, outline)
        for state in cells:
            box = _at_least(grid.box_of(state), 9).adjusted(inset, inset, -inset, -inset)
            painter.drawRoundedRect(box, radius, radius)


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
