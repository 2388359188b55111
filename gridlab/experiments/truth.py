"""The exact measures of an algorithm at one moment."""

from functools import cached_property

import numpy as np

from gridlab.exact.episodes import Outcomes
from gridlab.exact.objectives import objective_of
from gridlab.exact.values import ValueFunction
from gridlab.mdp import ACTING, MDP, Floats
from gridlab.runs.referee import AnyReferee
from gridlab.runs.report import Report, distances


def errors_of(name: str, mdp: MDP, values: Floats, truth: Floats) -> Floats:
    """'rms' or 'error' over the states that act, of values [..., state] beside a truth that fits them."""
    acting = np.flatnonzero(mdp.model.role == ACTING)
    gaps = distances(values.take(acting, axis=-1), truth.take(acting, axis=-1))
    with np.errstate(over="ignore"):
        squares = np.square(gaps).sum(axis=-1) / max(len(acting), 1)
    return np.asarray(np.sqrt(squares) if name == "rms" else gaps.max(axis=-1, initial=0))


class Scorer:
    """Scores the moments of one run. A policy that has not changed since the last is not solved again."""

    def __init__(self, referee: AnyReferee) -> None:
        self._referee, self._mdp = referee, referee.mdp
        self._latest: dict[bool, _Policy] = {}

    def score(self, name: str, report: Report) -> float:
        algorithm, spec = report.algorithm, self._referee.spec
        match name:
            case "rms" | "error":
                return float(errors_of(name, self._mdp, report.values, self._referee.truth(algorithm).values))
            case "reward":
                return self._policy(report).outcomes.reward
            case "steps":
                return self._policy(report).outcomes.steps
            case "objective":
                policy, kind = self._policy(report, spec.epsilon_greedy), algorithm.options.get("objective")
                return objective_of(policy.solver, kind or "start-value", policy.chances, policy.exact.values)
            case _:
                policy = self._policy(report, greedy=name == "greedy_value")
                return policy.solver.start_value(policy.exact.values)

    def _policy(self, report: Report, greedy: bool = False) -> "_Policy":
        chances = report.greedy(np.arange(self._mdp.states)) if greedy else report.whole_policy()
        if greedy not in self._latest or not np.array_equal(self._latest[greedy].chances, chances):
            self._latest[greedy] = _Policy(self._referee, chances)
        return self._latest[greedy]


class _Policy:
    def __init__(self, referee: AnyReferee, chances: Floats) -> None:
        self._referee, self.solver, self.chances = referee, referee.solver, chances

    @cached_property
    def exact(self) -> ValueFunction:
        return self._referee.evaluate(self.chances)

    @cached_property
    def outcomes(self) -> Outcomes:
        return self.solver.outcomes(self.chances)
