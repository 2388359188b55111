"""TD(0) prediction (Sutton & Barto, 6.1)."""

from gridlab.algorithms.learning.environment import Env, follow, note_update, observe, running, step
from gridlab.algorithms.learning.linear import Estimates, add
from gridlab.algorithms.learning.prediction import ACTING_LINE, Prediction
from gridlab.algorithms.learning.step_sizes import StepSize, step_size
from gridlab.algorithms.protocol import Pseudocode
from gridlab.kernels.jit import kernel
from gridlab.mdp import Floats


@kernel
def td_zero(env: Env, V: Estimates, pi: Floats, alpha: StepSize) -> None:
    while running(env):
        s = observe(env)
        r, s_next = step(env, follow(env, pi))
        v, v_next = V[s], V[s_next]
        delta = r + env.gamma * v_next - v
        rate = step_size(env, alpha, s, 0)
        note_update(env, s, v, v_next, delta, rate)  # for the inspector
        add(V, s, 0, rate * delta)  # V(s) += α δ, or with features w += α δ φ(s)


class TemporalDifference(Prediction):
    equation = "V(s) ← V(s) + α [r + γ V(s′) − V(s)]"

    def learn(self, env: Env) -> None:
        td_zero(env, self.V, self.pi, self.alpha)

    @property
    def pseudocode(self) -> Pseudocode:
        body = [ACTING_LINE, "δ ← r + γ V(s′) − V(s)", "V(s) ← V(s) + α δ"]
        return self.stepwise(self.first_line("V"), body, self.remarks())
