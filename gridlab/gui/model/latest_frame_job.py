"""A job that is repeated for the latest frame, as often as it can be without slowing the run."""

from collections.abc import Callable
from functools import partial
from time import perf_counter
from typing import Generic

from PySide6.QtCore import QObject, QTimer

from gridlab.gui.model.jobs import Job, OnProgress, T
from gridlab.gui.model.playback import Playback
from gridlab.runs.frame import Frame

_LARGE = 20_000
"""With more states than this, work waits until the run stands still."""
_PATIENCE_SECONDS = 1.0
_STILL_SECONDS = 0.05
"""A shorter pause is only the gap between two edits of a drag."""


class LatestFrameJob(QObject, Generic[T]):
    """Calls `work(frame, progress)` for the latest frame, one job at a time. A refusal is shown as text."""

    def __init__(
        self,
        playback: Playback,
        work: Callable[[Frame, OnProgress], T],
        show: Callable[[T | str], object],
        parent: QObject,
    ) -> None:
        super().__init__(parent)
        self._playback, self._work, self._show = playback, work, show
        self._job: Job[T] | None = None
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
        self._began = perf_counter()
        self._job = playback.start_job(partial(self._work, frame), self._done, failed=self._done)

    def _done(self, result: T | str) -> None:
        self._cost = min(perf_counter() - self._began, _PATIENCE_SECONDS)
        self._show(result)
