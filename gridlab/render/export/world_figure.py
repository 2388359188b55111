"""The canvas as a figure."""

import math
from dataclasses import replace

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from gridlab.render.drawing import draw_scene, with_history
from gridlab.render.export.figure import Figure
from gridlab.render.export.table_figure import table_room
from gridlab.render.export.worksheet import worksheet
from gridlab.render.grid.layout import lay_out
from gridlab.render.grid.scene import Scene
from gridlab.worlds.table import TableWorld

MOST_SHAPES = 10_000
"""With more cells than this, a vector file holds them as an image: no viewer copes with a million shapes."""
SLIDE = 1100, 640
SLIDE_TYPE = 1.3

_LARGEST_CELL = 128
_LONGEST_SIDE = 1500
_LONGEST_IMAGE = 4000


def world_figure(scene: Scene, window_room: QRectF | None = None) -> Figure:
    """The whole world, or if the scene is zoomed in, what the window's canvas shows of it."""
    if scene.camera and window_room:
        room = window_room
    elif isinstance(scene.world, TableWorld):
        scene, room = table_room(with_history(scene))
    else:
        rows, columns = scene.world.shape
        size = _cell_size(scene)
        px = SLIDE_TYPE * max(1, columns * size / SLIDE[0], rows * size / SLIDE[1])
        scene = replace(scene, camera=None, type_scale=px)
        room = room_for(scene, size)
    vector_scene = for_vectors(scene, room)

    def paint(painter: QPainter, vector: bool) -> None:
        draw_scene(painter, room, vector_scene if vector else scene)

    spare = round(40 * scene.type_scale)  # for long numbers on the colour bar
    bounds = QRectF(room.adjusted(-spare, -spare, spare, spare).toRect())
    figure = Figure(bounds, scene.colours, paint, scene.world.title, scene.type_scale).cropped()
    return worksheet(figure, scene) if scene.view == "layout" and scene.show_legend else figure


def room_for(scene: Scene, size: float) -> QRectF:
    """A rectangle in which the scene's grids stand side by side, with cells of this size."""
    grids = [pane.grid for pane in lay_out(scene, QRectF(0, 0, 1000, 1000))]
    rows, columns = map(max, zip(*(grid.shape for grid in grids), strict=True))
    margins = 200 * scene.type_scale
    low = QRectF(0, 0, 1e9, margins / 2)  # only its height limits the cells
    height = low.height() + rows * (size - lay_out(scene, low)[0].fitted_size)
    return QRectF(0, 0, len(grids) * (columns * size + margins), height + 1e-3)


def for_vectors(scene: Scene, room: QRectF, copies: int = 1) -> Scene:
    """The scene as an SVG or a PDF should hold it, if that holds so many like it."""
    cells = sum(pane.grid.states.size * pane.grid.stride**2 for pane in lay_out(scene, room))
    return replace(scene, vector=cells * copies <= MOST_SHAPES)


def _cell_size(scene: Scene) -> float:
    """The cell size that fits a slide, or more if that buys numbers, arrows or a pixel for each cell."""
    rows, columns = scene.world.shape
    fitted, longest = min(SLIDE[0] / columns, SLIDE[1] / rows, _LARGEST_CELL), max(rows, columns)
    for least in (88 if scene.view == "q" else 46, 14):
        if longest * least <= _LONGEST_SIDE:
            return max(least, math.floor(fitted))
    return max(math.floor(_LONGEST_SIDE / longest), min(1, _LONGEST_IMAGE / longest))
