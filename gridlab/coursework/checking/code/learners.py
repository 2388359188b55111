"""Judging a program as TD(0), SARSA, Expected SARSA or Q-learning, by the transitions that it really met."""

from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise

import numpy as np

from gridlab.algorithms.explanation import LastLine
from gridlab.algorithms.learning.workings import product
from gridlab.algorithms.recorded_arithmetic import explain_td_error
from gridlab.coursework.checking.answer_key import AnswerKey, exact_key
from gridlab.coursework.checking.backups import Backup
from gridlab.coursework.checking.code.finding import Judgement, WrongWrite, cell_table, entry_name, results
from gridlab.coursework.checking.code.planners import evaluated_policies
from gridlab.coursework.checking.code.step_sizes import StepSizeFit
from gridlab.coursework.checking.code.targets import Steps
from gridlab.coursework.checking.learners import LearnerCheck
from gridlab.coursework.checking.marks import Slip
from gridlab.mdp import ACTING, Bools, Floats, States
from gridlab.numerals import counted, number, told_apart
from gridlab.programs.ranking import is_bookkeeping
from gridlab.programs.recording import Recording, Records, Table
from gridlab.runs.run import Run

_MOST_CANDIDATES = 4
_FEWEST_MISPLACED = 10  # writes, so that a replay doesn't fit a slip by luck
_STATE_NOT_ADVANCED = Slip(
    "state-not-advanced", "It keeps updating the episode's first state. After each step, set s to s′."
)
_NEXT_STATE_UPDATED = Slip(
    "next-state-updated", "It updates the state that a step reached, and not the one that it left."
)


class LearnerJudge:
    def __init__(
        self, recording: Recording, algorithm: str, tolerance: float | None, progress: Callable[[float], None]
    ) -> None:
        self._recording, self._algorithm, self._tolerance = recording, algorithm, tolerance
        self._mdp, self._progress = recording.world.mdp, progress
        policy = evaluated_policies(recording)[0] if algorithm == "td" else None
        self._key: AnswerKey = exact_key(Backup(self._mdp, policy), progress)

    @np.errstate(all="ignore")
    def finding(self, chosen: Table | None) -> Judgement:
        """A file may hold several learners, so any table that it learned in may show that it is right."""
        recording, kind = self._recording, "values" if self._algorithm == "td" else "q"
        tables = [each for each in ([chosen] if chosen else recording.tables) if each.kind == kind]
        if not tables:
            each = "state" if kind == "values" else "state and action"
            right = None if len(recording.transitions) else False
            return Judgement(right, f"No table was found in it with a number for each {each}.", self._key)
        if not len(recording.transitions):
            right = None if np.nan_to_num(recording.numbers(tables[0])).std() else False
            remark = "It never took a step in the world that `env` and `gym.make` give."
            return Judgement(right, remark, self._key, tables[0])
        tables = [each for each in tables if not is_bookkeeping(each)] or tables
        busy = [table for table in tables if recording.writes["step"][recording.writes_to(table)].any()]
        findings = [each for table in busy[:_MOST_CANDIDATES] for each in self._findings(table)]
        if not findings:
            remark = f"It never updated {tables[0].name} in {counted(len(recording.transitions), 'step')}."
            if recording.transitions["reward"].any():
                return Judgement(False, remark, self._key, tables[0])
            remark += " None of them paid a reward, so see to its exploring."
            return Judgement(None, remark, self._key, tables[0])
        return next((each for each in findings if each.right), findings[0])

    def _findings(self, table: Table) -> list[Judgement]:
        """One for each run of learning in a table, between the times that it is set up afresh."""
        recording, moves = self._recording, self._recording.transitions
        indices = recording.writes_to(table)
        writes = recording.writes[indices]
        entries = writes["state"].astype(np.int64) * table.width + writes["action"]
        taken = moves["state"].astype(np.int64) * table.width + (moves["action"] if table.width > 1 else 0)
        count = len(moves) - (
            not recording.complete or bool(recording.failure)
        )  # the last may await its update
        step = np.clip(writes["step"] - 1, 0, len(moves) - 1)
        is_first = np.zeros(len(writes), np.bool_)
        is_first[np.unique(entries, return_index=True)[1]] = True
        is_during = (writes["step"] > 0) & (writes["step"] <= count)
        is_own = is_during & (entries == taken[step]) & ~(is_first & (writes["value"] == 0))
        is_stray = (
            is_during
            & (entries != taken[step])
            & ~is_first
            & (self._mdp.model.role[writes["state"]] == ACTING)
        )
        is_last = np.append(np.diff(moves["episode"]) != 0, True)
        restarts = [
            int(each)
            for each in np.unique(step[is_stray & is_last[step]])[:1000]
            if _is_fresh(writes["value"][is_stray & (step == each)], len(self._mdp.live) * table.width)
        ]
        findings = []
        for start, stop in pairwise([-1, *restarts, count]):
            self._progress(0)
            within = (start < step) & (step < stop)
            # Episodes with no update, such as those that try out the greedy policy, are not learning.
            learning = np.isin(moves["episode"], moves["episode"][step[within & (is_own | is_stray)]])
            places = np.flatnonzero(learning[start + 1 : stop]) + start + 1
            if len(places):
                strays = indices[within & is_stray]
                findings.append(
                    self._of_strays(table, strays, taken) if len(strays) else self._of_steps(table, places)
                )
        return findings

    def _of_strays(self, table: Table, strays: States, taken: States) -> Judgement:
        """Writes for other entries than the last step's: a replay, unless they show a slip."""
        recording, writes = self._recording, self._recording.writes[strays]
        first_tried = np.full(self._mdp.states * table.width, len(taken))
        np.minimum.at(first_tried, taken, np.arange(len(taken)))
        were_tried = (first_tried[writes["state"] * table.width + writes["action"]] < writes["step"]).all()
        slip = _misplacing_slip(recording, table, writes)
        if were_tried and not slip:
            return self._of_result(table, "It also updates entries other than the last step's")
        write, move = writes[0], recording.transitions[writes[0]["step"] - 1]
        wrote, due = (
            entry_name(recording, table, int(each["state"]), int(each["action"])) for each in (write, move)
        )
        difference = f"It wrote {number(write['value'])} in {table.name} for {wrote}, "
        difference += f"but step {write['step']:,} was for {due}."
        wrong = WrongWrite(int(strays[0]), int(write["state"]), difference, step=int(write["step"]))
        return Judgement(False, "" if slip else "It updates the wrong entry.", self._key, table, slip, wrong)

    def _of_result(self, table: Table, reason: str) -> Judgement:
        recording = self._recording
        table = table if table.returned else results(recording, table.kind)[0]
        policy = {"policy": self._key.backup.policy} if self._algorithm == "td" else {}
        frame = Run(recording.world, self._algorithm, **policy).frame()  # type: ignore[arg-type]
        answer = cell_table(recording.numbers(table), self._mdp)
        marks = LearnerCheck(frame, self._progress).marks(answer, [table.kind], self._tolerance)
        remark = f"{reason}, so gridlab could not follow it, and judged the result alone. {marks.remark}"
        if not marks.right:
            remark = (
                f"{remark.strip()} Yours falls short, as a right learner's can if it has too few episodes."
            )
        return Judgement(marks.right or None, remark.strip(), self._key, table)

    def _of_steps(self, table: Table, places: States) -> Judgement:
        """What a dictionary gives for a missing entry is a guess, so no such step alone makes it wrong."""
        steps = Steps(self._recording, table, places)
        judgement = self._of_updates(steps)
        if judgement.right or judgement.slip or steps.is_known.all():
            return judgement
        if not steps.change[steps.is_known].any():
            return self._of_result(table, "What its missing entries stand for can't be seen")
        return self._of_updates(Steps(self._recording, table, places[steps.is_known]))

    def _of_updates(self, steps: Steps) -> Judgement:
        table, places, targets = steps.table, steps.places, steps.right_targets(self._algorithm)
        fit, own = StepSizeFit(steps, targets), self._recording.settings.get("alpha", 0)
        right = Judgement(
            True,
            f"Its updates were right at all of the {counted(len(places), 'step')} that gridlab followed.",
            self._key,
            table,
        )

        def wrong(off: Bools, alpha: Floats | float, slip: Slip | None = None) -> Judgement:
            step = int(off.argmax())
            write = self._wrong_write(steps, step, float(np.broadcast_to(alpha, off.shape)[step]))
            remark = "" if slip or write.place is not None else "It leaves an update out."
            return Judgement(False, remark, self._key, table, slip, write)

        if fit.is_exact:
            if 0 < own < 1 and fit.off_own.any() and np.isclose(fit.constant, [1, 1 - own]).any():
                message = f"Its step size is {number(fit.constant)}, though its α is {number(own)}."
                return wrong(fit.off_own, own, Slip("other-alpha", message))
            return right
        alpha = own if 0 < own <= 1 else fit.constant
        slipped = [
            (slip, StepSizeFit(steps, each)) for slip, each in steps.slipped_targets(self._algorithm, alpha)
        ]
        for slip, other in slipped:
            if other.is_exact:
                used = steps.moves["alpha"] if other.off_constant.any() else other.constant
                return wrong(fit.misses(used), used, slip)
        if not fit.off_shrinking.any():
            return right
        for slip, other in slipped:
            if not other.off_shrinking.any():
                used = np.nan_to_num(steps.change / other.errors[:, 0])
                return wrong(fit.misses(used) | fit.off_shrinking, used, slip)
        is_steady = (~fit.off_constant[fit.telling[:3]]).all() or np.isclose(fit.constant, own)
        if (
            self._algorithm == "expected-sarsa"
            and np.isnan(steps.moves["epsilon"]).all()
            and _has_some_epsilon(steps)
        ):
            return self._of_result(table, "Its ε changes in a way that can't be seen")
        if not fit.off_any.any() and not is_steady:
            return self._of_result(table, "Its step size follows no rule that can be seen")
        readings: list[tuple[Bools, Floats | float]] = [(fit.off_constant, fit.constant)]
        if 0 < own <= 1:
            readings.insert(0, (fit.off_own, steps.moves["alpha"]))
        else:
            readings.append((fit.misses(fit.by_episode), fit.by_episode))
        return wrong(*max(readings, key=lambda pair: pair[0].argmax()))

    def _wrong_write(self, steps: Steps, step: int, alpha: float) -> WrongWrite:
        move, table, count = steps.moves[step], steps.table, int(steps.places[step]) + 1
        state, alpha = int(move["state"]), alpha if 0 < alpha <= 1 else 1
        old, new = float(steps.old[step]), float(steps.new[step])
        ahead = 0.0 if move["terminated"] else float(steps.ahead(self._algorithm)[step, 0])
        arithmetic = explain_td_error(self._mdp, self._algorithm, move, old, ahead)
        error, symbol = arithmetic.workings[0].value, "Q(s, a)" if table.width > 1 else "V(s)"
        should = old + alpha * error
        written, right = told_apart(new, should)
        total = f"{number(old)} + {product(alpha, error)}"
        last = LastLine(
            total, f"Step {count:,} · was {number(old)}", symbol, right, should, f"step size {number(alpha)}"
        )
        index, where = steps.write_of(step), entry_name(self._recording, table, state, int(move["action"]))
        did = "left" if index is None else "wrote"
        difference = f"At step {count:,} it {did} {written} in {table.name} for {where}, not {right}."
        arithmetic = replace(arithmetic, result=should, last_line=last)
        return WrongWrite(index, state, difference, should, arithmetic, count, steps.usual_line)


def _misplacing_slip(recording: Recording, table: Table, strays: Records) -> Slip | None:
    """The slip that puts each of these writes in another state than the one that its step left."""
    moves, steps = recording.transitions, strays["step"] - 1
    if len(strays) < _FEWEST_MISPLACED or (
        table.width > 1 and (strays["action"] != moves["action"][steps]).any()
    ):
        return None
    episodes, firsts = np.unique(moves["episode"], return_index=True)
    starts = moves["state"][firsts[np.searchsorted(episodes, moves["episode"][steps])]]
    if (strays["state"] == starts).all():
        return _STATE_NOT_ADVANCED
    return _NEXT_STATE_UPDATED if (strays["state"] == moves["successor"][steps]).all() else None


def _is_fresh(written: Floats, entries: int) -> bool:
    """Whether these numbers, written between two episodes, set a table up again."""
    return len(written) > 1 and (len(np.unique(written)) == 1 or len(written) > 0.9 * entries)


def _has_some_epsilon(steps: Steps) -> bool:
    """Whether each update moves towards a target that is between the largest Q ahead and their mean."""
    ends = np.stack([steps.row.max(axis=1), steps.row.mean(axis=1)], axis=1)
    return not StepSizeFit(steps, steps.targets(ends)).off_any.any()
