"""What lessons give the window: its centre, which is the stage under a step bar, and the Lessons menu."""

from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QStackedWidget, QVBoxLayout, QWidget

from gridlab.coursework.lessons import Step, check_steps, lesson_titles, load_lesson
from gridlab.coursework.moments import plots_of
from gridlab.errors import InputError
from gridlab.gui.actions import Action, Menu, Row
from gridlab.gui.background import wait_for
from gridlab.gui.dialogs.base import Message, sentence
from gridlab.gui.files import Then
from gridlab.gui.lessons.book import Book
from gridlab.gui.lessons.present import Presentation
from gridlab.gui.lessons.stagehand import Stagehand
from gridlab.gui.lessons.step_bar import StepBar, step_rows
from gridlab.gui.lessons.step_dialog import StepDialog
from gridlab.gui.running.gradient_dialog import GradientView

if TYPE_CHECKING:
    from gridlab.gui.window import Window

_HOLDS = (
    "The step holds the world, the algorithm, the place in the run, the view, the cell and the pinned runs."
)
_CONTINUED = " This run continued from earlier values, but the step's will start from zero."


class Lessons:
    def __init__(self, window: "Window") -> None:
        self.window, self._document, self._playback = (
            window,
            window.workspace.document,
            window.workspace.playback,
        )
        self.stagehand = Stagehand(window.running)
        self.book = Book(self._document, self.stagehand)
        self.bar = StepBar(self.book, self._document, self.stagehand)
        self.scene = QStackedWidget()
        """The stage, or the gradient estimates in its place."""
        self.scene.addWidget(window.stage)
        self.centre = QWidget()
        self._column = QVBoxLayout(self.centre)
        self._column.setContentsMargins(0, 0, 0, 0)
        self._column.setSpacing(0)
        self._column.addWidget(self.bar)
        self.take_back_scene()
        self.rows = self._rows()
        self._checked: object = None
        self._waiting: Then | None = None
        window.files.before_writing = self._ask_about_changes
        self.stagehand.plot_changed.connect(self._follow_plot)
        self._document.opened.connect(self._follow_opening)
        self._follow_plot()
        self._follow_opening()

    @cached_property
    def presentation(self) -> Presentation:
        return Presentation(self)

    @cached_property
    def gradients(self) -> GradientView:
        self.scene.addWidget(view := GradientView(self.window.workspace))
        return view

    def take_back_scene(self) -> None:
        self._column.addWidget(self.scene, 1)

    def open(self, name: str) -> None:
        self.window.files.after_keeping_work(lambda: self._document.open(load_lesson(name)))

    def _rows(self) -> list[Row]:
        book = self.book

        def bundled() -> list[Row]:
            return [
                Action(f"&{number}. {title}", partial(self.open, name))
                for number, (name, title) in enumerate(lesson_titles().items(), 1)
            ]

        def on_step() -> bool:
            return book.visit is not None

        def turning(text: str, by: int, key: str) -> Action:
            return Action(text, partial(book.turn, by), key, enabled=lambda: book.neighbour(by) is not None)

        def moving(text: str, by: int, key: str) -> Action:
            return Action(
                text,
                partial(book.move, by),
                key,
                enabled=lambda: on_step() and book.neighbour(by) is not None,
            )

        def present() -> None:
            self.presentation.leave() if self.presentation.is_on else self.presentation.enter()

        def describe() -> None:
            book.show(self._document.home)
            self.window.describe()

        return [
            Menu("&Open a Lesson", bundled),
            Action("&Present", present, ("F5", "Shift+F5"), "Full screen, in large type. Esc leaves."),
            None,
            turning("&Next Step", 1, "PgDown"),
            turning("Pre&vious Step", -1, "PgUp"),
            Action("&Back to the Step", partial(book.turn, 0), "Backspace", "As it is written.", on_step),
            Menu("&Go to", partial(step_rows, book, self._document)),
            None,
            Action("&Add This Moment as a Step…", partial(self._with_moment, self._add), "Ctrl+L"),
            Action("&Edit This Step's Text…", self._edit, "Ctrl+Shift+L", enabled=on_step),
            Action(
                "&Update This Step to This Moment", partial(self._with_moment, self._retake), enabled=on_step
            ),
            moving("Move This Step Ea&rlier", -1, "Ctrl+Shift+PgUp"),
            moving("Move This Step &Later", 1, "Ctrl+Shift+PgDown"),
            Action("&Delete This Step", book.delete, enabled=on_step),
            Action("Lesson's &Title and Notes…", describe, enabled=lambda: bool(book.steps)),
        ]

    # Making steps

    def _with_moment(self, then: Then) -> None:
        """Stop the run, and go on once it stands still."""

        def stopped() -> None:
            if self._waiting is not stopped or self._document.sheet is not sheet:
                return  # the user has asked again, or moved on
            if self.stagehand.is_ready():
                then()
            else:
                why = self.window.workspace.problem or self._playback.problem or "the run was cancelled"
                Message(self.window, "This moment can't be a step.", sentence(why)).open()

        self._document.settle()
        if self._playback.playing:
            self._playback.pause()
        sheet, self._waiting = self._document.sheet, stopped
        stopped() if self._playback.idle else self._playback.when_idle(stopped)

    def _add(self) -> None:
        moment, frame = self.stagehand.moment(), self._playback.frame
        shown = self.window.running.plots.panes[-1].key
        plot = moment.plot or (shown if shown in ("curve", "episodes") or moment.pins else None)
        if "gradients" in vars(self.window.running) and self.window.running.gradients.isVisible():
            plot = "gradients"
        remark = _HOLDS + _CONTINUED * bool(frame and frame.algorithm.config.first_values is not None)

        def keep(words: Step, plot: str | None) -> None:
            self.book.add(words, replace(moment, plot=plot))

        StepDialog(
            self.window, "Add", {"plot": plot} if plot else {}, plots_of(moment.world), keep, remark
        ).open()

    def _retake(self) -> None:
        self.book.retake(self.stagehand.moment())
        self.window.workspace.view.mention(f"Step {self.book.index + 1} now shows this moment.")

    def _edit(self) -> None:
        def keep(words: Step, plot: str | None) -> None:
            self.book.reword(words, plot)
            self.stagehand.set_plot(plot)

        if visit := self.book.visit:
            StepDialog(
                self.window, "Edit", self.book.steps[self.book.index], plots_of(visit.origin), keep
            ).open()

    # Opening and saving

    def _follow_opening(self) -> None:
        if self._checked is not self._document.home:
            self._checked = self._document.home
            if self.book.steps:
                QTimer.singleShot(0, self.centre, self._check)

    def _check(self) -> None:
        """A lesson with a bad step still opens: the other steps work, and a save keeps it as it was typed."""
        try:
            wait_for(self.window, "Reading the steps…", partial(check_steps, self._document.home.world))
        except InputError as error:
            Message(self.window, "A step of this lesson can't be shown.", sentence(error)).open()

    def _ask_about_changes(self, write: Then) -> None:
        book = self.book
        self._document.settle()
        if not (loose := book.loose_changes()):
            write()
            return

        def first(act: Then) -> None:
            try:
                act()
            except InputError as error:
                Message(self.window, "The lesson was not saved.", sentence(error)).open()
            else:
                write()

        numbers = [str(index + 1) for index in sorted({book.index_of(visit) for visit in loose})]
        acts: dict[str, Then] = {"Add as New Steps": book.add_loose_changes}
        if len(loose) == 1:
            acts = {"Add as a New Step": book.add_loose_changes}
            acts[f"Update Step {numbers[0]}"] = partial(book.update_with, loose[0])
        acts["Leave Out"] = book.leave_out_loose_changes
        Message(
            self.window,
            f"You changed the world while on step{'s' * (len(numbers) > 1)} {', '.join(numbers)}.",
            "Those changes are not part of the lesson yet. What should the file hold?",
            {answer: partial(first, act) for answer, act in acts.items()},
        ).open()

    def _follow_plot(self) -> None:
        self.scene.setCurrentWidget(
            self.gradients if self.stagehand.plot == "gradients" else self.window.stage
        )
