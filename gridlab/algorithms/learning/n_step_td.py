"""n-step TD prediction (Sutton & Barto, 7.1)."""

from gridlab.algorithms.explanation import Working
from gridlab.algorithms.learning import workings
from gridlab.algorithms.learning.environment import Env, follow, observe, running, step
from gridlab.algorithms.learning.episodes import EpisodeBuffer, note_return, remember, step_at
from gridlab.algorithms.learning.linear import Estimates, add
from gridlab.algorithms.learning.n_steps import NStepLearner, due
from gridlab.algorithms.learning.prediction import ACTING_LINE, Prediction
from gridlab.algorithms.learning.step_sizes import StepSize, step_size
from gridlab.algorithms.protocol import Pseudocode, Record
from gridlab.kernels.jit import kernel
from gridlab.mdp import Floats


@kernel
def n_step_td(env: Env, V: Estimates, pi: Floats, alpha: StepSize, recent: EpisodeBuffer) -> None:
    while running(env):
        s = observe(env)
        a = follow(env, pi)
        r, s_next = step(env, a)
        remember(env, recent, s, a, 0.0, r)
        rest = V[s_next]
        for tau in due(env, recent, rest):
            then = step_at(recent, tau)
            s, G = then["s"], then["G"]  # G = r₁ + γ r₂ + … + γⁿ V(s′)
            rate = step_size(env, alpha, s, 0)
            note_return(env, recent, tau, V[s], rest, rate)  # for the inspector
            add(V, s, 0, rate * (G - V[s]))


class NStepTd(NStepLearner, Prediction):
    equation = "V(s) ← V(s) + α [G − V(s)]"

    def learn(self, env: Env) -> None:
        n_step_td(env, self.V, self.pi, self.alpha, self.recent)

    def explain_error(self, note: Record) -> Working:
        return workings.n_step_return(self.mdp, note, "V")

    @property
    def pseudocode(self) -> Pseudocode:
        return self.n_step_loop("V", [ACTING_LINE], "V(s′)", self.remarks())
