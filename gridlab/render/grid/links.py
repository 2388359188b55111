"""Where portals lead, and landmarks for a map whose cells are too small to see."""

from weakref import WeakKeyDictionary

import numpy as np
from PySide6.QtCore import QLineF
from PySide6.QtGui import QPainter

from gridlab.mdp import Cell
from gridlab.render.grid.emblems import draw_portal
from gridlab.render.grid.geometry import DETAILED, NUMBERED
from gridlab.render.grid.tiles import corner_circle, draw_swatch, is_plain
from gridlab.render.grid.visible_cells import VisibleCells
from gridlab.render.shapes import (
    draw_arrowhead,
    faded,
    fill_with,
    middle_of,
    moved,
    pen,
    point,
    polygon,
    stroke_with,
)
from gridlab.worlds.tiles import Tile
from gridlab.worlds.world import World

_MOST = 12
"""The most cells of one tile that get a link or a landmark."""
_LANDMARK = 15
_DASH = 8
"""The length of a dash and its gap."""
_MOST_DASHES = 4000
_found: WeakKeyDictionary[World, list[tuple[Tile, list[int]]]] = WeakKeyDictionary()


def draw_links(painter: QPainter, visible: VisibleCells) -> None:
    """Draw each portal's link. Among values it keeps to the gaps between cells, and so crosses nothing."""
    world, grid = visible.world, visible.grid
    if not isinstance(world, World):
        return
    reached: set[Cell] = set()
    for tile, states in _notable(world):
        if tile.to and states and grid.holds(tile.to):
            sources = [
                divmod(state, grid.shape[1]) for state in states[: _MOST if tile.kind == "portal" else 1]
            ]
            target = world.tile_at(tile.to)
            if visible.frame and grid.size >= NUMBERED:
                _draw_in_gaps(
                    painter, visible, tile, sources, target.kind == "floor" and tile.to not in reached
                )
            else:
                _draw_curves(painter, visible, tile, sources, is_plain(target) and tile.to not in reached)
            reached.add(tile.to)
        elif grid.size < DETAILED and len(states) <= _MOST:
            for state in states:
                if grid.shown.contains(middle := grid.box_of(state).center()):
                    with moved(painter, middle - point(_LANDMARK * (0.5 + 0.5j))):
                        painter.setClipping(False)
                        draw_swatch(painter, tile, _LANDMARK, visible.scene.colours)


def _notable(world: World) -> list[tuple[Tile, list[int]]]:
    """Starts, goals and tiles that lead somewhere, each with its first few states."""
    if world not in _found:
        _found[world] = [
            (tile, np.flatnonzero(world.cells == index)[: _MOST + 1].tolist())
            for index, tile in enumerate(world.tiles)
            if tile.to or tile.kind in ("start", "goal")
        ]
    return _found[world]


def _draw_in_gaps(
    painter: QPainter, visible: VisibleCells, tile: Tile, sources: list[Cell], has_room: bool
) -> None:
    """Links between top left corners. The target's corner has the letter, or a wedge if it is in use."""
    assert tile.to
    grid, colours, px = visible.grid, visible.scene.colours, visible.scene.type_scale
    centre, radius = corner_circle(grid.size, px)
    stub = centre * (1 - (radius + 0.5) / abs(centre))
    end = complex(grid.box(tile.to).x(), grid.box(tile.to).y())
    stroke_with(painter, pen(colours.portal_mark, min(2 * px, grid.size / 24)))
    for source in sources:
        start = complex(grid.box(source).x(), grid.box(source).y())
        painter.drawPolyline(polygon(start + stub, start, complex(start.real, end.imag), end))
    fill_with(painter, colours.portal_mark)
    painter.drawPolygon(polygon(end, end + 0.1 * grid.size, end + 0.1j * grid.size))
    if has_room:
        draw_portal(painter, end + centre, radius, colours, tile.symbol, filled=False)


def _draw_curves(
    painter: QPainter, visible: VisibleCells, tile: Tile, sources: list[Cell], has_room: bool
) -> None:
    """Links from middle to middle, each bent toward the middle of the map."""
    assert tile.to
    grid, colours, px = visible.grid, visible.scene.colours, visible.scene.type_scale
    end, inward = middle_of(grid.box(tile.to)), middle_of(grid.box((0, 0)).united(grid.box(grid.shape)))
    lettered = (
        has_room
        and grid.size >= NUMBERED
        and not (isinstance(visible.world, World) and visible.world.arrows is not None)
    )
    head, clear = min(11 * px, max(6.0, 0.15 * grid.size)), (0.2 if lettered else 0.32) * grid.size
    for source in sources:
        if (start := middle_of(grid.box(source))) == end:
            continue
        bends = ((start + end) / 2 + side * (end - start) for side in (0.2j, -0.2j))
        bend = min(bends, key=lambda each: abs(each - inward))
        leaving, arriving = (way / abs(way) for way in (bend - start, end - bend))
        stroke_with(painter, pen(faded(colours.portal_mark, 0.85), 1.8 * px))
        ends = start + leaving * 0.33 * grid.size, end - arriving * (clear + head)
        painter.drawLines(_dashes(visible, ends[0], bend, ends[1]))
        fill_with(painter, colours.portal_mark)
        draw_arrowhead(painter, end - arriving * clear, arriving, head, head)
    if lettered:
        draw_portal(painter, end, 0.17 * grid.size, colours, tile.symbol, filled=False)


def _dashes(visible: VisibleCells, start: complex, bend: complex, end: complex) -> list[QLineF]:
    """The dashes of a curve that are in view. It passes behind other tiles' emblems."""
    grid = visible.grid
    count = min(_MOST_DASHES, max(1, round(abs(end - start) / (_DASH * visible.scene.type_scale))))
    t = (np.arange(count)[:, None] + [0.0, 0.5]) / count
    dashes = (1 - t) ** 2 * start + 2 * t * (1 - t) * bend + t**2 * end
    places = (dashes - complex(grid.corner.x(), grid.corner.y())) / (grid.size * grid.stride)
    rows, columns = np.floor(places.imag).astype(int), np.floor(places.real).astype(int)
    shown = (
        (rows >= 0) & (rows < visible.cells.shape[0]) & (columns >= 0) & (columns < visible.cells.shape[1])
    )
    if grid.size >= NUMBERED:
        bare = np.array([is_plain(tile) or tile.kind == "wall" for tile in visible.tiles])
        cells = rows[shown], columns[shown]
        aside = abs(places - (columns + 0.5) - 1j * (rows + 0.5))[shown] > 0.36
        shown[shown] = bare[visible.cells[cells]] | (aside & ~visible.solid[cells])
    return [QLineF(point(first), point(last)) for first, last in dashes[shown.all(axis=1)].tolist()]
