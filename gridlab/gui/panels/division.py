"""Dividing an area between the grid and its neighbours, so that the cells are as large as they can be."""

from bisect import bisect_left
from collections.abc import Callable, Mapping
from typing import Literal, NamedTuple

from PySide6.QtCore import QRect, QSize

Edge = Literal["right", "bottom"]
CellSize = Callable[[QSize], float]
"""The size of a cell on a canvas of a size."""

_LEAST_PLOTS: dict[Edge, int] = {"right": 300, "bottom": 190}
_SIDE_WIDTH = 304
_MOST_SHARE = 0.5
"""Room that the grid can't use goes to its neighbours, until they have this share of the area."""


class Division(NamedTuple):
    grid: QRect
    plots: QRect
    edge: Edge
    """The edge of the grid where the plots are."""
    side: QRect = QRect()


def divide(
    area: QRect, cell: CellSize, shares: Mapping[Edge, float], *, plots: bool, side_height: int = 0
) -> Division:
    """Place the grid, any plots and any side panel.

    `shares` are what the user has given the plots. `side_height` is the side panel's least, or 0 for none.
    """
    if side_height:
        rest, column = _cut(area, "right", _SIDE_WIDTH)
        beside = divide(rest, cell, shares, plots=plots)._replace(side=column)
        grid, row = _cut(area, "bottom", _thickest(area, "bottom", side_height, cell))
        below = Division(grid, QRect(), "bottom", row)
        if plots:
            left, right = _cut(row, "right", _SIDE_WIDTH)
            below = Division(grid, left, "bottom", right)
        return max(beside, below, key=lambda each: cell(each.grid.size()))
    if not plots:
        return Division(area, QRect(), "right")
    edge = max(_LEAST_PLOTS, key=lambda edge: cell(_cut(area, edge, _LEAST_PLOTS[edge])[0].size()))
    if edge in shares:
        thickness = round(shares[edge] * _extent(area, edge))
    else:
        thickness = _thickest(area, edge, min(_LEAST_PLOTS[edge], _extent(area, edge) // 2), cell)
    return Division(*_cut(area, edge, thickness), edge)


def _extent(area: QRect, edge: Edge) -> int:
    return area.width() if edge == "right" else area.height()


def _cut(area: QRect, edge: Edge, thickness: int) -> tuple[QRect, QRect]:
    """What is left of an area without a strip along an edge, and the strip."""
    rest = max(0, _extent(area, edge) - thickness)
    if edge == "right":
        return area.adjusted(0, 0, rest - area.width(), 0), area.adjusted(rest, 0, 0, 0)
    return area.adjusted(0, 0, 0, rest - area.height()), area.adjusted(0, rest, 0, 0)


def _thickest(area: QRect, edge: Edge, least: int, cell: CellSize) -> int:
    """The thickest strip that leaves the cells as large as one of `least` does."""

    def size(thickness: int) -> float:
        return cell(_cut(area, edge, thickness)[0].size())

    best, thicker = size(least), range(least + 1, int(_MOST_SHARE * _extent(area, edge)))
    return least + bisect_left(thicker, True, key=lambda thickness: size(thickness) < best)
