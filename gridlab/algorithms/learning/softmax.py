"""The softmax policy, π(a) ∝ exp θ(a) (Sutton & Barto, 13.1).

It is kept as odds and their total. Exponentials are slow, so an observation's odds are kept beside the θ that
they came from, and serve for as long as that is unchanged.
"""

import math
from typing import NamedTuple

import numpy as np

from gridlab.kernels.bellman import largest
from gridlab.kernels.jit import copy_into, inline
from gridlab.kernels.sampling import Random, index_at, uniform
from gridlab.mdp import Floats

_LARGEST_EXPONENT = 300


class Memos(NamedTuple):
    theta: Floats  # [page, action]
    odds: Floats  # [page, action]
    total: Floats  # [page]

    @classmethod
    def of(cls, pages: int, actions: int) -> "Memos":
        """Each for θ = 0."""
        return cls(np.zeros((pages, actions)), np.ones((pages, actions)), np.full(pages, float(actions)))


@inline
def fill_odds(theta: Floats, odds: Floats) -> float:
    """Each action's odds against the first, or if they might overflow the likeliest. Returns their total."""
    base, total = theta[0], 0.0
    for action in range(1, len(theta)):
        if theta[action] > base + _LARGEST_EXPONENT:
            base = largest(theta)
            break
    for action in range(len(theta)):
        odds[action] = 1.0 if theta[action] == base else math.exp(theta[action] - base)
        total += odds[action]
    return total


@inline
def odds_of(theta: Floats, memos: Memos, page: int) -> tuple[Floats, float]:
    """The odds for θ, and their total."""
    known, odds = memos.theta[page], memos.odds[page]
    for action in range(len(theta)):
        if theta[action] != known[action]:
            copy_into(known, theta)
            total = memos.total[page] = fill_odds(theta, odds)
            return odds, total
    return odds, memos.total[page]


@inline
def draw_by_odds(random: Random, odds: Floats, total: float) -> int:
    return index_at(uniform(random) * total, odds)


@inline
def softmax_score(odds: Floats, total: float, action: int, score: Floats) -> None:
    """∇ log π(action): 1 for that action's θ, less each action's chance."""
    for other in range(len(odds)):
        score[other] = (other == action) - odds[other] / total
