"""Step sizes: the user's as they are, or automatic ones that don't depend on the rewards' scale."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridlab.algorithms.learning.environment import UNDER_WAY, Env
from gridlab.algorithms.learning.linear import Estimates, Linear, feature, weights
from gridlab.algorithms.protocol import record
from gridlab.kernels.jit import inline
from gridlab.mdp import MDP, States
from gridlab.numerals import number

_RECENT = record("episode", "energy span drift")
_DENSE_PATIENCE = 10.0
"""Features that all cells share are slow to tell apart, so TD's α shrinks this much more slowly with them."""


class StepSize(NamedTuple):
    """The step size of a table of estimates. All but `given` and `decay` concern the automatic one."""

    given: float  # nan for automatic
    decay: float  # a factor for each step of the run
    least: float
    norm: float  # the largest |φ|², which it is divided by
    patience: float  # the updates that count as one
    recency: int  # if it averages, the c of c / (n + c − 1): 1 gives the mean, and more favours late targets
    updates: States  # [weight, column]

    @classmethod
    def of(cls, given: float | None, table: Estimates, decay: float = 1, least: float = 0) -> "StepSize":
        w, norm, patience = weights(table), 1.0, 1.0
        if isinstance(table, Linear):
            norm, patience = table.phi.norm, _DENSE_PATIENCE if 1 < table.phi.x.shape[1] == len(w) else 1.0
        updates = np.zeros((len(w), w.size // len(w)), np.int64)
        return cls(
            math.nan if given is None else given, float(decay), float(least), norm, patience, 0, updates
        )

    def averaging(self, env: Env, recency: int = 1) -> "StepSize":
        """The step size for whole returns. Where an estimate sums several weights, it can't take a mean."""
        averages = env.features is None or env.features.x.shape[1] == 1
        return self._replace(patience=1.0, recency=recency if averages else 0)

    @property
    def rule(self) -> str:
        """The automatic one, in a few words."""
        if self.recency == 1:
            return "1 / n, for the mean of n returns"
        if self.recency:
            return (
                f"{self.recency} / (n + {self.recency - 1}), for a mean that favours the later of n returns"
            )
        shrinking = "from ½, it shrinks with each update of that value"
        return shrinking if self.norm == 1 else f"{shrinking}, and is divided by |φ|² = {number(self.norm)}"


class ActorStepSize(NamedTuple):
    """The step size of a policy's parameters."""

    given: float  # nan for automatic
    decay: float
    pace: float  # how far an episode's automatic updates go, at first
    patience: float  # the episodes after which that has halved
    period: int  # the episodes that count as one, for a learner that updates less often
    recent: NDArray[np.void]  # [1]: `energy` sums the squared gradient estimates of `span` episodes

    @classmethod
    def of(
        cls, given: float | None, decay: float, pace: float, mdp: MDP, theta: Estimates
    ) -> "ActorStepSize":
        choices = max(mdp.observations - (mdp.states - len(mdp.live)), 1)
        choices, norm = (theta.phi.weights, theta.phi.norm) if isinstance(theta, Linear) else (choices, 1)
        recent = np.array([(0, 0, 1, 0)], _RECENT)
        return cls(
            math.nan if given is None else given, float(decay), pace / norm, 40 * choices / pace, 1, recent
        )


@inline
def automatic(alpha: StepSize | ActorStepSize) -> bool:
    return math.isnan(alpha.given)


@inline
def _decayed(env: Env, rate: float, decay: float) -> float:
    """After a divergence it is 0, so that the updates which remain in an episode can't overflow."""
    if env.agent[0]["diverged"]:
        return 0.0
    return rate if decay == 1 else rate * decay ** float(env.agent[0]["steps"] - 1)


@inline
def step_size(env: Env, alpha: StepSize, s: int, column: int) -> float:
    """α for one update. The automatic one is ½ × 4H / (4H + n) after n updates, unless it averages.

    The horizon H is 1 / (1 − γ), or the mean length of an episode if that is less.
    With features, n counts the updates of the first weight that the estimate uses.
    """
    rate = alpha.given
    if automatic(alpha):
        agent, row = env.agent[0], feature(env.features, s, 0)[0]
        n, episodes = alpha.updates[row, column], agent["episodes"] + 1.0
        alpha.updates[row, column] += 1
        steps = agent["steps"] if agent["steps"] * (1 - env.gamma) < episodes else episodes / (1 - env.gamma)
        if alpha.recency:
            rate = alpha.recency / (n + alpha.recency)
        else:
            steps *= alpha.patience
            rate = max(2 * steps / (4 * steps + n * episodes), alpha.least)
        if env.features is not None:
            rate /= alpha.norm
    return _decayed(env, rate, alpha.decay)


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
    if alpha.period > 1:
        episode //= alpha.period
    if episode != recent["episode"]:  # 'recent' is about the last tenth of them
        kept = episode / (episode + 10)
        recent["episode"], recent["drift"] = episode, 0.0
        recent["energy"], recent["span"] = recent["energy"] * kept, recent["span"] * kept + 1
    recent["drift"] = recent["drift"] * fade + push
    recent["energy"] += energy + (recent["drift"] / 10) ** 2
    pace = alpha.pace * alpha.patience / (alpha.patience + episode)
    rate = pace * math.sqrt(recent["span"] / recent["energy"]) if recent["energy"] > 1e-280 else 0.0
    return _decayed(env, rate, alpha.decay)
