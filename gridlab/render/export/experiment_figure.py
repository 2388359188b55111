"""An experiment as a figure."""

import math
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from gridlab.experiments.findings import Findings
from gridlab.render.colours import LIGHT, Colours
from gridlab.render.experiments import experiment_chart
from gridlab.render.export.figure import Figure
from gridlab.render.export.formats import save_figure
from gridlab.render.export.plot_figure import chart_figure
from gridlab.render.plots.chart import NO_ZOOM, Zoom

_SLIDE = 1280, 720
_PANELS_ON_A_SLIDE = 12


def experiment_figure(
    findings: Findings,
    measure: str | None = None,
    colours: Colours = LIGHT,
    title: str | None = None,
    zoom: Zoom = NO_ZOOM,
) -> Figure:
    chart = replace(experiment_chart(findings, measure), zoom=zoom)
    if not chart.picture:
        return chart_figure(chart, colours, title)
    growth = math.sqrt(max(len(findings.policies) / _PANELS_ON_A_SLIDE, 1))
    return chart_figure(chart, colours, title, (round(growth * _SLIDE[0]), round(growth * _SLIDE[1])))


def save_experiment_figure(
    findings: Findings,
    path: Path,
    measure: str | None = None,
    colours: Colours = LIGHT,
    title: str | None = None,
    zoom: Zoom = NO_ZOOM,
    progress: Callable[[float], None] = lambda share: None,
) -> None:
    save_figure(experiment_figure(findings, measure, colours, title, zoom), path, 2.0, progress)
