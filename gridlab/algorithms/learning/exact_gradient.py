"""The gradient of the start value, by the policy gradient theorem."""

from functools import cached_property

import numpy as np

from gridlab.algorithms.learning.linear import Estimates, Linear, weights
from gridlab.algorithms.learning.policies import policy_of, slopes_of
from gridlab.exact.evaluation import PolicyEvaluator
from gridlab.kernels.bellman import q_table
from gridlab.mdp import Floats, States


def summed(groups: States, table: Floats, count: int) -> Floats:
    """[group, column]: the sums of a table's rows."""
    return np.column_stack([np.bincount(groups, column, count) for column in table.T])


class ExactPolicy:
    """The truth about the policy with parameters `theta`.

    Its tables have a row for each of `states`, which are those that it visits.
    """

    def __init__(self, evaluator: PolicyEvaluator, nearest: States, theta: Estimates) -> None:
        self.mdp = mdp = evaluator.mdp
        self.phi, self.shape = theta.phi if isinstance(theta, Linear) else None, weights(theta).shape
        thetas = theta[np.arange(mdp.observations)]
        self.nearest, self.thetas = nearest, thetas
        self.policy = policy_of(nearest, thetas[mdp.observation])
        self.values = evaluator.values_of(self.policy)
        self.start_value = evaluator.start_value(self.values)
        visits = evaluator.occupancy(self.policy, mdp.gamma)
        self.states = np.flatnonzero(visits > 0)
        self.seen, self.visits = mdp.observation[self.states], visits[self.states]
        self.finite = bool(np.isfinite(self.visits).all() and np.isfinite(self.start_value))

    @cached_property
    def slopes(self) -> Floats:
        """[state, action, parameter]: ∂π / ∂θ."""
        return slopes_of(self.nearest, self.thetas[self.seen])

    def q(self, values: Floats) -> Floats:
        """[state, action], looking ahead to `values`; 0 for an action that is never taken."""
        return np.where(self.policy[self.states] > 0, q_table(self.mdp, values, self.states), 0.0)

    def gradient(self, q: Floats | None = None) -> Floats:
        """[weight, parameter]: Σ d(s) Σ ∇π(a | s) q(s, a), by default with the true q."""
        q = self.q(self.values) if q is None else q
        _, rows, parts = self.by_weight(self.seen, np.einsum("s,sap,sa->sp", self.visits, self.slopes, q))
        return summed(rows, parts, self.shape[0])

    def by_weight(self, seen: States, slopes: Floats) -> tuple[States, States, Floats]:
        """Observations' slopes as slopes for weights: each part's source, weight and values."""
        if self.phi is None:
            return np.arange(len(seen)), seen, slopes
        sources, listed = np.indices(self.phi.x[seen].shape).reshape(2, -1)
        at = seen[sources], listed
        return sources, self.phi.weight[at].astype(np.int64), self.phi.x[at][:, None] * slopes[sources]

    def pooled(self, table: Floats) -> Floats:
        """[observation, column]: the mean over the states that look alike, weighted by their visits."""
        visits = np.bincount(self.seen, self.visits, len(self.thetas))
        return summed(self.seen, table * (self.visits / visits[self.seen])[:, None], len(self.thetas))
