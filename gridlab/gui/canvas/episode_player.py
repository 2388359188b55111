"""One episode on the canvas: watched as the policy plays it, or driven with the arrow keys."""

import numpy as np
from PySide6.QtCore import QCoreApplication, QEvent, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from gridlab.gui.model.workspace import Workspace
from gridlab.gui.widgets.guard import guarded
from gridlab.mdp import DIRECTIONS
from gridlab.render.grid.scene import AgentMark, action_kind
from gridlab.runs.episodes import Episode
from gridlab.runs.frame import Frame

_ARROW_KEYS: dict[int, str] = {Qt.Key[f"Key_{name.capitalize()}"]: name for name in DIRECTIONS}
_TRAIL = 200


@guarded
class EpisodePlayer(QObject):
    changed = Signal()

    def __init__(self, workspace: Workspace, window: QWidget) -> None:
        super().__init__(window)
        self._view, self._playback, self._window = workspace.view, workspace.playback, window
        self.episode: Episode | None = None
        self.driving = False
        self._frame: Frame | None = None
        self._notice = ""
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._follow_policy)
        self._playback.frame_changed.connect(self._follow_frame)

    @property
    def watching(self) -> bool:
        return self._timer.isActive()

    def can_drive(self) -> bool:
        frame = self._playback.frame
        return frame is not None and action_kind(frame.world) == "moves"

    def watch(self) -> None:
        """Start or stop watching."""
        if self.watching:
            self.stop()
        else:
            self._begin(driving=False)

    def drive(self) -> None:
        """Start or stop driving."""
        if self.driving:
            self.stop()
        else:
            self._begin(driving=True)

    def stop(self) -> None:
        if self.episode:
            self._timer.stop()
            self.episode, self._frame, self.driving, self._view.agent = None, None, False, None
            self._view.withdraw(self._notice)
            if application := QCoreApplication.instance():
                application.removeEventFilter(self)
            self.changed.emit()

    def _begin(self, *, driving: bool) -> None:
        self._timer.stop()
        if (frame := self._playback.frame) and (application := QCoreApplication.instance()):
            self._frame, self.episode, self.driving = frame, Episode(frame.world, frame.mdp), driving
            application.installEventFilter(self)  # to take the arrow keys before the menus do
            self._window.setFocus()
            self._show()

    def _follow_frame(self) -> None:
        frame = self._playback.frame
        if self.episode and (frame is None or frame.mdp is not self.episode.mdp or self.episode.outcome):
            self.stop()
        elif self.episode:
            self._frame = frame

    def _follow_policy(self) -> None:
        if self.episode and self._frame:
            self.episode.follow(self._frame.learned_policy(np.array([self.episode.state]))[0])
            self._show()

    def _steer(self, direction: str) -> None:
        if self.episode and self.episode.outcome:
            self._begin(driving=True)
        elif self.episode and direction in self.episode.mdp.actions:
            self.episode.take(self.episode.mdp.actions.index(direction))
            self._show()

    def _show(self) -> None:
        episode = self.episode
        assert episode
        meant = episode.last.meant if episode.last else None
        self._view.agent = AgentMark(episode.trail[-1], tuple(episode.trail[-_TRAIL:]), meant)
        keys = "An arrow key starts again" if episode.outcome else "Drive with the arrow keys"
        hint = (
            f"{keys}; Esc stops." if self.driving else f"Esc {'clears it' if episode.outcome else 'stops'}."
        )
        self._view.notice = self._notice = f"{episode.describe()}. {hint}"
        if not (self.driving or episode.outcome):
            self._timer.start(max(30, round(450 / (1 + episode.steps / 25))))  # a long one gathers pace
        self.changed.emit()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not (isinstance(event, QKeyEvent) and isinstance(watched, QWidget)):
            return False
        if watched.window() is not self._window or isinstance(watched, QLineEdit):
            return False
        plain = not event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier
        if not (
            plain and (event.key() == Qt.Key.Key_Escape or (self.driving and event.key() in _ARROW_KEYS))
        ):
            return False
        event.accept()
        if event.type() == QEvent.Type.KeyPress:
            if event.key() in _ARROW_KEYS:
                self._steer(_ARROW_KEYS[event.key()])
            else:
                self.stop()
        return True
