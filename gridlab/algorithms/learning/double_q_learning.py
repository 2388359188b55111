"""Double Q-learning: one table picks the best action, and the other values it (Sutton & Barto, 6.7)."""

import numpy as np

from gridlab.algorithms.explanation import Working
from gridlab.algorithms.learning import workings
from gridlab.algorithms.learning.control import Control
from gridlab.algorithms.learning.environment import Env, note_update, observe, running, step
from gridlab.algorithms.learning.epsilon_greedy import Epsilon, any_from, epsilon_greedy
from gridlab.algorithms.learning.linear import Estimates, add
from gridlab.algorithms.learning.step_sizes import StepSize, step_size
from gridlab.algorithms.protocol import Pseudocode, Record, RunConfig
from gridlab.kernels.bellman import largest
from gridlab.kernels.jit import kernel
from gridlab.kernels.sampling import uniform
from gridlab.mdp import Floats, States


@kernel
def double_q_learning(
    env: Env, Q1: Estimates, Q2: Estimates, alpha1: StepSize, alpha2: StepSize, epsilon: Epsilon, sums: Floats
) -> None:
    while running(env):
        s = observe(env)
        for action in range(len(sums)):
            sums[action] = Q1[s, action] + Q2[s, action]
        a = epsilon_greedy(env, sums, epsilon)
        r, s_next = step(env, a)
        first = uniform(env.random) < 0.5
        Q, other, alpha = (Q1, Q2, alpha1) if first else (Q2, Q1, alpha2)
        best = any_from(env.random, Q[s_next], largest(Q[s_next]))
        delta = r + env.gamma * other[s_next, best] - Q[s, a]
        rate = step_size(env, alpha, s, a)
        note = note_update(env, s, Q[s, a], other[s_next, best], delta, rate)  # for the inspector
        note["table"], note["next_action"] = 1 if first else 2, best
        add(Q, s, a, rate * delta)  # Q(s, a) += α δ


class DoubleQLearning(Control):
    equation = "Q₁(s, a) ← Q₁(s, a) + α [r + γ Q₂(s′, argmax Q₁(s′, ·)) − Q₁(s, a)], or the reverse"
    estimates_optimum = True
    shown_q = "(Q₁ + Q₂) / 2"

    def __init__(self, config: RunConfig) -> None:
        super().__init__(config)
        self.Q2, self.sums = self.first_q(), np.zeros(len(self.mdp.actions))
        self.alpha2 = StepSize.of(self.options["alpha"], self.Q2, self.options["alpha_decay"])

    def learn(self, env: Env) -> None:
        double_q_learning(env, self.Q, self.Q2, self.alpha, self.alpha2, self.exploration, self.sums)

    def q(self, states: States) -> Floats:
        """The mean of the two tables."""
        seen = self.mdp.observation[states]
        return np.asarray((self.Q[seen] + self.Q2[seen]) / 2)

    @property
    def tables(self) -> tuple[Estimates, ...]:
        return self.Q, self.Q2

    def ahead(self, next_action: str) -> str:
        return "the other table"

    def learned(self, note: Record) -> dict[str, tuple[Estimates, int]]:
        symbol, table = ("Q₂(s, a)", self.Q2) if note["table"] == 2 else ("Q₁(s, a)", self.Q)
        return {symbol: (table, note["action"])}

    def explain_error(self, note: Record, here: str) -> Working:
        other = "Q₁" if note["table"] == 2 else "Q₂"
        return workings.td_error(
            self.mdp, note, f"{other}(s′, {self.mdp.actions[note['next_action']]})", here
        )

    @property
    def pseudocode(self) -> Pseudocode:
        body = [
            "take a, chosen ε-greedily by Q₁ + Q₂, and see r and s′",
            "toss a coin for the table to update, say Q₁",
            "δ ← r + γ Q₂(s′, argmax Q₁(s′, ·)) − Q₁(s, a)",
            "Q₁(s, a) ← Q₁(s, a) + α δ",
        ]
        remarks = ["The Q that is shown is the mean of Q₁ and Q₂", *self.remarks()]
        return self.stepwise(self.first_line("Q₁, Q₂"), body, remarks)
