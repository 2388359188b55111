"""A world that is a table of transitions: any finite MDP, with named states and actions."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cached_property
from itertools import islice
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from gridlab.errors import InputError, within
from gridlab.mdp import ACTING, END, GOAL, HOLE, MDP, frozen
from gridlab.models import sparse_model
from gridlab.numerals import counted, number
from gridlab.worlds.base import BaseWorld
from gridlab.worlds.transitions import (
    COLUMNS,
    END_NAME,
    MAX_PAIRS,
    MAX_TRANSITIONS,
    Row,
    cell_text,
    check_count,
    parse_cell,
    parse_name,
    parse_row,
)

Names = tuple[str, ...]

_SLACK = 1e-5
"""How far from 1 chances may add up, as a spreadsheet's rounded ones do. They are then scaled."""
_SHOWN = 40


class Problem(NamedTuple):
    """What keeps a table from being run. `row` is an index, or None if no row is at fault."""

    row: int | None
    column: str
    message: str


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class TableWorld(BaseWorld):
    """State n is the cell (0, n). A table with `problems` is a draft: it can be edited and saved, not run."""

    axis_labels: ClassVar[tuple[str, str]] = ("", "state")
    state_noun: ClassVar[str] = "state"

    rows: tuple[Row, ...] = ()
    terminal: Names = ()
    goals: Names = ()
    holes: Names = ()
    """Like `terminal`, these and the goals end the episode, and a result says how often each kind does."""
    start: Mapping[str, float] = field(default_factory=dict)
    """The first states' chances. With none, episodes begin in the first state that acts."""
    alike: tuple[Names, ...] = ()
    """Groups of states that look alike to a learner."""
    state_order: Names = ()
    action_order: Names = ()
    """Those that are numbered first. The others follow as they appear."""
    places: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    """Where a diagram draws states, as (x, y) with y down. Neighbours are about 1 apart."""
    lines: Sequence[int] = ()
    """Each row's line in the CSV that it was read from, for messages."""

    def __post_init__(self) -> None:
        check_count(len(self.rows))

    @classmethod
    def from_rows(
        cls, rows: Iterable[Any], start: object = (), terminal: object = (), **rules: object
    ) -> Self:
        """A world from (state, action, next, chance, reward) rows. The keywords are a world file's keys."""
        given, parsed = list(islice(rows, MAX_TRANSITIONS + 1)), []
        check_count(len(given))
        for index, cells in enumerate(given):
            with within(f"row {index + 1}"):
                parsed.append(parse_row(cells))
        world = cls(rows=tuple(parsed), start=parse_start(start), terminal=parse_names(terminal))
        world = world.with_rules(**rules)
        world.check()
        return world

    # States and actions

    @cached_property
    def _columns(self) -> tuple[tuple[Any, ...], ...]:
        return tuple(tuple([row[column] for row in self.rows]) for column in range(len(COLUMNS)))

    @cached_property
    def _acting(self) -> dict[str, None]:
        return dict.fromkeys(self._columns[0])

    @cached_property
    def ends(self) -> dict[str, int]:
        """The terminal states, each with its role: END, GOAL or HOLE."""
        listed = ((self.terminal, END), (self.goals, GOAL), (self.holes, HOLE))
        ends = {name: role for names, role in listed for name in names}
        if END_NAME in self._columns[2] or END_NAME in self._acting:
            ends.setdefault(END_NAME, END)
        return ends

    @cached_property
    def states(self) -> Names:
        """As they first appear under `state`, then the terminal ones, and in a draft any other `next`."""
        return tuple(dict.fromkeys((*self.state_order, *self._acting, *self.ends, *self._columns[2])))

    @cached_property
    def index(self) -> dict[str, int]:
        """Each state's number."""
        return {name: state for state, name in enumerate(self.states)}

    @cached_property
    def actions(self) -> Names:
        used = dict.fromkeys(self._columns[1])
        return tuple(dict.fromkeys((*filter(used.__contains__, self.action_order), *used)))

    @property
    def shape(self) -> tuple[int, int]:
        return 1, max(len(self.states), 1)

    @property
    def starts(self) -> Mapping[str, float]:
        return self.start or dict.fromkeys(islice(filter(self._acting.__contains__, self.states), 1), 1.0)

    @cached_property
    def choices(self) -> dict[tuple[str, str], list[int]]:
        """The indices of the rows of each state and action."""
        choices: dict[tuple[str, str], list[int]] = {}
        for index, row in enumerate(self.rows):
            choices.setdefault(row[:2], []).append(index)
        return choices

    @cached_property
    def state_numbers(self) -> tuple[int | None, ...] | None:
        """The states' names as numbers, with None for `end`, if all the others are whole numbers."""
        if not all(re.fullmatch(rf"-?[0-9]{{1,15}}|{END_NAME}", name) for name in self.states):
            return None
        return tuple(None if name == END_NAME else int(name) for name in self.states)

    @cached_property
    def _arrays(self) -> tuple[Any, ...]:
        """Each row's pair (state × actions + action), next state, chance, reward, and pair's total."""
        actions = {name: action for action, name in enumerate(self.actions)}
        state, action, successor = (
            np.fromiter(map(numbers.__getitem__, names), np.int64, len(names))
            for names, numbers in zip(self._columns, (self.index, actions, self.index), strict=False)
        )
        pair, (chance, reward) = state * len(actions) + action, np.array(self._columns[3:], np.float64)
        choice = np.unique(pair, return_inverse=True)[1]
        return pair, successor, chance, reward, np.bincount(choice, chance)[choice]

    # Problems

    @cached_property
    def problems(self) -> tuple[Problem, ...]:
        return tuple(self._problems())

    def _problems(self) -> Iterator[Problem]:
        if not self.rows:
            yield Problem(None, "state", "the table has no rows")
            return
        if len(self.states) * len(self.actions) > MAX_PAIRS:
            size = f"{counted(len(self.states), 'state')} × {counted(len(self.actions), 'action')}"
            yield Problem(None, "action", f"the table has {size}; the limit is {MAX_PAIRS:,} in all")
        yield from self._row_problems()
        yield from self._case_problems()
        named = {"start": self.start, "states": self.state_order, "alike": sum(self.alike, ())}
        for key, names in named.items():
            for name in names:
                if name not in self._acting and name not in self.ends:
                    yield Problem(None, key, f"{key}: {self._without_rows(name)}")
                elif key == "start" and name in self.ends:
                    yield Problem(None, key, f"an episode can't start in {name!r}, which is terminal")
        if abs((total := math.fsum(self.starts.values())) - 1) > _SLACK:
            yield Problem(None, "start", f"the chances of the starts add up to {number(total, 6)}, not 1")
        for group in self.alike:
            offers = [{action for action in self.actions if (name, action) in self.choices} for name in group]
            if any(offer != offers[0] for offer in offers):
                yield Problem(None, "alike", f"{', '.join(group)} look alike, so they need the same actions")

    def _row_problems(self) -> Iterator[Problem]:
        pair, successor, _, _, total = self._arrays
        acts, ends = (
            np.array([name in names for name in self.states]) for names in (self._acting, self.ends)
        )
        faults = ends[pair // len(self.actions)], ~(acts | ends)[successor], np.abs(total - 1) > _SLACK
        for count, index in enumerate(np.flatnonzero(np.any(faults, axis=0)).tolist()):
            row = self.rows[index]
            if faults[0][index]:
                yield Problem(index, "state", f"{row.state!r} is terminal, so it can't have rows")
            if faults[1][index]:
                yield Problem(index, "next", self._without_rows(row.next, hint=count < 5))
            if faults[2][index]:
                what = f"the chances of {row.action!r} in {row.state!r} add up to {number(total[index], 6)}"
                rounded = "; write a fraction such as 1/3 in full" if abs(total[index] - 1) < 0.0101 else ""
                yield Problem(index, "chance", f"{what}, not 1{rounded}")

    def _case_problems(self) -> Iterator[Problem]:
        """A spreadsheet or a slip of the hand makes 'High' of 'high', which would take its rows away."""
        reached = {*self._columns[2], *self.start, *self.state_order}
        if strays := self._acting.keys() - reached:
            spellings = {name.casefold(): name for name in self.states if name in reached}
            for index, row in enumerate(self.rows):
                if row.state in strays and (twin := spellings.get(row.state.casefold())):
                    yield Problem(index, "state", f"nothing leads to {row.state!r}; did you mean {twin!r}?")

    def _without_rows(self, name: str, hint: bool = True) -> str:
        """A hint takes long among thousands of states, so only the first few faults get one."""
        known = (
            {each.lower(): each for each in (*islice(self._acting, 5000), *self.ends, END_NAME)}
            if hint
            else {}
        )
        close = get_close_matches(name.lower(), known, n=1)
        guess = f"did you mean {known[close[0]]!r}? If not, " if close else ""
        return (
            f"{name!r} has no rows of its own; {guess}add some, call it {END_NAME}, or list it under terminal"
        )

    def check(self) -> None:
        if (problem := next(self._problems(), None)) is None:
            return
        if problem.row is None:
            raise InputError(problem.message)
        place = f"line {self.lines[problem.row]}" if self.lines else f"row {problem.row + 1} of the table"
        raise InputError(f"{place} ({', '.join(self.rows[problem.row][:3])}): {problem.message}")

    # The MDP

    def _build_mdp(self) -> MDP:
        self.check()
        pair, successor, chance, reward, total = self._arrays
        chance = np.where(np.abs(total - 1) > 1e-15, chance / total, chance)
        order = np.argsort(pair, kind="stable")
        order = order[chance[order] > 0]
        role = np.array([self.ends.get(name, ACTING) for name in self.states])
        unpaid = np.zeros((len(role), len(self.actions)))
        model = sparse_model(
            pair[order], successor[order], chance[order], unpaid, reward[order], role, self.rules.gamma
        )

        starts = {self.index[name]: share for name, share in self.starts.items() if share > 0}
        shares = np.array([starts[state] for state in sorted(starts)])
        alias = np.full(len(role), -1, np.int16)
        for look, names in enumerate(self.alike):
            alias[[self.index[name] for name in names]] = look
        return MDP(
            model,
            self.shape,
            self.actions,
            np.array(sorted(starts)),
            self.rules.time_limit,
            alias if self.alike else None,
            role[model.successor] == HOLE,
            frozen(shares / shares.sum() if np.ptp(shares) else shares[:0]),
            self.states,
            self.action_noun,
        )

    # Printing

    @property
    def _size(self) -> str:
        return f"{counted(len(self.states), 'state')}, {counted(len(self.actions), 'action')}"

    def _picture(self) -> str:
        cells = [COLUMNS, *((*row[:3], *map(cell_text, row[3:])) for row in self.rows[:_SHOWN])]
        more = [f"… and {len(self.rows) - _SHOWN:,} more"] if len(self.rows) > _SHOWN else []
        return "\n".join([*in_columns(cells), *more])


def in_columns(cells: Sequence[Sequence[str]]) -> list[str]:
    """Rows of text as lines in which the columns are aligned."""
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in cells]


def parse_names(given: object) -> Names:
    """One name or a list of them, each once."""
    return tuple(dict.fromkeys(map(parse_name, given if isinstance(given, list | tuple) else [given])))


def parse_start(given: object) -> dict[str, float]:
    """The first states' chances, from a name, a list of equally likely names, or a table of chances."""
    if isinstance(given, Mapping):
        return {parse_name(name): parse_cell("chance", chance) for name, chance in given.items()}
    names = parse_names(given)
    return {name: 1 / len(names) for name in names}
