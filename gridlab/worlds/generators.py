"""Seeded random worlds of any size. Each has a path from its start to its goal."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gridlab.errors import InputError, unknown
from gridlab.mdp import Bools, Cell, States
from gridlab.options import Option, defaults, parse_options
from gridlab.worlds.rows import MAX_CELLS, check_size
from gridlab.worlds.rules import RULE_OPTIONS
from gridlab.worlds.tiles import BUILT_IN
from gridlab.worlds.world import World

Cells = NDArray[np.uint8]
_FLOOR, _WALL, _START, _GOAL, _HOLE = ([tile.symbol for tile in BUILT_IN].index(symbol) for symbol in ".#SGH")


@dataclass(frozen=True)
class WorldGenerator:
    """One kind of random world, with the options that shape it and the rules that suit it."""

    label: str
    options: tuple[Option, ...]
    paint: Callable[..., Cells]
    """From a shape, a random stream and the generator's own options, to the cells."""
    rules: dict[str, float]

    def make(self, **options: object) -> World:
        chosen = defaults(self.options) | parse_options(self.options, options, "option")
        rows, columns, seed = (chosen.pop(name) for name in ("rows", "columns", "seed"))
        check_size(rows, columns)
        if max(rows, columns) < 3:
            raise InputError(f"{rows}×{columns} is too small: rows or columns must be at least 3")
        cells = self.paint((rows, columns), np.random.default_rng(seed), **chosen)
        title = f"{self.label} {rows}×{columns}, seed {seed}"
        return World(cells=cells, title=title).with_rules(**self.rules)


def _lake(shape: Cell, random: "np.random.Generator", holes: float) -> Cells:
    cells = np.where(random.random(shape) < holes, _HOLE, _FLOOR).astype(np.uint8)
    downward = random.permutation(np.repeat([True, False], [shape[0] - 1, shape[1] - 1]))
    cells[np.cumsum(downward), np.cumsum(~downward)] = _FLOOR
    cells[0, 0], cells[-1, -1] = _START, _GOAL
    return cells


def _maze(shape: Cell, random: "np.random.Generator", loops: float) -> Cells:
    return _rooms(shape, random, 1, loops)


def _rooms(shape: Cell, random: "np.random.Generator", room: int, loops: float) -> Cells:
    """A lattice of rooms, with doors along a random spanning tree and in a share of the other walls."""
    (tops, heights), (lefts, widths) = (_spans(length, room) for length in shape)
    cells = np.full(shape, _FLOOR, np.uint8)
    cells[tops[1:] - 1] = cells[:, lefts[1:] - 1] = _WALL

    rooms = np.arange(len(tops) * len(lefts)).reshape(len(tops), len(lefts))
    first = np.concatenate([rooms[:, :-1].ravel(), rooms[:-1].ravel()])
    second = np.concatenate([rooms[:, 1:].ravel(), rooms[1:].ravel()])
    order = random.permutation(len(first))
    first, second = first[order], second[order]
    opened = _spanning_tree(first, second, rooms.size) | (random.random(len(first)) < loops)

    row, column = np.divmod(second[opened], len(lefts))
    above = first[opened] // len(lefts) < row
    door_rows = tops[row] + np.where(above, -1, random.integers(heights[row]))
    door_columns = lefts[column] + np.where(above, random.integers(widths[column]), -1)
    cells[door_rows, door_columns] = _FLOOR
    cells[0, 0], cells[-1, -1] = _START, _GOAL
    return cells


def _spans(length: int, room: int) -> tuple[States, States]:
    """Where each room begins along one side, and its size. Rooms share out what is left over."""
    edges = np.linspace(0, length + 1, max(1, (length + 1) // (room + 1)) + 1).round().astype(np.int64)
    return edges[:-1], np.diff(edges) - 1


def _spanning_tree(first: States, second: States, nodes: int) -> Bools:
    """Which edges join all nodes without a loop, preferring early ones (Borůvka's algorithm)."""
    chosen = np.zeros(len(first), np.bool_)
    edges = np.arange(len(first))
    while len(edges):
        earliest = np.full(nodes, len(edges))
        for ends in (first, second):
            np.minimum.at(earliest, ends, np.arange(len(edges)))
        chosen[edges[earliest]] = True
        own = np.arange(nodes)
        parent = first[earliest] + second[earliest] - own
        parent = np.where((parent[parent] == own) & (own < parent), own, parent)
        while (parent != (grandparent := parent[parent])).any():
            parent = grandparent
        numbers = np.cumsum(parent == own) - 1
        first, second, nodes = numbers[parent[first]], numbers[parent[second]], numbers[-1] + 1
        apart = first != second
        first, second, edges = first[apart], second[apart], edges[apart]
    return chosen


def _common(side: int) -> tuple[Option, ...]:
    return (
        Option("rows", "Rows", "integer", side, "The height of the world.", 1, MAX_CELLS),
        Option("columns", "Columns", "integer", side, "The width of the world.", 1, MAX_CELLS),
        Option("seed", "Seed", "integer", 0, "The same seed gives the same world.", 0, 2**31 - 1),
    )


def _loops(default: float) -> Option:
    return Option("loops", "Extra doors", "number", default, "The share of other walls that are open.", 0, 1)


_HOLES = Option("holes", "Holes", "number", 0.1, "The share of cells that are holes.", 0, 1)
_ROOM = Option("room", "Room size", "integer", 5, "The least width and height of a room.", 1, MAX_CELLS)

GENERATORS = {
    "lake": WorldGenerator("Lake", (*_common(12), _HOLES), _lake, {"success": 1 / 3, "gamma": 0.99}),
    "maze": WorldGenerator("Maze", (*_common(15), _loops(0.0)), _maze, {"step_reward": -1, "gamma": 1}),
    "rooms": WorldGenerator(
        "Rooms", (*_common(17), _ROOM, _loops(0.5)), _rooms, {"success": 0.8, "gamma": 0.99}
    ),
}
GENERATOR_OPTIONS = {option.name: option for each in GENERATORS.values() for option in each.options}
"""Every option that some generator takes."""


def new(kind: str, size: int | str | Cell | None = None, **options: object) -> World:
    """A random "lake", "maze" or "rooms". `size` is a side, or rows and columns such as (6, 8) or "6x8".

    The keywords are `seed`, the generator's own options and any rules.
    """
    if kind not in GENERATORS:
        raise unknown("kind of world", kind, GENERATORS)
    rules = {rule.name: options.pop(rule.name) for rule in RULE_OPTIONS if rule.name in options}
    if size is not None:
        sides = size if isinstance(size, tuple | list) else re.split("[x×,]", str(size).lower())
        if len(sides) not in (1, 2):
            raise InputError(f"size must be a side, or rows and columns such as 6x8, not {size!r:.60}")
        options = {"rows": sides[0], "columns": sides[-1]} | options
    return GENERATORS[kind].make(**options).with_rules(**rules)
