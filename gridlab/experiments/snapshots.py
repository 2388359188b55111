"""A learner's exact measures, from the copies of its weights that its kernel makes at each point."""

import numpy as np

from gridlab.algorithms.learning.control import Control, epsilon_greedy_policy
from gridlab.algorithms.learning.learner import Learner
from gridlab.algorithms.learning.prediction import Prediction
from gridlab.exact.many_policies import ManyPolicies
from gridlab.experiments.measures import ERRORS
from gridlab.experiments.truth import errors_of
from gridlab.kernels.bellman import evenly, expected
from gridlab.mdp import Floats, States
from gridlab.runs.referee import AnyReferee
from gridlab.runs.report import best_of

_MOST_NUMBERS = 1 << 22
"""In one seed's snapshots, once they are spread over the states."""


def snapshot_measures(learner: Learner, points: int) -> tuple[str, ...]:
    """The measures that this learner's snapshots can give."""
    if learner.w is None:
        return ()
    actions = len(learner.mdp.actions) if isinstance(learner, Control) else 1
    if points * learner.mdp.states * actions > _MOST_NUMBERS:
        return ()
    return (*ERRORS, "start_value", "greedy_value") if isinstance(learner, Control) else ERRORS


def score_snapshots(
    name: str,
    learner: Learner,
    referee: AnyReferee,
    solver: ManyPolicies,
    snapshots: Floats,
    at: States,
    episodes: States,
) -> Floats:
    """[seed, point], with each seed's end after its points. Each seed made so many `episodes`."""
    if isinstance(learner, Prediction):
        return errors_of(name, learner.mdp, learner.values_of(snapshots), referee.truth(learner).values)
    assert isinstance(learner, Control)
    scores = np.full(snapshots.shape[:2], np.nan)
    for row, count in enumerate(episodes):
        taken = np.append(at <= count, True)
        q = learner.q_of(snapshots[row, taken])
        scores[row, taken] = _score_q(name, learner, referee, solver, q, np.append(at, count)[taken])
    return scores


def _score_q(
    name: str, learner: Control, referee: AnyReferee, solver: ManyPolicies, q: Floats, episodes: States
) -> Floats:
    """[point], from Q after so many episodes, [point, state, action]."""
    mdp = learner.mdp
    if name in ERRORS and learner.estimates_optimum:
        return errors_of(name, mdp, q.max(axis=-1), referee.truth(learner).values)
    if name == "greedy_value":
        policies = evenly(best_of(q.reshape(-1, q.shape[-1]))).reshape(q.shape)
    else:
        epsilons = np.array([learner.exploration.after(count) for count in episodes.tolist()])
        policies = epsilon_greedy_policy(q, epsilons[:, None, None])
    values = solver.values(policies)
    if name in ERRORS:
        return errors_of(name, mdp, expected(policies, q), values)
    if len(mdp.starts) == 1:
        return values[:, mdp.starts[0]]
    return np.array([mdp.start_value(each) for each in values])
