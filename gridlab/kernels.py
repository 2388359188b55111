"""What every compiled kernel shares: the decorators, the Bellman look-ahead, ties and random numbers."""

import zlib
from collections.abc import Callable, Sized
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray
from platformdirs import user_cache_path

from gridlab.mdp import MDP, Bools, Floats, Model, States

Function = TypeVar("Function", bound=Callable[..., Any])
Random = NDArray[np.uint64]
Sizes = tuple[Sized, Sized]
ActionSets = NDArray[np.int32]
"""Each number's bits are a set of actions."""

unsigned = cast(Callable[[int], int], np.uint64)
"""An index that a kernel need not check for a minus sign."""

_OPTIONS = {"no_cfunc_wrapper": True, "error_model": "numpy", "_nrt": False}

TIE = 1e-9
"""Actions tie when their q differ by less than this share of the terms that were summed."""


@cache
def _cache_folder(source_folder: Path) -> str:
    """numba misses a change to a callee in another file, so the cache is named by all possible callees."""
    sources = [Path(__file__), *sorted(source_folder.glob("*.py"))]
    stamp = zlib.crc32(b"".join(text for path in sources if b"inline" in (text := path.read_bytes())))
    return str(user_cache_path("gridlab") / "kernels" / f"{stamp:08x}")


def kernel(function: Function) -> Function:
    """Compile on first use and keep the result on disk. A kernel frees the GIL, and allocates nothing."""
    usual, numba.config.CACHE_DIR = (
        numba.config.CACHE_DIR,
        _cache_folder(Path(function.__code__.co_filename).parent),
    )
    try:
        return cast(Function, numba.njit(cache=True, nogil=True, **_OPTIONS)(function))
    finally:
        numba.config.CACHE_DIR = usual


def inline(function: Function) -> Function:
    """A part of a kernel, which only kernels can call. It lives in their folder, or in this file."""
    return cast(Function, numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(function))


@inline
def action_value(model: Model, values: Floats, state: int, action: int, outcomes: Sized) -> float:
    """q(s, a) = Σ p(s′ | s, a) [r + γ v(s′)]; -inf if the action is barred."""
    table = model.table[state]
    ahead = 0.0
    for outcome in range(len(outcomes)):
        chance = model.chance[table, action, outcome]
        value = values[model.successor[state, outcome]]
        ahead += chance * value if chance > 0 else 0.0  # 0 × ∞ is not a number
    q: float = model.reward[table, action] + model.gamma * ahead
    return q


@inline
def size_of_terms(model: Model, values: Floats, state: int, action: int) -> float:
    """The sum behind q(s, a) with every term made positive: the scale of its rounding error."""
    table = model.table[state]
    size: float = abs(model.action_reward[table, action])
    for outcome in range(model.chance.shape[2]):
        chance = model.chance[table, action, outcome]
        if chance > 0:
            value = values[model.successor[state, outcome]]
            size += chance * (abs(model.outcome_reward[table, outcome]) + model.gamma * abs(value))
    return size


@inline
def best_actions(model: Model, sizes: Sizes, values: Floats, state: int, tolerance: float) -> int:
    """The actions tied for best, as the bits of a number."""
    (actions, outcomes), table = sizes, model.table[state]
    top, leader, bound = -np.inf, 0, 0.0
    for action in range(len(actions)):
        q = action_value(model, values, state, action, outcomes)
        top, leader = (q, action) if q > top else (top, leader)
        bound += abs(model.action_reward[table, action])
    for outcome in range(len(outcomes)):
        bound += abs(model.outcome_reward[table, outcome]) + abs(values[model.successor[state, outcome]])
    tied = close = 0
    for action in range(len(actions)):
        q = action_value(model, values, state, action, outcomes)
        tied |= ((q == top) | (top == -np.inf)) * (model.reward[table, action] > -np.inf) << action
        close |= ((q < top) & (top - q < 2 * tolerance * bound)) << action
    # No size of terms is above `bound`, so only the rare close calls need theirs.
    for action in range(model.chance.shape[1] if close else 0):
        size = max(size_of_terms(model, values, state, leader), size_of_terms(model, values, state, action))
        tied |= (
            close & (top - action_value(model, values, state, action, outcomes) < tolerance * size) << action
        )
    return tied


@kernel
def _fill_q(model: Model, sizes: Sizes, values: Floats, states: States, q: Floats) -> None:
    for row in range(len(states)):
        for action in range(q.shape[1]):
            value = action_value(model, values, unsigned(states[row]), action, sizes[1])
            q[row, action] = -np.inf if np.isnan(value) else value  # where ∞ meets −∞


@kernel
def _fill_best(
    model: Model, sizes: Sizes, values: Floats, states: States, tolerance: float, best: ActionSets
) -> None:
    for row in range(len(states)):
        best[row] = best_actions(model, sizes, values, unsigned(states[row]), tolerance)


def q_table(mdp: MDP, values: Floats, states: States) -> Floats:
    """[state, action] for the given states."""
    q = np.empty((len(states), len(mdp.actions)))
    _fill_q(mdp.model, mdp.sizes, values, states, q)
    return q


def best_sets(mdp: MDP, values: Floats, states: States, tolerance: float = TIE) -> ActionSets:
    """For each of the given states, the actions that are tied for best."""
    best = np.empty(len(states), np.int32)
    _fill_best(mdp.model, mdp.sizes, values, states, tolerance, best)
    return best


def best_table(mdp: MDP, values: Floats, states: States, tolerance: float = TIE) -> Bools:
    """[state, action] for the given states: whether the action is tied for best."""
    return as_table(mdp, best_sets(mdp, values, states, tolerance))


def as_sets(chosen: Bools) -> ActionSets:
    """[row, action] as one number for each row."""
    sets = np.zeros(len(chosen), np.int32)
    for action, column in enumerate(chosen.T):
        sets |= column.astype(np.int32) << action
    return sets


def as_table(mdp: MDP, sets: ActionSets) -> Bools:
    """[row, action]: whether it is in the row's set."""
    members, rows = _listed(len(mdp.actions), sets)
    return members.take(rows, axis=0)


def evenly(mdp: MDP, sets: ActionSets) -> Floats:
    """[row, action]: an even split between the actions of the row's set."""
    members, rows = _listed(len(mdp.actions), sets)
    shares: Floats = members / np.maximum(members.sum(axis=1, keepdims=True), 1)
    return shares.take(rows, axis=0)


def _listed(actions: int, sets: ActionSets) -> tuple[Bools, ActionSets | States]:
    """A table [set, action], and each set's row in it. A grid has only 16 sets, however many cells."""
    listed, rows = (
        (np.arange(1 << actions), sets) if len(sets) > 1 << actions else (sets, np.arange(len(sets)))
    )
    return listed[:, None] >> np.arange(actions) & 1 == 1, rows


def seeded(seed: int) -> Random:
    """The state of a random stream, as an array that a checkpoint can copy."""
    return np.random.SeedSequence(seed).generate_state(1, np.uint64).astype(np.uint64)


@inline
def uniform(random: Random) -> float:
    """The next number in [0, 1), by Steele, Lea and Flood's SplitMix64."""
    random[0] += np.uint64(0x9E3779B97F4A7C15)
    bits = random[0]
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return float((bits ^ (bits >> np.uint64(31))) >> np.uint64(11)) * 2.0**-53


@inline
def draw(random: Random, chances: Floats) -> int:
    """An index, drawn by its chance, and never one whose chance is 0.

    Among a few chances it takes no branch, which a processor could not predict.
    """
    left, chosen = uniform(random), 0
    for index in range(len(chances)):
        chosen += (index - chosen) * ((left >= 0) & (chances[index] > 0))
        left -= chances[index]
        if index > 3 and left < 0:
            break
    return chosen
