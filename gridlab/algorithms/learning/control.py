"""SARSA and Q-learning, which act ε-greedily (Sutton & Barto, 6.4 and 6.5)."""

from abc import abstractmethod

import numpy as np

from gridlab.algorithms.explanation import Explanation, Working
from gridlab.algorithms.learning import workings
from gridlab.algorithms.learning.agent import ENDED, going, move, note_step, stand
from gridlab.algorithms.learning.learner import Learner
from gridlab.algorithms.learning.memory import BEFORE, Memory, Record, Task, Tuning, automatic, page
from gridlab.algorithms.learning.objectives import expected
from gridlab.algorithms.learning.step_sizes import decay, value_rate, watch
from gridlab.kernels import Random, inline, kernel, uniform
from gridlab.mdp import Bools, Floats, States

SARSA, Q_LEARNING = 0, 1


@inline
def _highest(task: Task, q: Floats, state: int) -> float:
    rewards, top = task.model.reward[task.model.table[state]], -np.inf
    for action in range(len(q)):
        top = max(top, q[action] if rewards[action] > -np.inf else -np.inf)
    return top


@inline
def _epsilon_greedy(task: Task, q: Floats, state: int, epsilon: float, random: Random) -> int:
    """Any action with chance ε, and otherwise any of the best."""
    rewards = task.model.reward[task.model.table[state]]
    least = -np.inf if uniform(random) < epsilon else _highest(task, q, state)
    candidates = 0
    for action in range(len(q)):
        candidates += (q[action] >= least) & (rewards[action] > -np.inf)
    left, chosen = int(uniform(random) * candidates), 0
    for action in range(len(q)):
        left -= (q[action] >= least) & (rewards[action] > -np.inf)
        chosen += left >= 0
    return chosen


@kernel
def _control(task: Task, tuning: Tuning, memory: Memory, steps: int, episodes: int) -> None:
    agent = memory.agent[0]
    while going(agent, steps, episodes):
        state = stand(task, memory)
        seen, action = task.observation[state], agent["action"]
        q = memory.weights[seen]
        if action < 0:
            action = _epsilon_greedy(task, q, state, tuning.epsilon, memory.random)
        successor, reward = move(task, memory, state, action)
        next_q = memory.weights[task.observation[successor]]
        if agent["outcome"] == ENDED:
            ahead = 0.0
        elif tuning.method == SARSA:
            agent["action"] = _epsilon_greedy(task, next_q, successor, tuning.epsilon, memory.random)
            ahead = next_q[agent["action"]]
        else:
            ahead = _highest(task, next_q, successor)
        error = reward + task.model.gamma * ahead - q[action]
        alpha = value_rate(tuning, memory, seen, action) if automatic(tuning.alpha) else tuning.alpha
        alpha *= agent["decay"]

        note, noted = memory.notes[page(seen)], memory.noted[page(seen)]
        note_step(note, agent, state, action, reward, ahead)
        note["next_action"], note["rate"], noted[BEFORE, action] = agent["action"], alpha, q[action]
        q[action] += alpha * error
        agent["revisions"] += error != 0
        watch(tuning, agent, error)
        decay(tuning, agent)


class Control(Learner):
    def _first_memory(self) -> Memory:
        return self._memory(self._first_estimates(for_actions=True), counters=len(self.mdp.actions))

    def _learn(self, steps: int, episodes: int) -> None:
        _control(self.task, self.tuning, self.state, steps, episodes)

    def _drawback(self) -> str:
        if self.observations == self.mdp.states:
            return ""
        return "Some cells look alike, where the best policy may be more random than an ε-greedy one can be."

    def q(self, states: States) -> Floats:
        return np.where(self.mdp.allowed(states), self.weights(self.mdp.observation[states]), -np.inf)

    def best(self, states: States) -> Bools:
        q = self.q(states)
        return np.asarray(q == q.max(1, keepdims=True))

    def policy(self, states: States) -> Floats:
        allowed, best, epsilon = self.mdp.allowed(states), self.best(states), self.tuning.epsilon
        exploring = allowed / np.maximum(allowed.sum(1, keepdims=True), 1)
        return np.asarray(epsilon * exploring + (1 - epsilon) * best / best.sum(1, keepdims=True))

    def _explain(self, state: int, note: Record, noted: Floats) -> Explanation:
        """The result is the state's value, which follows from its Q."""
        mdp, action, here = self.mdp, note["action"], np.array([state])
        before, name = noted[BEFORE, action], workings.action_name(mdp, action)
        error = workings.td_error(mdp, note, self._ahead(note), "−Q(s, a)", before)
        step = workings.traced_step("α", note["rate"], 1.0, error.value, traced=False)
        updated = workings.update("Action value", name, "Q(s, a)", before, step)
        q = self.q(here)
        q[0, action] = updated.value
        value = Working("Value", self.summary, "V(s)", float(self._value(q, here)[0]))
        conclusion = workings.change(note, f"Q for {name}", before, updated.value)
        return Explanation(self.equation, (error, updated, value), conclusion, value.value)

    def _estimate(self) -> Floats:
        return self._value(self.q(self.mdp.live), self.mdp.live)

    summary: str

    @abstractmethod
    def _value(self, q: Floats, states: States) -> Floats: ...

    @abstractmethod
    def _ahead(self, note: Record) -> str: ...


class Sarsa(Control):
    method = SARSA
    equation = "Q(s, a) ← Q(s, a) + α [r + γ Q(s′, a′) − Q(s, a)]"
    summary = "Σ π(a | s) Q(s, a)"

    def _value(self, q: Floats, states: States) -> Floats:
        return expected(self.policy(states), q)

    def _ahead(self, note: Record) -> str:
        return f"γ Q(s′, {self.mdp.actions[note['next_action']]})"

    @property
    def pseudocode(self) -> tuple[tuple[str, ...], int]:
        return self._stepwise(
            "Q ← 0",
            "take a, chosen ε-greedily, and see r and s′",
            "choose the next action a′ ε-greedily in s′",
            "δ ← r + γ Q(s′, a′) − Q(s, a)",
            "Q(s, a) ← Q(s, a) + α δ",
        )


class QLearning(Control):
    method = Q_LEARNING
    aims_at_optimum = True
    equation = "Q(s, a) ← Q(s, a) + α [r + γ max Q(s′, ·) − Q(s, a)]"
    summary = "max Q(s, ·)"

    def _value(self, q: Floats, states: States) -> Floats:
        return np.asarray(q.max(1))

    def _ahead(self, note: Record) -> str:
        return "γ max Q(s′, ·)"

    @property
    def pseudocode(self) -> tuple[tuple[str, ...], int]:
        return self._stepwise(
            "Q ← 0",
            "take a, chosen ε-greedily, and see r and s′",
            "δ ← r + γ max Q(s′, ·) − Q(s, a)",
            "Q(s, a) ← Q(s, a) + α δ",
        )
