"""Drawing a scene as one or two grids."""

from itertools import groupby

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from gridlab.render.grid.cells import HEADINGS, CellStyle, draw_cells
from gridlab.render.grid.colour_scales import Pixels
from gridlab.render.grid.geometry import DETAILED
from gridlab.render.grid.layout import GridPane, lay_out, margins_of
from gridlab.render.grid.learner_marks import LearnerMarks
from gridlab.render.grid.legend import MarkLabel, draw_legend, legend_entries
from gridlab.render.grid.links import draw_links
from gridlab.render.grid.looks import CellLooks, cell_looks
from gridlab.render.grid.margins import draw_margins
from gridlab.render.grid.numbers import draw_numbers
from gridlab.render.grid.overlays import draw_agent, draw_on_top, draw_trail
from gridlab.render.grid.scene import Scene
from gridlab.render.grid.visible_cells import VisibleCells
from gridlab.render.shapes import fill_with, image_of, middle_of, moved, pen, polygon


def draw_grids(painter: QPainter, rect: QRectF, scene: Scene) -> None:
    ratio = 1.0 if scene.vector else painter.deviceTransform().m11()
    with moved(painter):
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        panes = lay_out(scene, rect, ratio)
        entries = {entry.words: entry for pane in panes for entry in _draw_pane(painter, scene, pane)}
        if scene.show_legend and entries:
            top = (
                max(pane.grid.shown.bottom() for pane in panes) + margins_of(scene)[2] + 4 * scene.type_scale
            )
            room = QRectF(rect.left(), top, rect.width(), rect.bottom() - top)
            start = panes[0].grid.shown.left()
            draw_legend(painter, room, start, list(entries.values()), scene.colours, scene.type_scale)


def _draw_pane(painter: QPainter, scene: Scene, pane: GridPane) -> list[MarkLabel]:
    """Draw one grid, and return what its marks mean."""
    grid, visible = pane.grid, VisibleCells(scene, pane)
    draw_margins(painter, scene, pane)
    if not visible.cells.size:
        return []
    looks = cell_looks(visible) if grid.size >= DETAILED else CellLooks({})
    learner = LearnerMarks(visible)
    with moved(painter):
        painter.setClipRect(grid.shown.toAlignedRect(), Qt.ClipOperation.IntersectClip)
        if scene.vector:
            _fill_with_shapes(painter, visible)
        else:
            _fill_with_image(painter, visible)
        draw_trail(painter, visible)
        learner.draw_routes(painter)
        if looks.fields:
            style = CellStyle(grid.size, grid.ratio, scene.colours, visible.numbered, scene.type_scale)
            draw_cells(painter, grid, looks.fields, visible.tiles, style, scene.vector)
        learner.draw_frames(painter)
        draw_agent(painter, visible)
        draw_numbers(painter, visible)
    with moved(painter):
        painter.setClipRect(grid.shown.toAlignedRect().adjusted(-2, -2, 2, 2), Qt.ClipOperation.IntersectClip)
        draw_links(painter, visible)
        draw_on_top(painter, visible)
    return list(legend_entries(visible, looks, learner))


def _fill_with_image(painter: QPainter, visible: VisibleCells) -> None:
    pixels = _quartered(visible) if visible.quartered else visible.fills
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, False)
    painter.drawImage(visible.grid.visible_box, image_of(pixels, opaque=True))
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)


def _quartered(visible: VisibleCells) -> Pixels:
    """Each cell as four triangles, a pixel of the image for each of the painter's."""
    side = round(visible.grid.size)
    down, across = np.mgrid[:side, :side] - (side - 1) / 2
    direction = np.where(abs(across) > abs(down), np.where(across < 0, 0, 2), np.where(down > 0, 1, 3))
    rows, columns = visible.cells.shape
    within_row = (4 * np.arange(columns)[:, None] + direction[:, None, :]).reshape(side, -1)
    return visible.quarters.reshape(rows, -1).take(within_row, axis=1).reshape(rows * side, -1)


def _fill_with_shapes(painter: QPainter, visible: VisibleCells) -> None:
    """Fill each run of one colour with a rectangle that overlaps the next, so that no seams show."""
    grid = visible.grid
    step, corner = grid.size * grid.stride, grid.corner
    lap = min(0.4, step / 3)
    for row, pixels in enumerate(visible.fills.tolist()):
        column = 0
        for pixel, run in groupby(pixels):
            length = len(list(run))
            box = QRectF(corner.x() + column * step, corner.y() + row * step, length * step + lap, step + lap)
            painter.fillRect(box.intersected(grid.shown), QColor.fromRgb(pixel))
            column += length
    if visible.quartered:
        for state, quarters in zip(visible.states, visible.quarters[visible.acting].tolist(), strict=True):
            middle = middle_of(grid.box_of(state))
            for heading, pixel in zip(HEADINGS, quarters, strict=True):
                fill_with(painter, QColor.fromRgb(pixel), pen(QColor.fromRgb(pixel), 0.2))
                side = heading * step / 2
                painter.drawPolygon(polygon(middle, middle + side * (1 + 1j), middle + side * (1 - 1j)))
