"""Run > Compare, and the dialogs that it opens."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial

from PySide6.QtWidgets import QDialog, QWidget

from gridlab.algorithms.shared_options import SEED
from gridlab.gui.dialogs.base import OptionsDialog
from gridlab.gui.features.comparing.table import RunsDialog
from gridlab.gui.model.workspace import Workspace
from gridlab.gui.panels.gradients import GradientDialog
from gridlab.gui.panels.plots import PlotsPanel
from gridlab.gui.widgets.menus import Action, Menu, Row, literal
from gridlab.options import Option
from gridlab.render.plots.catalogue import PLOTS

_SEEDS = Option("seeds", "Seeds", "integer", 10, "How many times to finish the run.", 2, 1000)


class CompareCommands:
    def __init__(self, parent: QWidget, workspace: Workspace, plots: PlotsPanel) -> None:
        self._parent, self._workspace, self._plots = parent, workspace, plots
        self._comparisons = workspace.comparisons

    @cached_property
    def table(self) -> RunsDialog:
        return RunsDialog(self._workspace, self._parent)

    @cached_property
    def gradients(self) -> GradientDialog:
        return GradientDialog(self._workspace, self._parent)

    def shows_gradients(self) -> bool:
        return any(each.isVisible() for each in self._parent.findChildren(GradientDialog))

    def rows(self) -> list[Row]:
        comparisons, condition = self._comparisons, self._workspace.playback.condition
        ready, has_seed = condition(), condition(lambda spec: SEED in spec.options)
        return [
            Action("&Pin This Run", comparisons.pin, "P", "Its curves stay on the plots.", ready),
            Action("&Table of Runs", lambda: _bring_up(self.table), "T", "The pinned runs, in numbers."),
            Menu("&Side by Side", self._side_by_side_rows),
            Action("&Unpin All", comparisons.unpin_all, "Shift+P", enabled=lambda: bool(comparisons.pins)),
            Action(
                "&Bring Back My Pins", comparisons.bring_back, enabled=lambda: bool(comparisons.set_aside)
            ),
            None,
            Action(
                "Compare Planning &Methods", self._race, "Ctrl+M", "Finish six of them on this world.", ready
            ),
            Action(
                "&Repeat with Seeds…",
                self._ask_for_seeds,
                (),
                "Pin the mean and band of several runs.",
                has_seed,
            ),
            None,
            self._plot_row("&Gradient Estimates", "gradients", lambda: _bring_up(self.gradients), "Ctrl+G"),
            self._plot_row(
                "&Objective Against an Action's Chance", "curve", partial(self._plots.reveal, "curve")
            ),
        ]

    def _plot_row(self, text: str, plot: str, show: Callable[[], None], *keys: str) -> Action:
        return Action(
            text, show, keys, PLOTS[plot].tip, self._workspace.playback.condition(PLOTS[plot].applies)
        )

    def _side_by_side_rows(self) -> list[Row]:
        comparisons = self._comparisons
        pins = [
            Action(
                literal(pin.label),
                partial(comparisons.toggle_beside, pin),
                enabled=partial(comparisons.fits_beside, pin),
                checked=partial(comparisons.is_beside, pin),
            )
            for pin in comparisons.pins
        ]
        if not pins:
            return [Action("Pin a run first", lambda: None, enabled=lambda: False)]
        view = self._workspace.view
        return [
            Action("Only This Run", comparisons.end_side_by_side, checked=lambda: not view.beside),
            None,
            *pins,
        ]

    def _race(self) -> None:
        self._comparisons.race()
        _bring_up(self.table)

    def _ask_for_seeds(self) -> None:
        options = [replace(_SEEDS, default=self._comparisons.seeds)]
        OptionsDialog(self._parent, "Repeat with Seeds", "Run", options, self._comparisons.repeat).open()


def _bring_up(dialog: QDialog) -> None:
    dialog.show()
    dialog.raise_()
    dialog.activateWindow()
