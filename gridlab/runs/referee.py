"""The referee stands outside an algorithm, and knows the truth. It measures a run, ends it and labels it."""

from abc import ABC, abstractmethod
from typing import Any, Generic, Literal, TypeVar

import numpy as np

from gridlab.algorithms.protocol import Algorithm, AlgorithmSpec, Record
from gridlab.exact.solver import ExactSolver
from gridlab.exact.values import ValueFunction
from gridlab.mdp import Floats
from gridlab.runs.history import Rows
from gridlab.runs.report import Ending, Report

Refereed = TypeVar("Refereed", bound=Algorithm)
Halt = Literal["", "paused", "over"]
"""Whether a run goes on, has reached a count past which it can be stepped, or can go no further."""


class Referee(ABC, Generic[Refereed]):
    """One serves a whole timeline, so each method is given the algorithm at the moment in question.

    It never changes the algorithm's numbers. Without `measured` its own columns of the history are nan.
    """

    def __init__(self, spec: AlgorithmSpec, solver: ExactSolver, measured: bool) -> None:
        self.spec, self.solver, self.mdp, self.measured = spec, solver, solver.mdp, measured
        self._evaluated: tuple[Floats, ValueFunction] | None = None

    @abstractmethod
    def opening(self, algorithm: Refereed) -> Rows:
        """The history before any step."""

    @abstractmethod
    def advance(
        self, algorithm: Refereed, unit: str, target: float, work: int, last_row: Record | None
    ) -> Rows:
        """Move the algorithm towards `target` of a unit, by at most `work` finest units, and not past a halt.

        It may return sooner, but never without progress. Returns the rows that follow `last_row`, which is
        None in a replay, where nothing is recorded.
        """

    @abstractmethod
    def halt(self, algorithm: Refereed) -> Halt:
        """Whether the run stops here. It is quick, unlike `ending`."""

    @abstractmethod
    def ending(self, algorithm: Refereed) -> Ending | None: ...

    @abstractmethod
    def report(self, algorithm: Refereed) -> Report: ...

    @abstractmethod
    def share_done(self, algorithm: Refereed) -> float:
        """A guess at how much of the way to the next halt is done."""

    @abstractmethod
    def truth(self, algorithm: Refereed) -> ValueFunction:
        """What the algorithm's values should come to."""

    def status(self, algorithm: Refereed) -> str:
        ending = self.ending(algorithm)
        return ending.status if ending else "running"

    def forget_after(self, position: int) -> None:
        """Drop what is known of the run beyond this position, which is about to be replaced."""

    def evaluate(self, policy: Floats) -> ValueFunction:
        """A policy's exact values. The last are kept."""
        if self._evaluated is None or not np.array_equal(self._evaluated[0], policy):
            self._evaluated = policy, self.solver.evaluate(policy)
        return self._evaluated[1]


AnyReferee = Referee[Any]


def next_multiple(count: int, every: int) -> int:
    return (count // every + 1) * every


def next_due(count: int, each_doubling: int) -> int:
    """The next count to record or look at: each one at first, and then this many in each doubling."""
    return next_multiple(count, 1 << max(count.bit_length() - each_doubling.bit_length(), 0))
