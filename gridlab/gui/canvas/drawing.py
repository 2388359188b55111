"""Drawing a scene with any QPainter: on the screen, an image, an SVG or a PDF."""

from itertools import groupby

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from gridlab.gui.canvas.board import DETAILED, Board
from gridlab.gui.canvas.cell_art import HEADINGS, Style, draw_cells
from gridlab.gui.canvas.layout import Plate, lay_out
from gridlab.gui.canvas.margins import draw_margins
from gridlab.gui.canvas.numbers import draw_numbers
from gridlab.gui.canvas.overlays import draw_beneath_numbers, draw_on_top
from gridlab.gui.canvas.pens import fill_with, image_of, pen, polygon
from gridlab.gui.canvas.reading import Reading
from gridlab.gui.canvas.scales import Pixels
from gridlab.gui.canvas.scene import Scene


def draw_scene(painter: QPainter, rect: QRectF, scene: Scene) -> None:
    """Draws within `rect`, over whatever background is there."""
    ratio = 1.0 if scene.vector else painter.deviceTransform().m11()
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    for plate in lay_out(scene, rect, ratio):
        _draw_plate(painter, scene, plate)
    painter.restore()


def _draw_plate(painter: QPainter, scene: Scene, plate: Plate) -> None:
    board, reading = plate.board, Reading(scene, plate)
    draw_margins(painter, scene, plate)
    if not reading.cells.size:
        return
    painter.save()
    painter.setClipRect(board.shown.toAlignedRect(), Qt.ClipOperation.IntersectClip)
    if scene.vector:
        _fill_with_shapes(painter, reading)
    else:
        _fill_with_image(painter, board, _quartered(reading) if reading.quartered else reading.fills, reading)
    if board.size >= DETAILED:
        style = Style(board.size, board.ratio, scene.colours, reading.numbered, scene.type_scale)
        draw_cells(painter, board, reading.looks(), reading.tiles, style, scene.vector)
    draw_beneath_numbers(painter, reading)
    draw_numbers(painter, reading)
    painter.restore()
    painter.save()
    painter.setClipRect(board.shown.toAlignedRect().adjusted(-2, -2, 2, 2), Qt.ClipOperation.IntersectClip)
    draw_on_top(painter, reading)
    painter.restore()


def _fill_with_image(painter: QPainter, board: Board, pixels: Pixels, reading: Reading) -> None:
    rows, columns = reading.cells.shape
    step = board.size * board.stride
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, False)
    target = QRectF(board.corner.x(), board.corner.y(), columns * step, rows * step)
    painter.drawImage(target, image_of(pixels, opaque=True))
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)


def _quartered(reading: Reading) -> Pixels:
    """Each cell as four triangles, a pixel of the image for each of the painter's."""
    side = round(reading.board.size)
    down, across = np.mgrid[:side, :side] - (side - 1) / 2
    direction = np.where(abs(across) > abs(down), np.where(across < 0, 0, 2), np.where(down > 0, 1, 3))
    rows, columns = reading.cells.shape
    within_row = (4 * np.arange(columns)[:, None] + direction[:, None, :]).reshape(side, -1)
    return reading.quarters.reshape(rows, -1).take(within_row, axis=1).reshape(rows * side, -1)


def _fill_with_shapes(painter: QPainter, reading: Reading) -> None:
    """Runs of one colour share a rectangle. Each overlaps the next a little, so that no seams show."""
    board = reading.board
    step, corner = board.size * board.stride, board.corner
    lap = min(0.4, step / 3)
    for row, pixels in enumerate(reading.fills.tolist()):
        column = 0
        for pixel, run in groupby(pixels):
            length = len(list(run))
            box = QRectF(corner.x() + column * step, corner.y() + row * step, length * step + lap, step + lap)
            painter.fillRect(box.intersected(board.shown), QColor.fromRgb(pixel))
            column += length
    if reading.quartered:
        for state, quarters in zip(reading.states, reading.quarters[reading.acting].tolist(), strict=True):
            middle = complex(board.box_of(state).center().x(), board.box_of(state).center().y())
            for heading, pixel in zip(HEADINGS, quarters, strict=True):
                fill_with(painter, QColor.fromRgb(pixel), pen(QColor.fromRgb(pixel), 0.2))
                side = heading * step / 2
                painter.drawPolygon(polygon(middle, middle + side * (1 + 1j), middle + side * (1 - 1j)))
