"""Marking an answer against a planner: right, right but for where it stopped, or wrong by a known slip."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from gridlab.coursework.checking.answer_key import AnswerKey, exact_key
from gridlab.coursework.checking.layout_slips import layout_slip
from gridlab.coursework.checking.marks import Marks
from gridlab.coursework.checking.options import AnswerKind
from gridlab.coursework.checking.planner_slips import SlipSearch, terminal_slip
from gridlab.coursework.checking.rounding import is_untouched, readings
from gridlab.coursework.checking.search import ordinary_theta
from gridlab.coursework.checking.stopping import SweepSearch
from gridlab.formats.number_tables.precision import UNROUNDED
from gridlab.formats.number_tables.reading import CellTable
from gridlab.numerals import number
from gridlab.runs.frame import Frame

_POLICY_DOUBT = "That is a guess, since other slips can give the same policy: check your values to be sure."
_ROUNDING_DOUBT = "The right numbers, coarsely rounded, look the same: if yours are, give more digits."


class PlannerCheck:
    """Marks tables against one moment of a planner's run."""

    def __init__(self, frame: Frame, progress: Callable[[float], None]) -> None:
        self._frame, self._progress = frame, progress
        self._own = AnswerKey.of(frame)
        self._exact: AnswerKey | None = None
        """Where the sweeps lead, if the run has ended."""
        if frame.ending and frame.ending.final:
            self._exact = exact_key(self._own.backup, progress) if frame.spec.takes_steps else self._own
        self._theta = frame.algorithm.config.options.get("theta") or 0
        self._truth = self._exact if self._exact and self._theta <= ordinary_theta(self._exact) else None
        """The same, unless a large θ asks for one sweep in particular."""
        self.optimum = self._exact.values if self._exact and self._exact.optimal else None

    def marks(self, table: CellTable, kinds: list[AnswerKind], tolerance: float | None) -> Marks:
        """`kinds` are what the table could be, the likelier first."""
        if len(kinds) > 1 and self._is_mostly_right(table, kinds[0]):
            kinds = kinds[:1]
        if tolerance is None:
            return self._by_usual_allowances(table, kinds)
        for kind in kinds:
            if (marks := self._marked(table, kind, tolerance)).right:
                return marks
        usual = self._by_usual_allowances(table, kinds)
        marks = self._marked(table, usual.kind, tolerance)._replace(slip=usual.slip, remark=usual.remark)
        if not usual.right:
            return marks
        allowance = "that" if usual.remark else "rounding"
        refusal = f"A tolerance of {number(tolerance)} leaves no room for {allowance}."
        return marks._replace(remark=f"{usual.remark} {refusal}".strip())

    def _is_mostly_right(self, table: CellTable, kind: AnswerKind) -> bool:
        """Whether it only looks like a policy because the right numbers do."""
        key = self._own
        if replace(table, numbers=key.numbers(kind).round(5)).as_policy(key.mdp) is None:
            return False
        wrong = key.wrong(readings(table, key.mdp)[0], kind)
        return bool(2 * wrong[key.acting].sum() < key.acting.sum())

    def _by_usual_allowances(self, table: CellTable, kinds: list[AnswerKind]) -> Marks:
        as_written = readings(table, self._frame.mdp)[0]
        marked = [self._marked(table if kind == "policy" else as_written, kind) for kind in kinds]
        if right := next((marks for marks in marked if marks.right), None):
            return right
        for reading in marked:
            marks = self._with_slip(reading) if reading.kind == "policy" else self._explained(table, reading)
            if marks.right or marks.slip:
                return marks
        return marks._replace(remark=_remark(marks))  # as a policy, if it can be one

    def _explained(self, table: CellTable, first: Marks) -> Marks:
        """Why values or Q-values differ as they are written: by rounding, by stopping, or by a slip."""
        frame, truth, kind = self._frame, self._truth, first.kind
        marked = [first, *(self._marked(coarser, kind) for coarser in readings(table, frame.mdp)[1:])]
        if marked[-1].right:  # only a slip that gives the very numbers is likelier than rounding
            marked[0] = first._replace(table=replace(table, precision=UNROUNDED))
        searches = [SweepSearch(frame, truth, marks.table, kind, self._progress) for marks in marked]
        for marks, sweeps in zip(marked, searches, strict=True):
            if marks.right:
                return marks
            if found := sweeps.stopped_at_theta():
                return self._excused(marks, *found)
            if slip := self._with_slip(marks).slip or sweeps.slip():
                return marks._replace(slip=slip, remark=_ROUNDING_DOUBT if marked[-1].right else "")
        if found := searches[0].nearly_settled():
            return self._excused(first, *found)
        slip = SlipSearch(frame, truth, first.table, kind, self._progress).other_problem_stopped_early()
        return marked[-1]._replace(slip=slip)

    def _marked(self, table: CellTable, kind: AnswerKind, tolerance: float | None = None) -> Marks:
        """By the run's own answer or, if that fails, by the truth that it came close to."""
        own, truth = self._own, self._truth
        if kind == "policy" and own.optimal and self._exact:
            # Only a run that was told to stop early may be followed in earning less than the optimum.
            keys = [self._exact, self._as_earned(own)] if self._theta else [self._exact]
        else:
            keys = [own] if truth in (None, own) else [own, truth]
        keys = [key if tolerance is None else replace(key, tolerance=tolerance) for key in keys]
        marked = [Marks(table, kind, key, key.wrong(table, kind)) for key in keys]
        return next((marks for marks in marked if marks.right), marked[0])

    def _as_earned(self, own: AnswerKey) -> AnswerKey:
        """The run's best actions, with the values that its policy really earns."""
        earned = exact_key(replace(own.backup, policy=self._frame.whole_policy()), self._progress)
        return replace(own, values=earned.values)

    def _excused(self, marks: Marks, theta: float, remark: str) -> Marks:
        key = self._truth or marks.key
        return marks._replace(key=key, wrong=np.zeros_like(marks.wrong), remark=remark, theta=theta)

    def _with_slip(self, marks: Marks) -> Marks:
        """With any slip that gives the table, other than a count of sweeps."""
        table, kind, key, wrong = marks[:4]
        if kind == "policy" and key.is_guessable(key.acting):
            return marks  # some slip would fit by luck
        if kind != "policy" and is_untouched(table, key.mdp) and wrong[key.acting].any():
            return marks

        def is_right(mended: CellTable) -> bool:
            self._progress(0)
            return key.fits(mended, kind)

        if slip := terminal_slip(marks, self._frame.world) or layout_slip(table, kind, key.mdp, is_right):
            return marks._replace(slip=slip)
        search = SlipSearch(self._frame, self._truth, table, kind, self._progress)
        slip = search.other_sweeps() or search.other_problem()
        return marks._replace(slip=slip, remark=_POLICY_DOUBT if slip and kind == "policy" else "")


def _remark(marks: Marks) -> str:
    """What can be said of a wrong answer that no slip gives."""
    table, kind, key, wrong = marks[:4]
    if not wrong[key.acting].any():
        return "Only terminal cells differ."
    chances = table.as_policy(key.mdp) if kind == "policy" else None
    if chances is not None and not key.takes_worse_actions(chances).any():
        return "Each of your actions ties for best, but together they earn less than the optimum."
    return ""
