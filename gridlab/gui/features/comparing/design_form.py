"""The form in which an experiment is designed: what varies, what is measured, and what stays fixed."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from gridlab.algorithms.catalogue import CATALOGUE, DEFAULT, spec_named
from gridlab.algorithms.protocol import AlgorithmSpec
from gridlab.errors import InputError
from gridlab.experiments.design import SEEDS, Design
from gridlab.experiments.measures import MEASURES
from gridlab.experiments.overriding import fixed_in, overridden
from gridlab.experiments.settings import USUAL_EPISODES
from gridlab.experiments.variables import Grid
from gridlab.formats.paths import moved_grids, seen_from
from gridlab.gui.features.comparing.variable_card import VariableCard, label_of, text_of
from gridlab.gui.widgets.basics import button, described, hbox, label, styled, vbox
from gridlab.gui.widgets.fields import Dropdown
from gridlab.gui.widgets.form import OptionForm
from gridlab.gui.widgets.menus import Action, Menu, Row, make_menu
from gridlab.options import Option, parse_options
from gridlab.runs.settings import COUNTS
from gridlab.worlds.base import BaseWorld

_FIELD_WIDTH = 130
_WORDING: dict[str, dict[str, Any]] = {
    "episodes": {"unset": f"{USUAL_EPISODES}, if no steps"},
    "steps": {"unset": "no limit"},
    "seed": {"label": "First seed"},
}
"""What a learner's options mean in an experiment."""


class DesignForm(QWidget):
    def __init__(self, design: Design, folder: Path) -> None:
        """Paths are shown, and read, from `folder`."""
        super().__init__()
        styled(self, "panel")
        self._design, self._folder, self._measures = design, folder, list(design.measures)
        self._run = {name: value for name, value in design.run.items() if name != "algorithm"}
        self._chosen = {*COUNTS} if all(map(self._run.get, COUNTS)) else set[str]()
        """The options that the user is known to want: those that are typed, and a pair of counts."""
        self.groups: list[list[VariableCard]] = []
        """The cards of each grid."""
        self._cards = vbox(spacing=5)
        self.more = button(
            "+ And", "Vary another setting too, in every combination", self._add_card, role="link"
        )
        self.other = button(
            "+ Or", "Add other settings, apart from these", partial(self._add_card, True), role="link"
        )
        self.seeds = OptionForm([SEEDS], _FIELD_WIDTH)
        self.seeds.set_values({"seeds": design.seeds})
        self.measures = button("", "What to measure. The exact ones take longer")
        self.measures.setMenu(make_menu(Menu("", self._measure_rows), self))
        self.measures.setFixedWidth(_FIELD_WIDTH)
        self.measures.setStyleSheet("padding: 0; min-height: 23px; text-align: left")
        self.algorithm = described(Dropdown(), "Algorithm", "The algorithm, where that is not varied.")
        for spec in CATALOGUE.values():
            self.algorithm.addItem(spec.label, spec.name)
        self.algorithm.setCurrentIndex(
            self.algorithm.findData(spec_named(design.run.get("algorithm", DEFAULT)).name)
        )
        self.algorithm.activated.connect(self._follow_choices)
        self.options = OptionForm(())
        vbox(
            label("Vary", "heading"),
            self._cards,
            hbox(self.more, self.other, None, spacing=14),
            4,
            self.seeds,
            hbox((label("Measure"), 1), self.measures),
            8,
            label("Keep fixed", "heading"),
            self.algorithm,
            self.options,
            None,
            on=self,
            margins=(14, 10, 14, 10),
            spacing=5,
        )
        for grid in moved_grids(design.grids, partial(seen_from, folder)):
            self.groups.append([self._card(name, text_of(values)) for name, values in grid.items()])
        self._lay_out_cards()
        if not self.groups:
            self._add_card()

    def read(self, world: BaseWorld) -> Design:
        """The design for this world. Raises InputError for what can't be read."""
        for group in self.groups:
            names = [card.variable for card in group if card.values.text().strip()]
            if twice := [name for name in names if names.count(name) > 1]:
                raise InputError(f"{label_of(twice[0])} is varied twice: put all of its values in one box")
        self.options.read()
        draft, before = self._draft(), self._design
        grids = tuple(moved_grids(draft.grids, self._folder.joinpath))
        design = replace(draft, world=world, grids=grids, seeds=self.seeds.read()["seeds"])
        if design.measures != before.measures:
            return replace(design, plot=None)
        return replace(design, against=before.against) if design.variables == before.variables else design

    def move_to(self, folder: Path) -> None:
        """Follow the file to another folder. The paths go on naming the same files."""
        if folder == self._folder:
            return
        old, self._folder = self._folder, folder
        for card in (card for group in self.groups for card in group):
            grid = {card.variable: card.values.text()}
            (values,) = moved_grids(grid, lambda file: seen_from(folder, old / file)).values()
            card.values.setText(text_of(values))

    def take_looks(self, design: Design) -> None:
        """Keep the names, the axis and the like of a design that has been run, for the next."""
        self._design = design

    def _draft(self) -> Design:
        typed = ({card.variable: card.values.text().strip() for card in group} for group in self.groups)
        grids: list[Grid] = [{name: text for name, text in grid.items() if text} for grid in typed]
        run, measures = {"algorithm": self.algorithm.currentData(), **self._fixed()}, tuple(self._measures)
        return replace(
            self._design, run=run, grids=tuple(filter(None, grids)), measures=measures, against=None
        )

    def _fixed(self) -> dict[str, Any]:
        """The options on offer that have been given a value."""
        return {name: self._run[name] for name in self.options.fields if self._run.get(name) is not None}

    # What varies

    def _card(self, variable: str, values: str) -> VariableCard:
        card = VariableCard(self._design.world, variable, values)
        card.changed.connect(self._follow_choices)
        card.removed.connect(partial(self._remove, card))
        return card

    def _add_card(self, apart: bool = False) -> None:
        if apart or not self.groups:
            self.groups.append([])
        taken = [card.variable for card in self.groups[-1]]
        likely = (name for name in ("alpha", "epsilon", "lambda") if name in self.options.fields)
        variable = next((name for name in ("algorithm", *likely, "gamma") if name not in taken), "world")
        self.groups[-1].append(card := self._card(variable, ""))
        self._lay_out_cards()
        card.values.setFocus()

    def _remove(self, card: VariableCard) -> None:
        groups = ([each for each in group if each is not card] for group in self.groups)
        self.groups = list(filter(None, groups))
        self._lay_out_cards()

    def _lay_out_cards(self) -> None:
        cards = [card for group in self.groups for card in group]
        while item := self._cards.takeAt(0):
            if (widget := item.widget()) and widget not in cards:
                widget.hide()
                widget.deleteLater()
        for place, group in enumerate(self.groups):
            for widget in [label("or", "muted"), *group] if place else group:
                self._cards.addWidget(widget)
        chain = [part for card in cards for part in (card.names, card.values, card.pick, card.remove)]
        for first, second in pairwise([*chain, self.more, self.other, self.seeds.fields["seeds"].control]):
            QWidget.setTabOrder(first, second)
        self.more.setText("+ And" if cards else "+ Add")
        self.other.setVisible(bool(cards))
        self._follow_choices()

    # What follows from it

    def _follow_choices(self) -> None:
        """Offer the options for which a fixed value would reach some setting."""
        draft = self._draft()
        self.algorithm.setVisible(any("algorithm" not in grid for grid in draft.sets))
        with suppress(InputError):  # a name is half typed
            specs = sorted(draft.specs, key=lambda spec: not spec.learns)
            options: dict[str, Option] = {}
            for option in (option for spec in specs for option in spec.options):
                wording = _WORDING.get(option.name, {}) if specs[0].learns else {}
                shown = options.setdefault(option.name, replace(option, **wording))
                if shown.default != option.default:
                    options[option.name] = replace(shown, default=None, unset="each its own")
            if list(options.values()) != [field.option for field in self.options.fields.values()]:
                self.options = self.options.replaced_by(OptionForm(options.values(), _FIELD_WIDTH))
                self.options.edited.connect(self._edit)
            names = ", ".join(MEASURES[name].label for name in draft.measured)
            metrics = self.measures.fontMetrics()
            self.measures.setText(
                f"  {metrics.elidedText(names, Qt.TextElideMode.ElideRight, _FIELD_WIDTH - 34)} ▾"
            )
        with suppress(InputError):  # running it says which is wrong
            offered = [each.option for each in self.options.fields.values()]
            self.options.set_values(parse_options(offered, self._fixed(), ""))
        with suppress(InputError):  # a name is half typed
            run = self._draft().run
            fixable = {name for grid in draft.sets for name in fixed_in(grid, run)}
            for name in self.options.fields:
                self.options.set_shown(name, name in fixable)

    def _edit(self, name: str, value: Any) -> None:
        """The value replaces those that it clashes with, except a count that is wanted too."""
        self._chosen.add(name)
        counts = {other: self._run[other] for other in self._chosen & COUNTS & self._run.keys()}
        specs: list[AlgorithmSpec] = []
        with suppress(InputError):  # a name is half typed
            specs = [] if value is None else self._draft().specs
        self._run = counts | overridden(self._run, {name: value}, specs)
        self._follow_choices()

    def _measured(self) -> list[str]:
        with suppress(InputError):
            return list(self._draft().measured)
        return self._measures

    def _measure_rows(self) -> list[Row]:
        chosen = self._measured()
        return [
            Action(
                each.label,
                partial(self._flip, name),
                tip=each.help,
                checked=partial(chosen.__contains__, name),
            )
            for name, each in MEASURES.items()
        ]

    def _flip(self, name: str) -> None:
        chosen = self._measured()
        self._measures = [each for each in chosen if each != name] if name in chosen else [name, *chosen]
        self._follow_choices()
