"""The chart of one cell's value over a run, beside its true value."""

import numpy as np

from gridlab.mdp import EXIT, Cell, Floats
from gridlab.numerals import number
from gridlab.render.plots.chart import Chart, Level
from gridlab.render.plots.history import add_run, has_many_episodes
from gridlab.render.wording import state_heading
from gridlab.runs.cell_history import CellHistory
from gridlab.runs.frame import Frame

CELL_TITLE = "Value of the selected state"


def plotted_state(frame: Frame, cell: Cell | None) -> int:
    """The cell's state, or with no cell the first start."""
    return frame.mdp.state(cell) if cell else int(frame.mdp.starts[0])


def is_updated(frame: Frame, state: int) -> bool:
    return bool(frame.mdp.model.role[state] <= EXIT)


def cell_chart(frame: Frame, state: int, history: CellHistory | None) -> Chart:
    """`history` may lag behind the run, or be missing as yet. The frame gives the present value."""
    unit = "episode" if frame.spec.learns else "phase" if frame.algorithm.options.get("exact") else "sweep"
    chart = Chart(state_heading(frame.mdp, state), f"{unit}s")
    if not is_updated(frame, state):
        chart.message = "No action is taken here, so there is nothing to update."
        return chart
    if not frame.reached:
        chart.message = "Nothing measured yet"
        return chart
    positions, values = np.array([frame.position]), frame.values[[state]]
    chart.caption = f"Now {number(values[0])}. Working out its earlier values…"
    if history and history.is_of(frame, state):
        chart.caption = f"Its value as the {unit}s go by: now {number(values[0])}."
        reached = history.positions <= frame.reached
        positions, first = np.unique(np.append(positions, history.positions[reached]), return_index=True)
        values = np.append(values, history.of(state)[reached])[first]
    if (finite := np.isfinite(values)).any():
        add_run(
            chart, frame.position, positions[finite], _times(frame, unit, positions[finite]), values[finite]
        )
    chart.log_x = has_many_episodes(chart)
    if frame.truth is not None:
        name = "true value" if frame.algorithm.evaluates_only else "optimal value"
        if np.isfinite(truth := frame.truth[state]):
            blind = frame.spec.learns and frame.mdp.alias is not None and not frame.algorithm.evaluates_only
            text = f"{name}, seeing every {frame.mdp.noun}:" if blind else name
            _add_truth(chart, truth, f"{text} {number(truth)}", values[finite])
        else:
            chart.caption = f"Now {number(frame.values[state])}. Its {name} is {number(truth)}."
    return chart


def _add_truth(chart: Chart, truth: float, text: str, values: Floats) -> None:
    """Its text goes on the side that the values don't come from, and the range makes room for it."""
    above = not len(values) or bool(values[0] <= truth)
    chart.levels.append(Level(truth, text, above))
    low, high = values.min(initial=truth), values.max(initial=truth)
    room = 0.1 * (high - low)
    chart.y_range = (low, max(high, truth + room)) if above else (min(low, truth - room), high)


def _times(frame: Frame, unit: str, positions: Floats) -> Floats:
    """The sweeps, phases or episodes that are done at each position. One that is under way counts a half."""
    rows = frame.history
    done = rows["phase"] + (rows["position"] > 0) if unit == "phase" else rows[f"{unit}s"]
    clock = frame.algorithm.clock[frame.spec.units[1]]
    latest = clock if frame.spec.learns else done[-1] + clock % 1
    times: Floats = np.interp(positions, rows["position"], done, right=max(latest, done[-1]))
    return times
