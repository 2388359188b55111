"""REINFORCE, with or without a learned baseline (Sutton & Barto, 13.3 and 13.4)."""

import numpy as np

from gridlab.algorithms.explanation import Explanation, Term, Working
from gridlab.algorithms.learning import workings
from gridlab.algorithms.learning.actor import Actor, PolicyLearner, choose, draw_action, follow_score, rescore
from gridlab.algorithms.learning.environment import Env, episode_over, observe, running, step
from gridlab.algorithms.learning.episodes import EpisodeBuffer, add_up_returns, note_return, remember
from gridlab.algorithms.learning.linear import Estimates, add, fitted
from gridlab.algorithms.learning.step_sizes import StepSize, automatic, step_size
from gridlab.algorithms.protocol import Pseudocode, Record, RunConfig
from gridlab.kernels.jit import copy_into, kernel
from gridlab.mdp import Floats


@kernel
def reinforce(
    env: Env, actor: Actor, V: Estimates, beta: StepSize, episode: EpisodeBuffer, scores: Floats
) -> None:
    """With no baseline, V and its step size β are 0."""
    while running(env):
        s = observe(env)
        a, heading = choose(env, actor, s) if automatic(actor.alpha) else draw_action(env, actor, s)
        r, s_next = step(env, a)
        t = remember(env, episode, s, a, heading, r)
        if automatic(actor.alpha):
            copy_into(scores[t], actor.score)
        if episode_over(env):
            rest, discount = V[s_next], 1.0  # V is 0 there, unless the episode was cut
            for t in range(add_up_returns(env, episode, 0, rest)):
                visit = episode.steps[t]
                s, G = visit["s"], visit["G"]
                delta = G - V[s]
                rate = step_size(env, beta, s, 0)
                note_return(env, episode, t, V[s], rest, rate)
                add(V, s, 0, rate * delta)

                if automatic(actor.alpha):  # as it was played, or a long episode could throw θ far
                    copy_into(actor.score, scores[t])
                else:
                    rescore(actor, s, visit["a"], visit["heading"])
                follow_score(env, actor, s, visit["heading"], discount, delta, 0.0)  # θ += α γᵗ δ ∇ log π
                discount = discount * env.gamma if discount > 1e-300 else 0.0


class Reinforce(PolicyLearner):
    pace = 0.1
    scratch = ("scores",)

    def __init__(self, config: RunConfig) -> None:
        if config.mdp.names and config.mdp.alias is None and len(config.mdp.live) < 10:
            self.pace = 0.03  # a whole step falls on one or two states, where luck could settle the policy
        super().__init__(config)
        self.baseline: bool = self.options["baseline"]
        self.V = (
            self.first_v() if self.baseline else fitted(self.env.features, np.zeros(self.mdp.observations))
        )
        self.beta = StepSize.of(self.options["critic_alpha"] if self.baseline else 0.0, self.V, least=0.002)
        self.episode = EpisodeBuffer.of(self.env.limit, self.mdp.observations)
        self.scores = np.empty((self.env.limit, len(self.actor.score)))
        self.signal = "δ" if self.baseline else "G"
        self.equation = f"θ ← θ + α γᵗ {self.signal} ∇ log π(a | s)"

    def learn(self, env: Env) -> None:
        reinforce(env, self.actor, self.V, self.beta, self.episode, self.scores)

    @property
    def values(self) -> Floats | None:
        return self.V[self.mdp.observation] if self.baseline else None

    def learned(self, note: Record) -> dict[str, tuple[Estimates, int]]:
        return ({"V(s)": (self.V, 0)} if self.baseline else {}) | super().learned(note)

    def explain_note(self, state: int, note: Record) -> Explanation:
        reasons, value = [workings.whole_return(self.mdp, note, "last", "V" if self.baseline else "")], None
        if self.baseline:
            G, before = float(note["reward"]), float(note["before"])
            terms = Term("return", "G", G), Term("−V(s)", f"−{workings.factor(before)}", -before)
            remark = workings.automatic_remark("β", self.options["critic_alpha"])
            learned = workings.update(
                "Baseline",
                remark,
                "V(s)",
                f"{self.rate_words('β')} δ",
                note,
                self.V[self.mdp.observation[state]],
            )
            reasons += [Working("Advantage", "", "δ", float(note["error"]), terms), learned]
            value = learned.value
        reasons.append(self.explain_score(state, note))
        return self.explain_ascent(
            state, note, reasons, {"γᵗ": "discount", self.signal: "signal", "score": ""}, value
        )

    @property
    def pseudocode(self) -> Pseudocode:
        opening, remarks = "θ ← the first policy", self.actor_lines()
        body = ["for each step t, which took a in s:", "  G ← the return from t on"]
        if self.options["alpha"] is None:
            remarks.append("With that α, ∇ log π is taken at the θ that played the episode")
        if self.baseline:
            opening += f", and {self.first_line('V')}"
            body += ["  δ ← G − V(s)", "  V(s) ← V(s) + β δ"]
            remarks += self.step_size_lines("β", "critic_alpha", self.beta.rule)
        remarks += self.cut_lines("V" if self.baseline else "")
        return self.episodewise(opening, [*body, f"  {self.equation}"], remarks)
