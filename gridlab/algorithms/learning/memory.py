"""The arrays that a learner's kernel reads and changes."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridlab.kernels import Random, inline
from gridlab.mdp import Floats, Model, States

Record = Any
"""One element of a structured array."""

TRAIL = 256
NOTES = 4096
"""The latest update of this many observations is kept, which on a small world is all of them."""

BEFORE, DIRECTION, AFTER = 0, 1, 2


def _fields(integers: str, floats: str) -> np.dtype[np.void]:
    return np.dtype([(name, "i8") for name in integers.split()] + [(name, "f8") for name in floats.split()])


AGENT = _fields(
    # `length` counts this episode's steps, and `outcome` says how it ended. `action` is one already chosen.
    "steps episodes length outcome state action goals last_goal cuts rewards revisions traced diverged",
    # `discount` is γᵗ. `returns` sums the returns since the history's last row.
    "heading discount episode_return returns decay fade energy span drift",
)
SLOT = _fields("seen state action visits", "heading discount strength")
NOTE = _fields(
    # `outcome` is the agent's after the step. `alpha` is the policy's step size, and `rate` the values'.
    "step state action successor next_action outcome visits parameter",
    "heading discount reward ahead signal alpha rate",
)


class Task(NamedTuple):
    """The world as an agent meets it."""

    model: Model
    observation: States
    starts: States
    limit: int
    """Steps after which an episode is cut."""
    nearest: States
    """For a Gaussian policy, the action that each eighth of the circle takes. Empty for any other."""


class Tuning(NamedTuple):
    """A step size of nan is automatic."""

    alpha: float
    critic_alpha: float
    alpha_decay: float
    trace_decay: float
    """γλ."""
    epsilon: float
    parameters: int
    """How many of the weights' columns are the policy's."""
    method: int
    horizon: float
    """1 / (1 − γ)."""
    least_rate: float
    pace: float
    """The size of an automatic step of the policy, at first."""
    patience: float
    """The episodes after which that has halved."""
    blown: float
    """An error of this size has diverged."""


class Memory(NamedTuple):
    """Features are one-hot, so each observation has its own row of weights.

    The columns are the policy's parameters θ, if any, then V, then Q or the compatible critic's w.
    Traces live in slots, which only the observations of this episode have.
    """

    agent: NDArray[np.void]  # [1]
    random: Random
    trail: States  # [TRAIL], a ring
    visits: States  # [state]
    weights: Floats  # [observation, column]
    updates: States  # [observation, 1 or action]
    score: Floats  # [parameter]: ∇ log π of the action being taken
    slot_of: NDArray[np.int32]  # [observation], or -1
    slots: NDArray[np.void]
    traces: Floats  # [slot, column]
    owed: Floats  # [slot, column]: what waits for the end of the episode
    marks: Floats  # [slot, (policy, values)]
    totals: Floats  # [(policy, values)]
    notes: NDArray[np.void]
    noted: Floats  # [note, (BEFORE, DIRECTION, AFTER), column]


def blank_memory(weights: Floats, states: int, random: Random, *, counters: int, slots: int) -> Memory:
    observations, columns = weights.shape
    notes = min(observations, NOTES)
    agent = np.zeros(1, AGENT)
    agent["decay"] = agent["fade"] = agent["span"] = 1
    return Memory(
        agent,
        random,
        np.zeros(TRAIL, np.int64),
        np.zeros(states, np.int64),
        weights,
        np.zeros((observations, counters), np.int64),
        np.zeros(columns),
        np.full(observations if slots else 0, -1, np.int32),
        np.zeros(slots, SLOT),
        np.zeros((slots, columns)),
        np.zeros((slots, columns)),
        np.zeros((slots, 2)),
        np.zeros(2),
        np.zeros(notes, NOTE),
        np.zeros((notes, 3, columns)),
    )


@inline
def page(seen: int) -> int:
    """Where an observation's latest update is written down for the inspector."""
    return seen & (NOTES - 1)


@inline
def copy_row(source: Floats, target: Floats) -> None:
    for column in range(len(source)):
        target[column] = source[column]


@inline
def automatic(step_size: float) -> bool:
    return math.isnan(step_size)
