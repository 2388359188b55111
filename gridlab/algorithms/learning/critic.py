"""What the actor-critics share: a table of estimates that TD(λ) learns beside the policy."""

from typing import NamedTuple

import numpy as np

from gridlab.algorithms.explanation import Working
from gridlab.algorithms.learning import workings
from gridlab.algorithms.learning.actor import PolicyLearner
from gridlab.algorithms.learning.environment import Env, note_update
from gridlab.algorithms.learning.step_sizes import StepSize, automatic, step_size
from gridlab.algorithms.learning.traces import Traces, add_traces, fade
from gridlab.algorithms.protocol import Pseudocode, Record, RunConfig
from gridlab.kernels.jit import inline
from gridlab.mdp import Floats, States


class Critic(NamedTuple):
    table: Floats  # [observation, column]: V has one column, and Q one for each action
    traces: Traces  # each visit's β is part of its trace
    beta: StepSize


@inline
def visit(env: Env, critic: Critic, s: int, column: int) -> float:
    """z ← γλ z + β for the visited estimate. Returns what was added. An automatic β keeps z below 1."""
    fade(env, critic.traces, s)
    z, beta = critic.traces.z[s], step_size(env, critic.beta, s, column)
    if automatic(critic.beta):
        beta *= 1 - z[column]
    z[column] += beta
    return beta


@inline
def td_update(env: Env, critic: Critic, s: int, column: int, r: float, ahead: float) -> float:
    """One step of TD(λ) towards r + γ × `ahead`. Returns the TD error δ."""
    delta: float = r + env.gamma * ahead - critic.table[s, column]
    visit(env, critic, s, column)
    note_update(env, s, critic.table[s, column], ahead, delta, critic.traces.z[s, column])
    add_traces(critic.table, delta, critic.traces)
    return delta


class CriticLearner(PolicyLearner):
    pace = 0.05

    def __init__(self, config: RunConfig) -> None:
        super().__init__(config)
        self.trace_decay = self.mdp.gamma * self.options["lambda"]
        self.critic = self.make_critic(self.first_estimates())

    def first_estimates(self) -> Floats:
        return self.first_v().reshape(-1, 1)

    def make_critic(self, table: Floats) -> Critic:
        """A critic for this table. Its automatic β has a floor, to keep up with a policy that changes."""
        beta = StepSize.of(self.options["critic_alpha"], table.shape, least=0.02)
        return Critic(table, Traces.of(self.trace_decay, table.shape), beta)

    @property
    def values(self) -> Floats:
        return np.asarray(self.critic.table[self.mdp.observation, 0])

    def eligibility(self, states: States) -> Floats | None:
        strength = self.critic.traces.strength[self.mdp.observation[states]]
        return np.minimum(strength, 1) if self.trace_decay else None

    def explain_critic(
        self, state: int, note: Record, ahead: str = "V(s′)", here: str = "V(s)", column: int = 0
    ) -> list[Working]:
        """The TD error, the critic's update and the score."""
        now, traced = float(self.critic.table[self.mdp.observation[state], column]), self.trace_decay > 0
        remark = workings.automatic_remark("β", self.options["critic_alpha"], traced)
        updated = workings.update("Critic", remark, here, "(β z) δ" if traced else "β δ", note, now)
        return [workings.td_error(self.mdp, note, ahead, here), updated, self.explain_score(state, note)]

    def critic_line(self, table: str, at: str) -> str:
        if self.trace_decay:
            return f"z ← γλ z, z({at}) ← z({at}) + 1, and {table} ← {table} + β δ z"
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
