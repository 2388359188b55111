"""What the runs of learners and of planners share: how they are watched, and what they hand in."""

import math
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from threading import Lock
from typing import NamedTuple

import numpy as np

from gridlab.experiments.settings import Setting
from gridlab.mdp import Floats, States

Progress = Callable[[float], None]


class Watch:
    """The link between the thread that leads an experiment and one piece of its work."""

    def __init__(self) -> None:
        self._cancelled = False
        self._part = 0.0, 1.0
        self._share: Callable[[], float] = lambda: 0.0
        self._interrupt: Callable[[], None] = lambda: None

    @property
    def share(self) -> float:
        """How much of the piece is done."""
        return self._part[0] + self._part[1] * self._share()

    def within(self, done: float, size: float) -> None:
        """Take what is reported next as a share of this part of the piece."""
        self._part, self._share = (done, size), lambda: 0.0

    def follow(self, share: Callable[[], float], interrupt: Callable[[], None]) -> None:
        """Watch a kernel, which can't report. `interrupt` makes it return."""
        self._share, self._interrupt = share, interrupt
        self.check()

    def report(self, share: float) -> None:
        self._share = lambda: share
        self.check()

    def check(self, share: float = 0.0) -> None:
        if self._cancelled:
            raise CancelledError

    def cancel(self) -> None:
        self._cancelled = True
        self._interrupt()


class Measured(NamedTuple):
    """Some seeds of one setting."""

    at: States
    """[point]: the episodes or sweeps so far."""
    rows: dict[str, Floats]
    """By measure, [seed, column]: the curve, its mean and its last value."""
    points: int
    """How much of the curves to show."""
    statuses: Counter[str]


class Seeds(ABC):
    """Runs one setting for any of its seeds. Several threads may use it at once."""

    def __init__(self, setting: Setting, measures: Sequence[str], most_points: int) -> None:
        self.setting, self.measures, self.most_points = setting, measures, most_points
        self._lock = Lock()
        self._length = 0
        """The episodes or sweeps that the curves cover, where only running the first seed can tell."""

    @abstractmethod
    def measure(self, indices: range, watch: Watch) -> Measured: ...

    @abstractmethod
    def forecast(self, count: int, patience: float, progress: Progress) -> float:
        """A guess at the seconds for each of one thread's `count` seeds, from `patience` seconds of one."""


def points_up_to(length: int, most: int) -> States:
    """Every count from 1 to `length`, or if they are too many, those at even strides and the last."""
    stride = math.ceil(length / most)
    return np.minimum(np.arange(stride, length + stride, stride), length)
