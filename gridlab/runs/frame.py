"""A moment of a run, frozen so that another thread can draw it."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from gridlab.algorithms.explanation import Explanation
from gridlab.algorithms.protocol import Algorithm, AlgorithmSpec
from gridlab.mdp import MDP, Bools, Floats, States
from gridlab.runs.history import Rows
from gridlab.worlds.base import BaseWorld

if TYPE_CHECKING:
    from gridlab.exact.optimum import Optimum
    from gridlab.exact.solver import ExactSolver
    from gridlab.runs.report import Ending, Report


class Place(NamedTuple):
    """A place on the timeline that means the same on another world."""

    unit: str
    count: float  # type: ignore[assignment]


END = Place("end", 0)
"""Wherever the run finishes."""


@dataclass(frozen=True, eq=False)
class Frame:
    world: BaseWorld
    spec: AlgorithmSpec
    report: "Report"
    solver: "ExactSolver"
    history: Rows
    """All that the run has reached, which after a rewind goes beyond `position`."""
    position: int
    reached: int
    """The furthest position so far."""
    place: Place
    seconds: float
    """The time spent reaching the furthest position."""
    truth: Floats | None
    """[state]: what the values should come to, if the run is measured."""
    optimum: "Optimum | None"
    """Solved already, if the run is measured."""
    value_range: tuple[float, float]
    """The ends of a colour scale that holds still during the run."""

    @property
    def algorithm(self) -> Algorithm:
        """A copy that nothing advances. Values, policies and the ending are read from the frame itself."""
        return self.report.algorithm

    @property
    def mdp(self) -> MDP:
        return self.algorithm.mdp

    @property
    def timeline(self) -> tuple[object, object]:
        """The very objects that frames share if they are of one run with the same hand steps."""
        return self.algorithm.config, self.algorithm.config.script.hand_steps

    def is_on(self, timeline: tuple[object, object]) -> bool:
        return all(ours is theirs for ours, theirs in zip(self.timeline, timeline, strict=True))

    @property
    def ending(self) -> "Ending | None":
        return self.report.ending

    @property
    def values(self) -> Floats:
        return self.report.values

    def q(self, states: States) -> Floats:
        return self.report.q(states)

    def best(self, states: States) -> Bools:
        return self.report.best(states)

    def policy(self, states: States) -> Floats:
        return self.report.policy(states)

    def whole_policy(self) -> Floats:
        return self.report.whole_policy()

    def learned_policy(self, states: States | None = None) -> Floats:
        """[state, action]: the policy apart from exploring, so for an ε-greedy learner the greedy one."""
        states = np.arange(self.mdp.states) if states is None else states
        return self.report.greedy(states) if self.spec.epsilon_greedy else self.policy(states)

    def arrows(self, states: States) -> Floats:
        return self.report.arrows(states)

    def explain(self, state: int) -> Explanation:
        return self.report.explain(state)
