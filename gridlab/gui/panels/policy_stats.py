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
from gridlab.gui.widgets.basics import Section, button, described, hbox, label
from gridlab.gui.widgets.elided import ElidedLabel
from gridlab.gui.widgets.guard import guarded
from gridlab.gui.widgets.theme import THEME
from gridlab.mdp import MDP, Floats
from gridlab.numerals import counted, number
from gridlab.render.text import font_of, write
from gridlab.runs.frame import Frame

if TYPE_CHECKING:
    from gridlab.exact.episodes import Outcomes

_MOST_UNASKED = 300_000
"""With more states than this, each answer costs seconds and much memory."""


class PolicyStats(NamedTuple):
    mdp: MDP
    policy: Floats
    outcomes: "Outcomes"
    value: float
    best: float
    exploring: str = ""
    """For an ε-greedy learner, whose greedy policy the rest is of: how it does while it explores."""

    @property
    def loss(self) -> float:
        same = self.value == self.best or math.isclose(self.value, self.best, rel_tol=1e-6)
        return 0.0 if same else self.best - self.value

    @property
    def chances(self) -> dict[str, float]:
        never = "out of time" if self.mdp.time_limit else "never ends"
        return {"goal": self.outcomes.goal, "hole": self.outcomes.hole, never: self.outcomes.unfinished}


def percent(share: float) -> str:
    """A share as a percentage that is never rounded to a certainty."""
    if 5e-5 <= share <= 1 - 5e-5 or share > 1 - 1e-9:
        return f"{number(round(100 * share, 2))}%"
    return "over 99.99%" if share > 0.5 else f"{number(100 * share, 2)}%"


@guarded
class _OutcomeBar(QWidget):
    """A bar of the outcomes, over the same in words."""

    def __init__(self) -> None:
        super().__init__()
        self.shares: list[float] = []
        self.text = ""
        self.setFixedHeight(29)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, x = THEME.colours, 0.0
        with QPainter(self) as painter:
            painter.fillRect(0, 0, self.width(), 10, QColor(colours.track))
            for share, colour in zip(self.shares, (colours.goal, colours.wall), strict=False):
                painter.fillRect(QRectF(x, 0, share * self.width(), 10), QColor(colour))
                x += share * self.width()
            size = 12 if font_of(12).width(self.text) <= self.width() else 11
            write(painter, self.text, 21j, size, colours.muted, align=0, room=self.width())


class PolicyStatsPanel(Section):
    def __init__(self, workspace: Workspace, player: EpisodePlayer) -> None:
        super().__init__("Following this policy", margins=(14, 8, 14, 8), spacing=4)
        self._playback, self._comparisons, self._player = workspace.playback, workspace.comparisons, player
        self.stats: PolicyStats | None = None
        self.worth, self.chances = label(role="muted"), _OutcomeBar()
        self.worth.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.worth.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.watch = button("Watch an episode", "Watch the policy play one episode (W)", player.watch)
        self.drive = button("Drive", "Move the agent yourself with the arrow keys (D)", player.drive)
        tip = "Plot what seeded episodes earn against the exact expectation"
        self.sample = button("", tip, self._comparisons.resample)
        for made in (self.watch, self.drive, self.sample):
            made.setStyleSheet("padding: 0 6px; min-height: 22px; font-size: 12px")
        self.header.setStretch(0, 0)
        self.header.addWidget(self.worth, 1)
        self.ask = button(
            "Work it out", "Find this policy's exact value and chances", self._work_out, role="link"
        )
        self.header.addWidget(self.ask)
        self.exploring = ElidedLabel(role="muted")
        self.body.addWidget(self.chances)
        self.body.addWidget(self.exploring)
        self.body.addLayout(hbox(self.watch, self.drive, self.sample, spacing=5))
        self._job = LatestFrameJob(self._playback, self._measure, self._show, self)
        self._playback.frame_changed.connect(self._follow_frame)
        player.changed.connect(self._show_buttons)
        self._comparisons.sampled.connect(self._show_buttons)
        self._follow_frame()

    def _follow_frame(self) -> None:
        frame = self._playback.frame
        greedy = frame is not None and frame.spec.epsilon_greedy
        self.heading.setText("Greedy policy" if greedy else "Following this policy")
        self.exploring.setVisible(greedy)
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
            epsilon, learned = number(frame.algorithm.options["epsilon"]), frame.learned_policy()
            exploring = f"While exploring, ε = {epsilon}: value {number(value)} · goal {percent(goal)}"
        value, best = map(solver.start_value, (solver.values_of(learned), solver.optimum.values))
        return PolicyStats(frame.mdp, policy, solver.outcomes(learned), value, best, exploring)

    def _show(self, result: PolicyStats | str) -> None:
        if isinstance(result, str):
            self.chances.shares, worth, chances, tip = [], "", result, ""
        else:
            self.stats, self.chances.shares = result, list(result.chances.values())
            loss = f"loss {number(result.loss, 3)}" if result.loss else "optimal"
            worth, steps = f"value {number(result.value)} · {loss}", result.outcomes.steps
            shown = {
                name: share
                for name, share in result.chances.items()
                if share > (0 if name == "goal" else 5e-5)
            }
            parts = [f"{name} {percent(share)}" for name, share in shown.items()]
            if math.isfinite(steps):
                parts.append(f"{number(steps, 3)} {'step' if round(steps, 2) == 1 else 'steps'}")
            chances = " · ".join(parts)
            tip = (
                f"From the start, this policy's exact value is {number(result.value, 6)}, "
                f"and the optimum's is {number(result.best, 6)}. The loss is the difference."
            )
        self.exploring.setText("" if isinstance(result, str) else result.exploring)
        if (worth, chances) != (self.worth.text(), self.chances.text):
            self.worth.setText(worth)
            self.chances.text = chances
            described(self.worth, worth, tip)
            described(
                self.chances, chances, f"Exact chances and expected steps, within the time limit: {chances}"
            )
            self.chances.update()
