"""The actor-critic that judges an action by its advantage, Q − V (David Silver's course, lecture 7).

V's own TD errors fit Q too: Σ (γλ)ᵏ δ is the λ-return − V(s), so Q(s, a) moves towards the λ-return.
"""

import numpy as np

from gridlab.algorithms.explanation import Explanation, Term, Working
from gridlab.algorithms.learning.actor import Actor, choose, follow_score
from gridlab.algorithms.learning.critic import Critic, CriticLearner, td_update
from gridlab.algorithms.learning.environment import Env, discount, observe, page, running, step
from gridlab.algorithms.learning.linear import add
from gridlab.algorithms.learning.step_sizes import automatic, step_size
from gridlab.algorithms.learning.traces import add_to_trace, add_traces, fade
from gridlab.algorithms.learning.workings import factor, product
from gridlab.algorithms.protocol import Pseudocode, Record, RunConfig
from gridlab.kernels.jit import kernel
from gridlab.mdp import Floats, States


@kernel
def advantage_actor_critic(env: Env, actor: Actor, critic: Critic, q_critic: Critic) -> None:
    V, Q = critic.table, q_critic.table
    while running(env):
        s = observe(env)
        gamma_t = discount(env)
        a, heading = choose(env, actor, s)
        r, s_next = step(env, a)
        advantage = Q[s, a] - V[s]
        follow_score(env, actor, s, heading, gamma_t, advantage, critic.traces.decay)

        delta = r + env.gamma * V[s_next] - V[s]
        td_update(env, critic, s, 0, V[s], V[s_next], delta)
        beta = step_size(env, q_critic.beta, s, a)
        fade(env, q_critic.traces)
        if automatic(q_critic.beta):  # which keeps z below 1
            beta *= 1 - add_to_trace(env, q_critic.traces, s, a, 0.0)
        z = add_to_trace(env, q_critic.traces, s, a, beta)
        env.notes[page(s)]["fit_rate"], env.notes[page(s)]["fit_trace"] = beta, z
        add(Q, s, a, -beta * advantage)
        add_traces(Q, delta, q_critic.traces)


class AdvantageActorCritic(CriticLearner):
    equation = "θ ← θ + α γᵗ A ∇ log π(a | s)"

    def __init__(self, config: RunConfig) -> None:
        super().__init__(config)
        self.q_critic = self.make_critic(self.first_q())

    def learn(self, env: Env) -> None:
        advantage_actor_critic(env, self.actor, self.critic, self.q_critic)

    def q(self, states: States) -> Floats:
        return np.asarray(self.q_critic.table[self.mdp.observation[states]])

    def explain_note(self, state: int, note: Record) -> Explanation:
        reasons = self.explain_critic(state, note)
        advantage, v, delta = (float(note[field]) for field in ("signal", "before", "error"))
        parts = Term("action", "Q(s, a)", advantage + v), Term("−V(s)", f"−{factor(v)}", -v)
        rate = float(note["fit_rate"]) * self.reach(state)
        steps = (
            Term("before", "Q(s, a)", advantage + v),
            Term("−β A", product(-rate, advantage), -rate * advantage),
            Term("(β z) δ", product(note["fit_trace"], delta), float(note["fit_trace"] * delta)),
        )
        judged = Working("Advantage", "Q(s, a) − V(s)", "A", advantage, parts)
        fitted = Working(
            "Action value", "towards the λ-return", "Q(s, a)", sum(each.value for each in steps), steps
        )
        factors = {"γᵗ": "discount", "A": "signal", "score": ""}
        return self.explain_ascent(state, note, [*reasons, judged, fitted], factors, reasons[1].value)

    @property
    def pseudocode(self) -> Pseudocode:
        body = ["A ← Q(s, a) − V(s)", self.equation, "δ ← r + γ V(s′) − V(s)", self.critic_line("V", "s")]
        return self.critic_loop([*body, "Q(s, a) ← Q(s, a) − β A", self.critic_line("Q", "s, a")])
