"""Run > Compare, and the dialogs that it opens."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QDialog, QWidget

from gridlab.experiments.design import Design
from gridlab.gui.dialogs.base import Then
from gridlab.gui.features.comparing.pinned_runs import RunsDialog
from gridlab.gui.model.workspace import Workspace
from gridlab.gui.panels.gradients import GradientDialog
from gridlab.gui.panels.plots import PlotsPanel
from gridlab.gui.widgets.menus import Action, Menu, Row, literal
from gridlab.render.plots.catalogue import PLOTS

if TYPE_CHECKING:
    from gridlab.gui.features.comparing.experiment_dialog import ExperimentDialog


class CompareCommands:
    def __init__(
        self,
        parent: QWidget,
        workspace: Workspace,
        plots: PlotsPanel,
        after_keeping_work: Callable[[Then], None],
    ) -> None:
        self._after_keeping_work = after_keeping_work
        self._parent, self._workspace, self._plots = parent, workspace, plots
        self._comparisons = workspace.comparisons

    @cached_property
    def table(self) -> RunsDialog:
        return RunsDialog(self._workspace, self._parent)

    @cached_property
    def experiment(self) -> "ExperimentDialog":
        from gridlab.gui.features.comparing.experiment_dialog import ExperimentDialog  # for a sooner launch

        return ExperimentDialog(self._workspace, self._parent, self._after_keeping_work)

    @cached_property
    def gradients(self) -> GradientDialog:
        return GradientDialog(self._workspace, self._parent)

    def shows_gradients(self) -> bool:
        return any(each.isVisible() for each in self._parent.findChildren(GradientDialog))

    def rows(self) -> list[Row]:
        comparisons, ready = self._comparisons, self._workspace.playback.condition()
        return [
            Action("&Pin This Run", comparisons.pin, "P", "Its curves stay on the plots.", ready),
            Action(
                "&Table of Runs",
                lambda: _bring_up(self.table),
                "T",
                "The pinned runs, to read, rename or hide.",
            ),
            Menu("&Side by Side", self._side_by_side_rows),
            Action("&Unpin All", comparisons.unpin_all, "Shift+P", enabled=lambda: bool(comparisons.pins)),
            Action(
                "&Bring Back My Pins", comparisons.bring_back, enabled=lambda: bool(comparisons.set_aside)
            ),
            None,
            Action(
                "&Experiment…",
                lambda: _bring_up(self.experiment),
                "Shift+T",
                "Vary algorithms, options, rules or worlds, over many seeds.",
            ),
            Action(
                "Compare Planning &Methods",
                self._compare_planners,
                "Ctrl+M",
                "The experiment of six of them, on this world.",
                ready,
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
                literal(name),
                partial(comparisons.toggle_beside, pin),
                enabled=partial(comparisons.fits_beside, pin),
                checked=partial(comparisons.is_beside, pin),
            )
            for pin, name in zip(comparisons.pins, comparisons.names, strict=True)
        ]
        if not pins:
            return [Action("Pin a run first", lambda: None, enabled=lambda: False)]
        view = self._workspace.view
        return [
            Action("Only This Run", comparisons.end_side_by_side, checked=lambda: not view.beside),
            None,
            *pins,
        ]

    def _compare_planners(self) -> None:
        self._workspace.document.settle()
        self._workspace.experiments.start(Design.of_planning_methods(self._workspace.document.world))
        _bring_up(self.experiment)


def _bring_up(dialog: QDialog) -> None:
    dialog.show()
    dialog.raise_()
    dialog.activateWindow()
