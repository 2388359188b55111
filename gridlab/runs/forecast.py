"""Where a run will end, found by running it, where that takes only a moment."""

from collections.abc import Callable
from dataclasses import replace
from time import thread_time

from gridlab.runs.frame import END, Frame
from gridlab.runs.history import Rows
from gridlab.runs.run import Run

_SECONDS = 0.1


def whole_history(frame: Frame, progress: Callable[[float], None]) -> Rows | None:
    """The unmeasured history of a frame's run from its start to its first ending; None if that is far off."""
    run = Run.replay(replace(frame, truth=None), progress)
    deadline = thread_time() + _SECONDS
    while not run.approach(END, _SECONDS / 10):
        progress(0)
        if thread_time() > deadline:
            return None
    return run.history
