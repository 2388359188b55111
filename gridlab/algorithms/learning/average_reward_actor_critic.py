"""The actor-critic that climbs the average reward per step (Sutton & Barto, 13.6).

Its task is continuing: after a terminal state comes a start, and neither γ nor a time limit plays a part.
The traces are cleared there, as if λ were 0 for that step.
"""

from dataclasses import replace

import numpy as np

from gridlab.algorithms.explanation import Explanation, Term
from gridlab.algorithms.learning import workings
from gridlab.algorithms.learning.actor import Actor, choose, follow_traces
from gridlab.algorithms.learning.critic import Critic, CriticLearner, td_update
from gridlab.algorithms.learning.environment import ENDED, Env, make_env, observe, page, running, step
from gridlab.algorithms.learning.traces import Traces
from gridlab.algorithms.protocol import Pseudocode, Record, RunConfig
from gridlab.kernels.jit import kernel
from gridlab.kernels.moves import draw_start
from gridlab.mdp import Floats
from gridlab.numerals import number

AVERAGING = 0.002
"""The step size of the average reward."""


@kernel
def average_reward_actor_critic(
    env: Env, actor: Actor, critic: Critic, traces: Traces, average: Floats
) -> None:
    V = critic.table
    while running(env):
        s = observe(env)
        a, heading = choose(env, actor, s)
        r, s_next = step(env, a)
        if env.agent[0]["outcome"] == ENDED:
            s_next = env.observation[draw_start(env.random, env.starts, env.start_chances)]
        delta = r - average[0] + V[s_next] - V[s]
        env.notes[page(s)]["average"] = average[0]  # for the inspector
        average[0] += AVERAGING * delta
        td_update(env, critic, s, 0, V[s], V[s_next], delta)  # z ← λ z + ∇V(s), and V ← V + β δ z
        follow_traces(env, actor, traces, s, heading, 1.0, delta)  # zθ ← λ zθ + ∇ log π, and θ += α δ zθ


class AverageRewardActorCritic(CriticLearner):
    equation = "θ ← θ + α δ zθ, where zθ ← λ zθ + ∇ log π(a | s)"
    climbs = "average-reward"
    pace = 0.02

    def __init__(self, config: RunConfig) -> None:
        super().__init__(config)
        self.env = make_env(replace(self.mdp, time_limit=0), self.options["seed"], False, self.env.features)
        self.actor_traces, self.average = Traces.of(self.env, self.trace_decay, self.actor.theta), np.zeros(1)

    def learn(self, env: Env) -> None:
        average_reward_actor_critic(env, self.actor, self.critic, self.actor_traces, self.average)

    @property
    def trace_decay(self) -> float:
        return float(self.options["lambda"])

    @property
    def values(self) -> None:
        """None, since the critic's are differences between states, and not the world's values."""
        return None

    def explain_note(self, state: int, note: Record) -> Explanation:
        error, *reasons = self.explain_critic(state, note)
        average, ahead = float(note["average"]), "V of a start" if note["outcome"] == ENDED else "V(s′)"
        between = (
            Term("−R̄, the average reward", f"−{workings.factor(average)}", -average),
            Term(ahead, number(note["ahead"]), float(note["ahead"])),
        )
        error = error._replace(terms=(error.terms[0], *between, error.terms[-1]))
        return self.explain_ascent(state, note, [error, *reasons], {"δ": "signal", "zθ": ""}, None)

    @property
    def pseudocode(self) -> Pseudocode:
        body = ["δ ← r − R̄ + V(s′) − V(s)", f"R̄ ← R̄ + {AVERAGING} δ", self.critic_line("V", "s", "λ")]
        code = self.critic_loop([*body, self.equation])
        remarks = (
            f"R̄ is now {number(self.average[0])}",
            "After a terminal state, s′ is a start, and the traces are cleared",
            "The values shown are the policy's exact ones, not V",
        )
        return code._replace(remarks=(*remarks, *code.remarks))
