"""Iterative policy evaluation (Sutton & Barto, 4.1)."""

from gridlab.algorithms.planning.planner import Planner
from gridlab.algorithms.planning.pseudocode import evaluation_lines, first_line, line_in_loop, marked
from gridlab.algorithms.planning.sweeps import Sweeps, begin_batch, end_batch, running
from gridlab.algorithms.protocol import EVALUATION, Pseudocode
from gridlab.kernels.bellman import action_values, expectation
from gridlab.kernels.jit import kernel
from gridlab.mdp import Floats


@kernel
def policy_evaluation(sweeps: Sweeps, V: Floats, pi: Floats) -> None:
    old_V = sweeps.before if sweeps.synchronous else V
    while running(sweeps):  # until the values have settled
        delta = 0.0
        for s in sweeps.queue[begin_batch(sweeps, V)]:
            v = V[s]
            V[s] = expectation(pi[s], action_values(sweeps.ahead, old_V, s))  # Σ π(a|s) Σ p [r + γ V(s′)]
            delta = max(delta, abs(v - V[s]))
        end_batch(sweeps, V, delta)


class PolicyEvaluation(Planner):
    first_kind = EVALUATION

    def back_up(self, sweeps: Sweeps) -> None:
        policy_evaluation(sweeps, self.V, self.pi)

    def after_pass(self, settled: bool) -> None:
        if settled:
            self.stop(
                "Solved the linear equations exactly." if self.exact else self.rule.reason(self.now.sweeps)
            )

    @property
    def evaluates_only(self) -> bool:
        return self.old_pi is None

    @property
    def pseudocode(self) -> Pseudocode:
        return marked(self, (first_line(self), *evaluation_lines(self)), line_in_loop(self, 1))
