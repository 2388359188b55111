"""Real-time dynamic programming: the state that an agent stands on comes next (Sutton & Barto, 8.7)."""

from typing import Any, NamedTuple

import numpy as np
from numba import types
from numpy.typing import NDArray

from gridlab.algorithms.planning.stopping import StopRule, is_settled
from gridlab.algorithms.protocol import record
from gridlab.kernels.bellman import TIE, Lookahead, Places, Sizes, mark_best
from gridlab.kernels.jit import compiled_as, method, unsigned
from gridlab.kernels.moves import draw_start, draw_step, outcomes_of
from gridlab.kernels.sampling import Random, draw, seeded
from gridlab.mdp import EXIT, MDP, Bools, Floats, Model, States, frozen
from gridlab.models import Guide

_TRAIL = 32
_NOWHERE = -1
_WALK = record("agent steps episodes last_episode")


class Trajectories(NamedTuple):
    random: Random
    guide: Guide
    starts: States
    start_chances: Floats
    longest: int  # the steps after which an episode starts afresh
    walk: NDArray[np.void]  # [1]
    trail: States  # a ring of the latest states
    sizes: Sizes
    # Room to work in
    chances: Floats  # [action]
    best: Bools  # [action]
    reached: Bools  # [state]
    waiting: Places

    @classmethod
    def of(cls, mdp: MDP, seed: int) -> "Trajectories":
        walk = np.zeros(1, _WALK)
        walk["agent"] = _NOWHERE
        return cls(
            seeded(seed),
            mdp.guide,
            frozen(mdp.starts),
            mdp.start_chances,
            longest=max(100, 4 * len(mdp.live)),
            walk=walk,
            trail=np.zeros(_TRAIL, np.int64),
            sizes=mdp.sizes,
            chances=np.zeros(len(mdp.actions)),
            best=np.zeros(len(mdp.actions), np.bool_),
            reached=np.zeros(mdp.states, np.bool_),
            waiting=np.zeros(mdp.states, np.uint32),
        )

    @property
    def episodes(self) -> int:
        return int(self.walk[0]["episodes"])

    @property
    def between_episodes(self) -> bool:
        return bool(self.walk[0]["agent"] == _NOWHERE)

    def pause_every(self, episodes: int | None) -> None:
        """Have the kernel pause at the next multiple of so many episodes."""
        self.walk["last_episode"] = (self.episodes // episodes + 1) * episodes if episodes else -1

    def latest_states(self) -> States:
        """The latest states of this trajectory, oldest first."""
        steps = int(self.walk[0]["steps"])
        return self.trail[np.arange(max(0, steps - _TRAIL), steps) % _TRAIL]

    @method
    def choose_state(self, model: Model, policy: Floats | None, V: Floats, states: Places, place: int) -> int:
        walk = self.walk[0]
        if walk["agent"] == _NOWHERE:
            walk["agent"], walk["steps"] = draw_start(self.random, self.starts, self.start_chances), 0
        return unsigned(walk["agent"])

    @method
    def follow_backup(self, model: Model, policy: Floats | None, V: Floats, s: int, change: float) -> bool:
        """Take one step of the episode."""
        walk, action = self.walk[0], draw(self.random, _chances(self, model, policy, V, s))
        walk["agent"] = draw_step(self.random, model, self.guide, s, action)[0]
        self.trail[walk["steps"] % _TRAIL] = s
        walk["steps"] += 1
        if model.role[walk["agent"]] > EXIT or walk["steps"] >= self.longest:
            walk["agent"] = _NOWHERE
            walk["episodes"] += 1
        return bool(walk["episodes"] != walk["last_episode"])

    @method
    def has_settled(
        self, ahead: Lookahead, policy: Floats | None, V: Floats, states: Places, rule: StopRule
    ) -> bool:
        """Whether every state that the policy can reach has settled, by a depth-first search."""
        model, reached, waiting, count = ahead.model, self.reached, self.waiting, 0
        reached[:] = False
        for start in self.starts:
            reached[start], waiting[count], count = True, start, count + 1
        while count:
            count -= 1
            if not is_settled(rule, ahead, policy, V, waiting[count]):
                return False
            s = unsigned(waiting[count])
            chances = _chances(self, model, policy, V, s)
            for action in range(len(chances)):
                successors, likelihoods, _ = outcomes_of(model, s, action)
                for outcome in range(len(successors) if chances[action] > 0 else 0):
                    successor = successors[outcome]
                    if likelihoods[outcome] > 0 and not reached[successor] and model.role[successor] <= EXIT:
                        reached[successor], waiting[count], count = True, successor, count + 1
        return True


def _by_policy(order: Trajectories, model: Model, policy: Any, V: Floats, s: int) -> Floats:
    chances: Floats = policy[s]
    return chances


def _greedily(order: Trajectories, model: Model, policy: None, V: Floats, s: int) -> Floats:
    chances, count = order.chances, 0
    mark_best(model, order.sizes, V, s, TIE, chances, order.best)
    for tied in order.best:
        count += tied
    for action in range(len(chances)):
        chances[action] = order.best[action] / count
    return chances


@compiled_as(lambda order, model, policy, V, s: _greedily if policy == types.none else _by_policy)
def _chances(order: Trajectories, model: Model, policy: Floats | None, V: Floats, s: int) -> Floats:
    """[action]: the policy's chances, or an even split between the best actions."""
    return _greedily(order, model, None, V, s) if policy is None else _by_policy(order, model, policy, V, s)
