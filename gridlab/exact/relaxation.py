"""Solves a large world by backups alone, where their last changes bound the error that is left.

If no backup would change a value by more than a share δ of it, the value is wrong by about δ times the number
of steps that matter to it. The discount bounds that number, and so does a toll on every step.

Values start low, at what it is worth never to arrive. Each cell then waits for good news from the goal, where
from high values all would count down together. After an edit they start from the answer before it.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridlab.exact.graph import FAR, UNDERFLOW, Progress, steps_to
from gridlab.exact.sweeping import swept
from gridlab.exact.wavefront import Wavefront, fits
from gridlab.kernels.bellman import evenly, row_counts
from gridlab.mdp import EXIT, MDP, Bools, Floats, States
from gridlab.models import SparseModel, dense_model

_LONGEST = 1e7  # steps that can matter, for six digits to be right
_BUDGET = 3000  # backups for each cell, after which policy iteration is the better bet
_TRIAL = 600  # backups for each cell
FINE_GUESS = 1e-14
"""The share of its size to which a guess refines a value. What it leaves takes exact evaluations to find."""


class Relaxed(NamedTuple):
    values: Floats
    live: Bools
    stride: float
    effort: int
    """The backups that it takes from scratch."""
    trapped: States = np.zeros(0, np.int64)
    """Where the value is −∞."""


def relax(
    mdp: MDP, progress: Progress, earlier: Relaxed | None = None, budget: int = _BUDGET
) -> Relaxed | None:
    """The optimal values; None if this method can't vouch for them, or needs more than its budget."""
    live, discounted = mdp.model.role <= EXIT, (1 - mdp.gamma) * _LONGEST >= 9
    if isinstance(mdp.model, SparseModel) and discounted:
        values = swept(mdp.model, _tolerance(mdp), budget, progress)
        return None if values is None else Relaxed(values, live, 1.0, 0)
    if not fits(mdp):
        return None
    if discounted:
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
    model, taken = mdp.model, policy > 0
    # States that split evenly between the same actions share a table. Any other needs its own.
    own = np.flatnonzero((row_counts(policy != evenly(taken)) > 0) & (model.role <= EXIT))
    kinds = model.table.astype(np.int64) << 4
    for action, column in enumerate(taken.T):
        kinds |= column.view(np.uint8) << action
    kinds[own] = kinds.max() + 1 + np.arange(len(own))
    examples = np.zeros(kinds.max() + 1, np.int64)
    examples[kinds[mdp.live]] = mdp.live
    tables = model.table[examples]
    shares = np.where((model.role[examples] <= EXIT)[:, None], policy[examples], 0.0)
    chance = model.only(examples).move_chances(policy[examples])[:, None]
    paid = (shares * model.action_reward[tables]).sum(axis=1, keepdims=True)
    follows = dense_model(
        model.successor, kinds, chance, paid, model.outcome_reward[tables], model.role, mdp.gamma
    )
    return relax(replace(mdp, model=follows, actions=("follow",)), progress, budget=_BUDGET // 3)


def guess(mdp: MDP, progress: Progress, values: Floats | None = None) -> tuple[Floats, bool]:
    """Rough optimal values, quickly, and whether they settled. With γ = 1 it needs a policy's `values`."""
    live = mdp.model.role <= EXIT
    if values is None:
        values = np.where(live, _never_arriving(mdp, live), 0.0)
        wavefront = Wavefront(mdp, live, values, min(1e-7, (1 - mdp.gamma) / 100))
        return values, _from_scratch(wavefront, _BUDGET // 4 * mdp.states, progress)
    live, values = live & np.isfinite(values), np.nan_to_num(values, posinf=1e200, neginf=-1e200)
    wavefront = Wavefront(mdp, live, values, FINE_GUESS)
    backups = 50 if mdp.gamma == 1 else 150  # for each cell; with no discount, more seldom save an evaluation
    return values, not wavefront.survey() or wavefront.settle(backups * mdp.states, progress)


def toll(mdp: MDP) -> float:
    """The least that a step costs, unless it ends the episode."""
    model = mdp.model
    goes_on = (model.role <= EXIT)[model.successor]
    rewards = model.move_rewards()
    if model.action_reward.any():
        rewards = rewards + model.at_source(model.action_reward.max(axis=1)[model.table])
    return -float(rewards.max(where=goes_on, initial=-1e200))


def _tolerance(mdp: MDP) -> float:
    return min(max(1e-10 * (1 - mdp.gamma), 1e-14), 1e-12)


def _never_arriving(mdp: MDP, live: Bools) -> float:
    """A value that is too low, or else 0 if most cells have a free step."""
    best = mdp.model.reward.max(axis=1)
    if best.min() >= 0:
        return 0.0
    rewards = best[_sample(mdp, live)]
    return 0.0 if 2 * np.count_nonzero(rewards >= 0) >= len(rewards) else rewards.min() / (1 - mdp.gamma)


def _settled(
    mdp: MDP, live: Bools, low: float, progress: Progress, earlier: Relaxed | None, budget: int
) -> Relaxed | None:
    tolerance = _tolerance(mdp)
    if earlier is not None and len(earlier.live) == len(live):
        values, edited = earlier.values.copy(), np.flatnonzero(live != earlier.live)
        values[edited] = low * live[edited]
        values[earlier.trapped] = low * live[earlier.trapped]
        wavefront = Wavefront(mdp, live, values, tolerance, earlier.stride)
        # A new rule makes every value a little wrong, which is no quicker to mend than to start anew.
        if wavefront.survey() < mdp.states // 20 and wavefront.settle(earlier.effort, progress, grace=0.25):
            return earlier._replace(values=_flushed(values, low), live=live, trapped=edited[:0])

    attempts = [(1.0, budget)]
    # On ice the agent wanders, and overshooting halves the work. It is not sure to settle, so it is on trial.
    surest = mdp.model.chance.max(axis=(1, 2))[_sample(mdp, live)]
    if np.count_nonzero(surest < 0.45) > 0.99 * len(surest):
        attempts.insert(0, (1.3 if len(mdp.actions) > 1 else 1.5, _TRIAL))
    for stride, backups in attempts:
        values = np.where(live, low, 0.0)
        wavefront = Wavefront(mdp, live, values, tolerance, stride)
        if _from_scratch(wavefront, backups * mdp.states, progress):
            return Relaxed(_flushed(values, low), live, stride, wavefront.backups)
    return None


def _flushed(values: Floats, low: float) -> Floats:
    if low == 0:  # where steps cost, no value is tiny
        values[(values < UNDERFLOW) & (values > -UNDERFLOW)] = 0
    return values


def _sample(mdp: MDP, live: Bools) -> NDArray[np.uint32]:
    """The tables of some thousands of live states."""
    some = slice(None, None, 1 + mdp.states // 10_000)
    return mdp.model.table[some][live[some]]


def _from_scratch(wavefront: Wavefront, budget: int, progress: Progress) -> bool:
    """First the good news from the ends, and then whatever that did not reach."""
    return all(not wavefront.survey(first) or wavefront.settle(budget, progress) for first in (True, False))
