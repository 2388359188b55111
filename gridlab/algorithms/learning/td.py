"""TD(0) and TD(λ) prediction (Sutton & Barto, 6.1 and 12.2)."""

from gridlab.algorithms.explanation import Explanation
from gridlab.algorithms.learning import workings
from gridlab.algorithms.learning.environment import Env, follow, note_update, observe, running, step
from gridlab.algorithms.learning.prediction import Prediction
from gridlab.algorithms.learning.step_sizes import StepSize, automatic, step_size
from gridlab.algorithms.learning.traces import Traces, add_traces, fade
from gridlab.algorithms.protocol import Pseudocode, Record, RunConfig
from gridlab.kernels.jit import kernel
from gridlab.mdp import Floats, States


@kernel
def td_zero(env: Env, V: Floats, pi: Floats, alpha: StepSize) -> None:
    while running(env):
        s = observe(env)
        r, s_next = step(env, follow(env, pi))
        delta = r + env.gamma * V[s_next] - V[s]
        rate = step_size(env, alpha, s, 0)
        note_update(env, s, V[s], V[s_next], delta, rate)
        V[s] += rate * delta


@kernel
def td_lambda(env: Env, V: Floats, pi: Floats, alpha: StepSize, traces: Traces) -> None:
    z = traces.z[:, 0]
    while running(env):
        s = observe(env)
        r, s_next = step(env, follow(env, pi))
        delta = r + env.gamma * V[s_next] - V[s]
        rate = step_size(env, alpha, s, 0)
        fade(env, traces, s)  # z ← γλ z
        if automatic(alpha):  # each state has its own α, so that goes into its trace, which can't overshoot
            z[s], rate = z[s] + rate * (1 - z[s]), 1.0
        else:
            z[s] += 1
        note_update(env, s, V[s], V[s_next], delta, rate * z[s])
        add_traces(V[:, None], rate * delta, traces)


class TemporalDifference(Prediction):
    def __init__(self, config: RunConfig) -> None:
        super().__init__(config)
        decay = self.mdp.gamma * self.options["lambda"]
        self.traces = Traces.of(decay, (len(self.V), 1)) if decay else None
        self.equation = f"V(s) ← V(s) + α [r + γ V(s′) − V(s)]{' z(s)' if decay else ''}"

    def learn(self, env: Env) -> None:
        if self.traces:
            td_lambda(env, self.V, self.pi, self.alpha, self.traces)
        else:
            td_zero(env, self.V, self.pi, self.alpha)

    def eligibility(self, states: States) -> Floats | None:
        return self.traces.strength[self.mdp.observation[states]].clip(max=1) if self.traces else None

    def explain_note(self, state: int, note: Record) -> Explanation:
        remark = workings.automatic_remark("α", self.options["alpha"], bool(self.traces))
        value = workings.update(
            "Value", remark, "V(s)", "(α z) δ" if self.traces else "α δ", note, self.value(state)
        )
        reasons = workings.td_error(self.mdp, note, "V(s′)", "V(s)"), value
        return Explanation(
            self.equation,
            reasons,
            workings.conclusion(note, "V"),
            value.value,
            workings.last_line(note, "V(s)"),
            workings.sampling(self.mdp, note["action"], self.pi[note["state"]]),
        )

    @property
    def pseudocode(self) -> Pseudocode:
        if not self.traces:
            updates = ["V(s) ← V(s) + α δ"]
        elif self.options["alpha"] is None:
            updates = ["z ← γλ z, and z(s) ← z(s) + α [1 − z(s)]", "V ← V + δ z, for every state"]
        else:
            updates = ["z ← γλ z, and z(s) ← z(s) + 1", "V ← V + α δ z, for every state"]
        body = ["take a by π, and see r and s′", "δ ← r + γ V(s′) − V(s)", *updates]
        remarks = [*self.step_size_lines("α", "alpha", workings.SHRINKING), *self.cut_lines("V(s′)")]
        return self.stepwise(self.first_line("V"), body, remarks)
