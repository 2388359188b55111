"""An episode's steps, kept for the methods that learn from the rewards of several."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridlab.algorithms.learning.environment import Env, inspected, note_update
from gridlab.algorithms.protocol import Record, record
from gridlab.kernels.jit import inline, unsigned
from gridlab.mdp import States

_STEP = record("state s a first_visit explored", "heading r G")


class EpisodeBuffer(NamedTuple):
    steps: NDArray[np.void]  # a ring, by t; `r` is the reward that followed, and `G` the return from t on
    last_seen: States  # [observation, column]: the first step of the last episode that visited it
    n: int  # how many of the latest steps are needed; the ring's length is the next power of 2

    @property
    def scratch(self) -> tuple[str, ...]:
        return ("steps",)

    @classmethod
    def of(cls, n: int, observations: int, columns: int = 1) -> "EpisodeBuffer":
        """With a column for each action, a first visit is that of a state and an action."""
        ring = np.empty(1 << (n - 1).bit_length(), _STEP)
        return cls(ring, np.zeros((observations, columns), np.int64), n)


@inline
def step_at(episode: EpisodeBuffer, t: int) -> Record:
    return episode.steps[unsigned(t & (len(episode.steps) - 1))]


@inline
def remember(env: Env, episode: EpisodeBuffer, s: int, a: int, heading: float, r: float) -> int:
    """Add the step that was just taken, and return its number t."""
    agent, column = env.agent[0], a if episode.last_seen.shape[1] > 1 else 0
    t, begun = agent["walked"] - 1, agent["steps"] - agent["walked"] + 1
    kept = step_at(episode, t)
    kept["state"], kept["s"], kept["a"], kept["heading"], kept["r"] = agent["left"], s, a, heading, r
    kept["explored"] = agent["explored"]
    kept["first_visit"], episode.last_seen[s, column] = episode.last_seen[s, column] != begun, begun
    return int(t)


@inline
def add_up_returns(env: Env, episode: EpisodeBuffer, first: int, rest: float) -> int:
    """Give each step from `first` on its return so far; `rest` stands for what follows. Returns T."""
    T, G = int(env.agent[0]["walked"]), rest
    for t in range(T - 1, first - 1, -1):
        kept = step_at(episode, t)
        G = kept["G"] = kept["r"] + env.gamma * G
    return T


@inline
def note_return(env: Env, episode: EpisodeBuffer, t: int, before: float, rest: float, rate: float) -> None:
    """Note the update towards step t's return for the inspector."""
    kept = step_at(episode, t)
    note = note_update(env, kept["s"], before, rest, kept["G"] - before, rate)
    if inspected(env):
        note["state"], note["action"], note["reward"] = kept["state"], kept["a"], kept["G"]
        note["wait"], note["explored"] = env.agent[0]["walked"] - t, kept["explored"]
