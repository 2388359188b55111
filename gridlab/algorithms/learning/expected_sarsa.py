"""Expected SARSA: SARSA's target, averaged over the next action (Sutton & Barto, 6.6)."""

from gridlab.algorithms.learning.control import ACTING_LINE, Control
from gridlab.algorithms.learning.environment import Env, note_update, observe, running, step
from gridlab.algorithms.learning.epsilon_greedy import Epsilon, epsilon_greedy, epsilon_greedy_mean
from gridlab.algorithms.learning.linear import Estimates, add
from gridlab.algorithms.learning.step_sizes import StepSize, step_size
from gridlab.algorithms.protocol import Pseudocode
from gridlab.kernels.jit import kernel


@kernel
def expected_sarsa(env: Env, Q: Estimates, alpha: StepSize, epsilon: Epsilon) -> None:
    while running(env):
        s = observe(env)
        a = epsilon_greedy(env, Q[s], epsilon)
        r, s_next = step(env, a)
        ahead = epsilon_greedy_mean(env, Q[s_next], epsilon)
        delta = r + env.gamma * ahead - Q[s, a]
        rate = step_size(env, alpha, s, a)
        note_update(env, s, Q[s, a], ahead, delta, rate)  # for the inspector
        add(Q, s, a, rate * delta)  # Q(s, a) += α δ


class ExpectedSarsa(Control):
    equation = "Q(s, a) ← Q(s, a) + α [r + γ Σ π Q(s′, ·) − Q(s, a)]"

    def learn(self, env: Env) -> None:
        expected_sarsa(env, self.Q, self.alpha, self.exploration)

    def ahead(self, next_action: str) -> str:
        return "Σ π Q(s′, ·)"

    @property
    def pseudocode(self) -> Pseudocode:
        return self.control_loop(ACTING_LINE)
