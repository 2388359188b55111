"""A planner's values and policy at one moment, and all that can be read from them."""

from abc import ABC
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gridlab.algorithms.explanation import Explanation
from gridlab.algorithms.planning import arithmetic
from gridlab.algorithms.planning.asynchronous import (
    AGENT,
    EPISODE_STEPS,
    EPISODES,
    LAST,
    NOWHERE,
    TRAIL,
    TRAIL_LENGTH,
)
from gridlab.algorithms.planning.judge import agrees
from gridlab.algorithms.planning.specs import ORDERS
from gridlab.algorithms.planning.sweeps import IN_PLACE, PRIORITIZED, SYNCHRONOUS, TRAJECTORY, Tables
from gridlab.algorithms.protocol import BOTH, IMPROVEMENT, Algorithm, RunConfig
from gridlab.kernels import ActionSets, as_sets, as_table, best_sets, best_table, evenly, q_table, seeded
from gridlab.mdp import EXIT, Bools, Floats, States


class Tableau(Algorithm, ABC):
    """A pass goes once over `pending`: a sweep, an improvement, or either of them for one state."""

    state: Tables

    def __init__(self, config: RunConfig, kind: int) -> None:
        super().__init__(config)
        self.order = ORDERS.index(config.options["order"])
        self.asynchronous = self.order > IN_PLACE
        self.state = self._first_tables()
        self.given = np.empty((0, 0)) if config.first_policy is None else config.first_policy
        self.kind = kind
        """Of the pass that is under way, or else the last."""
        self.pending = self.mdp.live
        self.cursor = 0
        self.passes = 0
        self.solved = False
        """Whether that pass is a linear solve."""
        self.ordered_sweeps = 0
        self.lone_backups: tuple[int, ...] = ()
        self.old_choice: ActionSets | None = None
        """The policy before the last improvement."""
        self.final_truth: Floats | None = None
        """Once the values are right, the exact ones show which actions really tie."""
        self.evaluated: Floats | None = None
        """At γ = 1, the exact values that an evaluation has just reached to six digits."""
        self.follows_optimum = False
        """At the end, whether to break ties as the optimum does, so that the agent arrives."""

    def _first_tables(self) -> Tables:
        config, mdp = self.config, self.mdp
        states, outcomes = mdp.model.successor.shape
        values = np.zeros(states) if config.first_values is None else config.first_values.copy()
        uniform = as_sets(np.isfinite(mdp.model.reward))
        tracked = states if self.asynchronous else 0
        queued = states if self.order == PRIORITIZED else 0
        walk = np.zeros(TRAIL + TRAIL_LENGTH, np.int64)
        walk[AGENT] = NOWHERE
        return Tables(
            values=values,
            before=values.copy(),
            target=np.zeros(states),
            choice=uniform[mdp.model.table] if config.first_policy is None else np.zeros(states, np.int32),
            measures=np.zeros(5),
            visits=np.zeros(tracked, np.int64),
            read=np.zeros((tracked, outcomes)),
            fresh=np.zeros(tracked, np.bool_),
            walk=walk,
            random=seeded(config.options["seed"]),
            q=np.zeros((queued, len(mdp.actions))),
            priorities=np.zeros(2 << queued.bit_length()),
        )

    @property
    def values(self) -> Floats:
        return self.state.values

    @property
    def _deciding(self) -> Floats:
        """What an improvement goes by. At γ = 1 a seventh digit must not break a tie in favour of a loop."""
        return self.values if self.evaluated is None else self.evaluated

    @property
    def episodes(self) -> int:
        return int(self.state.walk[EPISODES])

    def q(self, states: States) -> Floats:
        return q_table(self.mdp, self.values, states)

    def best(self, states: States) -> Bools:
        return as_table(self.mdp, self._best(states))

    def _best(self, states: States) -> ActionSets:
        best = best_sets(self.mdp, self.values, states)
        if self.final_truth is not None:
            sure = agrees(self.mdp, self.values, self.final_truth, states)
            best[sure] = best_sets(self.mdp, self.final_truth, states[sure])
        return best

    def policy(self, states: States) -> Floats:
        return self.config.solver.optimum.policy(states) if self.follows_optimum else self._own_policy(states)

    def arrows(self, states: States) -> Floats:
        """A final answer shows all of its ties."""
        return evenly(self.mdp, self._best(states)) if self.follows_optimum else self._own_policy(states)

    def _own_policy(self, states: States) -> Floats:
        if self.kind == BOTH:
            return evenly(self.mdp, best_sets(self.mdp, self.values, states))
        return self._chances(self.state.choice, states)

    def _chances(self, choice: ActionSets, states: States) -> Floats:
        bits = choice[states]
        policy = evenly(self.mdp, bits)
        if len(self.given):
            policy[bits == 0] = self.given[states[bits == 0]]
        return policy

    def changed(self, states: States) -> Bools:
        if self.old_choice is None:
            return super().changed(states)
        differs: Bools = self.old_choice[states] != self.state.choice[states]
        return differs

    @property
    def _walking(self) -> bool:
        """Whether the pass picks its own states."""
        return self.asynchronous and self.kind != IMPROVEMENT and not self.solved

    @property
    def focus(self) -> int | None:
        if self.cursor == 0 and (self.passes == 0 or len(self.pending) > 1):
            return None
        return int(self.state.walk[LAST] if self._walking else self.pending[self.cursor - 1])

    @property
    def trail(self) -> States:
        if self.order != TRAJECTORY or self.focus is None or not self._walking:
            return super().trail
        steps = int(self.state.walk[EPISODE_STEPS])
        return self.state.walk[TRAIL + np.arange(max(0, steps - TRAIL_LENGTH), steps) % TRAIL_LENGTH]

    @property
    def visits(self) -> NDArray[Any]:
        if self.asynchronous:
            return self.state.visits
        visits = (self.mdp.model.role <= EXIT) * self.ordered_sweeps
        if self.kind != IMPROVEMENT:
            visits[self.pending[: self.cursor]] += 1
        np.add.at(visits, list(self.lone_backups), 1)
        return visits

    def _passed(self, state: int) -> bool:
        """Whether the pass, going row by row, has been to this state."""
        if self.cursor == self.passes == 0:
            return False
        return bool(self.pending[0] <= state <= self.pending[self.cursor - 1])

    def explain(self, state: int) -> Explanation:
        mdp, tables, one = self.mdp, self.state, np.array([state])
        if mdp.model.role[state] > EXIT:
            return arithmetic.explain_idle(mdp, state)
        successors = mdp.model.successor[state].tolist()
        read = arithmetic.read_now(mdp, tables.values, state)
        policy = None if self.kind == BOTH else self._chances(tables.choice, one)[0]

        if self.kind == IMPROVEMENT and self._passed(state):
            assert self.old_choice is not None and policy is not None
            best, old_policy = best_table(mdp, self._deciding, one)[0], self._chances(self.old_choice, one)[0]
            return arithmetic.explain_improvement(mdp, state, read, best, old_policy, policy)
        old, when = tables.before[state], "This sweep" if len(self.pending) > 1 else "This backup"
        if self.solved:
            when = "Solved exactly"
        elif self._walking and tables.fresh[state]:
            read, when = dict(zip(successors, tables.read[state].tolist(), strict=True)), "Its last backup"
        elif not self._walking and self._passed(state):
            # Undo what this pass has written since: in place, only this state and those after it.
            since = 0 if self.order == SYNCHRONOUS else state
            read |= {
                each: float(tables.before[each]) for each in read if each >= since and self._passed(each)
            }
        else:
            old, when = tables.values[state], "A backup now would give"
        if np.isinf(tables.values[state]):
            old = tables.values[state]
        return arithmetic.explain_backup(mdp, state, read, policy, float(old), when)
