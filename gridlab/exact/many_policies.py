"""The exact values of many policies, such as a learner's after each episode, in one call of a kernel."""

from functools import cached_property

import numpy as np

from gridlab.exact import linear
from gridlab.exact.evaluation import PolicyEvaluator
from gridlab.kernels.jit import inline, kernel
from gridlab.mdp import Floats

ENDING, PAID, SIZE = -3, -2, -1
"""After a row's discounted chances of each live state: what they lack of 1, its reward, and that unsigned."""


class ManyPolicies:
    def __init__(self, evaluator: PolicyEvaluator) -> None:
        self._evaluator, self._mdp = evaluator, evaluator.mdp

    def values(self, policies: Floats) -> Floats:
        """[policy, state], from [policy, state, action]. One that repeats the last is not solved again."""
        mdp = self._mdp
        is_new = np.append(True, (policies[1:] != policies[:-1]).any(axis=(1, 2)))
        new = policies[is_new]
        values = np.zeros((len(new), mdp.states))
        found = np.full((len(new), len(mdp.live)), np.nan)
        if mdp.states <= linear.SMALL:
            _evaluate(self._rows, new.take(mdp.live, axis=1), np.empty(self._rows.shape[::2]), found)
        values[:, mdp.live] = found
        for index in np.flatnonzero(np.isnan(found).any(axis=1)):
            values[index] = self._evaluator.values_of(new[index])
        return np.asarray(values[is_new.cumsum() - 1])

    @cached_property
    def _rows(self) -> Floats:
        """[live state, action, column]."""
        mdp, rows = self._mdp, []
        for chosen in np.eye(len(mdp.actions)):
            chain = self._evaluator.chain(mdp.allowed() * chosen)
            onward = mdp.gamma * linear.dense(mdp, chain.chance)
            ending = 1 - mdp.gamma + np.delete(onward, mdp.live, axis=1).sum(axis=1)
            rows.append(np.column_stack([onward[:, mdp.live], ending, chain.reward, chain.reward_size]))
        return np.stack(rows, axis=1)[mdp.live]


@kernel
def _evaluate(rows: Floats, policies: Floats, matrix: Floats, values: Floats) -> None:
    """Remove one state after another with no subtraction, as `Elimination` does. nan is left undecided."""
    for index in range(len(policies)):
        for s in range(len(matrix)):
            _fill_row(matrix[s], policies[index, s], rows[s])
            for gone in range(s):  # what goes to a removed state goes on by that state's ways out
                _add(matrix[s, gone + 1 :], matrix[s, gone], matrix[gone, gone + 1 :])
            _normalise(matrix[s, s + 1 :])
        for s in range(len(matrix) - 1, -1, -1):
            values[index, s] = matrix[s, PAID]
            for later in range(s + 1, len(matrix)):
                if matrix[s, later] > 0:
                    values[index, s] += matrix[s, later] * values[index, later]


@inline
def _fill_row(row: Floats, chances: Floats, by_action: Floats) -> None:
    for column in range(len(row)):
        row[column] = 0.0
    for action in range(len(chances)):
        _add(row, chances[action], by_action[action])


@inline
def _add(total: Floats, share: float, part: Floats) -> None:
    if share > 0:
        for column in range(len(total)):
            total[column] += share * part[column]


@inline
def _normalise(ways_out: Floats) -> None:
    """Divide by the chance of leaving. With none, the row is one round of a loop that goes on for ever."""
    leaving = 0.0
    for column in range(len(ways_out) + PAID):
        leaving += ways_out[column]
    if leaving > 0:
        for column in range(len(ways_out)):
            ways_out[column] /= leaving
    else:
        ways_out[ENDING] = 1.0
        if ways_out[SIZE] > 0:
            ways_out[PAID] *= np.inf if abs(ways_out[PAID]) > 1e-9 * ways_out[SIZE] else np.nan
