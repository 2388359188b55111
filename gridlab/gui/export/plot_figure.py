"""A plot as a figure."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from gridlab.errors import InputError
from gridlab.gui.colours import Colours
from gridlab.gui.export.figure import Figure, one_line
from gridlab.gui.running.chart import Chart
from gridlab.gui.running.charts import CHARTS, charts_of
from gridlab.gui.running.gradient_figure import paint_gradients
from gridlab.gui.running.pins import Pin
from gridlab.gui.running.plot import paint_chart
from gridlab.gui.running.study_charts import CURVE_TITLE, EPISODES_TITLE, episodes_chart, work_out_curve
from gridlab.runs.episodes import sample_episodes
from gridlab.runs.frame import Frame

_GRADIENTS_TITLE = "Gradient estimates"
_SAMPLED_EPISODES = 2000
_SLIDE_TYPE = 1.6


def plot_titles(frame: Frame) -> dict[str, str]:
    """The plots that a run has, by name."""
    titles = {key: CHARTS[key].title for key in charts_of(frame)} | {"episodes": EPISODES_TITLE}
    if "objective" in titles:
        titles["curve"] = CURVE_TITLE
    if "policy_class" in frame.algorithm.config.options:
        titles["gradients"] = _GRADIENTS_TITLE
    return titles


def plot_figure(
    name: str,
    frame: Frame,
    pins: Sequence[Pin],
    colours: Colours,
    title: str | None,
    progress: Callable[[float], None],
) -> Figure:
    if name not in plot_titles(frame):
        raise InputError(f"{frame.spec.name} has no {name} plot; choose from {', '.join(plot_titles(frame))}")
    if name == "gradients":
        return _gradient_figure(frame, colours, progress).headed(title or "")
    if name == "episodes":
        seed = frame.algorithm.config.options.get("seed", 0)
        chart = episodes_chart(
            sample_episodes(frame.mdp, frame.whole_policy(), _SAMPLED_EPISODES, seed, progress)
        )
    elif name == "curve":
        chart = work_out_curve(frame, None, None, progress)
    else:
        chart = CHARTS[name].make(frame, pins)
        if frame.position == frame.reached:
            chart.dot = None  # it only marks a place that the run was rewound to
    return chart_figure(chart, colours, title)


def chart_figure(chart: Chart, colours: Colours, title: str | None) -> Figure:
    chart = chart if title is None else replace(chart, title=one_line(title))
    bounds = QRectF(0, 0, 960, 540) if chart.x_label else QRectF(0, 0, 1200, 480)

    def paint(painter: QPainter, vector: bool) -> None:
        paint_chart(painter, bounds, chart, colours, _SLIDE_TYPE)

    return Figure(bounds, colours, paint, chart.title, _SLIDE_TYPE).cropped()


def _gradient_figure(frame: Frame, colours: Colours, progress: Callable[[float], None]) -> Figure:
    from gridlab.algorithms.learning.gradients import compare_gradients

    comparison = compare_gradients(frame.algorithm, progress=progress)  # type: ignore[arg-type]
    bounds, scale = QRectF(0, 0, 1200, 520), 1.3

    def paint(painter: QPainter, vector: bool) -> None:
        paint_gradients(painter, bounds, comparison, colours, scale)

    return Figure(bounds, colours, paint, _GRADIENTS_TITLE, scale).cropped()
