"""Background work that reports its progress and can be cancelled. Each piece is a Job. No Qt."""

import atexit
import sys
import threading
from collections.abc import Callable
from time import perf_counter
from typing import Generic, NamedTuple, TypeVar

from gridlab.errors import InputError

T = TypeVar("T")
OnProgress = Callable[[float], None]
"""Hears the share of some work that is done, and raises Cancelled to end it."""
COMPILING = "Compiling for this computer, only this once"


class Cancelled(BaseException):
    """Ends a thread's work. It is not an Exception, so that nothing on the way catches it."""


class Wait(NamedTuple):
    """What the user is waiting for, how much of it is done, and since when."""

    words: str
    share: float | None
    since: float


class BackgroundThread(threading.Thread):
    """A thread that is stopped and waited for before Python exits, where it could crash the process."""

    def __init__(self, name: str) -> None:
        super().__init__(name=name, daemon=True)
        self.stopping = False
        self.compiling = 0
        self._wait: Wait | None = None

    @property
    def wait(self) -> Wait | None:
        wait = self._wait
        return wait._replace(words=COMPILING, share=None) if wait and self.compiling else wait

    def announce(self, words: str) -> None:
        """Name the work at hand, or with no words say that there is none."""
        since = self._wait.since if self._wait else perf_counter()
        self._wait = Wait(words, None, since) if words else None

    def report(self, share: float) -> None:
        self._wait = self._wait and self._wait._replace(share=share)
        if self.stopping:
            raise Cancelled

    def stop(self) -> None:
        """Ask the thread to end at its next report of progress."""
        self.stopping = True


def progress(share: float) -> None:
    """The one callback for all long work. It reports to the thread that calls it."""
    if isinstance(thread := threading.current_thread(), BackgroundThread):
        thread.report(share)


class Job(BackgroundThread, Generic[T]):
    """One call of `work(progress)`, which starts at once.

    `Playback.start_job` makes one and delivers its result later. `wait_for` makes one and waits.
    """

    def __init__(self, work: Callable[[OnProgress], T], words: str = "") -> None:
        super().__init__("gridlab job")
        self._work = work
        self._error: Exception | None = None
        self.announce(words)
        self.start()

    def run(self) -> None:
        try:
            self._result = self._work(progress)
        except Cancelled:
            self.stopping = True
        except Exception as error:
            self._error = error

    def result(self) -> T:
        """Wait for the work, and return or raise what it did. Raises Cancelled if it was stopped."""
        self.join()
        if self.stopping and isinstance(self._error, InputError | None):
            raise Cancelled
        if self._error:
            raise self._error
        return self._result


def explained(error: Exception) -> str:
    """The words for an error. One that is not the user's also goes to the error dialog."""
    if isinstance(error, InputError):
        return str(error)
    sys.excepthook(type(error), error, error.__traceback__)
    return f"unexpected error: {error!r}"


@atexit.register
def stop_threads() -> None:
    threads = [thread for thread in threading.enumerate() if isinstance(thread, BackgroundThread)]
    for thread in threads:
        thread.stop()
    for thread in threads:
        thread.join()
