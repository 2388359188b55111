"""A cell's value over a whole run, found by replaying it. The run itself records nothing for this."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gridlab.mdp import Floats
from gridlab.runs.frame import Frame

_BLOCK = 1024
"""Values are kept for this many neighbouring states, so that a small world is replayed once for all cells."""
_GROWTH = 1 + 1 / 128
"""The least ratio between the positions of two samples. It makes their number grow only by logarithm."""
_SLICE = 200_000
"""The backups or steps between two reports of progress."""


class CellHistory(NamedTuple):
    """The values of a block of states at some positions of one timeline."""

    timeline: tuple[object, object]
    block: int
    positions: Floats
    values: Floats
    """[sample, state of the block]"""

    def is_of(self, frame: Frame, state: int) -> bool:
        return frame.is_on(self.timeline) and self.block == state // _BLOCK

    def of(self, state: int) -> Floats:
        return self.values[:, state % _BLOCK]


class CellReplay:
    """Follows a run from behind. It goes on from where it stopped, so each part is replayed once."""

    def __init__(self) -> None:
        self._history: CellHistory | None = None

    def history(self, frame: Frame, state: int, progress: Callable[[float], None]) -> CellHistory:
        """The history as far as the frame's run has reached, sampled where the referee measured it."""
        if not (self._history and self._history.is_of(frame, state)):
            self._history = None  # even if beginning is cancelled
            self._history = self._begin(frame, state // _BLOCK, progress)
        known, rows, finest = self._history, frame.history, frame.spec.units[0]
        candidates = rows["position"][~np.isnan(rows["error"])]
        positions, values = list(known.positions), list(known.values)
        whole = True  # a linear solve that is cancelled leaves the algorithm halfway
        try:
            while (row := np.searchsorted(candidates, _GROWTH * positions[-1], "right")) < len(candidates):
                while self._algorithm.clock[finest] < candidates[row]:
                    if self._referee.halt(self._algorithm) == "over":
                        return known  # hand steps have changed since the frame
                    progress(self._algorithm.clock[finest] / candidates[-1])
                    whole = False
                    self._referee.advance(self._algorithm, finest, candidates[row], _SLICE, None)
                    whole = True
                values.append(self._values(known.block))
                positions.append(self._algorithm.clock[finest])
        finally:
            known = known._replace(positions=np.array(positions), values=np.array(values))
            self._history = known if whole else None
        return known

    def _begin(self, frame: Frame, block: int, progress: Callable[[float], None]) -> CellHistory:
        from gridlab.exact.solver import ExactSolver  # these load numba
        from gridlab.runs.starting import start

        timeline, config = frame.timeline, frame.algorithm.config
        config = replace(config, script=replace(config.script), progress=progress)
        solver = ExactSolver(config.mdp, frame.solver, progress)
        self._algorithm, self._referee = start(frame.spec, config, solver, measured=False)
        return CellHistory(timeline, block, np.zeros(1), self._values(block)[None])

    def _values(self, block: int) -> Floats:
        """The algorithm's own, or if it keeps none its policy's exact ones, as on the canvas."""
        if (values := self._algorithm.values) is None:
            values = self._referee.evaluate(self._algorithm.whole_policy()).values
        return values[block * _BLOCK : (block + 1) * _BLOCK].copy()
