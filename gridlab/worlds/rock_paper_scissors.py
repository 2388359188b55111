"""Rock-paper-scissors, against an opponent who plays what would beat the agent's last throw."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from gridlab.mdp import ACTING, MDP, make_model
from gridlab.worlds.base import BaseWorld

THROWS = ("rock", "paper", "scissors")
"""Each throw beats the one before it."""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class RockPaperScissors(BaseWorld):
    """A game whose three cells are the agent's last throw, and look alike to a learner."""

    axis_labels: ClassVar[tuple[str, str]] = ("", "last throw: rock, paper, scissors")

    @property
    def shape(self) -> tuple[int, int]:
        return 1, len(THROWS)

    @property
    def actions(self) -> tuple[str, ...]:
        return THROWS

    def _build_mdp(self) -> MDP:
        throws = np.arange(3)
        opponent = throws[:, None] + 1
        model = make_model(
            successor=np.tile(throws, (3, 1)),
            table=throws,
            chance=np.tile(np.eye(3), (3, 1, 1)),
            action_reward=np.array([0.0, 1.0, -1.0])[(throws - opponent) % 3],
            outcome_reward=np.zeros((3, 3)),
            role=np.full(3, ACTING),
            gamma=self.rules.gamma,
        )
        return MDP(model, self.shape, THROWS, throws, self.rules.time_limit, np.zeros(3, np.int16))
