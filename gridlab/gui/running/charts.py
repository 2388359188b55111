"""The charts of a run. Each needs only a frame and the pinned runs, and follows the history's columns.

paint_chart(painter, rect, CHARTS["trace"].make(frame, pins), colours, scale)
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from gridlab.algorithms.learning.specs import OBJECTIVES
from gridlab.algorithms.protocol import Rows
from gridlab.gui.running.chart import Band, Chart, Curve, Key, Note
from gridlab.gui.running.pins import Pin
from gridlab.gui.running.trace_chart import TRACE_TITLE, trace_chart
from gridlab.mdp import Floats
from gridlab.numerals import number
from gridlab.runs.frame import Frame
from gridlab.runs.repeat import smoothed_returns, time_column

_MANY_EPISODES = 3000
"""Beyond this they are on a log scale, or all of the learning would be at the left edge."""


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
        chart.legend.append(Key(pin.label_beside(frame), pin.ink, pin.repeats is None))
    rows, y = points(frame.history)
    if len(rows) and frame.reached:
        x, now = rows[axis], int(np.searchsorted(rows["position"], frame.position, "right"))
        ahead = slice(max(now - 1, 0), None)
        chart.curves += [Curve(x[ahead], y[ahead], "evaluation_faded"), Curve(x[:now], y[:now], "evaluation")]
        chart.legend[:0] = [Key("this run", "evaluation")] * bool(chart.legend)
        chart.mark_place(frame.position, rows["position"], x, y)
    chart.log_x = axis == "episodes" and any(each.x.max(initial=0) > _MANY_EPISODES for each in chart.curves)
    if not chart.curves:
        chart.message = (
            "No steps were needed" if frame.ending and not frame.reached else "Nothing measured yet"
        )
    return chart


def delta_chart(frame: Frame, pins: Sequence[Pin] = ()) -> Chart:
    return _column_chart(Chart(CHARTS["delta"].title, "sweeps", log=True), frame, pins, "delta")


def error_chart(frame: Frame, pins: Sequence[Pin] = ()) -> Chart:
    axis = time_column(frame.history)
    title = "Distance from the " + ("true values" if frame.algorithm.evaluates_only else "optimum")
    chart = Chart(title if axis == "backups" else "Error of the values", axis, log=True)
    return _column_chart(chart, frame, pins, "error")


def return_chart(frame: Frame, pins: Sequence[Pin] = ()) -> Chart:
    return _without_early_plunge(
        _column_chart(Chart(CHARTS["return"].title, "episodes"), frame, pins, "return")
    )


def objective_chart(frame: Frame, pins: Sequence[Pin] = ()) -> Chart:
    objective = frame.algorithm.config.options["objective"]
    alike = [pin for pin in pins if pin.frame.algorithm.config.options.get("objective") == objective]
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
    return _without_early_plunge(chart)


def _without_early_plunge(chart: Chart) -> Chart:
    """A first policy can score a million times worse than later ones, and would flatten them all."""
    if heights := [each.y for each in chart.curves if len(each.y)]:
        low, high = min(float(y.min()) for y in heights), max(float(y.max()) for y in heights)
        late = min(float(np.median(y[len(y) // 2 :])) for y in heights)
        if size := max(abs(high), high - late):
            low = max(low, high - 10 * size)
        chart.y_range = low, high + 0.14 * (high - low) * bool(chart.notes)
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
        TRACE_TITLE,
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
