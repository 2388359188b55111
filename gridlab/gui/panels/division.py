"""Dividing an area between the grid and its neighbours, so that the cells are as large as they can be."""

from bisect import bisect_left
from collections.abc import Callable, Mapping
from typing import Literal, NamedTuple

from PySide6.QtCore import QRect, QSize

Edge = Literal["right", "bottom"]
CellSize = Callable[[QSize], float]
"""The size of a cell on a canvas of a size."""

_LEAST_PLOTS: dict[Edge, int] = {"right": 300, "bottom": 190}
_LEAST_PLOT: dict[Edge, int] = {"right": 300, "bottom": 170}
"""The least room for plots where the side panel shares the area, and so only one of them shows."""
_SIDE_WIDTH = 304
_MOST_PLOTS, _MOST_SIDE = 0.5, 0.7
"""Room that the grid can't use goes to the plots or the side panel, until they have this share of it all."""
_WORTH_A_ROW = 1.2
"""The side panel gives up the full height, and goes below the grid, only for cells this much larger."""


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
        beside = _with_plots(rest, cell, shares, _LEAST_PLOT) if plots else Division(rest, QRect(), "right")
        beside = beside._replace(side=column)
        grid, row = _cut(area, "bottom", _thickest(area, "bottom", side_height, _MOST_SIDE, cell))
        below = Division(grid, QRect(), "bottom", row)
        if plots:
            left, right = _cut(row, "right", _SIDE_WIDTH)
            below = Division(grid, left, "bottom", right)
        return below if cell(below.grid.size()) > _WORTH_A_ROW * cell(beside.grid.size()) else beside
    return _with_plots(area, cell, shares, _LEAST_PLOTS) if plots else Division(area, QRect(), "right")


def _with_plots(
    area: QRect, cell: CellSize, shares: Mapping[Edge, float], least: Mapping[Edge, int]
) -> Division:
    edge = max(least, key=lambda edge: cell(_cut(area, edge, least[edge])[0].size()))
    if edge in shares:
        thickness = round(shares[edge] * _extent(area, edge))
    else:
        thickness = _thickest(area, edge, min(least[edge], _extent(area, edge) // 2), _MOST_PLOTS, cell)
    return Division(*_cut(area, edge, thickness), edge)


def _extent(area: QRect, edge: Edge) -> int:
    return area.width() if edge == "right" else area.height()


def _cut(area: QRect, edge: Edge, thickness: int) -> tuple[QRect, QRect]:
    """What is left of an area without a strip along an edge, and the strip."""
    rest = max(0, _extent(area, edge) - thickness)
    if edge == "right":
        return area.adjusted(0, 0, rest - area.width(), 0), area.adjusted(rest, 0, 0, 0)
    return area.adjusted(0, 0, 0, rest - area.height()), area.adjusted(0, rest, 0, 0)


def _thickest(area: QRect, edge: Edge, least: int, most_share: float, cell: CellSize) -> int:
    """The thickest strip that leaves the cells as large as one of `least` does."""

    def size(thickness: int) -> float:
        return cell(_cut(area, edge, thickness)[0].size())

    best, thicker = size(least), range(least + 1, int(most_share * _extent(area, edge)))
    return least + bisect_left(thicker, True, key=lambda thickness: size(thickness) < best)
