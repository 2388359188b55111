"""TD(λ) prediction: each error reaches back along a trace of the recent states (Sutton & Barto, 12.2)."""

from gridlab.algorithms.learning.environment import Env, follow, note_update, observe, running, step
from gridlab.algorithms.learning.linear import Estimates
from gridlab.algorithms.learning.prediction import ACTING_LINE, Prediction
from gridlab.algorithms.learning.step_sizes import StepSize, step_size
from gridlab.algorithms.learning.traces import Traces, add_traces, visit
from gridlab.algorithms.protocol import Pseudocode, RunConfig
from gridlab.kernels.jit import kernel
from gridlab.mdp import Floats


@kernel
def td_lambda(env: Env, V: Estimates, pi: Floats, alpha: StepSize, traces: Traces) -> None:
    while running(env):
        s = observe(env)
        r, s_next = step(env, follow(env, pi))
        delta = r + env.gamma * V[s_next] - V[s]
        rate, z = visit(env, traces, s, 0, alpha, step_size(env, alpha, s, 0))  # z ← γλ z, and z(s) += 1
        note_update(env, s, V[s], V[s_next], delta, rate * z)  # for the inspector
        add_traces(V, rate * delta, traces)  # V += α δ z


class TdLambda(Prediction):
    equation = "V(s) ← V(s) + α [r + γ V(s′) − V(s)] z(s)"
    traces: Traces

    def __init__(self, config: RunConfig) -> None:
        super().__init__(config)
        self.traces = self.first_traces(self.V)

    def learn(self, env: Env) -> None:
        td_lambda(env, self.V, self.pi, self.alpha, self.traces)

    @property
    def pseudocode(self) -> Pseudocode:
        body = [ACTING_LINE, "δ ← r + γ V(s′) − V(s)", *self.trace_lines("V", "s", "state")]
        return self.stepwise(self.first_line("V"), body, self.remarks())
