"""The actor-critic that judges an action by its TD error, with traces (Sutton & Barto, 13.5)."""

from gridlab.algorithms.explanation import Explanation
from gridlab.algorithms.learning.actor import Actor, choose, dot, note_ascent
from gridlab.algorithms.learning.critic import Critic, CriticLearner, td_update
from gridlab.algorithms.learning.environment import Env, discount, observe, running, step
from gridlab.algorithms.learning.policies import confine
from gridlab.algorithms.learning.step_sizes import actor_step_size
from gridlab.algorithms.learning.traces import Traces, add_traces, fade
from gridlab.algorithms.protocol import Pseudocode, Record, RunConfig
from gridlab.kernels.jit import kernel


@kernel
def actor_critic(env: Env, actor: Actor, critic: Critic, traces: Traces) -> None:
    V, score = critic.table[:, 0], actor.score
    while running(env):
        s = observe(env)
        gamma_t = discount(env)
        a, heading = choose(env, actor, s)
        r, s_next = step(env, a)
        delta = td_update(env, critic, s, 0, r, V[s_next])  # δ = r + γ V(s′) − V(s), and V ← V + β δ z

        fade(env, traces, s)  # z ← γλ z
        z = traces.z[s]
        for k in range(len(z)):
            z[k] += gamma_t * score[k]
        push = gamma_t * delta
        alpha = actor_step_size(env, actor.alpha, push**2 * dot(score, score), push, traces.decay)
        note_ascent(env, actor, s, heading, alpha, 1.0, delta, z)
        add_traces(actor.theta, alpha * delta, traces)  # θ ← θ + α δ z
        if len(actor.nearest):  # a Gaussian's σ is clipped
            for each in traces.listed[: traces.size[0]]:
                confine(actor.nearest, actor.theta[each])


class ActorCritic(CriticLearner):
    def __init__(self, config: RunConfig) -> None:
        super().__init__(config)
        self.traces = Traces.of(self.trace_decay, self.actor.theta.shape)
        traced = "θ ← θ + α δ zθ, where zθ ← γλ zθ + γᵗ ∇ log π(a | s)"
        self.equation = traced if self.trace_decay else "θ ← θ + α δ γᵗ ∇ log π(a | s)"

    def learn(self, env: Env) -> None:
        actor_critic(env, self.actor, self.critic, self.traces)

    def explain_note(self, state: int, note: Record) -> Explanation:
        reasons, direction = self.explain_critic(state, note), "zθ" if self.trace_decay else "(γᵗ score)"
        return self.explain_ascent(state, note, reasons, {"δ": "signal", direction: ""}, reasons[1].value)

    @property
    def pseudocode(self) -> Pseudocode:
        return self.critic_loop(["δ ← r + γ V(s′) − V(s)", self.critic_line("V", "s"), self.equation])
