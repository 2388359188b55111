"""The equations x = b + Wx, where W holds a weight for each move."""

from typing import TYPE_CHECKING, NamedTuple, Protocol

import numpy as np

from gridlab.exact.graph import Progress
from gridlab.mdp import MDP, Floats
from gridlab.models import SparseModel

if TYPE_CHECKING:
    from scipy.sparse import csr_array

SMALL = 256
_MOST_VISITS = 1e5  # LAPACK subtracts, and loses a digit for each tenfold


class Solver(Protocol):
    def solve(self, paid: Floats, transposed: bool = False) -> Floats:
        """The expected total of what each state pays. Transposed: the visits, from those chances to begin."""


class Inverse(NamedTuple):
    visits: Floats

    def solve(self, paid: Floats, transposed: bool = False) -> Floats:
        return paid @ self.visits if transposed else self.visits @ paid


def is_small(mdp: MDP) -> bool:
    """Whether dense matrices are quick. They need no scipy and no kernel, so the first answer comes soon."""
    return mdp.states <= SMALL or mdp.states**2 <= mdp.model.successor.size


def solver(mdp: MDP, weights: Floats, leak: Floats, progress: Progress, invert: bool = True) -> Solver:
    """`leak` is what each state's weights lack of 1. Every state must lead to some."""
    if invert and (quick := inverse(mdp, weights, leak)):
        return quick
    from gridlab.exact.elimination import Elimination

    matrix = sparse(mdp, weights)
    del weights  # the factors will need the room
    if isinstance(mdp.model, SparseModel):
        from gridlab.exact.krylov import is_tangled, tangled_solver

        if is_tangled(matrix):
            return tangled_solver(matrix, leak, progress)
    return Elimination(matrix, leak, mdp.shape, progress)


def inverse(mdp: MDP, weights: Floats, leak: Floats) -> Inverse | None:
    """None if the matrix is large, or too near to singular."""
    if not is_small(mdp):
        return None
    matrix = -dense(mdp, weights)
    moves = matrix.any(axis=1)  # the other states, such as walls, need no elimination
    np.fill_diagonal(matrix, 0)
    np.fill_diagonal(matrix, leak - matrix.sum(axis=1))
    moving, still = np.flatnonzero(moves), np.flatnonzero(~moves)
    # Transposed and tilted, the diagonal is always the pivot. A swap of rows would blur tiny values.
    rows, tilt, visits = matrix[moving], 0.999 ** np.arange(len(moving)), np.zeros_like(matrix)
    try:
        among = (np.linalg.inv((rows[:, moving] * tilt).T) * tilt).T
    except np.linalg.LinAlgError:
        return None
    visits[still, still] = 1 / leak[still]
    visits[np.ix_(moving, moving)] = among
    visits[np.ix_(moving, still)] = among @ -rows[:, still] / leak[still]
    return Inverse(visits) if np.abs(visits).max() < _MOST_VISITS else None


def dense(mdp: MDP, weights: Floats) -> Floats:
    """[state, next state] from a weight for each move."""
    entries = mdp.model.successor + mdp.model.at_source(mdp.states * np.arange(mdp.states))
    summed = np.bincount(entries.ravel(), weights.ravel(), mdp.states**2)
    return np.asarray(summed, np.float64).reshape(mdp.states, mdp.states)


def sparse(mdp: MDP, weights: Floats) -> "csr_array":
    from scipy.sparse import csr_array

    model = mdp.model
    if isinstance(model, SparseModel):
        first = model.first[:: len(mdp.actions)].astype(np.int32)
    else:
        first = np.arange(0, weights.size + 1, weights.shape[1], dtype=np.int32)
    targets = model.successor.astype(np.int32).ravel()
    matrix = csr_array((weights.flatten(), targets, first), (mdp.states, mdp.states))
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    return matrix
