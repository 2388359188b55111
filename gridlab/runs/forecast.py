"""Where a run will end, found by running it, where that takes only a moment."""

from collections.abc import Callable
from dataclasses import replace

from gridlab.runs.frame import END, Frame
from gridlab.runs.history import Rows
from gridlab.runs.run import Run
from gridlab.runs.stopwatch import work_seconds

_SECONDS = 0.1


def whole_history(frame: Frame, progress: Callable[[float], None]) -> Rows | None:
    """The unmeasured history of a frame's run from its start to its first ending; None if that is far off."""
    run = Run.replay(replace(frame, truth=None), progress)
    deadline = work_seconds() + _SECONDS
    while not run.approach(END, _SECONDS / 10):
        progress(0)
        if work_seconds() > deadline:
            return None
    return run.history
