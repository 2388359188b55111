"""A form made from declared options."""

from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QGridLayout, QLabel, QWidget

from gridlab.errors import InputError
from gridlab.gui.widgets.basics import label, tooltip
from gridlab.gui.widgets.fields import Field, TypedField, make_field
from gridlab.options import Option


class OptionForm(QWidget):
    edited = Signal(str, object)
    """The user gave the named option a new, checked value."""

    def __init__(self, options: Iterable[Option], field_width: int | None = None) -> None:
        """Labels and fields share the width evenly, unless the fields are given one."""
        super().__init__()
        self.fields: dict[str, Field] = {}
        self._labels: dict[str, QLabel] = {}
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(5)
        grid.setColumnStretch(0, 1)
        grid.setColumnStretch(1, 0 if field_width else 1)
        for row, option in enumerate(options):
            self.fields[option.name] = field = make_field(option)
            self._labels[option.name] = name = label(option.label)
            name.setToolTip(tooltip(option.help))
            if field_width:
                field.setFixedWidth(field_width)
            field.edited.connect(partial(self.edited.emit, option.name))
            grid.addWidget(name, row, 0)
            grid.addWidget(field, row, 1)

    def replaced_by(self, new: "OptionForm") -> "OptionForm":
        """Give this form's place in its parent's layout to another, and return that."""
        parent = self.parentWidget()
        layout = parent.layout() if parent else None
        assert layout is not None
        layout.replaceWidget(self, new)
        self.hide()
        self.deleteLater()
        return new

    @property
    def values(self) -> dict[str, Any]:
        return {name: field.value for name, field in self.fields.items()}

    def set_values(self, values: Mapping[str, Any]) -> None:
        """Show these values, and the defaults of the other options."""
        for name, field in self.fields.items():
            field.set_value(values.get(name, field.option.default))
        for name, field in self.fields.items():
            if field.option.needs:
                other, value = field.option.needs
                self.set_shown(name, self.fields[other].value == value or field.value != field.option.default)

    def set_shown(self, name: str, shown: bool) -> None:
        self.fields[name].setVisible(shown)
        self._labels[name].setVisible(shown)

    def read(self) -> dict[str, Any]:
        """The values, with what is still being typed. Raises InputError for the first that is refused."""
        boxes = [
            each for each in self.fields.values() if isinstance(each, TypedField) and not each.isHidden()
        ]
        for box in boxes:
            box.read()
        if problems := [box.problem for box in boxes if box.problem]:
            raise InputError(problems[0])
        return self.values
