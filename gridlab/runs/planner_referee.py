"""The referee of planners: it records their passes, stops them at a count, and ends a run that can't end."""

import math
from typing import NamedTuple

import numpy as np

from gridlab.algorithms.planning.clock import PlannerClock
from gridlab.algorithms.planning.planner import Passes, Planner
from gridlab.algorithms.protocol import BOTH, IMPROVEMENT, AlgorithmSpec, Record
from gridlab.exact.solver import ExactSolver
from gridlab.exact.values import ValueFunction
from gridlab.mdp import Floats
from gridlab.numerals import counted
from gridlab.runs.diagnosis import Diagnosis
from gridlab.runs.gaps import gaps_of, sweep_gaps_of
from gridlab.runs.history import GAPS, PLANNER_COLUMNS, SWEPT_GAPS, Rows, blank_rows
from gridlab.runs.referee import Halt, Referee, next_due
from gridlab.runs.report import Ending, Report

FIRST_LOOK = 100
"""The passes for which values are left to run away, at the least."""
STALL = 1000
"""The passes without progress after which a run has stalled, if they are also half of all."""
_MOST_PASSES = 4096  # in one call
_MOST_SNAPSHOT_VALUES = 100_000
_MOST_ROUNDS = 50_000
_LOOKS, _MEASURES = 16, 4  # in each doubling of the passes; a small world is measured after every pass
_NO_GREEDY = math.nan, np.empty((0, 0), np.bool_)


class _Progress(NamedTuple):
    """How near the truth a run has come, as of the referee's last look at its values."""

    records: tuple[float, ...]  # the least of each of Diagnosis.distances so far
    record_age: int  # the passes at which one of them was set


class PlannerReferee(Referee[Planner]):
    def __init__(self, spec: AlgorithmSpec, solver: ExactSolver, measured: bool) -> None:
        super().__init__(spec, solver, measured)
        self._large = self.mdp.states > _MOST_SNAPSHOT_VALUES // 4
        """Whether only some sweeps are measured, since measuring one costs as much as making it."""
        self._progress: _Progress | None = None
        self._endings: dict[int, Ending] = {}
        """The endings that the referee has imposed, by position."""
        self._labelled: tuple[int, Report] | None = None
        self._greedy = _NO_GREEDY
        """A position of value iteration, and each live state's best actions there."""

    def truth(self, algorithm: Planner) -> ValueFunction:
        optimises = algorithm.first_kind == BOTH or algorithm.alternates
        return self.solver.optimum if optimises else self.evaluate(algorithm.pi)

    # Advancing

    def advance(
        self, algorithm: Planner, unit: str, target: float, work: int, last_row: Record | None
    ) -> Rows:
        now, limit = algorithm.now, self._sweep_limit(algorithm)
        passes: float = min(
            _MOST_PASSES, work // len(self.mdp.live) + 1, limit - now.sweeps % limit if limit else math.inf
        )
        if unit == "backup":
            work = int(min(work, target - now.position))
        elif unit == "sweep" or algorithm.first_kind == BOTH:
            passes = min(passes, target - (now.passes if unit == "sweep" else now.phases))
        recording, look = last_row is not None, self._next_look(algorithm)
        snapping = recording and self.measured and not self._large
        if snapping:
            passes = min(passes, _MOST_SNAPSHOT_VALUES // self.mdp.states)
        elif recording and self.measured:
            passes = min(passes, next_due(age := _age_in_phase(now), _MEASURES) - age)
        passes = max(1, int(min(passes, look - now.passes)))
        snapshots = np.empty((passes if snapping else 0, self.mdp.states))
        before = (algorithm.sweeps.before if now.place else algorithm.V).copy() if snapping else None

        done = algorithm.advance(work, passes, snapshots)
        if not (recording and len(done.deltas)):
            return blank_rows(0, PLANNER_COLUMNS)
        rows, age = _rows(algorithm, done), _age_in_phase(now)
        if snapping and now.kind != IMPROVEMENT and not now.solved:
            self._measure(rows, algorithm, snapshots[: len(rows)], before)
        elif now.place == 0 and (age == 0 or next_due(age - 1, _MEASURES) == age or self.halt(algorithm)):
            self._measure(rows[-1:], algorithm, algorithm.V[None], algorithm.sweeps.before)
        if now.by_hand:
            self._progress = None
        elif now.passes == look and not algorithm.stopped:
            self._watch(algorithm)
        return rows

    def opening(self, algorithm: Planner) -> Rows:
        row = blank_rows(1, PLANNER_COLUMNS)
        row[["position", "phase", "in_phase", "changed", "sweeps", "backups"]] = 0
        row["kind"] = algorithm.first_kind
        return self._measure(row, algorithm, algorithm.V[None])

    def _measure(self, rows: Rows, planner: Planner, snapshots: Floats, before: Floats | None = None) -> Rows:
        """`before` is the values as the pass that led to the first snapshot found them."""
        if not self.measured:
            return rows
        truth = (self.truth(planner) if planner.evaluates_only else self.solver.optimum).values
        if planner.now.kind != BOTH:
            gaps = gaps_of(self.mdp, self.mdp.live, snapshots, planner.pi, truth)
        elif before is None:
            gaps = gaps_of(self.mdp, self.mdp.live, snapshots, None, truth)
        else:
            gaps = self._sweep_gaps(rows["position"], before, snapshots, truth)
        for name, column in zip(GAPS + SWEPT_GAPS, gaps.T, strict=False):
            rows[name] = column
        return rows

    def _sweep_gaps(self, positions: Floats, before: Floats, snapshots: Floats, truth: Floats) -> Floats:
        """The greedy actions carry over from the sweep before, if that was measured."""
        live, (position, greedy) = len(self.mdp.live), self._greedy
        if position != positions[0] - live:
            greedy = np.zeros((live, len(self.mdp.actions)), np.bool_)
            sweep_gaps_of(self.mdp, greedy, before[None], truth)
        self._greedy = positions[-1], greedy
        return sweep_gaps_of(self.mdp, greedy, snapshots, truth)

    # Watching for a run that can't end

    def _age(self, planner: Planner) -> int:
        """The passes since the last hand step."""
        passes = planner.now.passes
        return passes - max((at + 1 for at in planner.config.script.hand_steps if at < passes), default=0)

    def _next_look(self, planner: Planner) -> float:
        """The passes at which to look at the values. With a discount and no cell left out, every run ends."""
        if self.mdp.gamma < 1 and planner.order != "trajectory":
            return math.inf
        age = self._age(planner)
        return planner.now.passes - age + max(FIRST_LOOK, next_due(age, _LOOKS))

    def _watch(self, planner: Planner) -> None:
        diagnosis, age = Diagnosis(planner, self.solver, self.truth(planner)), self._age(planner)
        best = self._progress or _Progress(diagnosis.distances, age)
        # Trajectories creep on for ever where a cell is rarely visited, so only real gains count there.
        share = 0.9 if planner.order == "trajectory" else 1 - 1e-9
        if any(now < share * record for now, record in zip(diagnosis.distances, best.records, strict=True)):
            best = _Progress(tuple(map(min, diagnosis.distances, best.records)), age)
        stalled = age - best.record_age > max(STALL, best.record_age)
        if self._may_end(planner, diagnosis) and (ending := diagnosis.cannot_end(stalled)):
            self._endings[planner.now.position] = ending
        self._progress = best

    def _may_end(self, planner: Planner, diagnosis: Diagnosis) -> bool:
        """Whether the run may be ended: not before a count that was asked for, nor while the user steps."""
        for count in ("sweeps", "episodes"):
            if (asked := planner.options[count]) and planner.counts[count] <= asked:
                return False
        return not len(diagnosis.endless) or planner.now.passes >= planner.config.script.patience

    def forget_after(self, position: int) -> None:
        self._endings = {at: ending for at, ending in self._endings.items() if at <= position}
        self._progress = self._labelled = None
        self._greedy = _NO_GREEDY

    # Endings

    def _sweep_limit(self, planner: Planner) -> int:
        """The user's count, or else one so large that only a run that would seem to hang reaches it."""
        if (given := planner.options["sweeps"]) is not None:
            return int(given)
        work = self.mdp.sweep_cost * (10 if planner.sweeps.picker else 1)
        return int(np.clip(round(5e10 / work, -4), 20_000, 2_000_000))

    def _count_reached(self, planner: Planner) -> Ending | None:
        now, walk, every = planner.now, planner.trajectories, planner.options["episodes"]
        sweeps, limit = counted(now.sweeps, "sweep"), self._sweep_limit(planner)
        asked = planner.options["sweeps"] is not None
        why = "" if asked else " The values are still changing, too slowly to wait for."
        stopped = Ending("stopped", f"Stopped after {sweeps}.{why}")
        if now.kind == IMPROVEMENT:
            return stopped if not asked and now.place == 0 and now.rounds % _MOST_ROUNDS == 0 else None
        if walk and every is not None and walk.between_episodes and _at_multiple(walk.episodes, every):
            return Ending("stopped", f"Stopped after {counted(walk.episodes, 'episode')}.")
        if limit == 0:
            return stopped if now.position == 0 else None
        return stopped if now.place == 0 and now.only is None and _at_multiple(now.sweeps, limit) else None

    def _imposed_ending(self, planner: Planner) -> Ending | None:
        """The ending that the referee gives a run which its own rule has not ended."""
        if planner.hand_step_waits:
            return None
        return self._endings.get(planner.now.position) or self._count_reached(planner)

    def halt(self, algorithm: Planner) -> Halt:
        imposed = self._imposed_ending(algorithm)
        return "over" if algorithm.stopped or (imposed and imposed.final) else "paused" if imposed else ""

    def ending(self, algorithm: Planner) -> Ending | None:
        return self.report(algorithm).ending if algorithm.stopped else self._imposed_ending(algorithm)

    def report(self, algorithm: Planner) -> Report:
        if self.halt(algorithm) != "over":
            return Report(algorithm, algorithm.V, self._imposed_ending(algorithm))
        if self._labelled is None or self._labelled[0] != algorithm.now.position:
            final = algorithm.copy()
            diagnosis = Diagnosis(final, self.solver, self.truth(final))
            ending = diagnosis.label(final.stopped) if final.stopped else self._endings[final.now.position]
            self._labelled = final.now.position, diagnosis.final_answer(ending)
        return self._labelled[1]

    def share_done(self, algorithm: Planner) -> float:
        """The share of the count that was asked for, or else of the digits that Δ has to lose."""
        for count in ("sweeps", "episodes"):
            if asked := algorithm.options[count]:
                return float(min(1, algorithm.counts[count] / asked))
        first, last = self.mdp.reward_scale, algorithm.tolerance
        return math.log(first / algorithm.delta, first / last) if last < algorithm.delta < first else 0.0


def _rows(planner: Planner, done: Passes) -> Rows:
    first, rows = done.first, blank_rows(len(done.deltas), PLANNER_COLUMNS)
    each = np.arange(1, len(rows) + 1)
    backups = 0 if first.solved else each * first.size - first.place
    rows["position"], rows["backups"] = first.position + backups + first.solved, first.backups + backups
    rows["sweeps"] = first.sweeps + (each if planner.now.sweeps > first.sweeps else 0)
    rows["phase"] = first.phases + (each - 1 if first.kind == BOTH else 0)
    rows["in_phase"] = 1 if first.kind == BOTH else first.in_phase + each
    rows["changed"] = first.changes if first.kind == IMPROVEMENT else 0
    rows["kind"], rows["delta"] = first.kind, done.deltas
    return rows


def _age_in_phase(now: PlannerClock) -> int:
    """The passes of this phase, or of value iteration's whole run."""
    return now.passes if now.kind == BOTH else now.in_phase


def _at_multiple(count: int, every: int) -> bool:
    """Whether `count` is a positive multiple of `every`, or both are 0."""
    return count > 0 and count % every == 0 if every else count == 0
