"""The Bellman look-ahead q(s, a), and the actions that tie for best."""

from collections.abc import Sized
from typing import Any, NamedTuple

import numpy as np
from numba import types
from numpy.typing import NDArray

from gridlab.kernels.jit import compiled_as, inline, kernel, unsigned
from gridlab.kernels.simd import Four, four_q, lanes_of
from gridlab.mdp import MDP, Bools, Floats, Model, States, frozen

Sizes = tuple[Sized, Sized]
ActionSets = NDArray[np.int32]
"""Each number's bits are a set of actions."""

TIE = 1e-9
"""Actions tie when their q differ by less than this share of the terms that were summed."""


class Lookahead(NamedTuple):
    """A model, with what `action_values` needs to be fast."""

    model: Model
    lanes: Floats | None  # for a grid with four actions, while all values are finite
    q: Floats  # room for one state's

    @classmethod
    def of(cls, mdp: MDP, finite: bool = True) -> "Lookahead":
        fits = finite and mdp.model.chance.shape[1:] == (4, 4)
        return cls(mdp.model, frozen(lanes_of(mdp.model)) if fits else None, np.zeros(len(mdp.actions)))


def _in_lanes(ahead: Any, V: Floats, s: int) -> Four:
    to = ahead.model.successor[s]
    return four_q(ahead.lanes, ahead.model.table[s], (V[to[0]], V[to[1]], V[to[2]], V[to[3]]))


def _one_by_one(ahead: Any, V: Floats, s: int) -> Floats:
    q: Floats = ahead.q
    for action in range(len(q)):
        q[action] = action_value(ahead.model, V, s, action, ahead.model.successor[s])
    return q


@compiled_as(lambda ahead, V, s: _one_by_one if ahead[1] == types.none else _in_lanes)
def action_values(ahead: Lookahead, V: Floats, s: int) -> Floats | Four:
    """q(s, a) for every action a."""
    return _one_by_one(ahead, V, s) if ahead.lanes is None else _in_lanes(ahead, V, s)


@inline
def largest(q: Floats | Four) -> float:
    top = q[0]
    for action in range(1, len(q)):
        top = q[action] if q[action] > top else top
    return top


@inline
def expectation(chances: Floats, q: Floats | Four) -> float:
    """Σ π(a | s) q(s, a). An action that is never taken counts for nothing, even if its q is infinite."""
    total = 0.0
    for action in range(len(q)):
        total += chances[action] * (q[action] if chances[action] > 0 else 0.0)
    return total


@inline
def backed_up(q: Floats | Four, policy: Floats | None, s: int) -> float:
    """The value that a backup gives a state: by the policy, or with none by the best action."""
    if policy is None:
        return largest(q)
    return expectation(policy[s], q)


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
    return -np.inf if np.isnan(q) else q  # where ∞ meets −∞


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
            q[row, action] = action_value(model, values, unsigned(states[row]), action, sizes[1])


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


def expected(chances: Floats, numbers: Floats) -> Floats:
    """Σ chance × number over the last axis. What has no chance counts for nothing, even if infinite."""
    with np.errstate(invalid="ignore"):
        total = (chances * np.where(chances > 0, numbers, 0)).sum(-1)
    return np.where(np.isnan(total), 0.0, total)
