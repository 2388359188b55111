"""The ε-greedy choice of an action (Sutton & Barto, 2.2), with ties broken at random."""

from typing import NamedTuple

import numpy as np

from gridlab.algorithms.learning.environment import Env
from gridlab.kernels.bellman import largest
from gridlab.kernels.jit import inline
from gridlab.kernels.sampling import Random, uniform
from gridlab.mdp import Floats

_ANY = -np.finfo(np.float64).max  # a barred action's -inf is still below it


class Epsilon(NamedTuple):
    first: float
    decay: float  # a factor for each episode
    least: float

    def after(self, episodes: int) -> float:
        return self.first if self.decay == 1 else max(self.first * self.decay ** float(episodes), self.least)


_epsilon_after = inline(Epsilon.after)


@inline
def any_from(random: Random, scores: Floats, least: float) -> int:
    """Any of the actions whose score is at least `least`. Counting is faster than a branch for each."""
    share, candidates, last = uniform(random), 0, 0
    for action in range(len(scores)):
        candidates += scores[action] >= least
        last = action if scores[action] >= least else last
    if candidates == 1:
        return last
    left, chosen = int(share * candidates), 0
    if candidates == len(scores):
        return left
    for action in range(len(scores)):
        left -= scores[action] >= least
        chosen += left >= 0
    return chosen


@inline
def epsilon_greedy(env: Env, q: Floats, epsilon: Epsilon) -> int:
    """Any action with chance ε, and otherwise any of the best."""
    agent = env.agent[0]
    exploring = agent["exploring"] = uniform(env.random) < _epsilon_after(epsilon, agent["episodes"])
    return any_from(env.random, q, _ANY if exploring else largest(q))


@inline
def epsilon_greedy_mean(env: Env, q: Floats, epsilon: Epsilon) -> float:
    """Σ π(a) q(a) for the ε-greedy π."""
    total, allowed = 0.0, 0
    for action in range(len(q)):
        total += q[action] if q[action] >= _ANY else 0.0
        allowed += q[action] >= _ANY
    chance = _epsilon_after(epsilon, env.agent[0]["episodes"])
    return (1 - chance) * largest(q) + chance * total / allowed
