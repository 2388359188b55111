"""A control for each kind of Option."""

from functools import partial
from typing import Any

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QKeyEvent, QWheelEvent
from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit, QToolTip, QWidget

from gridlab.errors import InputError
from gridlab.gui.widgets.basics import button, described, hbox, styled, tooltip
from gridlab.gui.widgets.guard import guarded
from gridlab.mdp import ARROWS
from gridlab.options import Option
from gridlab.render.wording import typed


def in_words(option: Option, value: Any) -> str:
    """An option's value as a form or a summary calls it."""
    if value is None:
        return option.unset
    if value in option.words:
        return option.words[value]
    if option.kind == "switch":
        return "on" if value else "off"
    return str(value).replace("-", " ") if value in option.choices else typed(value)


class Field(QWidget):
    edited = Signal(object)
    """The user gave a new, checked value. `set_value` sends nothing."""

    def __init__(self, option: Option, *controls: QWidget) -> None:
        super().__init__()
        self.option = option
        self.value: Any = option.default
        self.control = controls[0]
        self.row = hbox(*controls, on=self, spacing=3)
        if len(controls) == 1:
            described(self.control, option.label, option.help)

    def set_value(self, value: Any) -> None:
        self.value = value

    def _offer(self, value: Any) -> None:
        is_news = value != self.value
        self.set_value(value)
        if is_news:
            self.edited.emit(value)


@guarded
class _FieldEdit(QLineEdit):
    """A text box in which Enter and Esc hand the keys back to the window."""

    escaped = Signal()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.escaped.emit()
        super().keyPressEvent(event)
        leaves = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Escape)
        if self.property("refused") and leaves:
            event.accept()  # keeps a dialog open
        elif leaves and self.window().inherits("QMainWindow"):
            self.window().setFocus()


class TypedField(Field):
    """A number, a pair or text. What is refused stays in the box, in red, with the reason beside it."""

    def __init__(self, option: Option) -> None:
        self.box = _FieldEdit()
        super().__init__(option, self.box)
        self.problem = ""
        if self._text(option.default) == "":
            self.box.setPlaceholderText(in_words(option, option.default))
        self.box.editingFinished.connect(self.read)
        self.box.escaped.connect(self._revert)

    def set_value(self, value: Any) -> None:
        if value != self.value or not self.box.isModified():
            self.box.setText(self._text(value))
            self.box.setCursorPosition(0)
            self._flag("")
        self.value = value

    def read(self) -> None:
        """Take what has been typed."""
        text = self.box.text().strip()
        try:
            if text == self._text(self.value):
                value = self.value
            elif text in ("", self.box.placeholderText()):
                value = self.option.default
            else:
                value = self.option.parse(text)
        except InputError as error:
            self._flag(str(error))
            QToolTip.showText(self.box.mapToGlobal(QPoint(0, 12)), tooltip(self.problem), self.box)
        else:
            self.box.setModified(False)
            self._offer(value)

    def _text(self, value: Any) -> str:
        """A value as it is typed. A default that has a word leaves the box empty, with the word in grey."""
        return "" if value == self.option.default and value in self.option.words else typed(value)

    def _revert(self) -> None:
        self.box.setModified(False)
        self.set_value(self.value)

    def _flag(self, problem: str) -> None:
        if problem != self.problem:
            self.problem = problem
            self.box.setProperty("refused", bool(problem))
            self.box.setToolTip(tooltip(problem or self.option.help))
            styled(self.box, "")


@guarded
class Dropdown(QComboBox):
    """A list that shrinks with its panel, and lets the wheel scroll the panel."""

    def __init__(self) -> None:
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(4)
        self.setMaxVisibleItems(24)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class ChoiceField(Field):
    """One of the choices. A value from elsewhere, such as a file's name, joins the list."""

    def __init__(self, option: Option) -> None:
        self.list = Dropdown()
        super().__init__(option, self.list)
        for choice in (None, *option.choices) if option.default is None else option.choices:
            words = in_words(option, choice)
            self.list.addItem(words[:1].upper() + words[1:], choice)
        self.list.activated.connect(lambda: self._offer(self.list.currentData()))

    def set_value(self, value: Any) -> None:
        self.value = value
        if value is not None and self.list.findData(value) < 0:
            self.list.addItem(str(value), value)
        self.list.setCurrentIndex(max(0, self.list.findData(value)))


class SwitchField(Field):
    def __init__(self, option: Option) -> None:
        self.box = QCheckBox()
        super().__init__(option, self.box)
        self.box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.box.clicked.connect(self._offer)

    def set_value(self, value: Any) -> None:
        self.value = value
        self.box.setChecked(bool(value))


class SubsetField(Field):
    """A button for each choice. The last one that is down stays down."""

    def __init__(self, option: Option) -> None:
        self.buttons = {
            choice: button(
                ARROWS.get(choice, choice), f"{option.label}: {choice}", partial(self._flip, choice)
            )
            for choice in option.choices
        }
        super().__init__(option, *self.buttons.values())
        for each in self.buttons.values():
            each.setCheckable(True)
            each.setStyleSheet("padding: 0; min-width: 16px")

    def set_value(self, value: Any) -> None:
        self.value = value
        for choice, each in self.buttons.items():
            each.setChecked(choice in value)

    def _flip(self, flipped: str) -> None:
        chosen = tuple(choice for choice in self.buttons if (choice in self.value) != (choice == flipped))
        self._offer(chosen or self.value)


def make_field(option: Option) -> Field:
    kinds: dict[str, Any] = {"switch": SwitchField, "subset": SubsetField}
    field: Field = kinds.get(option.kind, ChoiceField if option.choices else TypedField)(option)
    field.set_value(option.default)
    return field
