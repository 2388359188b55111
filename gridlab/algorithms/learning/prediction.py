"""Estimating a fixed policy's values: first-visit Monte Carlo and TD(λ) (Sutton & Barto, 5.1, 6.1, 12.2)."""

import math

from gridlab.algorithms.explanation import Explanation, Term
from gridlab.algorithms.learning import workings
from gridlab.algorithms.learning.agent import UNDER_WAY, going, move, note_step, stand
from gridlab.algorithms.learning.learner import Learner
from gridlab.algorithms.learning.memory import (
    AFTER,
    BEFORE,
    DIRECTION,
    Memory,
    Record,
    Task,
    Tuning,
    automatic,
    page,
)
from gridlab.algorithms.learning.returns import await_return, collect, forget_episode, learn_return
from gridlab.algorithms.learning.step_sizes import decay, value_rate, watch
from gridlab.algorithms.learning.traces import add_visit, credit, fade_traces, settle, slot_for, slots_needed
from gridlab.algorithms.learning.workings import factor
from gridlab.algorithms.protocol import RunConfig
from gridlab.kernels import draw, kernel
from gridlab.mdp import Floats, States
from gridlab.numerals import counted, number


@kernel
def _monte_carlo(
    task: Task, tuning: Tuning, memory: Memory, policy: Floats, steps: int, episodes: int
) -> None:
    agent = memory.agent[0]
    while going(agent, steps, episodes):
        state = stand(task, memory)
        action = draw(memory.random, policy[state])
        await_return(task, tuning, memory, state, action, 0.0)
        move(task, memory, state, action)
        collect(task, tuning, memory)
        if agent["outcome"] != UNDER_WAY:
            for slot in range(agent["traced"]):
                returns = memory.updates[memory.slots[slot]["seen"]]
                returns[0] += 1
                alpha = 1 / returns[0] if automatic(tuning.alpha) else tuning.alpha
                learn_return(tuning, memory, slot, alpha * agent["decay"])
            forget_episode(memory)
        decay(tuning, agent)


@kernel
def _td(task: Task, tuning: Tuning, memory: Memory, policy: Floats, steps: int, episodes: int) -> None:
    agent = memory.agent[0]
    while going(agent, steps, episodes):
        state = stand(task, memory)
        action = draw(memory.random, policy[state])
        successor, reward = move(task, memory, state, action)
        seen, next_seen = task.observation[state], task.observation[successor]
        settle(tuning, memory, seen)
        settle(tuning, memory, next_seen)
        value, ahead = memory.weights[seen], memory.weights[next_seen, 0]
        error = reward + task.model.gamma * ahead - value[0]

        note, noted = memory.notes[page(seen)], memory.noted[page(seen)]
        note_step(note, agent, state, action, reward, ahead)
        noted[BEFORE, 0] = value[0]
        # An automatic step size differs from cell to cell, so it goes into the trace.
        own = value_rate(tuning, memory, seen, 0) if automatic(tuning.alpha) else 1.0
        alpha = note["rate"] = agent["decay"] * (1.0 if automatic(tuning.alpha) else tuning.alpha)
        if tuning.trace_decay == 0:
            value[0] += own * (alpha * error)
            noted[DIRECTION, 0] = own
        else:
            slot = slot_for(memory, seen)
            add_visit(memory, slot, 0, own, automatic(tuning.alpha))
            credit(tuning, memory, slot, 0.0, alpha * error, noted)
            fade_traces(tuning, memory)
        noted[AFTER, 0] = value[0]
        watch(tuning, agent, error)
        decay(tuning, agent)


class Prediction(Learner):
    def __init__(self, config: RunConfig) -> None:
        super().__init__(config)
        self._policy = self._first_policy()

    def _estimate(self) -> Floats:
        return self._column(0)

    def policy(self, states: States) -> Floats:
        return self._policy[states]

    @property
    def evaluates_only(self) -> bool:
        return True


class MonteCarlo(Prediction):
    equation = "V(s) ← V(s) + α [G − V(s)]"

    def _first_memory(self) -> Memory:
        return self._memory(self._first_estimates(), slots=math.inf)

    def _learn(self, steps: int, episodes: int) -> None:
        _monte_carlo(self.task, self.tuning, self.state, self._policy, steps, episodes)

    def _explain(self, state: int, note: Record, noted: Floats) -> Explanation:
        before, alpha, observed = noted[BEFORE, 0], note["rate"], note["signal"]
        returns = self.state.updates[self.mdp.observation[state], 0]
        remark = f"the mean of {counted(returns, 'return')}" if self.options["alpha"] is None else ""
        arithmetic = f"{number(alpha)} × ({number(observed)} − {factor(before)})"
        step = Term("α (G − V)", arithmetic, float(alpha * (observed - before)))
        value = workings.update("Value", remark, "V(s)", before, step)
        conclusion = workings.change(note, "V", before, value.value)
        return Explanation(
            self.equation, (workings.first_return(self.mdp, note), value), conclusion, value.value
        )

    @property
    def pseudocode(self) -> tuple[tuple[str, ...], int]:
        lines = (
            "V ← 0",
            "for each episode:",
            "    follow π until the episode ends",
            "    for each state s that it visited:",
            "        G ← the discounted rewards after its first visit",
            f"        {self.equation}",
        )
        return lines, self._line(during=2, after=5)


class TemporalDifference(Prediction):
    online_traces = True

    def _first_memory(self) -> Memory:
        return self._memory(self._first_estimates(), slots=slots_needed(self.trace_decay))

    def _learn(self, steps: int, episodes: int) -> None:
        _td(self.task, self.tuning, self.state, self._policy, steps, episodes)

    @property
    def equation(self) -> str:
        return "V(s) ← V(s) + α [r + γ V(s′) − V(s)]" + " z(s)" * (self.trace_decay > 0)

    def _explain(self, state: int, note: Record, noted: Floats) -> Explanation:
        before = noted[BEFORE, 0]
        error = workings.td_error(self.mdp, note, "γ V(s′)", "−V(s)", before)
        step = workings.traced_step("α", note["rate"], noted[DIRECTION, 0], error.value, self.trace_decay > 0)
        value = workings.update("Value", "", "V(s)", before, step, since=self.values[state] - noted[AFTER, 0])
        return Explanation(
            self.equation, (error, value), workings.change(note, "V", before, noted[AFTER, 0]), value.value
        )

    @property
    def pseudocode(self) -> tuple[tuple[str, ...], int]:
        updates = (
            ("z ← γλ z, and z(s) ← z(s) + 1", "V ← V + α δ z, for every state")
            if self.trace_decay
            else ("V(s) ← V(s) + α δ",)
        )
        return self._stepwise("V ← 0", "take a by π, and see r and s′", "δ ← r + γ V(s′) − V(s)", *updates)
