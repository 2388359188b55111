"""One episode on the canvas: watched as the policy plays it, or driven with the keys."""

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
_DIGIT_KEYS: dict[int, int] = {Qt.Key.Key_1 + place: place for place in range(9)}
_CHOOSING_KEYS = {*_ARROW_KEYS, *_DIGIT_KEYS, Qt.Key.Key_Return, Qt.Key.Key_Enter}
_MOST_LISTED = 6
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
        self._chosen = 0
        """Where actions are not moves: which of those on offer Enter takes."""
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._follow_policy)
        self._playback.frame_changed.connect(self._follow_frame)

    @property
    def watching(self) -> bool:
        return self._timer.isActive()

    def can_drive(self) -> bool:
        frame = self._playback.frame
        return frame is not None and action_kind(frame.world) != "amounts"

    def take(self, state: int, action: int) -> None:
        """Take an action, if the agent is being driven and stands in that state."""
        if self.driving and self.episode and not self.episode.outcome and self.episode.state == state:
            self.episode.take(action)
            self._chosen = 0
            self._show()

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
            self._chosen = 0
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

    @property
    def _has_moves(self) -> bool:
        return self.episode is not None and set(self.episode.mdp.actions) <= set(DIRECTIONS)

    def _steer(self, key: int) -> None:
        episode = self.episode
        assert episode
        offered = _offered(episode)
        if episode.outcome:
            self._begin(driving=True)
        elif self._has_moves:
            for action in offered:
                if episode.mdp.actions[action] == _ARROW_KEYS[key]:
                    self.take(episode.state, action)
        elif key in _ARROW_KEYS:
            by = 1 if _ARROW_KEYS[key] in ("right", "down") else -1
            self._chosen = (self._chosen + by) % len(offered)
            self._show()
        elif (place := _DIGIT_KEYS.get(key, self._chosen)) < len(offered):
            self.take(episode.state, offered[place])

    def _driving_hint(self, episode: Episode) -> str:
        if episode.outcome:
            return "An arrow key starts again"
        if self._has_moves:
            return "Drive with the arrow keys"
        names = [episode.mdp.action_title(action) for action in _offered(episode)]
        if len(names) <= _MOST_LISTED and not self._chosen:
            return "Press " + ", ".join(f"{place} for {name}" for place, name in enumerate(names, 1))
        return f"← and → choose, and Enter takes {names[self._chosen]}"

    def _show(self) -> None:
        episode = self.episode
        assert episode
        meant = episode.last.meant if episode.last else None
        step = (episode.trail[-2], episode.last.action) if episode.last and len(episode.trail) > 1 else None
        self._view.agent = AgentMark(episode.trail[-1], tuple(episode.trail[-_TRAIL:]), meant, step)
        hint = f"Esc {'clears it' if episode.outcome else 'stops'}."
        hint = f"{self._driving_hint(episode)}; Esc stops." if self.driving else hint
        self._view.notice = self._notice = f"{episode.describe()}. {hint}"
        if not (self.driving or episode.outcome):
            pause = 800 if action_kind(episode.world) == "names" else 450  # a diagram's agent has a way to go
            self._timer.start(max(30, round(pause / (1 + episode.steps / 25))))  # a long one gathers pace
        self.changed.emit()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not (isinstance(event, QKeyEvent) and isinstance(watched, QWidget)):
            return False
        if watched.window() is not self._window or isinstance(watched, QLineEdit):
            return False
        plain = not event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier
        keys = _ARROW_KEYS if self._has_moves else _CHOOSING_KEYS
        if not (plain and (event.key() == Qt.Key.Key_Escape or (self.driving and event.key() in keys))):
            return False
        event.accept()
        if event.type() == QEvent.Type.KeyPress:
            if event.key() in keys:
                self._steer(event.key())
            else:
                self.stop()
        return True


def _offered(episode: Episode) -> list[int]:
    offered: list[int] = np.flatnonzero(episode.mdp.allowed(np.array([episode.state]))[0]).tolist()
    return offered
