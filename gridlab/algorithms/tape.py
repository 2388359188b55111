"""All that a user's program did, as data that a run can replay. Importing this loads no numba."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridlab.algorithms.explanation import Explanation
from gridlab.mdp import Floats, States

Status = Literal["finished", "failed", "stopped"]


@dataclass(frozen=True, eq=False)
class TableHistory:
    """A table, and each change to it in order. A position counts the updates or steps that are done."""

    name: str
    first: Floats
    """[state, column]: one column for values, or one for each action."""
    positions: States
    """[change]: the first position that shows it."""
    entries: States
    """[change]: an index into the flat table."""
    numbers: Floats

    def between(self, start: int, end: int) -> slice:
        """The changes that lead from one position to a later one."""
        return slice(*np.searchsorted(self.positions, (start, end), "right"))

    def apply(self, table: Floats, start: int, end: int) -> None:
        changes = self.between(start, end)
        table.put(self.entries[changes], self.numbers[changes])

    def numbers_at(self, entries: States, position: int) -> Floats:
        """These entries as they were at a position."""
        latest = self._latest(entries, position)
        numbers = self.first.take(entries)
        numbers[latest >= 0] = self.numbers[latest[latest >= 0]]
        return numbers

    def row_at(self, state: int, position: int) -> Floats:
        return self.numbers_at(self._row(state), position)

    def last_changed(self, state: int, position: int) -> int | None:
        """The position of a state's latest change, up to this one."""
        latest = self._latest(self._row(state), position).max()
        return int(self.positions[latest]) if latest >= 0 else None

    def _row(self, state: int) -> States:
        return np.asarray(state * self.first.shape[1] + np.arange(self.first.shape[1]))

    def _latest(self, entries: States, position: int) -> States:
        """[entry]: the index of its latest change up to a position, or −1."""
        base = entries * (len(self.entries) + 1)
        found = self._by_entry[np.searchsorted(self._by_entry, base + self.between(0, position).stop) - 1]
        return np.asarray(np.where(found >= base, found - base, -1))

    @cached_property
    def _by_entry(self) -> States:
        """Each change's entry and index as one number, in order, after a −1."""
        return np.append(-1, np.sort(self.entries * (len(self.entries) + 1) + np.arange(len(self.entries))))


class Assessment(NamedTuple):
    """The verdict on a program, and where on its tape it went wrong."""

    right: bool | None
    """None if it has not been judged."""
    headline: str
    detail: str = ""
    line: int | None = None
    position: int | None = None
    state: int | None = None
    """The state of the first wrong update."""
    correction: str = ""
    """Words for that state's cell, such as 'not 0.333'."""
    arithmetic: Explanation | None = None


@dataclass(frozen=True, eq=False)
class Tape:
    """Arrays marked [position] have an entry for each update or step, so entry 0 leads to position 1."""

    source: tuple[str, ...]
    printed: str
    options: Mapping[str, Any]
    judged_as: str | None
    """The name of one of gridlab's algorithms."""
    functions: tuple[str, ...]
    """Those that could have been called."""
    tables: tuple[str, ...]
    """The names of all that could have been shown."""
    table: TableHistory
    policy: TableHistory | None
    """Each action's chance, if it follows a policy that is not simply greedy for its table."""
    evaluates_only: bool
    lines: States
    """[position]: the line that acted, counted from 1."""
    states: States
    """[position]: the state that was updated, or that the step left."""
    moves: NDArray[Any] | None
    """[position]: a learner's steps, as a Recording's `transitions`."""
    returns: Floats
    """[count of episodes]: the sum of their discounted returns."""
    round_ends: States
    """The positions at which its sweeps or episodes are complete."""
    status: Status
    reason: str
    assessment: Assessment
    is_partial: bool = False
    """Whether this is only a first look at a program that takes longer."""
    reference: tuple[str, NDArray[np.void]] | None = None
    """The name and the history of gridlab's own run of the same algorithm."""

    @property
    def length(self) -> int:
        return len(self.states)

    @property
    def units(self) -> tuple[str, str]:
        return ("update", "sweep") if self.moves is None else ("step", "episode")

    @property
    def holds_q(self) -> bool:
        return bool(self.table.first.shape[1] > 1)

    def rounds_at(self, position: int) -> int:
        """The sweeps or episodes that are complete at a position."""
        return int(np.searchsorted(self.round_ends, position, "right"))

    def end_of(self, rounds: int) -> int:
        """The position at which so many sweeps or episodes are complete, or else the last."""
        return int(self.round_ends[min(rounds, len(self.round_ends)) - 1]) if rounds and self.length else 0

    def largest_change(self, rounds: int) -> float:
        """The most that the last of so many sweeps changed any number."""
        start, end = self.end_of(rounds - 1), self.end_of(rounds)
        changes = self.table.between(start, end)
        before, after = (self.table.numbers_at(self.table.entries[changes], at) for at in (start, end))
        return float(
            abs(np.subtract(after, before, np.zeros(len(after)), where=after != before)).max(initial=0)
        )

    def line_at(self, position: int) -> int | None:
        return int(self.lines[position - 1]) or None if position else None
