"""Eligibility traces (Sutton & Barto, chapter 12). Only the weights of the recent past cost any time."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridlab.algorithms.learning.environment import NEVER, Env
from gridlab.algorithms.learning.linear import Estimates, active, feature, weights
from gridlab.algorithms.learning.step_sizes import StepSize, automatic
from gridlab.kernels.jit import inline, unsigned
from gridlab.mdp import Floats, States

_NEGLIGIBLE = 1e-12
_NEGLIGIBLE_TO_A_CHOICE = 1e-200
"""A greedy choice heeds the least difference between actions, so a trace on Q must last much longer."""
_TIDYING = 16
"""The steps between two searches for traces that have become negligible."""


class Traces(NamedTuple):
    """A list of the weights that have a trace. A weight is numbered row × columns + column."""

    decay: float  # γλ
    replacing: bool
    lifetime: int  # the steps after which a visit is negligible
    columns: int
    place: NDArray[np.int32]  # [weight]: where it is listed, or -1
    listed: States  # [place]: the weight
    z: Floats  # [place]
    visited: States  # [place]: the step of its last visit
    size: States  # [1]: how many are listed

    @classmethod
    def of(
        cls, env: Env, decay: float, table: Estimates, replacing: bool = False, greedy: bool = False
    ) -> "Traces":
        w = weights(table)
        least = _NEGLIGIBLE_TO_A_CHOICE if greedy else _NEGLIGIBLE
        lifetime = NEVER if decay == 1 else math.ceil(math.log(least, decay)) if decay else 1
        columns, rows = w.size // len(w), 1 if env.features is None else env.features.x.shape[1]
        room = min(w.size, (lifetime + _TIDYING) * rows * columns)
        lists = np.zeros(room, np.int64), np.zeros(room), np.zeros(room, np.int64), np.zeros(1, np.int64)
        return cls(decay, replacing, lifetime, columns, np.full(w.size, -1, np.int32), *lists)

    def strengths(self, env: Env, observations: States) -> Floats:
        """[observation]: how much is left of the last visit to its weights, from 0 to 1."""
        size, left = self.size[0], np.zeros(len(self.place) // self.columns)
        ages = env.agent[0]["steps"] - self.visited[:size]
        np.maximum.at(left, self.listed[:size] // self.columns, self.decay**ages)
        return left[observations] if env.features is None else env.features.overlap(left, observations)


@inline
def fade(env: Env, traces: Traces) -> None:
    """z ← γλ z, or 0 on an episode's first step."""
    steps, walked = env.agent[0]["steps"], env.agent[0]["walked"]
    if walked == 1:
        for place in range(traces.size[0]):
            traces.place[unsigned(traces.listed[place])] = -1
        traces.size[0] = 0
    elif walked > traces.lifetime and (traces.lifetime < _TIDYING or steps % _TIDYING == 0):
        _drop_negligible(traces, steps)
    for place in range(traces.size[0]):
        traces.z[place] *= traces.decay


@inline
def _drop_negligible(traces: Traces, steps: int) -> None:
    kept = 0
    for place in range(traces.size[0]):
        weight, stays = traces.listed[place], steps - traces.visited[place] < traces.lifetime
        traces.listed[kept], traces.z[kept] = weight, traces.z[place]
        traces.visited[kept], traces.place[weight] = traces.visited[place], kept if stays else -1
        kept += stays
    traces.size[0] = kept


@inline
def add_to_trace(env: Env, traces: Traces, s: int, column: int, amount: float) -> float:
    """z ← z + amount × φ(s), or for replacing traces the larger of the two. Returns z · φ(s)."""
    total = 0.0
    for k in range(active(env.features)):
        row, x = feature(env.features, s, k)
        if x == 0:
            continue
        weight = unsigned(row * traces.columns + column)
        if traces.place[weight] < 0:
            end = unsigned(traces.size[0])
            traces.place[weight], traces.listed[end], traces.z[end] = end, weight, 0.0
            traces.size[0] += 1
        place = unsigned(traces.place[weight])
        z = max(traces.z[place], amount * x) if traces.replacing else traces.z[place] + amount * x
        traces.z[place], traces.visited[place] = z, env.agent[0]["steps"]
        total += z * x
    return total


@inline
def visit(env: Env, traces: Traces, s: int, column: int, alpha: StepSize, rate: float) -> tuple[float, float]:
    """z ← γλ z + φ(s). Returns the step size to go on with, and z · φ(s).

    An automatic α differs between estimates, so it goes into the trace, by less as that nears 1.
    """
    fade(env, traces)
    amount = 1.0
    if automatic(alpha):
        reached = 0.0 if traces.replacing else add_to_trace(env, traces, s, column, 0.0)
        amount, rate = rate * (1 - reached), 1.0
    return rate, add_to_trace(env, traces, s, column, amount)


@inline
def add_traces(table: Estimates, step: float, traces: Traces) -> None:
    """w ← w + step × z."""
    w = weights(table).flat
    if step != 0:
        for place in range(traces.size[0]):
            w[unsigned(traces.listed[place])] += step * traces.z[place]
