"""The ends of a colour scale that holds still during a run."""

import math

import numpy as np

from gridlab.mdp import Floats


class ValueRange:
    def __init__(self) -> None:
        self._ends = (0.0, 0.0)

    def covering(self, values: Floats, truth: Floats | None) -> tuple[float, float]:
        """It starts out wide enough for the truth, and if the values leave it, grows in big steps."""
        if self._ends == (0, 0) and truth is not None:
            self._ends = _finite_range(truth)
        (low, high), (least, most) = self._ends, _finite_range(values)
        margin = 0.05 * (high - low)
        if least < low - margin:
            low = -_round_up(-least)
        if most > high + margin:
            high = _round_up(most)
        self._ends = low, high
        return self._ends


def _finite_range(values: Floats) -> tuple[float, float]:
    low, high = float(values.min(initial=0)), float(values.max(initial=0))
    return (low, high) if math.isfinite(low - high) else _finite_range(values[np.isfinite(values)])


def _round_up(size: float) -> float:
    """The next of 1, 2, 5, 10, 20 and so on."""
    decade = 10.0 ** math.floor(math.log10(max(size, 1e-300)))
    return next(step * decade for step in (1, 2, 5, 10, 20) if step * decade >= size)
