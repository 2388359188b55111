"""The book's picture of generalized policy iteration, two lines closing in, made of measurements."""

from typing import NamedTuple

import numpy as np

from gridlab.algorithms.protocol import IMPROVEMENT
from gridlab.mdp import Floats, States
from gridlab.runs.history import Rows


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


def gpi_trace(rows: Rows, tolerance: float, most_rows: int | None = None) -> Trace:
    """With `most_rows`, a long history is reduced to about that many. An unmeasured row has nan heights."""
    time = phase_time(rows)
    if most_rows and len(rows) > most_rows:
        kept = _telling_rows(rows, time, most_rows // 3)
        rows, time = rows[kept], time[kept]
    e, g = np.maximum(rows["evaluation_gap"], 0), np.maximum(rows["greedy_gap"], 0)
    with np.errstate(invalid="ignore", over="ignore", divide="ignore"):
        wall = np.log10(tolerance + e + g) - np.log10(tolerance)
        return Trace(rows, time, wall, np.where(e + g == 0, 0.0, wall * ((g - e) / (g + e))))


def _telling_rows(rows: Rows, time: Floats, count: int) -> States:
    """An even spread and the improvements that changed something, each with the row before it."""
    spread = np.searchsorted(time, np.linspace(0, time[-1], count))
    chosen = np.concatenate([spread, np.flatnonzero(rows["changed"])[: count // 2], [len(rows) - 1]])
    return np.unique(np.concatenate([chosen - 1, chosen]).clip(0, len(rows) - 1))
