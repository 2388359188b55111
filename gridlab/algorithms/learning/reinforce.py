"""REINFORCE, with or without a learned baseline (Sutton & Barto, 13.3 and 13.4).

An episode's terms are summed at the parameters that played it, so their mean is the exact gradient.
"""

import math

import numpy as np

from gridlab.algorithms.explanation import Explanation, Term, Working
from gridlab.algorithms.learning import workings
from gridlab.algorithms.learning.agent import UNDER_WAY, going, move, stand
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
from gridlab.algorithms.learning.policies import act
from gridlab.algorithms.learning.policy_learner import PolicyLearner
from gridlab.algorithms.learning.returns import await_return, collect, forget_episode, learn_return
from gridlab.algorithms.learning.step_sizes import age_policy_rate, decay, policy_rate, value_rate
from gridlab.algorithms.learning.traces import pay
from gridlab.algorithms.learning.workings import factor, product
from gridlab.algorithms.protocol import RunConfig
from gridlab.kernels import inline, kernel
from gridlab.mdp import Floats
from gridlab.numerals import counted

PLAIN, WITH_BASELINE = 0, 1


@inline
def _follow_gradient(tuning: Tuning, memory: Memory) -> None:
    agent, energy = memory.agent[0], 0.0
    for slot in range(agent["traced"]):
        rate = 0.0 if tuning.method == PLAIN else tuning.critic_alpha
        if automatic(rate):
            rate = value_rate(tuning, memory, memory.slots[slot]["seen"], 0)
        learn_return(tuning, memory, slot, rate)
        for parameter in range(tuning.parameters):
            energy += memory.owed[slot, parameter] ** 2
    alpha = policy_rate(tuning, agent, energy)
    for slot in range(agent["traced"]):
        seen = memory.slots[slot]["seen"]
        theta = memory.weights[seen]
        note, noted = memory.notes[page(seen)], memory.noted[page(seen)]
        note["alpha"] = alpha
        for parameter in range(tuning.parameters):
            theta[parameter] += alpha * memory.owed[slot, parameter]
            noted[DIRECTION, parameter], noted[AFTER, parameter] = (
                memory.owed[slot, parameter],
                theta[parameter],
            )
    agent["revisions"] += energy > 0


@kernel
def _reinforce(task: Task, tuning: Tuning, memory: Memory, steps: int, episodes: int) -> None:
    agent, score = memory.agent[0], memory.score
    while going(agent, steps, episodes):
        state = stand(task, memory)
        row = memory.weights[task.observation[state]]
        action, heading = act(task, row, state, memory.random, score, -1, 0.0)
        slot = await_return(task, tuning, memory, state, action, heading)
        pay(tuning, memory, slot, memory.owed[slot])
        for parameter in range(tuning.parameters):
            memory.traces[slot, parameter] += score[parameter]
            memory.owed[slot, parameter] -= agent["discount"] * row[tuning.parameters] * score[parameter]
        move(task, memory, state, action)
        collect(task, tuning, memory)
        if agent["outcome"] != UNDER_WAY:
            _follow_gradient(tuning, memory)
            forget_episode(memory)
            age_policy_rate(agent)
        decay(tuning, agent)


class Reinforce(PolicyLearner):
    def __init__(self, config: RunConfig) -> None:
        self.method = WITH_BASELINE if config.options["baseline"] else PLAIN
        self.aims_at_optimum = self.method == PLAIN
        super().__init__(config)

    def _first_memory(self) -> Memory:
        baseline = self._first_estimates() * (self.method == WITH_BASELINE)
        return self._memory(np.hstack([self._first_parameters(), baseline]), slots=math.inf)

    def _learn(self, steps: int, episodes: int) -> None:
        _reinforce(self.task, self.tuning, self.state, steps, episodes)

    @property
    def _signal(self) -> str:
        return "G" if self.method == PLAIN else "(G − V(s))"

    @property
    def equation(self) -> str:
        return f"θ ← θ + α Σₜ γᵗ {self._signal} ∇ log π(a | s)"

    def _explain(self, state: int, note: Record, noted: Floats) -> Explanation:
        baseline, observed, value = noted[BEFORE, self.parameters], note["signal"], None
        signal, reasons = float(observed - baseline), [workings.first_return(self.mdp, note)]
        if self.method == WITH_BASELINE:
            terms = Term("return", "G", float(observed)), Term("baseline", f"−{factor(baseline)}", -baseline)
            step = Term("β (G − V)", product(note["rate"], signal), float(note["rate"] * signal))
            learned = workings.update("Baseline", "", "V(s)", baseline, step)
            reasons += [Working("Advantage", "", "G − V(s)", signal, terms), learned]
            value = learned.value
        score, scored = self._score(note, noted)
        gradient, others = noted[DIRECTION, : self.parameters], note["visits"] - 1
        sums = [
            product(note["discount"], signal, part)
            + (f" + {factor(whole - note['discount'] * signal * part)}" if others else "")
            for part, whole in zip(score, gradient, strict=True)
        ]
        remark = f"γᵗ × {self._signal} × score" + f" + {counted(others, 'later visit')}" * bool(others)
        terms_of_gradient = tuple(map(Term, self.parameter_names, sums, gradient.tolist()))
        reasons += [scored, Working("Gradient", remark, "length", math.hypot(*gradient), terms_of_gradient)]
        steps = [
            Term("θ + α × gradient", product(note["alpha"], part), note["alpha"] * part) for part in gradient
        ]
        return self._conclude(state, note, noted, reasons, steps, value)

    @property
    def pseudocode(self) -> tuple[tuple[str, ...], int]:
        baseline = self.method == WITH_BASELINE
        lines = (
            "θ ← the first policy" + ", and V ← 0" * baseline,
            "for each episode:",
            "    follow π until the episode ends",
            "    for each step t, which took a in s:",
            "        G ← the discounted rewards from t on",
            f"        add γᵗ {self._signal} ∇ log π(a | s) to the gradient",
            *["    V(s) ← V(s) + β [G − V(s)], for first visits"] * baseline,
            "    θ ← θ + α × the gradient",
        )
        return lines, self._line(during=2, after=len(lines) - 1)
