"""Following a policy for real: one episode move by move, or many at once beside their exact expectation."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gridlab.mdp import ACTING, DIRECTIONS, END, EXIT, GOAL, HOLE, MDP, Floats, States
from gridlab.models import END_KINDS, SparseModel
from gridlab.numerals import counted, number
from gridlab.worlds.base import BaseWorld
from gridlab.worlds.world import World

MOST_STEPS = 10_000
"""Where episodes are cut if the world sets no limit and they take very long."""
ENDLESS_STEPS = 100
"""The same, if none of them ever ends."""


class Move(NamedTuple):
    action: int
    reward: float
    meant: int | None = None
    went: int | None = None
    """If it slipped: the direction that was meant and the one that it took, as indices into DIRECTIONS."""


def _draw(random: "np.random.Generator", chances: Floats) -> States:
    """A column for each row, by its chance. One whose chance is 0 is never drawn."""
    sums = chances.cumsum(axis=1)
    drawn: States = (sums <= random.random((len(sums), 1)) * sums[:, -1:]).sum(axis=1)
    return drawn


def _step(
    mdp: MDP, random: "np.random.Generator", states: States, actions: States
) -> tuple[States, States, Floats]:
    """The outcomes, the next states and the rewards."""
    model = mdp.model
    if isinstance(model, SparseModel):
        pairs, sums = states * len(mdp.actions) + actions, mdp.cumulative_chances
        first, last = model.first[pairs], model.first[pairs + 1] - 1
        moves = (np.searchsorted(sums, sums[first] + random.random(len(pairs)), "right") - 1).clip(
            first, last
        )
        rewards = model.action_reward[states, actions] + model.outcome_reward[moves]
        return moves, model.successor[moves].astype(np.int64), rewards
    tables = model.table[states]
    outcomes = _draw(random, model.chance[tables, actions])
    rewards = model.action_reward[tables, actions] + model.outcome_reward[tables, outcomes]
    return outcomes, model.successor[states, outcomes].astype(np.int64), rewards


class Episode:
    """`mdp` is the world's, given so that none is built here."""

    def __init__(self, world: BaseWorld, mdp: MDP, seed: int | None = None) -> None:
        self.world, self.mdp = world, mdp
        self._random = np.random.default_rng(seed)
        self.state = int(mdp.draw_starts(self._random, 1)[0])
        self.trail = [self.state]
        """The cells that the agent has stood in."""
        self.steps = 0
        self.reward = 0.0
        """Undiscounted."""
        self.last: Move | None = None

    @property
    def outcome(self) -> str:
        """'goal', 'hole', 'end' or 'out of time', and empty while it goes on."""
        late = "out of time" if 0 < self.mdp.time_limit <= self.steps else ""
        return END_KINDS.get(int(self.mdp.model.role[self.state]), late)

    def follow(self, chances: Floats) -> None:
        """Take an action by its chance."""
        self.take(int(_draw(self._random, chances[None])[0]))

    def take(self, action: int) -> None:
        meant = self._direction(action)
        outcomes, states, rewards = _step(self.mdp, self._random, np.array([self.state]), np.array([action]))
        went, reward = int(outcomes[0]), float(rewards[0])
        self.last = Move(action, reward) if meant in (None, went) else Move(action, reward, meant, went)
        self.state, self.steps, self.reward = int(states[0]), self.steps + 1, self.reward + reward
        if self.state < self.mdp.cells:
            self.trail.append(self.state)

    def _direction(self, action: int) -> int | None:
        """Where the action goes if it doesn't slip. None where nothing can slip."""
        if not isinstance(self.world, World) or self.mdp.model.role[self.state] != ACTING:
            return None
        tile = self.world.tile_at(self.mdp.cell(self.state))
        turned = DIRECTIONS.index(self.mdp.actions[action]) + 2 * bool(tile.reversed)
        return None if tile.kind == "portal" else turned % 4

    def describe(self) -> str:
        total = f"total reward {number(self.reward)}"
        if self.outcome:
            how = {"goal": "Reached the goal", "hole": "Fell in a hole"}.get(self.outcome, "Ran out of time")
            if self.mdp.names and self.mdp.model.role[self.state] > EXIT:
                how = f"Reached {self.mdp.place_name(self.state)}"
            return f"{how} after {counted(self.steps, 'step')} · {total}"
        if self.last is None:
            return f"Starts at {self.mdp.place_name(self.state)}"
        slip = "" if self.last.went is None else f", but slipped {DIRECTIONS[self.last.went]}"
        action = self.mdp.action_title(self.last.action)
        if self.mdp.names:
            action += f", to {self.mdp.place_name(self.state)}"
        return f"Step {self.steps:,}: {action}{slip} · reward {number(self.last.reward)} · {total}"


class Sample(NamedTuple):
    rewards: Floats
    """[episode], undiscounted."""
    goals: int
    holes: int
    expected: float
    """The exact expectation of one episode's reward."""
    limit: int
    """The step at which episodes were cut, or 0."""
    ends: int = 0
    """The episodes that ended in neither a goal nor a hole."""


def sample_episodes(
    mdp: MDP, policy: Floats, count: int, seed: int = 0, progress: Callable[[float], None] | None = None
) -> Sample:
    """Episodes that might never end are cut, and the expectation is for the same cut."""
    from gridlab.exact.evaluation import PolicyEvaluator  # loads numba

    exact = PolicyEvaluator(mdp, progress=progress).outcomes(policy)
    if not mdp.time_limit and not exact.steps <= MOST_STEPS:
        mdp = replace(
            mdp, time_limit=MOST_STEPS if exact.goal + exact.hole + exact.end > 0 else ENDLESS_STEPS
        )
        exact = PolicyEvaluator(mdp, progress=progress).outcomes(policy)
    random, role = np.random.default_rng(seed), mdp.model.role
    states, rewards, going, steps = mdp.draw_starts(random, count), np.zeros(count), np.arange(count), 0
    while len(going) and not 0 < mdp.time_limit <= steps:
        _, states[going], paid = _step(mdp, random, states[going], _draw(random, policy[states[going]]))
        rewards[going] += paid
        going, steps = going[role[states[going]] <= EXIT], steps + 1
        if progress:
            progress(max(1 - len(going) / count, steps / (mdp.time_limit or np.inf)))
    goals, holes, ends = (int((role[states] == end).sum()) for end in (GOAL, HOLE, END))
    return Sample(rewards, goals, holes, exact.reward, mdp.time_limit, ends)
