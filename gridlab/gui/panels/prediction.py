"""Predict, then reveal: the next update with its result hidden, a box for a guess, and the verdict on it."""

import math
import re
from decimal import Decimal
from typing import NamedTuple

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from gridlab.algorithms.explanation import Explanation, LastLine
from gridlab.algorithms.protocol import Pseudocode
from gridlab.errors import InputError
from gridlab.gui.model.workspace import Workspace
from gridlab.gui.widgets.basics import button, described, hbox, label, styled, vbox
from gridlab.gui.widgets.guard import guarded
from gridlab.mdp import MDP, Cell
from gridlab.numerals import number
from gridlab.options import Option
from gridlab.render.wording import sentence
from gridlab.runs.frame import Frame

_GUESS = Option("a guess", "Guess", "number", 0.0, "", -math.inf, math.inf)


class Question(NamedTuple):
    asked_at: Frame
    position: int
    """Where the run stands once the update is made."""
    state: int
    explanation: Explanation
    answer: LastLine
    pseudocode: Pseudocode


def next_question(frame: Frame) -> Question:
    if frame.ending and frame.ending.final:
        raise InputError("the run has ended, so there is no next update to predict")
    after = frame.algorithm.after_next_update()
    explanation = None if after.updated is None else after.explain(after.updated)
    if after.updated is None or explanation is None or explanation.last_line is None:
        raise InputError(
            f"the next step is not a backup of one {frame.mdp.noun}, so there is nothing to predict"
        )
    # A learner's later workings would give its first away.
    workings = explanation.workings[:1] if frame.spec.learns else explanation.workings
    asked = Explanation(explanation.equation, workings, "", None, explanation.last_line, explanation.choice)
    position = int(after.clock[frame.spec.units[0]])
    return Question(frame, position, after.updated, asked, explanation.last_line, after.pseudocode)


def _actions_in(text: str, mdp: MDP) -> set[str]:
    """The actions that a text names. Of names that overlap, such as 'bet' and 'bet-1', the longer counts."""
    names = "|".join(re.escape(name.lower()) for name in sorted(mdp.actions, key=len, reverse=True))
    return set(re.findall(rf"(?<![\w-])(?:{names})(?![\w-])", text.lower().replace("−", "-")))


def _last_digit(guess: str) -> float:
    """The place of a typed number's last decimal: 0.01 for 0.25 or 0,25, and 0 for a fraction."""
    if "/" in guess:
        return 0
    comma = "." if guess.count(",") == 1 and "." not in guess else ""
    exponent = Decimal(guess.replace("−", "-").replace(",", comma)).as_tuple().exponent
    return float(10.0 ** min(int(exponent), 0))


def is_right(guess: str, answer: LastLine, mdp: MDP) -> bool:
    """A number must be the answer rounded, to within 5% of it. Of tied actions, any will do."""
    if answer.value is None:
        if not (named := _actions_in(guess, mdp)):
            raise InputError(f"name an action, such as {mdp.actions[0]}")
        return answer.result == "all actions" or named <= _actions_in(answer.result, mdp)
    off = abs(_GUESS.parse(guess) - answer.value)
    last_digit = _last_digit(guess)
    return bool(off <= min(0.5 * last_digit, 0.05 * abs(answer.value)) + 1e-9 * abs(answer.value))


@guarded
class PredictionBar(QWidget):
    """Shown while a question is open, and then with the verdict until the run moves on."""

    changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._view, self._playback = workspace.view, workspace.playback
        self.question: Question | None = None
        self.revealed = False
        self._earlier_selection: Cell | None = None
        self.words = label(wrap=True)
        self.box = described(QLineEdit(), "Guess", "Your guess. Enter reveals the answer, and Esc gives up.")
        self.box.setMaxLength(40)
        self.box.returnPressed.connect(self.reveal)
        self.reveal_button = button(
            "Reveal", "Make the update, and show its arithmetic (Enter)", self.reveal, role="primary"
        )
        vbox(
            self.words,
            hbox((self.box, 1), self.reveal_button, spacing=5),
            on=self,
            margins=(14, 2, 14, 5),
            spacing=4,
        )
        self.hide()
        self._playback.frame_changed.connect(self._follow_frame)
        self._view.changed.connect(self._follow_view)

    @property
    def open_question(self) -> Question | None:
        return None if self.revealed else self.question

    def ask(self) -> None:
        if not self._playback.idle:
            self._playback.pause()
        self._playback.when_idle(self._look_ahead)

    def _look_ahead(self) -> None:
        if frame := self._playback.frame:
            self._playback.start_job(lambda progress: next_question(frame), self._pose, "Looking ahead")

    def _pose(self, question: Question) -> None:
        if not self._stands_at(question, question.asked_at.position):
            return
        self.dismiss()
        self._earlier_selection, self._view.selected = (
            self._view.selected,
            question.asked_at.mdp.cell(question.state),
        )
        self.question, self.revealed = question, False
        self.box.clear()
        example = f"An action, such as {question.asked_at.mdp.actions[0]}"
        self.box.setPlaceholderText(example if question.answer.value is None else "A number")
        self._say(f"What will {question.answer.symbol} be?", "heading")
        self._take_keys()

    def reveal(self) -> None:
        if not (question := self.open_question):
            return
        guess, answer = self.box.text().strip(), question.answer
        try:
            right = bool(guess) and is_right(guess, answer, question.asked_at.mdp)
        except InputError as error:
            self._say(sentence(str(error)), "danger")
            return
        self.revealed = True
        result = answer.result if answer.value is None else number(answer.value, 6)
        verdict = "Right: " if right else f"Not {guess}: " if guess else ""
        self._give_keys_back()
        self._say(
            f"{verdict}{answer.symbol} = {result}. Press Q for the next.",
            "danger" if guess and not right else "heading",
        )
        self._playback.seek(question.position)

    def dismiss(self) -> None:
        if question := self.question:
            self.question = None
            if self.box.hasFocus():
                self._give_keys_back()
            if self._view.selected == question.asked_at.mdp.cell(question.state):
                self._view.selected = self._earlier_selection
            self.hide()
            self.changed.emit()

    def _host(self) -> QWidget:
        """The widget that takes the guess's keys in the window: the box, or a view that magnifies it."""
        proxy = self.window().graphicsProxyWidget()
        return proxy.scene().views()[0] if proxy else self.box

    def _take_keys(self) -> None:
        self._host().setFocus()
        self.box.setFocus()

    def _give_keys_back(self) -> None:
        self._host().window().setFocus()

    def _say(self, text: str, role: str) -> None:
        styled(self.words, role).setText(text)
        self.box.setHidden(self.revealed)
        self.reveal_button.setHidden(self.revealed)
        self.show()
        self.changed.emit()

    def _stands_at(self, question: Question, position: int) -> bool:
        frame = self._playback.frame
        same_run = frame is not None and frame.algorithm.config is question.asked_at.algorithm.config
        return frame is not None and same_run and frame.position == position

    def _follow_frame(self) -> None:
        if (question := self.question) and (
            self._playback.idle or self._playback.playing or not self.revealed
        ):
            position = question.position if self.revealed else question.asked_at.position
            if not self._stands_at(question, position):
                self.dismiss()

    def _follow_view(self, name: str) -> None:
        if name == "selected":
            self.dismiss()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.dismiss()
