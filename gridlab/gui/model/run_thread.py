"""The thread that owns the Run. Commands go in, and only the latest report comes out. No Qt.

It is not a Job, because it keeps the Run between commands and reports while it works.
"""

import math
import sys
import threading
from collections import deque
from collections.abc import Callable
from time import perf_counter
from typing import TYPE_CHECKING, NamedTuple

from gridlab.gui.model.interpreter import load_numba
from gridlab.gui.model.jobs import BackgroundThread, Cancelled, explained
from gridlab.runs.frame import Frame

if TYPE_CHECKING:
    from gridlab.gui.model.run_driver import RunDriver

Command = Callable[["RunDriver"], object]

_FRAME_SECONDS = 1 / 60
_PAUSE, _PLAYING_PAUSE = 3, 1.5
"""The least time between two frames, in units of the time that one takes to make."""
_DRAG_SECONDS = 0.25
"""Edits that come closer together than this are a drag, and the work for one is finished and shown."""


class RunReport(NamedTuple):
    generation: int
    """The number of commands that had been carried out."""
    frame: Frame | None
    playing: bool
    idle: bool
    problem: str


class RunThread(BackgroundThread):
    def __init__(self) -> None:
        super().__init__("gridlab run")
        self.generation = 0
        """The number of commands that have been sent."""
        self._commands: deque[Command] = deque()
        self._slot: deque[RunReport] = deque(maxlen=1)
        self._wake = threading.Event()
        self._served = 0
        self._interrupt = (0, math.inf)
        """Work for commands before this generation is given up from this time on."""
        self._problem = ""
        self._next_frame = 0.0

    @property
    def backlog(self) -> int:
        return len(self._commands)

    def send(self, command: Command) -> None:
        self._commands.append(command)
        self.generation += 1
        self._wake.set()

    def interrupt(self, *, gently: bool = False) -> None:
        """Give up long work for all but the last command: at once, or gently when a drag is over."""
        self._interrupt = self.generation, perf_counter() + (_DRAG_SECONDS if gently else 0)

    def take(self) -> RunReport | None:
        return self._slot.pop() if self._slot else None

    def stop(self) -> None:
        super().stop()
        self._wake.set()

    def report(self, share: float) -> None:
        super().report(share)
        generation, time = self._interrupt
        if self._served < generation and perf_counter() >= time:
            raise Cancelled

    def run(self) -> None:
        self.announce("Starting")
        try:
            load_numba()
            from gridlab.gui.model.run_driver import RunDriver
        except Exception as error:
            self._slot.append(RunReport(sys.maxsize, None, False, True, explained(error)))
            return
        driver = RunDriver(self.announce)
        while not self.stopping:
            self._wake.clear()
            self._turn(driver)
            if rest := driver.rest:
                self.announce("")
                self._wake.wait(None if rest == math.inf else max(rest, _FRAME_SECONDS / 2))

    def _turn(self, driver: "RunDriver") -> None:
        for _ in range(len(self._commands)):
            self._served += 1
            self._attempt(self._commands.popleft(), driver)
            if not driver.halted:
                self._problem = ""
        if driver.rest < math.inf:
            self._attempt(type(driver).work, driver)
        # While there is work, no frame is made before the last is read, nor so often that it slows the run.
        if driver.rest or not (self._slot or perf_counter() < max(self._next_frame, driver.unseen_until)):
            began = perf_counter()
            self._attempt(self._publish, driver)
            self._next_frame = began + (_PLAYING_PAUSE if driver.playing else _PAUSE) * (
                perf_counter() - began
            )

    def _attempt(self, command: Command, driver: "RunDriver") -> None:
        try:
            command(driver)
        except Cancelled:
            pass  # the command that interrupted it is in the queue
        except Exception as error:
            self._problem = explained(error)
            driver.halt()
            if command == self._publish:
                self._slot.append(RunReport(self._served, None, False, True, self._problem))

    def _publish(self, driver: "RunDriver") -> None:
        idle = driver.rest == math.inf
        if idle or not driver.stale:
            self._slot.append(RunReport(self._served, driver.frame(), driver.playing, idle, self._problem))
