"""The actor-critic that judges an action by its TD error, with traces (Sutton & Barto, 13.5)."""

from gridlab.algorithms.explanation import Explanation
from gridlab.algorithms.learning.actor import Actor, choose, follow_score, follow_traces
from gridlab.algorithms.learning.critic import Critic, CriticLearner, td_update
from gridlab.algorithms.learning.environment import Env, discount, observe, running, step
from gridlab.algorithms.learning.traces import Traces
from gridlab.algorithms.protocol import Pseudocode, Record, RunConfig
from gridlab.kernels.jit import kernel


@kernel
def actor_critic(env: Env, actor: Actor, critic: Critic, traces: Traces) -> None:
    V = critic.table
    while running(env):
        s = observe(env)
        gamma_t = discount(env)
        a, heading = choose(env, actor, s)
        r, s_next = step(env, a)
        delta = r + env.gamma * V[s_next] - V[s]
        td_update(env, critic, s, 0, V[s], V[s_next], delta)  # z ← γλ z + ∇V(s), and V ← V + β δ z
        if traces.decay:  # zθ ← γλ zθ + γᵗ ∇ log π, and θ += α δ zθ
            follow_traces(env, actor, traces, s, heading, gamma_t, delta)
        else:  # θ += α γᵗ δ ∇ log π
            follow_score(env, actor, s, heading, gamma_t, delta, 0.0)


class ActorCritic(CriticLearner):
    def __init__(self, config: RunConfig) -> None:
        super().__init__(config)
        self.actor_traces = Traces.of(self.env, self.trace_decay, self.actor.theta)
        traced = "θ ← θ + α δ zθ, where zθ ← γλ zθ + γᵗ ∇ log π(a | s)"
        self.equation = traced if self.trace_decay else "θ ← θ + α γᵗ δ ∇ log π(a | s)"

    def learn(self, env: Env) -> None:
        actor_critic(env, self.actor, self.critic, self.actor_traces)

    def explain_note(self, state: int, note: Record) -> Explanation:
        reasons, one_step = self.explain_critic(state, note), {"γᵗ": "discount", "δ": "signal", "score": ""}
        factors = {"δ": "signal", "zθ": ""} if self.trace_decay else one_step
        return self.explain_ascent(state, note, reasons, factors, reasons[1].value)

    @property
    def pseudocode(self) -> Pseudocode:
        return self.critic_loop(["δ ← r + γ V(s′) − V(s)", self.critic_line("V", "s"), self.equation])
