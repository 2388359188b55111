"""The gambler's problem: Example 4.3 of Sutton & Barto."""

from dataclasses import dataclass
from typing import ClassVar

from gridlab.options import Option
from gridlab.worlds.table import TableWorld
from gridlab.worlds.transitions import Row


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Gambler(TableWorld):
    """A state is a capital and an action a stake, which heads doubles and tails loses. The goal pays 1."""

    axis_labels: ClassVar[tuple[str, str]] = ("", "capital")
    action_noun: ClassVar[str] = "stake"

    heads: float = 0.4
    goal: int = 100

    parameter_options: ClassVar[tuple[Option, ...]] = (
        Option("heads", "Chance of heads", "number", heads, "The chance that a stake is won.", 0, 1),
        Option("goal", "Goal", "integer", goal, "The capital at which the gambler has won.", 2, 500),
    )

    def __post_init__(self) -> None:
        names, tails = tuple(map(str, range(self.goal + 1))), round(1 - self.heads, 16)
        rows = tuple(
            Row(names[capital], names[stake], names[after], chance, float(after == self.goal))
            for capital in range(1, self.goal)
            for stake in range(1, min(capital, self.goal - capital) + 1)
            for after, chance in ((capital + stake, self.heads), (capital - stake, tails))
        )
        start = {names[self.goal // 2]: 1.0}
        vars(self).update(rows=rows, state_order=names, holes=names[:1], goals=names[-1:], start=start)
