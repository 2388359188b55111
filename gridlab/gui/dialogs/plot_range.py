"""The dialog in which a plot's range is typed."""

import math

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFormLayout

from gridlab.errors import InputError
from gridlab.gui.dialogs.base import FormDialog
from gridlab.gui.widgets.basics import hbox, label
from gridlab.gui.widgets.chart_view import FINEST_RANGE, LARGEST_LIMIT, ChartView
from gridlab.gui.widgets.fields import TypedField
from gridlab.options import Option
from gridlab.render.plots.axes import Axis
from gridlab.render.plots.chart import AxisChoice


def _rounded_limits(axis: Axis) -> tuple[float, float]:
    """An axis's ends, to about a thousandth of its length."""
    low, high = axis.limits
    lengths = (min(end, high - low) if axis.log else high - low for end in (low, high))
    first, second = (3 - math.floor(math.log10(length)) for length in lengths)
    return round(float(low), first), round(float(high), second)


def _limit_field(name: str, value: float) -> TypedField:
    tip = "A number, such as 250, −0.5 or 1e−6"
    field = TypedField(Option("a limit", name, "number", value, tip, -LARGEST_LIMIT, LARGEST_LIMIT))
    field.set_value(value)
    return field


def _read(field: TypedField) -> float:
    field.read()
    if field.problem:
        raise InputError(field.problem)
    return float(field.value)


class RangeDialog(FormDialog):
    def __init__(self, view: ChartView) -> None:
        super().__init__(view.window(), "Range of the Plot")
        self._view, self._axes = view, (view.drawing.across, view.drawing.up)
        self.limits: list[tuple[TypedField, TypedField]] = []
        self.body.addLayout(form := QFormLayout())
        for name, axis in zip(("x axis", "y axis"), self._axes, strict=True):
            low, high = map(_limit_field, (f"{name}, from", f"{name}, to"), _rounded_limits(axis))
            form.addRow(label(name), hbox((low, 1), label("to", "muted"), (high, 1), spacing=8))
            self.limits.append((low, high))
        self.limits[0][0].box.setFocus(Qt.FocusReason.TabFocusReason)

    def apply(self) -> None:
        self._view.set_zoom((self._choice(0), self._choice(1)))

    def _choice(self, index: int) -> AxisChoice:
        """An axis that is left as it was goes on following the data."""
        axis, (low, high) = self._axes[index], map(_read, self.limits[index])
        if (low, high) == _rounded_limits(axis):
            return self._view.chart.zoom[index]
        if high - low <= FINEST_RANGE * max(abs(low), abs(high), 1e-280):
            raise InputError("a range must go from a smaller number to a larger one")
        if axis.log and low <= 0:
            raise InputError("a logarithmic axis must start above 0")
        return AxisChoice((low, high), axis.log)
