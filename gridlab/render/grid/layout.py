"""The parts of a picture: one or two grids, what each shows, and their colour bars."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QRectF

from gridlab.render.grid.colour_scales import ColourScale, count_scale, error_scale, value_scale
from gridlab.render.grid.geometry import GridGeometry
from gridlab.render.grid.scene import Camera, Scene, action_kind, is_comparable
from gridlab.render.pins import run_label, world_names
from gridlab.runs.frame import Frame
from gridlab.worlds.base import BaseWorld

LARGEST_FIT = 180
BAR_ROOM = 56
LINE = 16
"""The room for a line of small text: a ruler, a caption or an axis's name."""
LEGEND_ROOM = 22


class PaneContent(NamedTuple):
    """What one grid shows."""

    world: BaseWorld
    frame: Frame | None
    view: str
    """One of the scene's views, or 'amounts' for the signed map of a policy."""
    caption: str = ""


@dataclass(frozen=True)
class GridPane:
    """One grid of a picture, in its place, with its colour scale and bar."""

    content: PaneContent
    grid: GridGeometry
    scale: ColourScale | None
    bar: QRectF | None
    fitted_size: float


def lay_out(scene: Scene, rect: QRectF, ratio: float = 1.0) -> list[GridPane]:
    """Place a scene's grids. Two stand side by side, unless stacking lets them be much larger."""
    contents = contents_of(scene)
    count, px = len(contents), scene.type_scale
    shared = len({content.view for content in contents}) == 1
    left, top, bottom = margins_of(scene, captioned=count > 1)
    height = rect.height() - (LEGEND_ROOM * scene.legend_lines * px if scene.show_legend else 0)
    bar_room = BAR_ROOM * px if scene.show_bar else 0
    right = 8 * px if count > 1 else bar_room or 2
    width = rect.width() - (bar_room - right if count > 1 else 0)
    rows, columns = (max(content.world.shape[axis] for content in contents) for axis in (0, 1))

    def room(across: int, down: int) -> tuple[float, float]:
        return max(8.0, width / across - left - right), max(8.0, height / down - top - bottom)

    def fit(across: int, down: int) -> float:
        wide, high = room(across, down)
        return min(wide / columns, high / rows, LARGEST_FIT * px)

    across, down = (1, count) if shared and fit(1, count) > 1.2 * fit(count, 1) else (count, 1)
    fitted = fit(across, down)
    zoomed = scene.camera is not None and scene.camera.size > fitted
    camera = scene.camera if scene.camera and zoomed else Camera(fitted, 0, 0)
    wide, high = room(across, down)
    if count > 1:  # keep the pair together
        wide, high = min(wide, columns * camera.size), min(high, rows * camera.size)
    pitch_x, pitch_y = left + wide + right, top + high + bottom
    x = rect.left() + (width - across * pitch_x) / 2 + left
    y = rect.top() + (height - down * pitch_y) / 2 + top
    areas = [QRectF(x + i % across * pitch_x, y + i // across * pitch_y, wide, high) for i in range(count)]
    grids = [
        GridGeometry.place(each.world.shape, area, camera, ratio, each.world.rows_rise)
        for each, area in zip(contents, areas, strict=True)
    ]

    panes = []
    for content, grid in zip(contents, grids, strict=True):
        scale = scale_of(scene, contents if shared else [content])
        has_bar = scene.show_bar and scale is not None and grid is grids[-1]
        beside = grid.shown.united(grids[0].shown) if shared else grid.shown
        panes.append(GridPane(content, grid, scale, _bar(beside, rect, px) if has_bar else None, fitted))
    return panes


def has_named_axes(world: BaseWorld) -> bool:
    return world.axis_labels != BaseWorld.axis_labels


def contents_of(scene: Scene) -> list[PaneContent]:
    world, frame = scene.world, scene.frame
    if scene.view == "layout":
        return [PaneContent(world, None, "layout")]
    if frame and not is_comparable(world, frame.world):
        frame = None
    amounts = action_kind(world) == "amounts"
    view = "amounts" if amounts and scene.view == "q" else scene.view
    if scene.beside:
        other, caption = scene.beside
        own_caption = run_label(frame) if frame else "This run"
        own_caption, caption = (
            " · ".join(filter(None, [differences, run]))
            for differences, run in zip(
                world_names([world, other.world]), (own_caption, caption), strict=True
            )
        )
        return [PaneContent(world, frame, view, own_caption), PaneContent(other.world, other, view, caption)]
    if amounts and view == "values" and scene.show_arrows:
        return [
            PaneContent(world, frame, "amounts", "Policy: cars moved"),
            PaneContent(world, frame, view, "Values"),
        ]
    return [PaneContent(world, frame, view)]


def margins_of(scene: Scene, captioned: bool = False) -> tuple[float, float, float]:
    """The margins of a grid: left, top and bottom. The columns' ruler is on the side of row 0."""
    row_name, column_name = (has_named_axes(scene.world) and bool(name) for name in scene.world.axis_labels)
    left = across = 2
    if scene.show_rulers:
        left = 9 + 7 * len(str(scene.world.shape[0] - 1)) + (LINE if row_name else 0)
        across = 2 * LINE if column_name else LINE
    top, bottom = (5, across) if scene.world.rows_rise else (max(5, across), 2)
    px = scene.type_scale
    return left * px, (top + LINE + 4 if captioned else top) * px, bottom * px


def _bar(grid: QRectF, rect: QRectF, px: float) -> QRectF:
    height = max(grid.height() - 8 * px, min(64 * px, rect.height() - 16 * px))
    return QRectF(round(grid.right() + 9 * px), grid.center().y() - height / 2, 8 * px, height)


def scale_of(scene: Scene, contents: list[PaneContent]) -> ColourScale | None:
    frames, view = [content.frame for content in contents if content.frame], contents[0].view
    if not frames:
        return None
    low, high = scene.value_range or (
        min(frame.value_range[0] for frame in frames),
        max(frame.value_range[1] for frame in frames),
    )
    if view == "amounts":
        most = max(abs(int(action)) for frame in frames for action in frame.mdp.actions)
        return ColourScale(-most, most, scene.colours.values, (-most, most), whole=True)
    if view == "error":
        measured = any(frame.truth is not None for frame in frames)
        return error_scale(max(-low, high), scene.colours) if measured else None
    if view == "visits":
        counts = [np.max(visits) for frame in frames if (visits := frame.algorithm.visits) is not None]
        return count_scale(float(max(counts)), scene.colours) if counts else None
    return value_scale(low, high, scene.colours, frames[0].truth)
