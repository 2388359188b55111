"""Adjustments to Python and numba that keep the window responsive."""

import gc
import threading
from functools import cache
from typing import Any

from gridlab.collector import uncollected
from gridlab.gui.model.jobs import BackgroundThread, Cancelled

_LOADING = threading.Lock()


def load_numba() -> None:
    """Load numba, and follow its compiler: threads say when they compile, and can stop between passes."""
    with _LOADING:  # numba breaks if two threads import it at once
        _load_numba()


@cache
def _load_numba() -> None:
    with uncollected():
        import numba.np.arraymath  # noqa: F401 (the first kernel would load it, and scipy with it)
        from numba.core import event

        gc.freeze()  # or each full collection searches the libraries, and holds the window

    class Watcher(event.Listener):  # type: ignore[misc]
        def on_start(self, happening: Any) -> None:
            if isinstance(thread := threading.current_thread(), BackgroundThread):
                if thread.stopping:
                    raise Cancelled
                thread.compiling += 1

        def on_end(self, happening: Any) -> None:
            if isinstance(thread := threading.current_thread(), BackgroundThread):
                thread.compiling -= 1

    for kind in ("numba:compile", "numba:run_pass"):
        event.register(kind, Watcher())
