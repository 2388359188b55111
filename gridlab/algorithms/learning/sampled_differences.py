"""Finite differences with J estimated from episodes, as in lecture 7 of David Silver's course.

The episodes with and without the nudge are paired, and a pair has the same random numbers. So it differs only
where the nudge changes an action, and not by luck.
"""

import numpy as np
from numpy.typing import NDArray

from gridlab.algorithms.learning.actor import Actor
from gridlab.algorithms.learning.environment import UNDER_WAY, Env, episode_over, running
from gridlab.algorithms.learning.nudges import fresh_stream, nudged_episode
from gridlab.algorithms.learning.parameter_turns import TurnTaker, follow_slope, whose_turn
from gridlab.algorithms.protocol import Pseudocode, RunConfig
from gridlab.errors import InputError
from gridlab.kernels.jit import kernel
from gridlab.mdp import States
from gridlab.numerals import counted, number

_ROLLOUTS = np.dtype([("plain", "f8"), ("nudged", "f8"), ("luck", "u8")])
"""The sums of this turn's returns, and the random state at which the latest pair began."""


@kernel
def sampled_differences(
    env: Env, actor: Actor, turns: States, epsilon: float, N: int, rollouts: NDArray[np.void]
) -> None:
    agent, sums = env.agent[0], rollouts[0]
    while running(env):
        row, k, _ = turn = whose_turn(turns, agent["episodes"] // (2 * N))
        nudging = agent["episodes"] % 2 == 1
        if episode_over(env):
            sums["luck"] = env.random[0] = sums["luck"] if nudging else fresh_stream(env.random)
        nudged_episode(env, actor, row, k, epsilon if nudging else 0.0)
        if episode_over(env):
            sums["plain"] += 0.0 if nudging else agent["episode_return"]
            sums["nudged"] += agent["episode_return"] if nudging else 0.0
            if agent["episodes"] % (2 * N) == 0:
                follow_slope(env, actor, turn, sums["plain"] / N, sums["nudged"] / N, epsilon)
                sums["plain"] = sums["nudged"] = 0.0


class SampledDifferences(TurnTaker):
    def __init__(self, config: RunConfig) -> None:
        if (objective := config.options["objective"]) != "start-value":
            raise InputError(
                f"rollouts estimate the start value; for the objective {objective}, leave them unset"
            )
        super().__init__(config)
        self.N: int = self.options["rollouts"]
        self.rollouts = np.zeros(1, _ROLLOUTS)
        self.measured = f"the mean return of {counted(self.N, 'episode')}"
        self.actor = self.actor._replace(alpha=self.actor.alpha._replace(period=2 * self.N))

    def learn(self, env: Env) -> None:
        sampled_differences(env, self.actor, self.turns, self.perturbation, self.N, self.rollouts)

    @property
    def episodes_per_update(self) -> int:
        return 2 * self.N

    @property
    def pseudocode(self) -> Pseudocode:
        agent, episodes = self.agent, counted(self.N, "episode")
        lines = (
            "θ ← the first policy",
            "for each parameter k in turn, again and again:",
            f"  play {episodes} with θₖ, and {self.N:,} with θₖ + ε",
            "  J ← the mean return of each set",
            f"  {self.equation}",
        )
        moved = agent["outcome"] != UNDER_WAY and agent["episodes"] % (2 * self.N) == 0
        paired = (
            f"ε = {number(self.perturbation)}. The sets take turns, and each pair has the same random numbers"
        )
        remarks = paired, *self.actor_lines(), *self.cut_lines(), *self.feature_lines()
        return Pseudocode(lines, 0 if agent["steps"] == 0 else 4 if moved else 2, remarks)
