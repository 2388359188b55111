"""Runs the document's world on the worker thread, and holds the latest frame.

Every method returns at once. Commands are carried out in order, so this shows a moment of another world:

    document.open(world)
    playback.go_to(Place("sweep", 3))
    playback.when_idle(arrived)

Other slow work goes through `start_job`. A test waits with `qtbot.waitUntil(lambda: playback.idle)`.
"""

from collections.abc import Callable
from time import perf_counter
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtGui import QGuiApplication

from gridlab.gui.document import Document
from gridlab.gui.running.tasks import Job, Progress, Wait
from gridlab.gui.worker import Command, Report, Worker
from gridlab.mdp import Cell
from gridlab.runs.frame import END, Frame, Place

Result = TypeVar("Result")

_TICK_MILLISECONDS = 16
_MOST_QUEUED = 3
_PATIENCE_SECONDS = 0.35
"""A wait is not mentioned until it has lasted this long."""


class Playback(QObject):
    frame_changed = Signal()
    state_changed = Signal()
    """`playing`, `idle`, `wait`, `problem`, `unit`, `speed` or `continuing` changed."""
    job_failed = Signal(str)

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document
        self.frame: Frame | None = None
        """None before the first frame of a world, and while it can't be run."""
        self.problem = ""
        """Why the world can't be run, or the last command was refused."""
        self.wait: Wait | None = None
        self.playing = False
        self.idle = False
        """Whether `frame` is where all commands and edits so far lead, and nothing is moving."""
        self.speed: float | None = None
        """Units a second: infinite for flat out, and None for a pace that suits the run."""
        self.continuing = False
        """Whether an edit starts from the present values, instead of returning to the same step."""
        self._unit = ""
        self._travelling = False
        """Whether the frames are on their way to a place."""
        self._worker = Worker()
        self._jobs: dict[Job, Callable[[Any], object]] = {}
        self._arrivals: list[Callable[[], object]] = []
        self._shape = document.world.shape
        self._made = perf_counter()
        self._oldest = 0
        """Frames from before this generation are of another world."""
        self._timer = QTimer(self, interval=_TICK_MILLISECONDS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)
        document.opened.connect(self._open)
        document.changed.connect(self._follow_edit)
        document.run_changed.connect(self._follow_edit)
        self._open()

    @property
    def unit(self) -> str:
        """What it steps and plays by: the user's choice if the algorithm has it, or else the usual one."""
        units = self.frame.spec.units if self.frame else (self._unit, self._unit)
        return self._unit if self._unit in units else units[1]

    # Settings

    def set_unit(self, unit: str) -> None:
        self._unit = unit
        self._send(lambda driver: setattr(driver, "unit", unit), self.playing)

    def set_speed(self, speed: float | None) -> None:
        self.speed = speed
        self._send(lambda driver: driver.set_speed(speed), self.playing)

    def set_continuing(self, continuing: bool) -> None:
        self.continuing = continuing
        self.state_changed.emit()

    # Moving

    def play(self) -> None:
        self._send(lambda driver: driver.play(), playing=True)

    def pause(self) -> None:
        self._send(lambda driver: driver.pause())

    def toggle(self) -> None:
        """Pause whatever is moving, or else play."""
        self.pause() if self.playing or (self._travelling and self.wait) else self.play()

    def step(self, count: int = 1) -> None:
        """By `unit`; backward if the count is negative."""
        if not (self.wait and self._worker.backlog > _MOST_QUEUED):  # a key that is held must not pile up
            self._send(lambda driver: driver.step(count))

    def go_to(self, place: Place) -> None:
        self._send(lambda driver: driver.go_to(place))

    def seek(self, position: int) -> None:
        self._send(lambda driver: driver.seek(position))

    def reset(self) -> None:
        self._send(lambda driver: driver.reset())

    def finish(self) -> None:
        self.go_to(END)

    def by_hand(self, kind: int, cell: Cell | None = None) -> None:
        """One EVALUATION or IMPROVEMENT, of a cell or of all."""
        self._send(lambda driver: driver.by_hand(kind, cell))

    def when_idle(self, arrived: Callable[[], object]) -> None:
        """Call this once, as soon as `idle` holds. `frame` is None then if the world can't be run."""
        self._arrivals.append(arrived)
        self._timer.start()

    # Other work

    def start_job(
        self, function: Callable[[Progress], Result], done: Callable[[Result], object], words: str = ""
    ) -> Job:
        """Call `function(progress)` on a thread of its own, and then `done(result)` on the GUI thread.

        `progress(share)` raises once the job is cancelled, by `job.stop()` or by the user, and `done` is then
        never called. Nor is it after an error, whose message goes to `job_failed`. A job that has `words`
        shows them in the transport bar, with its progress and a button to cancel.
        """
        job = Job(function, words)
        if not self._worker.stopping:
            self._jobs[job] = done
            job.start()
            self._timer.start()
        return job

    @property
    def has_jobs(self) -> bool:
        return bool(self._jobs)

    def cancel(self) -> None:
        """Give up what the user is waiting for."""
        if named := [job for job in self._jobs if job.wait and not job.stopping]:
            named[-1].stop()
        else:
            self._send(lambda driver: driver.halt())
            self._worker.interrupt()

    def close(self) -> None:
        """Stop all work, without waiting for it."""
        self._timer.stop()
        for task in (self._worker, *self._jobs):
            task.stop()

    # Talking to the worker

    def _send(self, command: Command, playing: bool = False) -> None:
        if not self._worker.stopping:
            self._worker.send(command)
            self.playing, self.idle, self._travelling = playing, False, False
            if not self._timer.isActive():
                self._timer.start()
            self.state_changed.emit()

    def _open(self) -> None:
        world = self.document.world
        self._send(lambda driver: driver.load(world, afresh=True))
        self._worker.interrupt()
        self._forget_frame()

    def _follow_edit(self) -> None:
        world, continuing = self.document.world, self.continuing
        self._send(lambda driver: driver.load(world, continuing=continuing), self.playing)
        self._worker.interrupt(gently=True)
        if world.shape != self._shape:
            self._forget_frame()

    def _forget_frame(self) -> None:
        self._oldest, self._shape = self._worker.generation, self.document.world.shape
        self.frame, self.problem = None, ""
        self.frame_changed.emit()

    def _tick(self) -> None:
        if self._worker.stopping:
            self._timer.stop()
            return
        if self._worker.ident is None and self._window_has_shown():
            self._worker.start()
        before = self.playing, self.idle, self.wait, self.problem
        if (report := self._worker.take()) and report.generation >= self._oldest:
            self._accept(report)
        self._deliver_jobs()
        waits = [task.wait for task in (self._worker, *self._jobs) if not task.stopping]
        long_waits = [each for each in waits if each and perf_counter() - each.since > _PATIENCE_SECONDS]
        self.wait = long_waits[-1] if long_waits else None
        if before != (self.playing, self.idle, self.wait, self.problem):
            self.state_changed.emit()
        while self.idle and self._arrivals:
            self._arrivals.pop(0)()
        if self.idle and not self._jobs and not self.wait:
            self._timer.stop()

    def _window_has_shown(self) -> bool:
        """numba loads only then, or it would hold up the first frame."""
        shown = any(window.isExposed() for window in QGuiApplication.topLevelWindows())
        return shown or perf_counter() - self._made > _PATIENCE_SECONDS * 3

    def _accept(self, report: Report) -> None:
        if report.generation >= self._worker.generation:
            self.playing, self.idle, self._travelling = report.playing, report.idle, not report.idle
        self.frame, self.problem = report.frame, report.problem
        self.frame_changed.emit()

    def _deliver_jobs(self) -> None:
        for job in [job for job in self._jobs if not job.is_alive()]:
            done = self._jobs.pop(job, None)
            if done and job.problem:
                self.job_failed.emit(job.problem)
            elif done and not job.stopping:
                done(job.result)
