"""What a diagram shows of a table: its states, a dot for each action, and an arrow for each next state."""

import math
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

from gridlab.numerals import chance
from gridlab.render.wording import one_line, signed
from gridlab.worlds.table import TableWorld
from gridlab.worlds.transitions import Row

_LEAST_FAN, _MOST_LABELLED = 5, 48


class Arrow(NamedTuple):
    target: int
    weight: float
    chance: str
    """Empty if it is certain."""
    reward: str


class Choice(NamedTuple):
    """An action that a state offers."""

    state: int
    action: int
    name: str
    arrows: tuple[Arrow, ...]
    sound: bool
    """Whether its rows have no problem."""


@dataclass(frozen=True)
class Graph:
    names: tuple[str, ...]
    terminal: frozenset[int]
    starts: tuple[tuple[int, float], ...]
    choices: tuple[Choice, ...]

    @cached_property
    def links(self) -> frozenset[tuple[int, int]]:
        """The pairs of states that an arrow joins, the lower first."""
        pairs = {(each.state, arrow.target) for each in self.choices for arrow in each.arrows}
        return frozenset((min(pair), max(pair)) for pair in pairs if pair[0] != pair[1])

    @cached_property
    def parallel(self) -> dict[tuple[int, int], list[Choice]]:
        """By state and next state, the actions that surely lead from the one to the other."""
        parallel = defaultdict(list)
        for each in self.choices:
            if len(each.arrows) == 1 and each.arrows[0].target != each.state:
                parallel[each.state, each.arrows[0].target].append(each)
        return dict(parallel)

    def fan_of(self, choice: Choice) -> list[Choice]:
        """The actions that lie side by side with this one, if they are so many that they form a fan."""
        fan = self.parallel.get((choice.state, choice.arrows[0].target), [])
        return fan if len(fan) >= _LEAST_FAN and len(choice.arrows) == 1 else []

    @cached_property
    def is_crowded(self) -> bool:
        """Whether it has so many arrows that only one state's can be labelled."""
        return sum(len(each.arrows) for each in self.choices) > _MOST_LABELLED


@lru_cache(maxsize=8)
def graph_of(world: TableWorld) -> Graph:
    index, faulty = world.index, {problem.row for problem in world.problems}
    choices = []
    for (state, action), numbers in world.choices.items():
        by_target = defaultdict(list)
        for number in numbers:
            by_target[world.rows[number].next].append(world.rows[number])
        arrows = tuple(_arrow(index[name], rows) for name, rows in by_target.items())
        number, sound = world.actions.index(action), faulty.isdisjoint(numbers)
        choices.append(Choice(index[state], number, one_line(action), arrows, sound))
    return Graph(
        tuple(map(one_line, world.states)),
        frozenset(index[name] for name in world.ends if name in index),
        tuple((index[name], share) for name, share in world.starts.items() if name in index and share > 0),
        tuple(choices),
    )


def _arrow(target: int, rows: list[Row]) -> Arrow:
    """The arrow for rows with one next state. Two even rewards are both named, and of others the mean."""
    total, rewards = sum(row.chance for row in rows), [*dict.fromkeys(row.reward for row in rows)]
    if len(rewards) == 1 or not total or (len(rows) == 2 and rows[0].chance == rows[1].chance):
        reward = " or ".join(map(signed, rewards[:2]))
    else:
        reward = f"mean {signed(round(sum(row.chance * row.reward for row in rows) / total, 12))}"
    return Arrow(target, total, "" if math.isclose(total, 1) else chance(total), reward)
