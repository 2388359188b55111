"""The exact measures of a policy that a learner is plotted against."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from gridlab.algorithms.learning.entries import OBJECTIVES
from gridlab.kernels import q_table
from gridlab.mdp import Floats

if TYPE_CHECKING:
    from gridlab.exact.yardstick import Yardstick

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
    yardstick: "Yardstick", objective: str, policy: Floats, values: Floats | None = None
) -> float:
    """The averages weigh each state by its long-run share of the steps, as episode follows episode.

    `values` are the policy's exact ones, if they are at hand.
    """
    mdp = yardstick.mdp
    if objective == "average-reward":
        earned = expected(policy[mdp.live], q_table(mdp, np.zeros(mdp.states), mdp.live))
    else:
        values = yardstick.values_of(policy) if values is None else values
        if objective == "start-value":
            return yardstick.start_value(values)
        earned = values[mdp.live]
    visits = yardstick.occupancy(policy, LONG_RUN)[mdp.live]
    return float(expected(visits / visits.sum(), earned))


def best_objective(yardstick: "Yardstick", objective: str) -> Best:
    """What the optimal policy scores. It may solve the world, so it is not for the GUI thread.

    No policy has a higher start value. One that is optimal for the discount need not have the highest
    averages, and a learner that can't tell cells apart may not be able to follow it: the label says so.
    """
    mdp, optimum = yardstick.mdp, yardstick.optimum
    if objective == "start-value":
        label, value = "optimum", yardstick.start_value(optimum.values)
    else:
        policy = np.zeros((mdp.states, len(mdp.actions)))
        policy[mdp.live] = optimum.policy(mdp.live)
        label, value = "optimal policy", objective_of(yardstick, objective, policy, optimum.values)
    aliased = mdp.observation.max() + 1 < mdp.states
    return Best(OBJECTIVES[objective], label + ", seeing every cell" * bool(aliased), value)
