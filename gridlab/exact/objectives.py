"""The exact measures of a policy that a learner is plotted against."""

import numpy as np

from gridlab.exact.evaluation import PolicyEvaluator
from gridlab.kernels.bellman import expected, q_table
from gridlab.mdp import Floats

LONG_RUN = 1 - 1e-9
"""A discount that stands for none, and keeps visits finite where episodes never end."""


def objective_of(
    evaluator: PolicyEvaluator, objective: str, policy: Floats, values: Floats | None = None
) -> float:
    """A policy's 'start-value', 'average-value' or 'average-reward'. `values` are its exact ones, if known.

    The averages weigh each state by its long-run share of the steps, as episode follows episode.
    """
    mdp = evaluator.mdp
    if objective == "average-reward":
        earned = expected(policy[mdp.live], q_table(mdp, np.zeros(mdp.states), mdp.live))
    else:
        values = evaluator.values_of(policy) if values is None else values
        if objective == "start-value":
            return evaluator.start_value(values)
        earned = values[mdp.live]
    visits = evaluator.occupancy(policy, LONG_RUN)[mdp.live]
    return float(expected(visits / visits.sum(), earned))
