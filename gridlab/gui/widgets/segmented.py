"""A segmented control: a row of buttons of which one is down."""

from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Signal
from PySide6.QtGui import QFont, QFontMetrics
from PySide6.QtWidgets import QFrame, QPushButton, QSizePolicy

from gridlab.gui.widgets.basics import button, hbox, styled
from gridlab.render.text import font


class Segment(NamedTuple):
    key: str
    text: str
    tip: str = ""


class Segmented(QFrame):
    chosen = Signal(str)
    """The user picked a segment. `set_current` sends nothing."""

    def __init__(self, name: str, segments: Iterable[Segment] = (), padding: int = 10) -> None:
        super().__init__()
        styled(self, "segments").setAccessibleName(name)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.buttons: dict[str, QPushButton] = {}
        self.current = ""
        self._padding = padding
        self._row = hbox(on=self, margins=(2, 2, 2, 2), spacing=0)
        self.set_segments(segments)

    def set_segments(self, segments: Iterable[Segment]) -> None:
        for old in self.buttons.values():
            old.hide()
            old.deleteLater()
        self.buttons = {}
        for key, text, tip in segments:
            self.buttons[key] = made = button(text, tip, partial(self._choose, key))
            made.setCheckable(True)
            self.set_text(key, text)
            made.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            self._row.addWidget(made, 1)
        self.set_current(self.current)

    def set_text(self, key: str, text: str) -> None:
        lit = QFontMetrics(font(12, QFont.Weight.DemiBold))
        self.buttons[key].setText(text)
        self.buttons[key].setMinimumWidth(max(lit.horizontalAdvance(text), 14) + 2 * self._padding)

    def set_current(self, key: str) -> None:
        self.current = key
        for each, made in self.buttons.items():
            made.setChecked(each == key)

    def _choose(self, key: str) -> None:
        self.set_current(key)
        self.chosen.emit(key)
