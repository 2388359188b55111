"""The book's picture of generalized policy iteration, two lines closing in, made of measurements."""

from typing import NamedTuple

import numpy as np

from gridlab.algorithms.protocol import BOTH, EVALUATION, IMPROVEMENT
from gridlab.mdp import Floats, States
from gridlab.runs.history import Rows

_EVEN_TIME = 3
_SMOOTHED_ROWS = 64


class Trace(NamedTuple):
    """The path is at +`wall` when v = v_π, and at −`wall` when π is greedy."""

    rows: Rows
    time: Floats
    wall: Floats
    path: Floats


def phase_time(rows: Rows) -> Floats:
    """[row]: each phase is 1 wide, or an improvement ½, with its sweeps spaced by logarithm."""
    phase, done = rows["phase"], np.log1p(rows["in_phase"])
    ends = np.append(np.flatnonzero(phase[1:] != phase[:-1]), len(rows) - 1)
    widths = np.where(rows["kind"][ends] == IMPROVEMENT, 0.5, 1.0)
    forgotten = np.diff(phase[ends], prepend=-1) - 1  # a long history keeps only some phases
    starts = np.cumsum(widths + forgotten * widths.mean()) - widths
    lengths = np.diff(ends, prepend=-1)
    time: Floats = (
        np.repeat(starts, lengths) + np.repeat(widths / np.maximum(done[ends], 1e-9), lengths) * done
    )
    return time


def compressed(time: Floats) -> Floats:
    """Time that is even at first and logarithmic later, so that the first rounds stay wide."""
    return np.arcsinh(time / _EVEN_TIME)


def gpi_trace(rows: Rows, tolerance: float, most_rows: int | None = None) -> Trace:
    """With `most_rows`, a long history is reduced to about that many. An unmeasured row has nan heights."""
    time = phase_time(rows)
    if most_rows and len(rows) > most_rows:
        kept = _telling_rows(rows, time, most_rows // 3)
        rows, time = rows[kept], time[kept]
    return _with_heights(rows, time, tolerance)


def _with_heights(rows: Rows, time: Floats, tolerance: float) -> Trace:
    e, g = np.maximum(rows["evaluation_gap"], 0), np.maximum(rows["greedy_gap"], 0)
    with np.errstate(invalid="ignore", over="ignore", divide="ignore"):
        wall = np.log10(tolerance + e + g) - np.log10(tolerance)
        return Trace(rows, time, wall, np.where(e + g == 0, 0.0, wall * ((g - e) / (g + e))))


def unfolded(trace: Trace, tolerance: float) -> Trace:
    """A planner's measured rows, with each sweep of value iteration as an evaluation and an improvement.

    The sweep evaluates the policy that was greedy before it, once. Then the policy is greedy again.
    If it still was, there is no improvement.
    """
    measured = np.flatnonzero(np.isfinite(trace.wall))
    is_sweep = (trace.rows["kind"][measured] == BOTH) & (trace.rows["in_phase"][measured] > 0)
    copies = 1 + (is_sweep & (trace.rows["swept_greedy_gap"][measured] > 0))
    indices = np.repeat(measured, copies)
    rows, time = trace.rows[indices], trace.time[indices]
    rows["kind"][np.repeat(is_sweep, copies)] = EVALUATION
    swept = np.flatnonzero(np.diff(indices) == 0)
    rows["kind"][swept + 1] = IMPROVEMENT
    for gap in ("evaluation_gap", "greedy_gap"):
        rows[gap][swept] = rows[f"swept_{gap}"][swept]
    time[swept] -= 1 / 3
    return _with_heights(rows, time, tolerance)


def smoothed(trace: Trace, tolerance: float) -> Trace:
    """A learner's measured rows, with each gap as a weighted geometric mean of its latest measurements.

    The weights fall evenly over the last half of the rows so far, or the last 64. Later rows change nothing.
    """
    measured = np.isfinite(trace.wall)
    rows, ages = trace.rows[measured], np.arange(_SMOOTHED_ROWS)
    index = np.arange(len(rows))[:, None]
    weights = (np.minimum(index // 2 + 1, _SMOOTHED_ROWS) - ages).clip(min=0)
    for gap in ("evaluation_gap", "greedy_gap"):
        logs = np.log1p(rows[gap].clip(min=0) / tolerance)[(index - ages).clip(min=0)]
        rows[gap] = tolerance * np.expm1((weights * logs).sum(axis=1) / weights.sum(axis=1))
    return _with_heights(rows, trace.time[measured], tolerance)


def _telling_rows(rows: Rows, time: Floats, count: int) -> States:
    """A spread of rows and the improvements that changed something, each with the row before it."""
    spread = np.concatenate(
        [np.searchsorted(each, np.linspace(0, each[-1], count // 2)) for each in (time, compressed(time))]
    )
    chosen = np.concatenate([spread, np.flatnonzero(rows["changed"])[: count // 2], [len(rows) - 1]])
    return np.unique(np.concatenate([chosen - 1, chosen]).clip(0, len(rows) - 1))
