"""Ranges, ticks, and the reduction of long curves to what a plot can show. No Qt."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gridlab.mdp import Bools, Floats
from gridlab.numerals import number, round_step
from gridlab.render.plots.chart import OFF_SCALE, AxisChoice, Chart

_DECADES = 9
"""The most decades on a log axis. Below them is rounding, or an exact 0."""
_FAR = 1e9
"""The most widths of a plot by which a point is taken to lie outside it."""


class Axis(NamedTuple):
    """An axis's range. `low` and `high` are exponents if it is logarithmic."""

    low: float
    high: float
    log: bool = False
    zero: bool = False
    """Whether the foot of a log scale stands for an exact 0."""

    @property
    def limits(self) -> tuple[float, float]:
        return (10.0**self.low, 10.0**self.high) if self.log else (self.low, self.high)

    def share(self, values: Floats | float) -> Floats:
        """How far along each value is: from 0 to 1 if it is in the range."""
        with np.errstate(over="ignore"):
            along = np.log10(np.maximum(values, 1e-307)) if self.log else np.asarray(values)
            shares: Floats = np.clip((along - self.low) / (self.high - self.low), -_FAR, _FAR)
        return shares

    def ticks(self, most: float, whole: bool = False) -> list[tuple[float, str]]:
        """Round values and their labels."""
        if self.log and math.floor(self.high) <= math.ceil(self.low):  # fewer than two powers of ten
            return Axis(*self.limits).ticks(most, whole)
        span = self.high - self.low
        rough = max(span / max(most, 2), 1 if self.log or (whole and span >= 1) else 0)
        step = math.ceil(rough) if self.log else round_step(rough)
        marks = np.arange(math.ceil(self.low / step - 1e-9), math.floor(self.high / step + 1e-9) + 1) * step
        if len(marks) < 2 and most < 8:
            return self.ticks(max(most, 2) + 1, whole)
        if self.log:
            marks = marks[marks > self.low + 0.6 * step] if self.zero else marks
            ticks = [
                (10.0**each, _label(10.0**each) if -3 < each < 7 else f"1e{number(each)}") for each in marks
            ]
            return [(10.0**self.low, "0"), *ticks] if self.zero else ticks
        digits = max(6, 2 + int(math.log10(max(abs(self.low), abs(self.high)) / step)))
        return [(each, _label(each, digits)) for each in marks]


def _label(value: float, digits: int = 6) -> str:
    if 1e6 <= abs(value) < 1e12:
        return f"{number(value / 1e6, digits)}M"
    return f"{value:,.{digits}g}".replace("-", "−") if 1000 <= abs(value) < 1e6 else number(value, digits)


def axes_of(chart: Chart) -> tuple[Axis, Axis]:
    """The x and y axes: as the user chose them, or else fitted to the data."""
    x_choice, y_choice = chart.zoom
    return _chosen(_x_axis(chart), x_choice), _chosen(_y_axis(chart), y_choice)


def _chosen(fitted: Axis, choice: AxisChoice) -> Axis:
    if choice.limits is None:
        return fitted
    low, high = choice.limits
    return Axis(math.log10(low), math.log10(high), log=True) if fitted.log and low > 0 else Axis(low, high)


def _x_axis(chart: Chart) -> Axis:
    xs = [curve.x for curve in chart.curves if len(curve.x)]
    high = max((float(x[-1]) for x in xs), default=0.0) if chart.x_range is None else chart.x_range
    high = high if high > chart.x_left else chart.x_left + 1.0
    if high <= 0 or not (chart.log_x if chart.zoom[0].log is None else chart.zoom[0].log):
        return Axis(chart.x_left, high)
    low = min(
        [
            chart.x_left if chart.x_left > 0 else high / 10,
            *(float(x.min(initial=high, where=x > 0)) for x in xs),
        ]
    )
    return Axis(math.log10(low), math.log10(high), log=True)


def _heights(chart: Chart) -> list[Floats]:
    heights = [curve.y for curve in chart.curves] + [np.array([level.y]) for level in chart.levels]
    heights += [side for band in chart.bands for side in (band.low, band.high)]
    return [y for y in heights if len(y)] or [np.array([0.0, 1.0])]


def _y_limits(chart: Chart) -> tuple[float, float]:
    heights = _heights(chart)
    return chart.y_range or (min(float(y.min()) for y in heights), max(float(y.max()) for y in heights))


def settled_range(
    curves: Sequence[tuple[Floats, Floats]], also: Sequence[float] = (), log_x: bool = False
) -> tuple[float, float] | None:
    """A y range that the first twentieth of each curve may widen only so far. None if all are off the scale.

    The first episodes can score a million times worse than later ones. The heights in `also` are kept in.
    """
    if not (curves := [(x[shown], y[shown]) for x, y in curves if (shown := y > OFF_SCALE).any()]):
        return None
    whole = np.concatenate([*(y for _, y in curves), also])
    starts = (x[len(x) // 20] if log_x else x[-1] / 20 for x, _ in curves)
    later = np.concatenate([*(y[x >= start] for (x, y), start in zip(curves, starts, strict=True)), also])
    low, high = float(later.min()), float(later.max())
    room = max((high - low) / 2, min(abs(low), abs(high))) or math.inf
    return max(float(whole.min()), low - room), min(float(whole.max()), high + room)


def allows_log_y(chart: Chart) -> bool:
    """Whether nothing negative is in the fitted range."""
    return bool(_y_limits(chart)[0] >= 0)


def _y_axis(chart: Chart) -> Axis:
    low, high = _y_limits(chart)
    if low >= 0 and (chart.log if chart.zoom[1].log is None else chart.zoom[1].log):
        top = math.log10(min(max(high, 1e-290), 1e300) if high > 0 else 1.0)
        if zero := low == 0:
            low = min(float(y.min(initial=10.0**top, where=y > 0)) for y in _heights(chart)) / 10
        bottom = max(math.log10(low), top - _DECADES)
        if top - bottom < 2:  # so that it has two ticks
            top = math.ceil(top)
            bottom = min(math.floor(bottom), top - 1)
        return Axis(bottom - 0.1, top + 0.1, log=True, zero=zero)
    margin = 0.04 * (high - low) if high - low > 1e-5 * abs(high) + 1e-290 else 0.1 * abs(high) or 1.0
    if not chart.x_label and high != low:
        margin = 0
    return Axis(low - margin, high + margin)


def reduced(x: Floats, y: Floats, columns: int) -> tuple[Floats, Floats]:
    """A curve that looks the same at this width: the least and greatest point of each column."""
    if len(x) <= 2 * columns or columns < 1:
        return x, y
    starts = np.unique(np.searchsorted(x, np.linspace(x[0], x[-1], columns, endpoint=False)))
    ends = np.append(starts[1:], len(x)) - 1
    least, most = np.minimum.reduceat(y, starts), np.maximum.reduceat(y, starts)
    rising = y[starts] <= y[ends]
    pairs = np.where(rising, least, most), np.where(rising, most, least)
    return np.column_stack([x[starts], x[ends]]).ravel(), np.column_stack(pairs).ravel()


def clipped(x: Floats, y: Floats, joined: Bools) -> tuple[Floats, Floats, Bools]:
    """The parts of a line that lie in the unit square, by the method of Liang and Barsky."""
    points = np.array([x, y])
    start, step = points[:, :-1], np.diff(points)
    step[step == 0] = 1e-200
    crossings = np.array([-start / step, (1 - start) / step])
    enters, leaves = crossings.min(0).max(0).clip(min=0), crossings.max(0).min(0).clip(max=1)
    seen = np.flatnonzero(joined[:-1] & (enters < leaves))
    ends = np.stack([start[:, seen] + share[seen] * step[:, seen] for share in (enters, leaves)], axis=2)
    starts_anew = (np.diff(seen, prepend=-2) > 1) | (enters[seen] > 0)
    kept = np.column_stack([starts_anew, np.ones_like(starts_anew)])
    goes_on = np.column_stack([np.ones_like(starts_anew), ~np.roll(starts_anew, -1)])
    return ends[0][kept], ends[1][kept], goes_on[kept]
