"""Drawing a scene of any world with any QPainter: on the screen, an image, an SVG or a PDF."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from gridlab.render.grid.drawing import draw_grids
from gridlab.render.grid.layout import lay_out
from gridlab.render.grid.scene import Scene
from gridlab.render.table.forms import form_of
from gridlab.runs.earlier_values import earlier_values
from gridlab.worlds.table import TableWorld

_USUAL_CELL = 90
_MOST_USEFUL = 1.3
"""A table's picture gains nothing from more than this many times the room that it wants."""


def draw_scene(painter: QPainter, rect: QRectF, scene: Scene) -> None:
    """Draw a scene within `rect`, over whatever background is there."""
    if isinstance(scene.world, TableWorld):
        from gridlab.render.table.drawing import draw_table

        draw_table(painter, rect, scene)
    else:
        draw_grids(painter, rect, scene)


def drawn_size(scene: Scene, rect: QRectF) -> float:
    """How large a scene comes out in a room, to compare with other rooms. For a grid, a cell's side."""
    if isinstance(scene.world, TableWorld):
        from gridlab.render.table.drawing import enlargement

        return min(enlargement(scene, rect), _MOST_USEFUL * scene.type_scale)
    return lay_out(scene, rect)[0].fitted_size


def picture_shape(scene: Scene) -> tuple[float, float]:
    """The height and width of one run's picture, in cells. A table's is given in cells of a usual size."""
    if isinstance(scene.world, TableWorld):
        from gridlab.render.table.drawing import pane_size

        size = pane_size(scene) / _USUAL_CELL
        return size.imag, size.real
    return scene.world.shape


def with_history(scene: Scene, progress: Callable[[float], None] = lambda share: None) -> Scene:
    """The scene with its run's earlier values, if it draws them. Replaying the run for them is slow."""
    if scene.frame and isinstance(scene.world, TableWorld) and form_of(scene) == "charts":
        return replace(scene, history=earlier_values(scene.frame, progress))
    return scene
