"""The charts of a run. Each needs only a frame and the pinned runs, and follows the history's columns.

paint_chart(painter, rect, CHARTS["trace"].make(frame, pins), colours, scale)
"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from gridlab.algorithms.learning.entries import OBJECTIVES
from gridlab.algorithms.protocol import BOTH, EVALUATION, IMPROVEMENT, Rows
from gridlab.gui.running.chart import Band, Chart, Curve, Key, Note
from gridlab.gui.running.pins import Pin
from gridlab.mdp import Floats
from gridlab.numerals import number
from gridlab.runs.frame import Frame
from gridlab.runs.gpi_trace import Trace, gpi_trace
from gridlab.runs.repeat import smoothed_returns, time_column

PHASE_INKS = {EVALUATION: "evaluation", IMPROVEMENT: "improvement", BOTH: "evaluation"}
_PHASE_NAMES = {
    EVALUATION: "evaluation",
    IMPROVEMENT: "improvement",
    BOTH: "evaluation and improvement at once",
}
_MOST_NOTES = 60


@lru_cache(maxsize=1)
def trace_of(frame: Frame) -> Trace:
    """The timeline and the plot share it."""
    return gpi_trace(frame.history, frame.algorithm.tolerance, most_rows=1500)


def trace_chart(frame: Frame, pins: Sequence[Pin] = ()) -> Chart:
    chart, whole = Chart(CHARTS["trace"].title), trace_of(frame)
    rows, x, wall, path = (column[np.isfinite(whole.wall)] for column in whole)
    if len(rows) < 2:
        return _outline(chart, "Space plays, → steps" if frame.algorithm.ending is None else "No steps")
    _add_walls(chart, x, wall)
    kinds, past = rows["kind"][1:], rows["position"][1:] <= frame.position
    width = 2.0 if len(np.flatnonzero(np.diff(kinds))) < 120 else 1.2
    for kind, ink in PHASE_INKS.items():
        if (kinds == kind).any():
            chart.legend.append(Key(_PHASE_NAMES[kind], ink))
        for shade, when in ((f"{ink}_faded", ~past), (ink, past)):
            if (joined := (kinds == kind) & when).any():
                chart.curves.append(Curve(x, path, shade, width, joined=np.append(joined, False)))

    ending = frame.algorithm.ending
    if ending and ending.status == "converged" and not frame.algorithm.evaluates_only:
        chart.notes.append(Note(x[-1], 0, "v*, π*", align=0, shift=10))
    improved = np.flatnonzero((kinds == IMPROVEMENT) & ((rows["changed"][1:] > 0) | (len(x) < 12))) + 1
    for row in improved[:_MOST_NOTES]:
        middle = (x[row - 1] + x[row]) / 2, (path[row - 1] + path[row]) / 2
        words = f"{rows['changed'][row]:,.0f}" + " changed" * bool(x[-1] < 11 or row == improved[0])
        chart.notes.append(Note(*middle, words, "improvement_text" if past[row - 1] else "faint", 0, 7))
    _mark_place(chart, frame, rows, x, path)
    return chart


def _add_walls(chart: Chart, x: Floats, wall: Floats) -> None:
    chart.bands.append(Band(x, -wall, wall, "faint", 0.13))
    chart.curves += [Curve(x, side * wall, "faint", 1.0) for side in (1, -1)]
    at = 0.3 * x[-1]
    height = max(float(np.interp(at, x, wall)), wall[(x >= at) & (x <= 0.45 * x[-1])].max(initial=0))
    chart.notes.append(Note(at, height, "v = v", align=0, shift=-11j, subscript="π"))
    chart.notes.append(Note(at, -height, "π = greedy(v)", align=0, shift=11j))


def _outline(chart: Chart, message: str) -> Chart:
    """The two lines as the book draws them, until there are measurements."""
    _add_walls(chart, np.array([0.0, 1.0]), np.array([1.0, 0.0]))
    chart.notes += [Note(1, 0, "v*, π*", align=0, shift=10), Note(0.3, 0, message)]
    return chart


def _mark_place(chart: Chart, frame: Frame, rows: Rows, x: Floats, y: Floats) -> None:
    positions = rows["position"]
    chart.seeks = x, positions
    chart.dot = float(np.interp(frame.position, positions, x)), float(np.interp(frame.position, positions, y))


def _column_chart(chart: Chart, frame: Frame, pins: Sequence[Pin], column: str) -> Chart:
    """A column against the one that `x_label` names. What lies ahead after a rewind is pale."""
    axis = chart.x_label

    def points(rows: Rows, smooth: bool = True) -> tuple[Rows, Floats]:
        y = smoothed_returns(rows) if column == "return" and smooth else rows[column]
        known = np.isfinite(y)
        skip = int(not known[0])
        return (rows[skip:], y[skip:]) if known[skip:].all() else (rows[known], y[known])

    for pin in pins:
        if not _has(pin.frame, column) or time_column(pin.frame.history) != time_column(frame.history):
            continue
        if pin.repeats:
            (rows, y), (_, low), (_, high) = (points(each, smooth=False) for each in pin.repeats.spread)
            chart.bands.append(Band(rows[axis], low, high, pin.ink))
        else:
            rows, y = points(pin.frame.history)
        chart.curves.append(Curve(rows[axis], y, pin.ink, 1.5, dashed=pin.repeats is None))
        chart.legend.append(Key(pin.label, pin.ink, pin.repeats is None))
    rows, y = points(frame.history)
    if len(rows) and frame.reached:
        x, now = rows[axis], int(np.searchsorted(rows["position"], frame.position, "right"))
        ahead = slice(max(now - 1, 0), None)
        chart.curves += [Curve(x[ahead], y[ahead], "evaluation_faded"), Curve(x[:now], y[:now], "evaluation")]
        chart.legend[:0] = [Key("this run", "evaluation")] * bool(chart.legend)
        _mark_place(chart, frame, rows, x, y)
    if not chart.curves:
        chart.message = "Nothing measured yet"
    return chart


def delta_chart(frame: Frame, pins: Sequence[Pin] = ()) -> Chart:
    return _column_chart(Chart(CHARTS["delta"].title, "sweeps", log=True), frame, pins, "delta")


def error_chart(frame: Frame, pins: Sequence[Pin] = ()) -> Chart:
    axis = time_column(frame.history)
    title = "Distance from the " + ("true values" if frame.algorithm.evaluates_only else "optimum")
    chart = Chart(title if axis == "backups" else "Error of the values", axis, log=True)
    return _column_chart(chart, frame, pins, "error")


def return_chart(frame: Frame, pins: Sequence[Pin] = ()) -> Chart:
    return _column_chart(Chart(CHARTS["return"].title, "episodes"), frame, pins, "return")


def objective_chart(frame: Frame, pins: Sequence[Pin] = ()) -> Chart:
    objective = frame.algorithm.setting.options["objective"]
    alike = [pin for pin in pins if pin.frame.algorithm.setting.options.get("objective") == objective]
    chart = Chart(f"Exact {OBJECTIVES[objective].lower()}", "episodes")
    _column_chart(chart, frame, alike, "objective")
    if chart.curves and objective == "start-value" and frame.optimum:
        best, end = (
            frame.optimum.values[frame.mdp.starts].mean(),
            max(each.x.max(initial=0) for each in chart.curves),
        )
        if np.isfinite(best) and not frame.algorithm.evaluates_only:
            blind = ", seeing every cell" if frame.mdp.alias is not None else ""
            chart.curves.insert(0, Curve(np.array([0, end]), np.full(2, best), "faint", 1.2, dashed=True))
            chart.notes.append(Note(0, best, f"optimum{blind}: {number(best)}", align=0, shift=4 - 8j))
    return chart


def _has(frame: Frame, column: str) -> bool:
    return column in (frame.history.dtype.names or ())


class Kind(NamedTuple):
    title: str
    column: str
    """The column of the history that it needs."""
    make: Callable[[Frame, Sequence[Pin]], Chart]
    tip: str


CHARTS = {
    "trace": Kind(
        "Generalized policy iteration",
        "evaluation_gap",
        trace_chart,
        "On the upper line the values are the policy's own. On the lower, the policy is greedy for the "
        "values. The gap is the Bellman error, on a log scale.",
    ),
    "delta": Kind("Largest change, Δ", "delta", delta_chart, "The most that each sweep changed any value."),
    "return": Kind(
        "Return, smoothed", "return", return_chart, "The mean discounted return of the latest episodes."
    ),
    "objective": Kind(
        "Exact objective", "objective", objective_chart, "What the policy really scores, by the true model."
    ),
    "error": Kind(
        "Distance from the truth", "error", error_chart, "The largest gap between a value and the exact one."
    ),
}


def charts_of(frame: Frame) -> list[str]:
    """The keys of the charts that this run has."""
    return [key for key, kind in CHARTS.items() if _has(frame, kind.column)]
