"""Learning from whole returns, without keeping the episode.

`totals` holds the discounted rewards so far. A first visit at step t leaves a trace of 1 / γᵗ in the
values' column, so what the trace is owed at the end is the return from t. A score leaves itself as a
trace, and is owed γᵗ G times itself. Memory is bounded by the observations, however long the episode.
"""

from gridlab.algorithms.learning.agent import CUT
from gridlab.algorithms.learning.memory import AFTER, BEFORE, Memory, Task, Tuning, copy_row, page
from gridlab.algorithms.learning.step_sizes import watch
from gridlab.algorithms.learning.traces import pay, slot_for
from gridlab.kernels import inline


@inline
def await_return(task: Task, tuning: Tuning, memory: Memory, state: int, action: int, heading: float) -> int:
    """Before a move: give the observation a slot that will collect what follows."""
    slot = slot_for(memory, task.observation[state])
    record, discount = memory.slots[slot], memory.agent[0]["discount"]
    if record["visits"] == 0:
        record["state"], record["action"], record["heading"] = state, action, heading
        record["discount"] = discount
        memory.traces[slot, tuning.parameters] = 1 / discount
    record["visits"] += 1
    return slot


@inline
def collect(task: Task, tuning: Tuning, memory: Memory) -> None:
    """After a move. At a cut, the estimate of the last state stands in for the rest."""
    agent = memory.agent[0]
    total = agent["episode_return"]
    if agent["outcome"] == CUT:
        total += agent["discount"] * memory.weights[task.observation[agent["state"]], tuning.parameters]
    memory.totals[0] = memory.totals[1] = total


@inline
def learn_return(tuning: Tuning, memory: Memory, slot: int, rate: float) -> None:
    """After an episode: V ← V + rate (G − V), by the slot's first visit."""
    agent, record = memory.agent[0], memory.slots[slot]
    row, value = memory.weights[record["seen"]], tuning.parameters
    pay(tuning, memory, slot, memory.owed[slot])
    error = memory.owed[slot, value] - row[value]
    note, noted = memory.notes[page(record["seen"])], memory.noted[page(record["seen"])]
    note["step"], note["outcome"], note["visits"] = agent["steps"], agent["outcome"], record["visits"]
    note["state"], note["action"], note["heading"] = record["state"], record["action"], record["heading"]
    note["discount"], note["signal"] = record["discount"], memory.owed[slot, value]
    note["rate"] = rate
    copy_row(row, noted[BEFORE])
    row[value] += rate * error
    noted[AFTER, value] = row[value]
    watch(tuning, agent, error)


@inline
def forget_episode(memory: Memory) -> None:
    for slot in range(memory.agent[0]["traced"]):
        memory.slot_of[memory.slots[slot]["seen"]] = -1
    memory.agent[0]["traced"] = 0
    memory.totals[0] = memory.totals[1] = 0.0
