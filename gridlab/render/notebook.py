"""The figures of worlds, results and runs in a notebook, and a Gymnasium environment's frames."""

from base64 import b64encode
from dataclasses import replace
from html import escape
from io import BytesIO
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QRectF

from gridlab.drawable import MimeBundle
from gridlab.render.colours import LIGHT
from gridlab.render.drawing import draw_scene
from gridlab.render.export.figure import Figure
from gridlab.render.export.formats import pillow_image
from gridlab.render.export.world_figure import room_for, world_figure
from gridlab.render.grid.layout import lay_out
from gridlab.render.grid.scene import AgentMark, ListOrder, Scene
from gridlab.render.table.drawing import wanted_room
from gridlab.worlds.base import BaseWorld
from gridlab.worlds.table import TableWorld

if TYPE_CHECKING:
    from gridlab.runs.result import Result
    from gridlab.runs.run import Run

_SHOWN_SCALE = 0.7
"""Figures are sized for slides. A page shows them smaller, with twice the pixels for sharp screens."""
_WIDEST = 900
_FRAME_CELL, _FRAME_SIDE = 64, 1024
_ROWS_ABOVE = 10


def bundle(figure: Figure, caption: str) -> MimeBundle:
    """A figure as a PNG and, if it has a caption, also as HTML."""
    scale = min(_SHOWN_SCALE, _WIDEST / figure.bounds.width())
    width, file = round(scale * figure.bounds.width()), BytesIO()
    pillow_image(figure.pixels(2 * scale)).save(file, "PNG")
    png = b64encode(file.getvalue()).decode()
    data = {"image/png": png}
    if caption:
        data["text/html"] = (
            f'<img src="data:image/png;base64,{png}" width="{width}" alt="{escape(figure.title)}">'
            f'<pre style="white-space: pre-wrap">{escape(caption)}</pre>'
        )
    return data, {"image/png": {"width": width}}


def draw_world(world: BaseWorld) -> Figure:
    return world_figure(Scene(world, view="layout")).headed(world.title)


def draw_result(result: "Result") -> Figure:
    return world_figure(Scene(result.world, result.frame())).headed(result.world.title)


def draw_run(run: "Run") -> Figure:
    title = ": ".join(filter(None, [run.world.title, run.spec.label]))
    return world_figure(Scene(run.world, run.frame())).headed(title)


def agent_pixels(world: BaseWorld, state: int | None) -> NDArray[np.uint8]:
    """[y, x, RGB]: the bare world, with the agent on a state. All have the same size."""
    agent = None if state is None else AgentMark(state)
    scene = Scene(world, view="layout", agent=agent, show_rulers=False, show_bar=False, show_legend=False)
    if isinstance(world, TableWorld):
        scene = replace(scene, listed=ListOrder(top=max(0, (state or 0) - _ROWS_ABOVE)))
        room = bounds = QRectF(wanted_room(scene).toRect())
    else:
        room = room_for(scene, max(1, min(_FRAME_CELL, _FRAME_SIDE // max(world.shape))))
        bounds = QRectF(lay_out(scene, room)[0].grid.shown.toRect())
    figure = Figure(bounds, LIGHT, lambda painter, vector: draw_scene(painter, room, scene))
    return np.array(pillow_image(figure.pixels()))
