"""Solves a large grid by backups alone, where their last changes bound the error that is left.

If no backup would change a value by more than a share δ of it, the value is wrong by about δ times the number
of steps that matter to it. The discount bounds that number, and so does a toll on every step.

Values start low, at what it is worth never to arrive. Each cell then waits for good news from the goal, where
from high values all would count down together. After an edit they start from the answer before it.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gridlab.exact.graph import FAR, Progress, outcome_chances, steps_to
from gridlab.exact.wavefront import Wavefront, fits
from gridlab.mdp import EXIT, MDP, Bools, Floats, States, make_model

_LONGEST = 1e7  # steps that can matter, for six digits to be right
_BUDGET = 4000  # backups for each cell, which is about what policy iteration would cost


class Relaxed(NamedTuple):
    values: Floats
    live: Bools
    effort: int
    """The backups that it takes from scratch."""
    trapped: States = np.zeros(0, np.int64)
    """Where the value is −∞."""


def relax(
    mdp: MDP, progress: Progress, earlier: Relaxed | None = None, budget: int = _BUDGET
) -> Relaxed | None:
    """The optimal values; None if this method can't vouch for them, or needs more than its budget."""
    if not fits(mdp):
        return None
    live = mdp.model.role <= EXIT
    if (1 - mdp.gamma) * _LONGEST >= 9:
        return _settled(mdp, live, _never_arriving(mdp, live), progress, earlier, budget)

    if (cost := toll(mdp)) <= 0:
        return None
    possible = mdp.model.chance.any(axis=1).take(mdp.model.table, axis=0) & live[:, None]
    steps = steps_to(mdp, possible, ~live)
    trapped = steps == FAR
    if (trapped[mdp.model.successor] & possible)[~trapped].any():
        return None
    if mdp.gamma < 1:
        low = _never_arriving(mdp, live)
    else:
        live, low = live & ~trapped, -10 * cost * steps[~trapped].max(initial=0)
    found = _settled(mdp, live, low, progress, earlier, budget)
    if found is None or np.abs(found.values[~trapped]).max(initial=0) > cost * _LONGEST:
        return None
    if mdp.gamma < 1:
        return found
    found.values[trapped] = -np.inf
    return found._replace(trapped=np.flatnonzero(trapped))


def relax_policy(mdp: MDP, policy: Floats, progress: Progress) -> Relaxed | None:
    """A policy's values, as the optimum of the MDP whose only action is to follow it."""
    if not fits(mdp):
        return None
    model, used = mdp.model, policy > 0
    kinds = model.table.astype(np.int64) << 4 | used @ (1 << np.arange(len(mdp.actions)))
    examples = np.zeros(kinds.max() + 1, np.int64)
    examples[kinds[mdp.live]] = mdp.live
    if not ((policy[examples[kinds]] == policy).all(axis=1) | (model.role > EXIT)).all():
        kinds = examples = np.arange(mdp.states)  # no even split, so each state needs its own table
    tables = model.table[examples]
    shares = np.where((model.role[examples] <= EXIT)[:, None], policy[examples], 0.0)
    chance = outcome_chances(mdp, policy)[examples, None]
    paid = (shares * model.action_reward[tables]).sum(axis=1, keepdims=True)
    follows = make_model(
        model.successor, kinds, chance, paid, model.outcome_reward[tables], model.role, mdp.gamma
    )
    return relax(replace(mdp, model=follows, actions=("follow",)), progress, budget=_BUDGET // 10)


def toll(mdp: MDP) -> float:
    """The least that a step costs, unless it ends the episode."""
    model = mdp.model
    goes_on = (model.role <= EXIT)[model.successor]
    rewards = model.outcome_reward + model.action_reward.max(axis=1, keepdims=True)
    return -float(
        rewards.take(model.table, axis=0).max(where=goes_on, initial=-np.finfo(float).max / _LONGEST**3)
    )


def _never_arriving(mdp: MDP, live: Bools) -> float:
    """A value that is too low, or else 0 if most cells have a free step."""
    best = mdp.model.reward.max(axis=1)
    if best.min() >= 0:
        return 0.0
    sample = slice(None, None, 1 + mdp.states // 10_000)
    rewards = best[mdp.model.table[sample][live[sample]]]
    return 0.0 if 2 * np.count_nonzero(rewards >= 0) >= len(rewards) else rewards.min() / (1 - mdp.gamma)


def _settled(
    mdp: MDP, live: Bools, low: float, progress: Progress, earlier: Relaxed | None, budget: int
) -> Relaxed | None:
    tolerance = 1e-12 if mdp.gamma <= 0.999 else 1e-14
    if earlier is not None and len(earlier.live) == len(live):
        values, edited = earlier.values.copy(), np.flatnonzero(live != earlier.live)
        values[edited] = low * live[edited]
        values[earlier.trapped] = low * live[earlier.trapped]
        wavefront = Wavefront(mdp, live, values, tolerance)
        # When a rule changes, every value is a little wrong, and mending that is no quicker than starting anew.
        if wavefront.survey() < mdp.states // 20 and wavefront.settle(earlier.effort, progress):
            return Relaxed(values, live, earlier.effort)
    values = np.where(live, low, 0.0)
    wavefront = Wavefront(mdp, live, values, tolerance)
    for from_ends in (True, False):
        if wavefront.survey(from_ends) and not wavefront.settle(budget * mdp.states, progress):
            return None
    return Relaxed(values, live, wavefront.backups)
