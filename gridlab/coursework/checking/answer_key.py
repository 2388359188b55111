"""The right answer, and which cells of a table differ from it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gridlab.coursework.checking.backups import Backup, row_max
from gridlab.coursework.checking.options import AnswerKind
from gridlab.exact.optimum import Optimum
from gridlab.exact.solver import ExactSolver
from gridlab.formats.number_tables.policies import policy_by_state
from gridlab.formats.number_tables.reading import CellTable
from gridlab.kernels.bellman import best_table, q_table
from gridlab.mdp import ACTING, EXIT, MDP, VOID, Bools, Floats
from gridlab.runs.frame import Frame

_OWN_SHARE = 1e-5  # of the terms behind a number, which covers sums in single precision
_NOISE = 1e-13  # of the largest value: what a linear solve leaves in place of a 0
_LUCK = 0.002  # of all policies
_PATIENT = 0.9999  # above this γ, a policy can lose by going round between actions that tie


@dataclass(frozen=True, eq=False)
class AnswerKey:
    """The right values, and the Q-values and best actions that follow from them."""

    backup: Backup
    values: Floats
    """[state]"""
    source: Frame | Optimum | None = None
    """What the values are from, if that knows its own ties and policy."""
    optimal: bool = False
    """Whether the values are the optimum, which a policy must then earn."""
    tolerance: float | None = None
    """How far any number may be off, in place of the usual allowances."""
    unjudged: Bools | None = None
    """[cell]: where any answer will do."""

    @classmethod
    def of(cls, frame: Frame) -> "AnswerKey":
        """The key to a planner's moment."""
        evaluates, ending = frame.algorithm.evaluates_only, frame.ending
        backup = Backup(frame.mdp, frame.whole_policy() if evaluates else None)
        return cls(backup, frame.values, frame, optimal=not evaluates and bool(ending and ending.final))

    @property
    def mdp(self) -> MDP:
        return self.backup.mdp

    @cached_property
    def acting(self) -> Bools:
        """[cell]"""
        return np.asarray(self.mdp.model.role[: self.mdp.cells] == ACTING)

    @cached_property
    def terminal(self) -> Bools:
        """[cell]"""
        return np.asarray(~self.acting & (self.mdp.model.role[: self.mdp.cells] != VOID))

    @cached_property
    def best(self) -> Bools:
        """[cell, action]: whether the action is tied for best."""
        cells = np.arange(self.mdp.cells)
        tied = self.source.best(cells) if self.source else best_table(self.mdp, self.values, cells)
        if self.tolerance:
            q = self.numbers("q")
            tied = tied | (q >= row_max(q)[:, None] - self.tolerance)
        return tied & self.acting[:, None]

    def numbers(self, kind: AnswerKind) -> Floats:
        """[cell, 1 or action]: the right values or Q-values, with nan where any will do."""
        judged = self.acting | self.terminal
        judged = (judged if self.unjudged is None else judged & ~self.unjudged)[:, None]
        if kind == "values":
            return np.where(judged, self.values[: self.mdp.cells, None], np.nan)
        cells = np.arange(self.mdp.cells)
        return np.where(judged & self.mdp.allowed(cells), q_table(self.mdp, self.values, cells), np.nan)

    def errors(self, table: CellTable, kind: AnswerKind) -> Floats:
        """[cell, 1 or action]: each number's distance from the right one. A terminal cell may be blank."""
        given, right = table.numbers, self.numbers(kind)
        with np.errstate(invalid="ignore"):
            errors = abs(given - right)
        errors[np.isnan(given)] = np.inf
        errors[(given == right) | np.isnan(right) | (np.isnan(given) & self.terminal[:, None])] = 0
        return errors

    def margins(self, table: CellTable, kind: AnswerKind) -> Floats:
        """[cell, 1 or action]: the error that is let pass. Each cell has its own scale."""
        right, sizes = self.numbers(kind), self._sizes(kind)
        if self.tolerance is not None:
            return self.tolerance + _NOISE * sizes
        return table.precision.slack(right) + _OWN_SHARE * sizes + _NOISE * largest(right)

    def wrong(self, table: CellTable, kind: AnswerKind) -> Bools:
        """[cell]: whether a number is beyond its margin, or an action is not good enough."""
        if kind == "policy":
            return self._wrong_actions(table)
        return np.asarray((self.errors(table, kind) > self.margins(table, kind)).any(axis=1))

    def fits(self, table: CellTable, kind: AnswerKind) -> bool:
        """Whether no cell is wrong. Where one is far off, this is much quicker than `wrong`."""
        if kind != "policy" and self.tolerance is None:
            size = largest(self.values) + self._largest_reward
            if self.errors(table, kind).max() > table.precision.slack(np.array(size)) + 2 * _OWN_SHARE * size:
                return False
        return not self.wrong(table, kind).any()

    def is_guessable(self, cells: Bools) -> bool:
        """Whether a random policy would often take best actions in all of these cells."""
        return bool(self.best[cells & self.acting].mean(axis=1).prod() > _LUCK)

    def losses(self, earned: Floats) -> Floats:
        """[cell]: how far a policy's exact values fall short of these."""
        right, earned = self.values[: self.mdp.cells], earned[: self.mdp.cells]
        with np.errstate(invalid="ignore"):
            return np.where(self.acting & (earned < right), right - earned, 0)

    def takes_worse_actions(self, chances: Floats) -> Bools:
        """[cell]: whether a policy's chances are blank there, or give any to an action that is not best."""
        worse = ((chances != 0) & ~self.best) | np.isnan(chances)
        return np.asarray(worse.any(axis=1) & self.acting)

    def _wrong_actions(self, table: CellTable) -> Bools:
        """A policy takes only best actions, and earns the optimum. Before that, it may be the run's own."""
        if (chances := table.as_policy(self.mdp)) is None:
            return self.acting
        not_best = self.takes_worse_actions(chances)
        if self.optimal:
            if not_best.any() or (self.mdp.gamma <= _PATIENT and not self.tolerance):
                return not_best
            earned = ExactSolver(self.mdp).values_of(policy_by_state(chances, self.mdp))
            sizes = self._sizes("values")[:, 0]
            return self.losses(earned) > (self.tolerance or 0) + _OWN_SHARE * sizes
        own = self.source.policy(np.arange(self.mdp.cells)) if self.source else self.backup.policy
        if own is None:
            return not_best
        slack = table.precision.unit / 2 if table.precision.decimals > 0 else 0
        is_own = (abs(chances - own[: self.mdp.cells]) <= slack + _OWN_SHARE).all(axis=1)
        return min(not_best, self.acting & ~is_own, key=np.count_nonzero)

    @cached_property
    def _largest_reward(self) -> float:
        return largest(self.mdp.model.action_reward) + largest(self.mdp.model.outcome_reward)

    def _sizes(self, kind: AnswerKind) -> Floats:
        """[cell, 1 or action]: the sum behind each number with every term made positive."""
        mdp, model, cells = self.mdp, self.mdp.model, np.arange(self.mdp.cells)
        positive = model.with_rewards(abs(model.action_reward), abs(model.outcome_reward))
        values = abs(np.nan_to_num(self.values, posinf=0, neginf=0))
        sizes = q_table(replace(mdp, model=positive), values, cells).clip(min=0)  # 0 where barred
        if kind == "q":
            return sizes
        if self.backup.policy is None:
            taken = np.take_along_axis(sizes, q_table(mdp, self.values, cells).argmax(axis=1)[:, None], 1)
        else:
            taken = self.backup.values_from(sizes, cells)[:, None]
        return np.asarray(np.maximum(taken, values[cells, None]))


def exact_key(backup: Backup, progress: Callable[[float], None]) -> AnswerKey:
    """The key to the values that a right backup settles at: a policy's own, or the optimum."""
    solver = ExactSolver(backup.mdp, progress=lambda _: progress(0))
    if backup.policy is not None:
        return AnswerKey(backup, solver.values_of(backup.policy))
    return AnswerKey(backup, solver.optimum.values, solver.optimum, optimal=True)


def largest(numbers: Floats) -> float:
    """The largest size among the finite numbers."""
    return float(abs(numbers).max(initial=0, where=np.isfinite(numbers)))


def state_values(table: CellTable, backup: Backup) -> Floats:
    """[state]: the values that a table of values or Q-values gives the acting cells, and blanks 0.

    Terminal cells get what the model says they are worth.
    """
    mdp, values = backup.mdp, np.zeros(backup.mdp.states)
    exits, acting = (np.flatnonzero(mdp.model.role == role) for role in (EXIT, ACTING))
    values[exits] = backup(values, exits)
    given = table.numbers[acting]
    if given.shape[1] > 1:
        given = backup.values_from(np.where(mdp.allowed(acting), given, -np.inf), acting)[:, None]
    values[acting] = np.where(np.isnan(given), 0, given)[:, 0]
    return values


def greedy_policy(table: CellTable, kind: AnswerKind, mdp: MDP) -> Floats:
    """[state, action]: the policy that the table is, or that is greedy for it with ties split evenly."""
    if kind == "values":
        chosen = best_table(mdp, state_values(table, Backup(mdp)), np.arange(mdp.cells))
    elif kind == "policy" and (chances := table.as_policy(mdp)) is not None:
        return policy_by_state(chances, mdp)
    else:
        q = np.where(mdp.allowed()[: mdp.cells], table.numbers, np.nan)
        chosen = q == row_max(q)[:, None]
    return policy_by_state(chosen.astype(np.float64), mdp)
