"""Q-learning: off-policy TD control (Sutton & Barto, 6.5)."""

from gridlab.algorithms.learning.control import ACTING_LINE, Control
from gridlab.algorithms.learning.environment import Env, note_update, observe, running, step
from gridlab.algorithms.learning.epsilon_greedy import Epsilon, epsilon_greedy
from gridlab.algorithms.learning.linear import Estimates, add
from gridlab.algorithms.learning.step_sizes import StepSize, step_size
from gridlab.algorithms.protocol import Pseudocode
from gridlab.kernels.bellman import largest
from gridlab.kernels.jit import kernel


@kernel
def q_learning(env: Env, Q: Estimates, alpha: StepSize, epsilon: Epsilon) -> None:
    while running(env):
        s = observe(env)
        a = epsilon_greedy(env, Q[s], epsilon)
        r, s_next = step(env, a)
        ahead = largest(Q[s_next])
        delta = r + env.gamma * ahead - Q[s, a]
        rate = step_size(env, alpha, s, a)
        note_update(env, s, Q[s, a], ahead, delta, rate)  # for the inspector
        add(Q, s, a, rate * delta)  # Q(s, a) += α δ, or with features w += α δ φ(s, a)


class QLearning(Control):
    equation = "Q(s, a) ← Q(s, a) + α [r + γ max Q(s′, ·) − Q(s, a)]"
    estimates_optimum = True

    def learn(self, env: Env) -> None:
        q_learning(env, self.Q, self.alpha, self.exploration)

    def ahead(self, next_action: str) -> str:
        return "max Q(s′, ·)"

    @property
    def pseudocode(self) -> Pseudocode:
        return self.control_loop(ACTING_LINE)
