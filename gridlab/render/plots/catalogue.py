"""Every plot, and the algorithms that have it. The window, lessons and exports all ask here. No Qt."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from gridlab.algorithms.protocol import AlgorithmSpec
from gridlab.render.pins import Pin
from gridlab.render.plots.cell_value import CELL_TITLE
from gridlab.render.plots.chart import Chart
from gridlab.render.plots.episodes import EPISODES_TITLE
from gridlab.render.plots.gpi_trace import trace_chart
from gridlab.render.plots.history import delta_chart, error_chart, objective_chart, return_chart
from gridlab.render.plots.objective_curve import CURVE_TITLE
from gridlab.runs.frame import Frame


def _learns(spec: AlgorithmSpec) -> bool:
    return spec.learns


def _plans(spec: AlgorithmSpec) -> bool:
    return not spec.learns


class PlotKind(NamedTuple):
    title: str
    tip: str
    make: Callable[[Frame, Sequence[Pin]], Chart] | None = None
    """A quick chart of a frame and the pinned runs. None for a plot that needs slow work."""
    applies: Callable[[AlgorithmSpec], bool] = lambda spec: True
    needs_steps: bool = True
    """Whether the plot is empty for an algorithm that takes no steps."""


PLOTS = {
    "trace": PlotKind(
        "Generalized policy iteration",
        "On the upper line the values are the policy's own. On the lower, the policy is greedy for the "
        "values. The gap is the Bellman error, on a log scale.",
        trace_chart,
    ),
    "delta": PlotKind(
        "Largest change, Δ", "The most that each sweep changed any value.", delta_chart, _plans
    ),
    "return": PlotKind(
        "Return, smoothed", "The mean discounted return of the latest episodes.", return_chart, _learns
    ),
    "objective": PlotKind(
        "Exact objective", "What the policy really scores, by the true model.", objective_chart, _learns
    ),
    "error": PlotKind(
        "Distance from the truth", "The largest gap between a value and the exact one.", error_chart
    ),
    "cell": PlotKind(CELL_TITLE, "One state's value over the whole run, beside its true value."),
    "curve": PlotKind(
        CURVE_TITLE,
        "The exact objective as one action's chance varies in the selected state or alias.",
        applies=_learns,
    ),
    "episodes": PlotKind(
        EPISODES_TITLE, "What sampled episodes earned, against the exact expectation.", needs_steps=False
    ),
    "experiment": PlotKind(
        "Experiment",
        "The world's experiment, or else this run over many seeds.",
        applies=lambda spec: not spec.tape,
        needs_steps=False,
    ),
    "gradients": PlotKind(
        "Gradient estimates",
        "The bias and variance of each way to estimate a policy learner's gradient.",
        applies=lambda spec: spec.has_gradient,
    ),
}
"""In the order of the menus. The window opens on an algorithm's first three quick ones."""


def plots_of(spec: AlgorithmSpec) -> list[str]:
    return [name for name, kind in PLOTS.items() if kind.applies(spec)]


def quick_plots_of(spec: AlgorithmSpec) -> list[str]:
    """A program's first plot is the one that shows whether it gets to the truth."""
    names = [name for name in plots_of(spec) if PLOTS[name].make]
    return sorted(names, key=["objective", "error", "return", "delta", "trace"].index) if spec.tape else names


def leading_plot(spec: AlgorithmSpec) -> str:
    """The plot to show where there is room for one. For an ε-greedy learner, what its episodes earn."""
    return "return" if spec.epsilon_greedy else "trace"


def make_chart(name: str, frame: Frame, pins: Sequence[Pin] = ()) -> Chart:
    """A quick plot's chart. It has the plot's title unless it brings its own."""
    kind = PLOTS[name]
    assert kind.make
    chart = kind.make(frame, pins)
    return replace(chart, title=chart.title or kind.title)
