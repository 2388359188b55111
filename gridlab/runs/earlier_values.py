"""A run's values after a few of its first sweeps or episodes, found by replaying it."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from gridlab.mdp import Floats
from gridlab.runs.frame import Frame

_COUNTS = {"sweep": (1, 2, 3, 32), "episode": (10, 100, 1000, 10_000)}
"""The sweeps are those of Sutton & Barto's Figure 4.3."""


class EarlierValues(NamedTuple):
    timeline: tuple[object, object]
    by_count: dict[int, Floats]

    def before(self, frame: Frame) -> dict[int, Floats]:
        """Those that lie behind a frame. None do if it is of another run."""
        counts = counts_behind(frame) if frame.is_on(self.timeline) else []
        return {count: self.by_count[count] for count in counts if count in self.by_count}


def counts_behind(frame: Frame) -> list[int]:
    unit = frame.spec.units[1]
    return [count for count in _COUNTS.get(unit, ()) if count < frame.algorithm.counts.get(f"{unit}s", 0)]


def earlier_values(frame: Frame, progress: Callable[[float], None]) -> EarlierValues:
    from gridlab.runs.run import Run  # loads numba

    by_count, unit = {}, frame.spec.units[1]
    if counts := counts_behind(frame):
        run = Run.replay(replace(frame, truth=None), progress)
        for count in counts:
            while (left := count - run.counts[f"{unit}s"]) > 0 and run.status in ("running", "stopped"):
                run.step(unit, left)  # an improvement takes a step too
            by_count[count] = run.frame().values
    return EarlierValues(frame.timeline, by_count)
