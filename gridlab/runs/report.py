"""What a run answers at one moment: the algorithm's own numbers, with what the referee adds at the end."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from gridlab.algorithms.explanation import Explanation
from gridlab.algorithms.planning.arithmetic import explain_backup
from gridlab.algorithms.protocol import Algorithm
from gridlab.exact.optimum import Optimum
from gridlab.exact.values import ValueFunction
from gridlab.kernels.bellman import TIE, best_table, evenly, q_table, row_counts
from gridlab.mdp import Bools, Floats, States
from gridlab.numerals import counted

ACCURACY = 1e-6
"""Values are right when they are within this share of the largest."""


class Ending(NamedTuple):
    status: Literal["converged", "stopped", "diverged", "stuck", "finished", "failed"]
    """The last two are a user's program's."""
    reason: str
    marked: States | None = None
    """The cells that are to blame."""

    @property
    def final(self) -> bool:
        """Whether stepping can go no further. It can past `stopped`."""
        return self.status != "stopped"


@dataclass(frozen=True, eq=False)
class Report:
    algorithm: Algorithm
    values: Floats
    """[state]: the algorithm's, with ±∞ where they diverged. If it keeps none, its policy's exact ones."""
    ending: Ending | None = None
    truth: ValueFunction | None = None
    """In a final answer, what shows which of the best actions truly tie."""
    optimum: Optimum | None = None
    """In a final answer whose best actions are all truly best, what breaks ties so the agent arrives."""

    def q(self, states: States) -> Floats:
        """[state, action]: the algorithm's own, or else a look ahead to its values. -inf where barred."""
        own = self.algorithm.q(states)
        return q_table(self.algorithm.mdp, self.values, states) if own is None else own

    def best(self, states: States) -> Bools:
        """[state, action]: whether the action is tied for best."""
        if (q := self.algorithm.q(states)) is not None:
            return best_of(q)
        if self.optimum:
            return self.optimum.best(states)
        best = best_table(self.algorithm.mdp, self.values, states)
        if self.truth:
            sure = agrees(self.values, self.truth, states)
            best = np.where(sure[:, None], self.truth.best(states), best)
        return best

    def greedy(self, states: States) -> Floats:
        """[state, action]: an even split between the best actions."""
        return evenly(self.best(states))

    def policy(self, states: States) -> Floats:
        """[state, action]: the chances that the agent follows."""
        return (self.optimum or self.algorithm).policy(states)

    def whole_policy(self) -> Floats:
        return self.policy(np.arange(self.algorithm.mdp.states))

    def arrows(self, states: States) -> Floats:
        """[state, action]: the policy as it is drawn. A final answer shows all of its ties."""
        return self.greedy(states) if self.optimum else self.policy(states)

    def explain(self, state: int) -> Explanation:
        """The latest update of a state, or why the referee called its value infinite."""
        if not (self.ending and self.ending.final and np.isinf(self.values[state]) and self.truth):
            return self.algorithm.explain(state)
        mdp, one = self.algorithm.mdp, np.array([state])
        read, policy = self.values[mdp.successors(state)], None if self.optimum else self.policy(one)[0]
        return explain_backup(mdp, state, read, policy, self.values[state], "", self.best(one)[0])


def best_of(q: Floats) -> Bools:
    """[state, action]: whether a learned q is the largest. Estimates of one value can stall a hair apart."""
    top = q.max(axis=1, keepdims=True)
    return np.asarray(q >= np.minimum(top * (1 - TIE), top * (1 + TIE)))


def agrees(values: Floats, truth: ValueFunction, states: States) -> Bools:
    """[state]: whether every action that looks best under `values` is truly as good as best.

    Infinite values can't tell actions apart, so they disagree with nothing.
    """
    looks_best, is_best = best_table(truth.mdp, values, states), truth.best(states, ACCURACY)
    return np.asarray((row_counts(looks_best & ~is_best) == 0) | np.isinf(values[states]))


def distances(values: Floats, truth: Floats) -> Floats:
    """|values − truth|, which is 0 between like infinities."""
    with np.errstate(invalid="ignore"):
        return np.where(values == truth, 0.0, np.abs(values - truth))


def largest_error(values: Floats, truth: Floats) -> float:
    return float(distances(values, truth).max(initial=0))


def runaway_reason(infinities: Floats, noun: str) -> str:
    kinds = ((infinities < 0).sum(), "at a cost", "−∞"), ((infinities > 0).sum(), "and keep paying", "∞")
    return " ".join(
        f"From {counted(int(count), noun)} the episode can go on for ever {what}, so the value is {sign}."
        for count, what, sign in kinds
        if count
    )
