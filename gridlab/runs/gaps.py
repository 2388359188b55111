"""How far values are from the truth, and from the two walls of the GPI trace."""

import numpy as np

from gridlab.kernels.bellman import TIE, Lookahead, action_values, backed_up, largest
from gridlab.kernels.jit import inline, kernel, unsigned
from gridlab.kernels.simd import Four
from gridlab.mdp import MDP, Bools, Floats, States
from gridlab.runs.history import GAPS, SWEPT_GAPS


def gaps_of(mdp: MDP, states: States, snapshots: Floats, policy: Floats | None, truth: Floats) -> Floats:
    """[snapshot, GAPS], each the largest over `states`. With no policy, it is greedy.

    Infinite values count only in the error, and there only if they differ from the truth.
    """
    gaps = np.empty((len(snapshots), len(GAPS)))
    model = Lookahead.of(mdp, finite=bool(np.isfinite(snapshots[-1]).all()))
    _fill_gaps(model, states, snapshots, policy, truth, gaps)
    return gaps


def sweep_gaps_of(mdp: MDP, greedy: Bools, snapshots: Floats, truth: Floats) -> Floats:
    """[snapshot, GAPS and SWEPT_GAPS] for successive sweeps of value iteration.

    `greedy` holds each live state's best actions before the first sweep, and then those after the last.
    """
    gaps = np.empty((len(snapshots), len(GAPS + SWEPT_GAPS)))
    model = Lookahead.of(mdp, finite=bool(np.isfinite(snapshots[-1]).all()))
    _fill_sweep_gaps(model, mdp.live, greedy, snapshots, truth, gaps)
    return gaps


@kernel
def _fill_sweep_gaps(
    model: Lookahead, states: States, greedy: Bools, snapshots: Floats, truth: Floats, gaps: Floats
) -> None:
    for row in range(len(snapshots)):
        V, residual, error, evaluation_gap, greedy_gap = snapshots[row], 0.0, 0.0, 0.0, 0.0
        for index in range(len(states)):
            s = unsigned(states[index])
            q = action_values(model, V, s)
            followed = best = largest(q)
            least, was_best, lost = best - TIE * abs(best), greedy[index], False
            for action in range(len(q)):
                lost |= was_best[action] & (q[action] < least)
            if lost:  # an action that was best no longer is
                followed = _mean(q, was_best)
                greedy_gap = _larger(greedy_gap, best - followed)
            for action in range(len(q)):
                was_best[action] = q[action] >= least
            evaluation_gap = _larger(evaluation_gap, abs(followed - V[s]))
            residual = _larger(residual, abs(best - V[s]))
            error = abs(V[s] - truth[s]) if abs(V[s] - truth[s]) > error else error
        gaps[row, 0], gaps[row, 1], gaps[row, 2] = residual, 0.0, error
        gaps[row, 3], gaps[row, 4] = evaluation_gap, greedy_gap


@inline
def _mean(q: Floats | Four, chosen: Bools) -> float:
    total, count = 0.0, 0
    for action in range(len(q)):
        if chosen[action]:
            total, count = total + q[action], count + 1
    return total / count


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
