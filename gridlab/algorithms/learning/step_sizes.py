"""Step sizes, set or automatic, and the signs that one has blown up."""

import math

from gridlab.algorithms.learning.memory import Memory, Record, Tuning, automatic
from gridlab.kernels import inline

VALUES_DIVERGED, POLICY_DIVERGED = 1, 2
LARGEST_LEAP = 700.0
"""A change of this size in a preference takes a chance to 0, from which no gradient leads back."""


@inline
def value_rate(tuning: Tuning, memory: Memory, seen: int, counter: int) -> float:
    """The automatic step size of an estimate: ½ × 4H / (4H + its updates).

    The horizon H is 1 / (1 − γ), or the mean length of an episode if that is less.
    """
    agent, updates = memory.agent[0], memory.updates[seen, counter]
    memory.updates[seen, counter] += 1
    episodes = agent["episodes"] + 1.0
    steps = min(tuning.horizon * episodes, agent["steps"])
    rate: float = 2 * steps / (4 * steps + updates * episodes)
    return max(rate, tuning.least_rate)


@inline
def policy_rate(tuning: Tuning, agent: Record, energy: float) -> float:
    """The actor's step size, for a gradient estimate whose squared length is `energy`.

    The automatic one divides by the recent estimates' size in an episode, so the rewards' scale drops out.
    """
    agent["energy"] += energy
    alpha = tuning.alpha
    if automatic(alpha):
        pace = tuning.pace * tuning.patience / (tuning.patience + agent["episodes"])
        alpha = pace * math.sqrt(agent["span"] / agent["energy"]) if agent["energy"] > 1e-280 else 0.0
    alpha *= agent["decay"]
    if alpha * alpha * energy > LARGEST_LEAP**2:
        agent["diverged"] = POLICY_DIVERGED
    return float(alpha)


@inline
def heed_drift(tuning: Tuning, agent: Record, push: float) -> None:
    """Long traces add up a whole episode's pushes, which would throw the policy far. Count that as energy."""
    agent["drift"] = agent["drift"] * tuning.trace_decay + push
    agent["energy"] += (agent["drift"] / 10) ** 2


@inline
def age_policy_rate(agent: Record) -> None:
    """After an episode. 'Recent' is about the last tenth of them."""
    kept = agent["episodes"] / (agent["episodes"] + 10)
    agent["energy"] *= kept
    agent["drift"] = 0.0
    agent["span"] = agent["span"] * kept + 1


@inline
def decay(tuning: Tuning, agent: Record) -> None:
    agent["decay"] = agent["decay"] * tuning.alpha_decay if agent["decay"] > 1e-100 else 0.0


@inline
def watch(tuning: Tuning, agent: Record, error: float) -> None:
    """Stop while every number is still finite."""
    if abs(error) > tuning.blown:
        agent["diverged"] = VALUES_DIVERGED
