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
from gridlab.runs.gaps import GAPS, gaps_of
from gridlab.runs.history import Rows, blank_rows
from gridlab.runs.referee import Halt, Referee
from gridlab.runs.report import Ending, Report

COLUMNS = f"position phase kind in_phase changed sweeps backups delta {' '.join(GAPS)}"
FIRST_LOOK = 100
"""The passes for which values are left to run away, at the least."""
STALL = 1000
"""A run has stalled if it has come no nearer in this many passes, and in the last half of all."""
_MOST_PASSES = 4096  # in one call
_MOST_SNAPSHOT_VALUES = 100_000
_MOST_ROUNDS = 50_000


class _Look(NamedTuple):
    """What the referee remembers of its looks at the values."""

    records: tuple[float, ...]  # the least of each of Diagnosis.distances so far
    record_age: int  # the passes at which one of them was set


class PlannerReferee(Referee[Planner]):
    def __init__(self, spec: AlgorithmSpec, solver: ExactSolver, measured: bool) -> None:
        super().__init__(spec, solver, measured)
        self._large = self.mdp.states > _MOST_SNAPSHOT_VALUES // 4
        """Measuring costs as much as a sweep, so a large world is measured only when it is due."""
        self._look: _Look | None = None
        self._calls: dict[int, Ending] = {}
        """By position: where it has ended a run itself."""
        self._labelled: tuple[int, Report] | None = None

    def truth(self, algorithm: Planner) -> ValueFunction:
        return (
            self.solver.optimum
            if algorithm.first_kind == BOTH or algorithm.alternates
            else self.evaluate(algorithm.pi)
        )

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
            passes = min(passes, _next_due(age := _age_in_phase(now)) - age)
        passes = max(1, int(min(passes, look - now.passes)))
        snapshots = np.empty((passes if snapping else 0, self.mdp.states))

        done = algorithm.advance(work, passes, snapshots)
        if not (recording and len(done.deltas)):
            return blank_rows(0, COLUMNS)
        rows, age = _rows(algorithm, done), _age_in_phase(now)
        if snapping and now.kind != IMPROVEMENT and not now.solved:
            self._measure(rows, algorithm, snapshots[: len(rows)])
        elif now.place == 0 and (age == 0 or _next_due(age - 1) == age or self.halt(algorithm)):
            self._measure(rows[-1:], algorithm, algorithm.V[None])
        if now.by_hand:
            self._look = None
        elif now.passes == look and not algorithm.stopped:
            self._watch(algorithm)
        return rows

    def opening(self, algorithm: Planner) -> Rows:
        row = blank_rows(1, COLUMNS)
        row[["position", "phase", "in_phase", "changed", "sweeps", "backups"]], row["kind"] = (
            0,
            algorithm.first_kind,
        )
        return self._measure(row, algorithm, algorithm.V[None])

    def _measure(self, rows: Rows, planner: Planner, snapshots: Floats) -> Rows:
        if self.measured:
            truth = self.truth(planner) if planner.evaluates_only else self.solver.optimum
            policy = None if planner.now.kind == BOTH else planner.pi
            for name, column in zip(
                GAPS, gaps_of(self.mdp, self.mdp.live, snapshots, policy, truth.values).T, strict=True
            ):
                rows[name] = column
        return rows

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
        return planner.now.passes - age + max(FIRST_LOOK, _next_due(age))

    def _watch(self, planner: Planner) -> None:
        diagnosis, age = Diagnosis(planner, self.solver, self.truth(planner)), self._age(planner)
        best = self._look or _Look(diagnosis.distances, age)
        # Trajectories creep on for ever where a cell is rarely visited, so only real gains count there.
        share = 0.9 if planner.order == "trajectory" else 1 - 1e-9
        if any(now < share * record for now, record in zip(diagnosis.distances, best.records, strict=True)):
            best = _Look(tuple(map(min, diagnosis.distances, best.records)), age)
        stalled = age - best.record_age > max(STALL, best.record_age)
        if self._may_end(planner, diagnosis) and (ending := diagnosis.cannot_end(stalled)):
            self._calls[planner.now.position] = ending
        self._look = best

    def _may_end(self, planner: Planner, diagnosis: Diagnosis) -> bool:
        """A count that was asked for comes first, and so does a user who is watching values run away."""
        if any(
            planner.counts.get(count, 0) <= (planner.options[count] or -1) for count in ("sweeps", "episodes")
        ):
            return False
        return not len(diagnosis.endless) or planner.now.passes >= planner.config.script.patience

    def forget_after(self, position: int) -> None:
        self._calls = {at: ending for at, ending in self._calls.items() if at <= position}
        self._look = self._labelled = None

    # Endings

    def _sweep_limit(self, planner: Planner) -> int:
        """The user's count, or else one so large that only a run that would seem to hang reaches it."""
        if (given := planner.options["sweeps"]) is not None:
            return int(given)
        work = self.mdp.model.successor.size * len(self.mdp.actions) * (10 if planner.sweeps.picker else 1)
        return int(np.clip(round(5e10 / work, -4), 20_000, 2_000_000))

    def _count_reached(self, planner: Planner) -> Ending | None:
        now, picker, every = planner.now, planner.sweeps.picker, planner.options["episodes"]
        sweeps, limit = counted(now.sweeps, "sweep"), self._sweep_limit(planner)
        too_slow = Ending(
            "stopped", f"Stopped after {sweeps}. The values are still changing, too slowly to wait for."
        )
        if now.kind == IMPROVEMENT:
            endless = planner.options["sweeps"] is None and now.place == 0 and now.rounds % _MOST_ROUNDS == 0
            return too_slow if endless else None
        if picker and every is not None and picker.between_episodes and _at_multiple(picker.episodes, every):
            return Ending("stopped", f"Stopped after {counted(picker.episodes, 'episode')}.")
        if (
            now.place == 0
            and now.only is None
            and _at_multiple(now.sweeps, limit)
            and (limit or not now.position)
        ):
            return (
                too_slow
                if planner.options["sweeps"] is None
                else Ending("stopped", f"Stopped after {sweeps}.")
            )
        return None

    def _called(self, planner: Planner) -> Ending | None:
        """The ending that the referee gives a run which its own rule has not ended."""
        if planner.hand_step_waits:
            return None
        return self._calls.get(planner.now.position) or self._count_reached(planner)

    def halt(self, algorithm: Planner) -> Halt:
        called = self._called(algorithm)
        return "over" if algorithm.stopped or (called and called.final) else "paused" if called else ""

    def ending(self, algorithm: Planner) -> Ending | None:
        return self.report(algorithm).ending if algorithm.stopped else self._called(algorithm)

    def report(self, algorithm: Planner) -> Report:
        if self.halt(algorithm) != "over":
            return Report(algorithm, algorithm.V, self._called(algorithm))
        if self._labelled is None or self._labelled[0] != algorithm.now.position:
            final = algorithm.copy()
            diagnosis = Diagnosis(final, self.solver, self.truth(final))
            ending = diagnosis.label(final.stopped) if final.stopped else self._calls[final.now.position]
            self._labelled = final.now.position, diagnosis.final_answer(ending)
        return self._labelled[1]

    def share_done(self, algorithm: Planner) -> float:
        """By the count that was asked for, or else by the digits that Δ has lost."""
        for count in ("sweeps", "episodes"):
            if asked := algorithm.options[count]:
                return float(min(1, algorithm.counts[count] / asked))
        first, last = self.mdp.reward_scale, algorithm.tolerance
        return math.log(first / algorithm.delta, first / last) if last < algorithm.delta < first else 0.0


def _rows(planner: Planner, done: Passes) -> Rows:
    first, rows = done.first, blank_rows(len(done.deltas), COLUMNS)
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


def _next_due(age: int) -> int:
    """Each of the first 32 passes is due, and from there 16 in each doubling."""
    stride = 1 << max(age.bit_length() - 5, 0)
    return (age // stride + 1) * stride


def _at_multiple(count: int, every: int) -> bool:
    """A count of 0 is reached before the first step, and never again."""
    return count > 0 and count % every == 0 if every else count == 0
