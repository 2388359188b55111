"""Charts of one column of a run's history, with the pinned runs beside it."""

from collections.abc import Sequence

import numpy as np

from gridlab.algorithms.learning.specs import OBJECTIVES
from gridlab.algorithms.protocol import Rows
from gridlab.mdp import Floats
from gridlab.numerals import number
from gridlab.render.pins import Pin
from gridlab.render.plots.chart import Annotation, Chart, Curve, LegendEntry, ShadedBand
from gridlab.runs.frame import Frame
from gridlab.runs.repeat import smoothed_returns, time_column

_MANY_EPISODES = 3000
"""More episodes than this go on a log axis, or all of the learning would be at its left edge."""


def _column_chart(chart: Chart, frame: Frame, pins: Sequence[Pin], column: str) -> Chart:
    """A column against the one that `x_label` names. What lies ahead after a rewind is pale."""
    axis = chart.x_label

    def points(rows: Rows, smooth: bool = True) -> tuple[Rows, Floats]:
        y = smoothed_returns(rows) if column == "return" and smooth else rows[column]
        known = np.isfinite(y)
        skip = int(not known[0])
        return (rows[skip:], y[skip:]) if known[skip:].all() else (rows[known], y[known])

    for pin in pins:
        if pin.frame.spec.learns != frame.spec.learns:
            continue
        if pin.repeats:
            (rows, y), (_, low), (_, high) = (points(each, smooth=False) for each in pin.repeats.spread)
            chart.bands.append(ShadedBand(rows[axis], low, high, pin.ink))
        else:
            rows, y = points(pin.frame.history)
        chart.curves.append(Curve(rows[axis], y, pin.ink, 1.5, dashed=pin.repeats is None))
        chart.legend.append(LegendEntry(pin.label_beside(frame), pin.ink, pin.repeats is None))
    rows, y = points(frame.history)
    if len(rows) and frame.reached:
        x, now = rows[axis], int(np.searchsorted(rows["position"], frame.position, "right"))
        ahead = slice(max(now - 1, 0), None)
        chart.curves += [Curve(x[ahead], y[ahead], "evaluation_faded"), Curve(x[:now], y[:now], "evaluation")]
        if chart.legend:
            chart.legend.insert(0, LegendEntry("this run", "evaluation"))
        chart.mark_place(frame.position, rows["position"], x, y)
    chart.log_x = axis == "episodes" and any(each.x.max(initial=0) > _MANY_EPISODES for each in chart.curves)
    if not chart.curves:
        chart.message = (
            "No steps were needed" if frame.ending and not frame.reached else "Nothing measured yet"
        )
    return chart


def delta_chart(frame: Frame, pins: Sequence[Pin]) -> Chart:
    return _column_chart(Chart(x_label="sweeps", log=True), frame, pins, "delta")


def error_chart(frame: Frame, pins: Sequence[Pin]) -> Chart:
    title = "Distance from the " + ("true values" if frame.algorithm.evaluates_only else "optimum")
    chart = Chart("Error of the values" if frame.spec.learns else title, time_column(frame.history), log=True)
    return _column_chart(chart, frame, pins, "error")


def return_chart(frame: Frame, pins: Sequence[Pin]) -> Chart:
    return _without_early_plunge(_column_chart(Chart(x_label="episodes"), frame, pins, "return"))


def objective_chart(frame: Frame, pins: Sequence[Pin]) -> Chart:
    objective = frame.algorithm.config.options["objective"]
    alike = [pin for pin in pins if pin.frame.algorithm.config.options.get("objective") == objective]
    chart = Chart(f"Exact {OBJECTIVES[objective].lower()}", "episodes")
    _column_chart(chart, frame, alike, "objective")
    if chart.curves and objective == "start-value" and frame.optimum:
        best = frame.optimum.values[frame.mdp.starts].mean()
        end = max(each.x.max(initial=0) for each in chart.curves)
        if np.isfinite(best) and not frame.algorithm.evaluates_only:
            blind = ", seeing every cell" if frame.mdp.alias is not None else ""
            chart.curves.insert(0, Curve(np.array([0, end]), np.full(2, best), "faint", 1.2, dashed=True))
            chart.notes.append(Annotation(0, best, f"optimum{blind}: {number(best)}", align=0, shift=4 - 8j))
    return _without_early_plunge(chart)


def _without_early_plunge(chart: Chart) -> Chart:
    """Cut off the lowest early values: a first policy can score a million times worse than later ones."""
    if heights := [each.y for each in chart.curves if len(each.y)]:
        low, high = min(float(y.min()) for y in heights), max(float(y.max()) for y in heights)
        late = min(float(np.median(y[len(y) // 2 :])) for y in heights)
        if size := max(abs(high), high - late):
            low = max(low, high - 10 * size)
        chart.y_range = low, high + 0.14 * (high - low) if chart.notes else high
    return chart
