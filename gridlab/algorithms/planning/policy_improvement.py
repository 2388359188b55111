"""Policy improvement (Sutton & Barto, 4.2)."""

import numpy as np

from gridlab.exact.values import ValueFunction
from gridlab.kernels.bellman import TIE, evenly, q_table, row_counts
from gridlab.mdp import Floats, States


def policy_improvement(evaluated: ValueFunction, pi: Floats, states: States, sizes: Floats) -> Floats:
    """π, made greedy in the given states. `sizes` is what a gain in each state's value is measured by.

    A state changes only if it uses an action that is not tied for best, so ties can't keep policy iteration
    going (Exercise 4.4). It is then split evenly between the best.
    """
    mdp, best = evaluated.mdp, evaluated.best(states)
    can_do_better = row_counts((pi[states] > 0) & ~best) > 0
    states, best = states[can_do_better], best[can_do_better]

    if evaluated.long_run is None:  # what is left of a value that faded to 0 is no reason to change
        q = q_table(mdp, evaluated.values, states)
        worst_used = np.where(pi[states] > 0, q, np.inf).min(axis=1)
        real = ~(q.max(axis=1) - worst_used <= TIE * sizes[states] / 2)
        states, best = states[real], best[real]

    improved = pi.copy()
    improved[states] = evenly(best)
    return improved
