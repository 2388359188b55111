"""n-step SARSA (Sutton & Barto, 7.2)."""

from gridlab.algorithms.explanation import Working
from gridlab.algorithms.learning import workings
from gridlab.algorithms.learning.control import ACTING_LINE, NEXT_ACTION_LINE
from gridlab.algorithms.learning.environment import NO_ACTION, Env, commit, committed, observe, running, step
from gridlab.algorithms.learning.episodes import EpisodeBuffer, note_return, remember, step_at
from gridlab.algorithms.learning.epsilon_greedy import Epsilon, epsilon_greedy
from gridlab.algorithms.learning.linear import Estimates, add
from gridlab.algorithms.learning.n_steps import NStepLearner, due
from gridlab.algorithms.learning.sarsa import Sarsa
from gridlab.algorithms.learning.step_sizes import StepSize, step_size
from gridlab.algorithms.protocol import Pseudocode, Record
from gridlab.kernels.jit import kernel


@kernel
def n_step_sarsa(env: Env, Q: Estimates, alpha: StepSize, epsilon: Epsilon, recent: EpisodeBuffer) -> None:
    while running(env):
        s = observe(env)
        a, _ = committed(env)
        if a == NO_ACTION:  # the episode begins
            a = epsilon_greedy(env, Q[s], epsilon)
        r, s_next = step(env, a)
        remember(env, recent, s, a, 0.0, r)
        a_next = epsilon_greedy(env, Q[s_next], epsilon)
        commit(env, a_next, 0.0)
        rest = Q[s_next, a_next]
        for tau in due(env, recent, rest):
            then = step_at(recent, tau)
            s, a, G = then["s"], then["a"], then["G"]  # G = r₁ + γ r₂ + … + γⁿ Q(s′, a′)
            rate = step_size(env, alpha, s, a)
            note_return(env, recent, tau, Q[s, a], rest, rate)  # for the inspector
            add(Q, s, a, rate * (G - Q[s, a]))


class NStepSarsa(NStepLearner, Sarsa):
    equation = "Q(s, a) ← Q(s, a) + α [G − Q(s, a)]"

    def learn(self, env: Env) -> None:
        n_step_sarsa(env, self.Q, self.alpha, self.exploration, self.recent)

    def explain_error(self, note: Record, here: str) -> Working:
        return workings.n_step_return(self.mdp, note, f"Q for {self.mdp.actions[note['next_action']]}")

    @property
    def pseudocode(self) -> Pseudocode:
        return self.n_step_loop("Q", [ACTING_LINE, NEXT_ACTION_LINE], "Q(s′, a′)", self.remarks())
