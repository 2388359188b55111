"""Where a grid lies in the picture, and which of its cells are in view."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from gridlab.mdp import Cell, States, on_grid
from gridlab.render.grid.scene import Camera

DETAILED = 8
"""The least cell size, in pixels, with an outline, marks and arrows. A smaller cell is only a colour."""
NUMBERED = 34
"""The least cell size with room for a number."""
ANNOTATED = 52
"""The least cell size with room for a second line under the number."""


@dataclass(frozen=True)
class GridGeometry:
    shape: Cell
    area: QRectF
    """The room that the grid may take."""
    left: float
    top: float
    size: float
    """The side of a cell."""
    ratio: float
    """Device pixels for each of the painter's."""
    rows_rise: bool = False
    """Whether row 0 is at the bottom."""

    @classmethod
    def place(
        cls, shape: Cell, area: QRectF, camera: Camera, ratio: float, rows_rise: bool
    ) -> "GridGeometry":
        """Place a grid, centred where it fits. Detailed cells begin and end on whole device pixels."""
        size = camera.size
        if size >= DETAILED:
            size = max(math.floor(size * ratio + 1e-6), math.ceil(DETAILED * ratio)) / ratio

        def edge(start: float, room: float, cells: int, middle: float) -> float:
            spare = room - cells * size
            offset = spare / 2 if spare >= 0 else min(0, max(spare, room / 2 - middle * size))
            return round((start + offset) * ratio) / ratio

        left = edge(area.left(), area.width(), shape[1], camera.column)
        top = edge(area.top(), area.height(), shape[0], camera.row)
        return cls(shape, area, left, top, size, ratio, rows_rise)

    @property
    def camera(self) -> Camera:
        """The view as it really is, after it was kept within the grid."""
        return Camera(self.size, *self.point(self.area.center()))

    @cached_property
    def shown(self) -> QRectF:
        whole = QRectF(self.left, self.top, self.shape[1] * self.size, self.shape[0] * self.size)
        return whole.intersected(self.area.adjusted(-0.5, -0.5, 0.5, 0.5))

    @cached_property
    def visible(self) -> tuple[slice, slice]:
        """The rows and columns in view, from the top left: a sample, where cells are smaller than pixels."""
        first, last = self.point(self.shown.topLeft()), self.point(self.shown.bottomRight())
        rows, columns = (
            slice(max(0, math.floor(low + 1e-6)), min(count, math.ceil(high - 1e-6)), self.stride)
            for low, high, count in zip(first, last, self.shape, strict=True)
        )
        if self.rows_rise:
            stop = self._flipped(rows.stop)
            rows = slice(self._flipped(rows.start), stop if stop >= 0 else None, -rows.step)
        return rows, columns

    @cached_property
    def ranges(self) -> tuple[range, range]:
        """The numbers of the visible rows and columns."""
        return range(self.shape[0])[self.visible[0]], range(self.shape[1])[self.visible[1]]

    @property
    def stride(self) -> int:
        return max(1, math.ceil(0.9 / self.size))

    @cached_property
    def states(self) -> States:
        """[row, column]: the state of each visible cell."""
        rows, columns = (np.arange(part.start, part.stop, part.step) for part in self.ranges)
        return np.asarray(rows[:, None] * self.shape[1] + columns)

    @property
    def corner(self) -> QPointF:
        """The top left of the first visible cell."""
        return self.box((self.visible[0].start, self.visible[1].start)).topLeft()

    @property
    def visible_box(self) -> QRectF:
        """The rectangle that an image of the visible cells covers."""
        rows, columns = map(len, self.ranges)
        step = self.size * self.stride
        return QRectF(self.corner.x(), self.corner.y(), columns * step, rows * step)

    def point(self, position: QPointF) -> tuple[float, float]:
        """How many cells a point is below the grid's top, and to the right of its left edge."""
        return (position.y() - self.top) / self.size, (position.x() - self.left) / self.size

    def cell_at(self, position: QPointF) -> Cell:
        """The cell under a point, which may be off the map."""
        row, column = self.point(position)
        return self._flipped(math.floor(row)), math.floor(column)

    def holds(self, cell: Cell) -> bool:
        return on_grid(cell, self.shape)

    def box(self, cell: Cell) -> QRectF:
        top = self.top + self._flipped(cell[0]) * self.size
        return QRectF(self.left + cell[1] * self.size, top, self.size, self.size)

    def box_of(self, state: int) -> QRectF:
        return self.box(divmod(int(state), self.shape[1]))

    def _flipped(self, row: int) -> int:
        """A row's place from the top, or the row at such a place."""
        return self.shape[0] - 1 - row if self.rows_rise else row
