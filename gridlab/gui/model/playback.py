"""Playback runs the document's world on the RunThread, and holds the latest frame.

Every method returns at once. Commands are carried out in order, so this shows a moment of another world:

    document.open(world)
    playback.go_to(Place("sweep", 3))
    playback.when_idle(arrived)

Other slow work goes through `start_job`. A test waits with `qtbot.waitUntil(lambda: playback.idle)`.
"""

from collections.abc import Callable
from time import perf_counter
from typing import Any

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtGui import QGuiApplication
from shiboken6 import isValid

from gridlab.algorithms.protocol import AlgorithmSpec
from gridlab.errors import InputError
from gridlab.gui.model.document import Document
from gridlab.gui.model.interpreter import load_numba
from gridlab.gui.model.jobs import Cancelled, Job, OnProgress, T, Wait, explained
from gridlab.gui.model.run_thread import Command, RunReport, RunThread
from gridlab.gui.model.watched_code import WatchedCode
from gridlab.mdp import Cell
from gridlab.runs.frame import END, Frame, Place

_TICK_MILLISECONDS = 16
_MOST_QUEUED = 3
_PATIENCE_SECONDS = 0.35
"""A wait is not mentioned until it has lasted this long."""


class Playback(QObject):
    frame_changed = Signal()
    state_changed = Signal()
    """`playing`, `idle`, `wait`, `problem`, `unit`, `speed` or `continuing` changed."""
    code_changed = Signal()
    job_failed = Signal(str)
    stepped = Signal()
    """The user asked the run to move, by playing, stepping, seeking or finishing."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document
        self.frame: Frame | None = None
        """The latest frame. None before a world's first, and while it can't be run."""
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
        self.code: WatchedCode | None = None
        """The program that runs in the algorithm's place. Opening any world stops it."""
        self.last_event = ""
        """What the user last ran until."""
        self._unit = ""
        self._travelling = False
        """Whether the frames are on their way to a place."""
        self._thread = RunThread()
        self._jobs: dict[Job[Any], tuple[Callable[[Any], object], Callable[[str], object]]] = {}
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
        """The unit to step and play by: the user's choice if the algorithm has it, or else the usual one."""
        units = self.frame.spec.units if self.frame else (self._unit, self._unit)
        return self._unit if self._unit in units else units[1]

    def condition(self, holds: Callable[[AlgorithmSpec], bool] = lambda spec: True) -> Callable[[], bool]:
        """For a menu row's `enabled`: that there is a run, of an algorithm for which this holds."""
        return lambda: self.frame is not None and holds(self.frame.spec)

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

    def watch(self, code: WatchedCode | None) -> None:
        """Run a program, or with None the world's algorithm. The same file returns to the same place."""
        if code or self.code:
            is_same_file = bool(code and self.code and code.path == self.code.path)
            self.code, world = code, self.document.world
            self._send(
                lambda driver: driver.load(world, code, afresh=not is_same_file),
                self.playing and is_same_file,
            )
            self._thread.interrupt()
            if not is_same_file:
                self._forget_frame()
            self.code_changed.emit()

    # Moving

    def play(self) -> None:
        self._send(lambda driver: driver.play(), playing=True)
        self.stepped.emit()

    def pause(self) -> None:
        self._send(lambda driver: driver.pause())

    def toggle(self) -> None:
        """Pause whatever is moving, or else play."""
        if self.playing or (self._travelling and self.wait):
            self.pause()
        else:
            self.play()

    def step(self, count: int = 1) -> None:
        """Step by `unit`; backward if the count is negative."""
        if not (self.wait and self._thread.backlog > _MOST_QUEUED):  # a key that is held must not pile up
            self._send(lambda driver: driver.step(count))
        self.stepped.emit()

    def go_to(self, place: Place) -> None:
        self._send(lambda driver: driver.go_to(place))

    def seek(self, position: int) -> None:
        self._send(lambda driver: driver.seek(position))
        self.stepped.emit()

    def reset(self) -> None:
        self._send(lambda driver: driver.reset())

    def finish(self) -> None:
        self.go_to(END)
        self.stepped.emit()

    def run_until(self, event: str, cell: Cell | None = None) -> None:
        """Go on to an event of `Run.until`. If it never comes, `problem` says so."""
        self.last_event = event
        if not (self.wait and self._thread.backlog > _MOST_QUEUED):
            self._send(lambda driver: driver.until(event, cell))
        self.stepped.emit()

    def by_hand(self, kind: int, cell: Cell | None = None) -> None:
        """Make one EVALUATION or IMPROVEMENT, of a cell or of all."""
        self._send(lambda driver: driver.by_hand(kind, cell))
        self.stepped.emit()

    def when_idle(self, arrived: Callable[[], object]) -> None:
        """Call this once, as soon as `idle` holds. `frame` is None then if the world can't be run."""
        self._arrivals.append(arrived)
        self._keep_ticking()

    # Other work

    def start_job(
        self,
        work: Callable[[OnProgress], T],
        done: Callable[[T], object],
        words: str = "",
        failed: Callable[[str], object] | None = None,
    ) -> Job[T]:
        """Call `work(progress)` in the background, and then `done(result)` on the GUI thread.

        An InputError's message goes to `failed`, or else to `job_failed`. A job that is cancelled calls
        neither. The transport bar shows any `words`, with the progress and a button to cancel.
        """

        def work_with_numba(progress: OnProgress) -> T:
            load_numba()
            return work(progress)

        job = Job(work_with_numba, words)
        self._jobs[job] = done, failed or self.job_failed.emit
        if self._thread.stopping:
            self.close()
        else:
            self._keep_ticking()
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
            self._thread.interrupt()

    def close(self) -> None:
        """Stop all work, without waiting for it."""
        self._timer.stop()
        for thread in (self._thread, *self._jobs):
            thread.stop()

    # Talking to the RunThread

    def _send(self, command: Command, playing: bool = False) -> None:
        if not self._thread.stopping:
            self._thread.send(command)
            self.playing, self.idle, self._travelling = playing, False, False
            self._keep_ticking()
            self.state_changed.emit()

    def _keep_ticking(self) -> None:
        if not self._timer.isActive():  # starting it again would put off the next frame
            self._timer.start()

    def _open(self) -> None:
        self.watch(None)
        world = self.document.world
        self._send(lambda driver: driver.load(world, afresh=True))
        self._thread.interrupt()
        self._forget_frame()

    def _follow_edit(self) -> None:
        world, code, continuing = self.document.world, self.code, self.continuing
        self._send(lambda driver: driver.load(world, code, continuing=continuing), self.playing)
        self._thread.interrupt(gently=True)
        if world.shape != self._shape:
            self._forget_frame()

    def _forget_frame(self) -> None:
        self._oldest, self._shape = self._thread.generation, self.document.world.shape
        self.frame, self.problem = None, ""
        self.frame_changed.emit()

    def _tick(self) -> None:
        if self._thread.stopping:
            self._timer.stop()
            return
        if self._thread.ident is None and self._window_has_shown():
            self._thread.start()
        before = self.playing, self.idle, self.wait, self.problem
        if (report := self._thread.take()) and report.generation >= self._oldest:
            self._accept(report)
        self._deliver_jobs()
        waits = [thread.wait for thread in (self._thread, *self._jobs) if not thread.stopping]
        long_waits = [each for each in waits if each and perf_counter() - each.since > _PATIENCE_SECONDS]
        self.wait = long_waits[-1] if long_waits else None
        if before != (self.playing, self.idle, self.wait, self.problem):
            self.state_changed.emit()
        while self.idle and self._arrivals:
            self._arrivals.pop(0)()
        if self.idle and not self._jobs and not self.wait:
            self._timer.stop()

    def _window_has_shown(self) -> bool:
        """Whether numba may load now without holding up the window's first frame."""
        shown = any(window.isExposed() for window in QGuiApplication.topLevelWindows())
        return shown or perf_counter() - self._made > _PATIENCE_SECONDS * 3

    def _accept(self, report: RunReport) -> None:
        if report.generation >= self._thread.generation:
            self.playing, self.idle, self._travelling = report.playing, report.idle, not report.idle
        self.frame, self.problem = report.frame, report.problem
        self.frame_changed.emit()

    def _deliver_jobs(self) -> None:
        while job := next((job for job in self._jobs if not job.is_alive()), None):
            done, failed = self._jobs.pop(job)
            if not isValid(getattr(done, "__self__", self)):  # a widget that was deleted meanwhile
                continue
            try:
                result = job.result()
            except Cancelled:
                pass
            except InputError as error:
                failed(str(error))
            except Exception as error:
                self.job_failed.emit(explained(error))
            else:
                done(result)
