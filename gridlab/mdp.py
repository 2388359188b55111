"""A finite MDP as immutable arrays.

An action picks an outcome by a small table of chances, and each outcome has one next state. States that
behave alike share a table, so a million cells cost little more than their successors.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridlab.errors import InputError

Floats = NDArray[np.float64]
Bools = NDArray[np.bool_]
States = NDArray[np.int64]
Cell = tuple[int, int]

# A state's role. Those up to EXIT are live: they have transitions, and are backed up.
ACTING = 0
EXIT = 1  # a goal or hole that pays on leaving: every action is the same last step
GOAL = 2
HOLE = 3
VOID = 4  # a wall or cliff, where the agent never stands

DIRECTIONS = ("left", "down", "right", "up")
MOVES = ((0, -1), (1, 0), (0, 1), (-1, 0))
ARROWS = dict(zip(DIRECTIONS, "←↓→↑", strict=True))


def on_grid(cell: Cell, shape: tuple[int, int]) -> bool:
    return 0 <= cell[0] < shape[0] and 0 <= cell[1] < shape[1]


def action_title(action: str) -> str:
    """'← left', 'rock', or for a number of cars 'move −2'."""
    if action.lstrip("-").isdigit():
        return f"move {action.replace('-', '−')}"
    return f"{ARROWS.get(action, '')} {action}".strip()


class Model(NamedTuple):
    """The arrays that kernels read."""

    successor: NDArray[np.uint32]  # [state, outcome]; a state that is not live leads to itself
    table: NDArray[np.uint32]  # [state]
    chance: Floats  # [table, action, outcome]
    action_reward: Floats  # [table, action]
    outcome_reward: Floats  # [table, outcome]; a step pays the sum of the two parts
    reward: Floats  # [table, action]: a step's expected reward; -inf where the action is barred
    role: NDArray[np.uint8]  # [state]
    gamma: float


class Transition(NamedTuple):
    """One way that an action can turn out, in the order of Gymnasium's tuples."""

    chance: float
    successor: int
    reward: float
    ends: bool


def make_model(
    successor: NDArray[Any],
    table: NDArray[Any],
    chance: Floats,
    action_reward: Floats,
    outcome_reward: Floats,
    role: NDArray[Any],
    gamma: float,
    allowed: Bools | bool = True,
) -> Model:
    """Give the arrays the types that kernels are compiled for, and add the expected rewards."""
    expected = action_reward + np.einsum("tao,to->ta", chance, outcome_reward)
    return Model(
        frozen(successor, np.uint32),
        frozen(table, np.uint32),
        frozen(chance, np.float64),
        frozen(action_reward, np.float64),
        frozen(outcome_reward, np.float64),
        frozen(np.where(allowed, expected, -np.inf), np.float64),
        frozen(role, np.uint8),
        float(gamma),
    )


def frozen(array: NDArray[Any], dtype: type[np.generic] | None = None) -> NDArray[Any]:
    """A view that can't be written to, so that threads and checkpoints can share it."""
    view = np.ascontiguousarray(array, dtype).view()
    view.flags.writeable = False
    return view


@dataclass(frozen=True, eq=False)
class MDP:
    """State `row * columns + column` is a cell. Exits lead to further states, which are not drawn."""

    model: Model
    shape: tuple[int, int]
    actions: tuple[str, ...]
    starts: States
    """Episodes begin on one of these, uniformly."""
    time_limit: int = 0
    alias: NDArray[np.int16] | None = None
    """For each state, the number of the look that it shares with others, or -1."""
    falls: Bools | None = None
    """[table, outcome]: whether the agent lands on a hole or a cliff."""

    @property
    def gamma(self) -> float:
        return self.model.gamma

    @property
    def states(self) -> int:
        return len(self.model.role)

    @property
    def cells(self) -> int:
        return self.shape[0] * self.shape[1]

    @cached_property
    def live(self) -> States:
        """The states that are backed up, row by row."""
        return np.flatnonzero(self.model.role <= EXIT)

    @cached_property
    def observation(self) -> States:
        """What a learner sees of each state, numbered from 0. Aliased states share a number."""
        seen = np.arange(self.states)
        if self.alias is None:
            return seen
        shared = (self.alias >= 0) & (self.model.role == ACTING)
        return np.unique(np.where(shared, -1 - self.alias, seen), return_inverse=True)[1]

    @cached_property
    def observations(self) -> int:
        return int(self.observation.max()) + 1

    @cached_property
    def reward_scale(self) -> float:
        """A bound on the size of one step's reward, or 1 where nothing pays."""
        return float(np.abs(self.model.action_reward).max() + np.abs(self.model.outcome_reward).max()) or 1.0

    @cached_property
    def sizes(self) -> tuple[Any, Any]:
        """Sequences as long as the actions and the outcomes, for kernels to loop over.

        A tuple's length is part of its type, so loops over a grid's four by four are unrolled.
        """
        _, actions, outcomes = self.model.chance.shape
        if actions == outcomes == 4:
            return (0, 1, 2, 3), (0, 1, 2, 3)
        return np.arange(actions), np.arange(outcomes)

    def allowed(self, states: States | slice = slice(None)) -> Bools:
        """[state, action]: which actions can be taken."""
        return np.isfinite(self.model.reward)[self.model.table[states]]

    def uniform_policy(self) -> Floats:
        """[state, action]: equal chances for the actions that can be taken."""
        allowed = np.isfinite(self.model.reward)
        chances: Floats = allowed / np.maximum(allowed.sum(axis=1, keepdims=True), 1)
        return chances.take(self.model.table, axis=0)

    def role_of(self, state: int) -> int:
        """A state's role. Raises InputError for what is no state, since users may pass anything."""
        if not isinstance(state, int | np.integer) or not 0 <= state < self.states:
            raise InputError(f"a state is a whole number from 0 to {self.states - 1:,}, not {state!r:.60}")
        return int(self.model.role[state])

    def place_name(self, state: int) -> str:
        """'(2, 3)', or 'the end' for the state that an exit leads to."""
        return str(self.cell(state)) if state < self.cells else "the end"

    def cell(self, state: int) -> Cell:
        return divmod(int(state), self.shape[1])

    def state(self, cell: Cell) -> int:
        return cell[0] * self.shape[1] + cell[1]

    def value_grid(self, values: Floats) -> Floats:
        """[row, column], with nan on walls and cliffs."""
        return np.where(self.model.role == VOID, np.nan, values)[: self.cells].reshape(self.shape)

    def action_grid(self, table: NDArray[Any], blank: float | bool = np.nan) -> NDArray[Any]:
        """[row, column, action], with `blank` where no action is taken."""
        filled = np.where((self.model.role == ACTING)[:, None], table, blank)
        return filled[: self.cells].reshape(*self.shape, -1)

    def transitions(self, state: int, action: int) -> list[Transition]:
        """How an action can turn out. Outcomes with the same successor and reward are merged."""
        model = self.model
        if model.role[state] > EXIT:
            return [Transition(1.0, int(state), 0.0, True)]
        table = model.table[state]
        rewards = model.action_reward[table, action] + model.outcome_reward[table]
        ways = zip(model.successor[state].tolist(), rewards.tolist(), strict=True)
        merged: dict[tuple[int, float], float] = {}
        for way, chance in zip(ways, model.chance[table, action].tolist(), strict=True):
            if chance > 0:
                merged[way] = merged.get(way, 0.0) + chance
        return [
            Transition(chance, successor, reward, bool(model.role[successor] > EXIT))
            for (successor, reward), chance in merged.items()
        ]
