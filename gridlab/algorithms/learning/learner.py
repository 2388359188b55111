"""What all learners share: episodes, counts, endings, history and the reading of their weights."""

import math
from abc import abstractmethod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gridlab.algorithms.explanation import Explanation
from gridlab.algorithms.learning import history, traces
from gridlab.algorithms.learning.agent import CUT, NO_STATES, UNDER_WAY, make_task
from gridlab.algorithms.learning.exact_gradient import summed
from gridlab.algorithms.learning.memory import NOTES, TRAIL, Memory, Record, Tuning, blank_memory
from gridlab.algorithms.learning.objectives import Best, best_objective
from gridlab.algorithms.learning.stopping import NEVER, default_steps, make_budget
from gridlab.algorithms.protocol import BOTH, EVALUATION, Algorithm, Ending, Rows, RunConfig
from gridlab.kernels import best_table, q_table, seeded
from gridlab.mdp import EXIT, GOAL, Bools, Floats, States
from gridlab.numerals import counted, number


class Learner(Algorithm):
    state: Memory

    method = 0
    """Which variant of its kernel runs."""
    parameters = 0
    nearest = NO_STATES
    least_rate = 0.0
    pace = 0.1
    online_traces = False
    """Whether traces may owe the weights something between steps."""
    aims_at_optimum = False
    """Whether its values are measured against the optimum, and not against its own policy's."""

    def __init__(self, config: RunConfig) -> None:
        super().__init__(config)
        mdp, self.options = self.mdp, config.options
        self.observations = int(mdp.observation.max()) + 1
        self.task = make_task(mdp, self.nearest, mdp.time_limit)
        rewards = np.abs(mdp.model.action_reward).max() + np.abs(mdp.model.outcome_reward).max()
        self.reward_scale = float(rewards) or 1.0
        self.state = self._first_memory()
        self.tuning = self._tuning()
        self.budget = make_budget(mdp, self.options, self.task.limit, self._default_counts())
        if 0 in (self.options["episodes"], self.options["steps"]):
            self.ending = Ending("stopped", "Stopped before the first step.")
        self._rows = self._row_episodes = self._measured_at = 0
        self._values: Floats | None = None
        self._exact: dict[int, Floats] = {}  # by the count of revisions; all copies share it
        # Compile now what the views will call.
        q_table(mdp, np.zeros(1), NO_STATES)
        best_table(mdp, np.zeros(1), NO_STATES)

    @abstractmethod
    def _first_memory(self) -> Memory: ...

    @abstractmethod
    def _learn(self, steps: int, episodes: int) -> None:
        """Run the kernel until either count is reached."""

    @abstractmethod
    def _estimate(self) -> Floats:
        """[live state]: its value."""

    @abstractmethod
    def _explain(self, state: int, note: Record, noted: Floats) -> Explanation: ...

    @property
    @abstractmethod
    def equation(self) -> str: ...

    # RunConfig up

    def _memory(self, weights: Floats, counters: int = 1, slots: float = 0) -> Memory:
        slots = int(min(slots, self.observations, self.task.limit))
        random = seeded(self.options["seed"])
        return blank_memory(weights, self.mdp.states, random, counters=counters, slots=slots)

    def _pooled(self, table: Floats) -> Floats:
        """[observation, column]: the mean of a table of the states over those that look alike."""
        if self.observations == self.mdp.states:
            return table
        seen = self.mdp.observation
        return summed(seen, table, self.observations) / np.bincount(seen)[:, None]

    def _first_estimates(self, for_actions: bool = False) -> Floats:
        """[observation, 1 or action]: zeros, unless the run continues from another's values."""
        mdp, values = self.mdp, self.config.first_values
        if values is None:
            return np.zeros((self.observations, len(mdp.actions) if for_actions else 1))
        table = q_table(mdp, values, np.arange(mdp.states)) if for_actions else values[:, None]
        return self._pooled(np.where(np.isfinite(table) & (mdp.model.role <= EXIT)[:, None], table, 0.0))

    def _first_policy(self) -> Floats:
        """[state, action]."""
        if self.config.first_policy is not None:
            return np.array(self.config.first_policy, np.float64, order="C")
        allowed = np.isfinite(self.mdp.model.reward)
        return np.asarray((allowed / np.maximum(allowed.sum(1, keepdims=True), 1))[self.mdp.model.table])

    @property
    def trace_decay(self) -> float:
        return self.mdp.gamma * float(self.options.get("lambda", 0))

    def _tuning(self) -> Tuning:
        options, gamma = self.options, self.mdp.gamma
        alpha, critic_alpha = (
            math.nan if options.get(name) is None else float(options[name])
            for name in ("alpha", "critic_alpha")
        )
        distinct = max(self.observations - (self.mdp.states - len(self.mdp.live)), 1)
        return Tuning(
            alpha,
            critic_alpha,
            float(options["alpha_decay"]),
            self.trace_decay,
            float(options.get("epsilon", options.get("perturbation", 0))),
            self.parameters,
            self.method,
            horizon=1 / (1 - gamma) if gamma < 1 else math.inf,
            least_rate=self.least_rate,
            pace=self.pace,
            patience=40 * distinct / self.pace,
            blown=1e15 * self.reward_scale,
        )

    def _default_counts(self) -> tuple[int, int]:
        """Episodes and steps."""
        return NEVER, default_steps(len(self.mdp.live))

    # Running

    @property
    def agent(self) -> Record:
        return self.state.agent[0]

    def advance(self, unit: str, target: float, work: int) -> Rows:
        agent, rows = self.agent, []
        if self.ending and self.ending.final:
            return np.empty(0, history.ROW)
        count = math.ceil(min(target, NEVER))
        last_step = min(int(agent["steps"]) + int(work), count if unit == "step" else NEVER)
        last_episode = count if unit == "episode" else NEVER
        while agent["steps"] < last_step and agent["episodes"] < last_episode:
            steps, episodes = self.budget.next_stop(agent)
            due = history.next_row(int(agent["episodes"]))
            episodes = min(episodes, last_episode, due, int(agent["episodes"]) + self._episodes_at_once)
            self._learn(min(steps, last_step), episodes)
            self._values = None
            self.ending = self.budget.ending(agent, self._drawback)
            if agent["episodes"] == due or (self.ending and not self.ending.final):
                rows.append(self._close_row())
            if self.ending or (rows and self.config.measured) or self._episodes_at_once < NEVER:
                break
        return np.array(rows, history.ROW)

    def _drawback(self) -> str:
        """A sentence on why this method makes little progress here, if it does."""
        return ""

    @property
    def _episodes_at_once(self) -> int:
        """How many episodes fit in one call, if an episode costs far more than its steps."""
        return NEVER

    def _close_row(self) -> tuple[float, ...]:
        agent = self.agent
        steps, episodes = int(agent["steps"]), int(agent["episodes"])
        mean = agent["returns"] / (episodes - self._row_episodes) if episodes > self._row_episodes else np.nan
        agent["returns"], self._row_episodes = 0.0, episodes
        self._rows += 1
        exact = history.worth_measuring(len(self.mdp.live), steps - self._measured_at, opening=False)
        if exact:
            self._measured_at = steps
        return self._row(mean, exact)

    def _row(self, mean_return: float, exact: bool) -> tuple[float, ...]:
        rows = self._rows
        phase = (0, EVALUATION, rows) if self.evaluates_only else (max(rows - 1, 0), BOTH, min(rows, 1))
        measures = history.measure(self) if exact and self.config.measured else (np.nan,) * len(history.EXACT)
        return self.agent["steps"], self.agent["episodes"], mean_return, *phase, 0, *measures

    def opening(self) -> Rows:
        exact = history.worth_measuring(len(self.mdp.live), 0, opening=True)
        return np.array([self._row(np.nan, exact)], history.ROW)

    # Reading

    @property
    def clock(self) -> dict[str, float]:
        agent = self.agent
        under_way = 0.5 if agent["outcome"] == UNDER_WAY else 0
        return {"step": int(agent["steps"]), "episode": int(agent["episodes"]) + under_way}

    @property
    def counts(self) -> dict[str, int]:
        return {"episodes": int(self.agent["episodes"]), "steps": int(self.agent["steps"])}

    @property
    def progress(self) -> float:
        return 1.0 if self.ending else self.budget.share(self.agent)

    @property
    def tolerance(self) -> float:
        return 1e-4 * self.reward_scale

    def weights(self, seen: States, columns: slice = slice(None)) -> Floats:
        """[observation, column], with all that the traces owe."""
        rows = self.state.weights[seen, columns]
        if self.online_traces:
            traced, owed = traces.unpaid(self.state, self.parameters, seen, columns)
            rows[traced] += owed
        return rows

    @property
    def values(self) -> Floats:
        if self._values is None:
            values = np.zeros(self.mdp.states)
            values[self.mdp.live] = self._estimate()
            self._values = values
        return self._values

    def _column(self, column: int) -> Floats:
        """[live state]."""
        return self.weights(self.mdp.observation[self.mdp.live], slice(column, column + 1))[:, 0]

    @property
    def exact_values(self) -> Floats:
        """[state]: the true values of the current policy. They are worked out again only after it changes."""
        revisions = int(self.agent["revisions"])
        values = self._exact.get(revisions)
        if values is None:
            values = self.config.solver.values_of(self.whole_policy())
            self._exact.clear()
            self._exact[revisions] = values
        return values

    def best_objective(self) -> Best:
        """The line to draw above the history's `objective`. Not for the GUI thread."""
        return best_objective(self.config.solver, self.options["objective"])

    def q(self, states: States) -> Floats:
        return q_table(self.mdp, self.values, states)

    def best(self, states: States) -> Bools:
        return best_table(self.mdp, self.values, states)

    @property
    def focus(self) -> int | None:
        """Where the agent stands. After an exit, that is the cell that it left."""
        return int(trail[-1]) if len(trail := self.trail) else None

    @property
    def trail(self) -> States:
        if self.agent["steps"] == 0:
            return self.task.starts if len(self.task.starts) == 1 else NO_STATES
        length = int(self.agent["length"])
        states = self.state.trail[np.arange(max(length + 1 - TRAIL, 0), length + 1) % TRAIL]
        return states[states < self.mdp.cells]

    @property
    def visits(self) -> NDArray[Any]:
        return self.state.visits

    def eligibility(self, states: States) -> Floats | None:
        if not (self.online_traces and self.trace_decay):
            return None
        return traces.strengths(self.state, self.mdp.observation[states])

    def describe(self) -> str:
        agent = self.agent
        if agent["steps"] == 0:
            return "Before the first episode"
        if agent["outcome"] == UNDER_WAY:
            return f"Episode {agent['episodes'] + 1:,}, step {agent['length']:,}"
        goal = self.mdp.model.role[agent["state"]] == GOAL
        how = "was cut" if agent["outcome"] == CUT else "reached the goal" if goal else "ended in a hole"
        return (
            f"Episode {agent['episodes']:,} {how} after {counted(agent['length'], 'step')}, "
            f"with a return of {number(agent['episode_return'])}"
        )

    def _line(self, during: int, after: int) -> int:
        """The current line of the pseudocode."""
        return 0 if self.agent["steps"] == 0 else during if self.agent["outcome"] == UNDER_WAY else after

    def _stepwise(self, opening: str, *body: str) -> tuple[tuple[str, ...], int]:
        """Pseudocode for a learner that updates after every step."""
        lines = (
            opening,
            "for each episode:",
            "    for each step, from s:",
            *(f"        {line}" for line in body),
        )
        return lines, self._line(len(lines) - 1, len(lines) - 1)

    def explain(self, state: int) -> Explanation:
        """The latest update of what the agent sees in this state."""
        seen = self.mdp.observation[state]
        note = self.state.notes[seen % NOTES]
        if self.mdp.model.role[state] > EXIT:
            return Explanation(self.equation, (), "No action is taken here, and nothing is learned.")
        if note["step"] == 0 or self.mdp.observation[note["state"]] != seen:
            lately = " lately" if note["step"] and self.state.visits[state] else " yet"
            return Explanation(self.equation, (), f"Not updated{lately}.")
        return self._explain(state, note, self.state.noted[seen % NOTES])
