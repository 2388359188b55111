"""The chart of an experiment: curves with error bands, or a measure against a setting."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from gridlab.algorithms.catalogue import CATALOGUE
from gridlab.experiments.averages import Estimate
from gridlab.experiments.design import EPISODE
from gridlab.experiments.findings import Finding, Findings
from gridlab.experiments.measures import COSTS, ERRORS, MEASURES
from gridlab.mdp import Floats
from gridlab.numerals import counted, number
from gridlab.render.pins import MOST_PINS
from gridlab.render.plots.axes import settled_range
from gridlab.render.plots.chart import OFF_SCALE, Chart, Curve, LegendEntry, Level, ShadedBand
from gridlab.runs.naming import option_of, value_text

_MOST_DRAWN = 100
"""Curves. More can't be told apart, and thousands would hold up the window for seconds."""
_MOST_BAND_POINTS = 500
_LACKING = object()
_BAR = 0.05
"""Half the width of the error band of a point that stands alone, in steps between named values."""


class CurveStyle(NamedTuple):
    ink: int
    dashed: bool


def styles_of(findings: Findings) -> dict[str, CurveStyle]:
    """How each curve is drawn, by its usual name. Of two variables, one with two values is the dashes."""
    firsts = {name: findings.curve_settings[place] for name, (place, *_) in findings.curves.items()}
    keys = {
        key: dict.fromkeys(repr(each.get(key)) for each in firsts.values())
        for key in findings.design.variables
    }
    varying = {key: list(values) for key, values in keys.items() if len(values) > 1}
    if len(varying) == 2 and len(findings.design.grids) == 1:
        for (colours, inks), (dashes, two) in (list(varying.items()), list(varying.items())[::-1]):
            if len(two) == 2 and len(inks) <= MOST_PINS:
                return {
                    name: CurveStyle(inks.index(repr(each.get(colours))), repr(each.get(dashes)) == two[1])
                    for name, each in firsts.items()
                }
    algorithms = findings.design.algorithms
    second = algorithms[1] if len(algorithms) == 2 < len(firsts) <= MOST_PINS else ""
    return {
        name: CurveStyle(at % MOST_PINS, each.get("algorithm") == second or at // MOST_PINS % 2 == 1)
        for at, (name, each) in enumerate(firsts.items())
    }


def findings_chart(findings: Findings, measure: str | None = None) -> Chart:
    """By default, of the plotted measure. A point's source is its setting's place, and its episode or 0."""
    design = findings.design
    measure = measure if measure in design.measured else design.plotted
    chart = Chart(MEASURES[measure].title, caption=_caption(findings, measure))
    chart.log = measure in ERRORS and findings.only_plans
    styles = styles_of(findings)
    shown = {name: places for name, places in findings.curves.items() if name not in design.hidden}
    if len(shown) > _MOST_DRAWN:
        left_out = f"The first {_MOST_DRAWN} of {len(shown):,} curves"
        chart.caption = ". ".join(filter(None, (left_out, chart.caption)))
        shown = dict(islice(shown.items(), _MOST_DRAWN))
    axis = _SettingAxis(findings, chart) if findings.is_by_setting else None
    if not axis:
        learns = {each.setting.spec.learns for each in findings.found if each.setting.spec.takes_steps}
        learns = learns or {False}
        time = " or ".join(word for word, kind in (("episodes", True), ("sweeps", False)) if kind in learns)
        chart.x_label = time if findings.against == EPISODE else MEASURES[findings.against].label.lower()
    for order, (name, places) in enumerate(shown.items()):
        done = [place for place in places if findings.found[place].seeds]
        if axis:
            _add_points(chart, findings, done, measure, styles[name], axis, (order + 0.5) / len(shown) - 0.5)
        elif done and not (found := findings.found[done[0]]).setting.spec.takes_steps:
            if math.isfinite(height := found.estimates[measure].last):
                chart.levels.append(Level(height, f"{findings.name_of(done[0])}: {number(height)}", False))
            continue
        elif done:
            _add_curve(chart, findings, done[0], measure, styles[name])
        if name or name in design.names:
            chart.legend.append(LegendEntry(design.names.get(name, name), *styles[name]))
    if not axis and measure not in (*ERRORS, *COSTS):
        chart.y_range = settled_range(
            [(each.x, each.y) for each in chart.curves], [each.y for each in chart.levels]
        )
    if not chart.curves:
        waits = any(not each.seeds for each in findings.found)
        chart.message = (
            "No results yet" if waits else "Nothing to plot: see the table" if shown else "All are hidden"
        )
    return chart


def _caption(findings: Findings, measure: str) -> str:
    seeds = sorted({each.seeds for each in findings.found if each.seeds and each.setting.is_random})
    parts = []
    if findings.is_by_setting and any(each.setting.spec.takes_steps for each in findings.found):
        unit = "sweep" if findings.only_plans else "episode"
        parts.append(
            f"mean over the {unit}s" if findings.summary_of(measure) == "mean" else f"at the last {unit}"
        )
    if smoothed := not findings.is_by_setting and findings.design.smooth > 1:
        parts.append(f"smoothed over {findings.design.smooth:,}")
    if seeds:
        count = counted(seeds[-1], "seed")
        count = count if len(seeds) == 1 else f"{seeds[0]:,} to {count}"
        band = "± one episode's standard error" if smoothed else "± one standard error"
        parts.append(f"{count}, {band}" if seeds[-1] > 1 else count)
    caption = "; ".join(parts)
    return caption[:1].upper() + caption[1:]


def _add_curve(chart: Chart, findings: Findings, place: int, measure: str, style: CurveStyle) -> None:
    found: Finding = findings.found[place]
    estimate = found.estimates[measure]
    x = found.at.astype(float) if findings.against == EPISODE else found.estimates[findings.against].curve
    span = findings.design.smooth // int(found.at[0]) if len(found.at) else 1
    y, error = np.maximum(_smoothed(estimate.curve, span), OFF_SCALE), _smoothed(estimate.curve_se, span)
    if (known := np.isfinite(x) & np.isfinite(y)).any():
        x, y, error, at = x[known], y[known], error[known], found.at[known]
        order = np.argsort(x, kind="stable")
        x, y, error, at = x[order], y[order], error[order], at[order]
        read = partial(_read, y, error, lambda index: f"{chart.x_label}: {number(float(x[index]), 7)}")
        points = np.column_stack([np.full(len(at), place), at])
        chart.curves.append(
            Curve(x, y, style.ink, 1.6, style.dashed, read=read, marked=len(x) == 1, sources=points)
        )
        _add_band(chart, x, y, error, style.ink)


def _smoothed(y: Floats, span: int) -> Floats:
    """The mean of `span` points around each, and of fewer near the start, where a curve moves fast."""
    if span <= 1 or not np.isfinite(y).all():
        return y
    places, sums = np.arange(len(y)), np.append(0, y.cumsum())
    first = places - np.minimum(span // 2, places // 2)
    last = np.minimum(places + np.minimum((span - 1) // 2, places // 2), len(y) - 1)
    return np.asarray((sums[last + 1] - sums[first]) / (last + 1 - first))


def _add_band(chart: Chart, x: Floats, y: Floats, error: Floats, ink: int) -> None:
    if (known := np.isfinite(error)).any() and error[known].any():
        x, low, high = x[known], (y - error)[known], (y + error)[known]
        if chart.log:
            low = np.maximum(low, y[known] / 10)
        starts = np.arange(0, len(x), math.ceil(len(x) / _MOST_BAND_POINTS))
        chart.bands.append(
            ShadedBand(x[starts], np.minimum.reduceat(low, starts), np.maximum.reduceat(high, starts), ink)
        )


class _SettingAxis:
    """An x axis of a variable's values: a scale if they are all numbers, and otherwise their names."""

    def __init__(self, findings: Findings, chart: Chart) -> None:
        name = findings.against
        values = [each.setting.described.get(name, _LACKING) for each in findings.found]
        own = [value for value in values if value is not _LACKING]
        self.texts = ["any" if value is _LACKING else _text(name, value) for value in values]
        self.is_scale = all(type(value) in (int, float) for value in own) and len(set(own)) > 1
        label = name if name in ("algorithm", "world") else option_of(name).label
        chart.x_label = label[:1].lower() + label[1:]
        if self.is_scale:
            low, high = min(own), max(own)
            chart.log_x = low > 0 and high >= 30 * low and float(np.median(own)) < high / 4
            margin = 0.02 * (high - low)
            chart.x_left, chart.x_range = (
                (low / 1.1, high * 1.1) if chart.log_x else (low - margin, high + margin)
            )
            # A setting that lacks the variable holds for all of its values.
            self.x = [[low, high] if value is _LACKING else [value] for value in values]
            if len(set(own)) <= 12 and (chart.log_x or type(low) is int):
                chart.x_ticks = [(value, _text(name, value)) for value in sorted(set(own))]
        else:
            names = list(dict.fromkeys(self.texts))
            self.x = [[names.index(text) + 0.5] for text in self.texts]
            chart.x_ticks = [(at + 0.5, text) for at, text in enumerate(names)]
            chart.x_range = len(names)


def _text(name: str, value: Any) -> str:
    if name in ("algorithm", "world"):
        return CATALOGUE[value].label if name == "algorithm" else str(value)
    return value_text(option_of(name), value)


def _add_points(
    chart: Chart,
    findings: Findings,
    places: Sequence[int],
    measure: str,
    style: CurveStyle,
    axis: _SettingAxis,
    offset: float,
) -> None:
    """`offset` moves named values' points aside, so that those of several curves don't cover each other."""
    part = findings.summary_of(measure)
    estimates: dict[int, Estimate] = {place: findings.found[place].estimates[measure] for place in places}
    points = sorted(
        (x, place) for place in places for x in axis.x[place] if getattr(estimates[place], part) < math.inf
    )
    if not points:
        return
    x = np.array([x for x, _ in points], float) + (0 if axis.is_scale else 0.4 * offset)
    y, error = (np.array([getattr(estimates[at], name) for _, at in points]) for name in (part, f"{part}_se"))
    y = np.maximum(y, OFF_SCALE)
    read = partial(_read, y, error, lambda index: f"{chart.x_label}: {axis.texts[points[index][1]]}")
    joined = None if axis.is_scale else np.zeros(len(x), np.bool_)
    sources = np.array([(place, 0) for _, place in points])
    chart.curves.append(Curve(x, y, style.ink, 1.8, style.dashed, joined, read, len(x) <= 30, sources))
    if axis.is_scale:
        _add_band(chart, x, y, error, style.ink)
    else:
        for at, height, spread in zip(x, y, error, strict=True):
            _add_band(chart, at + np.array([-_BAR, _BAR]), np.full(2, height), np.full(2, spread), style.ink)
    if (y == OFF_SCALE).any() or chart.y_range:
        heights = np.concatenate([curve.y[curve.y > OFF_SCALE] for curve in chart.curves])
        chart.y_range = (float(heights.min()), float(heights.max())) if len(heights) else (-1, 0)


def _read(y: Floats, error: Floats, across: Callable[[int], str], index: int) -> str:
    spread = f" ± {number(error[index], 2)}" if error[index] > 0 else ""
    return f"{number(-math.inf if y[index] <= OFF_SCALE else y[index], 5)}{spread}\n{across(index)}"
