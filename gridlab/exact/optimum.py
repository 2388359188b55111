"""The optimal values, and a policy that earns them.

A large grid is solved by backups (relaxation.py). A small world, and any for which backups would be slow or
can't be trusted, is solved by policy iteration (improvement.py).
"""

from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gridlab.exact.chain import Chain
from gridlab.exact.graph import FAR, UNDERFLOW, Progress, outcome_chances, steps_to
from gridlab.exact.improvement import policy_iteration
from gridlab.exact.linear import is_small
from gridlab.exact.relaxation import Relaxed, guess, relax, toll
from gridlab.exact.values import LongRun, ValueFunction
from gridlab.exact.wavefront import fits
from gridlab.kernels.bellman import TIE, ActionSets, as_sets, as_table, best_sets, evenly
from gridlab.mdp import ACTING, GOAL, HOLE, MDP, VOID, Bools, Floats, States, frozen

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
            solved, choice = policy_iteration(mdp, _first_choice(mdp, progress, head.choice), progress)
            super().__init__(mdp, solved.values, solved.long_run)
            self.head = HeadStart(choice=choice)
        else:
            super().__init__(mdp, relaxed.values, _long_run(mdp, relaxed, progress))
            self.head = HeadStart(relaxed)

    def best(self, states: States) -> Bools:
        """[state, action]: whether the action is tied for best."""
        return as_table(self.mdp, self.best_sets(states))

    def best_sets(self, states: States, tolerance: float = TIE) -> ActionSets:
        best = super().best_sets(states, tolerance)
        if self.head.choice is not None and self.mdp.gamma == 1:  # it is best, whatever rounding says
            best |= (self.mdp.model.role[states] == ACTING) << self.head.choice[states]
        return best

    def _worthy(self, states: States) -> ActionSets:
        """The best actions, less any that falls short by enough to add up over an episode."""
        return self.best_sets(states, TIE * min(max(100 * (1 - self.mdp.gamma), 0.01), 1))

    def policy(self, states: States) -> Floats:
        """[state, action]: an even split of the best actions, except where that would dawdle or lose."""
        if "_policy" not in vars(self) and not self._may_lose:
            best = self._worthy(states)
            if not _flat(self.mdp, self.values, states, best).any():
                return evenly(self.mdp, best)
        return self._policy[states]

    @cached_property
    def _may_lose(self) -> bool:
        return self.mdp.gamma > _PATIENT and (self.head.relaxed is None or toll(self.mdp) <= 0)

    @cached_property
    def _policy(self) -> Floats:
        mdp, values = self.mdp, self.values
        policy = evenly(mdp, _onward(mdp, values, self._worthy(np.arange(mdp.states))))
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
        sure: Floats = np.eye(len(self.mdp.actions))[choice]
        return sure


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


def _first_choice(mdp: MDP, progress: Progress, earlier: States | None) -> States:
    """A good guess. Policy iteration looks only one step ahead, so in a large grid backups look further."""
    if is_small(mdp) or not fits(mdp):
        return _greedy(mdp, np.zeros(mdp.states))
    if earlier is not None and len(earlier) == mdp.states and earlier.max() < len(mdp.actions):
        choice = earlier
    else:
        hasty = replace(mdp, model=mdp.model._replace(gamma=min(mdp.gamma, 0.99)))
        choice = _greedy(hasty, guess(hasty, progress)[0])
    for _ in range(_GUESSES):
        earned = Chain(mdp, np.eye(len(mdp.actions))[choice], mdp.gamma, progress).values
        values, settled = guess(mdp, progress, earned)
        if np.allclose(values, earned, rtol=1e-9, atol=0):
            break
        choice = np.where(np.isfinite(earned), _greedy(mdp, values), choice)
        if settled:
            break
    return choice


def _greedy(mdp: MDP, values: Floats) -> States:
    best = _onward(mdp, values, best_sets(mdp, values, np.arange(mdp.states)))
    choice: States = as_table(mdp, best).argmax(axis=1)
    return choice


def _flat(mdp: MDP, values: Floats, states: States, best: ActionSets) -> Bools:
    """Where the values give no direction: several actions tie, and one of them changes nothing."""
    model = mdp.model
    flat: Bools = (np.bitwise_count(best) > 1) & (model.role[states] == ACTING)
    tied = states[flat]
    ahead = values[model.successor.take(tied, axis=0)]
    differs = ~np.isclose(ahead, values[tied, None], rtol=100 * TIE, atol=UNDERFLOW) & (mdp.gamma > 0)
    changing, tables = np.zeros(len(tied), np.int32), model.table[tied]
    for outcome, chance in enumerate(model.chance.transpose(2, 0, 1)):
        changing |= as_sets(chance > 0)[tables] * differs[:, outcome]
    flat[flat] = best[flat] & ~changing != 0
    return flat


def _onward(mdp: MDP, values: Floats, sets: ActionSets) -> ActionSets:
    """The best actions, narrowed where values are flat to those that lead most directly to a goal."""
    model = mdp.model
    flat = _flat(mdp, values, np.arange(mdp.states), sets)
    if not flat.any():
        return sets
    best = as_table(mdp, sets)
    possible = outcome_chances(mdp, best) > 0
    steps = steps_to(mdp, possible, model.role == GOAL)
    # With no goal in reach, any end will do, unless ending is worth nothing.
    lost = steps == FAR
    if (flat & lost & (values != 0)).any():
        steps[lost] = (steps_to(mdp, possible, model.role == HOLE) + mdp.states).clip(max=FAR)[lost]
    states = np.flatnonzero(flat & (steps < FAR))
    rise = (steps[model.successor[states]] - steps[states, None]).clip(-1, mdp.states)
    drift = np.empty((len(mdp.actions), len(states)))
    for action in range(len(mdp.actions)):
        chance = model.chance[:, action].take(model.table[states], axis=0)
        helps = best[states, action] & (np.einsum("so,so->s", chance, rise < 0) > 0)
        drift[action] = np.where(helps, np.einsum("so,so->s", chance, rise), np.inf)
    narrowed = sets.copy()
    narrowed[states] = as_sets((drift <= drift.min(axis=0) + TIE).T)
    return narrowed
