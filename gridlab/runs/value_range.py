"""The ends of a colour scale that holds still during a run."""

import math

import numpy as np

from gridlab.mdp import Floats
from gridlab.numerals import round_step


class ValueRange:
    def __init__(self) -> None:
        self._ends = self._true_ends = (0.0, 0.0)
        self._truth: Floats | None = None
        self._least_true = 0.0

    def covering(self, values: Floats, truth: Floats | None) -> tuple[float, float]:
        """It spans the truth, and jumps only when the values leave it or shrink to a fifth of it."""
        if truth is not None and truth is not self._truth:
            self._truth, self._true_ends, self._least_true = truth, _finite_range(truth), float(truth.min())
        true_low, true_high = self._true_ends
        (low, high), (least, most) = self._ends, self._true_ends if values is truth else _finite_range(values)
        if true_high > 1.01 * self._least_true > true_high / 2 and not 0 < most < self._least_true:
            return self._least_true, true_high  # all far from 0, as car rental's are: 0 would flatten them
        if low == high or 0 < max(most, true_high) - min(least, true_low) < (high - low) / 5:
            low, high = true_low, true_high
        margin = 0.05 * (high - low)
        if least < low - margin:
            low = -round_step(max(-least, 1e-300))
        if most > high + margin:
            high = round_step(max(most, 1e-300))
        self._ends = low, high
        return self._ends


def _finite_range(values: Floats) -> tuple[float, float]:
    low, high = float(values.min(initial=0)), float(values.max(initial=0))
    return (low, high) if math.isfinite(low - high) else _finite_range(values[np.isfinite(values)])
