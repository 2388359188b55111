"""Solves x = b + Wx by iteration, for a table whose moves are so tangled that elimination would fill it in.

Such a chain mixes quickly, so GMRES needs few steps. An answer stands only if each equation holds to the
last digits of its own terms. Otherwise the elimination is made after all.
"""

from functools import cached_property

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.linalg import LinearOperator, lgmres

from gridlab.exact.elimination import Elimination
from gridlab.exact.graph import UNDERFLOW, Progress
from gridlab.mdp import Floats

_WIDEST_CUT = 500  # states
_LONGEST = 1e7  # expected steps, each of which may add the residual to the error
_RESIDUAL = 1e-14
_ROUNDS = 12


def is_tangled(weights: csr_array) -> bool:
    """Whether many states are at either end of the moves between the table's two halves."""
    moves, half = weights.tocoo(), weights.shape[0] // 2
    crossing = (moves.row < half) != (moves.col < half)
    return all(len(np.unique(ends[crossing])) > _WIDEST_CUT for ends in (moves.row, moves.col))


class KrylovSolver:
    def __init__(self, weights: csr_array, leak: Floats, progress: Progress) -> None:
        self._weights, self._leak, self._progress = weights, leak, progress
        steps = self._iterated(weights, np.ones(len(leak)))
        self._trusted = steps is not None and 0 < steps.min() <= steps.max() < _LONGEST

    def solve(self, paid: Floats, transposed: bool = False) -> Floats:
        weights = self._weights.T.tocsr() if transposed else self._weights
        found = self._iterated(weights, paid) if self._trusted else None
        return self._elimination.solve(paid, transposed) if found is None else found

    @cached_property
    def _elimination(self) -> Elimination:
        return Elimination(self._weights, self._leak, (1, len(self._leak)), self._progress)

    def _iterated(self, weights: csr_array, paid: Floats) -> Floats | None:
        """Each round solves for what the last one left of the equations that don't hold yet."""
        x = np.zeros(len(paid))
        equations = LinearOperator(weights.shape, lambda v: v - weights @ v, dtype=np.float64)
        for _ in range(_ROUNDS):
            self._progress(0)
            residual = paid + weights @ x - x
            unmet = np.abs(residual) > _RESIDUAL * (np.abs(paid) + weights @ np.abs(x)) + UNDERFLOW
            if not unmet.any():
                return x
            scale = np.abs(residual[unmet]).max()
            step, failed = lgmres(equations, np.where(unmet, residual / scale, 0), rtol=1e-9, maxiter=20)
            if failed:
                break
            x += scale * step
        return None
