"""The Markov chain that a policy makes of an MDP, and its exact values.

With γ = 1 a value is the limit as γ → 1: infinite where the gain, which is the average reward per step in the
long run, is not 0, and otherwise the bias, which is the total reward in excess of the gain.
"""

from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, Protocol

import numpy as np

from gridlab.exact.graph import FAR, Progress, outcome_chances, steps_from, steps_to
from gridlab.mdp import EXIT, MDP, Bools, Floats, States

if TYPE_CHECKING:
    from scipy.sparse import csr_array

SMALL = 256
"""Up to this many states, dense matrices are quick, and need neither scipy nor a kernel."""
FOR_EVER = 1e260
"""A total beyond this is as good as infinite."""
_CANCELLED = 1e-12
_LONGEST_DENSE = 1e6  # expected steps; LAPACK subtracts, and loses a digit for each tenfold


class Solver(Protocol):
    def solve(self, paid: Floats, transposed: bool = False) -> Floats:
        """The x for which x = paid + Wx: the expected total of what each state pays. Transposed: visits."""


class _Inverse(NamedTuple):
    visits: Floats

    def solve(self, paid: Floats, transposed: bool = False) -> Floats:
        return paid @ self.visits if transposed else self.visits @ paid


class _Loops(NamedTuple):
    """The sets of live states that the agent never leaves."""

    states: States
    loop: States  # [len(states)]: which of them
    share: Floats  # [len(states)]: of the loop's time
    anchors: States  # [loop]: one of its states
    solver: Solver  # for the chain that stops at the anchors


class Chain:
    def __init__(self, mdp: MDP, policy: Floats, progress: Progress) -> None:
        model = mdp.model
        self.mdp, self.progress = mdp, progress
        self.live = model.role <= EXIT
        self._policy = np.where(self.live[:, None], policy, 0.0)
        self.chance = outcome_chances(mdp, self._policy)
        self.reward = self._expected(model.action_reward, model.outcome_reward)

    @cached_property
    def reward_size(self) -> Floats:
        """The expected reward with every term made positive."""
        return self._expected(np.abs(self.mdp.model.action_reward), np.abs(self.mdp.model.outcome_reward))

    def _expected(self, by_action: Floats, by_outcome: Floats) -> Floats:
        table = self.mdp.model.table
        expected: Floats = np.vecdot(self._policy, by_action[table]) + np.vecdot(
            self.chance, by_outcome[table]
        )
        return expected

    @cached_property
    def start(self) -> Floats:
        """[state]: the chance of beginning there."""
        return np.bincount(self.mdp.starts, minlength=self.mdp.states) / len(self.mdp.starts)

    @cached_property
    def steps_from_start(self) -> States:
        return steps_from(self.mdp, self.chance > 0, self.start > 0)

    def values(self, gamma: float) -> Floats:
        if gamma < 1:
            return self.solver(gamma).solve(self.reward)
        return self.limit(self.bias(self.reward - self.gain))

    def occupancy(self, gamma: float) -> Floats:
        visits = (self.solver(gamma) if gamma < 1 else self._loops.solver).solve(self.start, transposed=True)
        if gamma == 1 and len(looping := self._loops.states):
            visits[looping[self.steps_from_start[looping] < FAR]] = np.inf
        return np.where(self.live, visits, 0.0)

    def solver(self, gamma: float) -> Solver:
        """For γ < 1."""
        return self._solver(gamma * self.chance, np.where(self.live, 1 - gamma, 1.0))

    def total(self, paid: Floats) -> Floats:
        """The expected undiscounted total until the episode ends, or comes to a loop's anchor."""
        paid = paid.astype(np.float64)
        paid[self._loops.anchors] = 0
        return self._loops.solver.solve(paid)

    def average(self, paid: Floats) -> Floats:
        """The expected average per step in the long run."""
        return self._by_loop_reached(self._loop_means(paid))

    def bias(self, excess: Floats) -> Floats:
        """The expected total of something whose long-run average is 0."""
        total = self.total(excess)
        return total - self.average(total)

    @cached_property
    def gain(self) -> Floats:
        gain = self._by_loop_reached(self._loop_gains)
        return np.where(np.abs(gain) > _CANCELLED * self.gain_size, gain, 0.0)

    @cached_property
    def gain_size(self) -> Floats:
        return self._by_loop_reached(np.abs(self._loop_gains))

    def limit(self, bias: Floats) -> Floats:
        """The values at γ = 1."""
        sign = np.sign(self.gain) + np.where((self.gain == 0) & (np.abs(bias) > FOR_EVER), np.sign(bias), 0)
        if self._loop_gains.any():  # the chance of coming to a loop may be too small for a float
            pays, costs = self._may_reach(self._loop_gains > 0), self._may_reach(self._loop_gains < 0)
            sign[pays & ~costs], sign[costs & ~pays] = 1, -1
        return np.where(sign == 0, bias, np.copysign(np.inf, sign))

    @property
    def may_never_end(self) -> bool:
        looping = self._loops.states
        return len(looping) > 0 and bool((self.steps_from_start[looping] < FAR).any())

    def _may_reach(self, loops: Bools) -> Bools:
        anchors = np.zeros(self.mdp.states, np.bool_)
        anchors[self._loops.anchors[loops]] = True
        return steps_to(self.mdp, self.chance > 0, anchors) < FAR if loops.any() else anchors

    @cached_property
    def _loop_gains(self) -> Floats:
        if not len(self._loops.anchors):
            return np.zeros(0)
        reward = np.where(np.abs(self.reward) > _CANCELLED * self.reward_size, self.reward, 0.0)
        gains = self._loop_means(reward)
        return np.where(np.abs(gains) > _CANCELLED * self._loop_means(np.abs(reward)), gains, 0.0)

    def _loop_means(self, paid: Floats) -> Floats:
        loops = self._loops
        return np.bincount(loops.loop, loops.share * paid[loops.states]).astype(np.float64)

    def _by_loop_reached(self, amounts: Floats) -> Floats:
        """The expected amount of the loop in which the agent ends up; 0 if the episode ends."""
        loops, expected = self._loops, np.zeros(self.mdp.states)
        if amounts.any():
            expected[loops.anchors] = amounts
            expected = loops.solver.solve(expected)
            expected[loops.states] = amounts[loops.loop]
        return expected

    @cached_property
    def _loops(self) -> _Loops:
        if quick := self._inverse(self.chance, 1.0 - self.live):
            none = np.zeros(0, np.int64)
            return _Loops(none, none, np.zeros(0), none, quick)
        from scipy.sparse.csgraph import connected_components

        component = connected_components(self.sparse(self.chance), connection="strong")[1]
        leaves = ((component[self.mdp.model.successor] != component[:, None]) & (self.chance > 0)).any(axis=1)
        states = np.flatnonzero(self.live & (np.bincount(component, leaves) == 0)[component])
        _, firsts, loop = np.unique(component[states], return_index=True, return_inverse=True)
        loops = self._anchored(states, loop, states[firsts])
        if (loops.share[firsts] * np.bincount(loop) < 1e-3).any():  # long waits for an anchor blur the bias
            busiest = np.lexsort((loops.share, loop))[np.cumsum(np.bincount(loop)) - 1]
            del loops
            return self._anchored(states, loop, states[busiest])
        return loops

    def _anchored(self, states: States, loop: States, anchors: States) -> _Loops:
        weights, leak = self.chance.copy(), 1.0 - self.live
        weights[anchors], leak[anchors] = 0, 1
        solver = self._solver(weights, leak)
        if not len(anchors):
            return _Loops(states, loop, np.zeros(0), anchors, solver)
        ahead = self.mdp.model.successor[anchors].ravel()
        visits = solver.solve(np.bincount(ahead, self.chance[anchors].ravel(), len(leak)), True)[states]
        share = np.maximum(visits / np.bincount(loop, visits)[loop], 1e-290)  # a rare cost is still a cost
        return _Loops(states, loop, share, anchors, solver)

    def _solver(self, weights: Floats, leak: Floats) -> Solver:
        if quick := self._inverse(weights, leak):
            return quick
        from gridlab.exact.elimination import Elimination

        return Elimination(self.sparse(weights), leak, self.mdp.shape, self.progress)

    def _inverse(self, weights: Floats, leak: Floats) -> _Inverse | None:
        """None if the matrix is large, or too near to singular."""
        states = self.mdp.states
        if states > max(SMALL, 2 * weights.shape[1]):
            return None
        matrix = -self.dense(weights)
        np.fill_diagonal(matrix, 0)
        np.fill_diagonal(matrix, leak - matrix.sum(axis=1))
        # Transposed and tilted, the diagonal is always the pivot. A swap of rows would blur tiny values.
        tilt = 0.999 ** np.arange(states)
        try:
            visits = (np.linalg.inv((matrix * tilt).T) * tilt).T
        except np.linalg.LinAlgError:
            return None
        return _Inverse(visits) if np.abs(visits).max() < _LONGEST_DENSE / states**0.5 else None

    def dense(self, weights: Floats) -> Floats:
        """[state, next state] from [state, outcome]."""
        states = self.mdp.states
        entries = self.mdp.model.successor + states * np.arange(states)[:, None]
        return np.bincount(entries.ravel(), weights.ravel(), states**2).reshape(states, states).astype(float)

    def sparse(self, weights: Floats) -> "csr_array":
        from scipy.sparse import csr_array

        states, outcomes = weights.shape
        first = np.arange(0, weights.size + 1, outcomes, np.int32)
        targets = self.mdp.model.successor.astype(np.int32).ravel()
        matrix = csr_array((weights.flatten(), targets, first), (states, states))
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
        return matrix
