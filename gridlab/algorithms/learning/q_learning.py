"""Q-learning: off-policy TD control (Sutton & Barto, 6.5)."""

from gridlab.algorithms.learning.control import Control, epsilon_greedy
from gridlab.algorithms.learning.environment import Env, note_update, observe, running, step
from gridlab.algorithms.learning.step_sizes import StepSize, step_size
from gridlab.algorithms.protocol import Pseudocode
from gridlab.kernels.bellman import largest
from gridlab.kernels.jit import kernel
from gridlab.mdp import Floats


@kernel
def q_learning(env: Env, Q: Floats, alpha: StepSize, epsilon: float) -> None:
    while running(env):
        s = observe(env)
        a = epsilon_greedy(env, Q[s], epsilon)
        r, s_next = step(env, a)
        ahead = largest(Q[s_next])
        delta = r + env.gamma * ahead - Q[s, a]
        rate = step_size(env, alpha, s, a)
        note_update(env, s, Q[s, a], ahead, delta, rate)  # for the inspector
        Q[s, a] += rate * delta


class QLearning(Control):
    equation = "Q(s, a) ← Q(s, a) + α [r + γ max Q(s′, ·) − Q(s, a)]"
    estimates_optimum = True

    def learn(self, env: Env) -> None:
        q_learning(env, self.Q, self.alpha, self.epsilon)

    def ahead(self, next_action: str) -> str:
        return "max Q(s′, ·)"

    @property
    def pseudocode(self) -> Pseudocode:
        return self.control_loop("take a, chosen ε-greedily, and see r and s′")
