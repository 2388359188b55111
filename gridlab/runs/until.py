"""Finding the first update at which something happens, without making the updates one by one.

A copy of the algorithm leaps ahead. A leap is kept if the event can't have happened in it, even for a moment,
and is otherwise made again at half the length.
"""

import math
from abc import ABC, abstractmethod
from time import perf_counter

import numpy as np

from gridlab.algorithms.learning.control import Control
from gridlab.algorithms.learning.learner import Learner
from gridlab.algorithms.planning.planner import Planner
from gridlab.algorithms.protocol import BOTH, EVALUATION, Algorithm
from gridlab.algorithms.recorded import Recorded
from gridlab.errors import InputError, unknown
from gridlab.kernels.bellman import TIE, Sizes, mark_best, q_table
from gridlab.kernels.jit import kernel
from gridlab.kernels.moves import moves_from
from gridlab.mdp import ACTING, EXIT, MDP, Bools, Cell, Floats, Model, States
from gridlab.runs.arguments import state_at
from gridlab.runs.referee import AnyReferee

_LEAP_SECONDS = 0.005
"""Leaps grow until they take this long."""


class Event(ABC):
    """Its methods compare an algorithm before and after a leap, which for a planner is within one pass."""

    never: str
    """What to say if the run ends first."""

    @abstractmethod
    def happened(self, before: Algorithm, after: Algorithm) -> bool: ...

    def may_be_undone(self, before: Algorithm, after: Algorithm) -> bool:
        """Whether it may have happened on the way, and left no difference."""
        return False


class UnitEnds(Event):
    def __init__(self, unit: str) -> None:
        self._unit, self.never = unit, f"no {unit} was completed"

    def happened(self, before: Algorithm, after: Algorithm) -> bool:
        return math.floor(after.clock[self._unit]) > before.clock[self._unit]


class AgentFalls(Event):
    never = "the agent did not fall"

    def __init__(self, algorithm: Algorithm) -> None:
        if "episode" not in algorithm.clock:
            raise InputError("a planner has no agent that could fall")
        if algorithm.mdp.falls is None or not algorithm.mdp.falls.any():
            raise InputError("the agent never falls here: no move leads to a hole or a cliff")

    def happened(self, before: Algorithm, after: Algorithm) -> bool:
        if isinstance(before, Recorded) and isinstance(after, Recorded):
            return after.fell_since(before.position)
        assert isinstance(before, Learner) and isinstance(after, Learner)
        return bool(after.agent["falls"] > before.agent["falls"])


class CellChanges(Event):
    """A change in any number that the algorithm keeps for a cell: V, Q or, with neither, the policy."""

    def __init__(self, algorithm: Algorithm, cell: Cell | None) -> None:
        mdp = algorithm.mdp
        self._state = state_at(mdp, cell)
        self.never = f"the {mdp.noun} {mdp.place_name(self._state)} did not change"
        if mdp.model.role[self._state] > EXIT:
            raise InputError(
                f"the {mdp.noun} {mdp.place_name(self._state)} takes no action, so it never changes"
            )

    def _numbers(self, algorithm: Algorithm) -> list[float]:
        here = np.array([self._state])
        q, values = algorithm.q(here), algorithm.values
        own = algorithm.policy(here)[0] if values is None else values[here]
        return [*own, *(() if q is None else q[0])]

    def happened(self, before: Algorithm, after: Algorithm) -> bool:
        return self._numbers(before) != self._numbers(after)

    def may_be_undone(self, before: Algorithm, after: Algorithm) -> bool:
        state = self._state
        if isinstance(after, Learner):
            travel, trace = after.env.notes["travel"], before.eligibility(np.array([state]))
            traced = trace is not None and (trace[0] > 0 or _visits_between(before, after, state) > 0)
            return bool(
                travel.any() if traced or after.env.features is not None else travel[after.page(state)]
            )
        picks = isinstance(after, Recorded) or (
            isinstance(after, Planner) and after.sweeps.picker is not None
        )
        return picks and _visits_between(before, after, state) > 1


def _visits_between(before: Algorithm, after: Algorithm, state: int) -> int:
    earlier, later = before.visits, after.visits
    assert earlier is not None and later is not None
    return int(later[state] - earlier[state])


class PolicyChanges(Event):
    never = "the policy did not change"

    def __init__(self, algorithm: Algorithm) -> None:
        if algorithm.evaluates_only:
            raise InputError("this algorithm only evaluates its policy, which never changes")
        self._acting = np.flatnonzero(algorithm.mdp.model.role == ACTING)

    def happened(self, before: Algorithm, after: Algorithm) -> bool:
        if (
            isinstance(before, Planner)
            and isinstance(after, Planner)
            and after.now.kind == EVALUATION
            and after.pi is before.pi
        ):
            return False
        if isinstance(before, Control) and isinstance(after, Control):  # a decay of ε is no change
            old, new = (
                q == q.max(axis=1, keepdims=True) for q in (before.q(self._acting), after.q(self._acting))
            )
            return not np.array_equal(old, new)
        return not np.array_equal(before.policy(self._acting), after.policy(self._acting))

    def may_be_undone(self, before: Algorithm, after: Algorithm) -> bool:
        if isinstance(before, Recorded) and isinstance(after, Recorded):
            return after.changes_since(before.position) > 1
        if isinstance(before, Control) and isinstance(after, Control):
            travel = after.env.notes["travel"]
            if after.traces or after.env.features is not None:  # an update moves other cells too
                return bool(travel.any())
            # Two actions can't change places unless they travel as far as the gap between them.
            travel = travel[after.mdp.observation[self._acting] % len(travel)]
            moved = travel > 0
            return bool((travel[moved] >= 0.999 * _gaps(before.q(self._acting[moved]))).any())
        if isinstance(before, Planner) and isinstance(after, Planner) and after.now.kind == BOTH:
            if after.sweeps.picker is not None:
                return self._has_close_call(before, after)
            return self._wavers_in_sweep(after.mdp, before.V, after.V)
        return False

    def _has_close_call(self, before: Planner, after: Planner) -> bool:
        """A value strays by at most its backups times Δ, and a q by the mean of that over its successors."""
        mdp, travel = after.mdp, (after.visits - before.visits) * after.delta
        strays = mdp.model.action_means(travel[mdp.model.successor]).max(axis=1)
        moved = self._acting[strays[self._acting] > 0]
        q = np.where(_repeated_actions(mdp, before.V, travel, moved), -np.inf, q_table(mdp, before.V, moved))
        tied = 4 * TIE * (mdp.reward_scale + np.abs(before.V).max() + travel.max())
        return bool((_gaps(q) <= 2 * strays[moved] + tied).any())

    def _wavers_in_sweep(self, mdp: MDP, old: Floats, new: Floats) -> bool:
        """Only close calls are looked into: a gap can't close by more than the changes are spread."""
        spread = np.ptp(np.append(new - old, 0))
        tied = 4 * TIE * (mdp.reward_scale + np.abs(old).max() + spread)
        close = self._acting[_gaps(q_table(mdp, old, self._acting)) <= spread + tied]
        room = np.empty_like(new), np.empty(len(mdp.actions)), np.empty((2, len(mdp.actions)), np.bool_)
        return _greedy_wavers(mdp.model, mdp.sizes, old, new, close, *room)


def _repeated_actions(mdp: MDP, V: Floats, travel: Floats, states: States) -> Bools:
    """[state, action]: whether it ties with another even if the values that travel are random.

    One action of each such tie is left unmarked.
    """
    spread = np.where(travel > 0, np.abs(V) + travel, 0)
    q = q_table(mdp, V + spread * np.random.default_rng(0).random(len(V)), states)
    rows, ranks, repeated = np.arange(len(q))[:, None], q.argsort(axis=1), np.zeros(q.shape, np.bool_)
    ranked = q[rows, ranks]
    repeated[rows, ranks[:, :-1]] = ranked[:, :-1] >= ranked[:, 1:] - 1e-14 * np.abs(ranked[:, 1:])
    return repeated


def _gaps(q: Floats) -> Floats:
    """[state]: the lead of the largest q over the next."""
    ranked = np.sort(q, axis=1)[:, -2:]
    return ranked[:, -1] - ranked[:, 0]


@kernel
def _greedy_wavers(
    model: Model, sizes: Sizes, old: Floats, new: Floats, states: States, V: Floats, q: Floats, best: Bools
) -> bool:
    """Whether any state's best actions change as `new` overwrites `old`, in order. The rest is scratch."""
    for s in states:
        mark_best(model, sizes, old, s, TIE, q, best[0])
        for move in moves_from(model, s):
            last = model.successor.flat[move]
            if new[last] != old[last]:
                for other in moves_from(model, s):
                    each = model.successor.flat[other]
                    V[each] = new[each] if each <= last else old[each]
                mark_best(model, sizes, V, s, TIE, q, best[1])
                for action in range(len(q)):
                    if best[0, action] != best[1, action]:
                        return True
    return False


def event_named(name: str, algorithm: Algorithm, cell: Cell | None) -> Event:
    if name in algorithm.clock:
        return UnitEnds(name)
    if name == "cell":
        return CellChanges(algorithm, cell)
    if name == "policy":
        return PolicyChanges(algorithm)
    if name == "fall":
        return AgentFalls(algorithm)
    raise unknown("event", name, (*algorithm.clock, "cell", "policy", "fall"))


class Search:
    """A search from where an algorithm stands, as far as its next halt."""

    def __init__(self, event: Event, algorithm: Algorithm, referee: AnyReferee) -> None:
        self.event, self._referee, self._scout = event, referee, algorithm.copy()
        self._finest = referee.spec.units[0]
        self._leap = 1
        self.start = self.position
        self.found = False

    @property
    def position(self) -> int:
        """How far it has looked. If the event is `found`, it happened there."""
        return int(self._scout.clock[self._finest])

    @property
    def ended(self) -> bool:
        halt = self._referee.halt(self._scout)
        return self.found or halt == "over" or (halt == "paused" and self.position > self.start)

    def advance(self, seconds: float) -> None:
        deadline = perf_counter() + seconds
        while not self.ended and perf_counter() < deadline:
            before, after, began = self._scout, self._scout.copy(), perf_counter()
            if isinstance(after, Learner):
                after.env.notes["travel"] = 0
                self._referee.advance(after, "step", math.inf, self._leap, None)
            else:
                unit = self._referee.spec.units[1]
                self._referee.advance(after, unit, math.floor(after.clock[unit]) + 1, self._leap, None)
            quick = perf_counter() - began < _LEAP_SECONDS
            length = int(after.clock[self._finest]) - self.position
            happened = self.event.happened(before, after)
            if length > 1 and (happened or self.event.may_be_undone(before, after)):
                self._leap = length // 2
            else:
                self._scout, self.found = after, happened
                if length == self._leap and (quick or length < len(after.mdp.live)):
                    self._leap *= 2
