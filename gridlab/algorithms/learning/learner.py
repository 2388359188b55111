"""What all learners share: their environment, their counts, and the frame of their pseudocode."""

from abc import abstractmethod
from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from gridlab.algorithms.explanation import Explanation, Working
from gridlab.algorithms.learning import workings
from gridlab.algorithms.learning.environment import CUT, NEVER, UNDER_WAY, WALKING_ON, Env, make_env
from gridlab.algorithms.learning.features import make_features
from gridlab.algorithms.learning.linear import ROUNDING, Estimates, Linear, fitted
from gridlab.algorithms.learning.traces import Traces
from gridlab.algorithms.protocol import Algorithm, Pseudocode, Record, RunConfig
from gridlab.kernels.bellman import expected, q_table
from gridlab.mdp import EXIT, GOAL, Floats, States
from gridlab.numerals import counted, number


class Learner(Algorithm):
    equation: str
    """The update, as the inspector heads it."""
    needs_episodes = False
    """Whether it needs whole returns, or weights its updates by γᵗ. Then a walk that has no end is cut."""
    estimates_optimum = False
    """Whether its values tend to the optimum's, and not to its own policy's."""
    learns_from_moves = True
    climbs = "start-value"
    """The objective that its policy improves."""
    error_symbol = "δ"
    traces: Traces | None = None
    """Its estimates' eligibility traces. A noted step size then includes the trace."""

    def __init__(self, config: RunConfig) -> None:
        super().__init__(config)
        features, self.feature_names = make_features(self.mdp, self.options["features"])
        self.env = make_env(self.mdp, self.options["seed"], self.needs_episodes, features)

    @abstractmethod
    def learn(self, env: Env) -> None:
        """Run the algorithm's kernel."""

    @abstractmethod
    def explain_note(self, state: int, note: Record) -> Explanation:
        """The update that the kernel noted for what the agent sees in this state."""

    def advance(self, steps: int, episodes: int, position: int = NEVER) -> None:
        """Go on until any count is reached. How a run is cut into calls changes nothing."""
        steps = min(steps, position)
        self.learn(self.env._replace(last_step=steps, last_episode=episodes, last_backup=position))

    def share_work(self, shared: dict[str, Floats]) -> None:
        """Keep here what no seed changes, for other learners that differ only in their seeds."""

    @abstractmethod
    def learned(self, note: Record) -> dict[str, tuple[Estimates, int]]:
        """What a noted update changed: by its symbol, the estimates and their column."""

    @property
    def backups_per_step(self) -> int:
        """How many of its finest unit a step takes."""
        return 1

    @property
    def episodes_per_update(self) -> int:
        """For a learner that updates only when an episode ends, how many it waits for."""
        return 1

    @property
    def episode_cost(self) -> int:
        """The operations of what it does once an episode, if they dwarf those of the steps."""
        return 0

    def usual_counts(self) -> tuple[int | None, int]:
        """The default budget of episodes and steps: 4 million steps for 8×8, 100 million for 1000²."""
        return None, int(float(f"{1e6 * len(self.mdp.live) ** (1 / 3) / self.backups_per_step**0.5:.2g}"))

    def drawback(self) -> str:
        """A sentence on what holds this method back here, if anything does."""
        return ""

    # First tables

    def pooled(self, table: Floats) -> Floats:
        """[observation, column]: the mean of a table of the states over those that look alike."""
        if self.mdp.alias is None:
            return table
        seen = self.mdp.observation
        return np.column_stack([np.bincount(seen, column) / np.bincount(seen) for column in table.T])

    def first_v(self) -> Estimates:
        """[observation]: the initial value, unless the run continues from another's values."""
        return fitted(self.env.features, self.pooled(self.config.opening_values()[:, None])[:, 0].copy())

    def first_q(self) -> Estimates:
        """[observation, action], with -inf where the action is barred, and 0 where the episode ends.

        It goes on from an earlier run's Q, even under a new wall: the agent has yet to find that wall.
        """
        mdp, values, earlier = self.mdp, self.config.first_values, self.config.earlier
        if values is None or earlier is not None:
            q = np.full((mdp.states, len(mdp.actions)), float(self.options["initial_value"]))
        else:
            q = q_table(mdp, values, np.arange(mdp.states))
        if earlier is not None:
            cells = np.flatnonzero(~earlier.mdp.terminal[: mdp.cells])
            kept = earlier.q(cells)
            assert kept is not None
            q[cells] = np.where(kept > -np.inf, kept, q[cells])
        q[mdp.live] = np.where(mdp.allowed(mdp.live), q[mdp.live], -np.inf)
        q[mdp.terminal] = 0
        return fitted(self.env.features, self.pooled(q))

    def first_traces(self, table: Estimates, greedy: bool = False) -> Traces:
        """Empty traces on a table, as the options `lambda` and `traces` ask."""
        decay, replacing = self.mdp.gamma * self.options["lambda"], self.options["traces"] == "replacing"
        return Traces.of(self.env, decay, table, replacing, greedy)

    def first_policy(self) -> Floats:
        """[state, action]."""
        return self.mdp.uniform_policy() if self.config.first_policy is None else self.config.first_policy

    # Reading

    @property
    def agent(self) -> Record:
        return self.env.agent[0]

    @property
    def clock(self) -> dict[str, float]:
        """A step, and the episode that it ends, are complete once its planning is."""
        agent, planning = self.agent, 0.5 if self.agent["unplanned"] else 0
        under_way = 0.5 if agent["outcome"] == UNDER_WAY else -planning
        return {"step": int(agent["steps"]) - planning, "episode": int(agent["episodes"]) + under_way}

    @property
    def position(self) -> int:
        """The count of its finest unit."""
        return int(self.agent["steps"] * self.backups_per_step - self.agent["unplanned"])

    @property
    @abstractmethod
    def tables(self) -> tuple[Estimates, ...]:
        """Its V, its Q or its policy's θ. Of several, it goes by their mean."""

    @property
    def values(self) -> Floats | None:
        return self.values_from_q(np.arange(self.mdp.states))

    def values_from_q(self, states: States) -> Floats:
        """[state], for a learner that keeps Q: the largest, or the mean under its policy."""
        q = self.q(states)
        assert q is not None
        if self.estimates_optimum:
            values = q.max(axis=1)
        else:
            values = expected(policy := self.policy(states), q)
            values[np.abs(values) < ROUNDING * expected(policy, np.abs(q))] = 0
        return np.where(self.mdp.model.role[states] <= EXIT, values, 0.0)

    def eligibility(self, states: States) -> Floats | None:
        if not (self.traces and self.traces.decay):
            return None
        return self.traces.strengths(self.env, self.mdp.observation[states])

    def sharing(self, state: int, states: States) -> Floats | None:
        if (phi := self.env.features) is None or self.mdp.model.role[state] > EXIT:
            return None
        seen, own = self.mdp.observation, np.zeros(phi.weights)
        own[phi.weight[seen[state]]] = phi.x[seen[state]]
        products = (own[phi.weight[seen[states]]] * phi.x[seen[states]]).sum(1)
        return np.asarray(np.minimum(products / (own @ own), 1))

    @property
    def counts(self) -> dict[str, int]:
        return {"episodes": int(self.agent["episodes"]), "steps": int(self.agent["steps"])}

    @property
    def tolerance(self) -> float:
        return 1e-4 * self.mdp.reward_scale

    @property
    def focus(self) -> int | None:
        """Where the agent stands. After an exit, that is the cell that it left."""
        return int(trail[-1]) if len(trail := self.trail) else None

    @property
    def updated(self) -> int | None:
        """The cell that the agent has just left, or at an episode's end one that it learned about."""
        agent, notes = self.agent, self.env.notes
        if agent["steps"] == 0:
            return None
        if agent["outcome"] == UNDER_WAY or notes[self.page(agent["left"])]["step"] == agent["steps"]:
            return int(agent["left"])
        return int(notes[notes["step"].argmax()]["state"])

    def after_next_update(self) -> Self:
        twin, episodes = self.copy(), int(self.agent["episodes"])
        twin.advance(NEVER, NEVER, self.position + 1)
        if twin.env.notes["step"].max() < twin.agent["steps"]:  # it learns only when an episode ends
            twin.advance(NEVER, (episodes // self.episodes_per_update + 1) * self.episodes_per_update)
        return twin

    @property
    def trail(self) -> States:
        if self.agent["steps"] == 0:
            return self.env.starts if len(self.env.starts) == 1 else super().trail
        states = self.env.latest_states()
        return states[states < self.mdp.cells]

    @property
    def last_action(self) -> int:
        return int(self.agent["action"])

    @property
    def visits(self) -> NDArray[Any]:
        return self.env.visits

    def describe(self) -> str:
        agent = self.agent
        if agent["steps"] == 0:
            return "Before the first episode"
        if agent["outcome"] == UNDER_WAY:
            explored = " · explored" if agent["explored"] else ""
            return f"Episode {agent['episodes'] + 1:,}, step {agent['length']:,}{explored}"
        ended = "reached the goal" if self.mdp.model.role[agent["state"]] == GOAL else "ended in a hole"
        ended = f"reached {self.mdp.place_name(agent['state'])}" if self.mdp.names else ended
        how = {CUT: "was cut", WALKING_ON: "walks on"}.get(int(agent["outcome"]), ended)
        steps, earned = counted(agent["length"], "step"), number(agent["episode_return"])
        return f"Episode {agent['episodes']:,} {how} after {steps}, with a return of {earned}"

    def page(self, state: int) -> int:
        """Where the latest update of what the agent sees in a state is noted."""
        return int(self.mdp.observation[state]) % len(self.env.notes)

    def explain(self, state: int) -> Explanation:
        if self.mdp.role_of(state) > EXIT:
            return Explanation(self.equation, (), "No action is taken here, and nothing is learned.")
        note, s = workings.without_rounding(self.env.notes[self.page(state)]), self.mdp.observation[state]
        if note["step"] == 0 or self.mdp.observation[note["state"]] != s:
            when = "lately" if note["step"] and self.env.visits[state] else "yet"
            note["action"] = self.policy(np.array([state]))[0].argmax()
            what = "Not updated" if self.env.features is None else "No update was made here"
            return Explanation(self.equation, self._explain_features(s, note), f"{what} {when}.")
        if not self.traces:
            note["rate"] *= self.reach(state)
        explanation = self.explain_note(state, note)
        return replace(explanation, workings=explanation.workings + self._explain_features(s, note))

    def _explain_features(self, s: int, note: Record) -> tuple[Working, ...]:
        action = self.mdp.action_title(note["action"])
        return tuple(
            workings.weighted_sum(
                symbol,
                "w · φ" if table.row is None else f"w · φ, for {action}",
                table,
                s,
                column,
                self.feature_names,
            )
            for symbol, (table, column) in self.learned(note).items()
            if isinstance(table, Linear)
        )

    def reach(self, state: int) -> float:
        """|φ|²: how far a state's estimate moves when the weights move by its features."""
        phi = self.env.features
        return 1.0 if phi is None else float((phi.x[self.mdp.observation[state]] ** 2).sum())

    def rate_words(self, symbol: str) -> str:
        """What multiplies the error in a noted update, such as '(α z)'."""
        traced = self.traces and self.traces.decay
        if self.env.features is None:
            return f"({symbol} z)" if traced else symbol
        return f"({symbol} z · φ)" if traced else f"({symbol} |φ|²)"

    @property
    def step_words(self) -> str:
        return f"{self.rate_words('α')} {self.error_symbol}"

    def step_size_remark(self, state: int, column: int) -> str:
        return workings.automatic_remark("α", self.options["alpha"], bool(self.traces))

    # Pseudocode

    def first_line(self, table: str) -> str:
        first = (
            number(self.options["initial_value"])
            if self.config.first_values is None
            else "from the earlier values"
        )
        return f"{table} ← {first}"

    def feature_lines(self) -> list[str]:
        if (phi := self.env.features) is None:
            return []
        count = counted(phi.weights, "feature")
        return [f"Each entry is w · φ(s), over {count}. To add x to an entry is to add x φ(s) to its w"]

    def trace_lines(self, table: str, at: str, each: str) -> list[str]:
        automatic, replacing = self.options["alpha"] is None, self.options["traces"] == "replacing"
        if automatic:
            visited = "α" if replacing else f"z({at}) + α [1 − z({at})]"
        else:
            visited = "1" if replacing else f"z({at}) + 1"
        step = "δ z" if automatic else "α δ z"
        return [f"z ← γλ z, and z({at}) ← {visited}", f"{table} ← {table} + {step}, for every {each}"]

    def cut_lines(self, rest: str = "") -> list[str]:
        """How episodes end, if not by themselves. The estimate `rest` stands for what a cut leaves out."""
        steps = counted(self.env.limit, "step")
        if self.env.unbroken:
            return [f"Nothing ends here, so the walk is unbroken; an episode is {steps} of it"]
        if self.env.limit == self.mdp.time_limit:
            cut = f"An episode is cut at the time limit, {steps}"
        else:
            cut = f"{'An' if self.mdp.has_end else 'Nothing ends here, so an'} episode is cut after {steps}"
        return [f"{cut}; {rest} stands for the rest" if rest else cut]

    def step_size_lines(self, symbol: str, option: str, rule: str) -> list[str]:
        """What a step size is, unless it is simply the user's number."""
        given, decay = self.options[option], self.options["alpha_decay"] if option == "alpha" else 1
        lines = [f"{symbol} is automatic: {rule}"] if given is None else []
        return lines if decay == 1 else [*lines, f"{symbol} shrinks by {number(decay, 8)} at each step"]

    def stepwise(self, opening: str, body: list[str], remarks: list[str]) -> Pseudocode:
        """The pseudocode of a learner that updates after every step."""
        lines = (opening, "for each episode:", "  for each step, from s:", *(f"    {line}" for line in body))
        return Pseudocode(
            lines, len(lines) - 1 if self.agent["steps"] else 0, (*self.feature_lines(), *remarks)
        )

    def episodewise(self, opening: str, body: list[str], remarks: list[str]) -> Pseudocode:
        """The pseudocode of a learner that updates after every episode."""
        lines = (opening, "for each episode:", "  follow π until it ends", *(f"  {line}" for line in body))
        current = 2 if self.agent["outcome"] == UNDER_WAY else len(lines) - 1
        return Pseudocode(lines, current if self.agent["steps"] else 0, (*self.feature_lines(), *remarks))
