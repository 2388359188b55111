"""The two forms in which an MDP's dynamics are stored, with the same few operations on each.

A move is one way out of a state: it has a next state and a reward. An array with a number for each move is
shaped like `successor`, so `values[model.successor]` is one in either form.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Bools = NDArray[np.bool_]
States = NDArray[np.int64]
Guide = NDArray[np.int16]
"""[table, part, action]: see `guide_table`."""

# A state's role. Those up to EXIT are live: they have transitions, and are backed up.
ACTING = 0
EXIT = 1  # a goal or hole that pays on leaving: every action is the same last step
GOAL = 2
HOLE = 3
VOID = 4  # a wall or cliff, where the agent never stands
END = 5  # a terminal state that is neither a goal nor a hole
END_KINDS = {GOAL: "goal", HOLE: "hole", END: "end"}

UNDECIDED = -1
_MOST_PARTS = 64
_GUIDE_WORK = 1 << 20
"""A model with many chances has fewer parts, so that its guide table takes about this many comparisons."""


class DenseModel(NamedTuple):
    """All states have equally many moves, the outcomes, and each action has a chance for every one.

    States that behave alike share a table, so a million cells cost little more than their successors.
    """

    successor: NDArray[np.uint32]  # [state, outcome]; a state that is not live leads to itself
    table: NDArray[np.uint32]  # [state]
    chance: Floats  # [table, action, outcome]
    action_reward: Floats  # [table, action]
    outcome_reward: Floats  # [table, outcome]; a step pays the sum of the two parts
    reward: Floats  # [table, action]: a step's expected reward; -inf where the action is barred
    role: NDArray[np.uint8]  # [state]
    gamma: float

    def with_rewards(self, by_action: Floats, by_outcome: Floats) -> "DenseModel":
        parts = (self.successor, self.table, self.chance, by_action, by_outcome, self.role, self.gamma)
        return dense_model(*parts, np.isfinite(self.reward))

    def only(self, states: States) -> "DenseModel":
        """The moves out of these states, which it numbers from 0. Successors keep their numbers."""
        successor = self.successor.take(states, axis=0)
        return self._replace(successor=successor, table=self.table[states], role=self.role[states])

    def moves_from(self, state: int) -> int | slice:
        """The index of a state's moves."""
        return state

    def outcomes(self, state: int, action: int) -> tuple[NDArray[np.uint32], Floats, Floats]:
        """The successor, chance and reward of each way in which an action may turn out."""
        table = self.table[state]
        rewards = self.action_reward[table, action] + self.outcome_reward[table]
        return self.successor[state], self.chance[table, action], rewards

    def outcome_counts(self) -> States:
        """[table, action]: how many outcomes have a chance."""
        return np.asarray(np.count_nonzero(self.chance, axis=2))

    def guide_table(self) -> Guide:
        """Chen and Asau's guide table, by which most draws of an outcome are one lookup.

        It cuts [0, 1) into equal parts, and gives the outcome that takes all of a part, or else UNDECIDED.
        If every action is certain, there is one part.
        """
        if self.outcome_counts().max() <= 1:
            return frozen(self.chance.argmax(axis=2)[:, None], np.int16)
        parts = int(np.clip(_GUIDE_WORK // self.chance.size, 2, _MOST_PARTS))
        ends = self.chance.cumsum(axis=2)[:, None, :, :-1]
        edges = np.linspace(0, 1, parts + 1)[:, None, None]
        outcome = (ends <= edges[:-1]).sum(axis=3)
        return frozen(np.where(outcome == (ends < edges[1:]).sum(axis=3), outcome, UNDECIDED), np.int16)

    def at_source(self, by_state: NDArray[Any]) -> NDArray[Any]:
        """For each move, the entry of the state that it leaves."""
        return by_state[:, None]

    def edges(self, chosen: Bools) -> tuple[States, States]:
        """The states that the chosen moves leave, and those that they reach."""
        return np.flatnonzero(chosen) // chosen.shape[1], self.successor[chosen].astype(np.int64)

    def move_rewards(self) -> Floats:
        return self.outcome_reward.take(self.table, axis=0)

    def move_chances(self, policy: Floats | Bools) -> Floats:
        """Each move's chance under a policy, [state, action]; 0 where the state is not live."""
        chance = np.empty(self.successor.shape)
        for first in range(0, len(chance), 1 << 14):  # the tables of all states at once would be large
            part = slice(first, first + (1 << 14))
            shares = np.where((self.role[part] <= EXIT)[:, None], policy[part], 0.0)
            chance[part] = (shares[:, None] @ self.chance.take(self.table[part], axis=0))[:, 0]
        return chance

    def state_sums(self, weights: Floats, amounts: NDArray[Any]) -> Floats:
        """[state]: Σ weight × amount over its moves."""
        sums: Floats = np.einsum("so,so->s", weights, amounts)
        return sums

    def action_means(self, amounts: NDArray[Any]) -> Floats:
        """[state, action]: Σ p(move | s, a) × amount."""
        means = np.empty((self.chance.shape[1], len(self.table)))
        for action, mean in enumerate(means):
            mean[:] = self.state_sums(self.chance[:, action].take(self.table, axis=0), amounts)
        return means.T


class SparseModel(NamedTuple):
    """A list of moves in the order of their states and actions. Each action has its own, however many.

    A pair is `state × actions + action`. A barred action has no moves, nor has a state that is not live.
    """

    successor: NDArray[np.uint32]  # [move]
    table: NDArray[np.uint32]  # [state]: each has its own
    chance: Floats  # [move]
    action_reward: Floats  # [state, action]
    outcome_reward: Floats  # [move]; a step pays the sum of the two parts
    reward: Floats  # [state, action]: a step's expected reward; -inf where the action is barred
    role: NDArray[np.uint8]  # [state]
    gamma: float
    pair: States  # [move]
    first: NDArray[np.uint32]  # [pair]: its first move, and then the number of moves

    @property
    def source(self) -> States:
        """[move]: the state that it leaves."""
        return np.asarray(self.pair // self.reward.shape[1])

    def with_rewards(self, by_action: Floats, by_outcome: Floats) -> "SparseModel":
        return sparse_model(
            self.pair, self.successor, self.chance, by_action, by_outcome, self.role, self.gamma
        )

    def only(self, states: States) -> "SparseModel":
        actions = self.reward.shape[1]
        firsts = self.first[states * actions].astype(np.int64)
        counts = self.first[(states + 1) * actions] - firsts
        moves = np.repeat(firsts - counts.cumsum() + counts, counts) + np.arange(counts.sum())
        pair = np.repeat(np.arange(len(states)), counts) * actions + self.pair[moves] % actions
        rewards = self.action_reward[states], self.outcome_reward[moves]
        return sparse_model(
            pair, self.successor[moves], self.chance[moves], *rewards, self.role[states], self.gamma
        )

    def moves_from(self, state: int) -> int | slice:
        actions = self.reward.shape[1]
        return slice(self.first[state * actions], self.first[(state + 1) * actions])

    def outcomes(self, state: int, action: int) -> tuple[NDArray[np.uint32], Floats, Floats]:
        pair = state * self.reward.shape[1] + action
        moves = slice(self.first[pair], self.first[pair + 1])
        rewards = self.action_reward[state, action] + self.outcome_reward[moves]
        return self.successor[moves], self.chance[moves], rewards

    def outcome_counts(self) -> States:
        return np.diff(self.first).astype(np.int64).reshape(self.reward.shape)

    def guide_table(self) -> Guide:
        """Empty, since its draws go through an action's own moves."""
        return frozen(np.zeros((0, 0, 0), np.int16))

    def at_source(self, by_state: NDArray[Any]) -> NDArray[Any]:
        return by_state.take(self.source)

    def edges(self, chosen: Bools) -> tuple[States, States]:
        return self.source[chosen], self.successor[chosen].astype(np.int64)

    def move_rewards(self) -> Floats:
        return self.outcome_reward

    def move_chances(self, policy: Floats | Bools) -> Floats:
        return np.where(self.at_source(self.role) <= EXIT, self.chance * policy.take(self.pair), 0.0)

    def state_sums(self, weights: Floats, amounts: NDArray[Any]) -> Floats:
        return _sums(self.source, weights * amounts, len(self.role))

    def action_means(self, amounts: NDArray[Any]) -> Floats:
        return _sums(self.pair, self.chance * amounts, self.reward.size).reshape(self.reward.shape)


Model = DenseModel | SparseModel
"""The arrays that kernels read."""


def dense_model(
    successor: NDArray[Any],
    table: NDArray[Any],
    chance: Floats,
    action_reward: Floats,
    outcome_reward: Floats,
    role: NDArray[Any],
    gamma: float,
    allowed: Bools | bool = True,
) -> DenseModel:
    """Give the arrays the types that kernels are compiled for, and add the expected rewards."""
    expected = action_reward + np.einsum("tao,to->ta", chance, outcome_reward)
    floats = chance, action_reward, outcome_reward, np.where(allowed, expected, -np.inf)
    return DenseModel(*_typed(successor, table, floats, role), float(gamma))


def sparse_model(
    pair: States,
    successor: NDArray[Any],
    chance: Floats,
    action_reward: Floats,
    outcome_reward: Floats,
    role: NDArray[Any],
    gamma: float,
) -> SparseModel:
    """Likewise, from moves that are in the order of their pairs. A live state bars each action with none."""
    shape, counts = action_reward.shape, np.bincount(pair, minlength=action_reward.size)
    expected = action_reward + _sums(pair, chance * outcome_reward, len(counts)).reshape(shape)
    allowed = (counts > 0).reshape(shape) | (role > EXIT)[:, None]
    floats = chance, action_reward, outcome_reward, np.where(allowed, expected, -np.inf)
    index = frozen(pair, np.int64), frozen(np.append(0, counts.cumsum()), np.uint32)
    return SparseModel(*_typed(successor, np.arange(len(role)), floats, role), float(gamma), *index)


def _typed(
    successor: NDArray[Any], table: NDArray[Any], floats: tuple[Floats, ...], role: NDArray[Any]
) -> tuple[Any, Any, Any, Any, Any, Any, Any]:
    chance, by_action, by_outcome, reward = (frozen(each, np.float64) for each in floats)
    places = frozen(successor, np.uint32), frozen(table, np.uint32)
    return *places, chance, by_action, by_outcome, reward, frozen(role, np.uint8)


def _sums(groups: States, amounts: Floats, count: int) -> Floats:
    return np.asarray(np.bincount(groups, amounts, count), np.float64)


def frozen(array: NDArray[Any], dtype: type[np.generic] | None = None) -> NDArray[Any]:
    """A view that can't be written to, so that threads and checkpoints can share it."""
    view = np.ascontiguousarray(array, dtype).view()
    view.flags.writeable = False
    return view
