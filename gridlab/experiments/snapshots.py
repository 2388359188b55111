"""A learner's exact measures, from the copies of its weights that its kernel makes at each point."""

import numpy as np

from gridlab.algorithms.learning.actor import PolicyLearner
from gridlab.algorithms.learning.control import Control, epsilon_greedy_policy
from gridlab.algorithms.learning.learner import Learner
from gridlab.algorithms.learning.linear import weights, with_weights
from gridlab.algorithms.learning.policies import policy_of
from gridlab.algorithms.learning.prediction import Prediction
from gridlab.exact.many_policies import ManyPolicies
from gridlab.experiments.measures import ERRORS
from gridlab.experiments.truth import errors_of
from gridlab.kernels.bellman import evenly, expected
from gridlab.mdp import MDP, Floats, States
from gridlab.runs.referee import AnyReferee
from gridlab.runs.report import best_of

_MOST_NUMBERS = 1 << 22
"""In one seed's snapshots, once they are spread over the states."""


def snapshot_measures(learner: Learner, points: int) -> tuple[str, ...]:
    """The measures that this learner's snapshots can give."""
    columns = 1 if isinstance(learner, Prediction) else len(learner.mdp.actions)
    if points * learner.mdp.states * columns > _MOST_NUMBERS:
        return ()
    if isinstance(learner, Prediction):
        return ERRORS
    by_start = learner.options["objective"] == "start-value"
    if isinstance(learner, Control):
        return *ERRORS, "start_value", "greedy_value", *["objective"] * by_start
    return "start_value", *["objective"] * by_start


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
        values = _estimates(learner, snapshots.reshape(-1, snapshots.shape[2]))
        return errors_of(name, learner.mdp, values, referee.truth(learner).values).reshape(len(episodes), -1)
    scores = np.full(snapshots.shape[:2], np.nan)
    for row, count in enumerate(episodes):
        taken = np.append(at <= count, True)
        table = _estimates(learner, snapshots[row, taken])
        if isinstance(learner, Control):
            scores[row, taken] = _score_q(name, learner, referee, solver, table, np.append(at, count)[taken])
        else:
            assert isinstance(learner, PolicyLearner)
            policies = policy_of(learner.actor.nearest, table.reshape(-1, table.shape[2]))
            values = solver.values(policies.reshape(*table.shape[:2], -1))
            scores[row, taken] = _start_values(learner.mdp, values)
    return scores


def _estimates(learner: Learner, snapshots: Floats) -> Floats:
    """[snapshot, state, ...]: the learner's V, Q or θ."""
    first, *others = learner.tables
    copies = snapshots.reshape(len(snapshots), -1, *weights(first).shape)
    return with_weights(first, copies.mean(axis=1) if others else copies[:, 0], learner.mdp.observation)


def _score_q(
    name: str, learner: Control, referee: AnyReferee, solver: ManyPolicies, q: Floats, episodes: States
) -> Floats:
    """[point], from Q after so many episodes, [point, state, action]."""
    mdp = learner.mdp
    if name in ERRORS and learner.estimates_optimum:
        return errors_of(name, mdp, q.max(axis=-1), referee.truth(learner).values)
    if name in ("greedy_value", "objective"):
        policies = evenly(best_of(q.reshape(-1, q.shape[-1]))).reshape(q.shape)
    else:
        epsilons = np.array([learner.exploration.after(count) for count in episodes.tolist()])
        policies = epsilon_greedy_policy(q, epsilons[:, None, None])
    values = solver.values(policies)
    if name in ERRORS:
        return errors_of(name, mdp, expected(policies, q), values)
    return _start_values(mdp, values)


def _start_values(mdp: MDP, values: Floats) -> Floats:
    if len(mdp.starts) == 1:
        return values[:, mdp.starts[0]]
    return np.array([mdp.start_value(each) for each in values])
