"""A user's program as an algorithm. It is replayed from its tape, so stepping runs none of its code."""

import math
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from gridlab.algorithms.explanation import Explanation
from gridlab.algorithms.planning.arithmetic import explain_idle
from gridlab.algorithms.protocol import Algorithm, Pseudocode, RunConfig
from gridlab.algorithms.recorded_arithmetic import explain_step, explain_write, values_of
from gridlab.algorithms.tape import Tape
from gridlab.kernels.bellman import best_table
from gridlab.mdp import EXIT, HOLE, Floats, States
from gridlab.models import DenseModel
from gridlab.numerals import counted, number

_LINES_AROUND = 4


class Recorded(Algorithm):
    """A round is a planner's sweep, or a learner's episode."""

    def __init__(self, config: RunConfig, tape: Tape) -> None:
        super().__init__(config)
        self.tape, self.position = tape, 0
        self.table = tape.table.first.copy()
        self.pi = tape.policy.first.copy() if tape.policy else None
        self._visits = np.zeros(self.mdp.states, np.int64)
        self._values: Floats | None = None

    def advance(self, position: int) -> None:
        self.tape.table.apply(self.table, self.position, position)
        if self.tape.policy and self.pi is not None:
            self.tape.policy.apply(self.pi, self.position, position)
        np.add.at(self._visits, self.tape.states[self.position : position], 1)
        self.position, self._values = position, None

    def after_next_update(self) -> Self:
        twin = self.copy()
        twin.advance(min(self.position + 1, self.tape.length))
        return twin

    # Where it is

    @property
    def rounds(self) -> int:
        return self.tape.rounds_at(self.position)

    @property
    def _under_way(self) -> int:
        """The updates or steps since the last round was complete."""
        return self.position - self.tape.end_of(self.rounds)

    @property
    def clock(self) -> dict[str, float]:
        finest, usual = self.tape.units
        return {finest: self.position, usual: self.rounds + (0.5 if self._under_way else 0)}

    @property
    def counts(self) -> dict[str, int]:
        return {f"{unit}s": int(count) for unit, count in self.clock.items()}

    @property
    def correction(self) -> tuple[int, str] | None:
        assessment = self.tape.assessment
        is_there = assessment.position == self.position
        return (
            (assessment.state, assessment.correction) if is_there and assessment.state is not None else None
        )

    def describe(self) -> str:
        (finest, usual), begun = self.tape.units, math.ceil(self.clock[self.tape.units[1]])
        if not self.position:
            return f"Before the first {finest}"
        where = f"{usual.capitalize()} {begun:,}"
        if self.correction:
            return f"{where} · first wrong update"
        if self._under_way:
            return f"{where} · {finest} {self._under_way:,}"
        length = self.position - self.tape.end_of(begun - 1)
        if self.tape.moves is None:
            return f"{where} · {counted(length, 'update')}, Δ = {number(self.tape.largest_change(begun), 3)}"
        earned = number(self.tape.returns[begun] - self.tape.returns[begun - 1])
        return f"{where} ended after {counted(length, 'step')}, with a return of {earned}"

    @property
    def updated(self) -> int | None:
        if correction := self.correction:
            return correction[0]
        return int(self.tape.states[self.position - 1]) if self.position else None

    @property
    def focus(self) -> int | None:
        if self.tape.moves is not None and self.position:
            return int(self.tape.moves["successor"][self.position - 1])
        return self.updated if self._under_way or self.correction else None

    @property
    def trail(self) -> States:
        if self.tape.moves is None or not self.position:
            return super().trail
        start = self.tape.end_of(self.tape.rounds_at(self.position - 1))
        states = np.append(self.tape.states[max(start, self.position - 100) : self.position], self.focus or 0)
        return np.asarray(states[states < self.mdp.cells])

    @property
    def visits(self) -> NDArray[Any]:
        return self._visits

    def changes_since(self, position: int) -> int:
        """How many of its numbers have changed since an earlier position."""
        spans = [
            each.between(position, self.position) for each in (self.tape.table, self.tape.policy) if each
        ]
        return int(sum(span.stop - span.start for span in spans))

    def fell_since(self, position: int) -> bool:
        """Whether the agent has landed on a hole or a cliff since an earlier position."""
        assert self.tape.moves is not None
        moves, model = self.tape.moves[position : self.position], self.mdp.model
        if self.mdp.falls is None or not isinstance(model, DenseModel):
            return bool((model.role[moves["successor"]] == HOLE).any())
        tables = model.table[moves["state"]]
        rewards = model.action_reward[tables, moves["action"]][:, None] + model.outcome_reward[tables]
        met = (model.successor[moves["state"]] == moves["successor"][:, None]) & (
            rewards == moves["reward"][:, None]
        )
        return bool((met & self.mdp.falls[tables]).any())

    # What it holds

    @property
    def evaluates_only(self) -> bool:
        return self.tape.evaluates_only

    @property
    def values(self) -> Floats:
        """A program may keep any number where no action is taken. It shows only if it is the mistake."""
        if self._values is None:
            states = np.arange(self.mdp.states)
            shown = (self.mdp.model.role <= EXIT) | (states == (self.correction or (-1,))[0])
            self._values = np.where(shown, values_of(self.tape, self.mdp, self.table, states), 0)
        return self._values

    def q(self, states: States) -> Floats | None:
        return np.where(self.mdp.allowed(states), self.table[states], -np.inf) if self.tape.holds_q else None

    def policy(self, states: States) -> Floats:
        """Its own policy, or where it has none yet, the greedy one."""
        q = self.q(states)
        weights = best_table(self.mdp, self.values, states) if q is None else q == q.max(axis=1)[:, None]
        if self.pi is not None:
            weights = np.where(self.pi[states].any(axis=1, keepdims=True), self.pi[states], weights)
        weights = np.where(weights.any(axis=1, keepdims=True), weights, True)
        return np.asarray(weights / weights.sum(axis=1, keepdims=True))

    def explain(self, state: int) -> Explanation:
        assessment, is_idle = self.tape.assessment, self.mdp.role_of(state) > EXIT
        if self.correction and state == assessment.state and assessment.arithmetic:
            return assessment.arithmetic
        if is_idle:
            return explain_idle(self.mdp, state)
        explain = explain_write if self.tape.moves is None else explain_step
        return explain(self.tape, self.mdp, state, self.position)

    @property
    def pseudocode(self) -> Pseudocode:
        """The source around the line that just acted."""
        line = self.tape.line_at(self.position) or 0
        first = max(0, line - 1 - _LINES_AROUND)
        lines = self.tape.source[first : first + 2 * _LINES_AROUND + 1]
        return Pseudocode(tuple(each[:200] for each in lines), line - 1 - first)
