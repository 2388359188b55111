"""A short cut for grids in which most states already have the highest value that any can have.

On a large slippery lake at γ = 1, nearly every cell reaches the goal all but surely. Those cells have nothing
left to gain, so the last rounds of policy iteration need only the few others.
"""

from dataclasses import replace

import numpy as np

from gridlab.exact.chain import Chain
from gridlab.exact.graph import UNDERFLOW, Progress
from gridlab.exact.improvement import at_ceiling, ceiling_of, policy_iteration
from gridlab.exact.values import ValueFunction
from gridlab.kernels.bellman import certain
from gridlab.mdp import END, MDP, Floats, States
from gridlab.models import DenseModel, dense_model

_FEW = 0.25  # of the live states
_AGREEMENT = 1e-12


def finish(
    mdp: MDP, choice: States, earned: Floats, progress: Progress
) -> tuple[ValueFunction, States] | None:
    """The optimum, from a choice and its values; None if too many of those are below the ceiling."""
    if has_costs(mdp) or np.isinf(earned).any():  # costs that cancel a gain would magnify what it lacks
        return None
    rest = mdp.live[~at_ceiling(earned, ceiling_of(mdp))[mdp.live]]
    if len(rest) > _FEW * len(mdp.live):
        return None
    if not len(rest):
        return ValueFunction(mdp, earned), choice
    best, actions = policy_iteration(_restricted(mdp, rest, earned), np.append(choice[rest], 0), progress)
    if (actions[:-1] != choice[rest]).any():
        choice = choice.copy()
        choice[rest] = actions[:-1]
        earned = Chain(mdp, certain(choice, len(mdp.actions)), mdp.gamma, progress).values
    # Rounding could join the two parts in a loop that never ends, so the whole must earn what the part did.
    if (earned[rest] >= best.values[:-1] * (1 - _AGREEMENT) - UNDERFLOW).all():
        return ValueFunction(mdp, earned), choice
    return None


def has_costs(mdp: MDP) -> bool:
    return bool(min(mdp.model.action_reward.min(), mdp.model.outcome_reward.min()) < 0)


def _restricted(mdp: MDP, states: States, values: Floats) -> MDP:
    """These states and one end. A move to any other state leads to the end, and pays that state's value."""
    part, end = mdp.model.only(states), len(states)
    assert isinstance(part, DenseModel)
    place = np.full(mdp.states, end)
    place[states] = np.arange(end)
    successor = place[part.successor]
    model = dense_model(
        np.pad(successor, ((0, 1), (0, 0)), constant_values=end),
        np.append(np.arange(end), 0),
        part.chance[part.table],
        part.action_reward[part.table],
        part.move_rewards() + mdp.gamma * values[part.successor] * (successor == end),
        np.append(part.role, END),
        mdp.gamma,
        np.isfinite(part.reward[part.table]),
    )
    return replace(mdp, model=model, shape=(1, end + 1))
