"""Checks of what a program passes to `Run` and `solve`."""

from contextlib import suppress
from numbers import Real
from os import PathLike

import numpy as np

from gridlab.algorithms.protocol import EVALUATION, IMPROVEMENT, AlgorithmSpec, HandStep
from gridlab.errors import InputError, unknown
from gridlab.formats.loading import load
from gridlab.mdp import EXIT, MDP, on_grid
from gridlab.worlds.base import BaseWorld

WorldSource = BaseWorld | str | PathLike[str]
"""A world, or its bundled name or its path."""


def as_world(source: WorldSource) -> BaseWorld:
    if isinstance(source, BaseWorld):
        return source
    if not isinstance(source, str | PathLike):
        raise InputError(f"give a world, its bundled name or its path, not {source!r:.60}")
    return load(source)


def whole_number(name: str, given: object) -> int:
    if isinstance(given, Real) and not isinstance(given, bool):
        with suppress(OverflowError):
            if (number := float(given)).is_integer() and abs(number) < 1e15:
                return int(number)
    raise InputError(f"{name} must be a whole number of at most 15 digits, not {given!r:.60}")


def state_at(mdp: MDP, cell: object) -> int:
    """The state of a cell, or in a table world of a name."""
    if mdp.names and isinstance(cell, str):
        if cell not in mdp.names:
            raise unknown("state", cell, mdp.names[:50])
        return mdp.names.index(cell)
    cell = cell.tolist() if isinstance(cell, np.ndarray) else cell
    if not isinstance(cell, tuple | list) or len(cell) != 2:
        raise InputError(f"a cell is (row, column), not {cell!r:.60}")
    row, column = map(whole_number, ("a row", "a column"), cell)
    if not on_grid((row, column), mdp.shape):
        raise InputError(
            f"the cell {row, column} is outside this world of {mdp.shape[0]}×{mdp.shape[1]} cells"
        )
    return mdp.state((row, column))


def check_unit(spec: AlgorithmSpec, unit: str) -> None:
    if unit not in spec.units:
        raise unknown("unit", unit, spec.units)


def hand_step(spec: AlgorithmSpec, mdp: MDP, kind: int, state: int | None) -> HandStep:
    if not spec.takes_hand_steps:
        raise InputError("only a method that sweeps can be stepped by hand")
    if kind not in (EVALUATION, IMPROVEMENT):
        raise ValueError("a hand step is an evaluation or an improvement")
    if state is not None and mdp.model.role[state] > EXIT:
        raise InputError(
            f"the {mdp.noun} {mdp.place_name(state)} takes no action, so it has nothing to update"
        )
    return HandStep(kind, state)
