"""Generalized policy iteration: passes of evaluation and improvement, in the order that an algorithm sets."""

import math
from abc import abstractmethod
from dataclasses import replace
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from gridlab.algorithms.explanation import Explanation
from gridlab.algorithms.planning import arithmetic
from gridlab.algorithms.planning.asynchronous import ASYNCHRONOUS, Picker
from gridlab.algorithms.planning.clock import PlannerClock
from gridlab.algorithms.planning.policy_improvement import policy_improvement
from gridlab.algorithms.planning.stopping import StopRule
from gridlab.algorithms.planning.sweeps import CURSOR, Sweeps
from gridlab.algorithms.planning.trajectories import Trajectories
from gridlab.algorithms.protocol import BOTH, EVALUATION, IMPROVEMENT, Algorithm, RunConfig
from gridlab.errors import InputError
from gridlab.exact.evaluation import PolicyEvaluator
from gridlab.exact.values import ValueFunction
from gridlab.kernels.bellman import Lookahead, best_table, evenly
from gridlab.mdp import EXIT, Bools, Floats, States, frozen

_NO_SNAPSHOTS = np.empty((0, 0))


class Passes(NamedTuple):
    """The passes that one call completed. They are all of one kind."""

    first: PlannerClock
    """The clock as the call began."""
    deltas: Floats
    """Δ for each; nan for an improvement."""


class Planner(Algorithm):
    """Runs the passes, hand steps included. An algorithm supplies its backups, and says what comes next."""

    first_kind: int
    alternates = False
    """Whether it goes in rounds of evaluation and improvement."""

    def __init__(self, config: RunConfig) -> None:
        super().__init__(config)
        mdp, options = self.mdp, self.options
        self.order: str = options["order"]
        self.exact: bool = options.get("exact", False)
        if options["episodes"] is not None and self.order != "trajectory":
            raise InputError("a planner has episodes only in the trajectory order")
        self.V = config.opening_values()
        self.pi: Floats = frozen(np.empty((0, 0)))
        """[state, action]. It is replaced and never changed. Value iteration has none until a hand step."""
        if self.first_kind != BOTH:
            self.pi = frozen(mdp.uniform_policy() if config.first_policy is None else config.first_policy)
        self.old_pi: Floats | None = None
        """The policy before the last improvement."""
        self.solution: ValueFunction | None = None
        """What a linear solve found, until a backup changes the values."""
        live = frozen(mdp.live, np.uint32)
        self.sweeps = Sweeps(
            ahead=Lookahead.of(mdp),
            states=live,
            queue=live,
            synchronous=self.order == "synchronous",
            picker=Picker.of(mdp, self.order, options["seed"]) if self.order in ASYNCHRONOUS else None,
            policy=None,
            rule=StopRule.of(options["theta"], mdp.gamma, self.V),
            before=self.V.copy(),
            cursor=np.zeros(1, CURSOR),
            deltas=np.empty(0),
            snapshots=_NO_SNAPSHOTS,
        )
        self.now = PlannerClock(self.first_kind, len(mdp.live))
        self._next_kind, self._stop_reason = self.first_kind, ""
        self._backed_up_alone: tuple[int, ...] = ()

    # What an algorithm supplies, and what it calls

    @abstractmethod
    def back_up(self, sweeps: Sweeps) -> None:
        """Run the algorithm's kernel on `self.V`."""

    @abstractmethod
    def after_pass(self, settled: bool) -> None:
        """Go on, or call `next_phase` or `stop`. `settled` is by the planner's own rule."""

    @property
    def sweeps_to_decision(self) -> float:
        """How many sweeps may go by without `after_pass`, unless the values settle."""
        return math.inf

    def next_phase(self, kind: int) -> None:
        self.now.close_phase()
        self._next_kind = kind

    def stop(self, reason: str) -> None:
        self.now.close_phase()
        self._stop_reason = reason

    # Advancing

    @property
    def hand_step_waits(self) -> bool:
        return self.now.place == 0 and self.now.passes in self.config.script.hand_steps

    @property
    def stopped(self) -> str:
        """Why its own rule has ended it; empty if it has not."""
        return "" if self.hand_step_waits else self._stop_reason

    def advance(self, backups: int, passes: int, snapshots: Floats = _NO_SNAPSHOTS) -> Passes:
        """Go on, by at most these many backups and passes. How a run is cut into calls changes nothing.

        `snapshots`, with a row for each of `passes`, receives the values after each sweep.
        """
        if self.now.place == 0:
            self._begin_pass()
        first, settled = replace(self.now), True
        if self.now.kind == IMPROVEMENT:
            deltas = self._improve(backups)
        elif self.now.solved:
            deltas = self._solve()
        else:
            deltas, settled = self._sweep(backups, passes, snapshots), bool(self.sweeps.cursor[0]["settled"])
        if len(deltas):
            self.now.count_passes(len(deltas))
            if self.now.by_hand:
                self.next_phase(self.first_kind)
            elif self.now.place == 0:
                self.after_pass(settled)
        return Passes(first, deltas)

    def _begin_pass(self) -> None:
        now, step = self.now, self.config.script.hand_steps.get(self.now.passes)
        kind, now.only = step or (self._next_kind, None)
        if step:
            now.close_phase()
        if now.kind == BOTH and kind != BOTH:
            self.pi = frozen(self.whole_policy() if now.passes else self.mdp.uniform_policy())
        if self.sweeps.picker and (kind != now.kind or now.only is not None):
            self.sweeps.picker.fresh[:] = False
        now.kind, now.by_hand, now.size = kind, bool(step), len(self._states())
        now.solved, self._stop_reason = self.exact and kind == EVALUATION and not step, ""
        if kind == IMPROVEMENT:  # the values hold still, so all is decided at once, and shown cell by cell
            sizes = self.rule.sizes(self.V)
            improved = policy_improvement(self._value_function, self.pi, self._states(), sizes)
            self.old_pi, self.pi = self.pi, frozen(improved)
            now.changes = int((self.pi != self.old_pi).any(axis=1).sum())

    def _states(self) -> States:
        return self.mdp.live if self.now.only is None else np.array([self.now.only])

    @property
    def _value_function(self) -> ValueFunction:
        """What an improvement goes by."""
        return self.solution or ValueFunction(self.mdp, self.V)

    def _improve(self, backups: int) -> Floats:
        self.now.count_backups(min(backups, self.now.size - self.now.place))
        return np.full(0 if self.now.place else 1, np.nan)

    def _solve(self) -> Floats:
        self.solution = PolicyEvaluator(self.mdp, self.config.progress).evaluate(self.pi)
        self.sweeps.before[:], self.V[:] = self.V, self.solution.values
        self.now.position += 1
        with np.errstate(invalid="ignore"):
            change = np.abs(self.V - self.sweeps.before)
        return np.array([change.max(initial=0, where=np.isfinite(change))])

    def _sweep(self, backups: int, passes: int, snapshots: Floats) -> Floats:
        now, hand_steps = self.now, self.config.script.hand_steps
        to_hand_step = (at - now.passes for at in hand_steps if at > now.passes)
        passes = 1 if now.by_hand else int(min(passes, self.sweeps_to_decision, *to_hand_step))
        sweeps = self.sweeps._replace(
            policy=None if now.kind == BOTH else self.pi, deltas=np.empty(passes), snapshots=snapshots
        )
        if now.only is not None:
            alone = frozen(self._states(), np.uint32)
            sweeps = sweeps._replace(states=alone, queue=alone, picker=None)
            self._backed_up_alone += (now.only,)
        if self.exact:  # a linear solve may have left infinite values
            sweeps, self.solution = sweeps._replace(ahead=Lookahead.of(self.mdp, finite=False)), None
        cursor = sweeps.cursor[0]
        cursor["left"], cursor["swept"] = min(backups, passes * now.size - now.place), 0
        if sweeps.picker:
            sweeps = sweeps._replace(queue=sweeps.picker.picked)
        if self.trajectories:
            self.trajectories.pause_every(self.options["episodes"])
        self.back_up(sweeps)
        now.count_backups(int(cursor["swept"] * now.size + cursor["place"]) - now.place)
        return sweeps.deltas[: cursor["swept"]]

    # Reading

    def copy(self) -> Self:
        twin = super().copy()
        twin.now = replace(self.now)
        return twin

    @property
    def nbytes(self) -> int:
        """What a copy costs to keep, with its policies: they are shared only until an improvement."""
        return super().nbytes + (0 if self.evaluates_only else 2 * self.pi.nbytes)

    @property
    def rule(self) -> StopRule:
        return self.sweeps.rule

    @property
    def trajectories(self) -> Trajectories | None:
        picker = self.sweeps.picker
        return picker.order if picker and isinstance(picker.order, Trajectories) else None

    @property
    def delta(self) -> float:
        """The largest change in this sweep so far, or else in the last."""
        return float(self.sweeps.cursor[0]["delta"])

    @property
    def tolerance(self) -> float:
        return self.rule.theta or super().tolerance

    @property
    def clock(self) -> dict[str, float]:
        now = self.now
        sweep = 0.5 if now.place else 0
        phase = 0.5 if now.place or now.in_phase else 0
        if now.in_phase and self.hand_step_waits:  # which ends the phase
            phase = 1
        return {"backup": now.position, "sweep": now.passes + sweep, "phase": now.phases + phase}

    @property
    def counts(self) -> dict[str, int]:
        counts = {"backups": self.now.backups, "sweeps": self.now.sweeps}
        if self.now.rounds or self.alternates:
            counts["improvements"] = self.now.improvements
        if self.trajectories:
            counts["episodes"] = self.trajectories.episodes
        return counts

    @property
    def values(self) -> Floats:
        return self.V

    def policy(self, states: States) -> Floats:
        if self.now.kind == BOTH:
            return evenly(best_table(self.mdp, self.V, states))
        if self.now.kind == IMPROVEMENT and self.now.place and self.old_pi is not None:
            return np.where(self._passed(states)[:, None], self.pi[states], self.old_pi[states])
        return self.pi[states]

    def changed(self, states: States) -> Bools:
        if self.old_pi is None or (self.first_kind == BOTH and self.now.kind != IMPROVEMENT):
            return super().changed(states)
        return np.asarray((self.policy(states) != self.old_pi[states]).any(axis=1))

    def _passed(self, states: States) -> Bools:
        """[state]: whether the pass, going row by row, has been there."""
        pending = self._states()
        between = (pending[0] <= states) & (states <= pending[self.now.place - 1])
        return np.asarray(between & (self.now.position > 0))

    @property
    def _picker(self) -> Picker | None:
        """The picker, if the pass is one whose states it picks."""
        now = self.now
        return self.sweeps.picker if now.kind != IMPROVEMENT and not now.solved and now.only is None else None

    @property
    def focus(self) -> int | None:
        return self.updated if self.now.place or self.now.size == 1 else None

    @property
    def updated(self) -> int | None:
        if self.now.position == 0 or self.now.solved:
            return None
        return int(self._picker.picked[0] if self._picker else self._states()[self.now.place - 1])

    def after_next_update(self) -> Self:
        twin = self.copy()
        twin.advance(1, 1)
        return twin

    def earlier_values(self, states: States, finished: bool = False) -> Floats | None:
        now = self.now
        if (
            not self.sweeps.synchronous
            or now.kind == IMPROVEMENT
            or now.solved
            or not (now.place or finished)
        ):
            return None
        written = self._passed(states) & (self.mdp.model.role[states] <= EXIT)
        return np.where(written, self.sweeps.before[states], np.nan)

    @property
    def trail(self) -> States:
        if self.trajectories and self._picker and self.focus is not None:
            return self.trajectories.latest_states()
        return super().trail

    @property
    def visits(self) -> NDArray[Any]:
        if self.sweeps.picker:
            visits = self.sweeps.picker.visits.copy()
        else:
            visits = np.where(self.mdp.model.role <= EXIT, self.now.sweeps, 0)
            visits[self.mdp.live[: 0 if self.now.kind == IMPROVEMENT else self.now.place]] += 1
        np.add.at(visits, list(self._backed_up_alone), 1)
        return visits

    def describe(self) -> str:
        if self.now.position == 0:
            return "Ready" if self.config.first_values is None else "Ready to go on from the earlier values"
        return self.now.describe(self.mdp, self.delta, self.alternates)

    def explain(self, state: int) -> Explanation:
        mdp, now, picker, one = self.mdp, self.now, self._picker, np.array([state])
        if mdp.role_of(state) > EXIT:
            return arithmetic.explain_idle(mdp, state)
        successors, before = mdp.successors(state), self.sweeps.before
        read, policy = self.V[successors], None if now.kind == BOTH else self.policy(one)[0]
        passed = self._passed(one)[0] and not picker
        if now.kind == IMPROVEMENT and passed and self.old_pi is not None:
            best = self._value_function.best(one)[0]
            return arithmetic.explain_improvement(mdp, state, read, best, self.old_pi[state], self.pi[state])
        made = bool(now.solved or passed or (picker and picker.fresh[state]))
        if now.solved:
            old, when = before[state], "Solved exactly"
        elif picker and picker.fresh[state]:
            old, when, read = (
                picker.previous[state],
                "Its last backup",
                picker.read[mdp.model.moves_from(state)],
            )
        elif passed:  # in place, it read this sweep's values only from the states before it
            old, when = before[state], "This sweep" if now.only is None else "This backup"
            read = np.where((successors < state) & (not self.sweeps.synchronous), read, before[successors])
        elif self.sweeps.synchronous and now.place and now.kind != IMPROVEMENT:
            old, when, read = self.V[state], "This sweep would give", before[successors]
        else:
            old, when = self.V[state], "A backup now would give"
        return arithmetic.explain_backup(mdp, state, read, policy, float(old), when, made=made)
