"""Edits of a table world. Each returns a new world, perhaps a draft, or the same one if nothing changes."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import fields, replace
from itertools import count
from typing import Any

import numpy as np

from gridlab.errors import InputError
from gridlab.mdp import ACTING, END, EXIT, GOAL, HOLE, VOID
from gridlab.worlds.base import BaseWorld
from gridlab.worlds.rules import Rules
from gridlab.worlds.table import Names, TableWorld, parse_start
from gridlab.worlds.transitions import END_NAME, Row, check_count, parse_cell, parse_name, parse_row

_END_FIELDS = {END: "terminal", GOAL: "goals", HOLE: "holes"}


def blank_table() -> TableWorld:
    """Two states and an end, to start from."""
    rows = [
        ("a", "stay", "a", 1, 0),
        ("a", "go", "b", 0.8, 0),
        ("a", "go", "a", 0.2, 0),
        ("b", "go", END_NAME, 1, 1),
    ]
    return placed(TableWorld.from_rows(rows), {"a": (0, 0), "b": (1, 0), END_NAME: (2, 0)})


def with_row(world: TableWorld, row: Iterable[object] | None = None, at: int | None = None) -> TableWorld:
    """Insert a row before the one `at`, or at the end. With none given, it follows on from the row above."""
    at = len(world.rows) if at is None else at
    new = _following(world, at) if row is None else parse_row(tuple(row))
    return _with_rows(world, (*world.rows[:at], new, *world.rows[at:]))


def _following(world: TableWorld, at: int) -> Row:
    """The chance that the action above still lacks, or else a new action of its state."""
    if not world.rows:
        return Row("a", "go", END_NAME, 1.0, 0.0)
    above = world.rows[max(at - 1, 0)]
    lacking = round(1 - math.fsum(world.rows[index].chance for index in world.choices[above[:2]]), 12)
    if lacking > 1e-5:
        return above._replace(next=above.state, chance=lacking, reward=0.0)
    names = (name for each in (world.actions, map("action-{}".format, count(1))) for name in each)
    action = next(name for name in names if (above.state, name) not in world.choices)
    return Row(above.state, action, above.state, 1.0, 0.0)


def with_cell(world: TableWorld, index: int, column: str, typed: object) -> TableWorld:
    row = world.rows[index]._replace(**{column: parse_cell(column, typed)})
    return _with_rows(world, (*world.rows[:index], row, *world.rows[index + 1 :]))


def without_rows(world: TableWorld, indices: Iterable[int]) -> TableWorld:
    gone = set(indices)
    return _with_rows(world, tuple(row for index, row in enumerate(world.rows) if index not in gone))


def _with_rows(world: TableWorld, rows: tuple[Row, ...]) -> TableWorld:
    """The world with these rows. A state that they no longer mention is forgotten, unless it is terminal."""
    if rows == world.rows:
        return world
    edited, kept = _changed(world, rows=rows), {name for row in rows for name in (row.state, row.next)}
    kept |= {*world.terminal, *world.goals, *world.holes}
    return _relabelled(edited, {name: None for name in world.states if name not in kept})


def renamed(world: TableWorld, old: str, new: object) -> TableWorld:
    if (name := parse_name(new)) == old:
        return world
    if name in world.index:
        raise InputError(f"there is already a state {name!r}")
    rows = tuple(
        row._replace(
            state=name if row.state == old else row.state, next=name if row.next == old else row.next
        )
        for row in world.rows
    )
    listed = with_end(world, old, world.ends.get(old))
    return _relabelled(_changed(listed, rows=rows), {old: name})


def without_state(world: TableWorld, name: str) -> TableWorld:
    """Remove a state, with the rows that leave it and those that lead to it."""
    rows = tuple(row for row in world.rows if name not in (row.state, row.next))
    return _relabelled(_with_rows(world, rows), {name: None})


def with_end(world: TableWorld, name: str, role: int | None) -> TableWorld:
    """Make a state an END, a GOAL or a HOLE, or with None no longer terminal. Its rows stay."""
    if role is not None and name in getattr(world, _END_FIELDS[role]):
        return world
    others = {
        key: tuple(each for each in getattr(world, key) if each != name) for key in _END_FIELDS.values()
    }
    if role is not None:
        others[_END_FIELDS[role]] += (name,)
    return _changed(world, **others)


def with_start(world: TableWorld, start: object) -> TableWorld:
    """`start` is a name, a list of names, or a table of chances."""
    return _changed(world, start=parse_start(start))


def placed(world: TableWorld, places: Mapping[str, tuple[float, float]] | None) -> TableWorld:
    """Set these states' places in the diagram, or with None forget all."""
    given = {name: (round(float(x), 3), round(float(y), 3)) for name, (x, y) in (places or {}).items()}
    merged = {} if places is None else {**world.places, **given}
    return world if merged == world.places else replace(world, places=merged)


def _relabelled(world: TableWorld, names: Mapping[str, str | None]) -> TableWorld:
    """Rename states, or with None drop them, everywhere but in the rows."""

    def listed(old: Iterable[str]) -> Names:
        return tuple(new for name in old if (new := names.get(name, name)))

    def keyed(old: Mapping[str, Any]) -> dict[str, Any]:
        return {new: value for name, value in old.items() if (new := names.get(name, name))}

    start = keyed(world.start)
    if len(start) < len(world.start) and (total := sum(start.values())):
        start = {name: chance / total for name, chance in start.items()}
    return _changed(
        world,
        **{key: listed(getattr(world, key)) for key in (*_END_FIELDS.values(), "state_order")},
        start=start,
        places=keyed(world.places),
        alike=tuple(filter(None, map(listed, world.alike))),
    )


def _changed(world: TableWorld, **changes: Any) -> TableWorld:
    """A plain table, even if the world's rows came from its parameters."""
    if all(getattr(world, name) == value for name, value in changes.items()):
        return world
    kept = {each.name: getattr(world, each.name) for each in fields(TableWorld) if each.name != "lines"}
    return TableWorld(**kept | changes)


def as_table(world: BaseWorld) -> TableWorld:
    """The same MDP as rows. A cell's state is named 'row,column', and keeps its place. Walls are left out."""
    if isinstance(world, TableWorld):
        return world
    mdp, role = world.mdp, world.mdp.model.role
    check_count(int(mdp.allowed(mdp.live).sum()))
    names = {
        state: "{},{}".format(*mdp.cell(state))
        if state < mdp.cells
        else f"after-{_END_FIELDS[role[state]][:-1]}"
        for state in np.flatnonzero(role != VOID).tolist()
        if state < mdp.cells or (mdp.model.successor[mdp.live] == state).any()
    }
    rows: list[Row] = []
    for state in mdp.live.tolist():
        actions = np.flatnonzero(mdp.allowed(slice(state, state + 1))[0]).tolist()
        for action in actions[: 1 if role[state] == EXIT else None]:
            title = "exit" if role[state] == EXIT else mdp.actions[action]
            ways = mdp.transitions(state, action)
            rows += [Row(names[state], title, names[to], _tidy(chance), paid) for chance, to, paid, _ in ways]
        check_count(len(rows))

    def named(states: Any) -> Names:
        return tuple(names[state] for state in np.flatnonzero(states).tolist() if state in names)

    looks = () if mdp.alias is None else (mdp.alias == look for look in range(mdp.alias.max() + 1))
    cells = {names[state]: mdp.cell(state) for state in names if state < mdp.cells}
    return TableWorld(
        title=world.title,
        notes=world.notes,
        rules=Rules(gamma=mdp.gamma, time_limit=mdp.time_limit),
        run={key: value for key, value in world.run.items() if key not in ("policy", "features")},
        rows=tuple(rows),
        goals=named(role == GOAL),
        holes=named(role == HOLE),
        start=parse_start(named(mdp.start)),
        alike=tuple(filter(None, (named(look & (role == ACTING)) for look in looks))),
        state_order=tuple(names.values()),
        places={name: (float(column), float(row)) for name, (row, column) in cells.items()},
    )


def _tidy(chance: float) -> float:
    """Without the rounding of sums such as (1 − 0.8) / 2, so that it is written as 0.1 or 1/3."""
    for parts in (10_000, 3000):
        if math.isclose(near := round(chance * parts) / parts, chance, rel_tol=1e-14):
            return near
    return chance
