"""The exact measures of a policy that a learner is plotted against."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from gridlab.algorithms.learning.agent import NO_STATES, make_task
from gridlab.algorithms.learning.exact_gradient import climb
from gridlab.algorithms.learning.specs import OBJECTIVES
from gridlab.kernels import q_table
from gridlab.mdp import Floats

if TYPE_CHECKING:
    from gridlab.exact.solver import ExactSolver

LONG_RUN = 1 - 1e-9
"""A discount that stands for none, and keeps visits finite where episodes never end."""


class Best(NamedTuple):
    """A line for a plot of the objective."""

    objective: str
    """The axis's label, such as 'Start value'."""
    label: str
    value: float


def expected(chances: Floats, numbers: Floats) -> Floats:
    """Σ chance × number over the last axis. What has no chance counts for nothing, even if infinite."""
    with np.errstate(invalid="ignore"):
        total = (chances * np.where(chances > 0, numbers, 0)).sum(-1)
    return np.where(np.isnan(total), 0.0, total)


def objective_of(
    solver: "ExactSolver", objective: str, policy: Floats, values: Floats | None = None
) -> float:
    """The averages weigh each state by its long-run share of the steps, as episode follows episode.

    `values` are the policy's exact ones, if they are at hand.
    """
    mdp = solver.mdp
    if objective == "average-reward":
        earned = expected(policy[mdp.live], q_table(mdp, np.zeros(mdp.states), mdp.live))
    else:
        values = solver.values_of(policy) if values is None else values
        if objective == "start-value":
            return solver.start_value(values)
        earned = values[mdp.live]
    visits = solver.occupancy(policy, LONG_RUN)[mdp.live]
    return float(expected(visits / visits.sum(), earned))


def best_objective(solver: "ExactSolver", objective: str) -> Best:
    """The most that a learner can hope for. It may solve the world, so it is not for the GUI thread.

    Where cells look alike, no method is sure to find the best policy: on a small world this climbs from
    several. A policy that is optimal for the discount need not have the best averages. The label says so.
    """
    mdp, name = solver.mdp, OBJECTIVES[objective]
    if mdp.observation.max() + 1 == mdp.states:
        sight = ""
    elif objective == "start-value" and mdp.states <= 256:
        task, random = make_task(mdp, NO_STATES, 0), np.random.default_rng(0)
        shape = mdp.observation.max() + 1, len(mdp.actions)
        found = max(climb(solver, task, random.normal(0, spread, shape)) for spread in (0.1, 0.5, 1))
        rounding = abs(found) < 1e-14 * np.abs(mdp.model.outcome_reward).max()
        return Best(name, "best found, with cells that look alike", 0.0 if rounding else found)
    else:
        sight = ", seeing every cell"
    optimum = solver.optimum
    if objective == "start-value":
        return Best(name, f"optimum{sight}", solver.start_value(optimum.values))
    policy = np.zeros((mdp.states, len(mdp.actions)))
    policy[mdp.live] = optimum.policy(mdp.live)
    return Best(name, f"optimal policy{sight}", objective_of(solver, objective, policy, optimum.values))
