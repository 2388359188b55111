"""A finite MDP: its dynamics, where its episodes begin, and what its states and actions are called."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridlab.errors import InputError
from gridlab.models import (
    ACTING,
    END,
    EXIT,
    GOAL,
    HOLE,
    VOID,
    Bools,
    DenseModel,
    Floats,
    Guide,
    Model,
    States,
    frozen,
)

__all__ = [
    "ACTING",
    "END",
    "EXIT",
    "GOAL",
    "HOLE",
    "MDP",
    "VOID",
    "Bools",
    "Floats",
    "Model",
    "States",
    "frozen",
]

Cell = tuple[int, int]

DIRECTIONS = ("left", "down", "right", "up")
MOVES = ((0, -1), (1, 0), (0, 1), (-1, 0))
ARROWS = dict(zip(DIRECTIONS, "←↓→↑", strict=True))


def on_grid(cell: Cell, shape: tuple[int, int]) -> bool:
    return 0 <= cell[0] < shape[0] and 0 <= cell[1] < shape[1]


def action_title(action: str, noun: str) -> str:
    """'← left', 'rock', or for a number its noun too: 'move −2'."""
    if action.removeprefix("-").isdigit():
        return f"{noun} {action_name(action)}"
    return f"{ARROWS.get(action, '')} {action}".strip()


def action_name(action: str) -> str:
    """The name, with a real minus sign if it is a negative number."""
    return action.replace("-", "−") if action[1:].isdigit() and action[0] == "-" else action


class Transition(NamedTuple):
    """One way that an action can turn out, in the order of Gymnasium's tuples."""

    chance: float
    successor: int
    reward: float
    ends: bool


@dataclass(frozen=True, eq=False)
class MDP:
    """State `row * columns + column` is a cell. Exits lead to further states, which are not drawn."""

    model: Model
    shape: tuple[int, int]
    actions: tuple[str, ...]
    starts: States
    """Episodes begin on one of these."""
    time_limit: int = 0
    alias: NDArray[np.int16] | None = None
    """For each state, the number of the look that it shares with others, or -1."""
    falls: Bools | None = None
    """Shaped like the outcomes' rewards: whether the agent lands on a hole or a cliff."""
    start_chances: Floats = field(default_factory=lambda: frozen(np.zeros(0)))
    """One for each of `starts`, or none if they are all equal."""
    names: tuple[str, ...] = ()
    """In a table world, each state's. Its states are the cells of one row."""
    action_noun: str = "action"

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
    def terminal(self) -> Bools:
        """[state]: whether an episode ends there."""
        return np.asarray((self.model.role > EXIT) & (self.model.role != VOID))

    @cached_property
    def guide(self) -> Guide:
        return self.model.guide_table()

    @property
    def has_end(self) -> bool:
        return bool(self.terminal.any())

    @property
    def start(self) -> Floats:
        """[state]: the chance of beginning there."""
        start = np.zeros(self.states)
        start[self.starts] = self.start_chances if len(self.start_chances) else 1 / len(self.starts)
        return start

    def draw_starts(self, random: "np.random.Generator", count: int) -> States:
        return random.choice(self.starts, count, p=self.start_chances if len(self.start_chances) else None)

    def start_value(self, values: Floats) -> float:
        """The mean over the starts. Starts worth ∞ and starts worth −∞ cancel, chance for chance."""
        values = values[self.starts]
        weights, infinite = (
            self.start_chances if len(self.start_chances) else np.ones(len(values)),
            np.isinf(values),
        )
        if abs(balance := (np.sign(values) * weights)[infinite].sum()) > 1e-12 * weights[infinite].sum():
            return float(np.copysign(np.inf, balance))
        return float((values * weights)[~infinite].sum() / weights.sum())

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
        if self.model.chance.shape[1:] == (4, 4):
            return (0, 1, 2, 3), (0, 1, 2, 3)
        outcomes = self.model.chance.shape[2] if isinstance(self.model, DenseModel) else 0
        return np.arange(len(self.actions)), np.arange(outcomes)

    @property
    def sweep_cost(self) -> int:
        """The terms that one sweep sums."""
        model = self.model
        if isinstance(model, DenseModel):
            return model.successor.size * len(self.actions)
        return len(model.chance) + model.reward.size

    @cached_property
    def cumulative_chances(self) -> Floats:
        """In a sparse model, [move]: the sum of the chances before it, for drawing many moves at once."""
        return np.append(0, self.model.chance[:-1].cumsum())

    def successors(self, state: int) -> NDArray[np.uint32]:
        """Where each of a state's moves leads."""
        return self.model.successor[self.model.moves_from(state)]

    def allowed(self, states: States | slice = slice(None)) -> Bools:
        """[state, action]: which actions can be taken."""
        reward, tables = self.model.reward, self.model.table[states]
        return np.isfinite(reward[tables]) if len(tables) < len(reward) else np.isfinite(reward)[tables]

    def stand_ins(self, states: States | slice = slice(None)) -> States:
        """[state, action]: the action itself or, where it is barred, the nearest one that is not."""
        allowed, actions = self.allowed(states), np.arange(len(self.actions))
        far = 2 * len(actions)
        below = np.maximum.accumulate(np.where(allowed, actions, -far), axis=1)
        above = np.minimum.accumulate(np.where(allowed, actions, far)[:, ::-1], axis=1)[:, ::-1]
        return np.where(actions - below <= above - actions, below, above)

    def as_taken(self, chances: Floats) -> Floats:
        """A policy's first rows, with each barred action's chance given to its stand-in."""
        if np.isfinite(self.model.reward).all():
            return chances
        taken, states = np.zeros_like(chances), np.arange(len(chances))
        np.add.at(taken, (states[:, None], self.stand_ins(states)), chances)
        return taken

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

    @property
    def noun(self) -> str:
        """What a sentence calls a state."""
        return "state" if self.names else "cell"

    def worded(self, text: str) -> str:
        """One of gridlab's own sentences about cells, as it reads for this world."""
        if not self.names:
            return text
        return text.replace("cell", "state").replace("Cell", "State").replace("row by row", "in order")

    def place_name(self, state: int) -> str:
        """A state's own name, or '(2, 3)', or 'the end' for the state that an exit leads to."""
        if self.names:
            return self.names[state]
        return str(self.cell(state)) if state < self.cells else "the end"

    def action_title(self, action: int) -> str:
        return action_title(self.actions[action], self.action_noun)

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
        successors, chances, rewards = (each.tolist() for each in model.outcomes(state, action))
        merged: dict[tuple[int, float], float] = {}
        for way, chance in zip(zip(successors, rewards, strict=True), chances, strict=True):
            if chance > 0:
                merged[way] = merged.get(way, 0.0) + chance
        return [
            Transition(chance, successor, reward, bool(model.role[successor] > EXIT))
            for (successor, reward), chance in merged.items()
        ]
