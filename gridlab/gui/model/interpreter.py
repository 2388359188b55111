"""Every adjustment that the window makes to Python and to numba, each with its gain on two cores."""

import gc
import sys
import threading
from functools import cache
from typing import Any

from gridlab.collector import uncollected
from gridlab.gui.model.jobs import BackgroundThread, Cancelled

_LOADING = threading.Lock()


def switch_threads_often() -> None:
    """Let the GUI thread wait less for the GIL. Beside a busy job, a repaint takes 7 ms and not 14."""
    sys.setswitchinterval(0.0005)


def load_numba() -> None:
    with _LOADING:  # numba breaks if two threads import it at once
        _load_numba()


@cache
def _load_numba() -> None:
    with uncollected():  # with the same for the window's imports, this saves 40 ms of the launch
        from numba.core import event

        gc.freeze()  # a full collection then holds the window for 15 ms, and not 60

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
