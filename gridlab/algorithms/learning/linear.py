"""Estimates that are linear in features, w · φ(s) (Sutton & Barto, 9.4). A table is the case of one feature.

Learners read either kind as `V[s]`, `Q[s]` or `Q[s, a]`, and change it with `add`.
"""

import operator
from typing import Any, NamedTuple, Protocol, cast

import numpy as np
from numba import types

from gridlab.algorithms.learning.features import Features
from gridlab.kernels.jit import compiled_as, inline, unsigned
from gridlab.mdp import Floats, States, frozen

ROUNDING = 1e-12
"""A sum below this share of its terms is only what floating point leaves of 0."""


class Linear(NamedTuple):
    w: Floats  # [weight, column]: V has one column, and Q one for each action
    phi: Features
    barred: Floats  # [observation, column]: -inf where the action is barred, and otherwise 0
    row: Floats | None  # room for one observation's columns; None for V

    def __getitem__(self, at: Any) -> Any:
        """Index it as its table. Kernels use `_entry` and `_row`, which add up in the same order."""
        s, column = at if isinstance(at, tuple) else (at, 0 if self.row is None else slice(None))
        total = self.barred[s]
        for k in range(self.phi.x.shape[1]):
            total = total + self.phi.x[s, k, None] * self.w[..., self.phi.weight[s, k], :]
        return total[..., column][()]


class Estimates(Protocol):
    """V[observation] or Q[observation, action], as an array or a Linear. So is a policy's θ."""

    def __getitem__(self, at: Any, /) -> Any: ...


def fitted(phi: Features | None, table: Floats) -> Estimates:
    """A table as it is, or with features the weights that come closest to it."""
    if phi is None:
        return table
    columns = table.reshape(len(table), -1)
    w, barred = np.zeros((phi.weights, columns.shape[1])), np.where(columns == -np.inf, -np.inf, 0)
    if columns[barred == 0].any():
        from scipy.sparse.linalg import lsqr

        matrix = phi.matrix()
        for index, column in enumerate(columns.T):
            allowed = np.flatnonzero(column > -np.inf)
            w[:, index] = lsqr(matrix[allowed], column[allowed], atol=1e-14, btol=1e-14, iter_lim=100)[0]
        w[np.abs(w) < ROUNDING * np.abs(w).max()] = 0
    return Linear(w, phi, frozen(barred), None if table.ndim == 1 else np.zeros(w.shape[1]))


def with_weights(table: Estimates, copies: Floats, observations: States) -> Floats:
    """[copy, observation, ...]: what a table would hold with each copy of its weights."""
    if isinstance(table, Linear):
        return np.asarray(table._replace(w=copies)[observations])
    return copies.take(observations, axis=1)


def _is_linear(numba_type: Any) -> bool:
    return getattr(numba_type, "instance_class", None) is Linear


@inline
def _entry(table: Linear, s: int, column: int) -> float:
    s, column = unsigned(s), unsigned(column)
    total: float = table.barred[s, column]
    for k in range(table.phi.x.shape[1]):
        total += table.phi.x[s, k] * table.w[table.phi.weight[s, k], column]
    return total


def _row(table: Any, at: int) -> Any:
    for column in range(len(table.row)):
        table.row[column] = _entry(table, at, column)
    return table.row


def _indexing(table: Any, at: Any) -> Any:
    if not _is_linear(table):
        return None
    if isinstance(at, types.BaseTuple):
        return lambda table, at: _entry(table, at[0], at[1])
    return (lambda table, at: _entry(table, at, 0)) if table[3] == types.none else _row


compiled_as(_indexing)(operator.getitem)


@compiled_as(lambda table: (lambda table: table.w) if _is_linear(table) else lambda table: table)
def weights(table: Estimates) -> Floats:
    """The numbers that are learned. A table's are its entries."""
    return table.w if isinstance(table, Linear) else cast(Floats, table)


@inline
def active(phi: Features | None) -> int:
    """How many features an observation lists."""
    if phi is None:
        return 1
    return int(phi.x.shape[1])


@inline
def feature(phi: Features | None, s: int, k: int) -> tuple[int, float]:
    """An observation's k-th feature: the weight that it meets, and its value."""
    if phi is None:
        return s, 1.0
    return int(phi.weight[s, k]), phi.x[s, k]


@inline
def _sum(before: float, step: float) -> float:
    return 0.0 if abs(before + step) < ROUNDING * abs(step) else before + step


def _add_to_v(table: Any, s: int, column: int, step: float) -> None:
    table[s] = _sum(table[s], step)


def _add_to_q(table: Any, s: int, column: int, step: float) -> None:
    table[s, column] = _sum(table[s, column], step)


def _add_to_weights(table: Any, s: int, column: int, step: float) -> None:
    s, column = unsigned(s), unsigned(column)
    for k in range(table.phi.x.shape[1]):
        row, x = table.phi.weight[s, k], table.phi.x[s, k]
        table.w[row, column] = _sum(table.w[row, column], step * x)


def _adding(table: Any, s: Any, column: Any, step: Any) -> Any:
    """The form for an array or a Linear."""
    return _add_to_weights if not hasattr(table, "ndim") else _add_to_v if table.ndim == 1 else _add_to_q


@compiled_as(_adding)
def add(table: Estimates, s: int, column: int, step: float) -> None:
    """w ← w + step × φ(s), in one column. A table's entry moves by `step`. No rounding of 0 is kept."""
    _adding(table, s, column, step)(table, s, column, step)
