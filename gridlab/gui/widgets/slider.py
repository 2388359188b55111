"""A number that is dragged or typed, in one small box."""

from collections.abc import Iterable

from PySide6.QtCore import QEvent, QObject, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QSlider, QWidget

from gridlab.gui.widgets.basics import described
from gridlab.gui.widgets.fields import TypedField
from gridlab.gui.widgets.guard import guarded
from gridlab.gui.widgets.theme import THEME
from gridlab.options import Option
from gridlab.render.text import font

_STEP = 0.01
_STEPS_ACROSS = 100
"""A drag across the box moves this many steps, so that each can be reached however long the range."""
_PADDING, _NUMBER_WIDTH, _HEIGHT, _TICK, _BAND = 8, 50, 27, 4, 2
_LEAST_GAP = 6
"""Marks that are closer join into a band."""


def clusters(places: Iterable[int], gap: float) -> list[tuple[int, int]]:
    """The ends of each run of places that are less than `gap` apart. A pair stays two runs."""
    runs: list[list[int]] = []
    for place in sorted(set(places)):
        if not runs or place - runs[-1][-1] >= gap:
            runs.append([])
        runs[-1].append(place)
    return [
        ends for run in runs for ends in ([(run[0], run[-1])] if len(run) > 2 else zip(run, run, strict=True))
    ]


@guarded
class _Bar(QSlider):
    """A named bar that fills up to its value. A drag from anywhere on it moves the value from where it is."""

    clicked = Signal()

    def __init__(self, type_scale: float) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self._scale = type_scale
        self._pressed_at, self._pressed_value = 0.0, 0
        self.shows_name = True
        self.marks: list[float] = []
        """How far along each tick stands, from 0 to 1."""
        self.setFont(font(12 * type_scale))
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.SizeHorCursor)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, box = THEME.colours, QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5)
        share = (self.value() - self.minimum()) / (self.maximum() - self.minimum())
        edge = colours.accent if self.hasFocus() else colours.faint if self.underMouse() else colours.line
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor(edge))
            for fill, width in ((colours.field, box.width() + 1), (colours.accent_wash, share * box.width())):
                painter.setClipRect(QRectF(0, 0, width, self.height()))
                painter.setBrush(QColor(fill))
                painter.drawRoundedRect(box, 6, 6)
            painter.setClipping(False)
            places = (round(min(max(mark * box.width(), 4), box.width() - 4)) for mark in self.marks)
            for left, right in clusters(places, _LEAST_GAP * self._scale):
                height = (_TICK if right - left <= 1 else _BAND) * self._scale
                mark = QRectF(left, box.bottom() - 0.5 - height, max(right - left, 1), height)
                painter.fillRect(mark, QColor(colours.accent))
            if self.shows_name:
                painter.setPen(QColor(colours.muted))
                words = box.adjusted(_PADDING * self._scale, 0, 0, 0)
                painter.drawText(words, Qt.AlignmentFlag.AlignVCenter, self.accessibleName())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed_at, self._pressed_value = event.position().x(), self.value()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        moved = event.position().x() - self._pressed_at
        if event.buttons() and (self.isSliderDown() or abs(moved) >= QApplication.startDragDistance() / 3):
            self.setSliderDown(True)
            self.setValue(self._pressed_value + round(_STEPS_ACROSS * moved / self.width()))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self.isSliderDown():
            self.setSliderDown(False)
        else:
            self.clicked.emit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


@guarded
class NumberSlider(QWidget):
    """Dragging gives the usual values, from `low` to `high`. A click types any, such as 1/3."""

    moved = Signal(float)
    """A new value, perhaps in the middle of a drag."""
    settled = Signal()
    """The drag or the typing is over."""

    def __init__(self, option: Option, low: float, high: float, type_scale: float = 1.0) -> None:
        super().__init__()
        self._scale = type_scale
        self._tip = f"{option.help} Drag, or click to type."
        self.slider = described(_Bar(type_scale), option.label, self._tip)
        self.slider.setRange(round(low / _STEP), round(high / _STEP))
        self.slider.setParent(self)
        self.field = TypedField(option)
        self.field.setParent(self)
        self.field.box.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.field.box.setFont(font(13 * type_scale))
        self.field.box.setProperty("role", "bare")
        self.field.box.installEventFilter(self)
        self.field.box.textChanged.connect(self._place_field)
        self.field.edited.connect(self._report)
        self.slider.clicked.connect(lambda: self.field.box.setFocus(Qt.FocusReason.ShortcutFocusReason))
        self.slider.valueChanged.connect(lambda steps: self._report(round(steps * _STEP, 10)))
        self.slider.sliderReleased.connect(self.settled)
        self.setFixedHeight(round(_HEIGHT * type_scale))

    def sizeHint(self) -> QSize:
        return QSize(self._name_width() + round(_NUMBER_WIDTH * self._scale), self.height())

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def set_value(self, value: float) -> None:
        self.field.set_value(value)
        self.slider.blockSignals(True)
        self.slider.setValue(round(min(max(value / _STEP, self.slider.minimum()), self.slider.maximum())))
        self.slider.blockSignals(False)

    def set_marks(self, values: list[float], meaning: str) -> None:
        """Put ticks along the bar. The tooltip says what they mean."""
        low, high = self.slider.minimum(), self.slider.maximum()
        if (marks := [(value / _STEP - low) / (high - low) for value in values]) != self.slider.marks:
            self.slider.marks = marks
            described(
                self.slider, self.slider.accessibleName(), f"{self._tip} {meaning}" if marks else self._tip
            )
            self.slider.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.slider.setGeometry(self.rect())
        self._place_field()

    def eventFilter(self, box: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.FocusIn, QEvent.Type.FocusOut):
            self._place_field()
        return False

    def _name_width(self) -> int:
        name = self.slider.fontMetrics().horizontalAdvance(self.slider.accessibleName())
        return name + round(_PADDING * self._scale)

    def _place_field(self) -> None:
        """Lay the number over the bar. One that is too long to stand beside the name takes its place."""
        box = self.field.box
        needed = box.fontMetrics().horizontalAdvance(box.text()) + _PADDING
        self.slider.shows_name = needed <= self.width() - self._name_width()
        self.slider.update()
        self.field.setGeometry(self.rect())
        box.setFixedHeight(self.height())
        self.field.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents, not box.hasFocus())

    def _report(self, value: float) -> None:
        self.set_value(value)
        self.moved.emit(value)
        if not self.slider.isSliderDown():
            self.settled.emit()
