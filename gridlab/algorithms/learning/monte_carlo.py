"""First-visit and every-visit Monte Carlo prediction (Sutton & Barto, 5.1)."""

from gridlab.algorithms.explanation import Working
from gridlab.algorithms.learning import workings
from gridlab.algorithms.learning.environment import Env, episode_over, follow, observe, running, step
from gridlab.algorithms.learning.episodes import EpisodeBuffer, add_up_returns, note_return, remember
from gridlab.algorithms.learning.linear import Estimates, add
from gridlab.algorithms.learning.prediction import Prediction
from gridlab.algorithms.learning.step_sizes import StepSize, step_size
from gridlab.algorithms.protocol import Pseudocode, Record, RunConfig
from gridlab.kernels.jit import kernel
from gridlab.mdp import Floats
from gridlab.numerals import counted


@kernel
def monte_carlo(
    env: Env, V: Estimates, pi: Floats, alpha: StepSize, episode: EpisodeBuffer, every_visit: bool
) -> None:
    while running(env):
        s = observe(env)
        a = follow(env, pi)
        r, s_next = step(env, a)
        remember(env, episode, s, a, 0.0, r)
        if episode_over(env):
            rest = V[s_next]  # 0, unless the episode was cut
            for t in range(add_up_returns(env, episode, 0, rest)):
                then = episode.steps[t]
                if every_visit or then["first_visit"]:
                    s, G = then["s"], then["G"]
                    rate = step_size(env, alpha, s, 0)
                    note_return(env, episode, t, V[s], rest, rate)  # for the inspector
                    add(V, s, 0, rate * (G - V[s]))


class MonteCarlo(Prediction):
    equation = "V(s) ← V(s) + α [G − V(s)]"
    error_symbol = "(G − V)"
    needs_episodes = True

    def __init__(self, config: RunConfig) -> None:
        super().__init__(config)
        self.episode = EpisodeBuffer.of(self.env.limit, self.mdp.observations)
        self.every_visit: bool = self.options["visits"] == "every"
        self.alpha = self.alpha.averaging(self.env)

    def learn(self, env: Env) -> None:
        monte_carlo(env, self.V, self.pi, self.alpha, self.episode, self.every_visit)

    def explain_error(self, note: Record) -> Working:
        return workings.whole_return(self.mdp, note, "last" if self.every_visit else "first", "V")

    def step_size_remark(self, state: int, column: int) -> str:
        if self.options["alpha"] is not None or self.env.features is not None:
            return super().step_size_remark(state, column)
        return f"the mean of {counted(self.alpha.updates[self.mdp.observation[state], 0], 'return')}"

    @property
    def pseudocode(self) -> Pseudocode:
        body = [
            f"for {'every' if self.every_visit else 'the first'} visit to each state s:",
            "  G ← the return from that visit",
            f"  {self.equation}",
        ]
        return self.episodewise(self.first_line("V"), body, self.remarks("V"))
