"""The orders that pick one state at a time (Sutton & Barto, 4.5, 8.4 and 8.7).

A `policy` here is [state, action], or None where backups take the best action.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridlab.algorithms.planning.stopping import StopRule, negligible
from gridlab.algorithms.protocol import record
from gridlab.kernels.bellman import TIE, Lookahead, Sizes, action_value, action_values, backed_up, mark_best
from gridlab.kernels.jit import copy_into, inline, unsigned
from gridlab.kernels.moves import draw_start, draw_step, moves_from, outcomes_of
from gridlab.kernels.sampling import Random, draw, seeded, uniform
from gridlab.mdp import EXIT, MDP, Bools, Floats, Model, States, frozen

Places = NDArray[np.uint32]

RANDOM, PRIORITIZED, TRAJECTORY = range(3)
ASYNCHRONOUS = {"random": RANDOM, "prioritized": PRIORITIZED, "trajectory": TRAJECTORY}
FAIR_AFTER = 100
"""The prioritized sweeps after which, at γ = 1, every other goes row by row: see `pick`."""

_TRAIL = 32
_NOWHERE = -1
_ONE = unsigned(1)
_WALK = record("agent steps episodes last_episode sweeps")


class Picker(NamedTuple):
    """An asynchronous order's state. The arrays of the other orders are empty."""

    order: int
    random: Random
    picked: Places  # [1]
    walk: NDArray[np.void]  # [1]
    # For the inspector
    visits: States
    previous: Floats  # [state]: its value before its latest backup
    read: Floats  # for each of its moves, the value which that backup read
    fresh: Bools  # [state]: whether that backup followed the present policy
    # Prioritized
    q: Floats  # [state, action], kept up to date
    priorities: Floats  # a binary tree, each of whose nodes holds the larger of its children
    first: States  # [state]: where its run of `incoming` begins
    incoming: States  # moves, as places in `model.successor.flat`
    # Trajectory
    starts: States
    start_chances: Floats
    trail: States  # a ring of the latest states
    chances: Floats  # [action]
    best: Bools  # [action]
    sizes: Sizes
    reached: Bools
    waiting: States

    @classmethod
    def of(cls, mdp: MDP, order: int, seed: int) -> "Picker":
        states = mdp.states
        queued, walked = (states if order == each else 0 for each in (PRIORITIZED, TRAJECTORY))
        successors = mdp.model.successor[: None if queued else 0].ravel()
        walk = np.zeros(1, _WALK)
        walk["agent"] = _NOWHERE
        return cls(
            order,
            seeded(seed),
            np.zeros(1, np.uint32),
            walk,
            visits=np.zeros(states, np.int64),
            previous=np.zeros(states),
            read=np.zeros(mdp.model.successor.shape),
            fresh=np.zeros(states, np.bool_),
            q=np.zeros((queued, len(mdp.actions))),
            priorities=np.zeros(2 << queued.bit_length()),
            first=frozen(np.append(0, np.bincount(successors, minlength=queued).cumsum())),
            incoming=frozen(np.argsort(successors, kind="stable")),
            starts=frozen(mdp.starts),
            start_chances=mdp.start_chances,
            trail=np.zeros(_TRAIL, np.int64),
            chances=np.zeros(len(mdp.actions)),
            best=np.zeros(len(mdp.actions), np.bool_),
            sizes=mdp.sizes,
            reached=np.zeros(walked, np.bool_),
            waiting=np.zeros(walked, np.int64),
        )

    @property
    def episodes(self) -> int:
        return int(self.walk[0]["episodes"])

    @property
    def between_episodes(self) -> bool:
        return bool(self.walk[0]["agent"] == _NOWHERE)

    def latest_states(self) -> States:
        """The latest states of this trajectory, oldest first."""
        steps = int(self.walk[0]["steps"])
        return self.trail[np.arange(max(0, steps - _TRAIL), steps) % _TRAIL]


@inline
def pick(picker: Picker, model: Model, policy: Floats | None, V: Floats, states: Places, place: int) -> None:
    """Put the next state to back up into `picker.picked`. `place` counts this sweep's backups so far."""
    walk, s = picker.walk[0], np.int64(states[place])
    if picker.order == RANDOM:
        s = np.int64(states[int(uniform(picker.random) * len(states))])
    elif picker.order == PRIORITIZED:
        if place == 0:  # so that rounding does not build up
            walk["sweeps"] += 1
            for each in states:
                _refresh(picker, model, policy, V, unsigned(each))
        # Values that run away always have the largest error, and would take every backup.
        in_rows = model.gamma == 1 and walk["sweeps"] > FAIR_AFTER and walk["sweeps"] % 2 == 0
        if picker.priorities[1] > 0 and not in_rows:
            s = _most_urgent(picker.priorities)
    else:
        if walk["agent"] == _NOWHERE:
            walk["agent"], walk["steps"] = draw_start(picker.random, picker.starts, picker.start_chances), 0
        s = walk["agent"]
    picker.picked[0], picker.previous[s], picker.fresh[s] = s, V[s], True
    picker.visits[s] += 1
    for move in moves_from(model, picker.picked[0]):
        picker.read.flat[unsigned(move)] = V[model.successor.flat[unsigned(move)]]


@inline
def follow_backup(picker: Picker, model: Model, policy: Floats | None, V: Floats, states: int) -> bool:
    """Update the priorities, or move the agent. Returns False once the last episode asked for has ended."""
    s = unsigned(picker.picked[0])
    if picker.order == PRIORITIZED:
        _refresh(picker, model, policy, V, s)
        _tell_predecessors(picker, model, policy, V, s)
    elif picker.order == TRAJECTORY:
        _move_on(picker, model, policy, V, s, max(100, 4 * states))
    return bool(picker.walk[0]["episodes"] != picker.walk[0]["last_episode"])


@inline
def has_settled(
    picker: Picker, ahead: Lookahead, policy: Floats | None, V: Floats, states: Places, rule: StopRule
) -> bool:
    """Whether no backup would change a value by much. Trajectories answer only for the policy's routes."""
    if picker.order == TRAJECTORY:
        return _routes_have_settled(picker, ahead, policy, V, rule)
    for s in states:  # noqa: SIM110 (numba has no generators)
        if not _is_settled(ahead, policy, V, unsigned(s), rule):
            return False
    return True


@inline
def _is_settled(ahead: Lookahead, policy: Floats | None, V: Floats, s: int, rule: StopRule) -> bool:
    return negligible(rule, backed_up(action_values(ahead, V, s), policy, s) - V[s], V, s)


# Prioritized sweeping


@inline
def _prioritize(picker: Picker, model: Model, policy: Floats | None, V: Floats, s: int) -> None:
    """Enter a state's Bellman error in the tree."""
    error = abs(backed_up(picker.q[s], policy, s) - V[s])
    rounding = 1e-15 * abs(V[s])  # chasing that would starve cells whose values are tiny
    tree = picker.priorities
    node = unsigned(len(tree) // 2) + unsigned(s)
    top = error if model.role[s] <= EXIT and rounding < error < np.inf else 0.0
    while node and tree[node] != top:
        tree[node] = top
        top = max(top, tree[node ^ _ONE])
        node >>= _ONE


@inline
def _refresh(picker: Picker, model: Model, policy: Floats | None, V: Floats, s: int) -> None:
    for action in range(picker.q.shape[1]):
        picker.q[s, action] = action_value(model, V, s, action, picker.sizes[1])
    _prioritize(picker, model, policy, V, s)


@inline
def _most_urgent(tree: Floats) -> np.int64:
    node = _ONE
    while node < unsigned(len(tree) // 2):
        node <<= _ONE
        node += unsigned(tree[node] < tree[node + _ONE])
    return np.int64(node) - len(tree) // 2


@inline
def _tell_predecessors(picker: Picker, model: Model, policy: Floats | None, V: Floats, s: int) -> None:
    change = model.gamma * (V[s] - picker.previous[s])
    for move in picker.incoming[picker.first[s] : picker.first[s + 1]]:
        earlier = _pass_back(model.successor, model, picker.q, move, s, change)
        if earlier != s:
            _prioritize(picker, model, policy, V, unsigned(earlier))


@inline
def _pass_back(successor: Places, model: Any, q: Floats, move: int, s: int, change: float) -> Any:
    """Add a change in s to the q of the other state that makes this move to it. Returns the mover."""
    if successor.ndim == 1:
        earlier, action = divmod(np.uint32(model.pair[move]), np.uint32(q.shape[1]))
        if earlier != s:
            q[earlier, action] += model.chance[move] * change
    else:
        earlier, outcome = divmod(np.uint32(move), np.uint32(successor.shape[1]))
        for each in range(q.shape[1] if earlier != s else 0):
            q[earlier, each] += model.chance[model.table[earlier], each, outcome] * change
    return earlier


# Trajectories (real-time dynamic programming)


@inline
def _fill_chances(picker: Picker, model: Model, policy: Floats | None, V: Floats, s: int) -> None:
    """Set `picker.chances` to each action's: the policy's, or an even split between the best."""
    chances = picker.chances
    if policy is None:
        mark_best(model, picker.sizes, V, s, TIE, chances, picker.best)
        count = 0
        for tied in picker.best:
            count += tied
        for action in range(len(chances)):
            chances[action] = picker.best[action] / count
    else:
        copy_into(chances, policy[s])


@inline
def _move_on(picker: Picker, model: Model, policy: Floats | None, V: Floats, s: int, longest: int) -> None:
    """Take one step of the episode. One that wanders for too long starts afresh."""
    _fill_chances(picker, model, policy, V, s)
    walk, action = picker.walk[0], draw(picker.random, picker.chances)
    walk["agent"] = draw_step(picker.random, model, s, action)[0]
    picker.trail[walk["steps"] % _TRAIL] = s
    walk["steps"] += 1
    if model.role[walk["agent"]] > EXIT or walk["steps"] >= longest:
        walk["agent"] = _NOWHERE
        walk["episodes"] += 1


@inline
def _routes_have_settled(
    picker: Picker, ahead: Lookahead, policy: Floats | None, V: Floats, rule: StopRule
) -> bool:
    """Whether every state that the policy can reach has settled, by a depth-first search from the starts."""
    model, reached, waiting, chances, count = ahead.model, picker.reached, picker.waiting, picker.chances, 0
    reached[:] = False
    for start in picker.starts:
        reached[start], waiting[count], count = True, start, count + 1
    while count:
        s, count = unsigned(waiting[count - 1]), count - 1
        if not _is_settled(ahead, policy, V, s, rule):
            return False
        _fill_chances(picker, model, policy, V, s)
        for action in range(len(chances)):
            successors, likelihoods, _ = outcomes_of(model, s, action)
            for outcome in range(len(successors) if chances[action] > 0 else 0):
                successor = successors[outcome]
                if likelihoods[outcome] > 0 and not reached[successor] and model.role[successor] <= EXIT:
                    reached[successor], waiting[count], count = True, successor, count + 1
    return True
