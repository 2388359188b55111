"""The Rules panel, and the numbers of a world that is not painted."""

from functools import partial

from gridlab.gui.model.document import Document
from gridlab.gui.widgets.basics import Section, button
from gridlab.gui.widgets.form import OptionForm
from gridlab.gui.widgets.slider import BOX_WIDTH, NumberSlider

_SLIDER_SPANS = {"gamma": (0, 1), "success": (0, 1), "step_reward": (-2, 1)}
_ALWAYS_SHOWN = ("time_limit",)


class RulesPanel(Section):
    """The rules of one kind of world: the kind that the document holds when the panel is made."""

    def __init__(self, document: Document) -> None:
        super().__init__("Rules", margins=(14, 7, 14, 8), spacing=4)
        self._document = document
        self._options = {option.name: option for option in document.world.rule_options}
        self.sliders: dict[str, NumberSlider] = {}
        for name, option in self._options.items():
            if name in _SLIDER_SPANS:
                self.sliders[name] = slider = NumberSlider(option, *_SLIDER_SPANS[name])
                slider.moved.connect(partial(self._preview, name))
                slider.settled.connect(partial(self._commit, name))
                self.body.addWidget(slider)
        self.form = OptionForm(
            [each for name, each in self._options.items() if name not in self.sliders], BOX_WIDTH
        )
        self.form.edited.connect(self._set)
        self.body.addWidget(self.form)
        self._rare = [name for name in self.form.fields if name not in _ALWAYS_SHOWN]
        self._expanded = False
        self.more = button(
            "", "Bumping, when goals pay, and the actions on offer.", self._toggle, role="link"
        )
        self.more.setAccessibleName("More rules")
        self.header.addWidget(self.more)
        self.more.setVisible(bool(self._rare))
        document.changed.connect(self._refresh)
        document.opened.connect(self._refresh)
        self._refresh()

    def _toggle(self) -> None:
        self._expanded = not self._expanded
        self._refresh()

    def _refresh(self) -> None:
        """Show the rules. One that is not at its default is never hidden."""
        values = {name: getattr(self._document.world.rules, name) for name in self._options}
        for name, slider in self.sliders.items():
            slider.set_value(values[name])
        self.form.set_values(values)
        for name in self._rare:
            self.form.set_shown(name, self._expanded or values[name] != self._options[name].default)
        self.more.setText("Fewer" if self._expanded else "More")

    def _preview(self, name: str, value: object) -> None:
        if name in (option.name for option in self._document.world.rule_options):
            self._document.preview(self._document.world.with_rules(**{name: value}))

    def _commit(self, name: str) -> None:
        self._document.commit(f"Change {self._options[name].label}")

    def _set(self, name: str, value: object) -> None:
        self._preview(name, value)
        self._commit(name)


class ParametersPanel(Section):
    def __init__(self, document: Document) -> None:
        super().__init__("World")
        self._document = document
        self.form = OptionForm(document.world.parameter_options, 44)
        self.form.edited.connect(self._set)
        self.body.addWidget(self.form)
        document.changed.connect(self._refresh)
        document.opened.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        self.form.set_values(self._document.world.parameters)

    def _set(self, name: str, value: object) -> None:
        if name in self._document.world.parameters:
            world = self._document.world.with_parameters(**{name: value})
            self._document.edit(world, f"Change {self.form.fields[name].option.label}")
