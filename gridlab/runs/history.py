"""A run's history, within a fixed bound. Importing this loads no numba."""

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.void]
"""A structured array of float columns, with a row for each sweep, improvement or batch of episodes.

Every run has `position`, in its finest unit. Plots follow the other columns that they find:

- `phase` (counted from 0), `kind` (EVALUATION, IMPROVEMENT or BOTH), `in_phase` (1 for a phase's first row,
  0 for the run's opening row) and `changed`: the GPI trace's time
- `sweeps`, `backups`, `delta`: a planner's progress
- `episodes`, `return` (the mean since the row before), `returns` (the sum so far): a learner's

These are the referee's, and nan unless the run is measured. A learner has them in only some rows on a large
world, or while it is finishing:

- `evaluation_gap` (e) and `greedy_gap` (g): the GPI trace's heights
- `swept_evaluation_gap`, `swept_greedy_gap`: the same after a sweep of value iteration, but from the policy
  that was greedy before it
- `error`: the largest distance of the values from the truth
- `objective` and, for an ε-greedy learner, `greedy_objective`: the exact scores of a learner's policies
"""

GAPS = ("evaluation_gap", "greedy_gap", "error")
SWEPT_GAPS = ("swept_evaluation_gap", "swept_greedy_gap")
"""The gaps after a sweep of value iteration, from the policy that was greedy before it."""
PLANNER_COLUMNS = f"position phase kind in_phase changed sweeps backups delta {' '.join(GAPS + SWEPT_GAPS)}"
MOST_ROWS = 50_000


def blank_rows(count: int, columns: str) -> Rows:
    return np.full(count, np.nan, [(name, np.float64) for name in columns.split()])


class History:
    """The rows so far. `rows` is never written to again, so frames can share it."""

    def __init__(self, opening: Rows) -> None:
        self._buffer = self.rows = opening

    def extend(self, new: Rows) -> None:
        if len(self.rows) + len(new) > len(self._buffer):
            rows = _thinned(np.concatenate([self.rows, new]))
            self._buffer = np.concatenate([rows, np.zeros(max(len(rows), 256), rows.dtype)])[:MOST_ROWS]
            self.rows = self._buffer[: len(rows)]
        else:
            self._buffer[len(self.rows) : len(self.rows) + len(new)] = new
            self.rows = self._buffer[: len(self.rows) + len(new)]

    def drop_after(self, position: int) -> None:
        self._buffer = self.rows = self.rows[self.rows["position"] <= position]


def _thinned(rows: Rows) -> Rows:
    """If there are too many, half as many: the first ones, the ends of phases, and an even spread."""
    if len(rows) <= MOST_ROWS:
        return rows
    keep = np.zeros(len(rows), np.bool_)
    keep[: MOST_ROWS // 10] = True
    positions = rows["position"]
    keep[np.searchsorted(positions, np.linspace(0, positions[-1], MOST_ROWS // 4))] = True
    if "phase" in (rows.dtype.names or ()):
        ends = np.flatnonzero(np.diff(rows["phase"]))[: MOST_ROWS // 20]
        keep[ends] = keep[ends + 1] = True
    return rows[keep]
