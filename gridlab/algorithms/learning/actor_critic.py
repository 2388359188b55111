"""Actor-critics, as in lecture 7 of David Silver's course and Sutton & Barto, 13.6.

Each step has one TD error, which traces carry to all of the critic's weights. Q or w beside V is thereby
fitted to the λ-return. The actor has traces only with the TD-error critic: summing the other critics'
later judgements would add no information.
"""

import math

import numpy as np

from gridlab.algorithms.explanation import Explanation, Term, Working
from gridlab.algorithms.learning import workings
from gridlab.algorithms.learning.agent import ENDED, UNDER_WAY, going, move, note_step, stand
from gridlab.algorithms.learning.memory import (
    AFTER,
    BEFORE,
    DIRECTION,
    Memory,
    Record,
    Task,
    Tuning,
    automatic,
    copy_row,
    page,
)
from gridlab.algorithms.learning.objectives import expected
from gridlab.algorithms.learning.policies import act
from gridlab.algorithms.learning.policy_learner import PolicyLearner
from gridlab.algorithms.learning.specs import CRITICS
from gridlab.algorithms.learning.step_sizes import (
    age_policy_rate,
    decay,
    heed_drift,
    policy_rate,
    value_rate,
    watch,
)
from gridlab.algorithms.learning.traces import add_visit, credit, fade_traces, settle, slot_for, slots_needed
from gridlab.algorithms.learning.workings import factor, product
from gridlab.algorithms.protocol import RunConfig
from gridlab.kernels import inline, kernel
from gridlab.mdp import Floats, States

TD_ERROR, ACTION_VALUE, ADVANTAGE, COMPATIBLE, NATURAL = range(5)
_FORGETTING = 0.002
"""Without it, the w of an action that is no longer tried would push its chance down for ever."""


@inline
def _judge(tuning: Tuning, memory: Memory, slot: int, action: int, error: float, discount: float) -> float:
    """Return the critic's judgement of the action, and let its traces and weights take in the visit."""
    seen, score = memory.slots[slot]["seen"], memory.score
    row, value, extra = memory.weights[seen], tuning.parameters, tuning.parameters + 1
    bounded = automatic(tuning.critic_alpha)
    rate = value_rate(tuning, memory, seen, 0) if bounded else tuning.critic_alpha
    if tuning.method == ACTION_VALUE:
        add_visit(memory, slot, extra + action, rate, bounded)
        return float(row[extra + action])
    add_visit(memory, slot, value, rate, bounded)
    if tuning.method == TD_ERROR:
        return error
    if tuning.method == ADVANTAGE:
        advantage: float = row[extra + action] - row[value]
        row[extra + action] -= add_visit(memory, slot, extra + action, rate, bounded) * advantage
        return advantage
    advantage = length = 0.0
    for parameter in range(tuning.parameters):
        advantage += row[extra + parameter] * score[parameter]
        length += score[parameter] ** 2
    forgetting = _FORGETTING if bounded and tuning.method == NATURAL else 0.0
    rate = discount * (min(rate, 1 / length) if bounded else rate)
    for parameter in range(tuning.parameters):
        add_visit(memory, slot, extra + parameter, rate * score[parameter], False)
        row[extra + parameter] -= rate * (score[parameter] * advantage + forgetting * row[extra + parameter])
    return advantage


@kernel
def _actor_critic(task: Task, tuning: Tuning, memory: Memory, steps: int, episodes: int) -> None:
    agent, score = memory.agent[0], memory.score
    value, extra = tuning.parameters, tuning.parameters + 1
    while going(agent, steps, episodes):
        state = stand(task, memory)
        seen, discount = task.observation[state], agent["discount"]
        row = memory.weights[seen]
        settle(tuning, memory, seen)
        action, heading = act(task, row, state, memory.random, score, agent["action"], agent["heading"])
        successor, reward = move(task, memory, state, action)
        next_row = memory.weights[task.observation[successor]]
        settle(tuning, memory, task.observation[successor])
        ahead, here = next_row[value], row[value]
        note, noted = memory.notes[page(seen)], memory.noted[page(seen)]
        if tuning.method == ACTION_VALUE:
            here = row[extra + action]
            if agent["outcome"] != ENDED:
                spare = noted[AFTER]
                agent["action"], agent["heading"] = act(
                    task, next_row, successor, memory.random, spare, -1, 0.0
                )
                ahead = next_row[extra + agent["action"]]
        error = reward + task.model.gamma * ahead - here

        copy_row(row, noted[BEFORE])
        slot = slot_for(memory, seen)
        signal = _judge(tuning, memory, slot, action, error, discount)
        energy = 0.0
        for parameter in range(tuning.parameters):
            if tuning.method == NATURAL:
                score[parameter] = discount * noted[BEFORE, extra + parameter]
            else:
                if tuning.method == TD_ERROR:
                    add_visit(memory, slot, parameter, discount * score[parameter], False)
                score[parameter] *= discount * signal
            energy += score[parameter] ** 2
        if tuning.method == NATURAL:  # w is an average already: its noise shows in the errors behind it
            agent["energy"] += (discount * error) ** 2
        heed_drift(tuning, agent, discount * error if tuning.method == TD_ERROR else math.sqrt(energy))
        alpha = policy_rate(tuning, agent, energy)
        credit(tuning, memory, slot, alpha * error, error, noted)
        if tuning.method != TD_ERROR:
            for parameter in range(tuning.parameters):
                row[parameter] += alpha * score[parameter]

        copy_row(row, noted[AFTER])
        note_step(note, agent, state, action, reward, ahead)
        note["heading"], note["next_action"], note["discount"] = heading, agent["action"], discount
        note["signal"], note["alpha"] = signal, alpha
        agent["revisions"] += (error != 0) | (energy != 0)
        watch(tuning, agent, max(abs(error), abs(signal)))
        fade_traces(tuning, memory)
        decay(tuning, agent)
        if agent["outcome"] != UNDER_WAY:
            age_policy_rate(agent)


_JUDGEMENTS = {
    TD_ERROR: "δ",
    ACTION_VALUE: "Q(s, a)",
    ADVANTAGE: "(Q(s, a) − V(s))",
    COMPATIBLE: "(w · ∇ log π)",
}


class ActorCritic(PolicyLearner):
    online_traces = True
    pace = 0.05

    def __init__(self, config: RunConfig) -> None:
        if "critic" in config.options:
            self.method = CRITICS.index(config.options["critic"])
        super().__init__(config)

    def _first_memory(self) -> Memory:
        columns = [self._first_parameters(), self._first_estimates() * (self.method != ACTION_VALUE)]
        if self.method in (ACTION_VALUE, ADVANTAGE):
            columns.append(self._first_estimates(for_actions=True))
        elif self.method != TD_ERROR:
            columns.append(np.zeros_like(columns[0]))
        return self._memory(np.hstack(columns), slots=slots_needed(self.trace_decay))

    def _learn(self, steps: int, episodes: int) -> None:
        _actor_critic(self.task, self.tuning, self.state, steps, episodes)

    def q(self, states: States) -> Floats:
        if self.method not in (ACTION_VALUE, ADVANTAGE):
            return super().q(states)
        q = self.weights(self.mdp.observation[states], slice(self.parameters + 1, None))
        return np.where(self.mdp.allowed(states), q, -np.inf)

    def _estimate(self) -> Floats:
        live = self.mdp.live
        return (
            expected(self.policy(live), self.q(live)) if self.method == ACTION_VALUE else super()._estimate()
        )

    @property
    def equation(self) -> str:
        if self.method == NATURAL:
            return "θ(s) ← θ(s) + α γᵗ w(s)"
        if self.method == TD_ERROR and self.trace_decay:
            return "θ ← θ + α δ z, where z ← γλ z + γᵗ ∇ log π(a | s)"
        return f"θ ← θ + α γᵗ {_JUDGEMENTS[self.method]} ∇ log π(a | s)"

    def _explain(self, state: int, note: Record, noted: Floats) -> Explanation:
        column, symbol, ahead = self.parameters, "V(s)", "γ V(s′)"
        if self.method == ACTION_VALUE:
            column, symbol = column + 1 + note["action"], "Q(s, a)"
            ahead = f"γ Q(s′, {self.mdp.actions[note['next_action']]})"
        before = noted[BEFORE, column]
        error = workings.td_error(self.mdp, note, ahead, f"−{symbol}", before)
        step = workings.traced_step("β", 1.0, noted[DIRECTION, column], error.value, self.trace_decay > 0)
        since = self.weights(self.mdp.observation[[state]])[0, column] - noted[AFTER, column]
        critic = workings.update("Critic", "", symbol, before, step, since=since)
        score, scored = self._score(note, noted)
        reasons = [error, critic, scored, *self._advantage(note, noted, score)]
        value = critic.value
        if self.method == ACTION_VALUE:
            q = self.q(np.array([state]))
            q[0, note["action"]] = critic.value
            value = float(expected(self.policy(np.array([state])), q)[0])
        return self._conclude(state, note, noted, reasons, self._steps(note, noted, score), value)

    def _advantage(self, note: Record, noted: Floats, score: Floats) -> list[Working]:
        value, extra = noted[BEFORE, self.parameters], noted[BEFORE, self.parameters + 1 :].tolist()
        if self.method == ADVANTAGE:
            terms = [
                Term("action", "Q(s, a)", extra[note["action"]]),
                Term("−V(s)", f"−{factor(value)}", -value),
            ]
            return [Working("Advantage", "Q(s, a) − V(s)", "A", float(note["signal"]), tuple(terms))]
        if self.method in (COMPATIBLE, NATURAL):
            parts = zip(self.parameter_names, extra, score.tolist(), strict=True)
            terms = [Term(name, product(weight, part), weight * part) for name, weight, part in parts]
            return [Working("Advantage", "w · score", "A", float(note["signal"]), tuple(terms))]
        return []

    def _steps(self, note: Record, noted: Floats, score: Floats) -> list[Term]:
        alpha, discount, signal = note["alpha"], note["discount"], note["signal"]
        if self.method == NATURAL:
            weights = noted[BEFORE, self.parameters + 1 :]
            return [Term("θ + α γᵗ w", product(alpha, discount, w), alpha * (discount * w)) for w in weights]
        if self.method == TD_ERROR and self.trace_decay:
            trace = noted[DIRECTION, : self.parameters]
            return [Term("θ + α δ z", product(alpha, signal, z), z * (alpha * signal)) for z in trace]
        label = f"θ + α γᵗ {_JUDGEMENTS[self.method]} × score"
        return [
            Term(label, product(alpha, discount, signal, part), alpha * (part * (discount * signal)))
            for part in score
        ]

    @property
    def pseudocode(self) -> tuple[tuple[str, ...], int]:
        traces = ", along its traces" * (self.trace_decay > 0)
        if self.method == ACTION_VALUE:
            critic = ["draw a′ from π, and δ ← r + γ Q(s′, a′) − Q(s, a)", f"Q ← Q + β δ{traces}"]
        else:
            critic = ["δ ← r + γ V(s′) − V(s)", f"V ← V + β δ{traces}"]
        if self.method == ADVANTAGE:
            critic.append("move Q(s, a) by β towards the λ-return")
        elif self.method in (COMPATIBLE, NATURAL):
            critic.append("move w · ∇ log π by β γᵗ towards the λ-return − V(s)")
        opening = "θ ← the first policy, and the critic ← 0"
        return self._stepwise(opening, "take a by π, and see r and s′", *critic, self.equation)


class NaturalActorCritic(ActorCritic):
    method = NATURAL
