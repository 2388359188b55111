"""SARSA: on-policy TD control (Sutton & Barto, 6.4)."""

from gridlab.algorithms.learning.control import Control, epsilon_greedy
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
from gridlab.algorithms.learning.step_sizes import StepSize, step_size
from gridlab.algorithms.protocol import Pseudocode
from gridlab.kernels.jit import kernel
from gridlab.mdp import Floats


@kernel
def sarsa(env: Env, Q: Floats, alpha: StepSize, epsilon: float) -> None:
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
        Q[s, a] += rate * delta


class Sarsa(Control):
    equation = "Q(s, a) ← Q(s, a) + α [r + γ Q(s′, a′) − Q(s, a)]"

    def learn(self, env: Env) -> None:
        sarsa(env, self.Q, self.alpha, self.epsilon)

    def ahead(self, next_action: str) -> str:
        return f"Q(s′, {next_action})"

    @property
    def pseudocode(self) -> Pseudocode:
        return self.control_loop(
            "take a, chosen ε-greedily, and see r and s′", "choose the next action a′ ε-greedily in s′"
        )
