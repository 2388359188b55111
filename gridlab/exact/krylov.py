"""Solves x = b + Wx by iteration, for a table whose moves are so tangled that elimination would fill it in.

Such a chain mixes quickly, so GMRES needs few steps. An answer stands only if each equation holds to the
last digits of its own terms. Otherwise the elimination is made after all, unless it would take minutes.
"""

from functools import cached_property

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.linalg import LinearOperator, lgmres
from threadpoolctl import ThreadpoolController

from gridlab.exact.elimination import Elimination
from gridlab.exact.graph import UNDERFLOW, Progress
from gridlab.mdp import Floats

_WIDEST_CUT = 500  # states
_LONGEST = 1e7  # expected steps, each of which may add the residual to the error
_RESIDUAL = 1e-14
_ROUNDS = 12
_MIXING_STEPS = 60
_LEAST_CHANCE = 1e-200
_MOST_WORK = 3e10  # multiplications in an elimination: about ten seconds
_LIBRARIES = ThreadpoolController()


def is_tangled(weights: csr_array) -> bool:
    """Whether many states are at either end of the moves between two halves of the table, or of a half."""
    moves, states = weights.tocoo(), weights.shape[0]
    sources, targets = (ends[moves.row != moves.col].astype(np.int64) for ends in (moves.row, moves.col))
    below = np.frexp(sources ^ targets)[1] - 1
    cuts = np.maximum(sources, targets) >> below << below  # the roundest number that the move passes
    widths = [np.bincount(np.unique(cuts * states + ends) // states) for ends in (sources, targets)]
    return bool((np.minimum(*widths) > _WIDEST_CUT).any())


def tangled_solver(weights: csr_array, leak: Floats, progress: Progress) -> "KrylovSolver | AnchoredSolver":
    plain = KrylovSolver(weights, leak, progress)
    if plain.trusted:
        return plain
    anchored = AnchoredSolver(weights, leak, progress)
    return anchored if anchored.trusted else plain


class AnchoredSolver:
    """For very long episodes. It cuts them at each visit to a busy state, and then joins the pieces.

    That is Sherman and Morrison's formula. Its divisor is found as a sum of chances, so it loses no digits.
    """

    def __init__(self, weights: csr_array, leak: Floats, progress: Progress) -> None:
        visits = np.ones(len(leak))
        for _ in range(_MIXING_STEPS):
            visits += visits @ weights
        self._anchor = np.asarray(np.arange(len(leak)) == visits.argmax(), np.float64)
        self._onward, others = self._anchor @ weights, 1 - self._anchor
        stopped = csr_array(weights * others[:, None])
        stopped.eliminate_zeros()
        self._pieces = KrylovSolver(stopped, np.maximum(leak, self._anchor), progress)
        self._leak, self._others = leak, others
        self._per_visit: dict[bool, Floats] = {}

    @property
    def trusted(self) -> bool:
        return self._pieces.trusted and self._never_back > _LEAST_CHANCE

    @cached_property
    def _never_back(self) -> float:
        """The chance that an episode ends between one visit to the anchor and the next."""
        return float(self._anchor @ self._leak + self._onward @ self._pieces.solve(self._leak * self._others))

    def solve(self, paid: Floats, transposed: bool = False) -> Floats:
        into, out_of = (self._onward, self._anchor) if transposed else (self._anchor, self._onward)
        if transposed not in self._per_visit:
            self._per_visit[transposed] = self._pieces.solve(into, transposed)
        first = self._pieces.solve(paid, transposed)
        return first + self._per_visit[transposed] * float(out_of @ first) / self._never_back


class KrylovSolver:
    def __init__(self, weights: csr_array, leak: Floats, progress: Progress) -> None:
        self._weights, self._leak, self._progress = weights, leak, progress
        steps = self._iterated(weights, np.ones(len(leak)))
        self.trusted = steps is not None and 0 < steps.min() <= steps.max() < _LONGEST

    def solve(self, paid: Floats, transposed: bool = False) -> Floats:
        weights = self._weights.T.tocsr() if transposed else self._weights
        found = self._iterated(weights, paid) if self.trusted else None
        return self._elimination.solve(paid, transposed) if found is None else found

    @cached_property
    def _elimination(self) -> Elimination:
        return Elimination(self._weights, self._leak, (1, len(self._leak)), self._progress, _MOST_WORK)

    def _iterated(self, weights: csr_array, paid: Floats) -> Floats | None:
        """Each round solves for what the last one left of the equations that don't hold yet."""
        x = np.zeros(len(paid))
        equations = LinearOperator(weights.shape, lambda v: v - weights @ v, dtype=np.float64)
        for _ in range(_ROUNDS):
            self._progress(0)
            residual = paid + weights @ x - x
            allowed = _RESIDUAL * (np.abs(paid) + weights @ np.abs(x)) + UNDERFLOW
            if not (scale := np.abs(residual[np.abs(residual) > allowed]).max(initial=0)):
                return x
            # Those that only just hold are mended too, or the step's rounding would tip them over.
            mended = (np.abs(residual) > allowed / 10) & (np.abs(residual) <= scale)
            with _LIBRARIES.limit(limits=1):  # on a busy machine, BLAS's threads make it 20 times as slow
                step, failed = lgmres(
                    equations, np.where(mended, residual, 0) / scale, rtol=1e-9, atol=0, maxiter=20
                )
            if failed:
                break
            x += scale * step
        return None
