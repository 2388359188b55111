"""On-policy Monte Carlo control, with an ε-greedy policy (Sutton & Barto, 5.4)."""

from gridlab.algorithms.explanation import Working
from gridlab.algorithms.learning import workings
from gridlab.algorithms.learning.control import Control
from gridlab.algorithms.learning.environment import Env, episode_over, observe, running, step
from gridlab.algorithms.learning.episodes import EpisodeBuffer, add_up_returns, note_return, remember
from gridlab.algorithms.learning.epsilon_greedy import Epsilon, epsilon_greedy, epsilon_greedy_mean
from gridlab.algorithms.learning.linear import Estimates, add
from gridlab.algorithms.learning.step_sizes import StepSize, step_size
from gridlab.algorithms.protocol import Pseudocode, Record, RunConfig
from gridlab.kernels.jit import kernel

RECENCY = 5
"""A plain mean would never shake off the returns of the first, bad policies, such as the cliff's −50,000."""


@kernel
def monte_carlo_control(
    env: Env, Q: Estimates, alpha: StepSize, epsilon: Epsilon, episode: EpisodeBuffer, every_visit: bool
) -> None:
    while running(env):
        s = observe(env)
        a = epsilon_greedy(env, Q[s], epsilon)
        r, s_next = step(env, a)
        remember(env, episode, s, a, 0.0, r)
        if episode_over(env):
            rest = epsilon_greedy_mean(env, Q[s_next], epsilon)  # 0, unless the episode was cut
            for t in range(add_up_returns(env, episode, 0, rest)):
                then = episode.steps[t]
                if every_visit or then["first_visit"]:
                    s, a, G = then["s"], then["a"], then["G"]
                    rate = step_size(env, alpha, s, a)
                    note_return(env, episode, t, Q[s, a], rest, rate)  # for the inspector
                    add(Q, s, a, rate * (G - Q[s, a]))


class MonteCarloControl(Control):
    equation = "Q(s, a) ← Q(s, a) + α [G − Q(s, a)]"
    error_symbol = "(G − Q)"
    needs_episodes = True

    def __init__(self, config: RunConfig) -> None:
        super().__init__(config)
        self.episode = EpisodeBuffer.of(self.env.limit, self.mdp.observations, len(self.mdp.actions))
        self.every_visit: bool = self.options["visits"] == "every"
        self.alpha = self.alpha.averaging(self.env, RECENCY)

    def learn(self, env: Env) -> None:
        monte_carlo_control(env, self.Q, self.alpha, self.exploration, self.episode, self.every_visit)

    def ahead(self, next_action: str) -> str:
        return "Σ π Q"

    def explain_error(self, note: Record, here: str) -> Working:
        return workings.whole_return(self.mdp, note, "last" if self.every_visit else "first", "Σ π Q")

    @property
    def pseudocode(self) -> Pseudocode:
        body = [
            f"for {'every' if self.every_visit else 'the first'} visit to each pair s, a:",
            "  G ← the return from that visit",
            f"  {self.equation}",
        ]
        return self.episodewise(f"{self.first_line('Q')}, and π is ε-greedy by Q", body, self.remarks())
