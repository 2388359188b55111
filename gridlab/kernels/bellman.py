"""The Bellman look-ahead q(s, a), and the actions that tie for best."""

from collections.abc import Sized
from typing import Any, NamedTuple

import numpy as np
from numba import types
from numpy.typing import NDArray

from gridlab.kernels.jit import compiled_as, inline, lazy_kernel, unsigned
from gridlab.kernels.moves import action_moves, outcomes_of
from gridlab.kernels.simd import Four, four_q, lanes_of
from gridlab.mdp import MDP, Bools, Floats, Model, States, frozen

Sizes = tuple[Sized, Sized]
Places = NDArray[np.uint32]
"""States, as numbers that a kernel need not check for a minus sign."""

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
        q[action] = action_value(ahead.model, V, s, action)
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
def action_value(
    model: Model, values: Floats, state: int, action: int, outcomes: Sized | None = None
) -> float:
    """q(s, a) = Σ p(s′ | s, a) [r + γ v(s′)]; -inf if the action is barred."""
    ahead = _value_ahead(model.successor, model, values, state, action, outcomes)
    q: float = model.reward[model.table[state], action] + model.gamma * ahead
    return -np.inf if np.isnan(q) else q  # where ∞ meets −∞


@inline
def _value_ahead(
    successor: Places,
    model: Model,
    values: Floats,
    state: int,
    action: int,
    outcomes: Sized | None,
) -> float:
    """Σ p(s′ | s, a) v(s′), in a sparse model or else a dense one."""
    ahead = 0.0
    if successor.ndim == 1:
        first, last = action_moves(model, state, action)
        for move in range(first, last):
            ahead += model.chance[move] * values[successor[move]]
    else:
        table = model.table[state]
        for outcome in range(successor.shape[1] if outcomes is None else len(outcomes)):
            chance, value = model.chance[table, action, outcome], values[successor[state, outcome]]
            ahead += chance * value if chance > 0 else 0.0  # 0 × ∞ is not a number
    return ahead


@inline
def size_of_terms(model: Model, values: Floats, state: int, action: int) -> float:
    """The sum behind q(s, a) with every term made positive: the scale of its rounding error."""
    successors, chances, rewards = outcomes_of(model, state, action)
    size: float = abs(model.action_reward[model.table[state], action])
    for outcome in range(len(chances)):
        if chances[outcome] > 0:
            size += chances[outcome] * (
                abs(rewards[outcome]) + model.gamma * abs(values[successors[outcome]])
            )
    return size


@inline
def _bound(successor: Places, model: Model, sizes: Sizes, values: Floats, state: int) -> float:
    """A number that no action's size of terms is above. Only a dense model has a quick one."""
    if successor.ndim == 1:
        return np.inf
    table, bound = model.table[state], 0.0
    for action in range(len(sizes[0])):
        bound += abs(model.action_reward[table, action])
    for outcome in range(len(sizes[1])):
        bound += abs(model.outcome_reward[table, outcome]) + abs(values[successor[state, outcome]])
    return bound


@inline
def mark_best(
    model: Model, sizes: Sizes, values: Floats, state: int, tolerance: float, q: Floats, best: Bools
) -> None:
    """Fill in each action's q, and whether it is tied for best."""
    (actions, outcomes), table = sizes, model.table[state]
    near = 2 * tolerance * _bound(model.successor, model, sizes, values, state)
    top, leader, close = -np.inf, len(q) - 1, False
    for action in range(len(actions)):
        q[action] = value = action_value(model, values, state, action, outcomes)
        top, leader = (value, action) if value > top else (top, leader)
    for action in range(len(actions)):
        close |= (q[action] < top) & (top - q[action] < near)
        best[action] = (q[action] == top) & (model.reward[table, action] > -np.inf)
    if close:  # which in a grid is rare
        leading = size_of_terms(model, values, state, leader)
        for action in range(len(q)):
            size = max(leading, size_of_terms(model, values, state, action))
            best[action] |= top - q[action] < tolerance * size


@lazy_kernel
def _fill_q(model: Model, sizes: Sizes, values: Floats, states: States, q: Floats) -> None:
    for row in range(len(states)):
        for action in range(q.shape[1]):
            q[row, action] = action_value(model, values, unsigned(states[row]), action, sizes[1])


@lazy_kernel
def _fill_best(
    model: Model, sizes: Sizes, values: Floats, states: States, tolerance: float, q: Floats, best: Bools
) -> None:
    for row in range(len(states)):
        mark_best(model, sizes, values, unsigned(states[row]), tolerance, q, best[row])


def q_table(mdp: MDP, values: Floats, states: States) -> Floats:
    """[state, action] for the given states."""
    _check_bounds(mdp, values, states)
    q = np.empty((len(states), len(mdp.actions)))
    _fill_q(mdp.model, mdp.sizes, values, states, q)
    return q


def best_table(mdp: MDP, values: Floats, states: States, tolerance: float = TIE) -> Bools:
    """[state, action] for the given states: whether the action is tied for best."""
    _check_bounds(mdp, values, states)
    best = np.empty((len(states), len(mdp.actions)), np.bool_)
    _fill_best(mdp.model, mdp.sizes, values, states, tolerance, np.empty(len(mdp.actions)), best)
    return best


def _check_bounds(mdp: MDP, values: Floats, states: States) -> None:
    """A kernel would read past its arrays, and give a wrong number or crash."""
    if len(values) < mdp.states or (len(states) and not 0 <= states.min() <= states.max() < mdp.states):
        raise IndexError(f"the states or values are not those of a model with {mdp.states:,} states")


def row_counts(chosen: Bools) -> NDArray[Any]:
    """How many are chosen in each row. A grid's four are counted as one word, which is 20 times as fast."""
    if chosen.shape[1] == 4:
        return np.bitwise_count(np.ascontiguousarray(chosen).view(np.uint32))[:, 0]
    return np.asarray(chosen.sum(axis=1))


def evenly(chosen: Bools) -> Floats:
    """[row, action]: an even split between the row's chosen actions."""
    shares: Floats = np.repeat(1 / np.maximum(row_counts(chosen), 1), chosen.shape[1]).reshape(chosen.shape)
    shares *= chosen
    return shares


def certain(choice: States, actions: int) -> Floats:
    """[row, action]: the policy that always takes each row's choice."""
    policy = np.zeros((len(choice), actions))
    policy[np.arange(len(choice)), choice] = 1
    return policy


def expected(chances: Floats, numbers: Floats) -> Floats:
    """Σ chance × number over the last axis. What has no chance counts for nothing, even if infinite."""
    with np.errstate(invalid="ignore"):
        total = (chances * np.where(chances > 0, numbers, 0)).sum(-1)
    return np.where(np.isnan(total), 0.0, total)
