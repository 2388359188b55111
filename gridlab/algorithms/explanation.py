"""The arithmetic behind one update, ready to be shown."""

from dataclasses import dataclass
from typing import NamedTuple

from gridlab.numerals import number
from gridlab.printing import printable


class Term(NamedTuple):
    """One line of a sum, such as 'to (2, 4)', '⅓ × (0 + 0.99 × 0.3948)', 0.1303."""

    label: str
    arithmetic: str
    value: float
    cells: tuple[str, ...] = ()
    """If it is an action's outcome: its s′, p, r and v(s′), for a table."""


class Working(NamedTuple):
    """A quantity and the terms behind it, such as '↑ up', 'π = 1', 'q', 0.4691."""

    title: str
    remark: str
    symbol: str
    value: float
    terms: tuple[Term, ...] = ()
    used: bool = True
    """Whether it went into the result: an action that the policy takes, or that won."""
    successors: tuple[int, ...] = ()
    chance: str = ""
    """If it is an action of a weighted sum: π(a | s)."""


class LastLine(NamedTuple):
    """What the workings come to, such as 'max(0.1, 0.4691)', 'was 0.4688', 'v(s)', '0.4691'."""

    arithmetic: str
    before: str
    symbol: str
    result: str
    value: float | None = None
    """The result in full, if it is a number."""
    remark: str = ""


@dataclass(frozen=True)
class Explanation:
    equation: str
    workings: tuple[Working, ...]
    conclusion: str
    """What came of it, such as 'This sweep: 0.4688 → 0.4691'."""
    result: float | None = None
    """The number that the update stored, worked out again from what it read."""
    last_line: LastLine | None = None
    """The conclusion as a sum, where it is one."""
    choice: str = ""
    """For a learner's step, whether it explored."""

    @property
    def successors(self) -> set[int]:
        return {state for working in self.workings if working.used for state in working.successors}

    @printable
    def __str__(self) -> str:
        lines = [self.equation, self.choice]
        for working in self.workings:
            heading = [working.title, working.remark, f"{working.symbol} = {number(working.value, 6)}"]
            lines.append("  ".join(filter(None, heading)))
            lines += [f"    {label}: {sum_} = {number(value, 6)}" for label, sum_, value, _ in working.terms]
        if line := self.last_line:
            lines.append(f"{line.symbol} = {line.arithmetic} = {line.result}")
        return "\n".join(filter(None, [*lines, self.conclusion]))
