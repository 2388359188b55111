"""The actor-critic that judges an action by w · ∇ log π, which leaves the gradient unbiased.

This is the compatible critic of lecture 7 of David Silver's course.
V's TD errors fit w: Σ (γλ)ᵏ δ is the λ-return − V(s), so w · ∇ log π moves towards that, weighted by γᵗ.
"""

import numpy as np

from gridlab.algorithms.explanation import Explanation, Term, Working
from gridlab.algorithms.learning.actor import SCORE, Actor, choose, dot, follow_score
from gridlab.algorithms.learning.critic import Critic, CriticLearner, td_update
from gridlab.algorithms.learning.environment import Env, discount, inspected, observe, page, running, step
from gridlab.algorithms.learning.linear import add, fitted
from gridlab.algorithms.learning.step_sizes import automatic, step_size
from gridlab.algorithms.learning.traces import add_to_trace, add_traces, fade
from gridlab.algorithms.learning.workings import factor, product
from gridlab.algorithms.protocol import Pseudocode, Record, RunConfig
from gridlab.kernels.jit import copy_into, inline, kernel
from gridlab.mdp import Floats
from gridlab.numerals import number


@kernel
def compatible_actor_critic(env: Env, actor: Actor, critic: Critic, fit: Critic, noted: Floats) -> None:
    V, w = critic.table, fit.table
    while running(env):
        s = observe(env)
        gamma_t = discount(env)
        a, heading = choose(env, actor, s)
        r, s_next = step(env, a)
        follow_score(env, actor, s, heading, gamma_t, dot(w[s], actor.score), critic.traces.decay)

        delta = r + env.gamma * V[s_next] - V[s]
        td_update(env, critic, s, 0, V[s], V[s_next], delta)
        fit_advantage(env, fit, s, actor.score, gamma_t, delta, 0.0, noted)


@inline
def fit_advantage(
    env: Env, fit: Critic, s: int, score: Floats, gamma_t: float, delta: float, fading: float, noted: Floats
) -> None:
    """w ← w + δ z − β γᵗ (A ∇ log π + fading × w), where z ← γλ z + β γᵗ ∇ log π and A = w · ∇ log π."""
    w, beta = fit.table[s], step_size(env, fit.beta, s, 0)
    if automatic(fit.beta) and beta * dot(score, score) * fit.beta.norm > 1:  # more would overshoot
        beta = 1 / (dot(score, score) * fit.beta.norm)
    advantage, rate = dot(w, score), beta * gamma_t
    if inspected(env):
        env.notes[page(s)]["fit_rate"] = rate
        copy_into(noted[page(s), 0], w)
    if fit.traces.decay:
        fade(env, fit.traces)
        for k in range(len(w)):
            noted[page(s), 1, k] = add_to_trace(env, fit.traces, s, k, rate * score[k])
    else:  # z is just β γᵗ ∇ log π, so δ z joins the other term
        advantage -= delta
    for k in range(len(w)):
        add(fit.table, s, k, -rate * (advantage * score[k] + fading * w[k]))
    add_traces(fit.table, delta, fit.traces)


class CompatibleActorCritic(CriticLearner):
    equation = "θ ← θ + α γᵗ A ∇ log π(a | s)"
    fading = 0.0

    def __init__(self, config: RunConfig) -> None:
        super().__init__(config)
        size = len(self.actor.score)
        self.fit = self.make_critic(fitted(self.env.features, np.zeros((self.mdp.observations, size))))
        self.noted = np.zeros((len(self.env.notes), 2, size))
        """[page, (w, z), parameter], beside `Env.notes`."""

    def learn(self, env: Env) -> None:
        compatible_actor_critic(env, self.actor, self.critic, self.fit, self.noted)

    @property
    def factors(self) -> dict[str, str]:
        return {"γᵗ": "discount", "A": "signal", "score": ""}

    def explain_note(self, state: int, note: Record) -> Explanation:
        reasons, names = self.explain_critic(state, note), self.parameter_names
        (w, z), score = self.noted[self.page(state)], self.actor.noted[self.page(state), SCORE]
        advantage, delta = float(w @ score), float(note["error"])
        rate = float(note["fit_rate"]) * self.reach(state)
        z = z if self.trace_decay else rate * score
        parts = tuple(map(Term, names, map(product, w, score), (w * score).tolist()))
        after, sums = w + delta * z - rate * (advantage * score + self.fading * w), []
        for old, trace, part in zip(w, z, score, strict=True):
            pull = product(advantage, part) + (f" + {product(self.fading, old)}" if self.fading else "")
            sums.append(f"{number(old)} + {factor(delta)} × {factor(trace)} − {number(rate)} × ({pull})")
        rule = f"w + δ zw − β γᵗ ({self._pull})"
        fit = Working("Weights", rule, "β γᵗ", rate, tuple(map(Term, names, sums, after.tolist())))
        judged = Working("Advantage", "w · score", "A", advantage, parts)
        return self.explain_ascent(state, note, [*reasons, judged, fit], self.factors, reasons[1].value)

    @property
    def _pull(self) -> str:
        return f"A score + {self.fading} w" if self.fading else "A score"

    @property
    def pseudocode(self) -> Pseudocode:
        body = ["score ← ∇ log π(a | s), and A ← w(s) · score", self.equation, "δ ← r + γ V(s′) − V(s)"]
        fitting = ["zw ← γλ zw + β γᵗ score, and w ← w + δ zw", f"w(s) ← w(s) − β γᵗ ({self._pull})"]
        code = self.critic_loop([*body, self.critic_line("V", "s"), *fitting])
        if self.options["critic_alpha"] is not None:
            return code
        remarks = [*code.remarks, "For w, β is at most 1 / |score|²"]
        if self.fading:
            remarks.append("w fades, or an action that is no longer tried would be pushed down for ever")
        return code._replace(remarks=tuple(remarks))
