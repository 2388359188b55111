"""The inspector, which shows the arithmetic behind a cell's number."""

from dataclasses import replace

from PySide6.QtGui import QGuiApplication, QResizeEvent

from gridlab.algorithms.explanation import Explanation
from gridlab.gui.model.workspace import Workspace
from gridlab.gui.widgets.basics import Section, button, scrolling
from gridlab.gui.widgets.explanation_view import NO_PSEUDOCODE, ExplanationView
from gridlab.gui.widgets.guard import guarded
from gridlab.gui.widgets.menus import Action, Menu, Row, make_menu
from gridlab.gui.widgets.throttle import Throttle
from gridlab.mdp import MDP, VOID
from gridlab.numerals import number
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
        super().__init__("Inspector", margins=(0, 5, 0, 0), spacing=1)
        self._view, self._playback = workspace.view, workspace.playback
        self.state: int | None = None
        """The state that is explained: the selected cell's, or else the one that was just updated."""
        self._frame: Frame | None = None
        sums = "The inspector's sums, as text."
        tuples = "The cell's transitions, as Gymnasium's tuples in env.P."
        self.rows: list[Row] = [
            Action("Copy &Arithmetic", self._copy_arithmetic, tip=sums, enabled=self._has_state),
            Action("Copy &Transitions", self._copy_transitions, tip=tuples, enabled=self._has_state),
        ]
        self.copy = button("Copy ▾", "Copy the arithmetic or the transitions", role="quiet")
        self.copy.setMenu(make_menu(Menu("", self.rows), self))
        self.header.addWidget(self.copy)
        self.heading.setMinimumSize(100, 22)
        self.header.setContentsMargins(14, 0, 14, 0)
        self.arithmetic = ExplanationView()
        self.scroller = scrolling(self.arithmetic)
        self.scroller.setMinimumHeight(60)
        self.body.addWidget(self.scroller, 1)
        self._throttle = Throttle(self._refresh, 50, self)
        self._playback.frame_changed.connect(self._throttle.request)
        self._view.changed.connect(self._follow_view)
        self.arithmetic.opened_changed.connect(self._highlight_successors)
        self._refresh()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.arithmetic.room = self.scroller.size()
        self.arithmetic.lay_out()

    def _follow_view(self, name: str) -> None:
        if name in ("selected", "tool"):
            self.arithmetic.chosen = None
            self._refresh()

    def _refresh(self) -> None:
        frame, cell, arithmetic = self._playback.frame, self._view.selected, self.arithmetic
        state = None
        if frame and cell:
            state = frame.mdp.state(cell) if cell < frame.mdp.shape and cell[1] < frame.mdp.shape[1] else None
        elif frame and (state := frame.algorithm.focus) is not None:
            trail = frame.algorithm.trail
            if frame.spec.learns:  # what was updated is the cell that the agent has just left
                state = int(trail[-2]) if len(trail) > 1 else None
        self._frame, self.state = frame, state
        how = "Click" if self._view.tool == "inspect" else "Press V and click"
        arithmetic.explanation = Explanation("", (), f"{how} a cell to see its arithmetic.")
        arithmetic.remark = ""
        arithmetic.pseudocode = frame.algorithm.pseudocode if frame else NO_PSEUDOCODE
        self.heading.setText("Inspector")
        if frame and state is not None:
            self.heading.setText(f"Cell {frame.mdp.cell(state)} · state {state}")
            arithmetic.explanation, arithmetic.remark = frame.explain(state), _exact_values_text(frame, state)
        self.copy.setVisible(state is not None)
        arithmetic.setAccessibleDescription(str(arithmetic.explanation))
        arithmetic.lay_out()
        self._highlight_successors()

    def _highlight_successors(self) -> None:
        explanation = self.arithmetic.explanation
        if chosen := tuple(
            each._replace(used=True) for each in explanation.workings if each.title == self.arithmetic.chosen
        ):
            explanation = replace(explanation, workings=chosen)
        self._view.highlighted = frozenset(explanation.successors if self._view.selected else ())

    def _has_state(self) -> bool:
        return self.state is not None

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
