"""Pausing Python's garbage collector."""

import gc
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_SWITCHING = threading.RLock()


@contextmanager
def uncollected() -> Iterator[None]:
    """Pause the collector for work that makes millions of objects and little garbage, as an import does."""
    with _SWITCHING:  # or a thread could find it paused by another, and pause it for good just as that ends
        enabled = gc.isenabled()
        gc.disable()
    try:
        yield
    finally:
        if enabled:
            with _SWITCHING:
                gc.enable()
