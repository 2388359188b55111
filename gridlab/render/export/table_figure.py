"""A table world as a figure: at one moment, or at several in a strip."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from gridlab.render.drawing import draw_scene
from gridlab.render.export.figure import Figure
from gridlab.render.grid.scene import Scene
from gridlab.render.table.drawing import wanted_room
from gridlab.render.table.forms import form_of
from gridlab.render.text import BOLD, write
from gridlab.runs.frame import Frame

_SLIDE_TYPE, _SLIDE_SHAPE = 1.3, 16 / 9
_LEAST = 600, 300
_ROOMIER = 1.15
_CAPTION, _GAP = 44, 16


def table_room(scene: Scene) -> tuple[Scene, QRectF]:
    """The scene as a figure shows it, whole, and its room."""
    scene = replace(scene, camera=None, type_scale=_SLIDE_TYPE, legend_lines=2)
    room = wanted_room(scene)
    if form_of(scene) == "diagram":
        room.setWidth(max(_ROOMIER * room.width(), _LEAST[0] * _SLIDE_TYPE))
        room.setHeight(max(_ROOMIER * room.height(), _LEAST[1] * _SLIDE_TYPE))
    return scene, QRectF(room.toAlignedRect())


def table_strip(
    scene: Scene, moments: Sequence[tuple[Frame, str, str]], progress: Callable[[float], None]
) -> Figure:
    """Frames, each under its caption and remark, in rows that suit a slide."""
    lows, highs = zip(*(frame.value_range for frame, _, _ in moments), strict=True)
    scene = replace(scene, value_range=(min(lows), max(highs)), show_legend=False, show_bar=False)
    room = wanted_room(scene)
    width, height = room.width() + _GAP, room.height() + _CAPTION

    def misfit(across: int) -> float:
        down = math.ceil(len(moments) / across)
        return abs(math.log(across * width / (down * height) / _SLIDE_SHAPE)) + 0.3 * (-len(moments) % across)

    across = min(range(1, len(moments) + 1), key=misfit)

    def paint(painter: QPainter, vector: bool) -> None:
        for index, (frame, caption, remark) in enumerate(moments):
            progress(index / len(moments))
            box = room.translated(index % across * width, index // across * height + _CAPTION)
            draw_scene(painter, box, replace(scene, frame=frame))
            at = complex(box.center().x(), box.top() - 10)
            write(painter, caption, at, 17, scene.colours.text, weight=BOLD)
            write(painter, remark, at - 19j, 12, scene.colours.muted)

    bounds = QRectF(0, 0, across * width, math.ceil(len(moments) / across) * height)
    return Figure(QRectF(bounds.toAlignedRect()), scene.colours, paint, scene.world.title, 1.3).cropped()
