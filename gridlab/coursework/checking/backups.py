"""The Bellman backup that an answer should come from, and the models that slips in writing one amount to."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from gridlab.kernels.bellman import q_table
from gridlab.mdp import DIRECTIONS, MDP, Bools, Floats, States
from gridlab.models import SparseModel, dense_model, sparse_model

_MOST_LISTED = 4_000_000  # outcomes, of all states and actions


@dataclass(frozen=True, eq=False)
class Backup:
    """v(s) ← maxₐ q(s, a), or with a policy v(s) ← Σ π(a|s) q(s, a)."""

    mdp: MDP
    policy: Floats | None = None
    """[state, action]"""
    max_for_sum: bool = False
    """The slip of taking the largest term π(a|s) q(s, a) in place of their sum."""

    def __call__(self, values: Floats, states: States) -> Floats:
        """The new values of these states."""
        return self.values_from(q_table(self.mdp, values, states), states)

    def values_from(self, q: Floats, states: States) -> Floats:
        """The values of these states, from their rows of `q`."""
        if self.policy is None:
            return row_max(q)
        with np.errstate(invalid="ignore"):
            terms = np.where(self.policy[states] > 0, self.policy[states] * q, 0)
            return np.asarray(terms.max(axis=1) if self.max_for_sum else terms.sum(axis=1))

    def on(self, mdp: MDP) -> "Backup":
        """The same backup on another model of the same cells."""
        if self.policy is None or mdp.states == self.mdp.states:
            return replace(self, mdp=mdp)
        policy = np.full((mdp.states, len(mdp.actions)), 1 / len(mdp.actions))
        policy[: mdp.cells] = self.policy[: mdp.cells]
        return replace(self, mdp=mdp, policy=policy)

    def sweeps(self, in_place: bool = False) -> Iterator[Floats]:
        """The values after each sweep from zeros, without end."""
        values, live = np.zeros(self.mdp.states), self.mdp.live
        while True:
            values = values.copy()
            for states in live[:, None] if in_place else [live]:
                values[states] = self(values, states)
            yield values


def row_max(table: Floats) -> Floats:
    """The largest of each row, passing over nan. For short rows, several times as fast as `max(axis=1)`."""
    return np.asarray(reduce(np.fmax, table.T))


def with_gamma(mdp: MDP, gamma: float) -> MDP:
    return replace(mdp, model=mdp.model._replace(gamma=float(gamma)))


def last_outcome_only(mdp: MDP) -> Iterator[MDP]:
    """What `q = p * (r + γ v)` in place of `+=` makes of the model, for each way of listing outcomes."""
    if isinstance(model := mdp.model, SparseModel):
        last = np.append(np.diff(model.pair) > 0, True)
        yield _of_moves(mdp, model, last, model.outcome_reward[last])
    for chance, place in _listings(mdp):
        last = np.where(chance > 0, place, -1).argmax(axis=2, keepdims=True)
        kept = chance * (np.arange(chance.shape[2]) == last)
        yield _by_state(mdp, kept, paid=kept)


def reward_unweighted(mdp: MDP) -> Iterator[MDP]:
    """What `q += r + p * γ * v` makes of the model, for each way of listing outcomes."""
    if isinstance(model := mdp.model, SparseModel):
        yield _of_moves(mdp, model, slice(None), model.outcome_reward / model.chance)
    for chance, _ in _listings(mdp):
        yield _by_state(mdp, chance, paid=(chance > 0).astype(np.float64))


def reward_discounted(mdp: MDP) -> MDP:
    """What `q += p * γ * (r + v)` makes of the model."""
    model = mdp.model
    rewards = model.gamma * model.action_reward, model.gamma * model.outcome_reward
    return replace(mdp, model=model.with_rewards(*rewards))


def _of_moves(mdp: MDP, model: SparseModel, kept: Bools | slice, rewards: Floats) -> MDP:
    """A sparse model with only these moves, which pay these rewards."""
    moves = model.pair[kept], model.successor[kept], model.chance[kept]
    return replace(mdp, model=sparse_model(*moves, model.action_reward, rewards, model.role, model.gamma))


def _listings(mdp: MDP) -> Iterator[tuple[Floats, States]]:
    """[state, action, outcome]: each entry's chance in `P[state][action]`, and its place in that list.

    A sparse model has none of these: its moves are that list.
    """
    model = mdp.model
    if isinstance(model, SparseModel) or mdp.states * model.chance[0].size > _MOST_LISTED:
        return
    chance, outcomes = model.chance[model.table], np.arange(model.chance.shape[2])
    if set(mdp.actions) <= set(DIRECTIONS) and len(outcomes) == len(DIRECTIONS):
        # Gymnasium lists a slip, the aim and the other slip, even where two of them lead to the same cell.
        aims = np.array([DIRECTIONS.index(action) for action in mdp.actions])
        yield chance.copy(), (outcomes - aims[:, None] + 2) % 4
    # Our own P merges outcomes that have the same successor and reward into the first of them.
    successor, reward = model.successor, model.outcome_reward[model.table]
    for later in outcomes:
        same = (successor[:, :later] == successor[:, [later]]) & (reward[:, :later] == reward[:, [later]])
        for earlier in np.flatnonzero(same.any(axis=0)):
            moved = np.where(same[:, [earlier]] & (chance[..., earlier] > 0), chance[..., later], 0)
            chance[..., earlier] += moved
            chance[..., later] -= moved
    yield chance, outcomes


def _by_state(mdp: MDP, chance: Floats, paid: Floats) -> MDP:
    """A model in which each outcome weighs its successor's value by `chance`, and its reward by `paid`."""
    model = mdp.model
    by_action, by_outcome = model.action_reward[model.table], model.outcome_reward[model.table]
    reward = by_action * paid.sum(axis=2) + np.einsum("sao,so->sa", paid, by_outcome)
    parts = (model.successor, np.arange(mdp.states), chance, reward, np.zeros_like(by_outcome), model.role)
    return replace(mdp, model=dense_model(*parts, model.gamma, mdp.allowed()))
