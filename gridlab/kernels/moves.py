"""A model's moves from inside a kernel, in either of its forms.

A part that takes `model.successor` as an argument is compiled for one form only, since numba drops the branch
for the other number of dimensions.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from gridlab.kernels.jit import compiled_as, inline, unsigned
from gridlab.kernels.sampling import Random, draw, index_at, uniform
from gridlab.mdp import Floats, Model, States
from gridlab.models import UNDECIDED, Guide

_Ways = tuple[NDArray[np.uint32], Floats, Floats]


def _dense_outcomes(model: Any, s: int, a: int) -> _Ways:
    table = model.table[s]
    return model.successor[s], model.chance[table, a], model.outcome_reward[table]


def _sparse_outcomes(model: Any, s: int, a: int) -> _Ways:
    first, last = action_moves(model, s, a)
    return model.successor[first:last], model.chance[first:last], model.outcome_reward[first:last]


@compiled_as(lambda model, s, a: _sparse_outcomes if model[0].ndim == 1 else _dense_outcomes)
def outcomes_of(model: Model, s: int, a: int) -> _Ways:
    """The successor, the chance and the outcome's part of the reward, for each way that an action may go."""
    return (_sparse_outcomes if model.successor.ndim == 1 else _dense_outcomes)(model, s, a)


@inline
def action_moves(model: Any, s: int, a: int) -> tuple[int, int]:
    """In a sparse model: an action's first move, and the one past its last."""
    pair = unsigned(s) * unsigned(model.reward.shape[1]) + unsigned(a)
    return unsigned(model.first[pair]), unsigned(model.first[pair + unsigned(1)])


@inline
def first_move(model: Model, s: int, a: int) -> int:
    """Where an action's outcomes begin in `model.successor.flat`."""
    first: int = _first_move(model.successor, model, np.int64(s), a)
    return first


@inline
def _first_move(successor: NDArray[np.uint32], model: Any, s: Any, a: int) -> Any:
    if successor.ndim == 1:
        return np.int64(model.first[s * model.reward.shape[1] + a])
    return s * successor.shape[1]


@inline
def moves_from(model: Model, s: int) -> range:
    """A state's moves, as places in `model.successor.flat`."""
    return range(first_move(model, s, 0), first_move(model, unsigned(s) + unsigned(1), 0))


@inline
def draw_step(random: Random, model: Model, guide: Guide, s: int, a: int) -> tuple[Any, float, Any]:
    """Take an action. Returns the successor, the reward, and the outcome's index in `outcome_reward`."""
    successor, outcome = _draw_outcome(model.successor, random, model, guide, s, a)
    return (
        np.int64(successor),
        model.action_reward[model.table[s], a] + model.outcome_reward[outcome],
        outcome,
    )


@inline
def _draw_outcome(
    successor: NDArray[np.uint32], random: Random, model: Any, guide: Guide, s: int, a: int
) -> tuple[int, Any]:
    if successor.ndim == 1:
        first, last = action_moves(model, s, a)
        move = first + unsigned(draw(random, model.chance[first:last]))
        return successor[move], move
    table, parts = model.table[s], guide.shape[1]
    if parts == 1:
        uniform(random)  # unused, so that a seed explores alike with and without slipping
        outcome = guide[table, 0, a]
    else:
        mark = uniform(random)
        outcome = guide[table, unsigned(int(mark * parts)), a]
        if outcome == UNDECIDED:
            outcome = index_at(mark, model.chance[table, a])
    return successor[s, unsigned(outcome)], (table, unsigned(outcome))


@inline
def draw_start(random: Random, starts: States, chances: Floats) -> int:
    """One of the starts, by their chances, or evenly if there are none."""
    start: int = starts[draw(random, chances) if len(chances) else int(uniform(random) * len(starts))]
    return start
