"""SARSA: on-policy TD control (Sutton & Barto, 6.4)."""

from gridlab.algorithms.learning.control import ACTING_LINE, NEXT_ACTION_LINE, Control
from gridlab.algorithms.learning.environment import (
    NO_ACTION,
    Env,
    commit,
    committed,
    note_update,
    observe,
    running,
    step,
)
from gridlab.algorithms.learning.epsilon_greedy import Epsilon, epsilon_greedy
from gridlab.algorithms.learning.linear import Estimates, add
from gridlab.algorithms.learning.step_sizes import StepSize, step_size
from gridlab.algorithms.protocol import Pseudocode
from gridlab.kernels.jit import kernel


@kernel
def sarsa(env: Env, Q: Estimates, alpha: StepSize, epsilon: Epsilon) -> None:
    while running(env):
        s = observe(env)
        a, _ = committed(env)
        if a == NO_ACTION:  # the episode begins
            a = epsilon_greedy(env, Q[s], epsilon)
        r, s_next = step(env, a)
        a_next = epsilon_greedy(env, Q[s_next], epsilon)
        commit(env, a_next, 0.0)
        delta = r + env.gamma * Q[s_next, a_next] - Q[s, a]
        rate = step_size(env, alpha, s, a)
        note_update(env, s, Q[s, a], Q[s_next, a_next], delta, rate)  # for the inspector
        add(Q, s, a, rate * delta)  # Q(s, a) += α δ


class Sarsa(Control):
    equation = "Q(s, a) ← Q(s, a) + α [r + γ Q(s′, a′) − Q(s, a)]"

    def learn(self, env: Env) -> None:
        sarsa(env, self.Q, self.alpha, self.exploration)

    def ahead(self, next_action: str) -> str:
        return f"Q(s′, {next_action})"

    @property
    def pseudocode(self) -> Pseudocode:
        return self.control_loop(ACTING_LINE, NEXT_ACTION_LINE)
