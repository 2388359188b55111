"""Work off the GUI thread that says how far it is, and can be cancelled. No Qt."""

import atexit
import gc
import sys
import threading
from collections.abc import Callable
from functools import cache
from time import perf_counter
from typing import Any, NamedTuple

from gridlab.errors import InputError
from gridlab.gui.loading import without_collecting

Progress = Callable[[float], None]
COMPILING = "Compiling for this computer, only this once"
_LOADING = threading.Lock()


class Cancelled(BaseException):
    """Unwinds a task's work. It is not an Exception, so that nothing on the way catches it."""


class Wait(NamedTuple):
    """Why the user is waiting."""

    words: str
    share: float | None
    since: float


class Task(threading.Thread):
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

    def hear(self, share: float) -> None:
        self._wait = self._wait and self._wait._replace(share=share)
        if self.stopping:
            raise Cancelled

    def stop(self) -> None:
        """Returns at once. The thread ends at its next report of progress."""
        self.stopping = True


def progress(share: float) -> None:
    """The one callback for all long work. It reports to whichever task is calling."""
    if isinstance(task := threading.current_thread(), Task):
        task.hear(share)


class Job(Task):
    """One call of `function(progress)`. Make it with `Playback.start_job`, which delivers the result."""

    def __init__(self, function: Callable[[Progress], Any], words: str) -> None:
        super().__init__("gridlab job")
        self._function = function
        self.result: Any = None
        self.problem = ""
        self.announce(words)

    def run(self) -> None:
        try:
            watch_compiler()
            self.result = self._function(progress)
        except Cancelled:
            self.stopping = True
        except Exception as error:
            self.problem = explained(error)


def explained(error: Exception) -> str:
    """The words for an error. One that is not the user's also goes to the error dialog."""
    if isinstance(error, InputError):
        return str(error)
    sys.excepthook(type(error), error, error.__traceback__)
    return f"unexpected error: {error!r}"


def watch_compiler() -> None:
    """Load numba, and follow its compiler: tasks say that they are compiling, and can stop between passes."""
    with _LOADING:  # numba breaks if two threads import it at once
        _watch_compiler()


@cache
def _watch_compiler() -> None:
    with without_collecting():
        import numba.np.arraymath  # noqa: F401 (the first kernel would load it, and scipy with it)
        from numba.core import event

        gc.freeze()  # or each full collection searches the libraries, and holds the window

    class Watcher(event.Listener):  # type: ignore[misc]
        def on_start(self, happening: Any) -> None:
            if isinstance(task := threading.current_thread(), Task):
                if task.stopping:
                    raise Cancelled
                task.compiling += 1

        def on_end(self, happening: Any) -> None:
            if isinstance(task := threading.current_thread(), Task):
                task.compiling -= 1

    for kind in ("numba:compile", "numba:run_pass"):
        event.register(kind, Watcher())


@atexit.register
def _stop_tasks() -> None:
    tasks = [thread for thread in threading.enumerate() if isinstance(thread, Task)]
    for task in tasks:
        task.stop()
    for task in tasks:
        task.join()
