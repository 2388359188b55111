"""A plot as a figure."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QRectF

from gridlab.errors import InputError
from gridlab.experiments.design import Design
from gridlab.mdp import Cell
from gridlab.render.colours import Colours
from gridlab.render.experiments import experiment_chart
from gridlab.render.export.figure import Figure
from gridlab.render.pins import Pin
from gridlab.render.plots.catalogue import PLOTS, make_chart, plots_of
from gridlab.render.plots.cell_value import cell_chart, plotted_state
from gridlab.render.plots.chart import NO_ZOOM, Chart, Zoom
from gridlab.render.plots.drawing import paint_chart
from gridlab.render.plots.episodes import SAMPLE_SIZE, episodes_chart
from gridlab.render.plots.gradients import paint_gradients, work_out_gradients
from gridlab.render.plots.objective_curve import work_out_curve
from gridlab.render.wording import one_line
from gridlab.runs.cell_history import CellReplay
from gridlab.runs.episodes import sample_episodes
from gridlab.runs.frame import Frame

_SLIDE_TYPE = 1.6


def plot_figure(
    name: str,
    frame: Frame,
    pins: Sequence[Pin],
    colours: Colours,
    title: str | None,
    progress: Callable[[float], None],
    cell: Cell | None = None,
    zoom: Zoom = NO_ZOOM,
) -> Figure:
    """`cell` is the selected one, for the plots that are of a cell."""
    if name not in (names := plots_of(frame.spec)):
        raise InputError(f"{frame.spec.name} has no {name} plot; choose from {', '.join(names)}")
    if name == "gradients":
        return _gradient_figure(frame, colours, progress).headed(title or "")
    seed = frame.algorithm.config.options.get("seed", 0)
    chart = work_out_chart(name, frame, pins, cell, SAMPLE_SIZE.default, seed, progress)
    if chart.seeks and frame.position == frame.reached:
        chart.dot = None  # it only marks a place that the run was rewound to
    return chart_figure(replace(chart, zoom=zoom), colours, title)


def work_out_chart(
    name: str,
    frame: Frame,
    pins: Sequence[Pin],
    cell: Cell | None,
    episodes: int,
    seed: int,
    progress: Callable[[float], None],
) -> Chart:
    """Any plot's chart, quick or slow. `episodes` and `seed` are for the plot of sampled episodes."""
    if name == "episodes":
        return episodes_chart(sample_episodes(frame.mdp, frame.learned_policy(), episodes, seed, progress))
    if name == "experiment":
        from gridlab.experiments.running import Experiment  # loads numba

        world = replace(frame.world, run={"algorithm": frame.spec.name, **frame.algorithm.options})
        return experiment_chart(Experiment(Design.from_table(world.experiment, world)).run_if_brief(progress))
    if name == "curve":
        return work_out_curve(frame, cell, None, progress)
    if name == "cell":
        state = plotted_state(frame, cell)
        return cell_chart(frame, state, CellReplay().history(frame, state, progress))
    return make_chart(name, frame, pins)


def chart_figure(
    chart: Chart, colours: Colours, title: str | None, size: tuple[int, int] | None = None
) -> Figure:
    chart = chart if title is None else replace(chart, title=one_line(title))
    bounds = QRectF(0, 0, *(size or ((960, 540) if chart.x_label else (1200, 480))))
    paint = partial(paint_chart, rect=bounds, chart=chart, colours=colours, scale=_SLIDE_TYPE)
    return Figure(bounds, colours, lambda painter, vector: paint(painter), chart.title, _SLIDE_TYPE).cropped()


def _gradient_figure(frame: Frame, colours: Colours, progress: Callable[[float], None]) -> Figure:
    comparison = work_out_gradients(frame, progress)
    bounds, scale = QRectF(0, 0, 1200, 520), 1.3
    paint = partial(paint_gradients, rect=bounds, comparison=comparison, colours=colours, scale=scale)
    return Figure(
        bounds, colours, lambda painter, vector: paint(painter), PLOTS["gradients"].title, scale
    ).cropped()
