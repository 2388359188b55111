"""The optimal values, and a policy that earns them.

A large world is solved by backups (relaxation.py). A small world, and any for which backups would be slow or
can't be trusted, is solved by policy iteration (improvement.py).
"""

from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gridlab.exact.ceiling import finish, has_costs
from gridlab.exact.chain import Chain
from gridlab.exact.graph import FAR, UNDERFLOW, Progress, steps_to
from gridlab.exact.improvement import policy_iteration
from gridlab.exact.linear import is_small
from gridlab.exact.relaxation import FINE_GUESS, Relaxed, guess, relax, toll
from gridlab.exact.values import LongRun, ValueFunction
from gridlab.exact.wavefront import fits
from gridlab.kernels.bellman import TIE, best_table, certain, evenly, row_counts
from gridlab.mdp import ACTING, END, GOAL, HOLE, MDP, VOID, Bools, Floats, States, frozen

_GUESSES = 12
_PATIENT = 0.9999  # above this γ, a policy can lose by dawdling between actions that tie


class HeadStart(NamedTuple):
    """What a solution leaves for the next one, after an edit."""

    relaxed: Relaxed | None = None
    choice: States | None = None


class Optimum(ValueFunction):
    def __init__(self, mdp: MDP, progress: Progress, head: HeadStart) -> None:
        self._progress = progress
        relaxed = None if is_small(mdp) else relax(mdp, progress, head.relaxed)
        if relaxed is None:
            solved, choice = _by_policies(mdp, progress, head.choice)
            super().__init__(mdp, solved.values, solved.long_run)
            self.head = HeadStart(choice=choice)
        else:
            super().__init__(mdp, relaxed.values, _long_run(mdp, relaxed, progress))
            self.head = HeadStart(relaxed)

    def best(self, states: States, tolerance: float = TIE) -> Bools:
        best = super().best(states, tolerance)
        if self.head.choice is not None and self.mdp.gamma == 1:  # it is best, whatever rounding says
            best[np.arange(len(states)), self.head.choice[states]] |= self.mdp.model.role[states] == ACTING
        return best

    def _worthy(self, states: States) -> Bools:
        """The best actions, less any that falls short by enough to add up over an episode."""
        return self.best(states, TIE * min(max(100 * (1 - self.mdp.gamma), 0.01), 1))

    def policy(self, states: States) -> Floats:
        """[state, action]: an even split of the best actions, except where that would dawdle or lose."""
        if "_policy" not in vars(self) and not self._may_lose:
            best = self._worthy(states)
            if not _flat(self.mdp, self.values, states, best).any():
                return evenly(best)
        return self._policy[states]

    @cached_property
    def _may_lose(self) -> bool:
        return self.mdp.gamma > _PATIENT and (self.head.relaxed is None or toll(self.mdp) <= 0)

    @cached_property
    def _policy(self) -> Floats:
        mdp, values = self.mdp, self.values
        policy = evenly(_onward(mdp, values, self._worthy(np.arange(mdp.states))))
        if not self._may_lose:
            return policy
        sure, doubted = None, np.zeros(mdp.states, np.bool_)
        for _ in range(4):
            earned = Chain(mdp, policy, mdp.gamma, self._progress).values
            short = ~np.isclose(earned, values, rtol=1e-8, atol=UNDERFLOW)
            if not short.any():
                return policy
            sure = self._sure_policy(policy) if sure is None else sure
            doubted |= short
            policy[doubted] = sure[doubted]
        return self._sure_policy(policy)

    def _sure_policy(self, near: Floats) -> Floats:
        if (choice := self.head.choice) is None:
            choice = policy_iteration(self.mdp, near.argmax(axis=1), self._progress)[1]
        return certain(choice, len(self.mdp.actions))


def _long_run(mdp: MDP, relaxed: Relaxed, progress: Progress) -> LongRun | None:
    """Backups leave out the cells that are walled in for ever. Among those, some steps may cost less."""
    trapped, model = relaxed.trapped, mdp.model
    if not len(trapped):
        return None
    gain, bias = np.zeros(mdp.states), np.nan_to_num(relaxed.values, neginf=0)
    rewards = model.reward[model.table[trapped]]
    if np.allclose(rewards, rewards[0, 0], rtol=TIE, atol=0):
        gain[trapped] = rewards[0, 0]
    else:
        role = np.where(np.isinf(relaxed.values), model.role, VOID)
        inside = replace(mdp, model=model._replace(role=frozen(role, np.uint8)))
        solved = policy_iteration(inside, np.zeros(mdp.states, np.int64), progress)[0].long_run
        assert solved
        gain[trapped], bias[trapped] = solved.gain[trapped], solved.bias[trapped]
    return LongRun(gain, bias)


def _by_policies(mdp: MDP, progress: Progress, earlier: States | None) -> tuple[ValueFunction, States]:
    """Policy iteration looks only one step ahead, so in a large grid backups first look further."""
    if is_small(mdp) or not fits(mdp):
        return policy_iteration(mdp, _greedy(mdp, np.zeros(mdp.states)), progress)
    if earlier is not None and len(earlier) == mdp.states and earlier.max() < len(mdp.actions):
        choice = earlier
    else:
        nearly_one = 1 - (1e-5 if has_costs(mdp) else 1e-8)  # with costs, a closer one misleads
        gamma = nearly_one if mdp.gamma == 1 else min(mdp.gamma, 0.99)
        hasty = replace(mdp, model=mdp.model._replace(gamma=gamma))
        choice = _greedy(hasty, guess(hasty, progress)[0])
    for _ in range(_GUESSES):
        earned = Chain(mdp, certain(choice, len(mdp.actions)), mdp.gamma, progress).values
        if finished := finish(mdp, choice, earned, progress):
            return finished
        values, settled = guess(mdp, progress, earned)
        if np.allclose(values, earned, rtol=FINE_GUESS, atol=0):
            break
        choice = np.where(np.isfinite(earned), _greedy(mdp, values, FINE_GUESS), choice)
        if settled:
            break
    return policy_iteration(mdp, choice, progress)


def _greedy(mdp: MDP, values: Floats, tolerance: float = TIE) -> States:
    best = _onward(mdp, values, best_table(mdp, values, np.arange(mdp.states), tolerance))
    choice: States = best.argmax(axis=1)
    return choice


def _flat(mdp: MDP, values: Floats, states: States, best: Bools) -> Bools:
    """Where the values give no direction: several actions tie, and one of them changes nothing."""
    flat: Bools = (row_counts(best) > 1) & (mdp.model.role[states] == ACTING)
    tied = states[flat]
    part = mdp.model.only(tied)
    same = np.isclose(values[part.successor], part.at_source(values[tied]), rtol=100 * TIE, atol=UNDERFLOW)
    idle = part.action_means(~same & (mdp.gamma > 0)) == 0
    flat[flat] = row_counts(best.compress(flat, axis=0) & idle) > 0
    return flat


def _onward(mdp: MDP, values: Floats, best: Bools) -> Bools:
    """The best actions, narrowed where values are flat to those that lead most directly to a goal."""
    model = mdp.model
    flat = _flat(mdp, values, np.arange(mdp.states), best)
    if not flat.any():
        return best
    possible = model.move_chances(best) > 0
    steps = steps_to(mdp, possible, np.isin(model.role, (GOAL, END)))
    # With no goal in reach, any end will do, unless ending is worth nothing.
    lost = steps == FAR
    if (flat & lost & (values != 0)).any():
        steps[lost] = (steps_to(mdp, possible, model.role == HOLE) + mdp.states).clip(max=FAR)[lost]
    states = np.flatnonzero(flat & (steps < FAR))
    part = model.only(states)
    rise = (steps[part.successor] - part.at_source(steps[states])).clip(-1, mdp.states)
    helps = best[states].T & (part.action_means(rise < 0).T > 0)
    drift = np.where(helps, part.action_means(rise).T, np.inf)
    narrowed = best.copy()
    narrowed[states] = (drift <= drift.min(axis=0) + TIE).T
    return narrowed
