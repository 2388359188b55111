"""The panel of the present policy's exact value, outcomes and length of episode."""

import math
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from gridlab.gui.canvas.episode_player import EpisodePlayer
from gridlab.gui.model.jobs import OnProgress
from gridlab.gui.model.latest_frame_job import LatestFrameJob
from gridlab.gui.model.workspace import Workspace
from gridlab.gui.widgets.basics import button, described, hbox, label, vbox
from gridlab.gui.widgets.guard import guarded
from gridlab.gui.widgets.theme import THEME
from gridlab.mdp import GOAL, MDP, Floats
from gridlab.numerals import counted, number, told_apart
from gridlab.runs.frame import Frame

if TYPE_CHECKING:
    from gridlab.exact.episodes import Outcomes

_MOST_UNASKED = 300_000
"""With more states than this, each answer costs seconds and much memory."""


class PolicyStats(NamedTuple):
    mdp: MDP
    policy: Floats
    outcomes: "Outcomes"
    goals: dict[float, float]
    """Where goals pay differently, the chance of each reward."""
    value: float
    best: float
    exploring: str = ""
    """For an ε-greedy learner, whose greedy policy the rest is of: how it does while it explores."""

    @property
    def worth(self) -> str:
        if self.value == self.best or math.isclose(self.value, self.best, rel_tol=1e-6):
            return f"earns {number(self.value)}, the best"
        return "earns {} · best {}".format(*told_apart(self.value, self.best))

    @property
    def shares(self) -> list[tuple[float, str]]:
        """The chance of each way to end, and its role of colour."""
        goals = self.goals.values() or [self.outcomes.goal]
        return [
            *((share, "goal") for share in goals),
            (self.outcomes.hole, "wall"),
            (self.outcomes.end, "accent"),
        ]

    @property
    def chances(self) -> str:
        goal, hole, unfinished, steps, _ = self.outcomes
        goals = {f"goal paying {number(pay)}:": share for pay, share in self.goals.items()} or {"goal": goal}
        others = {
            "hole": hole,
            "ends": self.outcomes.end,
            "out of time" if self.mdp.time_limit else "never ends": unfinished,
        }
        parts = [f"{name} {percent(share)}" for name, share in goals.items() if share > 0]
        parts += [f"{name} {percent(share)}" for name, share in others.items() if share > 5e-5]
        if math.isfinite(steps):
            parts.append(f"{number(steps, 3)} {'step' if round(steps, 2) == 1 else 'steps'}")
        return " · ".join(parts)


def percent(share: float) -> str:
    """A share as a percentage that is never rounded to a certainty."""
    if 5e-5 <= share <= 1 - 5e-5 or share > 1 - 1e-9:
        return f"{number(round(100 * share, 2))}%"
    return "over 99.99%" if share > 0.5 else f"{number(100 * share, 2)}%"


@guarded
class _OutcomeBar(QWidget):
    """The outcomes' shares side by side, each with its role of colour."""

    def __init__(self) -> None:
        super().__init__()
        self.shares: list[tuple[float, str]] = []
        self.setFixedHeight(10)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, x = THEME.colours, 0.0
        with QPainter(self) as painter:
            painter.fillRect(0, 0, self.width(), 10, QColor(colours.track))
            for share, role in self.shares:
                painter.fillRect(QRectF(x, 0, share * self.width(), 10), QColor(getattr(colours, role)))
                if x:
                    painter.fillRect(QRectF(x - 1, 0, 2, 10), QColor(colours.panel))
                x += share * self.width()


class PolicyStatsPanel(QWidget):
    """One line, which unfolds to the outcomes and the buttons for episodes."""

    def __init__(self, workspace: Workspace, player: EpisodePlayer) -> None:
        super().__init__()
        self.setAccessibleName("Following this policy")
        self._playback, self._comparisons, self._player = workspace.playback, workspace.comparisons, player
        self.stats: PolicyStats | None = None
        self.heading = button("Details", "Show how its episodes end, and play some", self._fold, role="fold")
        self.worth, self.bar = label(role="muted"), _OutcomeBar()
        self.chances, self.exploring = label(role="muted", wrap=True), label(role="muted", wrap=True)
        self.worth.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.worth.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.watch = button("Watch an episode", "Watch the policy play one episode (W)", player.watch)
        self.drive = button("Drive", "Move the agent yourself with the keys (D)", player.drive)
        tip = "Plot what seeded episodes earn against the exact expectation"
        self.sample = button("", tip, self._comparisons.resample)
        for made in (self.watch, self.drive, self.sample):
            made.setStyleSheet("padding: 0 6px; min-height: 22px; font-size: 12px")
        self.ask = button(
            "Work it out", "Find this policy's exact value and chances", self._work_out, role="link"
        )
        self.details = QWidget(self, visible=False)
        buttons = hbox(self.watch, self.drive, self.sample, spacing=5)
        vbox(
            self.bar, self.chances, self.exploring, buttons, on=self.details, margins=(0, 4, 0, 4), spacing=5
        )
        header = hbox(self.heading, (self.worth, 1), self.ask, spacing=4)
        vbox(header, self.details, on=self, margins=(13, 7, 14, 7), spacing=0)
        self._job = LatestFrameJob(self._playback, self._measure, self._show, self)
        self._playback.frame_changed.connect(self._follow_frame)
        player.changed.connect(self._show_buttons)
        self._comparisons.sampled.connect(self._show_buttons)
        self._follow_frame()

    def _fold(self) -> None:
        self.details.setVisible(self.details.isHidden())
        self._show_heading()

    def _show_heading(self) -> None:
        frame = self._playback.frame
        greedy = frame is not None and frame.spec.epsilon_greedy
        arrow = "▸" if self.details.isHidden() else "▾"
        self.heading.setText(f"{arrow} {'Greedy policy' if greedy else 'This policy'}")
        self.exploring.setVisible(greedy)

    def _follow_frame(self) -> None:
        frame = self._playback.frame
        self._show_heading()
        self._show_buttons()
        self.ask.setVisible(frame is not None and frame.mdp.states > _MOST_UNASKED)
        if frame is None or self.ask.isVisibleTo(self):
            self._job.drop()
            self._show("On a world this large, it is worked out on request" if frame else "")
        else:
            self._work_out()

    def _work_out(self) -> None:
        self.ask.hide()
        self._job.request()
        if self._job.lags:
            self._show("Working it out…" if self._playback.idle else "Worked out when the run stands still")

    def _show_buttons(self) -> None:
        ready = self._playback.frame is not None
        self.watch.setText("Stop watching" if self._player.watching else "Watch an episode")
        self.drive.setText("Stop" if self._player.driving else "Drive")
        self.sample.setText(f"Run {counted(self._comparisons.episodes, 'episode')}")
        self.sample.setAccessibleName(self.sample.text())
        self.watch.setEnabled(ready)
        self.sample.setEnabled(ready)
        self.drive.setEnabled(self._player.can_drive())

    def _measure(self, frame: Frame, progress: OnProgress) -> PolicyStats:
        """The frame's statistics. This runs in a job."""
        policy, last, solver = frame.whole_policy(), self.stats, frame.solver
        explores = frame.spec.epsilon_greedy or (last and last.exploring)
        if last and last.mdp is frame.mdp and np.array_equal(last.policy, policy) and not explores:
            return last
        learned, exploring = policy, ""
        if frame.spec.epsilon_greedy:
            value, goal = solver.start_value(solver.values_of(policy)), solver.outcomes(policy).goal
            epsilon, learned = number(frame.algorithm.epsilon), frame.learned_policy()
            exploring = f"While exploring, ε = {epsilon}: earns {number(value)}"
            exploring += f" · goal {percent(goal)}" if (frame.mdp.model.role == GOAL).any() else ""
        value, best = map(solver.start_value, (solver.values_of(learned), solver.optimum.values))
        outcomes, goals = solver.outcomes(learned), solver.goal_chances(learned)
        return PolicyStats(frame.mdp, policy, outcomes, goals, value, best, exploring)

    def _show(self, result: PolicyStats | str) -> None:
        if isinstance(result, str):
            self.bar.shares, worth, chances, tip = [], "", result, ""
        else:
            self.stats, self.bar.shares, worth, chances = result, result.shares, result.worth, result.chances
            tip = (
                f"From the start, this policy's exact value is {number(result.value, 6)}, "
                f"and the best policy's is {number(result.best, 6)}."
            )
        self.exploring.setText("" if isinstance(result, str) else result.exploring)
        if (worth, chances) != (self.worth.text(), self.chances.text()):
            self.worth.setText(worth)
            self.chances.setText(chances)
            described(self.worth, worth, tip)
            described(self.chances, chances, "Exact chances and expected steps, within the time limit.")
            self.bar.update()
