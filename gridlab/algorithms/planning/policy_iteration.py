"""Policy iteration (Sutton & Barto, 4.3), and its truncated form (4.4)."""

import numpy as np

from gridlab.algorithms.planning.planner import Planner
from gridlab.algorithms.planning.policy_evaluation import policy_evaluation
from gridlab.algorithms.planning.pseudocode import (
    IMPROVING,
    evaluation_lines,
    first_line,
    line_in_loop,
    marked,
)
from gridlab.algorithms.planning.sweeps import Sweeps
from gridlab.algorithms.protocol import EVALUATION, IMPROVEMENT, Pseudocode, RunConfig
from gridlab.errors import InputError
from gridlab.exact.graph import FAR, steps_to
from gridlab.kernels.bellman import expected
from gridlab.mdp import EXIT
from gridlab.numerals import counted

LONGEST_EVALUATION = 1000
"""The sweeps after which an evaluation is cut. That of a poor policy can take millions, or never end."""


class PolicyIteration(Planner):
    first_kind = EVALUATION
    alternates = True

    def __init__(self, config: RunConfig) -> None:
        self.truncated: int | None = config.options["evaluation_sweeps"]
        if self.truncated and config.options["exact"]:
            raise InputError("an evaluation is either exact or a number of sweeps: choose one of the two")
        super().__init__(config)
        self.values_settled = False

    def back_up(self, sweeps: Sweeps) -> None:
        policy_evaluation(sweeps, self.V, self.pi)

    def after_pass(self, settled: bool) -> None:
        if self.now.kind == EVALUATION:
            self.values_settled = settled
            if self._evaluated():
                self.next_phase(IMPROVEMENT)
        else:
            policy_stable = self.now.changes == 0
            self.next_phase(EVALUATION)
            if policy_stable and self.values_settled:
                below = f", with {self.rule}" if self.rule.theta and not self.exact else ""
                self.stop(
                    f"The policy is stable after {counted(self.now.improvements, 'improvement')}{below}."
                )

    def _evaluated(self) -> bool:
        if self.truncated:
            return self.now.in_phase == self.truncated
        if self.values_settled:
            return True
        return self.now.in_phase % LONGEST_EVALUATION == 0 and (not self.rule.theta or self._runs_away())

    def _runs_away(self) -> bool:
        """Whether Δ is held above θ by cells where rewards never stop, so the book's loop can't end."""
        if self.mdp.gamma < 1:
            return False
        mdp, model = self.mdp, self.mdp.model
        moves = model.move_chances(self.pi) > 0
        paying = (expected(self.pi, model.reward[model.table]) != 0) & (model.role <= EXIT)
        quiet = steps_to(mdp, moves, paying) == FAR
        endless = steps_to(mdp, moves, quiet) == FAR
        return bool((np.abs(self.V - self.sweeps.before)[endless] >= self.rule.theta).any())

    @property
    def sweeps_to_decision(self) -> float:
        period = self.truncated or LONGEST_EVALUATION
        return period - self.now.in_phase % period

    @property
    def pseudocode(self) -> Pseudocode:
        evaluation = evaluation_lines(
            self, f"for {counted(self.truncated, 'sweep')}" if self.truncated else ""
        )
        if not (self.truncated or self.exact):
            if not self.rule.theta:
                evaluation += (f"  or for {LONGEST_EVALUATION:,} sweeps",)
            elif self.mdp.gamma == 1:
                evaluation += (f"  or v has run away for {LONGEST_EVALUATION:,} sweeps",)
        lines = (
            f"{first_line(self)}, π ← the first policy",
            "repeat:",
            *(f"  {line}" for line in evaluation),
            "  for each cell s where π can do better:",
            f"    {IMPROVING}",
            "until π stays the same" if self.exact else "until π stays the same and v has settled",
        )
        improving = len(lines) - (1 if self.stopped else 2)
        return marked(self, lines, improving if self.now.kind == IMPROVEMENT else line_in_loop(self, 2))
