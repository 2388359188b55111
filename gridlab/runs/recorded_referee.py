"""The referee of a user's program: it measures the tape, as the other referees measure a live run."""

import math

import numpy as np

from gridlab.algorithms.protocol import BOTH, EVALUATION, Record
from gridlab.algorithms.recorded import Recorded
from gridlab.exact.values import ValueFunction
from gridlab.mdp import frozen
from gridlab.runs.gaps import gaps_of
from gridlab.runs.history import GAPS, PLANNER_COLUMNS, Rows, blank_rows
from gridlab.runs.referee import Halt, Referee, next_due
from gridlab.runs.report import Ending, Report

_LEARNER_COLUMNS = f"position episodes return returns phase kind in_phase changed objective {' '.join(GAPS)}"
_ROWS = 64
"""The rows of history in each doubling of the episodes. Sweeps get four times as many."""


class RecordedReferee(Referee[Recorded]):
    def truth(self, algorithm: Recorded) -> ValueFunction:
        return self.evaluate(algorithm.whole_policy()) if algorithm.evaluates_only else self.solver.optimum

    def opening(self, algorithm: Recorded) -> Rows:
        return self._row(algorithm, None)

    def advance(
        self, algorithm: Recorded, unit: str, target: float, work: int, last_row: Record | None
    ) -> Rows:
        goal = math.ceil(min(target, algorithm.tape.length))
        end = min(
            algorithm.position + work, goal if unit == self.spec.units[0] else algorithm.tape.end_of(goal)
        )
        due = algorithm.tape.end_of(next_due(algorithm.rounds, _ROWS if self.spec.learns else 4 * _ROWS))
        if last_row is None or end < due:
            algorithm.advance(end)
            return self._blank(0)
        algorithm.advance(due)
        return self._row(algorithm, last_row)

    def _blank(self, count: int) -> Rows:
        return blank_rows(count, _LEARNER_COLUMNS if self.spec.learns else PLANNER_COLUMNS)

    def _row(self, recorded: Recorded, last: Record | None) -> Rows:
        row, rounds = self._blank(1), math.ceil(recorded.clock[self.spec.units[1]])
        row["position"], row["changed"] = recorded.position, 0
        if recorded.evaluates_only:
            row[["kind", "phase", "in_phase"]] = EVALUATION, 0, rounds
        else:
            phase = 0 if last is None else last["phase"] + last["in_phase"]
            row[["kind", "phase", "in_phase"]] = BOTH, phase, last is not None
        if self.spec.learns:
            row["episodes"], row["returns"] = rounds, recorded.tape.returns[rounds]
            if last is not None and rounds > last["episodes"]:
                row["return"] = (row["returns"] - last["returns"]) / (rounds - last["episodes"])
        else:
            row["sweeps"], row["backups"] = rounds, rounds * len(self.mdp.live)
            row["delta"] = recorded.tape.largest_change(rounds) if rounds else np.nan
        return self._measure(row, recorded) if self.measured else row

    def _measure(self, row: Rows, recorded: Recorded) -> Rows:
        policy, states = frozen(recorded.whole_policy()), self.mdp.live
        if self.spec.learns:
            row["objective"] = self.solver.start_value(self.evaluate(policy).values)
            states = states[self.solver.reachable(policy)[states]]
        truth = self.truth(recorded).values
        row[list(GAPS)] = tuple(gaps_of(self.mdp, states, recorded.values[None], policy, truth)[0])
        return row

    def halt(self, algorithm: Recorded) -> Halt:
        return "over" if algorithm.position == algorithm.tape.length else ""

    def ending(self, algorithm: Recorded) -> Ending | None:
        return Ending(algorithm.tape.status, algorithm.tape.reason) if self.halt(algorithm) else None

    def report(self, algorithm: Recorded) -> Report:
        return Report(algorithm, algorithm.values, self.ending(algorithm))

    def share_done(self, algorithm: Recorded) -> float:
        return algorithm.position / max(algorithm.tape.length, 1)
