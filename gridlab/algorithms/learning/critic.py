"""What the actor-critics share: a table of estimates that TD(λ) learns beside the policy."""

from typing import NamedTuple

import numpy as np

from gridlab.algorithms.explanation import Working
from gridlab.algorithms.learning import workings
from gridlab.algorithms.learning.actor import PolicyLearner
from gridlab.algorithms.learning.environment import Env, note_update
from gridlab.algorithms.learning.linear import Estimates, add
from gridlab.algorithms.learning.step_sizes import StepSize, step_size
from gridlab.algorithms.learning.traces import Traces, add_traces, visit
from gridlab.algorithms.protocol import Pseudocode, Record, RunConfig
from gridlab.kernels.jit import inline
from gridlab.mdp import Floats


class Critic(NamedTuple):
    table: Estimates  # V, or Q
    traces: Traces
    beta: StepSize


@inline
def td_update(
    env: Env, critic: Critic, s: int, column: int, before: float, ahead: float, delta: float
) -> None:
    """One step of TD(λ), for the error δ of the estimate `before`, which looked `ahead` to another."""
    beta = step_size(env, critic.beta, s, column)
    if critic.traces.decay:
        beta, z = visit(env, critic.traces, s, column, critic.beta, beta)
        note_update(env, s, before, ahead, delta, beta * z)
        add_traces(critic.table, beta * delta, critic.traces)
    else:
        note_update(env, s, before, ahead, delta, beta)
        add(critic.table, s, column, beta * delta)


class CriticLearner(PolicyLearner):
    pace = 0.05

    def __init__(self, config: RunConfig) -> None:
        super().__init__(config)
        self.critic = self.make_critic(self.first_estimates())

    @property
    def trace_decay(self) -> float:
        return float(self.mdp.gamma * self.options["lambda"])

    @property
    def traces(self) -> Traces | None:  # type: ignore[override]
        return self.critic.traces if self.trace_decay else None

    def first_estimates(self) -> Estimates:
        return self.first_v()

    def make_critic(self, table: Estimates) -> Critic:
        """A critic for this table. Its automatic β has a floor, to keep up with a policy that changes."""
        beta = StepSize.of(self.options["critic_alpha"], table, least=0.02)
        return Critic(table, Traces.of(self.env, self.trace_decay, table), beta)

    @property
    def values(self) -> Floats | None:
        return np.asarray(self.critic.table[self.mdp.observation])

    def learned(self, note: Record) -> dict[str, tuple[Estimates, int]]:
        return {"V(s)": (self.critic.table, 0), **super().learned(note)}

    def explain_critic(
        self, state: int, note: Record, ahead: str = "V(s′)", here: str = "V(s)", column: int = 0
    ) -> list[Working]:
        """The TD error, the critic's update and the score."""
        now = np.atleast_1d(self.critic.table[self.mdp.observation[state]])[column]
        remark = workings.automatic_remark("β", self.options["critic_alpha"], self.trace_decay > 0)
        updated = workings.update("Critic", remark, here, f"{self.rate_words('β')} δ", note, now)
        return [workings.td_error(self.mdp, note, ahead, here), updated, self.explain_score(state, note)]

    def critic_line(self, table: str, at: str, decay: str = "γλ") -> str:
        if self.trace_decay:
            return f"z ← {decay} z, z({at}) ← z({at}) + 1, and {table} ← {table} + β δ z"
        return f"{table}({at}) ← {table}({at}) + β δ"

    def critic_loop(self, body: list[str], rest: str = "V(s′)") -> Pseudocode:
        rule = "from ½, it shrinks to 0.02"
        if self.trace_decay:
            rule += ", and a visit adds less to z as β z nears 1"
        remarks = [
            *self.actor_lines(),
            *self.step_size_lines("β", "critic_alpha", rule),
            *self.cut_lines(rest),
        ]
        opening = f"θ ← the first policy, and {self.first_line('the critic')}"
        return self.stepwise(opening, ["take a by π, and see r and s′", *body], remarks)
