"""The verdict on an answer, and its words."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from gridlab.algorithms.explanation import Explanation
from gridlab.algorithms.planning.arithmetic import GREEDY, explain_backup
from gridlab.coursework.checking.answer_key import greedy_policy
from gridlab.coursework.checking.backups import row_max
from gridlab.coursework.checking.marks import Marks, Slip
from gridlab.coursework.checking.options import AnswerKind
from gridlab.drawable import Drawable
from gridlab.exact.solver import ExactSolver
from gridlab.mdp import Bools, Cell, Floats
from gridlab.numerals import counted, number
from gridlab.printing import printable
from gridlab.runs.frame import Frame
from gridlab.worlds.base import BaseWorld

_SUBJECTS: Mapping[AnswerKind, str] = {
    "values": "Your values are",
    "q": "Your Q-values are",
    "policy": "Your policy is",
}
NO_SLIP = "None of the usual slips gives this answer."


@dataclass(frozen=True, eq=False, repr=False)
class Verdict(Drawable):
    drawn_by = "gridlab.coursework.verdict_figure:draw_verdict"

    world: BaseWorld
    kind: AnswerKind
    """What the answer was read as."""
    wrong: Bools
    """[row, column]"""
    summary: str
    largest_error: float
    """The largest distance of a number from the right one. For a policy, the most that it loses in a cell."""
    greedy_value: float
    """What the policy, or the table's greedy policy, earns from the start."""
    measures: str
    """Those two, in a sentence."""
    slip: Slip | None = None
    diagnosis: str = ""
    """The slip or another cause, or that none fits. For a right answer, any allowance that it needed."""
    theta: float | None = None
    """The θ at which sweeps stop with these numbers, if that is why they are right."""
    difference: str = ""
    """What the first wrong cell holds, and what it should."""
    arithmetic: Explanation | None = None
    """How the right answer for that cell comes about."""

    @property
    def right(self) -> bool | None:
        """None only for a program about which gridlab can't tell."""
        return not self.wrong.any()

    @property
    def first(self) -> Cell | None:
        return None if self.right else divmod(int(self.wrong.argmax()), self.wrong.shape[1])

    def to_json(self) -> dict[str, Any]:
        """Plain lists and numbers, with text for ±∞."""
        measured = {"largest_error": self.largest_error, "greedy_value": self.greedy_value}
        return {
            "right": self.right,
            "kind": self.kind,
            "wrong_cells": np.argwhere(self.wrong).tolist(),
            "slip": self.slip and self.slip.name,
            **{name: value if np.isfinite(value) else str(value) for name, value in measured.items()},
            "theta": self.theta,
            "message": str(self),
        }

    @printable
    def __str__(self) -> str:
        opening = " ".join(filter(None, [self.summary, self.diagnosis, self.measures]))
        return "\n\n".join(filter(None, [opening, self.difference, str(self.arithmetic or "")]))

    __repr__ = _caption = __str__


def verdict_on(world: BaseWorld, marks: Marks, standard: str, optimum: Floats | None) -> Verdict:
    """`standard` names what the answer was compared with. Its greedy policy is set beside any `optimum`."""
    _, kind, key, wrong = marks[:4]
    if wrong.any():
        cells = key.acting if kind == "policy" or marks.by_earnings else key.acting | key.terminal
        finding = f"wrong in {int(wrong.sum()):,} of {counted(int(cells.sum()), key.mdp.noun)}"
        diagnosis = f"{marks.slip.message} {marks.remark}".strip() if marks.slip else marks.remark or NO_SLIP
        state = int(wrong.argmax())
        first = key.mdp.place_name(state)
        difference = f"The first wrong {key.mdp.noun} is {first}: {_difference(marks, state)}."
        arithmetic = _arithmetic(marks, state)
    else:
        finding, diagnosis, difference, arithmetic = f"right{_allowance(marks)}", marks.remark, "", None
    return Verdict(
        world,
        kind,
        wrong.reshape(key.mdp.shape),
        f"{_SUBJECTS[kind]} {finding}, compared with {standard}.",
        *measured(marks, optimum),
        marks.slip,
        diagnosis if marks.slip and marks.slip.name == "action-order" else key.mdp.worded(diagnosis),
        marks.theta,
        difference,
        arithmetic,
    )


def measured(marks: Marks, optimum: Floats | None) -> tuple[float, float, str]:
    """The largest error, what the greedy policy earns from the start, and a sentence with both."""
    mdp, earned = marks.key.mdp, _earned(marks)
    error, greedy_value = _largest_error(marks, earned), mdp.start_value(earned)
    best = None if optimum is None else mdp.start_value(optimum)
    return error, greedy_value, mdp.worded(_measures(marks.kind, error, greedy_value, best))


def _earned(marks: Marks) -> Floats:
    """[state]: the values of the table's greedy policy."""
    return ExactSolver(marks.key.mdp).values_of(greedy_policy(marks.table, marks.kind, marks.key.mdp))


def _largest_error(marks: Marks, earned: Floats) -> float:
    table, kind, key, wrong = marks[:4]
    if kind != "policy":
        counts = ~np.isnan(table.numbers) | wrong[:, None]  # a learner may leave cells blank
        return float(key.errors(table, kind).max(initial=0, where=counts))
    if key.optimal:
        losses = key.losses(earned)
        return float(losses.max()) if wrong.any() or not np.allclose(earned, key.values, 1e-6, 0) else 0.0
    q, taken = key.numbers("q"), greedy_policy(table, kind, key.mdp)[: key.mdp.cells] > 0
    with np.errstate(invalid="ignore"):
        shortfalls = row_max(q)[:, None] - q
    return float(np.fmax.reduce(shortfalls[taken & wrong[:, None]], initial=0))


def _measures(kind: AnswerKind, error: float, greedy_value: float, best: float | None) -> str:
    earns = f"earns {number(greedy_value, 6)} from the start"
    if best is not None:
        if greedy_value >= best or np.isclose(greedy_value, best, rtol=1e-6, atol=0):
            earns += ", which is the optimum"
        elif np.isfinite(best - greedy_value):
            earns += f", {number(best - greedy_value, 3)} less than the optimum"
        else:
            earns += f", where the optimum is {number(best, 6)}"
    if kind == "policy":
        worst = f" From its worst cell, it loses {number(error, 3)}." if error else ""
        return f"Your policy {earns}.{worst}"
    return f"The largest error is {number(error, 3)}, and the greedy policy {earns}."


def _allowance(marks: Marks) -> str:
    if marks.remark:
        return ""
    if marks.key.tolerance is not None:
        return f", to within {number(marks.key.tolerance, 3)}"
    if marks.kind == "policy":
        return ""
    decimals, digits = marks.table.precision
    if decimals >= 5:
        return f", to {digits} digits" if digits < 5 else ""
    if decimals < 0:
        return f", to the nearest {10**-decimals:,}"
    return f", to {counted(decimals, 'decimal')}" if decimals else ", to whole numbers"


def _difference(marks: Marks, state: int) -> str:
    table, kind, key = marks[:3]
    actions = np.array(key.mdp.actions)
    if kind == "policy" or marks.by_earnings:
        taken = greedy_policy(table, kind, key.mdp)[state] > 0
        chances = table.as_policy(key.mdp) if kind == "policy" else None
        taken = taken if chances is None else chances[state] > 0
        yours = " and ".join(actions[taken]) or "no action"
        if taken.any() and key.best[state, taken].all():
            should = f"{number(_earned(marks)[state], 6)}, and the optimum is {number(key.values[state], 6)}"
            return f"you have {yours}, which ties for best, but from there your policy earns {should}"
        return f"you have {yours}, and the best is {' or '.join(actions[key.best[state]])}"
    column = int((key.errors(table, kind) > key.margins(table, kind))[state].argmax())
    given, right = table.numbers[state, column], key.numbers(kind)[state, column]
    digits = next((digits for digits in range(7, 17) if number(given, digits) != number(right, digits)), 17)
    yours = "nothing" if np.isnan(given) else number(given, digits)
    action = f" for {actions[column]}" if kind == "q" else ""
    return f"you have {yours}{action}, and it should be {number(right, digits)}"


def _arithmetic(marks: Marks, state: int) -> Explanation | None:
    """For a planner's value, its latest update. Anything else looks one step ahead from the right values."""
    key, mdp = marks.key, marks.key.mdp
    if isinstance(key.source, Frame) and (marks.kind == "values" or state not in mdp.live):
        return key.source.explain(state)
    if state not in mdp.live:
        return None
    read = key.values[mdp.successors(state)]
    if marks.kind == "values":
        policy = None if key.backup.policy is None else key.backup.policy[state]
        return explain_backup(mdp, state, read, policy, float(key.values[state]), "A backup changes nothing")
    by_actions = marks.kind == "policy" or marks.by_earnings
    workings = explain_backup(mdp, state, read, None, 0, "").workings
    return Explanation(GREEDY if by_actions else "q(s, a) = Σ p(s′|s,a) [r + γ v(s′)]", workings, "")
