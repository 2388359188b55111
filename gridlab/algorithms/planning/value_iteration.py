"""Value iteration (Sutton & Barto, 4.4)."""

from gridlab.algorithms.planning.planner import Planner
from gridlab.algorithms.planning.policy_evaluation import policy_evaluation
from gridlab.algorithms.planning.pseudocode import IMPROVING, first_line, line_in_loop, marked, sweep_lines
from gridlab.algorithms.planning.sweeps import Sweeps, begin_batch, end_batch, running
from gridlab.algorithms.protocol import BOTH, Pseudocode
from gridlab.kernels.bellman import action_values, largest
from gridlab.kernels.jit import kernel
from gridlab.mdp import Floats


@kernel
def value_iteration(sweeps: Sweeps, V: Floats) -> None:
    old_V = sweeps.before if sweeps.synchronous else V
    while running(sweeps):  # until the values have settled
        delta = 0.0
        for s in sweeps.queue[begin_batch(sweeps, V)]:
            v = V[s]
            V[s] = largest(action_values(sweeps.ahead, old_V, s))  # maxₐ Σ p(s′|s,a) [r + γ V(s′)]
            delta = max(delta, abs(v - V[s]))
        end_batch(sweeps, V, delta)


class ValueIteration(Planner):
    first_kind = BOTH

    def back_up(self, sweeps: Sweeps) -> None:
        if self.now.by_hand:
            policy_evaluation(sweeps, self.V, self.pi)
        else:
            value_iteration(sweeps, self.V)

    def after_pass(self, settled: bool) -> None:
        if settled:
            self.stop(self.rule.reason(self.now.sweeps))

    @property
    def pseudocode(self) -> Pseudocode:
        loop = sweep_lines(self, "v(s) ← the largest q(s, a)")
        lines = (first_line(self), *loop, IMPROVING)
        return marked(self, lines, len(lines) - 1 if self.stopped else line_in_loop(self, 1))
