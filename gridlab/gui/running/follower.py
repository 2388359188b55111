"""Exact work that keeps up with the run as well as it can, without slowing it."""

from collections.abc import Callable
from time import perf_counter
from typing import Generic, TypeVar

from PySide6.QtCore import QObject, QTimer

from gridlab.errors import InputError
from gridlab.gui.playback import Playback
from gridlab.gui.running.tasks import Job, Progress
from gridlab.runs.frame import Frame

Result = TypeVar("Result")

_LARGE = 20_000
"""With more states than this, it waits until the run stands still."""
_PATIENCE_SECONDS = 1.0
_STILL_SECONDS = 0.05
"""A shorter pause is only the gap between two edits of a drag."""


class Follower(QObject, Generic[Result]):
    """Calls `work(frame, progress)` for the latest frame, one job at a time. A refusal is shown as text."""

    def __init__(
        self,
        playback: Playback,
        work: Callable[[Frame, Progress], Result],
        show: Callable[[Result | str], object],
        parent: QObject,
    ) -> None:
        super().__init__(parent)
        self._playback, self._work, self._show = playback, work, show
        self._job: Job | None = None
        self._asked = self._began = self._cost = 0.0
        self._timer = QTimer(self, interval=60)
        self._timer.timeout.connect(self._poll)

    @property
    def lags(self) -> bool:
        """Whether an answer would be too late to keep up with the run."""
        frame = self._playback.frame
        return frame is None or frame.mdp.states > _LARGE

    def request(self) -> None:
        self._asked = perf_counter()
        if self._job and (self.lags or perf_counter() - self._began > _PATIENCE_SECONDS):
            self._job.stop()
        if not self._timer.isActive():
            self._timer.start()

    def drop(self) -> None:
        self._timer.stop()
        if self._job:
            self._job.stop()

    def _poll(self) -> None:
        playback, frame = self._playback, self._playback.frame
        if frame is None:
            self._timer.stop()
            return
        resting = self.lags or perf_counter() < self._began + max(0.2, 5 * self._cost)
        moving = not playback.idle or perf_counter() < self._asked + _STILL_SECONDS
        if (self._job and self._job.is_alive()) or (resting and moving):
            return
        self._timer.stop()
        self._began, work = perf_counter(), self._work

        def attempt(progress: Progress) -> Result | str:
            try:
                return work(frame, progress)
            except InputError as error:
                return str(error)

        self._job = playback.start_job(attempt, self._done)

    def _done(self, result: Result | str) -> None:
        self._cost = min(perf_counter() - self._began, _PATIENCE_SECONDS)
        self._show(result)
