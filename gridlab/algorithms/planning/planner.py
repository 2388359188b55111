"""Generalized policy iteration: passes of evaluation and improvement, in whatever order a method asks for."""

import math
from abc import abstractmethod

import numpy as np

from gridlab.algorithms.planning import sweeps
from gridlab.algorithms.planning.asynchronous import Links, sweep_asynchronously
from gridlab.algorithms.planning.judge import ACCURACY, RUNAWAY_SWEEPS, Evidence, Judge
from gridlab.algorithms.planning.lanes import NO_LANES, lanes_of
from gridlab.algorithms.planning.sweeps import IN_PLACE, PRIORITIZED, TRAJECTORY, Plan
from gridlab.algorithms.planning.tally import Tally
from gridlab.algorithms.protocol import BOTH, EVALUATION, IMPROVEMENT, Rows, RunConfig
from gridlab.errors import InputError
from gridlab.kernels import ActionSets, as_sets, best_sets, q_table
from gridlab.mdp import Floats, States

_MEASURES = ("delta", "evaluation_gap", "greedy_gap", "error")
_COLUMNS = ("position", "phase", "kind", "in_phase", "changed", "sweeps", "backups", *_MEASURES)
ROW = np.dtype([(column, np.float64) for column in _COLUMNS])
_MOST_ROWS = 4096
_NOTHING = np.empty(0)


class Planner(Tally):
    """Runs the passes. A method says what comes next, in `_review`."""

    def __init__(self, config: RunConfig, kind: int) -> None:
        super().__init__(config, kind)
        options = config.options
        if options["episodes"] is not None and self.order != TRAJECTORY:
            raise InputError("a planner has episodes only in the trajectory order")
        self.exact: bool = options.get("exact", False)
        self.links = Links.of(self.mdp, self.order)
        self._all_lanes = lanes_of(self.mdp.model)
        self.upcoming = kind
        self.starving = False
        """Whether values were found to run away, which would take all of the priority."""
        self.policy_values: Floats | None = None
        self.judge = self._new_judge()
        self._measure()

    # What a method decides

    @abstractmethod
    def _review(self, settled: bool) -> None:
        """A pass of the method's own has ended: close the phase, choose the next kind, or give a verdict."""

    def _passes_ahead(self) -> float:
        """How many sweeps may go by without a review, unless the values settle."""
        return max(1, self.judge.next_look - self.passes)

    # Advancing

    def opening(self) -> Rows:
        return self._rows(self.state.measures[None], delta=np.nan, in_phase=0)

    def advance(self, unit: str, target: float, work: int) -> Rows:
        self.at_episode_limit = False
        if self.cursor == 0:
            self._begin_pass()
        if unit == "backup":
            work = int(min(work, target - self.position))
        if self.kind == IMPROVEMENT:
            return self._improve(work)
        if self.solved:
            return self._solve()
        passes = math.inf
        if unit == "sweep":
            passes = target - self.passes
        elif unit == "phase" and self.kind == BOTH:
            passes = target - self.phases
        return self._sweep(work, passes)

    def _begin_pass(self) -> None:
        step = self.config.script.hand_steps.get(self.passes)
        was_greedy = self.kind == BOTH
        kind = self.upcoming if step is None else step.kind
        if step and self.in_phase:
            self._close_phase()
        if was_greedy and kind != BOTH and self.passes:
            self.state.choice[:] = best_sets(self.mdp, self.values, np.arange(self.mdp.states))
            self.policy_values = None
        self.by_hand = step is not None
        self.pending = self.mdp.live if step is None or step.state is None else np.array([step.state])
        self.solved = self.exact and kind == EVALUATION and not self.by_hand
        self.kind, self.verdict, self.final_truth, self.follows_optimum = kind, None, None, False
        if kind != IMPROVEMENT or self.by_hand:
            self.evaluated = None
        if kind == IMPROVEMENT:
            self.old_choice, self.changes, self.escapes = self.state.choice.copy(), 0, self._escapes()
        if was_greedy != (kind == BOTH):
            self.state.fresh[:] = False
            self._measure()
        if kind == EVALUATION and self.in_phase == 0 and np.isinf(self.values).any():
            self._mark_runaways(self._exact_values())

    def _sweep(self, work: int, passes: float) -> Rows:
        hand_steps = self.config.script.hand_steps
        limits = [
            passes,
            self._passes_ahead(),
            _MOST_ROWS,
            *(at - self.passes for at in hand_steps if at > self.passes),
        ]
        if self._sweep_limit:
            limits.append(self._sweep_limit - self.sweeps % self._sweep_limit)
        # A judge's first sweep is taken alone, to note the size of the values.
        most = 1 if self.by_hand or self.passes == self.judge.began else int(min(limits))
        size = len(self.pending)
        measures = np.empty((most, len(self.state.measures)))
        arguments = (
            *(self.mdp.model, self.mdp.sizes, self.state, self._plan(), self.cursor),
            *(min(work, most * size - self.cursor), measures, self.judge.quiet_until - self.passes),
        )
        if self.asynchronous:
            every = self.config.options["episodes"]
            last = (self.episodes // every + 1) * every if every else -1
            done, swept, settled = sweep_asynchronously(*arguments, self.links, last)
            self.at_episode_limit = self.episodes == last
        else:
            done, swept, settled = sweeps.sweep_in_order(*arguments)

        each = np.arange(1, swept + 1)
        whole = size == len(self.mdp.live)
        rows = self._rows(
            measures[:swept],
            position=self.position - self.cursor + each * size,
            backups=self.backups - self.cursor + each * size,
            sweeps=self.sweeps + each * whole,
            **(
                {"phase": self.phases + each - 1} if self.kind == BOTH else {"in_phase": self.in_phase + each}
            ),
        )
        self._count(done)
        self.sweeps += swept * whole
        if not self.asynchronous:
            self.ordered_sweeps += swept * whole
            self.lone_backups += () if whole else (int(self.pending[0]),)
        if swept:
            self._end_passes(swept, settled)
        return rows

    def _improve(self, work: int) -> Rows:
        states = self.pending[self.cursor : self.cursor + work]
        self.changes += self._make_greedy(states)
        self._count(len(states))
        if self.cursor:
            return np.empty(0, ROW)
        self.rounds += 1
        if self.changes:
            self.improvements += 1
            self.policy_values = None
            self.state.fresh[:] = False
        self._measure()
        rows = self._rows(self.state.measures[None], delta=np.nan, changed=self.changes)
        self._end_passes(1, settled=False)
        return rows

    def _make_greedy(self, states: States) -> int:
        """Change the policy where it uses an action that is not tied for best. Returns the changes."""
        used, best = self.state.choice[states], best_sets(self.mdp, self._deciding, states)
        if len(self.given):
            used[used == 0] = as_sets(self.given[states[used == 0]] > 0)
        change = used & ~best != 0
        if len(self.escapes):
            escapes = self.escapes[states]
            best, change = np.where(escapes, escapes, best), np.where(escapes, used != escapes, change)
        self.state.choice[states[change]] = best[change]
        return int(np.count_nonzero(change))

    def _solve(self) -> Rows:
        truth = self._exact_values()
        self.state.before[:] = self.values
        with np.errstate(invalid="ignore"):
            change = np.abs(truth - self.values)
        self.state.values[:] = truth
        self.state.measures[sweeps.DELTA] = change.max(initial=0, where=np.isfinite(change))
        self.position += 1
        self._measure()
        rows = self._rows(self.state.measures[None])
        self._end_passes(1, settled=True)
        return rows

    def _count(self, backups: int) -> None:
        self.position += backups
        self.backups += backups
        self.cursor = (self.cursor + backups) % len(self.pending)

    def _end_passes(self, passes: int, settled: bool) -> None:
        if self.passes == self.judge.began:
            self.peak = max(self.peak, ACCURACY * float(self.state.measures[sweeps.LARGEST]))
        self.passes += passes
        if self.kind == BOTH:
            self.phases += passes
        else:
            self.in_phase += passes
        if self.by_hand:
            self._close_phase()
            self.judge = self._new_judge()
            self.upcoming = EVALUATION if self.upcoming == IMPROVEMENT else self.upcoming
        elif self.cursor == 0:
            self._review(settled)

    def _close_phase(self) -> None:
        self.phases += self.in_phase > 0
        self.in_phase = 0

    # Measuring

    def _plan(self) -> Plan:
        in_rows = len(self.pending) < len(self.mdp.live) or (self.starving and self.order == PRIORITIZED)
        truth = _NOTHING
        if self.config.measured:
            truth = self._exact_values() if self.evaluates_only else self.config.solver.optimum.values
        return Plan(
            self.mdp.live,
            self.pending,
            IN_PLACE if in_rows else self.order,
            self.kind == BOTH,
            self.given,
            self.lanes,
            truth,
            self.theta,
            ACCURACY * (1 if self.needs_truth else 1 - self.mdp.gamma),
            self.peak,
        )

    def _measure(self) -> None:
        """Needed whenever the values or the policy change outside a sweep."""
        self.lanes = self._all_lanes if np.isfinite(self.values).all() else NO_LANES
        sweeps.measure(self.mdp.model, self.mdp.sizes, self.state, self._plan())

    def _rows(self, measures: Floats, **columns: object) -> Rows:
        rows = np.zeros(len(measures), ROW)
        now = {"position": self.position, "phase": self.phases, "kind": self.kind, "in_phase": 1}
        counts = {"sweeps": self.sweeps, "backups": self.backups}
        for name, column in (now | counts | dict(zip(_MEASURES, measures.T, strict=False)) | columns).items():
            rows[name] = column
        return rows

    def _new_judge(self) -> Judge:
        # Trajectories creep on for ever where a cell is rarely visited, so only real gains count there.
        first_look, headway = (10, 0.9) if self.order == TRAJECTORY else (RUNAWAY_SWEEPS, 1 - 1e-9)
        next_look = self.passes + first_look if self.needs_truth else math.inf
        return Judge(self.passes, next_look, headway, last_record=self.passes)

    def _exact_values(self) -> Floats:
        """The present policy's true values."""
        if self.policy_values is None:
            self.policy_values = self.config.solver.values_of(self._whole_policy())
        return self.policy_values

    def _whole_policy(self) -> Floats:
        return self._own_policy(np.arange(self.mdp.states))

    def _evidence(self, truth: Floats, settled: bool) -> Evidence:
        states = self.mdp.live
        if self.order == TRAJECTORY and not self.exact:
            states = states[self.config.solver.reachable(self._whole_policy())[states]]
        self.starving |= bool(np.isinf(truth).any())
        return Evidence(
            self.mdp, states, self.values, self.state.target, truth, self.peak, self.theta, settled
        )

    # Values that run away

    def _mark_runaways(self, truth: Floats) -> None:
        """Write ±∞ where the truth is infinite. A cell that no longer is starts again from 0."""
        self.state.values[:] = np.where(
            np.isinf(truth), truth, np.nan_to_num(self.values, posinf=0, neginf=0)
        )
        self._measure()

    def _escapes(self) -> ActionSets:
        """Where every q is -inf the values can't choose: these actions at least leave a way out open."""
        doomed = np.flatnonzero(self.values == -np.inf)
        escapes = np.zeros(self.mdp.states if len(doomed) else 0, np.int32)
        if len(doomed):
            doomed = doomed[(self.q(doomed) == -np.inf).all(axis=1)]
            escapes[doomed] = as_sets(q_table(self.mdp, self.config.solver.optimum.values, doomed) > -np.inf)
        return escapes
