"""The Markov chain that a policy makes of an MDP, and its exact values.

With γ = 1 a value is the limit as γ → 1. That is infinite where the gain, the average reward per step in the
long run, is not 0. Elsewhere it is the bias, the total reward in excess of the gain.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from gridlab.exact import linear
from gridlab.exact.graph import FAR, UNDERFLOW, Progress, steps_from, steps_to
from gridlab.exact.values import LongRun, ValueFunction
from gridlab.mdp import EXIT, MDP, Bools, Floats, States
from gridlab.models import SparseModel

FOR_EVER = 1e260
"""A total beyond this is as good as infinite."""


class _Components(NamedTuple):
    """The sets of states that can reach each other. They are not looked for where there can be no loop."""

    looping: States = np.zeros(0, np.int64)  # the live states in those that have no way out
    label: States = np.zeros(0, np.int64)  # [len(looping)]: which of them
    largest: int = 0  # states


class _Loops(NamedTuple):
    """The sets of live states that the agent never leaves. With a discount there are none."""

    solver: linear.Solver  # for the chain that stops at the anchors
    anchors: States = np.zeros(0, np.int64)  # [loop]: one of its states
    states: States = np.zeros(0, np.int64)
    loop: States = np.zeros(0, np.int64)  # [len(states)]: which of them
    share: Floats = np.zeros(0)  # [len(states)]: of the loop's time


class Chain:
    def __init__(self, mdp: MDP, policy: Floats, gamma: float, progress: Progress) -> None:
        self.mdp, self.gamma, self.progress, self._policy = mdp, gamma, progress, policy
        self.live = mdp.model.role <= EXIT
        self.chance = mdp.model.move_chances(policy)
        """Each move's."""

    @cached_property
    def reward_size(self) -> Floats:
        """A step's expected reward with every term made positive."""
        model = self.mdp.model
        return self._expected(np.abs(model.action_reward), np.abs(model.move_rewards()))

    @cached_property
    def reward(self) -> Floats:
        return self._expected(self.mdp.model.action_reward, self.mdp.model.move_rewards())

    def step_mean(self, by_move: Floats | Bools) -> Floats:
        """[state]: the expectation over its moves."""
        return self.mdp.model.state_sums(self.chance, by_move)

    def _expected(self, by_action: Floats, by_move: Floats) -> Floats:
        table, expected = self.mdp.model.table, self.step_mean(by_move)
        if by_action.any():
            expected[self.live] += np.einsum("sa,sa->s", self._policy[self.live], by_action[table[self.live]])
        return expected

    @cached_property
    def start(self) -> Floats:
        """[state]: the chance of beginning there."""
        return self.mdp.start

    @cached_property
    def steps_from_start(self) -> States:
        return steps_from(self.mdp, self.chance > 0, self.start > 0)

    @cached_property
    def values(self) -> Floats:
        values = unless_cancelled(self.bias, self.bias_size)
        if self.gamma < 1:
            return values
        sign = np.sign(np.where(self.gain == 0, values * (np.abs(values) > FOR_EVER), self.gain))
        if self._loop_gains.any():  # the chance of coming to a loop may be too small for a float
            pays, costs = self._may_reach(self._loop_gains > 0), self._may_reach(self._loop_gains < 0)
            sign[pays & ~costs], sign[costs & ~pays] = 1, -1
        return np.where(sign == 0, values, np.copysign(np.inf, sign))

    @cached_property
    def gain(self) -> Floats:
        return unless_cancelled(self._by_loop_reached(self._loop_gains), self.gain_size)

    @cached_property
    def gain_size(self) -> Floats:
        return self._by_loop_reached(np.abs(self._loop_gains))

    @cached_property
    def bias(self) -> Floats:
        return self.excess(self.reward - self.gain)

    @cached_property
    def bias_size(self) -> Floats:
        total = self.total(self.reward_size + self.gain_size)
        return total + self.average(total)

    def value_function(self) -> ValueFunction:
        endless = np.isinf(self.values).any()
        return ValueFunction(self.mdp, self.values, LongRun(self.gain, self.bias) if endless else None)

    @property
    def free_loops(self) -> States:
        """The states of the loops that never end, and that in the long run neither pay nor cost."""
        return np.asarray(self._loops.states[self.gain[self._loops.states] == 0])

    def occupancy(self) -> Floats:
        visits = self._loops.solver.solve(self.start, transposed=True)
        visits[self.loops_in_reach] = np.inf
        return np.where(self.live, visits, 0.0)

    @property
    def loops_in_reach(self) -> States:
        """The states to which an episode may keep returning for ever."""
        looping = self._components.looping
        return looping[self.steps_from_start[looping] < FAR] if len(looping) else looping

    def total(self, paid: Floats) -> Floats:
        """The expected discounted total until the episode ends, or comes to a loop's anchor."""
        paid = paid.astype(np.float64)
        paid[self._loops.anchors] = 0
        self.progress(1)
        return self._loops.solver.solve(paid)

    def from_start(self, paid: Floats) -> Floats:
        """The start's `total` of each row of `paid`, where the loops in reach pay nothing. For γ = 1."""
        mdp, components = self.mdp, self._components
        if isinstance(mdp.model, SparseModel) or 2 * components.largest <= self.live.sum():
            return np.array([self.start @ self.total(each) if each.any() else 0 for each in paid])
        from gridlab.exact.elimination import totals_from  # one large component would have large factors

        stops = ~self.live
        stops[components.looping] = True
        ends = stops[mdp.model.successor]
        leak = np.where(stops, 1.0, self.step_mean(ends))
        return totals_from(
            self.start,
            paid,
            linear.sparse(mdp, np.where(ends, 0.0, self.chance)),
            leak,
            mdp.shape,
            self.progress,
        )

    def average(self, paid: Floats) -> Floats:
        """The expected average per step in the long run."""
        return self._by_loop_reached(self._loop_means(paid))

    def excess(self, paid: Floats) -> Floats:
        """The expected total, for ever, of something whose long-run average is 0."""
        total = self.total(paid)
        return total - self.average(total)

    def solver(self, gamma: float) -> linear.Solver:
        """For γ < 1."""
        return linear.solver(self.mdp, gamma * self.chance, np.where(self.live, 1 - gamma, 1), self.progress)

    def _may_reach(self, loops: Bools) -> Bools:
        anchors = np.zeros(self.mdp.states, np.bool_)
        anchors[self._loops.anchors[loops]] = True
        return steps_to(self.mdp, self.chance > 0, anchors) < FAR if loops.any() else anchors

    @cached_property
    def _loop_gains(self) -> Floats:
        return unless_cancelled(self._loop_means(self.reward), self._loop_means(self.reward_size))

    def _loop_means(self, paid: Floats) -> Floats:
        loops = self._loops
        return np.asarray(np.bincount(loops.loop, loops.share * paid[loops.states]), np.float64)

    def _by_loop_reached(self, amounts: Floats) -> Floats:
        """The expected amount of the loop in which the agent ends up; 0 if the episode ends."""
        loops, expected = self._loops, np.zeros(self.mdp.states)
        if amounts.any():
            expected[loops.anchors] = amounts
            expected = loops.solver.solve(expected)
            expected[loops.states] = amounts[loops.loop]
        return expected

    @cached_property
    def _inverse(self) -> linear.Inverse | None:
        """With γ = 1, for a small chain that has no loops."""
        return linear.inverse(self.mdp, self.chance, np.where(self.live, 0.0, 1.0))

    @cached_property
    def _components(self) -> _Components:
        if self.gamma < 1 or self._inverse:
            return _Components()
        from scipy.sparse.csgraph import connected_components

        model = self.mdp.model
        component = connected_components(linear.sparse(self.mdp, self.chance), connection="strong")[1]
        leaves = self.step_mean(component[model.successor] != model.at_source(component)) > 0
        states = np.flatnonzero(self.live & (np.bincount(component, leaves) == 0)[component])
        return _Components(states, component[states].astype(np.int64), np.bincount(component).max())

    @cached_property
    def _loops(self) -> _Loops:
        if self.gamma < 1:
            return _Loops(self.solver(self.gamma))
        if not len(states := self._components.looping):
            leak = np.where(self.live, 0.0, 1.0)
            solver = self._inverse or linear.solver(self.mdp, self.chance, leak, self.progress, invert=False)
            return _Loops(solver)
        _, firsts, loop = np.unique(self._components.label, return_index=True, return_inverse=True)
        loops = self._anchored(states[firsts], states, loop)
        if (loops.share[firsts] * np.bincount(loop) < 1e-2).any():  # long waits for an anchor blur the bias
            busiest = np.lexsort((loops.share, loop))[np.cumsum(np.bincount(loop)) - 1]
            del loops
            return self._anchored(states[busiest], states, loop)
        return loops

    def _anchored(self, anchors: States, states: States, loop: States) -> _Loops:
        model, anchored = self.mdp.model, np.zeros(self.mdp.states, np.bool_)
        anchored[anchors] = True
        onward = np.broadcast_to(model.at_source(anchored), self.chance.shape)
        leak = np.where(self.live & ~anchored, 0.0, 1.0)
        solver = linear.solver(self.mdp, np.where(onward, 0.0, self.chance), leak, self.progress)
        ahead = np.bincount(model.successor[onward], self.chance[onward], len(leak))
        visits = solver.solve(np.asarray(ahead, np.float64), transposed=True)[states]
        share = np.maximum(visits / np.bincount(loop, visits)[loop], 1e-290)  # a rare cost is still a cost
        return _Loops(solver, anchors, states, loop, share)


def unless_cancelled(sums: Floats, sizes: Floats) -> Floats:
    """0 where gains and costs leave nothing but rounding."""
    return np.where(np.abs(sums) > 1e-14 * sizes + UNDERFLOW, sums, 0.0)
