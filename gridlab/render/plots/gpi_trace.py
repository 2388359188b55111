"""The GPI trace as a chart."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from gridlab.algorithms.protocol import BOTH, EVALUATION, IMPROVEMENT
from gridlab.mdp import Floats
from gridlab.render.pins import Pin
from gridlab.render.plots.chart import Annotation, Chart, Curve, LegendEntry, ShadedBand
from gridlab.runs.frame import Frame
from gridlab.runs.gpi_trace import Trace, gpi_trace

PHASE_INKS = {IMPROVEMENT: "improvement", EVALUATION: "evaluation", BOTH: "evaluation"}
_PHASE_NAMES = {
    EVALUATION: "evaluation",
    IMPROVEMENT: "improvement (cells changed)",
    BOTH: "evaluation and improvement",
}
_MOST_ROWS = 900
_MOST_NOTES = 60
_CROWDED = 25
"""With more rounds than this, the first ones are also shown enlarged, at the left."""
_ENLARGED = 6


@lru_cache(maxsize=1)
def trace_of(frame: Frame) -> Trace:
    """A frame's GPI trace, kept because the timeline and the plot share it."""
    return gpi_trace(frame.history, frame.algorithm.tolerance, _MOST_ROWS)


def trace_chart(frame: Frame, pins: Sequence[Pin]) -> Chart:
    chart, ending, trace = Chart(), frame.ending, trace_of(frame)
    measured = np.isfinite(trace.wall)
    trace = Trace(trace.rows[measured], trace.time[measured], trace.wall[measured], trace.path[measured])
    if len(trace.rows) < 2:
        return _outline(
            chart, "" if frame.reached else "No steps were needed" if ending else "Space plays, → steps"
        )
    kinds = trace.rows["kind"][1:]
    chart.legend = [
        LegendEntry(name, PHASE_INKS[kind]) for kind, name in _PHASE_NAMES.items() if kind in kinds
    ]
    parts = [trace]
    if (kinds == IMPROVEMENT).sum() > _CROWDED:
        parts = _with_enlargement(chart, frame, trace)
    last = parts[-1]
    _name_bounds(chart, last.time, last.wall)
    if ending and ending.status == "converged" and not frame.algorithm.evaluates_only and last.wall[-1] < 2:
        chart.notes.append(Annotation(last.time[-1], 0, "v*, π*", align=0, shift=10))
    for part in parts:
        _add_bounds(chart, part.time, part.wall)
        _add_path(chart, part, frame.position)
        _count_changes(chart, part, frame.position, 0 if part is parts[0] else 2 * _ENLARGED)
    here = parts[0] if frame.position <= parts[0].rows["position"][-1] else last
    chart.mark_place(frame.position, here.rows["position"], here.time, here.path)
    chart.seeks = (
        np.concatenate([part.time for part in parts]),
        np.concatenate([part.rows["position"] for part in parts]),
    )
    return chart


def _with_enlargement(chart: Chart, frame: Frame, whole: Trace) -> list[Trace]:
    """The first rounds, and to their right the whole trace."""
    rows = frame.history[: np.searchsorted(frame.history["phase"], 2 * _ENLARGED)]
    first = gpi_trace(rows, frame.algorithm.tolerance, _MOST_ROWS)
    width = first.time[-1]
    whole = whole._replace(time=width * (1.06 + whole.time / whole.time[-1]))
    chart.notes.append(Annotation(0, -first.wall.max(), "the first rounds, enlarged", "faint", 0, 11j))
    return [first, whole]


def _add_path(chart: Chart, trace: Trace, position: int) -> None:
    rows, x, wall, path = trace
    kinds, past = rows["kind"][1:], rows["position"][1:] <= position
    turns = np.count_nonzero(np.diff(kinds))
    busy = turns > 2 * _CROWDED or np.abs(np.diff(path)).sum() > 4 * wall.max() * (1 + turns)
    for kind, ink in PHASE_INKS.items():
        for shade, when in ((f"{ink}_faded", ~past), (ink, past)):
            if (joined := (kinds == kind) & when).any():
                chart.curves.append(
                    Curve(x, path, shade, 1.2 if busy else 2, joined=np.append(joined, False))
                )


def _count_changes(chart: Chart, trace: Trace, position: int, first_phase: int) -> None:
    rows, x, wall, path = trace
    improved = np.flatnonzero((rows["kind"] == IMPROVEMENT) & (rows["phase"] >= first_phase))
    if len(improved) > _ENLARGED:
        improved = improved[rows["changed"][improved] > 0]
    for row in improved[:_MOST_NOTES]:
        across, up = (x[row - 1] + x[row]) / 2, (path[row - 1] + path[row]) / 2
        count = f"{rows['changed'][row]:,.0f}"
        ink = "improvement_text" if rows["position"][row] <= position else "faint"
        if path[row - 1] - path[row] > 0.8 * wall.max():
            chart.notes.append(Annotation(across, up, f"{count} changed", ink, brief=count))
        else:  # a short line has no room beside it
            chart.notes.append(
                Annotation(across, path[row - 1], f"{count} changed", ink, shift=2 - 19j, brief=count)
            )


def _add_bounds(chart: Chart, x: Floats, wall: Floats) -> None:
    chart.bands.append(ShadedBand(x, -wall, wall, "faint", 0.13))
    chart.curves += [Curve(x, side * wall, "faint", 1.0) for side in (1, -1)]


def _name_bounds(chart: Chart, x: Floats, wall: Floats) -> None:
    at, end = x[0] + np.array([0.3, 0.5]) * (x[-1] - x[0])
    height = max(float(np.interp(at, x, wall)), wall[(x >= at) & (x <= end)].max(initial=0))
    chart.notes.append(Annotation(at, height, "v = v", align=0, shift=-11j, subscript="π"))
    chart.notes.append(Annotation(at, -height, "π = greedy(v)", align=0, shift=11j))


def _outline(chart: Chart, message: str) -> Chart:
    """The two lines as the book draws them, until there are measurements."""
    x, wall = np.array([0.0, 1.0]), np.array([1.0, 0.0])
    _add_bounds(chart, x, wall)
    _name_bounds(chart, x, wall)
    chart.notes += [Annotation(1, 0, "v*, π*", align=0, shift=10)]
    chart.message = message
    return chart
