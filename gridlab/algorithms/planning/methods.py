"""The planning methods of Sutton & Barto's chapter 4: each says which pass comes next, and when to stop."""

import numpy as np

from gridlab.algorithms.planning.judge import (
    RUNAWAY_SWEEPS,
    Evidence,
    Finding,
    Judge,
    agrees,
    verdict,
)
from gridlab.algorithms.planning.planner import Planner
from gridlab.algorithms.planning.sweeps import TRAJECTORY
from gridlab.algorithms.protocol import BOTH, EVALUATION, IMPROVEMENT, RunConfig
from gridlab.errors import InputError
from gridlab.kernels import best_sets
from gridlab.mdp import Floats
from gridlab.numerals import counted, number

_VISITING = (
    "for each cell s, from the old values:",
    "for each cell s, row by row, in place:",
    "for cells s picked at random:",
    "for the cell s with the largest error:",
    "for each cell s that the agent visits:",
)
_EXPECTED = "v(s) ← the average of q(s, a) under π"


class _Method(Planner):
    """What the methods' endings share."""

    def _hearing(self, judge: Judge, evidence: Evidence, patience: float) -> tuple[Judge, Finding | None]:
        """The judge's review, except that values are left to run away for `patience` passes."""
        judge, finding = judge.review(self.passes, evidence)
        if (
            finding
            and np.isfinite(self.values[finding.runaway]).any()
            and self.passes - judge.began < patience
        ):
            return judge, None
        return judge, finding

    @property
    def _patience(self) -> float:
        asked = self.config.options["sweeps"] or 0
        return max(RUNAWAY_SWEEPS, self.config.script.patience, asked + 1 if self.sweeps <= asked else 0)

    def _conclude(self, evidence: Evidence, finding: Finding, success: str) -> None:
        if self.theta and not self.exact:
            success = f"Δ fell below θ = {number(self.theta)} after {counted(self.sweeps, 'sweep')}."
        if self.order == TRAJECTORY and not self.exact:
            success += " That holds for the cells that the policy can reach."
        self.verdict = verdict(evidence, finding, success, self.order == TRAJECTORY)
        self._close_phase()
        if len(finding.runaway):
            self.state.values[finding.runaway] = evidence.truth[finding.runaway]
            self._measure()
        if len(finding.wrong) == 0:
            self.final_truth = evidence.truth

    def _conclude_optimal(self, evidence: Evidence, finding: Finding, success: str) -> None:
        self._conclude(evidence, finding, success)
        if self.final_truth is None:
            return
        if self.order == TRAJECTORY and not self.exact:
            return
        finite = self.mdp.live[np.isfinite(evidence.truth[self.mdp.live])]
        self.follows_optimum = not self.theta or bool(
            agrees(self.mdp, self.values, evidence.truth, finite).all()
        )

    def _due(self, settled: bool) -> bool:
        return settled or self.passes >= self.judge.next_look

    @property
    def _stop_rule(self) -> str:
        return "until Δ < θ" if self.theta else "until the values settle"

    @property
    def _evaluation_lines(self) -> tuple[str, ...]:
        if self.exact:
            return ("solve v = r + γ P v for π, all at once",)
        return ("repeat:", f"  {_VISITING[self.order]}", f"    {_EXPECTED}", self._stop_rule)

    def _line_in_loop(self, first: int) -> int:
        """The current one of a sweep's four lines, which begin at `first`."""
        if self.position == 0:
            return 0
        return first if self.exact else first + (2 if self.cursor or self.by_hand else 3)


class PolicyEvaluation(_Method):
    def __init__(self, config: RunConfig) -> None:
        super().__init__(config, EVALUATION)

    @property
    def evaluates_only(self) -> bool:
        return self.old_choice is None

    def _review(self, settled: bool) -> None:
        if not self._due(settled):
            return
        evidence = self._evidence(self._exact_values(), settled)
        self.judge, finding = self._hearing(self.judge, evidence, self._patience)
        if self.exact:
            nothing = np.empty(0, np.int64)
            runaway = np.flatnonzero(np.isinf(self.values))
            self._conclude(evidence, Finding(runaway, nothing), "Solved the linear equations exactly.")
        elif finding:
            self._conclude(evidence, finding, f"The values settled after {counted(self.sweeps, 'sweep')}.")

    @property
    def pseudocode(self) -> tuple[tuple[str, ...], int]:
        return ("v ← 0 in every cell", *self._evaluation_lines), self._line_in_loop(1)


class ValueIteration(_Method):
    def __init__(self, config: RunConfig) -> None:
        super().__init__(config, BOTH)

    def _review(self, settled: bool) -> None:
        if not self._due(settled):
            return
        evidence = self._evidence(self.config.solver.optimum.values, settled)
        self.judge, finding = self._hearing(self.judge, evidence, self._patience)
        if finding:
            success = f"The values and arrows settled after {counted(self.sweeps, 'sweep')}."
            self._conclude_optimal(evidence, finding, success)

    @property
    def pseudocode(self) -> tuple[tuple[str, ...], int]:
        lines = (
            "v ← 0 in every cell",
            "repeat:",
            f"  {_VISITING[self.order]}",
            "    v(s) ← the largest q(s, a)",
            self._stop_rule,
            "π(s) ← the actions with the largest q",
        )
        return lines, len(lines) - 1 if self.verdict else self._line_in_loop(1)


class PolicyIteration(_Method):
    """`judge` ends each evaluation, and `overall` ends the run."""

    def __init__(self, config: RunConfig) -> None:
        self.truncated: int | None = config.options["evaluation_sweeps"]
        if self.truncated and config.options["exact"]:
            raise InputError("an evaluation is either exact or a number of sweeps: choose one of the two")
        super().__init__(config, EVALUATION)
        self.overall = self._new_judge()
        self.evaluation_settled = False
        self.evaluation_sweeps = self.settled_at = 0

    def _passes_ahead(self) -> float:
        return self.truncated - self.in_phase if self.truncated else super()._passes_ahead()

    def _review(self, settled: bool) -> None:
        if self.kind == IMPROVEMENT:
            self._close_phase()
            self.upcoming, self.judge, self.settled_at = EVALUATION, self._new_judge(), 0
            self._review_policy()
        elif self._evaluated(settled):
            self.evaluation_settled, self.evaluation_sweeps = settled, self.in_phase
            self._close_phase()
            self.upcoming = IMPROVEMENT

    def _evaluated(self, settled: bool) -> bool:
        if self.truncated or self.exact:
            return self.exact or self.in_phase == self.truncated
        if not self._due(settled):
            return False
        if not self.needs_truth:
            self.judge = self.judge.put_off(self.passes)
            return bool(self.theta) or self._arrows_hold()
        evidence = self._evidence(self._exact_values(), settled)
        self.judge, finding = self._hearing(self.judge, evidence, RUNAWAY_SWEEPS)
        if finding and len(finding.runaway):
            self._mark_runaways(evidence.truth)
        if finding and len(finding.wrong) and self.order != TRAJECTORY:
            self._end_here()
        elif finding and not self.theta and self.order != TRAJECTORY:
            self.evaluated = evidence.truth
        return finding is not None

    def _end_here(self) -> None:
        """A free loop has kept values from an earlier policy. Improving on those could make things worse."""
        evidence = self._evidence(self.config.solver.optimum.values, settled=True)
        self._conclude_optimal(evidence, self._final_finding(evidence), self._success)

    def _final_finding(self, evidence: Evidence) -> Finding:
        """How values that will change no more compare with the truth."""
        finding = self.overall.review(self.passes, evidence._replace(target=self.values, settled=True))[1]
        assert finding is not None
        return finding

    @property
    def _success(self) -> str:
        return f"The policy is stable after {counted(self.improvements, 'improvement')}."

    def _arrows_hold(self) -> bool:
        """Whether one more sweep would leave the greedy arrows alone. Some flicker as errors fade."""
        self.settled_at = self.settled_at or self.in_phase
        if self.in_phase > 2 * (self.settled_at + sum(self.mdp.shape)):
            return True
        now, next_ = (
            best_sets(self.mdp, values, self.mdp.live) for values in (self.values, self.state.target)
        )
        return np.array_equal(now, next_)

    def _review_policy(self) -> None:
        stable = self.changes == 0 and (self.evaluation_settled or self.exact)
        # Where true values are 0, what is left of earlier ones can flip tied actions for thousands of rounds.
        in_vain = (
            self.evaluation_settled and self.evaluation_sweeps == (self.truncated or 1) and not self.exact
        )
        idle = in_vain and not self.theta and self.passes >= self.overall.quiet_until
        if not (stable or idle or self.passes >= self.overall.next_look):
            return
        optimum = self.config.solver.optimum.values
        evidence = self._evidence(optimum, stable)._replace(target=self._greedy_target())
        self.overall, finding = self._hearing(self.overall, evidence, self._patience if self.truncated else 0)
        if stable and self.exact and finding is None:
            finding = self._final_finding(evidence)
        changing = self.changed(evidence.states[np.isfinite(optimum[evidence.states])]).any()
        if finding and (idle or not changing or self.overall.stalled(self.passes)):
            self._conclude_optimal(evidence, finding, self._success)

    def _greedy_target(self) -> Floats:
        target: Floats = self.q(np.arange(self.mdp.states)).max(axis=1)
        return target

    def _round_name(self) -> str:
        return f"Round {self.rounds + (self.kind == EVALUATION or self.cursor > 0):,} · "

    def _sweep_name(self) -> str:
        if self.by_hand:
            return super()._sweep_name()
        sweep = self.in_phase + 1 if self.cursor else self.in_phase or self.evaluation_sweeps
        return f"evaluating, sweep {sweep:,}"

    @property
    def _stop_rule(self) -> str:
        return f"for {counted(self.truncated, 'sweep')}" if self.truncated else super()._stop_rule

    @property
    def pseudocode(self) -> tuple[tuple[str, ...], int]:
        lines = (
            "v ← 0, π ← the first policy",
            "repeat:",
            *(f"  {line}" for line in self._evaluation_lines),
            "  for each cell s where π can do better:",
            "    π(s) ← the actions with the largest q",
            "until π stays the same",
        )
        if self.kind == IMPROVEMENT:
            return lines, len(lines) - (1 if self.verdict else 2)
        return lines, self._line_in_loop(2)
