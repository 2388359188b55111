"""SARSA(λ): each error reaches back along a trace of the recent moves (Sutton & Barto, 12.7)."""

from gridlab.algorithms.learning.control import ACTING_LINE, NEXT_ACTION_LINE
from gridlab.algorithms.learning.environment import (
    NO_ACTION,
    Env,
    commit,
    committed,
    note_update,
    observe,
    running,
    step,
)
from gridlab.algorithms.learning.epsilon_greedy import Epsilon, epsilon_greedy
from gridlab.algorithms.learning.linear import Estimates
from gridlab.algorithms.learning.sarsa import Sarsa
from gridlab.algorithms.learning.step_sizes import StepSize, step_size
from gridlab.algorithms.learning.traces import Traces, add_traces, visit
from gridlab.algorithms.protocol import Pseudocode, RunConfig
from gridlab.kernels.jit import kernel


@kernel
def sarsa_lambda(env: Env, Q: Estimates, alpha: StepSize, epsilon: Epsilon, traces: Traces) -> None:
    while running(env):
        s = observe(env)
        a, _ = committed(env)
        if a == NO_ACTION:  # the episode begins
            a = epsilon_greedy(env, Q[s], epsilon)
        r, s_next = step(env, a)
        a_next = epsilon_greedy(env, Q[s_next], epsilon)
        commit(env, a_next, 0.0)
        delta = r + env.gamma * Q[s_next, a_next] - Q[s, a]
        rate, z = visit(env, traces, s, a, alpha, step_size(env, alpha, s, a))  # z ← γλ z, and z(s, a) += 1
        note_update(env, s, Q[s, a], Q[s_next, a_next], delta, rate * z)  # for the inspector
        add_traces(Q, rate * delta, traces)  # Q += α δ z


class SarsaLambda(Sarsa):
    equation = "Q ← Q + α [r + γ Q(s′, a′) − Q(s, a)] z"
    traces: Traces

    def __init__(self, config: RunConfig) -> None:
        super().__init__(config)
        self.traces = self.first_traces(self.Q, greedy=True)

    def learn(self, env: Env) -> None:
        sarsa_lambda(env, self.Q, self.alpha, self.exploration, self.traces)

    @property
    def pseudocode(self) -> Pseudocode:
        error, updates = "δ ← r + γ Q(s′, a′) − Q(s, a)", self.trace_lines("Q", "s, a", "state and action")
        return self.stepwise(
            self.first_line("Q"), [ACTING_LINE, NEXT_ACTION_LINE, error, *updates], self.remarks()
        )
