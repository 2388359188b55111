"""Racing the planning methods, and summing up a run for a table."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from gridlab.runs.frame import Frame
from gridlab.runs.report import largest_error
from gridlab.runs.run import Run
from gridlab.worlds.base import BaseWorld

CONTESTANTS: dict[str, dict[str, Any]] = {
    "Policy iteration": {"algorithm": "policy-iteration"},
    "Policy iteration, 5 sweeps": {"algorithm": "policy-iteration", "evaluation_sweeps": 5},
    "Policy iteration, linear solve": {"algorithm": "policy-iteration", "exact": True},
    "Value iteration": {"algorithm": "value-iteration"},
    "Value iteration, in place": {"algorithm": "value-iteration", "order": "in-place"},
    "Value iteration, prioritized": {"algorithm": "value-iteration", "order": "prioritized"},
}


class Standing(NamedTuple):
    """A run's line in a comparison. A count that doesn't apply is None."""

    status: str
    improvements: int | None
    sweeps: int | None
    backups: int | None
    seconds: float
    error: float

    @classmethod
    def of(cls, frame: Frame) -> "Standing":
        """The frame must be of a measured run."""
        assert frame.truth is not None
        error = largest_error(frame.values, frame.truth)
        counts = [frame.algorithm.counts.get(name) for name in ("improvements", "sweeps", "backups")]
        status = frame.ending.status if frame.ending else "running"
        return cls(status, counts[0], counts[1], counts[2], frame.seconds, error)


def race(world: BaseWorld, progress: Callable[[float], None] | None = None) -> Iterator[tuple[str, Frame]]:
    """Each contestant's name and last frame. The times leave out compiling, and the optimum itself."""
    world = replace(world, run={})
    run: Run | None = None
    for index, (name, options) in enumerate(CONTESTANTS.items()):

        def report(share: float, index: int = index) -> None:
            if progress:
                progress((index + share) / len(CONTESTANTS))

        run = Run(world, measured=True, earlier=run, progress=report, **options)
        run.warm_up()
        run.finish()
        yield name, run.frame()
