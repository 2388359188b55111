"""What a program did: each number that it changed in a table, and each step that it took in the world."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridlab.errors import unknown
from gridlab.mdp import Floats, States
from gridlab.programs.program import Program
from gridlab.programs.protocol import TRANSITION, WRITE
from gridlab.worlds.base import BaseWorld

Records = NDArray[Any]
TableKind = Literal["values", "q", "policy"]


class Table(NamedTuple):
    """A variable that held a number for each state, or for each state and action."""

    id: int
    """Its number in the `table` field of writes."""
    name: str
    kind: TableKind
    width: int
    """1, or the count of actions. A policy of width 1 holds actions' numbers."""
    returned: bool


class Failure(NamedTuple):
    """Why a program did not finish."""

    message: str
    line: int | None = None
    traceback: str = ""
    """Python's own account, if the program raised."""


@dataclass(frozen=True, eq=False, repr=False)
class Recording:
    world: BaseWorld
    program: Program
    tables: tuple[Table, ...] = ()
    """The likeliest to be the program's main table first."""
    writes: Records = field(default_factory=lambda: np.zeros(0, WRITE))
    """Each number that changed, in order. Those that one line changed at once share an `update`.

    A table holds nan until it is written. `line` is 0 where it is not known, and `step` counts the
    transitions so far.
    """
    transitions: Records = field(default_factory=lambda: np.zeros(0, TRANSITION))
    """With the program's own α and ε just after each, or nan."""
    printed: str = ""
    failure: Failure | None = None
    complete: bool = False
    """Whether it goes on to the program's end. If not, the last writes jump to the final numbers."""
    traced: bool = False
    """Whether every line was followed. If not, later changes were seen only at the environment's steps."""
    policy: Floats | None = None
    """[state, action]: the policy that its function was handed, if it takes one."""
    settings: Mapping[str, float] = field(default_factory=dict)
    """Its gamma, theta, alpha and epsilon, where it has variables of the usual names."""
    obstacle: str = ""
    """Something that it needed and gridlab couldn't give, such as a package, in a sentence."""
    old_gym: bool = False
    """Whether it takes four results from `step`, so that a time limit looks like an end."""

    def table(self, name: str | None = None) -> Table | None:
        """The table of that name, or else the likeliest. None if the program had none."""
        if name is None or not self.tables:
            return next(iter(self.tables), None)
        for table in self.tables:
            if name in (table.name, table.name.rpartition(".")[2]):
                return table
        raise unknown("table", name, [table.name for table in self.tables])

    def writes_to(self, table: Table) -> States:
        """The indices of a table's writes."""
        return np.flatnonzero(self.writes["table"] == table.id)

    def numbers(self, table: Table) -> Floats:
        """[state, 1 or action]: a table at the end."""
        return numbers_after(self.writes[self.writes_to(table)], self.world.mdp.states, table.width)

    def sweep_starts(self, table: Table) -> States:
        """The indices of the writes that begin a pass over the states, after the table's creation."""
        indices = self.writes_to(table)
        updates = self.writes["update"][indices]
        indices, updates = indices[updates > updates[:1]], updates[updates > updates[:1]]
        if not len(indices):
            return indices
        firsts = np.flatnonzero(np.diff(updates, prepend=-1))
        states = self.writes["state"][indices]
        first, last = states[firsts], states[np.append(firsts[1:], len(states)) - 1]
        moves = first[1:] - last[:-1]
        forward, back = (moves > 0).sum(), (moves < 0).sum()
        if min(forward, back) > 10 and 2 * min(forward, back) > max(forward, back):
            return np.asarray(indices[firsts[_repeats(first)]])
        whole = first != last
        turns = (moves < 0 if forward >= back else moves > 0) | whole[1:] | whole[:-1]
        return np.asarray(indices[firsts[np.append(True, turns)]])


def numbers_after(writes: Records, states: int, width: int) -> Floats:
    """[state, 1 or action]: what these writes to one table leave in it."""
    latest = np.full(states * width, -1)
    np.maximum.at(latest, writes["state"] * width + writes["action"], np.arange(len(writes)))
    return np.asarray(np.append(writes["value"], np.nan)[latest].reshape(states, width))


def _repeats(states: States) -> list[int]:
    """Where sweeps in no fixed order begin: at the first state, and whenever one comes round again."""
    starts, seen, previous = [0], set[int](), -1
    for place, state in enumerate(states.tolist()):
        if state in seen and state != previous:
            starts.append(place)
            seen.clear()
        seen.add(previous := state)
    return starts
