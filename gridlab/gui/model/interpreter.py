"""Every adjustment that the window makes to Python and to numba, each with its gain on two cores."""

import builtins
import gc
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from gridlab.collector import uncollected
from gridlab.gui.model.jobs import BackgroundThread, Cancelled, stop_threads

_LOADING = threading.Lock()
_OWNS_PROCESS = threading.Event()


def claim_process() -> None:
    """Allow what can't be undone, as freezing the collector can't. For the command, never for `show()`."""
    _OWNS_PROCESS.set()


def owns_process() -> bool:
    return _OWNS_PROCESS.is_set()


@contextmanager
def tuned_interpreter() -> Iterator[None]:
    """Tune Python for an event loop of gridlab's own, and leave it as it was."""
    interval = sys.getswitchinterval()
    sys.setswitchinterval(0.0005)  # beside a busy job, a repaint then takes 7 ms and not 14
    try:
        yield
    finally:
        stop_threads()  # one of them may have paused the collector
        sys.setswitchinterval(interval)


@contextmanager
def importing() -> Iterator[None]:
    """Keep the collector off the objects of large imports, which saves about 80 ms of the launch."""
    if owns_process():  # PySide's hook for `from __feature__` reads each module's source: 100 ms
        builtins.__import__ = getattr(builtins, "__orig_import__", builtins.__import__)
    with uncollected():
        yield
        if owns_process():
            gc.freeze()  # a full collection then holds the window for 15 ms, and not 60


def load_numba() -> None:
    with _LOADING:  # numba breaks if two threads import it at once
        _load_numba()


@cache
def _load_numba() -> None:
    with importing():
        from numba.core import event

    class CompileListener(event.Listener):  # type: ignore[misc]
        """Lets a thread say that it is compiling, and stop after the pass at hand and not seconds later."""

        def on_start(self, happening: Any) -> None:
            if isinstance(thread := threading.current_thread(), BackgroundThread):
                if thread.stopping:
                    raise Cancelled
                thread.compiling += 1

        def on_end(self, happening: Any) -> None:
            if isinstance(thread := threading.current_thread(), BackgroundThread):
                thread.compiling -= 1

    for kind in ("numba:compile", "numba:run_pass"):
        event.register(kind, CompileListener())
