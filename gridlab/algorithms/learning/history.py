"""A learner's rows of history: when they are due, and their exact columns."""

from typing import TYPE_CHECKING

import numpy as np

from gridlab.algorithms.learning.objectives import expected, objective_of
from gridlab.kernels import q_table

if TYPE_CHECKING:
    from gridlab.algorithms.learning.learner import Learner

EXACT = ("objective", "error", "evaluation_gap", "greedy_gap")
ROW = np.dtype(
    [
        (name, "f8")
        for name in ("position", "episodes", "return", "phase", "kind", "in_phase", "changed", *EXACT)
    ]
)


def next_row(episodes: int) -> int:
    """Every episode has a row up to 128. From there, each doubling has 64."""
    stride = 1 << max(episodes.bit_length() - 7, 0)
    return (episodes // stride + 1) * stride


def worth_measuring(states: int, steps_since: int, opening: bool) -> bool:
    """On a large world, measuring waits until the steps have cost about as much as it will."""
    return states <= (20_000 if opening else 200) or steps_since >= 100 * states


def measure(learner: "Learner") -> tuple[float, ...]:
    """The EXACT columns. Distances are taken over the states that the policy can reach."""
    mdp, solver, policy = learner.mdp, learner.config.solver, learner.whole_policy()
    exact, values = learner.exact_values, learner.values
    states = mdp.live[solver.reachable(policy)[mdp.live]]
    truth = solver.optimum.values if learner.aims_at_optimum else exact
    q = q_table(mdp, values, states)
    followed = expected(policy[states], q)
    with np.errstate(invalid="ignore"):
        gaps = values[states] - truth[states], followed - values[states], q.max(1) - followed
    return (
        objective_of(solver, learner.options["objective"], policy, exact),
        *(float(np.abs(gap[np.isfinite(gap)]).max(initial=0)) for gap in gaps),
    )
