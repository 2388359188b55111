"""Check my answer: is a table of values, Q-values or a policy right, and if not, why not?"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from os import PathLike
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gridlab.algorithms.explanation import Explanation
from gridlab.algorithms.planning.arithmetic import GREEDY, explain_backup
from gridlab.coursework.marking import Key, Kind
from gridlab.coursework.slips import Slip, find_slip
from gridlab.errors import within
from gridlab.exact.solver import ExactSolver
from gridlab.formats.number_tables import CellTable, parse_table, read_table, table_from_array
from gridlab.formats.policy_file import policy_by_state
from gridlab.mdp import MDP, Bools, Cell
from gridlab.numerals import counted, number
from gridlab.runs.frame import END, Frame, Place
from gridlab.runs.run import Run
from gridlab.worlds.base import BaseWorld

Answer = str | PathLike[str] | NDArray[Any]
"""The text of a table, the Path of a file that holds one, or an array."""

_NOUNS = {"values": "Your values are", "q": "Your Q-values are", "policy": "Your policy is"}
_NO_SLIP = "None of the usual slips gives this answer."


@dataclass(frozen=True, eq=False, repr=False)
class Verdict:
    kind: Kind
    """What the answer was read as."""
    wrong: Bools
    """[row, column]"""
    summary: str
    slip: Slip | None = None
    difference: str = ""
    """What the first wrong cell holds, and what it should."""
    arithmetic: Explanation | None = None
    """How the right answer for that cell comes about."""

    @property
    def right(self) -> bool:
        return not self.wrong.any()

    @property
    def first(self) -> Cell | None:
        return None if self.right else divmod(int(self.wrong.argmax()), self.wrong.shape[1])

    @property
    def diagnosis(self) -> str:
        """The slip in a sentence, or that none fits. Empty for a right answer."""
        return "" if self.right else self.slip.message if self.slip else _NO_SLIP

    def __str__(self) -> str:
        parts = [f"{self.summary} {self.diagnosis}".strip(), self.difference, str(self.arithmetic or "")]
        return "\n\n".join(filter(None, parts))

    __repr__ = __str__


def check_answer(
    world: BaseWorld,
    answer: Answer,
    algorithm: str | None = None,
    *,
    place: Place = END,
    progress: Callable[[float], None] | None = None,
    **options: Any,
) -> Verdict:
    """Compare with an algorithm at a place of its run. With no algorithm and no options, with the optimum.

    `progress` hears the share done, and may raise to cancel.
    """
    table = _read(answer, world.mdp)
    run = Run(world, algorithm or (None if options else "optimum"), progress=progress, **options)
    run.go_to(place)
    return _verdict(run.frame(), table, progress)


def check_frame(frame: Frame, answer: Answer, progress: Callable[[float], None] | None = None) -> Verdict:
    """Compare with a moment of a run, such as the one that the window shows."""
    return _verdict(frame, _read(answer, frame.mdp), progress)


def _read(answer: Answer, mdp: MDP) -> CellTable:
    if isinstance(answer, str):
        return parse_table(answer, mdp)
    if isinstance(answer, PathLike):
        with within(answer):
            return read_table(answer, mdp)
    return table_from_array(np.asarray(answer), mdp)


def _verdict(frame: Frame, rounded: CellTable, progress: Callable[[float], None] | None) -> Verdict:
    # Whole numbers are exact until nothing else fits: 1 for every 0.9 is a slip, and no rounding.
    table = rounded if rounded.decimals else replace(rounded, slack=np.zeros_like(rounded.slack))
    key = Key(frame.algorithm)
    marks = _marks(table, key)
    kind = min(marks, key=lambda kind: np.count_nonzero(marks[kind]))
    if not marks[kind].any():
        return _right(frame, table, kind)
    for suspected in marks:
        if slip := find_slip(frame, table, suspected, progress):
            return _wrong(frame, table, suspected, slip)
    numeric = next(iter(marks))
    if abs(table.numbers).max(initial=0, where=np.isfinite(table.numbers)) >= 2 and numeric != "policy":
        if not key.wrong(rounded, numeric).any():
            return _right(frame, rounded, numeric)
        table = table if kind == "policy" else rounded
    return _wrong(frame, table, kind, None)


def _marks(table: CellTable, key: Key) -> dict[Kind, Bools]:
    """The wrong cells for each thing that the table could be, numbers before a policy."""
    if table.named:
        return {"policy": key.wrong(table, "policy")}
    kind: Kind = "values" if table.numbers.shape[1] == 1 else "q"
    marks = {kind: key.wrong(table, kind)}
    mostly_right = 2 * (marks[kind] & key.acting).sum() < key.acting.sum()
    passes_for_policy = replace(table, numbers=key.numbers(kind).round(5)).as_policy(key.mdp) is not None
    if table.as_policy(key.mdp) is not None and not (mostly_right and passes_for_policy):
        marks["policy"] = key.wrong(table, "policy")
    return marks


def _moment(frame: Frame) -> str:
    if frame.spec.name == "optimum":
        return "the optimum"
    algorithm, unit = frame.algorithm, frame.spec.units[1]
    if algorithm.ending and algorithm.ending.final:
        return f"{frame.spec.label} at its end"
    unit = unit if algorithm.clock[unit] % 1 == 0 else frame.spec.units[0]
    return f"{frame.spec.label} after {counted(algorithm.counts[f'{unit}s'], unit)}"


def _right(frame: Frame, table: CellTable, kind: Kind) -> Verdict:
    precision = ""
    if kind != "policy" and table.slack.any() and table.decimals < 5:
        precision = f", to {counted(table.decimals, 'decimal')}" if table.decimals else ", to whole numbers"
    summary = f"{_NOUNS[kind]} right{precision}, compared with {_moment(frame)}."
    if kind == "policy" and _goes_round_in_ties(frame, table):
        summary += " But with γ = 1 its choice among tied actions can go round for ever, and earns less."
    return Verdict(kind, np.zeros(frame.mdp.shape, np.bool_), summary)


def _goes_round_in_ties(frame: Frame, table: CellTable) -> bool:
    mdp, algorithm, chances = frame.mdp, frame.algorithm, table.as_policy(frame.mdp)
    converged = algorithm.ending and algorithm.ending.status == "converged" and not algorithm.evaluates_only
    if mdp.gamma < 1 or not converged or chances is None:
        return False
    earned = ExactSolver(mdp).values_of(policy_by_state(chances, mdp))
    return not np.allclose(earned, algorithm.values, rtol=0.01, atol=1e-3)


def _wrong(frame: Frame, table: CellTable, kind: Kind, slip: Slip | None) -> Verdict:
    key = Key(frame.algorithm)
    wrong = key.wrong(table, kind)
    state = int(wrong.argmax())
    checked = int((key.acting if kind == "policy" else key.acting | key.terminal).sum())
    share = f"{int(wrong.sum()):,} of {counted(checked, 'cell')}"
    summary = f"{_NOUNS[kind]} wrong in {share}, compared with {_moment(frame)}."
    difference = f"The first wrong cell is {key.mdp.cell(state)}: {_difference(key, table, kind, state)}."
    return Verdict(
        kind, wrong.reshape(key.mdp.shape), summary, slip, difference, _arithmetic(frame, kind, state)
    )


def _difference(key: Key, table: CellTable, kind: Kind, state: int) -> str:
    actions = np.array(key.mdp.actions)
    if kind == "policy":
        chances = table.as_policy(key.mdp)
        taken = " and ".join([] if chances is None else actions[chances[state] > 0]) or "no action"
        return f"you have {taken}, and the best is {' or '.join(actions[key.best[state]])}"
    column = int(key.differences(table.numbers, table.slack, kind)[state].argmax())
    given, right = table.numbers[state, column], key.numbers(kind)[state, column]
    yours = "nothing" if np.isnan(given) else number(given, 7)
    action = f" for {actions[column]}" if kind == "q" else ""
    return f"you have {yours}{action}, and it should be {number(right, 7)}"


def _arithmetic(frame: Frame, kind: Kind, state: int) -> Explanation:
    """For a value, its latest update. A planner's Q-values and best actions look ahead from its values."""
    mdp, algorithm = frame.mdp, frame.algorithm
    if kind == "values" or "sweep" not in frame.spec.units or state not in mdp.live:
        return algorithm.explain(state)
    read = {int(successor): float(algorithm.values[successor]) for successor in mdp.model.successor[state]}
    workings = explain_backup(mdp, state, read, None, 0, "").workings
    return Explanation(GREEDY if kind == "policy" else "q(s, a) = Σ p(s′|s,a) [ r + γ v(s′) ]", workings, "")
