"""The exact answer as a run that has already ended, so that every view and the inspector work on it."""

import numpy as np

from gridlab.algorithms.explanation import Explanation
from gridlab.algorithms.planning import arithmetic
from gridlab.algorithms.planning.specs import UNITS
from gridlab.algorithms.protocol import BOTH, Algorithm, Pseudocode, Record, RunConfig
from gridlab.exact.optimum import Optimum
from gridlab.mdp import EXIT, Floats, States
from gridlab.runs.history import PLANNER_COLUMNS, Rows, blank_rows
from gridlab.runs.referee import Halt, Referee
from gridlab.runs.report import Ending, Report, runaway_reason


class LiveOptimum(Algorithm):
    def __init__(self, config: RunConfig, optimum: Optimum) -> None:
        super().__init__(config)
        self.optimum = optimum

    @property
    def clock(self) -> dict[str, float]:
        return dict.fromkeys(UNITS, 0)

    @property
    def counts(self) -> dict[str, int]:
        return {"backups": 0, "sweeps": 0}

    @property
    def values(self) -> Floats:
        return self.optimum.values

    def policy(self, states: States) -> Floats:
        return self.optimum.policy(states)

    def describe(self) -> str:
        return "Solved exactly"

    def explain(self, state: int) -> Explanation:
        if self.mdp.role_of(state) > EXIT:
            return arithmetic.explain_idle(self.mdp, state)
        read, old = self.values[self.mdp.successors(state)], float(self.values[state])
        return arithmetic.explain_backup(self.mdp, state, read, None, old, "A backup changes nothing")

    @property
    def pseudocode(self) -> Pseudocode:
        return Pseudocode(
            (f"find the v for which, in every {self.mdp.noun} s,", "  v(s) = the largest q(s, a)"), 1
        )

    def report(self) -> Report:
        reason = (
            f"Solved exactly. {runaway_reason(self.values[np.isinf(self.values)], self.mdp.noun)}".strip()
        )
        return Report(self, self.values, Ending("converged", reason), self.optimum, self.optimum)


class OptimumReferee(Referee[LiveOptimum]):
    def opening(self, algorithm: LiveOptimum) -> Rows:
        row = np.zeros_like(blank_rows(1, PLANNER_COLUMNS))
        row["kind"], row["delta"] = BOTH, np.nan
        return row

    def advance(
        self, algorithm: LiveOptimum, unit: str, target: float, work: int, last_row: Record | None
    ) -> Rows:
        return blank_rows(0, PLANNER_COLUMNS)

    def halt(self, algorithm: LiveOptimum) -> Halt:
        return "over"

    def ending(self, algorithm: LiveOptimum) -> Ending | None:
        return algorithm.report().ending

    def report(self, algorithm: LiveOptimum) -> Report:
        return algorithm.report()

    def share_done(self, algorithm: LiveOptimum) -> float:
        return 1.0

    def truth(self, algorithm: LiveOptimum) -> Optimum:
        return algorithm.optimum
