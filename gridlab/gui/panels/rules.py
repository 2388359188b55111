"""The rules that stand above the grid, as sliders."""

from functools import partial

from PySide6.QtWidgets import QWidget

from gridlab.gui.model.rule_breaks import SLIDER_SPANS
from gridlab.gui.model.workspace import Workspace
from gridlab.gui.widgets.basics import hbox
from gridlab.gui.widgets.slider import NumberSlider
from gridlab.options import Option
from gridlab.worlds.base import BaseWorld
from gridlab.worlds.rules import RULE_OPTIONS

_MARKS = "The best policy changes at each tick, and many times along a band."


def other_rules(world: BaseWorld) -> list[Option]:
    """A world's rules that have no slider."""
    return [option for option in world.rule_options if option.name not in SLIDER_SPANS]


class RuleSliders(QWidget):
    """A row of sliders for those of the main rules that the open world has. A drag is one undo step."""

    def __init__(self, workspace: Workspace, type_scale: float = 1.0) -> None:
        super().__init__()
        self._document, self._breaks = document, breaks = workspace.document, workspace.rule_breaks
        self.setAccessibleName("Rules")
        self.sliders: dict[str, NumberSlider] = {}
        for option in RULE_OPTIONS:
            if option.name in SLIDER_SPANS:
                _, low, high = SLIDER_SPANS[option.name]
                self.sliders[option.name] = slider = NumberSlider(option, low, high, type_scale)
                slider.moved.connect(partial(self._preview, option))
                slider.settled.connect(partial(self._commit, option))
        hbox(*self.sliders.values(), on=self, spacing=round(6 * type_scale))
        document.changed.connect(self._refresh)
        document.opened.connect(self._refresh)
        breaks.changed.connect(self._mark)
        self._refresh()
        self._mark()

    def _mark(self) -> None:
        for name, slider in self.sliders.items():
            slider.set_marks(self._breaks.of(name), _MARKS)

    def _refresh(self) -> None:
        world = self._document.world
        for name, slider in self.sliders.items():
            slider.set_value(getattr(world.rules, name))
            slider.setVisible(slider.field.option in world.rule_options)

    def _preview(self, option: Option, value: float) -> None:
        if option in self._document.world.rule_options:
            self._document.preview(self._document.world.with_rules(**{option.name: value}))

    def _commit(self, option: Option) -> None:
        self._document.commit(f"Change {option.label}")
