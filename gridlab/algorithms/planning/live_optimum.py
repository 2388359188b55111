"""The exact answer, dressed as a run that has already ended, so that every view and the inspector work."""

from typing import NamedTuple

import numpy as np

from gridlab.algorithms.explanation import Explanation
from gridlab.algorithms.planning import arithmetic
from gridlab.algorithms.planning.judge import solved_reason
from gridlab.algorithms.planning.planner import ROW
from gridlab.algorithms.planning.specs import UNITS
from gridlab.algorithms.protocol import BOTH, Algorithm, Ending, Rows, RunConfig
from gridlab.kernels import as_sets, evenly, q_table
from gridlab.mdp import EXIT, Bools, Floats, States


class _Nothing(NamedTuple):
    """Nothing changes, so a frame costs nothing to copy."""


class LiveOptimum(Algorithm):
    def __init__(self, config: RunConfig) -> None:
        super().__init__(config)
        self.state = _Nothing()
        self._optimum = config.solver.optimum
        self.ending = Ending("converged", solved_reason(self.values))

    def advance(self, unit: str, target: float, work: int) -> Rows:
        return np.empty(0, ROW)

    def opening(self) -> Rows:
        row = np.zeros(1, ROW)
        row["kind"], row["delta"] = BOTH, np.nan
        return row

    @property
    def clock(self) -> dict[str, float]:
        return dict.fromkeys(UNITS, 0)

    @property
    def counts(self) -> dict[str, int]:
        return {"backups": 0, "sweeps": 0}

    @property
    def values(self) -> Floats:
        return self._optimum.values

    def q(self, states: States) -> Floats:
        return q_table(self.mdp, self.values, states)

    def best(self, states: States) -> Bools:
        return self._optimum.best(states)

    def policy(self, states: States) -> Floats:
        return self._optimum.policy(states)

    def arrows(self, states: States) -> Floats:
        return evenly(self.mdp, as_sets(self.best(states)))

    def describe(self) -> str:
        return "Solved exactly"

    def explain(self, state: int) -> Explanation:
        if self.mdp.model.role[state] > EXIT:
            return arithmetic.explain_idle(self.mdp, state)
        read = arithmetic.read_now(self.mdp, self.values, state)
        old = float(self.values[state])
        return arithmetic.explain_backup(self.mdp, state, read, None, old, "A backup changes nothing")

    @property
    def pseudocode(self) -> tuple[tuple[str, ...], int]:
        return ("find the v for which, in every cell s,", "  v(s) = the largest q(s, a)"), 1
