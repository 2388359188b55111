"""Pairs of episodes with the same random numbers, of which the second has one parameter nudged."""

from collections.abc import Callable

import numpy as np

from gridlab.algorithms.learning.actor import Actor, draw_action
from gridlab.algorithms.learning.environment import Env, episode_over, observe, step, unfinished
from gridlab.algorithms.learning.exact_gradient import ExactPolicy
from gridlab.algorithms.learning.linear import weights
from gridlab.algorithms.learning.policies import policy_of
from gridlab.exact.evaluation import PolicyEvaluator
from gridlab.kernels.jit import inline, kernel
from gridlab.kernels.sampling import Random, uniform
from gridlab.mdp import ACTING, Floats, States


@inline
def fresh_stream(random: Random) -> np.uint64:
    """A random state far from this one, whose next numbers the longer episode of a pair may have used."""
    return np.uint64(uniform(random) * 2.0**63)


@inline
def nudged_episode(env: Env, actor: Actor, row: int, k: int, epsilon: float) -> None:
    """Play with the parameter (row, k) greater by ε, until the episode ends or the run pauses."""
    s, theta, playing = observe(env), weights(actor.theta), True
    before = theta[row, k]
    theta[row, k] += epsilon
    while playing:
        a, _ = draw_action(env, actor, s)
        _, s = step(env, a)
        playing = not episode_over(env) and unfinished(env)
    theta[row, k] = before


@kernel
def _play_pairs(env: Env, actor: Actor, rows: States, columns: States, epsilon: float, rises: Floats) -> None:
    for pair in range(len(rises)):
        luck = fresh_stream(env.random)
        for sign in (-1, 1):
            env.random[0] = luck
            nudged_episode(env, actor, rows[pair], columns[pair], epsilon if sign > 0 else 0.0)
            rises[pair] += sign * env.agent[0]["episode_return"]


class Nudges:
    """Finite differences as an estimator: a pair's slope for a random parameter, times their number."""

    def __init__(self, truth: ExactPolicy, actor: Actor, epsilon: float) -> None:
        self._truth, self._actor, self._epsilon = truth, actor, float(epsilon)
        acting = truth.mdp.model.role[truth.states] == ACTING
        _, rows, sizes = truth.by_weight(truth.seen[acting], np.ones((acting.sum(), 1)))
        self._rows, self._size = np.unique(rows[sizes[:, 0] != 0]), truth.shape[1]
        self.parameters = len(self._rows) * self._size

    def samples(self, env: Env, pairs: int) -> tuple[States, Floats]:
        """[pair]: a weight, and [pair, parameter]: the estimate for it. It is 0 for all others."""
        random, rises = np.random.default_rng(env.random), np.zeros(pairs)
        rows, columns = random.choice(self._rows, pairs), random.integers(self._size, size=pairs)
        _play_pairs(env, self._actor, rows, columns, self._epsilon, rises)
        slopes = self.parameters * rises / self._epsilon
        return rows, slopes[:, None] * np.eye(self._size)[columns]

    def expected(self, check: Callable[[], None]) -> Floats:
        """[weight, parameter]: the exact differences. `check` is called for each, and may raise."""
        truth, slopes = self._truth, np.zeros(self._truth.shape)
        evaluator, theta = PolicyEvaluator(truth.mdp), weights(self._actor.theta)
        for row in self._rows:
            for k in range(self._size):
                check()
                before = theta[row, k]
                theta[row, k] += self._epsilon
                values = evaluator.values_of(
                    policy_of(truth.nearest, self._actor.theta[truth.mdp.observation])
                )
                theta[row, k] = before
                slopes[row, k] = (evaluator.start_value(values) - truth.start_value) / self._epsilon
        return slopes
