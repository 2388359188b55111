"""Ranges, ticks, and the reduction of long curves to what a plot can show. No Qt."""

import math
from typing import NamedTuple

import numpy as np

from gridlab.mdp import Floats
from gridlab.numerals import number, round_step
from gridlab.render.plots.chart import Chart

_DECADES = 9
"""The most decades on a log axis. Below them is rounding, or an exact 0."""


class Axis(NamedTuple):
    """An axis's range. `low` and `high` are exponents if it is logarithmic."""

    low: float
    high: float
    log: bool = False
    zero: bool = False
    """Whether the foot of a log scale stands for an exact 0."""

    def share(self, values: Floats | float) -> Floats:
        """How far along each value is, from 0 to 1."""
        along = np.log10(np.maximum(values, 10.0**self.low)) if self.log else np.asarray(values)
        shares: Floats = (along - self.low) / (self.high - self.low)
        return shares

    def ticks(self, most: float, whole: bool = False) -> list[tuple[float, str]]:
        """Round values and their labels."""
        rough = max((self.high - self.low) / max(most, 2), self.log or whole)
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
        return [(each, _label(each)) for each in marks]


def _label(value: float) -> str:
    if 1e6 <= abs(value) < 1e12:
        return f"{number(value / 1e6, 6)}M"
    return f"{value:,.0f}".replace("-", "−") if 1000 <= abs(value) < 1e6 else number(value, 6)


def axes_of(chart: Chart) -> tuple[Axis, Axis]:
    curves = [curve for curve in chart.curves if len(curve.x)]
    heights = [curve.y for curve in curves] + [side for band in chart.bands for side in (band.low, band.high)]
    across = Axis(0.0, chart.x_range or max((float(curve.x[-1]) for curve in curves), default=0.0) or 1.0)
    if chart.log_x:
        across = Axis(0.0, math.log10(across.high), log=True)
    high = max((float(y.max()) for y in heights if len(y)), default=1.0)
    low = min((float(y.min()) for y in heights if len(y)), default=0.0)
    low, high = chart.y_range or (low, high)
    if chart.log:
        top = math.log10(min(max(high, 1e-290), 1e300) if high > 0 else 1.0)
        if zero := low <= 0:
            low = min(float(y.min(initial=10.0**top, where=y > 0)) for y in heights or [np.ones(1)]) / 10
        bottom = max(math.log10(low), top - _DECADES)
        if top - bottom < 2:  # so that it has two ticks
            top = math.ceil(top)
            bottom = min(math.floor(bottom), top - 1)
        return across, Axis(bottom - 0.1, top + 0.1, log=True, zero=zero)
    margin = 0.04 * (high - low) if high - low > 1e-5 * abs(high) + 1e-290 else 0.1 * abs(high) or 1.0
    if not chart.x_label and high != low:
        margin = 0
    return across, Axis(low - margin, high + margin)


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
