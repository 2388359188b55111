"""Many seeds in one call of a learner's kernel, which needs no code for it: `running` begins each in turn."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridlab.algorithms.protocol import Record, record
from gridlab.kernels.jit import copy_into, inline
from gridlab.kernels.sampling import Random
from gridlab.mdp import Floats

Words = NDArray[np.uint64]

EPISODES, REWARD, RETURN, STEPS = range(4)
"""The columns of the log: sums over a point's episodes."""
BEYOND, LAST = -2, -1
"""The log's rows after its points: all later episodes, and the last one alone."""

CURSOR = record("run logged point stride most_cuts cancelled")
"""The `run` under way has `logged` episodes, and is filling a `point`, which takes `stride` of them."""


class Batch(NamedTuple):
    streams: Words  # [run]: each one's random state; none for a single run
    memory: Words  # the buffer that the learner's arrays are views of
    fresh: Words  # what it holds before the first step
    cursor: NDArray[np.void]  # [1]
    log: Floats  # [run, point, column]
    diverged: NDArray[np.bool_]  # [run]
    weights: Words  # the places in `memory` that are copied at each point, if any
    snapshots: Words  # [run, point, weight]; after the points, the run's end

    @classmethod
    def none(cls) -> "Batch":
        words, table, flags = np.zeros(0, np.uint64), np.zeros((0, 0, 0)), np.zeros(0, np.bool_)
        return cls(words, words, words, np.zeros(1, CURSOR), table, flags, words, table.view(np.uint64))


@inline
def keep_going(batch: Batch, agent: Record, random: Random, unfinished: bool) -> bool:
    """Log an episode that has just ended, and when a run is over begin the next. False after the last."""
    cursor = batch.cursor[0]
    if agent["episodes"] > cursor["logged"]:
        _log_episode(batch, agent)
    if unfinished and agent["cuts"] < cursor["most_cuts"] and not cursor["cancelled"]:
        return True
    _snap(batch, LAST)
    batch.diverged[cursor["run"]] = agent["diverged"] != 0
    cursor["run"], cursor["logged"], cursor["point"] = cursor["run"] + 1, 0, 0
    if cursor["run"] == len(batch.streams) or cursor["cancelled"]:
        return False
    copy_into(batch.memory, batch.fresh)
    random[0] = batch.streams[cursor["run"]]
    return True


@inline
def _log_episode(batch: Batch, agent: Record) -> None:
    cursor = batch.cursor[0]
    log, point = batch.log[cursor["run"]], cursor["point"]
    episode = 1.0, agent["episode_reward"], agent["episode_return"], float(agent["length"])
    for column, amount in enumerate(episode):
        log[point, column] += amount
        log[LAST, column] = amount
    _snap(batch, point)
    cursor["logged"] = agent["episodes"]
    if log[point, EPISODES] == cursor["stride"] and point < len(log) + BEYOND:
        cursor["point"] += 1


@inline
def _snap(batch: Batch, point: int) -> None:
    run = batch.cursor[0]["run"]
    for index in range(len(batch.weights)):
        batch.snapshots[run, point, index] = batch.memory[batch.weights[index]]
