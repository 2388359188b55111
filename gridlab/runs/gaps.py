"""How far values are from the truth, and from the two walls of the GPI trace."""

import numpy as np

from gridlab.kernels.bellman import Lookahead, action_values, backed_up, largest
from gridlab.kernels.jit import inline, kernel, unsigned
from gridlab.mdp import MDP, Floats, States

GAPS = ("evaluation_gap", "greedy_gap", "error")


def gaps_of(mdp: MDP, states: States, snapshots: Floats, policy: Floats | None, truth: Floats) -> Floats:
    """[snapshot, GAPS], each the largest over `states`. With no policy, it is greedy.

    Infinite values count only in the error, and there only if they differ from the truth.
    """
    gaps = np.empty((len(snapshots), len(GAPS)))
    model = Lookahead.of(mdp, finite=bool(np.isfinite(snapshots[-1]).all()))
    _fill_gaps(model, states, snapshots, policy, truth, gaps)
    return gaps


@kernel
def _fill_gaps(
    model: Lookahead, states: States, snapshots: Floats, policy: Floats | None, truth: Floats, gaps: Floats
) -> None:
    for row in range(len(snapshots)):
        V, evaluation_gap, greedy_gap, error = snapshots[row], 0.0, 0.0, 0.0
        for index in range(len(states)):
            s = unsigned(states[index])
            q = action_values(model, V, s)
            followed = backed_up(q, policy, s)
            evaluation_gap = _larger(evaluation_gap, abs(followed - V[s]))
            greedy_gap = greedy_gap if policy is None else _larger(greedy_gap, largest(q) - followed)
            error = abs(V[s] - truth[s]) if abs(V[s] - truth[s]) > error else error
        gaps[row, 0], gaps[row, 1], gaps[row, 2] = evaluation_gap, greedy_gap, error


@inline
def _larger(gap: float, other: float) -> float:
    return other if gap < other < np.inf else gap
