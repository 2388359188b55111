"""Eligibility traces whose cost for a step does not depend on how many there are.

All traces fade alike, so they are stored divided by one common `fade`, and `totals` sums each step's
α δ × fade. A row is owed its trace times the growth of that sum since its mark, and is paid when it is
next read. The policy's columns and the values' have a sum each, since their step sizes differ.
"""

import math

import numpy as np

from gridlab.algorithms.learning.agent import UNDER_WAY
from gridlab.algorithms.learning.memory import DIRECTION, Memory, Tuning
from gridlab.kernels import inline
from gridlab.mdp import Floats, States

_RESCALE = 1e-5
_NEGLIGIBLE = 1e-12


def slots_needed(trace_decay: float) -> float:
    if trace_decay in (0, 1):
        return math.inf if trace_decay else 1
    return math.ceil(math.log(_RESCALE * _NEGLIGIBLE * (1 - trace_decay), trace_decay)) + 4


@inline
def slot_for(memory: Memory, seen: int) -> int:
    """The slot of an observation that is being visited."""
    agent = memory.agent[0]
    slot: int = memory.slot_of[seen]
    if slot < 0:
        slot = memory.slot_of[seen] = agent["traced"]
        agent["traced"] += 1
        record = memory.slots[slot]
        record["seen"], record["visits"], record["strength"] = seen, 0, 0.0
        memory.marks[slot, 0], memory.marks[slot, 1] = memory.totals[0], memory.totals[1]
        for column in range(memory.traces.shape[1]):
            memory.traces[slot, column] = memory.owed[slot, column] = 0.0
    return slot


@inline
def add_visit(memory: Memory, slot: int, column: int, rate: float, bounded: bool) -> float:
    """Add a visit, times its step size, to a trace. A bounded trace stays below 1, so it can't overshoot."""
    fade = memory.agent[0]["fade"]
    if bounded:
        rate *= 1 - memory.traces[slot, column] * fade
    memory.traces[slot, column] += rate / fade
    return rate


@inline
def pay(tuning: Tuning, memory: Memory, slot: int, row: Floats) -> None:
    for_policy = memory.totals[0] - memory.marks[slot, 0]
    for_values = memory.totals[1] - memory.marks[slot, 1]
    memory.marks[slot, 0], memory.marks[slot, 1] = memory.totals[0], memory.totals[1]
    for column in range(len(row)):
        row[column] += memory.traces[slot, column] * (
            for_policy if column < tuning.parameters else for_values
        )


@inline
def settle(tuning: Tuning, memory: Memory, seen: int) -> None:
    """Bring an observation's weights up to date."""
    if memory.slot_of[seen] >= 0:
        pay(tuning, memory, memory.slot_of[seen], memory.weights[seen])


@inline
def credit(
    tuning: Tuning, memory: Memory, slot: int, for_policy: float, for_values: float, noted: Floats
) -> None:
    """Move all weights by their traces times these amounts: the visited slot's now, and the others' later."""
    fade, row = memory.agent[0]["fade"], memory.weights[memory.slots[slot]["seen"]]
    memory.slots[slot]["strength"] += 1 / fade
    memory.totals[0] += for_policy * fade
    memory.totals[1] += for_values * fade
    memory.marks[slot, 0], memory.marks[slot, 1] = memory.totals[0], memory.totals[1]
    for column in range(len(row)):
        trace = noted[DIRECTION, column] = memory.traces[slot, column] * fade
        row[column] += trace * (for_policy if column < tuning.parameters else for_values)


@inline
def fade_traces(tuning: Tuning, memory: Memory) -> None:
    """z ← γλ z, or 0 after an episode. Before `fade` gets too small to divide by, it is multiplied in."""
    agent = memory.agent[0]
    fade = agent["fade"] = agent["fade"] * tuning.trace_decay if agent["outcome"] == UNDER_WAY else 0.0
    if fade >= _RESCALE:
        return
    kept = 0
    for slot in range(agent["traced"]):
        seen, strength = memory.slots[slot]["seen"], memory.slots[slot]["strength"] * fade
        pay(tuning, memory, slot, memory.weights[seen])
        memory.slot_of[seen] = -1
        if strength > _NEGLIGIBLE:
            memory.slot_of[seen] = kept
            memory.slots[kept]["seen"], memory.slots[kept]["strength"] = seen, strength
            memory.marks[kept, 0] = memory.marks[kept, 1] = 0.0
            for column in range(memory.traces.shape[1]):
                memory.traces[kept, column] = memory.traces[slot, column] * fade
            kept += 1
    agent["traced"], agent["fade"] = kept, 1.0
    memory.totals[0] = memory.totals[1] = 0.0


def unpaid(memory: Memory, parameters: int, seen: States, columns: slice) -> tuple[States, Floats]:
    """Which of the observations have a trace, and what their columns are owed. It changes nothing."""
    traced = np.flatnonzero(memory.slot_of[seen] >= 0)
    slots = memory.slot_of[seen[traced]]
    sums = (np.arange(memory.traces.shape[1]) >= parameters).astype(int)
    return traced, (memory.traces[slots] * (memory.totals - memory.marks[slots])[:, sums])[:, columns]


def strengths(memory: Memory, seen: States) -> Floats:
    """The accumulating trace of each observation, up to 1."""
    slots = memory.slot_of[seen]
    return np.where(slots >= 0, np.minimum(memory.slots["strength"][slots] * memory.agent["fade"], 1), 0.0)
