"""A lesson step's world, written as its changes to the file's own world or to a bundled one."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from gridlab.algorithms.catalogue import DEFAULT
from gridlab.errors import InputError, unknown, within
from gridlab.formats.loading import BUNDLED, bundled_titles, load_draft
from gridlab.formats.toml_text import Table, table_in
from gridlab.formats.world_table import world_from_table, world_table
from gridlab.mdp import Cell
from gridlab.options import Option
from gridlab.worlds.base import BaseWorld
from gridlab.worlds.table import TableWorld
from gridlab.worlds.world import World

_REBUILDING_KEYS = ("map", "policy", "tiles", "table", "car_rental", "gambler")
WORLD_KEYS = ("world", *_REBUILDING_KEYS, "paint", "rules", "run")
_MOST_PAINTED = 12
"""With more cells changed than this, the whole map is written."""
_PLANNED_IN_STEPS = ("cliff-walking", "windy-gridworld", "dyna-maze")
"""These open on a learner, but in the lesson format a step that names no algorithm means value iteration."""
_CELL = Option("cell", "", "pair", (), "")


def step_world(step: Mapping[str, Any], own: BaseWorld) -> BaseWorld:
    """The world that a step's keys describe, with its `run`. It has no steps of its own."""
    world = _named_world(step["world"]) if "world" in step else own
    world = replace(world, steps=(), source="")
    if changes := {key: step[key] for key in _REBUILDING_KEYS if key in step}:
        table = world_table(world)
        if "map" in changes:
            table.pop("policy", None)
        world = world_from_table(_merged(table, changes))
    if "paint" in step:
        with within("paint"):
            world = _painted(world, table_in(step, "paint"))
    with within("rules"):
        world = world.with_rules(**table_in(step, "rules"))
    run = table_in(step, "run")
    return replace(world, run=run if "algorithm" in run else {**world.run, **run})


def world_keys(world: BaseWorld, own: BaseWorld) -> Table:
    """The shortest keys from which `step_world` makes this world again."""
    whole = _bare_table(world)
    bases: list[tuple[Table, BaseWorld]] = [({}, own)]
    bases += [
        ({"world": name}, load_draft(name)) for name in BUNDLED if bundled_titles()[name] == world.title
    ]
    ways = []
    for name, base in bases:
        with suppress(InputError):
            keys = name | _changes(base, world)
            if _bare_table(step_world(keys, own)) == whole:
                ways.append(keys)
    run = {"algorithm": DEFAULT, **world_table(world).get("run", {})}
    keys = min(ways, key=lambda keys: len(str(keys)), default={"world": whole})
    base = _named_world(keys["world"]) if "world" in keys else own
    return keys if {"algorithm": DEFAULT, **base.run} == run else keys | {"run": run}


def same_world(one: BaseWorld, other: BaseWorld) -> bool:
    """Whether two worlds are the same, apart from their algorithms and steps."""
    return one is other or _bare_table(one) == _bare_table(other)


def cell_of(world: BaseWorld, given: object) -> Cell:
    """A step's cell, from [row, column] or a table world's name for a state."""
    if isinstance(world, TableWorld) and isinstance(given, str) and given in world.index:
        return 0, world.index[given]
    (row, column), (rows, columns) = _CELL.parse(given), world.shape
    if not world.holds((row, column)):
        raise InputError(f"the cell {row, column} is off the {rows}×{columns} map")
    return row, column


def _named_world(given: object) -> BaseWorld:
    if isinstance(given, dict):
        with within("world"):
            return world_from_table(given)
    if given not in BUNDLED:
        raise unknown("bundled world", given, BUNDLED)
    world = load_draft(str(given))
    return replace(world, run={"algorithm": "value-iteration"}) if given in _PLANNED_IN_STEPS else world


def _bare_table(world: BaseWorld, typed: Table | None = None) -> Table:
    """A world's keys, without its format, algorithm and steps."""
    table = world_table(replace(world, run={}, steps=()), typed)
    return {key: value for key, value in table.items() if key != "format"}


def _merged(table: Table, changes: Table) -> Table:
    merged = dict(table)
    for key, value in changes.items():
        both = isinstance(value, dict) and isinstance(table.get(key), dict)
        merged[key] = _merged(table[key], value) if both else value
    return merged


def _painted(world: BaseWorld, paint: Table) -> World:
    if not isinstance(world, World):
        raise InputError("this world has no tiles")
    cells, codes = world.cells.copy(), {tile.symbol: index for index, tile in enumerate(world.tiles)}
    for symbol, places in paint.items():
        if symbol not in codes:
            raise unknown("tile", symbol, codes)
        if not isinstance(places, list) or not all(isinstance(place, list) for place in places):
            raise InputError(f"{symbol} must be a list of cells, such as [[0, 1], [2, 3]]")
        for place in places:
            cells[cell_of(world, place)] = codes[symbol]
    return replace(world, cells=cells)


def _changes(base: BaseWorld, world: BaseWorld) -> Table:
    """A guess at the keys that turn `base` into `world`. Not every difference can be written so."""
    before = _bare_table(base)
    after = _bare_table(world, before)
    changes = {key: part for key, part in _differences(before, after).items() if key in WORLD_KEYS}
    if "map" in changes and isinstance(base, World) and isinstance(world, World):
        if base.shape == world.shape and (base.cells != world.cells).sum() <= _MOST_PAINTED:
            del changes["map"]
            for row, column in np.argwhere(base.cells != world.cells).tolist():
                symbol = world.tile_at((row, column)).symbol
                changes.setdefault("paint", {}).setdefault(symbol, []).append([row, column])
        elif "policy" in after:
            changes["policy"] = after["policy"]
    return changes


def _differences(before: Table, after: Table) -> Table:
    return {
        key: _differences(before[key], value) if isinstance(value, dict) and key in before else value
        for key, value in after.items()
        if before.get(key) != value
    }
