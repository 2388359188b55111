"""The GPI trace as a chart."""

from collections.abc import Sequence
from functools import lru_cache, partial
from weakref import WeakKeyDictionary

import numpy as np

from gridlab.algorithms.protocol import BOTH, EVALUATION, IMPROVEMENT
from gridlab.mdp import Floats
from gridlab.render.pins import HIDDEN_RUN, Pin, comparable
from gridlab.render.plots.chart import Annotation, Chart, Curve, LegendEntry, ShadedBand
from gridlab.render.plots.trace_words import read_trace, trace_caption
from gridlab.runs.frame import Frame
from gridlab.runs.gpi_trace import Trace, compressed, gpi_trace, smoothed, unfolded

PHASE_INKS = {IMPROVEMENT: "improvement", EVALUATION: "evaluation", BOTH: "evaluation"}
MOST_ROWS = 900
_MOST_PINNED_ROWS = 300
_MOST_NOTES = 60
_FEW_ROUNDS = 6
_CROWDED = 50
"""With more turns than this, the path is drawn thin."""
_pinned: WeakKeyDictionary[Frame, tuple[float, Trace]] = WeakKeyDictionary()
"""Each pinned frame's trace, with the θ that it was scaled by."""


@lru_cache(maxsize=1)
def trace_of(frame: Frame) -> Trace:
    """A frame's GPI trace, kept because the timeline and the plot share it."""
    return gpi_trace(frame.history, frame.algorithm.tolerance, MOST_ROWS)


def _as_drawn(frame: Frame, trace: Trace, tolerance: float) -> Trace:
    """A learner's rows thin out as it goes, so all are drawn, and only a planner's time is compressed."""
    if frame.spec.learns:
        return smoothed(gpi_trace(frame.history, tolerance), tolerance)
    trace = unfolded(trace, tolerance)
    return trace._replace(time=compressed(trace.time))


def trace_chart(frame: Frame, pins: Sequence[Pin]) -> Chart:
    chart, ending = Chart(), frame.ending
    trace = _as_drawn(frame, trace_of(frame), frame.algorithm.tolerance)
    current, *others = comparable(frame, pins)
    _add_pins(chart, frame, others)
    if current.hidden:
        chart.message = "" if chart.curves else HIDDEN_RUN
        return chart
    if len(trace.rows) > 1:
        _add_run(chart, frame, trace)
    elif not chart.curves:
        _add_outline(chart)
        if not frame.reached:
            chart.message = "No steps were needed" if ending else "Space plays, → steps"
    if frame.reached:
        chart.caption = trace_caption(frame, trace)
    return chart


def _add_pins(chart: Chart, frame: Frame, pins: Sequence[Pin]) -> None:
    """The paths of pinned runs, on this run's scale. Of several seeds, the first one's is shown."""
    tolerance = frame.algorithm.tolerance
    for pin in pins:
        if pin.frame not in _pinned or _pinned[pin.frame][0] != tolerance:
            whole = gpi_trace(pin.frame.history, tolerance, _MOST_PINNED_ROWS)
            _pinned[pin.frame] = tolerance, _as_drawn(pin.frame, whole, tolerance)
        _, trace = _pinned[pin.frame]
        if len(trace.rows) > 1:
            label = pin.name + (", the first" if pin.seeds else "")
            read = partial(read_trace, trace, frame.spec.learns, f"{label}\n")
            chart.curves.append(Curve(trace.time, trace.path, pin.ink, 1.2, read=read))
            chart.legend.append(LegendEntry(label, pin.ink))


def _add_run(chart: Chart, frame: Frame, trace: Trace) -> None:
    rows, x, wall, path = trace
    pinned, learns, ending = chart.curves, frame.spec.learns, frame.ending
    chart.curves = []
    _add_bounds(chart, x, wall)
    chart.curves += pinned
    _name_bounds(chart, x, wall)
    if ending and ending.status == "converged" and not frame.algorithm.evaluates_only and wall[-1] < 2:
        chart.notes.append(Annotation(x[-1], 0, "v*, π*", align=0, shift=10))
    _add_path(chart, trace, frame)
    chart.mark_place(frame.position, rows["position"], x, path)
    if learns:
        chart.legend.insert(0, LegendEntry("this run, smoothed" if pinned else "smoothed", "evaluation"))
        return
    counts_changes = frame.history["kind"][0] != BOTH and rows["changed"].any()
    if counts_changes:
        _count_changes(chart, trace, frame.position)
    improvement = (
        f"improvement ({frame.mdp.noun}s changed)" if counts_changes and not pinned else "improvement"
    )
    names = {EVALUATION: "evaluation", IMPROVEMENT: improvement}
    chart.legend[:0] = [
        LegendEntry(names[kind], PHASE_INKS[kind]) for kind in names if kind in rows["kind"][1:]
    ]


def _add_path(chart: Chart, trace: Trace, frame: Frame) -> None:
    rows, x, _, path = trace
    kinds, past = rows["kind"][1:], rows["position"][1:] <= frame.position
    width = 1.3 if np.count_nonzero(np.diff(kinds)) > _CROWDED else 2
    read = partial(read_trace, trace, frame.spec.learns, "")
    for kind, ink in PHASE_INKS.items():
        for shade, when in ((f"{ink}_faded", ~past), (ink, past)):
            if (joined := (kinds == kind) & when).any():
                chart.curves.append(Curve(x, path, shade, width, joined=np.append(joined, False), read=read))


def _count_changes(chart: Chart, trace: Trace, position: int) -> None:
    rows, x, wall, path = trace
    improved = np.flatnonzero(rows["kind"] == IMPROVEMENT)
    if len(improved) > _FEW_ROUNDS:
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


def _add_outline(chart: Chart) -> None:
    """The two lines as the book draws them, until there are measurements."""
    x, wall = np.array([0.0, 1.0]), np.array([1.0, 0.0])
    _add_bounds(chart, x, wall)
    _name_bounds(chart, x, wall)
    chart.notes.append(Annotation(1, 0, "v*, π*", align=0, shift=10))
