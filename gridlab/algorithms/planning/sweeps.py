"""The plumbing of a sweeping loop: which states come next, where to pause, and when the values have settled.

A kernel backs up a batch of states between `begin_batch` and `end_batch`. A batch is the rest of a sweep or
as much of it as was asked for, and in an asynchronous order a single state.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridlab.algorithms.planning.asynchronous import Picker, pick
from gridlab.algorithms.planning.stopping import StopRule, negligible
from gridlab.algorithms.protocol import Record, record
from gridlab.kernels.bellman import Lookahead, Places
from gridlab.kernels.jit import copy_into, inline, unsigned
from gridlab.mdp import Floats

CURSOR = record(
    # `place` counts this sweep's backups. `left` and `swept` count those still to do and the sweeps done, in
    # this call. `unsettled` is the last state that was found not to have settled.
    "place left swept settled unsettled",
    "delta",
)


class Sweeps(NamedTuple):
    ahead: Lookahead
    states: Places  # those of one sweep, row by row
    queue: Places  # the same, or the one state that the picker has picked
    synchronous: bool
    picker: Picker | None  # in an asynchronous order
    policy: Floats | None  # what the backups follow, for the picker; None for the best action
    rule: StopRule
    before: Floats  # the values as this sweep found them
    cursor: NDArray[np.void]  # [1] of CURSOR
    deltas: Floats  # filled in with Δ for each sweep of this call
    snapshots: Floats  # [sweep, state]: likewise with the values, unless it is empty


@inline
def running(sweeps: Sweeps) -> bool:
    return bool(sweeps.cursor[0]["left"] > 0)


@inline
def begin_batch(sweeps: Sweeps, V: Floats) -> slice:
    """Returns the part of `sweeps.queue` that is to be backed up now."""
    cursor, before, peak = sweeps.cursor[0], sweeps.before, sweeps.rule.peak
    if cursor["place"] == 0:
        cursor["delta"] = 0.0
        for s in range(len(V)):
            before[s] = V[s]
            peak[s] = abs(V[s]) if abs(V[s]) > peak[s] else peak[s]
    return _batch(sweeps.picker, sweeps, cursor, V)


@inline
def _batch(picker: Picker | None, sweeps: Sweeps, cursor: Record, V: Floats) -> slice:
    if picker is None:  # numba leaves out the rest, since `picker` is an argument
        return slice(cursor["place"], cursor["place"] + cursor["left"])
    pick(picker, sweeps.ahead.model, sweeps.policy, V, sweeps.states, cursor["place"])
    return slice(0, 1)


@inline
def end_batch(sweeps: Sweeps, V: Floats, delta: float) -> None:
    """`delta` is the batch's largest change. After a sweep that leaves the values settled, the loop ends."""
    cursor = sweeps.cursor[0]
    cursor["delta"] = max(cursor["delta"], delta)
    _count(sweeps.picker, sweeps, cursor, V)
    if cursor["place"] == len(sweeps.states):
        sweeps.deltas[cursor["swept"]] = cursor["delta"]
        if len(sweeps.snapshots):
            copy_into(sweeps.snapshots[cursor["swept"]], V)
        cursor["place"], cursor["swept"] = 0, cursor["swept"] + 1
        cursor["settled"] = _settled(sweeps.picker, sweeps, cursor, V)
        if cursor["settled"]:
            cursor["left"] = 0


@inline
def _count(picker: Picker | None, sweeps: Sweeps, cursor: Record, V: Floats) -> None:
    if picker is None:
        done = min(cursor["left"], len(sweeps.states) - cursor["place"])
        cursor["place"], cursor["left"] = cursor["place"] + done, cursor["left"] - done
    else:
        s = unsigned(picker.picked[0])
        goes_on = picker.order.follow_backup(
            sweeps.ahead.model, sweeps.policy, V, s, V[s] - picker.previous[s]
        )
        cursor["place"], cursor["left"] = cursor["place"] + 1, cursor["left"] - 1 if goes_on else 0


@inline
def _settled(picker: Picker | None, sweeps: Sweeps, cursor: Record, V: Floats) -> bool:
    rule = sweeps.rule
    if rule.theta and not cursor["delta"] < rule.theta:
        return False
    if picker is not None:  # its sweep can miss states, so what changed proves nothing
        return picker.order.has_settled(sweeps.ahead, sweeps.policy, V, sweeps.states, rule)
    s = cursor["unsettled"]
    for _ in range(len(V)):
        if not negligible(rule, V[unsigned(s)] - sweeps.before[unsigned(s)], V, unsigned(s)):
            cursor["unsettled"] = s
            return False
        s = s - 1 if s else len(V) - 1
    return True
