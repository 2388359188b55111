"""Solves a large sparse model with γ < 1 by sweeps in place, which stop as relaxation.py's do.

Three things make the sweeps few. They go backwards, since tables mostly list their states from the start to
the end. An action that may stay where it is has its repeats summed at once. And when two sweeps in a
row change the values in the same proportions, the rest of that geometric series is added in one leap
(Aitken's method).
"""

import numpy as np

from gridlab.exact.graph import UNDERFLOW, Progress
from gridlab.kernels.jit import inline, kernel, unsigned
from gridlab.kernels.moves import action_moves
from gridlab.mdp import EXIT, Floats
from gridlab.models import SparseModel

_SLICE = 10_000_000  # moves between reports of progress
_PARALLEL = 0.9999  # the squared cosine between two sweeps' changes that earns a leap


def swept(model: SparseModel, tolerance: float, budget: int, progress: Progress) -> Floats | None:
    """Values that no backup changes by `tolerance` of its terms; None if `budget` sweeps don't find them."""
    values, changes = np.zeros((2, len(model.role)))
    sizes, sweeps = np.array([0, np.inf]), min(budget, 1 + _SLICE // len(model.successor))
    for done in range(0, budget, sweeps):
        progress(done / budget)
        if _sweep(model, values, changes, sizes, tolerance, sweeps):
            values[np.abs(values) < UNDERFLOW] = 0
            return values
    return None


@kernel
def _sweep(
    model: SparseModel, V: Floats, changes: Floats, sizes: Floats, tolerance: float, sweeps: int
) -> bool:
    """Whether the values settled. `sizes` holds Σ change² of the last sweep, and at the last leap."""
    for _ in range(sweeps):
        settled, size, overlap = True, 0.0, 0.0
        for state in range(len(V) - 1, -1, -1):
            s = unsigned(state)
            if model.role[s] <= EXIT:
                value, terms = _backup(model, V, s)
                change = value - V[s]
                settled &= abs(change) <= tolerance * abs(value) + 1e-15 * terms + 1e-10 * UNDERFLOW
                size, overlap = size + change * change, overlap + change * changes[s]
                V[s], changes[s] = value, change
        if settled:
            return True
        before, sizes[0] = sizes[0], size
        # Each leap must start from smaller changes than the last, so that leaps can't go round in a circle.
        if 0 < overlap < before and overlap**2 > _PARALLEL * size * before and size < sizes[1] / 2:
            ratio = min(overlap / before, model.gamma)
            for s in range(len(V)):
                V[s], changes[s] = V[s] + changes[s] * ratio / (1 - ratio), 0.0
            sizes[1] = size
    return False


@inline
def _backup(model: SparseModel, V: Floats, s: int) -> tuple[float, float]:
    """The most that an action is worth if it is repeated while it stays in s, and the size of its terms."""
    best, terms = -np.inf, 0.0
    for action in range(model.reward.shape[1]):
        ahead = size = stay = 0.0
        first, last = action_moves(model, s, action)
        for move in range(first, last):
            if model.successor[move] == s:
                stay += model.chance[move]
            else:
                term = model.chance[move] * V[model.successor[move]]
                ahead, size = ahead + term, size + abs(term)
        q = model.reward[s, action] + model.gamma * ahead
        if stay:
            q /= 1 - model.gamma * stay
        best, terms = (q, size) if q > best else (best, terms)
    return best, terms
