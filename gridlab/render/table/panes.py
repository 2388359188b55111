"""The one or two runs that a table's picture shows, each with its room and what its frame says."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QRectF

from gridlab.mdp import Floats, States
from gridlab.render.grid.colour_scales import ColourScale
from gridlab.render.grid.geometry import GridGeometry
from gridlab.render.grid.layout import (
    BAR_ROOM,
    LEGEND_ROOM,
    LINE,
    GridPane,
    PaneContent,
    contents_of,
    scale_of,
)
from gridlab.render.grid.scene import Scene
from gridlab.render.grid.visible_cells import VisibleCells
from gridlab.worlds.table import TableWorld

_ROOMY_CELL = 100


class TablePane:
    """One run's part of the picture. `cells` has its numbers and marks, as of a grid with one row."""

    def __init__(self, scene: Scene, content: PaneContent, room: QRectF, scale: ColourScale | None) -> None:
        assert isinstance(content.world, TableWorld)
        self.scene, self.room, self.scale = scene, room, scale
        self.world, self.frame, self.view, self.caption = content.world, *content[1:]
        whole = QRectF(0, 0, self.world.shape[1] * _ROOMY_CELL, _ROOMY_CELL)
        row = GridGeometry(self.world.shape, whole, 0, 0, _ROOMY_CELL, 1)
        self.cells = VisibleCells(scene, GridPane(content, row, scale, None, _ROOMY_CELL))

    @property
    def numbers(self) -> Floats | None:
        """[state]: the number that colours it."""
        return None if self.cells.numbers is None else self.cells.numbers[0]

    @property
    def policy_name(self) -> str:
        return "greedy" if self.cells.shows_greedy else "policy"

    def chances(self, states: States) -> Floats:
        """[state, action]: the policy as it is drawn. It is 0 where no action is taken."""
        chances = self.cells.chances_in(states) * self.cells.acting[0, states, None]
        return np.asarray(chances / np.maximum(chances.sum(axis=1, keepdims=True), 1e-300))

    def wrong(self, states: States) -> NDArray[Any]:
        """[state, action]: in the Error view, whether the policy takes it though it is not optimal."""
        if self.view != "error" or not (self.frame and self.frame.optimum):
            return np.zeros((len(states), len(self.world.actions)), np.bool_)
        return np.asarray(~self.frame.optimum.best(states) & (self.chances(states) > 0))

    @cached_property
    def successors(self) -> frozenset[int]:
        """Where the selected state leads, unless that shows already as what a backup read."""
        cells = self.cells
        return self.scene.highlighted if cells.is_own and cells.selected != cells.backed_up else frozenset()


def rooms_of(scene: Scene, rect: QRectF, count: int, *, with_bar: bool, stacked: bool) -> list[QRectF]:
    """The rooms of the panes, clear of their captions, the colour bar and the legend."""
    px = scene.type_scale
    width = rect.width() - (BAR_ROOM * px if with_bar else 0)
    height = rect.height() - (LEGEND_ROOM * scene.legend_lines * px if scene.show_legend else 0)
    across, down = (1, count) if stacked else (count, 1)
    width, height, caption = width / across, height / down, (LINE + 6) * px if count > 1 else 0
    return [
        QRectF(
            rect.left() + index % across * width,
            rect.top() + index // across * height + caption,
            max(width, 20),
            max(height - caption, 20),
        )
        for index in range(count)
    ]


def panes_of(scene: Scene, rooms: list[QRectF]) -> list[TablePane]:
    contents = contents_of(scene)
    scale = scale_of(scene, contents)
    return [TablePane(scene, each, room, scale) for each, room in zip(contents, rooms, strict=True)]
