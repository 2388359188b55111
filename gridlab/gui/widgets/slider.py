"""A slider with a number box."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QGridLayout, QSlider, QWidget

from gridlab.gui.widgets.basics import described, label
from gridlab.gui.widgets.fields import TypedField
from gridlab.gui.widgets.guard import guarded
from gridlab.options import Option

BOX_WIDTH = 88


@guarded
class _Slider(QSlider):
    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # the wheel scrolls the panel


class NumberSlider(QWidget):
    """A slider for the usual values, and a box that takes any, such as 1/3."""

    moved = Signal(float)
    """A new value, perhaps in the middle of a drag."""
    settled = Signal()
    """The drag or the typing is over."""

    def __init__(self, option: Option, low: float, high: float, step: float = 0.01) -> None:
        super().__init__()
        self._step = step
        self.field = TypedField(option)
        self.field.setFixedWidth(BOX_WIDTH)
        self.slider = described(_Slider(Qt.Orientation.Horizontal), option.label, option.help)
        self.slider.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.slider.setRange(round(low / step), round(high / step))
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(1)
        grid.addWidget(label(option.label), 0, 0)
        grid.addWidget(self.field, 0, 1)
        grid.addWidget(self.slider, 1, 0, 1, 2)
        self.field.edited.connect(self._report)
        self.slider.valueChanged.connect(self._slide)
        self.slider.sliderReleased.connect(self.settled)

    def set_value(self, value: float) -> None:
        self.field.set_value(value)
        self.slider.blockSignals(True)
        self.slider.setValue(
            round(min(max(value / self._step, self.slider.minimum()), self.slider.maximum()))
        )
        self.slider.blockSignals(False)

    def _slide(self, steps: int) -> None:
        self._report(round(steps * self._step, 10))

    def _report(self, value: float) -> None:
        self.set_value(value)
        self.moved.emit(value)
        if not self.slider.isSliderDown():
            self.settled.emit()
