"""Step sizes: the user's as they are, or automatic ones that don't depend on the rewards' scale."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridlab.algorithms.learning.environment import UNDER_WAY, Env
from gridlab.algorithms.protocol import record
from gridlab.kernels.jit import inline
from gridlab.mdp import MDP, States

_RECENT = record("episode", "energy span drift")


class StepSize(NamedTuple):
    """The step size of a table of estimates."""

    given: float  # nan for automatic
    decay: float  # a factor for each step of the run
    least: float  # of the automatic one
    updates: States  # [observation, column]

    @classmethod
    def of(
        cls, given: float | None, shape: tuple[int, int], decay: float = 1, least: float = 0
    ) -> "StepSize":
        return cls(
            math.nan if given is None else given, float(decay), float(least), np.zeros(shape, np.int64)
        )


class ActorStepSize(NamedTuple):
    """The step size of a policy's parameters."""

    given: float  # nan for automatic
    decay: float
    pace: float  # how far an episode's automatic updates go, at first
    patience: float  # the episodes after which that has halved
    recent: NDArray[np.void]  # [1]: `energy` sums the squared gradient estimates of `span` episodes

    @classmethod
    def of(cls, given: float | None, decay: float, pace: float, mdp: MDP) -> "ActorStepSize":
        choices = max(mdp.observations - (mdp.states - len(mdp.live)), 1)
        recent = np.array([(0, 0, 1, 0)], _RECENT)
        return cls(math.nan if given is None else given, float(decay), pace, 40 * choices / pace, recent)


@inline
def automatic(alpha: StepSize | ActorStepSize) -> bool:
    return math.isnan(alpha.given)


@inline
def _decayed(env: Env, rate: float, decay: float) -> float:
    return rate if decay == 1 else rate * decay ** float(env.agent[0]["steps"] - 1)


@inline
def step_size(env: Env, alpha: StepSize, s: int, column: int) -> float:
    """α for one update. The automatic one is ½ × 4H / (4H + n) after n updates of that estimate.

    The horizon H is 1 / (1 − γ), or the mean length of an episode if that is less.
    """
    if not automatic(alpha):
        return _decayed(env, alpha.given, alpha.decay)
    agent, n = env.agent[0], alpha.updates[s, column]
    alpha.updates[s, column] += 1
    episodes = agent["episodes"] + 1.0
    steps = agent["steps"] if agent["steps"] * (1 - env.gamma) < episodes else episodes / (1 - env.gamma)
    return _decayed(env, max(2 * steps / (4 * steps + n * episodes), alpha.least), alpha.decay)


@inline
def averaging_step_size(env: Env, alpha: StepSize, s: int, column: int) -> float:
    """α for one update. The automatic one is 1 / n, which gives the mean of the n targets."""
    alpha.updates[s, column] += 1
    return _decayed(env, 1 / alpha.updates[s, column] if automatic(alpha) else alpha.given, alpha.decay)


@inline
def actor_step_size(env: Env, alpha: ActorStepSize, energy: float, push: float, fade: float) -> float:
    """α for a gradient estimate whose squared length is `energy`.

    The automatic one is a pace over the root mean square of recent episodes' estimates. Long traces add up a
    whole episode's `push`es, faded by `fade`, which would throw the policy far. So a tenth of that sum
    counts too.
    """
    if not automatic(alpha):
        return _decayed(env, alpha.given, alpha.decay)
    agent, recent = env.agent[0], alpha.recent[0]
    episode = agent["episodes"] - (agent["outcome"] != UNDER_WAY)
    if episode != recent["episode"]:  # 'recent' is about the last tenth of them
        kept = episode / (episode + 10)
        recent["episode"], recent["drift"] = episode, 0.0
        recent["energy"], recent["span"] = recent["energy"] * kept, recent["span"] * kept + 1
    recent["drift"] = recent["drift"] * fade + push
    recent["energy"] += energy + (recent["drift"] / 10) ** 2
    pace = alpha.pace * alpha.patience / (alpha.patience + episode)
    rate = pace * math.sqrt(recent["span"] / recent["energy"]) if recent["energy"] > 1e-280 else 0.0
    return _decayed(env, rate, alpha.decay)
