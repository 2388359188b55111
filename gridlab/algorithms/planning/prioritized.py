"""Prioritized sweeping: the state with the largest Bellman error comes next (Sutton & Barto, 8.4)."""

from typing import Any, NamedTuple

import numpy as np

from gridlab.algorithms.planning.stopping import StopRule, all_settled
from gridlab.kernels.bellman import Lookahead, Places, Sizes, action_value, backed_up
from gridlab.kernels.jit import inline, method, unsigned
from gridlab.mdp import EXIT, MDP, Floats, Model, States, frozen

FAIR_AFTER = 100
"""The sweeps after which, at γ = 1, every other goes row by row. Values that run away always have the largest
error, and would take every backup."""

_ONE = unsigned(1)


class Prioritized(NamedTuple):
    q: Floats  # [state, action], kept up to date
    priorities: Floats  # a binary tree, each of whose nodes holds the larger of its children
    first: States  # [state]: where its run of `incoming` begins
    incoming: States  # moves, as places in `model.successor.flat`
    sweeps: States  # [1]: those begun
    sizes: Sizes

    @classmethod
    def of(cls, mdp: MDP, seed: int) -> "Prioritized":
        successors = mdp.model.successor.ravel()
        return cls(
            q=np.zeros((mdp.states, len(mdp.actions))),
            priorities=np.zeros(2 << mdp.states.bit_length()),
            first=frozen(np.append(0, np.bincount(successors, minlength=mdp.states).cumsum())),
            incoming=frozen(np.argsort(successors, kind="stable")),
            sweeps=np.zeros(1, np.int64),
            sizes=mdp.sizes,
        )

    @method
    def choose_state(self, model: Model, policy: Floats | None, V: Floats, states: Places, place: int) -> int:
        if place == 0:  # so that rounding does not build up
            self.sweeps[0] += 1
            for s in states:
                _refresh(self, model, policy, V, unsigned(s))
        in_rows = model.gamma == 1 and self.sweeps[0] > FAIR_AFTER and self.sweeps[0] % 2 == 0
        if self.priorities[1] > 0 and not in_rows:
            return _most_urgent(self.priorities)
        return unsigned(states[place])

    @method
    def follow_backup(self, model: Model, policy: Floats | None, V: Floats, s: int, change: float) -> bool:
        _refresh(self, model, policy, V, s)
        for place in range(self.first[s], self.first[s + _ONE]):
            move = self.incoming[unsigned(place)]
            earlier = _pass_back(model.successor, model, self.q, move, s, model.gamma * change)
            if earlier != s:
                _prioritize(self, model, policy, V, unsigned(earlier))
        return True

    @method
    def has_settled(
        self, ahead: Lookahead, policy: Floats | None, V: Floats, states: Places, rule: StopRule
    ) -> bool:
        return all_settled(rule, ahead, policy, V, states)


@inline
def _prioritize(order: Prioritized, model: Model, policy: Floats | None, V: Floats, s: int) -> None:
    """Enter a state's Bellman error in the tree."""
    error = abs(backed_up(order.q[s], policy, s) - V[s])
    rounding = 1e-15 * abs(V[s])  # chasing that would starve cells whose values are tiny
    tree = order.priorities
    node = unsigned(len(tree) // 2) + s
    top = error if model.role[s] <= EXIT and rounding < error < np.inf else 0.0
    while node and tree[node] != top:
        tree[node] = top
        top = max(top, tree[node ^ _ONE])
        node >>= _ONE


@inline
def _refresh(order: Prioritized, model: Model, policy: Floats | None, V: Floats, s: int) -> None:
    for action in range(order.q.shape[1]):
        order.q[s, action] = action_value(model, V, s, action, order.sizes[1])
    _prioritize(order, model, policy, V, s)


@inline
def _most_urgent(tree: Floats) -> int:
    node, leaves = _ONE, unsigned(len(tree) // 2)
    while node < leaves:
        node <<= _ONE
        node += unsigned(tree[node] < tree[node + _ONE])
    return node - leaves


@inline
def _pass_back(successor: Places, model: Any, q: Floats, move: int, s: int, change: float) -> Any:
    """Add a change in s to the q of the other state that makes this move to it. Returns the mover."""
    if successor.ndim == 1:
        earlier, action = divmod(np.uint32(model.pair[move]), np.uint32(q.shape[1]))
        if earlier != s:
            q[earlier, action] += model.chance[move] * change
    else:
        earlier, outcome = divmod(np.uint32(move), np.uint32(successor.shape[1]))
        for each in range(q.shape[1] if earlier != s else 0):
            q[earlier, each] += model.chance[model.table[earlier], each, outcome] * change
    return earlier
