"""The copies of an algorithm from which a run rewinds, within a fixed bound."""

from bisect import bisect_left, bisect_right

import numpy as np

from gridlab.algorithms.protocol import Algorithm
from gridlab.runs.stopwatch import work_seconds

CHECKPOINT_BYTES = 400_000_000
MOST_CHECKPOINTS = 200
_LEAST_INTERVAL = 0.05


class Checkpoints:
    """Copies of the algorithm along the timeline. Going back restores one, and replays from it."""

    interval: float
    """The seconds of work between two, which keep copying to a tenth of the time."""

    def __init__(self, first: Algorithm, finest_unit: str) -> None:
        self._unit = finest_unit
        self._kept = [self._copy(first)]
        self._room = int(np.clip(CHECKPOINT_BYTES // max(first.nbytes, 1), 3, MOST_CHECKPOINTS))

    def _copy(self, algorithm: Algorithm) -> Algorithm:
        began, copy = work_seconds(), algorithm.copy()
        self.interval = _LEAST_INTERVAL + 10 * (work_seconds() - began)
        return copy

    def _position(self, algorithm: Algorithm) -> float:
        return algorithm.clock[self._unit]

    def add(self, algorithm: Algorithm) -> None:
        position = self._position(algorithm)
        index = bisect_left(self._kept, position, key=self._position)
        if index < len(self._kept) and self._position(self._kept[index]) == position:
            return
        self._kept.insert(index, self._copy(algorithm))
        if len(self._kept) > self._room:
            # Drop the one whose loss matters least: gaps may grow with the distance from the user's place.
            places = np.array([self._position(each) for each in self._kept])
            distance = np.abs(places[1:-1] - position) + 0.1 * places[-1]
            loss = (places[2:] - places[:-2]) / distance
            loss[places[1:-1] == position] = np.inf  # the next step back will start from it
            del self._kept[1 + int(loss.argmin())]

    def latest(self, unit: str, count: float) -> Algorithm:
        """The last one that is not past `count` of the unit."""
        return self._kept[max(0, bisect_right(self._kept, count, key=lambda each: each.clock[unit]) - 1)]

    def drop_after(self, position: float) -> None:
        del self._kept[bisect_right(self._kept, position, key=self._position) :]
