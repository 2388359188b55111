"""The card on which one variable of an experiment and its values are chosen."""

from contextlib import suppress
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QLineEdit

from gridlab.algorithms.catalogue import CATALOGUE, OPTIONS
from gridlab.errors import InputError
from gridlab.experiments.variables import example_of, values_of
from gridlab.formats.loading import bundled_titles
from gridlab.gui.widgets.basics import button, described, hbox, styled, tooltip, vbox
from gridlab.gui.widgets.fields import Dropdown
from gridlab.gui.widgets.menus import Action, Menu, Row, literal, make_menu
from gridlab.render.wording import typed
from gridlab.runs.naming import option_of, value_text
from gridlab.worlds.base import BaseWorld

_VALUES_TIP = "Values with commas between, or a range: 0..1 or, with its count, 0..1:21."


def label_of(variable: str) -> str:
    return variable.capitalize() if variable in ("algorithm", "world") else option_of(variable).label


def text_of(values: object) -> str:
    """A variable's values as they are typed. A semicolon says that commas belong to the values."""
    if not isinstance(values, list | tuple):
        return _word(values)
    items = [*map(_word, values)]
    if not any("," in item for item in items):
        return ", ".join(items)
    return "; ".join(items) if len(items) > 1 else f"{items[0]};"


def _word(value: object) -> str:
    return str(value).lower() if value is None or isinstance(value, bool) else typed(value)


class VariableCard(QFrame):
    changed = Signal()
    removed = Signal()

    def __init__(self, world: BaseWorld, variable: str, values: str) -> None:
        super().__init__()
        styled(self, "card")
        self.names = described(Dropdown(), "Variable", "The setting to vary.")
        for group in (
            ("algorithm", "world"),
            [each.name for each in world.rule_options],
            sorted(OPTIONS, key=label_of),
        ):
            if self.names.count():
                self.names.insertSeparator(self.names.count())
            for name in group:
                self.names.addItem(label_of(name), name)
                tip = "" if name in ("algorithm", "world") else option_of(name).help
                self.names.setItemData(self.names.count() - 1, tooltip(tip), Qt.ItemDataRole.ToolTipRole)
        if self.names.findData(variable) < 0:
            self.names.addItem(label_of(variable), variable)
        self.names.setCurrentIndex(self.names.findData(variable))
        self.values = described(QLineEdit(values), "Values", _VALUES_TIP)
        self.values.setCursorPosition(0)
        self.pick = button("", "Choose the values from a list", icon="chevron")
        self.pick.setMenu(make_menu(Menu("", self._rows), self))
        self.remove = button("", "Don't vary this", self.removed.emit, role="quiet", icon="close")
        for each in (self.pick, self.remove):
            each.setStyleSheet("padding: 0; min-width: 23px; min-height: 23px; text-align: center")
        rows = hbox((self.names, 1), self.remove, spacing=4), hbox((self.values, 1), self.pick, spacing=4)
        vbox(*rows, on=self, margins=(6, 6, 6, 6), spacing=4)
        self.names.activated.connect(self._start_over)
        self.values.textChanged.connect(self.changed)
        self._follow_variable()

    @property
    def variable(self) -> str:
        return str(self.names.currentData())

    def _start_over(self) -> None:
        self.values.clear()
        self.values.setFocus()
        self._follow_variable()
        self.changed.emit()

    def _follow_variable(self) -> None:
        self.values.setPlaceholderText(f"such as {example_of(self.variable).replace(',', ', ')}")
        self.pick.setVisible(bool(self._choices()))

    def _choices(self) -> dict[str, str]:
        """The values that can be picked, with their labels."""
        if self.variable == "algorithm":
            return {name: spec.label for name, spec in CATALOGUE.items()}
        if self.variable == "world":
            return bundled_titles()
        option = option_of(self.variable)
        choices = {"switch": (False, True), "subset": ()}.get(option.kind, option.choices)
        return {_word(choice): value_text(option, choice).capitalize() for choice in choices}

    def _picked(self) -> list[str]:
        with suppress(InputError):
            return [_word(value) for value in values_of(self.variable, self.values.text())]
        return []

    def _rows(self) -> list[Row]:
        return [
            Action(
                literal(label), partial(self._flip, name), checked=partial(self._picked().__contains__, name)
            )
            for name, label in self._choices().items()
        ]

    def _flip(self, name: str) -> None:
        picked = self._picked()
        self.values.setText(
            text_of([each for each in picked if each != name] if name in picked else [*picked, name])
        )
