"""One episode, kept until it ends, for the methods that learn from whole returns."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridlab.algorithms.learning.environment import Env, note_update
from gridlab.algorithms.protocol import record
from gridlab.kernels.jit import inline
from gridlab.mdp import States

_STEP = record("state s a first_visit", "heading r G")


class EpisodeBuffer(NamedTuple):
    steps: NDArray[np.void]  # [t]; `r` is the reward that followed, and `G` the return from t on
    last_seen: States  # [observation]: the first step of the last episode that saw it

    @classmethod
    def of(cls, env: Env, observations: int) -> "EpisodeBuffer":
        return cls(np.zeros(env.limit, _STEP), np.zeros(observations, np.int64))


@inline
def remember(env: Env, episode: EpisodeBuffer, s: int, a: int, heading: float, r: float) -> int:
    """Add the step that was just taken, and return its number t."""
    agent = env.agent[0]
    begun = agent["steps"] - agent["length"] + 1
    kept = episode.steps[agent["length"] - 1]
    kept["state"], kept["s"], kept["a"], kept["heading"], kept["r"] = agent["left"], s, a, heading, r
    kept["first_visit"], episode.last_seen[s] = episode.last_seen[s] != begun, begun
    return int(agent["length"] - 1)


@inline
def add_up_returns(env: Env, episode: EpisodeBuffer, rest: float) -> int:
    """Give each step of the finished episode its return. `rest` stands for what a cut left out. Returns T."""
    T, G = int(env.agent[0]["length"]), rest
    for t in range(T - 1, -1, -1):
        G = episode.steps[t]["G"] = episode.steps[t]["r"] + env.gamma * G
    return T


@inline
def note_return(env: Env, episode: EpisodeBuffer, t: int, before: float, rest: float, rate: float) -> None:
    """Note the update towards step t's return for the inspector."""
    kept = episode.steps[t]
    note = note_update(env, kept["s"], before, rest, kept["G"] - before, rate)
    note["state"], note["action"], note["reward"] = kept["state"], kept["a"], kept["G"]
    note["wait"] = env.agent[0]["length"] - t
