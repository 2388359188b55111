"""Check My Answer: a student's table against what the window shows."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QMimeData, QPoint, QSize, Qt
from PySide6.QtGui import QFontDatabase, QHideEvent, QResizeEvent, QShortcut
from PySide6.QtWidgets import QPlainTextEdit, QSizePolicy, QWidget

from gridlab.algorithms.explanation import Explanation
from gridlab.coursework.checking.options import CHECK_OPTIONS, check_options
from gridlab.errors import InputError
from gridlab.gui.dialogs.base import Dialog, Role
from gridlab.gui.dialogs.files import ask_to_open, offered_file
from gridlab.gui.model.jobs import Job, OnProgress
from gridlab.gui.model.workspace import Workspace
from gridlab.gui.widgets.basics import described, label, scrolling, styled
from gridlab.gui.widgets.explanation_view import ExplanationView
from gridlab.gui.widgets.form import OptionForm
from gridlab.gui.widgets.guard import guarded
from gridlab.gui.widgets.menus import Action, Row
from gridlab.gui.widgets.theme import THEME
from gridlab.mdp import Cell
from gridlab.render.wording import sentence
from gridlab.runs.frame import Frame

if TYPE_CHECKING:
    from gridlab.coursework.answers import Verdict

_LONGEST_SHOWN = 50_000
"""Text longer than this would make the box slow, so it is checked without being shown."""
_MOST_MARKED = 20_000
_INVITATION = (
    "Paste values, Q-values or a policy: as numpy prints them, as a list, or as CSV. Or drop a file here."
)
_HOW = (
    "With a planner, your answer is compared with the moment that the window shows, and again whenever you "
    "step. A run that has not begun is finished first.\n\n"
    "With a learner, it is compared with what the learner should come to, so there is no need to run it."
)


def checking_rows(
    parent: QWidget, workspace: Workspace, bring_into_view: Callable[[Cell], None]
) -> list[Row]:
    dialog = cache(lambda: CheckDialog(parent, workspace, bring_into_view))
    tip = "Compare your own values, Q-values or policy with these, and find the slip."
    return [Action("Chec&k My Answer…", lambda: dialog().come_forward(), "Ctrl+K", tip)]


@guarded
class _AnswerBox(QPlainTextEdit):
    """A box that holds the answer, or stands for a file or for text that is too long to show."""

    def __init__(self, filled: Callable[[], object]) -> None:
        super().__init__()
        described(self, "Your answer", _INVITATION)
        self.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.setTabChangesFocus(True)
        self.setFixedHeight(112)
        self._filled = filled
        self._held: str | Path = ""
        self.textChanged.connect(self.let_go)
        self.let_go()

    @property
    def answer(self) -> str | Path:
        return self._held or self.toPlainText().strip("\n")

    def hold(self, answer: str | Path) -> None:
        self.clear()
        self._held = answer
        self.setPlaceholderText(
            str(answer) if isinstance(answer, Path) else f"{len(answer):,} pasted characters"
        )
        self._filled()

    def let_go(self) -> None:
        self._held = ""
        self.setPlaceholderText(_INVITATION)

    def insertFromMimeData(self, source: QMimeData) -> None:
        if path := offered_file(source):
            self.hold(path)
        elif len(text := source.text()) > _LONGEST_SHOWN:
            self.hold(text)
        else:
            self.insertPlainText(text)
            self._filled()


@guarded
class CheckDialog(Dialog):
    """A dialog that stays open beside the window. Closing it takes the marks away, and keeps the answer."""

    def __init__(
        self, parent: QWidget, workspace: Workspace, bring_into_view: Callable[[Cell], None]
    ) -> None:
        super().__init__(parent, "Check My Answer", 340)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose, False)
        self._document, self._view, self._playback = workspace.document, workspace.view, workspace.playback
        self._bring_into_view = bring_into_view
        self._job: Job[Verdict] | None = None
        self._checked: Frame | None = None
        self._answer: str | Path = ""
        self._selects = False
        self.box = _AnswerBox(self.check)
        self.form = OptionForm(CHECK_OPTIONS, 130)
        self.summary = label(role="heading", wrap=True)
        self.diagnosis, self.difference = label(wrap=True), label(wrap=True)
        self.measures = label(role="muted", wrap=True)
        self.arithmetic = ExplanationView()
        self._scroller = scrolling(self.arithmetic)
        self._scroller.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        for part in (self.box, self.form, self.summary, self.diagnosis, self.measures, self.difference):
            self.body.addWidget(part)
        self.body.addWidget(self._scroller, 1)
        described(self.add_button("Check", Role.AcceptRole), "Check", "Compare the answer (Ctrl+Enter)")
        self.add_button("Open File…", run=self._ask_for_file)
        self.add_button("Close", Role.RejectRole)
        QShortcut("Ctrl+Return", self, self.check)
        self._playback.state_changed.connect(self._follow_run)
        self._playback.frame_changed.connect(self._follow_run)
        self._document.opened.connect(self._start_afresh)
        self.form.edited.connect(self.check)
        self._start_afresh()
        self.resize(390, 610)
        self.move(parent.mapToGlobal(QPoint(max(0, parent.width() - self.width() - 8), 60)))

    def come_forward(self) -> None:
        self.show()
        self.activateWindow()
        self.box.setFocus()
        self.box.selectAll()

    def accept(self) -> None:
        self.check()

    def check(self) -> None:
        self._forget()
        try:
            self.form.read()
        except InputError as error:
            self._say("This answer can't be checked.", sentence(error), role="wrong")
            return
        self._answer, self._selects = self.box.answer, True
        if self._answer:
            self._say("Checking…")
            if self._playback.playing:
                self._playback.pause()
            self._playback.when_idle(self._begin)

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():
            self._forget()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_arithmetic()

    def _ask_for_file(self) -> None:
        kind = "Tables (*.csv *.tsv *.txt *.npy *.json)"
        ask_to_open(self.parentWidget() or self, self._document.path, "Open an Answer", kind, self.box.hold)

    def _start_afresh(self) -> None:
        """Forget the verdict, and take the options from the world's file."""
        self._forget()
        try:
            self.form.set_values(check_options(self._document.world, {}))
        except InputError as error:
            self._say("This world's answers can't be checked.", sentence(error), role="wrong")

    def _forget(self) -> None:
        if self._job:
            self._job.stop()
        self._answer, self._checked, self._view.marked = "", None, frozenset()
        self._say("", _HOW)

    def _begin(self) -> None:
        if (frame := self._playback.frame) is None:
            why = sentence(self._playback.problem or "start one")
            self._say("There is no run to compare with.", why, role="wrong")
        elif (
            self._answer
            and frame.position == 0
            and not (frame.ending or frame.spec.learns or frame.spec.tape)
        ):
            self._playback.finish()
        else:
            self._follow_run()

    def _follow_run(self) -> None:
        frame, answer, options = self._playback.frame, self._answer, self.form.values
        if not self._playback.idle and self._checked:
            self._checked, self._view.marked = None, frozenset()
        if not (answer and frame and self._playback.idle) or frame is self._checked:
            return
        if self._job:
            self._job.stop()
        self._checked = frame
        if frame.spec.tape:
            self._say(
                "The window shows your own program.", "Choose one of gridlab's algorithms to compare with."
            )
            return

        def work(progress: OnProgress) -> "Verdict":
            from gridlab.coursework.answers import check_frame

            return check_frame(frame, answer, progress, **options)

        self._job = self._playback.start_job(work, self._show, "Checking your answer", self._show)

    def _show(self, verdict: "Verdict | str") -> None:
        if self._checked is None:
            return
        if isinstance(verdict, str):
            self._say("This answer can't be read.", verdict[:600], role="wrong")
            return
        role = "right" if verdict.right else "wrong"
        self._say(
            verdict.summary, verdict.diagnosis, verdict.measures, verdict.difference, verdict.arithmetic, role
        )
        self._view.marked = frozenset(np.flatnonzero(verdict.wrong)[:_MOST_MARKED].tolist())
        if verdict.first and self._selects:
            self._view.selected = verdict.first
            self._bring_into_view(verdict.first)
        self._selects = False

    def _say(
        self,
        summary: str,
        diagnosis: str = "",
        measures: str = "",
        difference: str = "",
        arithmetic: Explanation | None = None,
        role: str = "",
    ) -> None:
        lines = {
            self.summary: summary,
            self.diagnosis: diagnosis,
            self.measures: measures,
            self.difference: difference,
        }
        for line, text in lines.items():
            line.setText(text)
            line.setVisible(bool(text))
        colours = THEME.colours
        ink = {"right": colours.series[1], "wrong": colours.danger}.get(role, colours.muted)
        self.summary.setStyleSheet(f"color: {ink}")
        styled(self.diagnosis, "" if summary else "muted")
        self.arithmetic.explanation, self.arithmetic.chosen = arithmetic or Explanation("", (), ""), None
        self.arithmetic.setAccessibleDescription(str(self.arithmetic.explanation))
        self._fit_arithmetic()

    def _fit_arithmetic(self) -> None:
        self.arithmetic.room = QSize(self.box.width(), self._scroller.height())
        self.arithmetic.lay_out()
