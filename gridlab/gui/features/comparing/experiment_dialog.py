"""The window of experiments: the design on the left, and its findings on the right."""

import math
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QKeyEvent, QShowEvent
from PySide6.QtWidgets import QApplication, QDialog, QProgressBar, QSpinBox, QWidget

from gridlab.errors import InputError, within
from gridlab.experiments.design import LONG_SECONDS, Design
from gridlab.experiments.tables import save_csv
from gridlab.gui.dialogs.base import MessageDialog, Then
from gridlab.gui.dialogs.files import ask_to_save
from gridlab.gui.features.comparing.design_form import DesignForm
from gridlab.gui.features.comparing.findings_view import FindingsView
from gridlab.gui.model.experiments import OUTDATED
from gridlab.gui.model.jobs import OnProgress
from gridlab.gui.model.rule_breaks import SLIDER_SPANS
from gridlab.gui.model.workspace import Workspace
from gridlab.gui.widgets.basics import button, described, hbox, label, rule, scrolling, styled, vbox
from gridlab.gui.widgets.guard import guarded
from gridlab.gui.widgets.menus import Action, Menu, Row, make_menu
from gridlab.numerals import counted
from gridlab.render.export.experiment_figure import experiment_figure, save_experiment_figure
from gridlab.render.export_options import FIGURE_FORMATS, FIGURE_SUFFIXES, refuse_own_input
from gridlab.render.wording import sentence, typed
from gridlab.runs.settings import resolve

_SIZE = QSize(1120, 660)
_FORM_WIDTH = 310
_BAR_STEPS = 1000


@guarded
class ExperimentDialog(QDialog):
    def __init__(
        self, workspace: Workspace, parent: QWidget, after_keeping_work: Callable[[Then], None]
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Experiment")
        self._workspace, self._after_keeping_work = workspace, after_keeping_work
        self._document, self._experiments = workspace.document, workspace.experiments
        self._seen: Design | None = None
        """The latest design of the model."""
        self._made_from: object = None
        self._news = ""
        self.form = DesignForm(Design(self._document.world, {}), self._document.folder)
        self._seen_in = self.form
        """The form of that design, which Start from may since have replaced."""
        self._area = scrolling(self.form)
        self.examples = button("Start from ▾", "Fill in the form for a usual experiment", role="quiet")
        self.examples.setMenu(make_menu(Menu("", self._example_rows), self))
        self.run = button("Run", "Run the experiment (Enter)", self._run_or_cancel, role="primary")
        self.run.setMinimumWidth(110)
        self.message = label(wrap=True)
        self.message.setContentsMargins(14, 8, 14, 0)
        self.view = FindingsView(self._experiments)
        self.bar = QProgressBar(maximum=_BAR_STEPS, textVisible=False)
        self.bar.setFixedWidth(110)
        self.status = label(role="muted")
        self.status.setMinimumWidth(1)
        self.seed = described(QSpinBox(prefix="seed "), "Seed", "Which of the setting's runs to open.")
        self.seed.setFixedWidth(78)
        self.open_run = button("Open as a run", "Show the chosen point in the window", self._open_run)
        self.rename = button("Rename", "Name the chosen curve (the F2 key)", self.view.table.rename)
        self.export = button("Export ▾", "Write a figure or a table")
        self.export.setMenu(make_menu(Menu("", self._export_rows()), self))

        side, footer = styled(QWidget(), "panel"), partial(hbox, margins=(14, 9, 14, 9), spacing=6)
        side.setFixedWidth(_FORM_WIDTH)
        vbox(
            (self._area, 1),
            rule(),
            self.message,
            footer(self.examples, None, self.run),
            on=side,
            spacing=0,
        )
        buttons = footer(self.bar, (self.status, 1), self.seed, self.open_run, self.rename, self.export)
        hbox(
            side,
            rule(upright=True),
            (vbox((self.view, 1), rule(), buttons, spacing=0), 1),
            on=self,
            spacing=0,
        )
        self.resize(_SIZE.boundedTo(parent.screen().availableSize() - QSize(20, 60)))
        self._experiments.changed.connect(self._refresh)
        self._document.opened.connect(self._follow_opening)
        self._document.changed.connect(partial(self._report, ""))
        self._document.status_changed.connect(lambda: self.form.move_to(self._document.folder))
        self.view.chose.connect(self._refresh)
        self.view.activated.connect(self._open_run)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._follow_opening()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)
        elif self.view.table.hasFocus():
            self._open_run()
        elif self._area.isAncestorOf(self.focusWidget() or self) or self._experiments.share is None:
            self._run()

    # The form

    def _follow_opening(self) -> None:
        """With no experiment at hand, the form shows the world's saved one, or else the window's run."""
        world = self._document.world
        source = self._document.shown, world.experiment or world.run
        if self.isVisible() and not self._experiments.design and source != self._made_from:
            self._made_from = source
            self._fill_from_world()
        else:
            self._refresh()

    def _fill_from_world(self) -> None:
        world = self._document.world
        self._refresh()
        try:
            with within("the saved experiment"):
                self._fill(Design.from_table(world.experiment, world))
        except InputError as error:
            self._fill(Design(world, {}))
            self._say(sentence(error), "danger")

    def _fill(self, design: Design) -> None:
        self.form = DesignForm(design, self._document.folder)
        self._area.setWidget(self.form)
        if self.form.groups:
            self.form.groups[0][0].values.setFocus()

    def _example_rows(self) -> list[Row]:
        world = self._document.world
        run = {}
        with suppress(InputError):
            run = {"algorithm": resolve(world)[0].name, **world.run}

        def filling(text: str, design: Design) -> Action:
            return Action(text, partial(self._fill, design))

        def along(rule: str) -> Design:
            _, low, high = SLIDER_SPANS[rule]
            return Design(world, {"algorithm": "optimum"}, ({rule: f"{typed(low)}..{typed(high)}"},))

        rules: list[Row] = [
            filling(each.label, along(each.name)) for each in world.rule_options if each.name in SLIDER_SPANS
        ]
        return [
            Action("The World's Experiment", self._fill_from_world, enabled=lambda: bool(world.experiment)),
            filling("This Run, over Seeds", Design(world, run)),
            filling("The Planning Methods", Design.of_planning_methods(world)),
            Menu("The Best Policy Along a Rule", rules),
        ]

    # Running

    def _run_or_cancel(self) -> None:
        if self._experiments.share is None:
            self._run()
        else:
            self._experiments.cancel()

    def _run(self) -> None:
        self._document.settle()
        try:
            design = self.form.read(self._document.world)
        except InputError as error:
            self._say(sentence(error), "danger")
            return
        before = self._experiments.design
        agreed = self._experiments.warning and before and before.to_table() == design.to_table()
        self._seen, self._seen_in, self._news = design, self.form, ""
        self._experiments.start(design, math.inf if agreed else LONG_SECONDS, saved=True)

    def _say(self, text: str, role: str = "") -> None:
        styled(self.message, role).setText(text)
        self.message.setVisible(bool(text))

    def _refresh(self) -> None:
        experiments = self._experiments
        design, findings, share = experiments.design, experiments.findings, experiments.share
        if not self.isVisible():
            return
        if design and design is not self._seen:
            if self._seen and design.grids is self._seen.grids and design.run is self._seen.run:
                self._seen_in.take_looks(design)
            else:
                self._fill(design)
                self._seen_in, self._news = self.form, ""
            self._seen, self._made_from = design, None
        self._say(experiments.problem or experiments.warning, "danger" if experiments.problem else "heading")
        self.run.setText("Cancel" if share is not None else "Run anyway" if experiments.warning else "Run")
        self.bar.setVisible(share is not None)
        self.bar.setValue(round(_BAR_STEPS * (share or 0)))
        self.status.setText(self._status())
        place = self.view.table.chosen
        found = (
            findings.found[place] if findings and place is not None and place < len(findings.found) else None
        )
        self.export.setEnabled(bool(findings and any(each.seeds for each in findings.found)))
        self.open_run.setEnabled(found is not None)
        self.rename.setEnabled(bool(found and not (findings and findings.policies)))
        self.seed.setVisible(bool(found and found.setting.is_random))
        if found and findings:
            first = found.setting.seed(0)
            last = first + findings.design.seeds - 1
            self.seed.setRange(*(min(each, 2**31 - 1) for each in (first, last)))
        at_episode = found and found.setting.spec.learns and self.view.episode
        self.open_run.setText(f"Open at episode {self.view.episode:,}" if at_episode else "Open as a run")

    def _status(self) -> str:
        experiments, findings = self._experiments, self._experiments.findings
        if experiments.share is not None:
            return experiments.words
        if self._news or not findings:
            return self._news
        if experiments.is_outdated:
            return OUTDATED
        runs = counted(sum(each.seeds for each in findings.found), "run")
        if experiments.cancelled:
            return f"Cancelled after {runs}"
        return (
            runs
            if findings.breaks is None
            else f"{counted(len(findings.breaks), 'change')} of the best policy"
        )

    def _open_run(self) -> None:
        if (place := self.view.table.chosen) is not None:
            self.hide()  # it would cover the run
            index = self.seed.value() - self.seed.minimum()
            edited = self._experiments.open_run(place, index, self.view.episode, self._after_keeping_work)
            undone = "Undo restores the world, and " if edited else ""
            self._workspace.view.mention(f"{undone}Shift+T brings the experiment back.")

    # Exporting

    def _export_rows(self) -> list[Row]:
        figures = [
            Action(f"Figure as {suffix[1:].upper()}…", partial(self._ask, suffix), tip=tip)
            for suffix, tip in FIGURE_FORMATS.items()
        ]
        return [
            Action("Copy the Figure", self._copy),
            *figures,
            None,
            Action("The Curves as CSV…", partial(self._ask, ".csv", False), tip="A row for each point."),
            Action("The Table as CSV…", partial(self._ask, ".csv", True), tip="A row for each setting."),
        ]

    def _ask(self, suffix: str, by_setting: bool = False) -> None:
        name, is_table = f"{self._document.stem}-experiment{suffix}", suffix == ".csv"
        kind, suffixes = ("Table", [suffix]) if is_table else ("Figure", FIGURE_SUFFIXES)
        ask_to_save(
            self,
            self._document.path,
            "Export",
            kind,
            name,
            suffixes,
            partial(self.save, by_setting=by_setting),
        )

    def save(self, path: Path, by_setting: bool = False) -> None:
        findings, zoom, source = self._experiments.findings, self.view.plot.chart.zoom, self._document.path

        def write(progress: OnProgress) -> str:
            assert findings
            refuse_own_input(path, source, [each.setting.options for each in findings.found])
            if path.suffix.lower() == ".csv":
                save_csv(findings, path, by_setting)
            else:
                save_experiment_figure(findings, path, zoom=zoom, progress=progress)
            return f"Exported {path.name}"

        def refuse(why: str) -> None:
            MessageDialog(self, "Nothing was exported.", sentence(why)).open()

        self._workspace.playback.start_job(write, self._report, f"Exporting {path.name}", refuse)

    def _copy(self) -> None:
        if findings := self._experiments.findings:
            figure = experiment_figure(findings, zoom=self.view.plot.chart.zoom)
            QApplication.clipboard().setImage(figure.image(2))
            self._report("Copied the figure")

    def _report(self, news: str) -> None:
        self._news = news
        self._refresh()
