"""A moment of a run, frozen so that another thread can draw it."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from gridlab.algorithms.explanation import Explanation
from gridlab.algorithms.protocol import Algorithm, AlgorithmSpec, Ending, Rows
from gridlab.mdp import MDP, Bools, Floats, States
from gridlab.worlds.base import BaseWorld

if TYPE_CHECKING:
    from gridlab.exact.solver import Optimum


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
    algorithm: Algorithm
    """A copy that nothing advances. Values, policies and the ending are read from the frame itself."""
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
    def mdp(self) -> MDP:
        return self.algorithm.mdp

    @property
    def ending(self) -> Ending | None:
        return self.algorithm.ending

    @property
    def values(self) -> Floats:
        return self.algorithm.values

    def q(self, states: States) -> Floats:
        return self.algorithm.q(states)

    def best(self, states: States) -> Bools:
        return self.algorithm.best(states)

    def policy(self, states: States) -> Floats:
        return self.algorithm.policy(states)

    def whole_policy(self) -> Floats:
        return self.algorithm.whole_policy()

    def arrows(self, states: States) -> Floats:
        return self.algorithm.arrows(states)

    def explain(self, state: int) -> Explanation:
        return self.algorithm.explain(state)
