"""The actor-critic that judges an action by Q, which SARSA(λ) learns (David Silver's course, lecture 7).

Its actor has no traces: the critic's later judgements would add no information.
"""

import numpy as np

from gridlab.algorithms.explanation import Explanation
from gridlab.algorithms.learning.actor import Actor, draw_action, follow_score, rescore
from gridlab.algorithms.learning.critic import Critic, CriticLearner, td_update
from gridlab.algorithms.learning.environment import (
    NO_ACTION,
    Env,
    commit,
    committed,
    discount,
    observe,
    running,
    step,
)
from gridlab.algorithms.learning.linear import Estimates
from gridlab.algorithms.protocol import Pseudocode, Record
from gridlab.kernels.jit import kernel
from gridlab.mdp import Floats, States


@kernel
def q_actor_critic(env: Env, actor: Actor, critic: Critic) -> None:
    Q = critic.table
    while running(env):
        s = observe(env)
        gamma_t = discount(env)
        a, heading = committed(env)
        if a == NO_ACTION:  # the episode begins
            a, heading = draw_action(env, actor, s)
        r, s_next = step(env, a)
        a_next, heading_next = draw_action(env, actor, s_next)
        commit(env, a_next, heading_next)

        rescore(actor, s, a, heading)
        follow_score(env, actor, s, heading, gamma_t, Q[s, a], critic.traces.decay)
        delta = r + env.gamma * Q[s_next, a_next] - Q[s, a]
        td_update(env, critic, s, a, Q[s, a], Q[s_next, a_next], delta)


class QActorCritic(CriticLearner):
    equation = "θ ← θ + α γᵗ Q(s, a) ∇ log π(a | s)"

    def first_estimates(self) -> Estimates:
        return self.first_q()

    def learn(self, env: Env) -> None:
        q_actor_critic(env, self.actor, self.critic)

    def q(self, states: States) -> Floats:
        return np.asarray(self.critic.table[self.mdp.observation[states]])

    @property
    def values(self) -> Floats:
        return self.values_from_q(np.arange(self.mdp.states))

    def learned(self, note: Record) -> dict[str, tuple[Estimates, int]]:
        return {"Q(s, a)": (self.critic.table, note["action"]), "θ(s, a)": (self.actor.theta, note["action"])}

    def explain_note(self, state: int, note: Record) -> Explanation:
        ahead = f"Q(s′, {self.mdp.actions[note['next_action']]})"
        reasons = self.explain_critic(state, note, ahead, "Q(s, a)", note["action"])
        factors = {"γᵗ": "discount", "Q(s, a)": "signal", "score": ""}
        return self.explain_ascent(
            state, note, reasons, factors, float(self.values_from_q(np.array([state]))[0])
        )

    @property
    def pseudocode(self) -> Pseudocode:
        body = ["draw the next action a′ from π", self.equation, "δ ← r + γ Q(s′, a′) − Q(s, a)"]
        return self.critic_loop([*body, self.critic_line("Q", "s, a")], "Q(s′, a′)")
