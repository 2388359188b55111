"""What a plot says about the point nearest to the pointer."""

from typing import NamedTuple

import numpy as np

from gridlab.numerals import number
from gridlab.render.plots.chart import OFF_SCALE, Chart, Curve
from gridlab.render.plots.drawing import ChartPainter

_VERTICAL_WEIGHT = 0.2
"""Height counts for less than x, so that the read-out runs along a curve while the pointer moves across."""


class Readout(NamedTuple):
    at: complex
    """The point, in the drawing's pixels."""
    text: str
    curve: Curve
    place: int
    """The point's index in the curve."""


def read_out(drawing: ChartPainter, pointer: complex) -> Readout | None:
    """None if the pointer is outside the plot, or no point is in sight."""
    chart, area = drawing.chart, drawing.area
    least, nearest = np.inf, None
    for curve in reversed(chart.curves) if drawing.shows(pointer) else ():
        if len(curve.x) and (curve.read or chart.x_label):
            x, y = drawing.pixels(curve.x, curve.y)
            seen = (np.abs(x - area.center().x()) <= area.width() / 2 + 1) & (
                np.abs(y - area.center().y()) <= area.height() / 2 + 1
            )
            distances = np.where(
                seen, np.hypot(x - pointer.real, _VERTICAL_WEIGHT * (y - pointer.imag)), np.inf
            )
            if distances[index := int(distances.argmin())] < least:
                least = distances[index]
                nearest = Readout(complex(x[index], y[index]), _words(chart, curve, index), curve, index)
    return nearest


def _words(chart: Chart, curve: Curve, index: int) -> str:
    x, y = curve.x[index], curve.y[index]
    across = f"{x:,.0f}" if x == round(x) else number(x)
    height = number(-np.inf if y <= OFF_SCALE else y, 5)
    words = curve.read(index) if curve.read else f"{height}\n{chart.x_label}: {across}"
    keys = sorted(chart.legend, key=lambda entry: entry.dashed != curve.dashed)
    names = [entry.text for entry in keys if entry.ink == curve.ink and chart.x_label]
    return "\n".join([*names[:1], words])
