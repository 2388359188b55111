"""The dialog in which a plot's range is typed."""

import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFormLayout

from gridlab.errors import InputError
from gridlab.gui.dialogs.base import FormDialog
from gridlab.gui.widgets.basics import described, hbox, label
from gridlab.gui.widgets.chart_view import FINEST_RANGE, LARGEST_LIMIT, ChartView
from gridlab.render.plots.chart import AxisChoice


class _LimitBox(pg.SpinBox):  # type: ignore[misc]
    def __init__(self, value: float, name: str) -> None:
        super().__init__(value=value, dec=True, step=0.1, compactHeight=False)
        # Without a parent, its running timer could be collected on another thread, which crashes Qt.
        self.proxy.setParent(self)
        self.proxy.timer.setParent(self)
        described(self, name, "A number, such as 250, -0.5 or 1e-6")
        self.setButtonSymbols(self.ButtonSymbols.NoButtons)
        self._unreadable: str | None = None
        """What was last typed, if it is no number. The box itself would go back to its old one in silence."""
        self.lineEdit().textEdited.connect(self._check)

    def _check(self, text: str) -> None:
        self._unreadable = text if self.interpret() is False else None

    def read(self) -> float:
        if self._unreadable is not None:
            raise InputError(f"“{self._unreadable[:40]}” is not a number such as 2500, -0.5 or 1e-6")
        self.editingFinishedEvent()
        return float(self.value())


class RangeDialog(FormDialog):
    def __init__(self, view: ChartView) -> None:
        super().__init__(view.window(), "Range of the Plot")
        self._view, self._axes = view, (view.drawing.across, view.drawing.up)
        self.boxes: list[tuple[_LimitBox, _LimitBox]] = []
        self.body.addLayout(form := QFormLayout())
        for name, axis in zip(("x axis", "y axis"), self._axes, strict=True):
            low, high = _LimitBox(axis.limits[0], f"{name}, from"), _LimitBox(axis.limits[1], f"{name}, to")
            form.addRow(label(name), hbox((low, 1), label("to", "muted"), (high, 1), spacing=8))
            self.boxes.append((low, high))
        self.boxes[0][0].setFocus(Qt.FocusReason.TabFocusReason)

    def apply(self) -> None:
        self._view.set_zoom((self._choice(0), self._choice(1)))

    def _choice(self, index: int) -> AxisChoice:
        """An axis that is left as it was goes on following the data."""
        axis, (low, high) = self._axes[index], (box.read() for box in self.boxes[index])
        if (low, high) == axis.limits:
            return self._view.chart.zoom[index]
        if max(abs(low), abs(high)) > LARGEST_LIMIT:
            raise InputError("a range must lie within ±1e100")
        if high - low <= FINEST_RANGE * max(abs(low), abs(high), 1e-280):
            raise InputError("a range must go from a smaller number to a larger one")
        if axis.log and low <= 0:
            raise InputError("a logarithmic axis must start above 0")
        return AxisChoice((low, high), axis.log)
