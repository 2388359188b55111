"""First-visit Monte Carlo prediction (Sutton & Barto, 5.1)."""

from gridlab.algorithms.explanation import Explanation
from gridlab.algorithms.learning import workings
from gridlab.algorithms.learning.environment import Env, episode_over, follow, observe, running, step
from gridlab.algorithms.learning.episodes import EpisodeBuffer, add_up_returns, note_return, remember
from gridlab.algorithms.learning.prediction import Prediction
from gridlab.algorithms.learning.step_sizes import StepSize, averaging_step_size
from gridlab.algorithms.protocol import Pseudocode, Record, RunConfig
from gridlab.kernels.jit import kernel
from gridlab.mdp import Floats
from gridlab.numerals import counted


@kernel
def monte_carlo(env: Env, V: Floats, pi: Floats, alpha: StepSize, episode: EpisodeBuffer) -> None:
    while running(env):
        s = observe(env)
        a = follow(env, pi)
        r, s_next = step(env, a)
        remember(env, episode, s, a, 0.0, r)
        if episode_over(env):
            rest = V[s_next]  # 0, unless the episode was cut
            for t in range(add_up_returns(env, episode, rest)):
                visit = episode.steps[t]
                if visit["first_visit"]:
                    s, G = visit["s"], visit["G"]
                    rate = averaging_step_size(env, alpha, s, 0)
                    note_return(env, episode, t, V[s], rest, rate)
                    V[s] += rate * (G - V[s])


class MonteCarlo(Prediction):
    equation = "V(s) ← V(s) + α [G − V(s)]"
    needs_episodes = True

    def __init__(self, config: RunConfig) -> None:
        super().__init__(config)
        self.episode = EpisodeBuffer.of(self.env, len(self.V))

    def learn(self, env: Env) -> None:
        monte_carlo(env, self.V, self.pi, self.alpha, self.episode)

    def explain_note(self, state: int, note: Record) -> Explanation:
        returns = self.alpha.updates[self.mdp.observation[state], 0]
        remark = f"the mean of {counted(returns, 'return')}" if self.options["alpha"] is None else ""
        value = workings.update("Value", remark, "V(s)", "α (G − V)", note, self.value(state))
        reasons = workings.whole_return(self.mdp, note, "first"), value
        return Explanation(
            self.equation,
            reasons,
            workings.conclusion(note, "V"),
            value.value,
            workings.last_line(note, "V(s)"),
        )

    @property
    def pseudocode(self) -> Pseudocode:
        body = [
            "for each state s that it visited:",
            "  G ← the return from its first visit",
            f"  {self.equation}",
        ]
        remarks = [
            *self.step_size_lines("α", "alpha", "1 / n, for the mean of n returns"),
            *self.cut_lines("V"),
        ]
        return self.episodewise(self.first_line("V"), body, remarks)
