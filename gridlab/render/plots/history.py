"""Charts of one column of a run's history, with the pinned runs beside it."""

from collections.abc import Sequence

import numpy as np

from gridlab.algorithms.learning.specs import OBJECTIVES
from gridlab.mdp import Floats
from gridlab.numerals import number
from gridlab.render.pins import HIDDEN_RUN, THIS_RUN, Pin, comparable
from gridlab.render.plots.axes import settled_range
from gridlab.render.plots.chart import OFF_SCALE, Chart, Curve, LegendEntry, Level, ShadedBand
from gridlab.runs.frame import Frame
from gridlab.runs.history import Rows

_MANY_EPISODES = 3000
"""More episodes than this go on a log axis, or all of the learning would be at its left edge."""


def time_column(rows: Rows) -> str:
    """What a history is plotted against."""
    return "backups" if "backups" in (rows.dtype.names or ()) else "episodes"


def smoothed_returns(episodes: Floats, returns: Floats) -> Floats:
    """The mean return over the last tenth of the episodes so far, and at least the last ten.

    `returns` are the means since the count of `episodes` before.
    """
    sums = np.cumsum(np.nan_to_num(returns) * np.diff(episodes, prepend=0))
    since = np.maximum(np.minimum(0.9 * episodes, episodes - 10), 0)
    with np.errstate(invalid="ignore"):
        means: Floats = (sums - np.interp(since, np.append(0, episodes), np.append(0, sums))) / (
            episodes - since
        )
    return means


def _points(rows: Rows, column: str) -> tuple[Rows, Floats]:
    """The rows that can be plotted, and their heights. An ε-greedy learner's objective is the greedy one."""
    if column == "objective" and "greedy_objective" in (rows.dtype.names or ()):
        column = "greedy_objective"
    return _known(
        rows, smoothed_returns(rows["episodes"], rows[column]) if column == "return" else rows[column]
    )


def _known(rows: Rows, y: Floats) -> tuple[Rows, Floats]:
    y = np.maximum(y, OFF_SCALE)
    known = np.isfinite(y)
    skip = int(not known[0])
    return (rows[skip:], y[skip:]) if known[skip:].all() else (rows[known], y[known])


def _ahead_and_past(
    position: int, positions: Floats, x: Floats, y: Floats, ink: str, width: float
) -> list[Curve]:
    """A curve in two parts. What lies ahead after a rewind is pale."""
    now = int(np.searchsorted(positions, position, "right"))
    ahead = slice(max(now - 1, 0), None)
    return [Curve(x[ahead], y[ahead], f"{ink}_faded", width), Curve(x[:now], y[:now], ink, width)]


def add_run(chart: Chart, position: int, positions: Floats, x: Floats, y: Floats) -> None:
    """Add the run's own curve, with a dot at its position."""
    chart.curves += _ahead_and_past(position, positions, x, y, "evaluation", 2.0)
    chart.mark_place(position, positions, x, y)


def has_many_episodes(chart: Chart) -> bool:
    return chart.x_label == "episodes" and any(
        each.x.max(initial=0) > _MANY_EPISODES for each in chart.curves
    )


def _column_chart(chart: Chart, frame: Frame, pins: Sequence[Pin], column: str) -> Chart:
    """A column against the one that `x_label` names."""
    axis = chart.x_label
    current, *others = comparable(frame, pins)
    for pin in others:
        if spread := pin.seeds and column in pin.seeds.estimates:
            _add_spread(chart, pin, column)
        else:
            rows, y = _points(pin.frame.history, column)
            chart.curves.append(Curve(rows[axis], y, pin.ink, 1.5, dashed=True))
        chart.legend.append(LegendEntry(pin.name, pin.ink, not spread))
    rows, y = _points(frame.history, column)
    if len(rows) and frame.reached and not current.hidden:
        add_run(chart, frame.position, rows["position"], rows[axis], y)
        if chart.legend or current.name != THIS_RUN:
            chart.legend.insert(0, LegendEntry(current.name, "evaluation"))
    chart.log_x = has_many_episodes(chart)
    if not chart.curves and current.hidden:
        chart.message = HIDDEN_RUN
    elif not chart.curves:
        chart.message = (
            "No steps were needed" if frame.ending and not frame.reached else "Nothing measured yet"
        )
    return chart


def _add_spread(chart: Chart, pin: Pin, column: str) -> None:
    """The mean of a pin's seeds, in a band of a standard deviation each way."""
    assert pin.seeds
    found, estimate = pin.seeds, pin.seeds.estimates[column]
    x = found.at.astype(float) if pin.frame.spec.learns else found.estimates["backups"].curve
    y, spread = np.maximum(estimate.curve, OFF_SCALE), np.nan_to_num(estimate.curve_se) * np.sqrt(found.seeds)
    if column == "return":
        y, spread = smoothed_returns(x, y), smoothed_returns(x, spread)
    x, y, spread = (each[np.isfinite(y)] for each in (x, y, spread))
    low = np.maximum(y - spread, y / 10) if chart.log else y - spread
    chart.bands.append(ShadedBand(x, low, y + spread, pin.ink))
    chart.curves.append(Curve(x, y, pin.ink, 1.5))


def delta_chart(frame: Frame, pins: Sequence[Pin]) -> Chart:
    return _column_chart(Chart(x_label="sweeps", log=True), frame, pins, "delta")


def error_chart(frame: Frame, pins: Sequence[Pin]) -> Chart:
    title = "Distance from the " + ("true values" if frame.algorithm.evaluates_only else "optimum")
    chart = Chart("Error of the values" if frame.spec.learns else title, time_column(frame.history), log=True)
    if frame.spec.tape and frame.spec.tape.reference and frame.reached:
        name, history = frame.spec.tape.reference
        rows, y = _points(history[history["backups"] <= frame.history["backups"][-1]], "error")
        chart.curves.append(Curve(rows["backups"], y, "muted", 1.5, dashed=True))
        chart.legend.append(LegendEntry(name, "muted", dashed=True))
    _column_chart(chart, frame, pins, "error")
    if not chart.curves and np.isinf(frame.history["error"]).any():
        chart.message = "The error is infinite: some states are worth ±∞, and their values never get there."
    return chart


def return_chart(frame: Frame, pins: Sequence[Pin]) -> Chart:
    chart = Chart("Return while exploring, smoothed" if frame.spec.epsilon_greedy else "", "episodes")
    return _clip_low_start(_column_chart(chart, frame, pins, "return"))


def objective_chart(frame: Frame, pins: Sequence[Pin]) -> Chart:
    objective = frame.algorithm.config.options["objective"]
    alike = [
        pin for pin in pins if pin.is_current or pin.frame.algorithm.options.get("objective") == objective
    ]
    chart = Chart(f"Exact {OBJECTIVES[objective].lower()}", "episodes")
    _column_chart(chart, frame, alike, "objective")
    if chart.curves and objective == "start-value" and frame.optimum:
        best = frame.mdp.start_value(frame.optimum.values)
        if np.isfinite(best) and not frame.algorithm.evaluates_only:
            blind = f", seeing every {frame.mdp.noun}" if frame.mdp.alias is not None else ""
            chart.levels.append(Level(best, f"optimum{blind}: {number(best)}"))
    _clip_low_start(chart)
    if chart.seeks and chart.curves and frame.spec.epsilon_greedy:
        _add_exploring(chart, frame)
    return chart


def _add_exploring(chart: Chart, frame: Frame) -> None:
    """The ε-greedy policy's objective, behind the greedy one's. It widens the range, but only so far."""
    rows, y = _known(frame.history, frame.history["objective"])
    chart.curves[:0] = _ahead_and_past(
        frame.position, rows["position"], rows["episodes"], y, "improvement", 1.2
    )
    options = frame.algorithm.options
    epsilon = f"ε {'=' if options['epsilon_decay'] == 1 else 'from'} {number(options['epsilon'])}"
    exploring = LegendEntry(f"exploring, {epsilon}", "improvement")
    own = [entry.text for entry in chart.legend[:1] if entry.text != THIS_RUN]
    chart.legend[:1] = LegendEntry(", ".join([*own, "greedy"]), "evaluation"), exploring
    if chart.y_range and len(y):
        low, high = chart.y_range
        late = float(np.median(y[len(y) // 2 :]))
        if high - 10 * max(abs(high), high - low) < late < low:
            chart.y_range = late - 0.2 * (high - late), high + 0.1 * (low - late)


def _clip_low_start(chart: Chart) -> Chart:
    """Cut off the lowest early values: a first policy can score a million times worse than later ones."""
    own = [
        each for each in reversed(chart.curves) if isinstance(each.ink, str)
    ]  # its past, and what is ahead
    curves = [(each.x, each.y) for each in chart.curves if isinstance(each.ink, int)]
    if own:
        curves.append((np.concatenate([each.x for each in own]), np.concatenate([each.y for each in own])))
    if fitted := settled_range(curves, [level.y for level in chart.levels], chart.log_x):
        low, high = fitted
        chart.y_range = low, high + 0.14 * (high - low) if chart.levels else high
    elif chart.curves:
        chart.curves, chart.levels, chart.dot = [], [], None
        chart.message = "So far it is −∞: some episodes never end."
    return chart
