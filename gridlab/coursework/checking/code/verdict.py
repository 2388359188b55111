"""The verdict on a program, and its words."""

from dataclasses import dataclass
from math import inf, nan
from typing import Any

import numpy as np

from gridlab.coursework.checking.code.finding import Judgement, cell_table, policy_table
from gridlab.coursework.checking.marks import Marks
from gridlab.coursework.checking.verdict import NO_SLIP, Verdict, measured
from gridlab.mdp import Cell
from gridlab.programs.recording import Recording


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class CodeVerdict(Verdict):
    passed: bool | None
    line: int | None = None
    """Of the write that first went wrong, or where the program raised or was stopped."""
    cell: Cell | None = None
    write: int | None = None
    """The index of that write in the recording."""
    should: float | None = None
    """The right number for it."""
    step: int = 0
    """For a learner, the count of steps up to it."""

    @property
    def right(self) -> bool | None:
        return self.passed

    @property
    def first(self) -> Cell | None:
        return self.cell

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {"line": self.line, "cell": self.cell and list(self.cell)}


def _summary(subject: str, right: bool | None, label: str) -> str:
    """Such as 'mine.py is right as SARSA.'"""
    if right is None:
        return f"gridlab can't tell whether {subject} is right as {label}."
    return f"{subject} is {'right' if right else 'wrong'} as {label}."


def code_verdict(recording: Recording, finding: Judgement, label: str) -> CodeVerdict:
    """`label` names the algorithm. A wrong write comes before any failure that it may have caused."""
    mdp, failure = recording.world.mdp, recording.failure
    key, table, write = finding.key, finding.table, finding.write
    slip = finding.slip if write or not failure else None
    right, wrong = False if failure else finding.right, np.zeros(mdp.cells, np.bool_)
    obstacle = "" if right or write or slip else recording.obstacle
    right = None if obstacle else right
    error, greedy_value, measures = inf, nan, ""
    if table and not failure:
        answer = (policy_table if table.kind == "policy" else cell_table)(recording.numbers(table), mdp)
        if right is False and not write and not len(recording.transitions):
            wrong = key.wrong(answer, table.kind)
        with np.errstate(all="ignore"):
            error, greedy_value, measures = measured(
                Marks(answer, table.kind, key, wrong), key.values if key.optimal else None
            )
    diagnosis = " ".join(filter(None, [slip and slip.message, finding.remark]))
    line = None
    if write:
        line = (write.line if write.place is None else int(recording.writes["line"][write.place])) or None
        wrong[write.state : write.state + 1] = True
        diagnosis = " ".join(filter(None, [diagnosis or NO_SLIP, failure and failure.message]))
    elif failure:
        line, diagnosis = failure.line, failure.message
    quoted = f"Line {line}: {recording.program.line(line)}".removesuffix(": ") if line else ""
    return CodeVerdict(
        world=recording.world,
        kind=table.kind if table else "values",
        wrong=wrong.reshape(mdp.shape),
        summary=_summary(recording.program.name, right, label),
        largest_error=error,
        greedy_value=greedy_value,
        measures=measures,
        slip=slip,
        diagnosis=obstacle or diagnosis,
        difference="\n".join(filter(None, [quoted, write and write.difference])),
        arithmetic=write.arithmetic if write else None,
        passed=right,
        line=line,
        cell=mdp.cell(write.state) if write and write.state < mdp.cells else None,
        write=write.place if write else None,
        should=write.should if write else None,
        step=write.step if write else 0,
    )
