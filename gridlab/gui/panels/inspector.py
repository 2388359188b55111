"""The inspector, which shows the arithmetic behind a cell's number."""

from dataclasses import replace

from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QGuiApplication

from gridlab.algorithms.explanation import Explanation
from gridlab.gui.model.workspace import Workspace
from gridlab.gui.panels.prediction import PredictionBar
from gridlab.gui.widgets.basics import Section, button, scrolling
from gridlab.gui.widgets.explanation_view import ExplanationView
from gridlab.gui.widgets.guard import guarded
from gridlab.gui.widgets.menus import Action, Menu, Row, make_menu
from gridlab.gui.widgets.throttle import Throttle
from gridlab.mdp import MDP, VOID
from gridlab.numerals import number
from gridlab.render.explanation_layout import NO_PSEUDOCODE
from gridlab.render.wording import state_heading
from gridlab.runs.frame import Frame


def transitions_text(mdp: MDP, state: int) -> str:
    """A state's transitions, as Python prints Gymnasium's `env.P[state]`."""
    allowed = mdp.allowed(slice(state, state + 1))[0]
    lines = [
        f"    {action}: {[tuple(way) for way in mdp.transitions(state, action)]},  # {name}"
        for action, name in enumerate(mdp.actions)
        if allowed[action]
    ]
    return "\n".join(["{", *lines, "}"])


@guarded
class Inspector(Section):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__("Inspector", margins=(0, 6, 0, 0), spacing=2)
        self._document, self._view, self._playback = workspace.document, workspace.view, workspace.playback
        self.state: int | None = None
        """The state that is explained: the selected cell's, or else the one that was just updated."""
        self._frame: Frame | None = None
        self._shows_arithmetic = self._shows_pseudocode = True
        sums = "The inspector's sums, as text."
        tuples = "The state's transitions, as Gymnasium's tuples in env.P."
        copying: list[Row] = [
            Action("Copy &Arithmetic", self._copy_arithmetic, tip=sums, enabled=self._has_state),
            Action("Copy &Transitions", self._copy_transitions, tip=tuples, enabled=self._has_state),
        ]
        self.prediction = PredictionBar(workspace)
        guess, steps = (
            "Guess the next update's result, and then see its arithmetic",
            self._playback.condition(lambda spec: spec.takes_steps),
        )
        self.rows: list[Row] = [
            Action("&Predict the Next Update", self._ask_to_predict, "Q", f"{guess}.", steps),
            *copying,
        ]
        self.predict = button("Predict", f"{guess} (Q)", self.prediction.ask, role="link")
        self.copy = button("Copy ▾", "Copy the arithmetic or the transitions", role="quiet")
        self.copy.setMenu(make_menu(Menu("", copying), self))
        self.header.addWidget(self.predict)
        self.header.addWidget(self.copy)
        self.header.setSpacing(8)
        self.heading.setMinimumSize(100, 22)
        self.header.setContentsMargins(14, 0, 14, 0)
        self.arithmetic = ExplanationView()
        self.scroller = scrolling(self.arithmetic)
        self.scroller.setMinimumHeight(60)
        self.scroller.installEventFilter(self)
        self.body.addWidget(self.prediction)
        self.body.addWidget(self.scroller, 1)
        self._throttle = Throttle(self._refresh, 50, self)
        self._playback.frame_changed.connect(self._throttle.request)
        self.prediction.changed.connect(self._refresh)
        self._view.changed.connect(self._follow_view)
        self.arithmetic.opened_changed.connect(self._highlight_successors)
        self._refresh()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self.arithmetic.room = self.scroller.size()
            self.arithmetic.lay_out()
        return False

    def show_parts(self, *, arithmetic: bool, pseudocode: bool) -> None:
        self._shows_arithmetic, self._shows_pseudocode = arithmetic, pseudocode
        self.heading.setVisible(arithmetic)
        self._refresh()

    def _ask_to_predict(self) -> None:
        if self._view.view == "layout":
            self._view.view = "values"
        self._view.predicting = True
        if self._view.predicting:
            self._view.predicting = False
            self._view.mention("Show the inspector to predict an update.")

    def _follow_view(self, name: str) -> None:
        if name == "predicting" and self._view.predicting and self.predict.isVisible():
            self._view.predicting = False
            self.prediction.ask()
        if name in ("selected", "tool"):
            self.arithmetic.chosen, self.arithmetic.unfolded = None, False
            self._refresh()

    def _refresh(self) -> None:
        frame, cell, arithmetic = self._playback.frame, self._view.selected, self.arithmetic
        state = None
        if frame and cell:
            state = frame.mdp.state(cell) if frame.world.holds(cell) else None
        elif frame and (frame.algorithm.focus is not None or self._playback.unit == frame.spec.units[0]):
            state = frame.algorithm.updated
        self._frame, self.state = frame, state
        noun = self._document.world.state_noun
        how = "Click" if self._view.tool == "inspect" else "Press V and click"
        arithmetic.explanation = Explanation("", (), f"{how} a {noun} to see its arithmetic.")
        arithmetic.remark = ""
        arithmetic.pseudocode = frame.algorithm.pseudocode if frame else NO_PSEUDOCODE
        self.heading.setText("Inspector")
        if frame and state is not None:
            self.heading.setText(
                state_heading(frame.mdp, state) + ("" if frame.mdp.names else f" · state {state}")
            )
            arithmetic.explanation, arithmetic.remark = frame.explain(state), _exact_values_text(frame, state)
        if question := self.prediction.open_question:
            arithmetic.explanation, arithmetic.pseudocode = question.explanation, question.pseudocode
            arithmetic.remark = ""
        if not self._shows_arithmetic:
            arithmetic.explanation, arithmetic.remark = Explanation("", (), ""), ""
        if not self._shows_pseudocode:
            arithmetic.pseudocode = NO_PSEUDOCODE
        arithmetic.masked = question is not None
        self.copy.setVisible(self._has_state())
        self.predict.setVisible(frame is not None and frame.spec.takes_steps and self._shows_arithmetic)
        arithmetic.setAccessibleDescription("" if question else str(arithmetic.explanation))
        arithmetic.lay_out()
        self._highlight_successors()

    def _highlight_successors(self) -> None:
        explanation = self.arithmetic.explanation
        if self.arithmetic.masked:  # which actions won is part of the answer
            explanation = replace(
                explanation, workings=tuple(each._replace(used=True) for each in explanation.workings)
            )
        if chosen := tuple(
            each._replace(used=True) for each in explanation.workings if each.title == self.arithmetic.chosen
        ):
            explanation = replace(explanation, workings=chosen)
        self._view.highlighted = frozenset(explanation.successors if self._view.selected else ())

    def _has_state(self) -> bool:
        return self.state is not None and not self.arithmetic.masked

    def _copy_arithmetic(self) -> None:
        lines = self.heading.text(), str(self.arithmetic.explanation), self.arithmetic.remark
        QGuiApplication.clipboard().setText("\n".join(filter(None, lines)))

    def _copy_transitions(self) -> None:
        if self._frame and self.state is not None:
            QGuiApplication.clipboard().setText(transitions_text(self._frame.mdp, self.state))


def _exact_values_text(frame: Frame, state: int) -> str:
    if frame.truth is None or frame.optimum is None or frame.mdp.model.role[state] == VOID:
        return ""
    optimum = f"optimum {number(frame.optimum.values[state])}"
    return f"exact {number(frame.truth[state])} · {optimum}" if frame.algorithm.evaluates_only else optimum
