"""What all learners share: their environment, their counts, and the frame of their pseudocode."""

from abc import abstractmethod
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from gridlab.algorithms.explanation import Explanation
from gridlab.algorithms.learning.environment import CUT, NEVER, UNDER_WAY, WALKING_ON, Env, has_end, make_env
from gridlab.algorithms.learning.workings import without_rounding
from gridlab.algorithms.protocol import Algorithm, Pseudocode, Record, RunConfig
from gridlab.kernels.bellman import q_table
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

    def __init__(self, config: RunConfig) -> None:
        super().__init__(config)
        self.env = make_env(self.mdp, self.options["seed"], self.needs_episodes)

    @abstractmethod
    def learn(self, env: Env) -> None:
        """Run the algorithm's kernel."""

    @abstractmethod
    def explain_note(self, state: int, note: Record) -> Explanation:
        """The update that the kernel noted for what the agent sees in this state."""

    def advance(self, steps: int, episodes: int) -> None:
        """Go on until either count is reached. How a run is cut into calls changes nothing."""
        self.learn(self.env._replace(last_step=steps, last_episode=episodes))

    @property
    def episode_cost(self) -> int:
        """The operations of what it does once an episode, if they dwarf those of the steps."""
        return 0

    def usual_counts(self) -> tuple[int | None, int]:
        """The default budget of episodes and steps: 4 million steps for 8×8, 100 million for 1000²."""
        return None, int(float(f"{1e6 * len(self.mdp.live) ** (1 / 3):.2g}"))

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

    def first_v(self) -> Floats:
        """[observation]: zeros, unless the run continues from another's values."""
        values = self.config.first_values
        return (
            np.zeros(self.mdp.observations) if values is None else self.pooled(values[:, None])[:, 0].copy()
        )

    def first_q(self) -> Floats:
        """[observation, action], with -inf where the action is barred, and 0 where the episode ends."""
        mdp, values = self.mdp, self.config.first_values
        q = (
            np.where(mdp.allowed(), 0.0, -np.inf)
            if values is None
            else q_table(mdp, values, np.arange(mdp.states))
        )
        q[mdp.model.role > EXIT] = 0
        return self.pooled(q)

    def first_policy(self) -> Floats:
        """[state, action]."""
        return self.mdp.uniform_policy() if self.config.first_policy is None else self.config.first_policy

    # Reading

    @property
    def agent(self) -> Record:
        return self.env.agent[0]

    @property
    def clock(self) -> dict[str, float]:
        under_way = 0.5 if self.agent["outcome"] == UNDER_WAY else 0
        return {"step": int(self.agent["steps"]), "episode": int(self.agent["episodes"]) + under_way}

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
        twin, (steps, episodes) = self.copy(), (int(self.agent[count]) for count in ("steps", "episodes"))
        twin.advance(steps + 1, NEVER)
        if twin.env.notes["step"].max() <= steps:  # it learns only when the episode ends
            twin.advance(NEVER, episodes + 1)
        return twin

    @property
    def trail(self) -> States:
        if self.agent["steps"] == 0:
            return self.env.starts if len(self.env.starts) == 1 else super().trail
        states = self.env.latest_states()
        return states[states < self.mdp.cells]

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
        how = {CUT: "was cut", WALKING_ON: "walks on"}.get(int(agent["outcome"]), ended)
        steps, earned = counted(agent["length"], "step"), number(agent["episode_return"])
        return f"Episode {agent['episodes']:,} {how} after {steps}, with a return of {earned}"

    def page(self, state: int) -> int:
        """Where the latest update of what the agent sees in a state is noted."""
        return int(self.mdp.observation[state]) % len(self.env.notes)

    def explain(self, state: int) -> Explanation:
        if self.mdp.role_of(state) > EXIT:
            return Explanation(self.equation, (), "No action is taken here, and nothing is learned.")
        note = self.env.notes[self.page(state)]
        if note["step"] == 0 or self.mdp.observation[note["state"]] != self.mdp.observation[state]:
            when = "lately" if note["step"] and self.env.visits[state] else "yet"
            return Explanation(self.equation, (), f"Not updated {when}.")
        return self.explain_note(state, without_rounding(note))

    # Pseudocode

    def first_line(self, table: str) -> str:
        return f"{table} ← 0" if self.config.first_values is None else f"{table} ← from the earlier values"

    def cut_lines(self, rest: str = "") -> list[str]:
        """How episodes end, if not by themselves. The estimate `rest` stands for what a cut leaves out."""
        steps = counted(self.env.limit, "step")
        if self.env.unbroken:
            return [f"Nothing ends here, so the walk is unbroken; an episode is {steps} of it"]
        if self.env.limit == self.mdp.time_limit:
            cut = f"An episode is cut at the time limit, {steps}"
        else:
            cut = f"{'An' if has_end(self.mdp) else 'Nothing ends here, so an'} episode is cut after {steps}"
        return [f"{cut}; {rest} stands for the rest" if rest else cut]

    def step_size_lines(self, symbol: str, option: str, rule: str) -> list[str]:
        """What a step size is, unless it is simply the user's number."""
        given, decay = self.options[option], self.options["alpha_decay"] if option == "alpha" else 1
        lines = [f"{symbol} is automatic: {rule}"] if given is None else []
        return lines if decay == 1 else [*lines, f"{symbol} shrinks by {number(decay, 8)} at each step"]

    def stepwise(self, opening: str, body: list[str], remarks: list[str]) -> Pseudocode:
        """The pseudocode of a learner that updates after every step."""
        lines = (opening, "for each episode:", "  for each step, from s:", *(f"    {line}" for line in body))
        return Pseudocode(lines, len(lines) - 1 if self.agent["steps"] else 0, tuple(remarks))

    def episodewise(self, opening: str, body: list[str], remarks: list[str]) -> Pseudocode:
        """The pseudocode of a learner that updates after every episode."""
        lines = (opening, "for each episode:", "  follow π until it ends", *(f"  {line}" for line in body))
        current = 2 if self.agent["outcome"] == UNDER_WAY else len(lines) - 1
        return Pseudocode(lines, current if self.agent["steps"] else 0, tuple(remarks))
