"""An answer's values and best actions as lines of text."""

from itertools import compress

import numpy as np

from gridlab.mdp import ARROWS, Bools, Cell, Floats
from gridlab.numerals import number
from gridlab.printing import spelled_out
from gridlab.worlds.base import BaseWorld
from gridlab.worlds.table import in_columns
from gridlab.worlds.world import World

_MOST_PRINTED = 30
_MOST_LISTED = 120


def answer_lines(world: BaseWorld, values: Floats, best: Bools) -> list[str]:
    """Two grids, or for a table world a list, from [row, column] values and [row, column, action] ties."""
    return (_list_lines if world.mdp.names else _grid_lines)(world, values, best)


def _list_lines(world: BaseWorld, values: Floats, best: Bools) -> list[str]:
    states = world.mdp.names
    rows = [
        (name, number(value), ", ".join(compress(world.actions, ties)) or "·")
        for name, value, ties in zip(states[:_MOST_LISTED], values[0], best[0], strict=False)
    ]
    more = [f"… and {len(states) - _MOST_LISTED:,} more"] if len(states) > _MOST_LISTED else []
    return [*in_columns([("State", "Value", "Best actions"), *rows]), *more]


def _grid_lines(world: BaseWorld, values: Floats, best: Bools) -> list[str]:
    def symbol(cell: Cell) -> str:
        return world.tile_at(cell).symbol if isinstance(world, World) else "·"

    def value(cell: Cell) -> str:
        return symbol(cell) if np.isnan(values[cell]) else number(values[cell])

    def arrows(cell: Cell) -> str:
        joint = "" if world.actions[0] in ARROWS else ","
        names = compress(world.actions, best[cell])
        return joint.join(ARROWS.get(name, name) for name in names) or symbol(cell)

    rows, columns = (min(size, _MOST_PRINTED) for size in world.shape)
    corner = "" if (rows, columns) == world.shape else f" (the top left {rows}×{columns} cells)"
    numbers, actions = (
        _aligned([[spelled_out(text((row, column))) for column in range(columns)] for row in range(rows)])
        for text in (value, arrows)
    )
    return [f"Values{corner}", *numbers, "", f"Best actions{corner}", *actions]


def _aligned(grid: list[list[str]]) -> list[str]:
    width = max(len(text) for row in grid for text in row)
    return ["  ".join(text.rjust(width) for text in row) for row in grid]
