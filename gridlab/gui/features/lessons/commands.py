"""The Lessons menu, and the middle of the window with its step bar over the canvas."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QStackedWidget, QWidget

from gridlab.coursework.lessons import Step, check_steps, lesson_titles, load_lesson, with_plot_named
from gridlab.coursework.moments import Moment
from gridlab.gui.dialogs.base import MessageDialog, Then, showing_refusal
from gridlab.gui.dialogs.files import ask_to_save
from gridlab.gui.dialogs.waiting import wait_for
from gridlab.gui.dialogs.world import DescribeDialog
from gridlab.gui.features.lessons.model import LessonModel
from gridlab.gui.features.lessons.step_bar import StepBar, step_rows
from gridlab.gui.features.lessons.step_controller import StepController
from gridlab.gui.features.lessons.step_dialog import StepDialog
from gridlab.gui.model.jobs import OnProgress
from gridlab.gui.model.workspace import Workspace
from gridlab.gui.panels.gradients import GradientView
from gridlab.gui.panels.plots import PlotsPanel
from gridlab.gui.widgets.basics import vbox
from gridlab.gui.widgets.menus import Action, Menu, Row
from gridlab.render.export_options import refuse_own_input
from gridlab.render.plots.catalogue import PLOTS
from gridlab.render.wording import sentence

_HOLDS = (
    "The step holds the world, the algorithm, the place in the run, the view, the cell and the pinned runs, "
    "and the experiment if that is its plot."
)
_CONTINUED = " This run continued from earlier values, but the step's will start from zero."


class LessonCommands:
    def __init__(
        self,
        parent: QWidget,
        workspace: Workspace,
        canvas_panel: QWidget,
        plots: PlotsPanel,
        after_keeping_work: Callable[[Then], None],
        shows_gradients: Callable[[], bool],
    ) -> None:
        self._parent, self._workspace, self._plots = parent, workspace, plots
        self._document, self._playback = workspace.document, workspace.playback
        self._after_keeping_work, self._shows_gradients = after_keeping_work, shows_gradients
        self.steps = StepController(workspace, plots)
        self.model = LessonModel(self._document, self.steps)
        self.picture = QStackedWidget()
        """The canvas panel, or the gradient estimates in its place."""
        self.picture.addWidget(canvas_panel)
        self.centre = QWidget()
        self._column = vbox((self.picture, 1), on=self.centre, spacing=0)
        self.model.set_aside.connect(workspace.view.mention)
        self.model.at_risk.connect(partial(setattr, workspace.view, "notice"))
        self._checked: object = None
        self._waiting: Then | None = None
        self.steps.plot_changed.connect(self._follow_plot)
        self._document.opened.connect(self._follow_opening)
        self._follow_plot()
        self._follow_opening()

    @cached_property
    def bar(self) -> StepBar:
        self._column.insertWidget(0, bar := StepBar(self.model, self._document, self.steps, self.open))
        bar.refresh()
        return bar

    @cached_property
    def gradients(self) -> GradientView:
        self.picture.addWidget(view := GradientView(self._workspace))
        return view

    def take_back(self) -> None:
        """Put the step bar and the picture in the window again, after presenting."""
        self._column.addWidget(self.bar)
        self._column.addWidget(self.picture, 1)

    def open(self, name: str) -> None:
        self._after_keeping_work(lambda: self._document.open(load_lesson(name)))

    def rows(self, present: Callable[[], None]) -> list[Row]:
        lesson = self.model

        def bundled() -> list[Row]:
            return [
                Action(f"{'&' if number < 10 else ''}{number}. {title}", partial(self.open, name))
                for number, (name, title) in enumerate(lesson_titles().items(), 1)
            ]

        def on_step() -> bool:
            return lesson.visit is not None

        def is_trial() -> bool:
            return bool(lesson.visit and lesson.visit.edited)

        def can_turn(by: int) -> bool:
            return lesson.neighbour(by) is not None

        def turning(text: str, by: int, key: str) -> Action:
            return Action(text, partial(lesson.turn, by), key, enabled=partial(can_turn, by))

        def moving(text: str, by: int, key: str) -> Action:
            return Action(text, partial(lesson.move, by), key, enabled=lambda: on_step() and can_turn(by))

        def describe() -> None:
            lesson.show(self._document.home)
            DescribeDialog(self._parent, self._document).open()

        return [
            Menu("&Open a Lesson", bundled),
            Action(
                "&Present",
                present,
                ("F5", "Shift+F5", "Ctrl+Enter"),
                "Full screen, in large type. Esc leaves.",
            ),
            self.export_row,
            None,
            turning("&Next Step", 1, "PgDown"),
            turning("Pre&vious Step", -1, "PgUp"),
            Action("&Back to the Step", partial(lesson.turn, 0), "Backspace", "As it is written.", on_step),
            Action(
                "Dis&card Your Changes",
                lesson.discard_trial,
                tip="To the step that is shown.",
                enabled=is_trial,
            ),
            Menu("&Go to", partial(step_rows, lesson, self._document)),
            None,
            Action("&Add This Moment as a Step…", partial(self._with_moment, self._add), "Ctrl+L"),
            Action("&Edit This Step's Text…", self._edit, "Ctrl+Shift+L", enabled=on_step),
            Action(
                "&Update This Step to This Moment", partial(self._with_moment, self._retake), enabled=on_step
            ),
            moving("Move This Step Ea&rlier", -1, "Ctrl+Shift+PgUp"),
            moving("Move This Step &Later", 1, "Ctrl+Shift+PgDown"),
            Action("&Delete This Step", lesson.delete, enabled=on_step),
            Action("Lesson's &Title and Notes…", describe, enabled=lambda: bool(lesson.steps)),
        ]

    # Making steps

    def _with_moment(self, then: Then) -> None:
        """Stop the run, and go on once it stands still."""

        def stopped() -> None:
            if self._waiting is not stopped or self._document.shown is not copy:
                return  # the user has asked again, or moved on
            if self._playback.code or any(pin.frame.spec.tape for pin in self._workspace.comparisons.pins):
                why = "A lesson never runs code. Choose one of gridlab's algorithms, and unpin any program."
                MessageDialog(self._parent, "This moment can't be a step.", why).open()
            elif self.steps.is_ready():
                then()
            else:
                why = self._workspace.problem or self._playback.problem or "the run was cancelled"
                MessageDialog(self._parent, "This moment can't be a step.", sentence(why)).open()

        self._document.settle()
        if self._playback.playing:
            self._playback.pause()
        copy, self._waiting = self._document.shown, stopped
        if self._playback.idle:
            stopped()
        else:
            self._playback.when_idle(stopped)

    def _add(self) -> None:
        moment, frame = self.steps.moment(), self._playback.frame
        first, *_, last = (pane.key for pane in self._plots.panes)
        shown = first if last == "trace" else last
        plot = moment.plot or (shown if not PLOTS[shown].make or moment.pins else None)
        if self._workspace.experiments.accepted:
            plot = "experiment"
        if self._shows_gradients():
            plot = "gradients"
        remark = _HOLDS + _CONTINUED if frame and frame.algorithm.config.first_values is not None else _HOLDS

        def keep(words: Step, plot: str | None, panels: tuple[str, ...] | None) -> None:
            held = self._workspace.experiments.table if plot == "experiment" else {}
            self.model.add(words, replace(moment, plot=plot, panels=panels).with_experiment(held))

        step = {"plot": plot} if plot else {}
        StepDialog(self._parent, "Add", step, moment, keep, remark).open()

    def _retake(self) -> None:
        assert self.model.visit
        moment = self.steps.moment().with_experiment(self._workspace.experiments.table)
        with showing_refusal(self._parent, "This moment can't be a step."):
            self.model.retake(self.model.visit, moment)
            self._workspace.view.mention(f"Step {self.model.index + 1} now shows this moment.")

    def _edit(self) -> None:
        def keep(words: Step, plot: str | None, panels: tuple[str, ...] | None) -> None:
            experiment = self._workspace.experiments.table if plot == "experiment" else None
            self.model.reword(words, plot, panels, experiment)
            self.steps.panels = panels
            self.steps.set_plot(plot)

        if visit := self.model.visit:
            step = with_plot_named(self.model.steps[self.model.index])
            moment = Moment(visit.origin, cell=step.get("cell"), panels=self.steps.panels)
            StepDialog(self._parent, "Edit", step, moment, keep).open()

    # Exporting

    @property
    def export_row(self) -> Action:
        tip = "A page for each step, as it is presented."
        return Action(
            "Export Lesson as PD&F…", self._ask_to_export, tip=tip, enabled=lambda: bool(self.model.steps)
        )

    def _ask_to_export(self) -> None:
        near, name = self._document.path, f"{self._document.stem}.pdf"
        ask_to_save(self._parent, near, "Export Lesson", "PDF", name, [".pdf"], self._export)

    def _export(self, path: Path) -> None:
        lesson, title, source = self._document.whole(), self._document.name, self._document.path

        def write(progress: OnProgress) -> str:
            from gridlab.coursework.lesson_pdf import save_lesson_pdf  # the window shows sooner without it

            refuse_own_input(path, source, [lesson.run])
            save_lesson_pdf(lesson, title, path, progress)
            return f"Exported {path.name}."

        def refuse(why: str) -> None:
            MessageDialog(self._parent, "Nothing was exported.", sentence(why)).open()

        self._playback.start_job(write, self._workspace.view.mention, f"Exporting {path.name}", refuse)

    # Opening and saving

    def _follow_opening(self) -> None:
        if self.model.steps:
            self.bar.show()
        if self._checked is not self._document.home:
            self._checked = self._document.home
            if self.model.steps:
                QTimer.singleShot(0, self.centre, self._check)

    def _check(self) -> None:
        """Name the first bad step. The other steps still work, and a save keeps that one as it was typed."""
        with showing_refusal(self._parent, "A step of this lesson can't be shown."):
            wait_for(self._parent, "Reading the steps…", partial(check_steps, self._document.home.world))

    def ask_about_changes(self, write: Then) -> None:
        """Before a save: ask what becomes of changes made on steps, and then call `write`."""
        lesson = self.model
        self._document.settle()
        if not (loose := lesson.loose_changes()):
            write()
            return

        def first(act: Then) -> None:
            with showing_refusal(self._parent, "The lesson was not saved."):
                act()
                write()

        numbers = [str(index + 1) for index in sorted({lesson.index_of(visit) for visit in loose})]
        acts: dict[str, Then] = {"Add as New Steps": lesson.add_loose_changes}
        if len(loose) == 1:
            acts = {"Add as a New Step": lesson.add_loose_changes}
            acts[f"Update Step {numbers[0]}"] = partial(lesson.retake, loose[0])
        acts["Leave Out"] = lesson.leave_out_loose_changes
        MessageDialog(
            self._parent,
            f"You made changes while on {'steps' if len(numbers) > 1 else 'step'} {', '.join(numbers)}.",
            "Those changes are not part of the lesson yet. What should the file hold?",
            {answer: partial(first, act) for answer, act in acts.items()},
        ).open()

    def _follow_plot(self) -> None:
        if self.steps.plot == "gradients":
            self.picture.setCurrentWidget(self.gradients)
        else:
            self.picture.setCurrentIndex(0)
