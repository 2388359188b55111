"""The gradient of the start value, by the policy gradient theorem."""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from gridlab.algorithms.learning.memory import Task
from gridlab.algorithms.learning.policies import policy_of, slopes_of
from gridlab.kernels import q_table
from gridlab.mdp import Floats, States

if TYPE_CHECKING:
    from gridlab.exact.solver import ExactSolver


def summed(groups: States, table: Floats, count: int) -> Floats:
    """[group, column]: the sums of a table's rows."""
    return np.column_stack([np.bincount(groups, column, count) for column in table.T])


class ExactPolicy:
    """The truth about the policy with parameters `thetas[observation, parameter]`.

    Its tables have a row for each of `states`, which are those that it visits.
    """

    def __init__(self, solver: "ExactSolver", task: Task, thetas: Floats) -> None:
        self.mdp = mdp = solver.mdp
        self.task, self.thetas = task, thetas
        self.policy = policy_of(task, thetas[mdp.observation], np.arange(mdp.states))
        self.values = solver.values_of(self.policy)
        self.start_value = solver.start_value(self.values)
        visits = solver.occupancy(self.policy, mdp.gamma)
        self.states = np.flatnonzero(visits > 0)
        self.seen, self.visits = mdp.observation[self.states], visits[self.states]
        self.finite = bool(np.isfinite(self.visits).all() and np.isfinite(self.start_value))

    @cached_property
    def slopes(self) -> Floats:
        """[state, action, parameter]: ∂π / ∂θ."""
        return slopes_of(self.task, self.thetas[self.seen], self.states)

    def q(self, values: Floats) -> Floats:
        """[state, action], looking ahead to `values`; 0 for an action that is never taken."""
        return np.where(self.policy[self.states] > 0, q_table(self.mdp, values, self.states), 0.0)

    def gradient(self, q: Floats | None = None) -> Floats:
        """[observation, parameter]: Σ d(s) Σ ∇π(a | s) q(s, a), by default with the true q."""
        q = self.q(self.values) if q is None else q
        return summed(self.seen, np.einsum("s,sap,sa->sp", self.visits, self.slopes, q), len(self.thetas))

    def pooled(self, table: Floats) -> Floats:
        """[observation, column]: the mean over the states that look alike, weighted by their visits."""
        visits = np.bincount(self.seen, self.visits, len(self.thetas))
        return summed(self.seen, table * (self.visits / visits[self.seen])[:, None], len(self.thetas))


def climb(solver: "ExactSolver", task: Task, first: Floats) -> float:
    """The start value at the top of the hill on which these parameters stand."""
    from scipy.optimize import minimize

    scale = abs(ExactPolicy(solver, task, first).start_value) or 1.0
    best = -np.inf

    def loss(flat: Floats) -> tuple[float, Floats]:
        nonlocal best
        exact = ExactPolicy(solver, task, flat.reshape(first.shape))
        best = max(best, exact.start_value)
        if not exact.finite:
            return 0.0, np.zeros(first.size)
        # The logarithm tames values that run from −65,000 to −13.
        size = 1e-6 * scale + abs(exact.start_value)
        height = np.sign(exact.start_value) * np.log(size / (1e-6 * scale))
        return -float(height), -exact.gradient().ravel() / size

    limits = {"maxfun": 150, "ftol": 1e-13, "gtol": 1e-9}
    minimize(
        loss, first.ravel(), jac=True, method="L-BFGS-B", bounds=[(-10, 10)] * first.size, options=limits
    )  # type: ignore[call-overload]
    return best
