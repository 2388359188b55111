"""Means over seeds and their standard errors, in memory that doesn't grow with the seeds."""

from typing import NamedTuple

import numpy as np

from gridlab.mdp import Floats


class Estimate(NamedTuple):
    """One measure of one setting: means over the seeds, each with its standard error."""

    curve: Floats
    mean: float
    last: float
    curve_se: Floats
    mean_se: float
    last_se: float


class Averages:
    """Sums of rows, each of which is one seed's curve, its mean and its last value.

    Rows are added one by one in the order of their seeds, so how they are grouped changes no bit. They are
    summed as distances from the first row, which keeps the digits of a small spread.
    """

    def __init__(self) -> None:
        self.count = 0

    def add(self, rows: Floats) -> None:
        if not self.count:
            self._origin = np.nan_to_num(rows[0], posinf=0, neginf=0)
            self._sums = np.zeros((2, rows.shape[1]))
        terms = np.empty((len(rows) + 1, *self._sums.shape))
        with np.errstate(all="ignore"):
            terms[0] = self._sums
            np.square(np.subtract(rows, self._origin, out=terms[1:, 0]), out=terms[1:, 1])
            self._sums = terms.sum(axis=0)
        self.count += len(rows)

    def estimate(self, points: int, is_random: bool) -> Estimate:
        """With the curve's first `points`. One random run has no standard error, which is then nan."""
        (total, squares), count = self._sums, self.count
        with np.errstate(all="ignore"):
            mean = self._origin + total / count
            error = np.sqrt(np.maximum(squares - total**2 / count, 0) / (count * (count - 1)))
        if not is_random:
            error = np.where(np.isnan(mean), np.nan, 0.0)
        return Estimate(
            mean[:points],
            float(mean[-2]),
            float(mean[-1]),
            error[:points],
            float(error[-2]),
            float(error[-1]),
        )
