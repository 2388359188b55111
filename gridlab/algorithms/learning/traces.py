"""Eligibility traces (Sutton & Barto, chapter 12). Only the observations of the recent past cost any time."""

from typing import NamedTuple

import numpy as np

from gridlab.algorithms.learning.environment import Env
from gridlab.kernels.jit import inline, unsigned
from gridlab.mdp import Floats, States

_NEGLIGIBLE = 1e-12


class Traces(NamedTuple):
    decay: float  # γλ
    z: Floats  # [observation, column], like the weights
    strength: Floats  # [observation]: its visits, faded; 0 unless it is listed
    listed: States  # the observations that have a trace
    size: States  # [1]: how many

    @classmethod
    def of(cls, decay: float, shape: tuple[int, int]) -> "Traces":
        rows = shape[0]
        return cls(decay, np.zeros(shape), np.zeros(rows), np.zeros(rows, np.int64), np.zeros(1, np.int64))


@inline
def fade(env: Env, traces: Traces, s: int) -> None:
    """z ← γλ z, or 0 on an episode's first step. It also lists `s`, whose visit is to be added next."""
    decay, kept = traces.decay if env.agent[0]["walked"] > 1 else 0.0, 0
    for index in range(traces.size[0]):
        each = unsigned(traces.listed[index])
        factor = decay if traces.strength[each] * decay > _NEGLIGIBLE else 0.0
        traces.strength[each] *= factor
        for column in range(traces.z.shape[1]):
            traces.z[each, column] *= factor
        traces.listed[kept] = each
        kept += factor > 0
    if traces.strength[s] == 0:
        traces.listed[kept] = s
        kept += 1
    traces.size[0] = kept
    traces.strength[s] += 1


@inline
def add_traces(weights: Floats, step: float, traces: Traces) -> None:
    """weights ← weights + step × z."""
    for index in range(traces.size[0]):
        each = unsigned(traces.listed[index])
        for column in range(weights.shape[1]):
            weights[each, column] += step * traces.z[each, column]
