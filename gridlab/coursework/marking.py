"""Which cells of an answer differ from an algorithm's own numbers."""

from functools import cached_property
from typing import Literal

import numpy as np

from gridlab.algorithms.protocol import Algorithm
from gridlab.formats.number_tables import CellTable
from gridlab.kernels import q_table
from gridlab.mdp import ACTING, MDP, VOID, Bools, Floats

Kind = Literal["values", "q", "policy"]

# Shares of the largest number that are let pass, beyond the answer's own rounding.
_SINGLE_PRECISION = 1e-6
_STOPPING_RULE = 1e-4  # a converged answer depends a little on when its sweeps stopped


class Key:
    """The right answers at one moment of a run, by cell."""

    def __init__(self, algorithm: Algorithm) -> None:
        self.algorithm, self.mdp = algorithm, algorithm.mdp
        self._cells = np.arange(self.mdp.cells)
        role = self.mdp.model.role[: self.mdp.cells]
        self.acting: Bools = role == ACTING
        self.terminal: Bools = ~self.acting & (role != VOID)

    @cached_property
    def best(self) -> Bools:
        return self.algorithm.best(self._cells) & self.acting[:, None]

    def numbers(self, kind: Kind) -> Floats:
        """[cell, 1 or action]; nan where any answer will do."""
        if kind == "policy":
            return np.where(self.acting[:, None], self.algorithm.policy(self._cells), np.nan)
        counted = (self.acting | self.terminal)[:, None]
        if kind == "values":
            return np.where(counted, self.algorithm.values[: self.mdp.cells, None], np.nan)
        return np.where(counted & self.mdp.allowed(self._cells), self.algorithm.q(self._cells), np.nan)

    def wrong(self, table: CellTable, kind: Kind) -> Bools:
        """[cell]. A policy is right if it takes only best actions, or is the one that the run follows."""
        if kind != "policy":
            return _any_by_cell(self.differences(table.numbers, table.slack, kind))
        chances = table.as_policy(self.mdp)
        if chances is None:
            return self.acting
        not_best = _any_by_cell(((chances != 0) & ~self.best) | np.isnan(chances))
        not_own = _any_by_cell(self.differences(chances, table.slack * (table.decimals > 0), kind))
        return min(not_best & self.acting, not_own, key=np.count_nonzero)

    def differences(self, given: Floats, slack: Floats, kind: Kind) -> Bools:
        """[cell, 1 or action]. A terminal cell may be left blank."""
        right = self.numbers(kind)
        ending = self.algorithm.ending
        settled = ending and ending.final and not self.algorithm.config.options.get("theta")
        largest = abs(right).max(initial=0, where=np.isfinite(right))
        margin = slack + largest * (_STOPPING_RULE if settled else _SINGLE_PRECISION)
        with np.errstate(invalid="ignore"):
            same = (given == right) | (abs(given - right) <= margin)
        differs: Bools = ~(same | np.isnan(right) | (np.isnan(given) & self.terminal[:, None]))
        return differs


def cannot_be_optimal(table: CellTable, mdp: MDP) -> bool:
    """Whether one backup moves these values by more than rounding can. It saves solving the world."""
    values, acting = np.zeros(mdp.states), np.flatnonzero(mdp.model.role == ACTING)
    values[mdp.live] = q_table(mdp, values, mdp.live).max(axis=1)  # right for cells that pay on exit
    values[acting] = table.numbers[acting, 0]
    if not np.isfinite(values).all():
        return False
    change = abs(q_table(mdp, values, acting).max(axis=1) - values[acting]).max(initial=0)
    return bool(change > 3 * (table.slack.max() + _STOPPING_RULE * abs(values).max()))


def _any_by_cell(marks: Bools) -> Bools:
    return np.asarray(marks.any(axis=1))
