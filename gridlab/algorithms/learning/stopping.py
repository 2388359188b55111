"""When a learner stops, and the words for why."""

import math
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from gridlab.algorithms.learning.agent import CUT, LONGEST, UNDER_WAY
from gridlab.algorithms.learning.memory import Record
from gridlab.algorithms.learning.step_sizes import LARGEST_LEAP, VALUES_DIVERGED
from gridlab.algorithms.protocol import Ending
from gridlab.mdp import GOAL, MDP
from gridlab.numerals import counted

NEVER = 2**62
_LOST_STEPS = 50_000_000


def default_steps(states: int) -> int:
    """1.4 million for three states, 4 million for 8×8, 100 million for 1000×1000."""
    return int(float(f"{1e6 * states ** (1 / 3):.2g}"))


def _next_multiple(count: int, period: int) -> int:
    return (count // period + 1) * period


class Budget(NamedTuple):
    """A run stops at each multiple of any of these counts."""

    episodes: int
    steps: int
    cuts: int
    limit: int
    """The steps of an episode that is cut."""
    given: bool
    has_goal: bool

    def next_stop(self, agent: Record) -> tuple[int, int]:
        """Steps and episodes up to which there can be no stop."""
        cuts = int(agent["cuts"])
        begun = int(agent["steps"] - agent["length"] * (agent["outcome"] == UNDER_WAY))
        soonest = begun + (_next_multiple(cuts, self.cuts) - cuts) * self.limit
        steps = min(_next_multiple(int(agent["steps"]), self.steps), soonest)
        return steps, _next_multiple(int(agent["episodes"]), self.episodes)

    def share(self, agent: Record) -> float:
        counts = (agent["episodes"], self.episodes), (agent["steps"], self.steps), (agent["cuts"], self.cuts)
        return max(int(count) % period / period for count, period in counts)

    def ending(self, agent: Record, drawback: Callable[[], str]) -> Ending | None:
        steps, episodes, cuts = int(agent["steps"]), int(agent["episodes"]), int(agent["cuts"])
        if agent["diverged"]:
            blown = (
                "the estimates grew without bound"
                if agent["diverged"] == VALUES_DIVERGED
                else f"one update moved the policy's parameters by more than {LARGEST_LEAP:g}"
            )
            return Ending("diverged", f"Diverged at step {steps:,}: {blown}. Try a smaller step size.")
        usual = "" if self.given else ", the usual budget for this world"
        if agent["outcome"] != UNDER_WAY and episodes % self.episodes == 0:
            when = f"after {counted(episodes, 'episode')}{usual}"
        elif steps % self.steps == 0:
            when = f"after {counted(steps, 'step')}{usual}"
        elif agent["outcome"] == CUT and cuts % self.cuts == 0:
            when = f"early, after {counted(episodes, 'episode')}"
        else:
            return None
        return Ending("stopped", f"Stopped {when}.{self._hindrances(agent)} {drawback()}".rstrip())

    def _hindrances(self, agent: Record) -> str:
        """What kept it from learning, if anything did."""
        said = ""
        if self.has_goal and agent["goals"] == 0:
            said += " The goal was never reached."
        elif self.has_goal and agent["goals"] < min(20, agent["episodes"] / 100):
            said += f" The goal was reached only {counted(agent['goals'], 'time')}."
        elif self.has_goal and agent["last_goal"] < agent["steps"] / 2:
            said += " The goal was not reached in the second half of the run."
        if agent["rewards"] == 0:
            said += " No step paid anything, so there was nothing to learn from."
        if self.limit >= LONGEST and agent["cuts"]:
            said += f" {counted(agent['cuts'], 'episode')} had not ended after {self.limit:,} steps."
        return said


def make_budget(mdp: MDP, options: Mapping[str, Any], limit: int, default: tuple[int, int]) -> Budget:
    """`default` is episodes and steps. A count of episodes alone waits for only so many very long ones."""
    given = bool(options["episodes"] or options["steps"])
    episodes, steps = (options["episodes"] or NEVER, options["steps"] or NEVER) if given else default
    cuts = math.ceil(_LOST_STEPS / limit) if steps == NEVER and limit >= LONGEST else NEVER
    return Budget(episodes, steps, cuts, limit, given, bool((mdp.model.role == GOAL).any()))
