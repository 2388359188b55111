"""One algorithm on one world, along a timeline that goes both ways."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from time import perf_counter, thread_time
from typing import Self

from gridlab.algorithms.protocol import (
    EVALUATION,
    IMPROVEMENT,
    Algorithm,
    AlgorithmSpec,
    Ending,
    HandStep,
    Rows,
    RunConfig,
    Script,
)
from gridlab.errors import InputError, unknown
from gridlab.exact.solver import ExactSolver
from gridlab.mdp import EXIT, Floats
from gridlab.runs.checkpoints import Checkpoints, History
from gridlab.runs.frame import END, Frame, Place
from gridlab.runs.result import Result
from gridlab.runs.settings import first_policy, inherited_policy, inherited_values, resolve
from gridlab.runs.value_range import ValueRange
from gridlab.worlds.base import BaseWorld

_SLICE_SECONDS = 0.01
_PROGRESS_SECONDS = 0.05


class Run:
    """Options are the algorithm's own, as on the command line; `lambda_` stands for `lambda`.

    `measured` records the distance from the truth as it goes. `earlier` is the run before an edit: its
    exact answers and hand steps carry over, and with `continuing` its values and policy do instead.
    `progress` hears the share done of long work, and may raise to cancel it.
    """

    def __init__(
        self,
        world: BaseWorld,
        algorithm: str | None = None,
        *,
        measured: bool = False,
        earlier: "Run | None" = None,
        continuing: bool = False,
        progress: Callable[[float], None] | None = None,
        **options: object,
    ) -> None:
        spec, options = resolve(world, algorithm, **options)
        if earlier and earlier.world.mdp is world.mdp:
            solver = earlier.solver
            solver.progress = progress
        else:
            solver = ExactSolver(world.mdp, earlier.solver if earlier else None, progress)
        policy, values, script = first_policy(world, options), None, Script()
        if earlier and earlier.world.shape == world.shape:
            if continuing:
                values = inherited_values(world, earlier.algorithm)
                if earlier.spec is spec and not earlier.algorithm.evaluates_only:
                    policy = inherited_policy(world, earlier.algorithm)
            elif earlier.spec is spec:
                script.hand_steps = {
                    at: step
                    for at, step in earlier._script.hand_steps.items()
                    if step.state is None or world.mdp.model.role[step.state] <= EXIT
                }
        self._start(world, spec, RunConfig(world.mdp, solver, options, policy, values, measured, script))

    @classmethod
    def replay(cls, frame: Frame, progress: Callable[[float], None] | None = None) -> Self:
        """The run that a frame is of, hand steps and all, back at its start and safe on another thread."""
        config = frame.algorithm.config
        solver = ExactSolver(config.mdp, config.solver, progress)
        run = cls.__new__(cls)
        run._start(frame.world, frame.spec, replace(config, solver=solver, script=replace(config.script)))
        return run

    def _start(self, world: BaseWorld, spec: AlgorithmSpec, config: RunConfig) -> None:
        self.world: BaseWorld = world
        self.spec: AlgorithmSpec = spec
        self.options = config.options
        self.solver: ExactSolver = config.solver
        self.algorithm: Algorithm = spec.start(config)
        self.seconds = 0.0
        """The processor time spent reaching the furthest position."""
        self._script: Script = config.script
        self._finest, self._usual = spec.units[:2]
        self._furthest = self.algorithm.clock
        self._checkpoints = Checkpoints(self.algorithm, self._finest)
        self._history = History(self.algorithm.opening())
        self._work = 256
        self._unsaved_seconds = 0.0
        self._value_range = ValueRange()

    # Where it is

    @property
    def position(self) -> int:
        """The number of backups, or for a learner of steps, since the start."""
        return int(self.algorithm.clock[self._finest])

    @property
    def values(self) -> Floats:
        """[row, column]; nan on walls and cliffs."""
        return self.world.mdp.value_grid(self.algorithm.values)

    @property
    def policy(self) -> Floats:
        """[row, column, action]; nan where no action is taken."""
        return self.world.mdp.action_grid(self.algorithm.whole_policy())

    @property
    def ending(self) -> Ending | None:
        return self.algorithm.ending

    @property
    def status(self) -> str:
        """'running', or how it ended: 'converged', 'stopped', 'diverged' or 'stuck'."""
        return self.algorithm.ending.status if self.algorithm.ending else "running"

    @property
    def reason(self) -> str:
        return self.algorithm.ending.reason if self.algorithm.ending else self.algorithm.describe()

    @property
    def counts(self) -> dict[str, int]:
        return self.algorithm.counts

    @property
    def history(self) -> Rows:
        return self._history.rows

    @property
    def place(self) -> Place:
        """Where it is, in terms that carry over to another world."""
        clock = self.algorithm.clock
        if self.algorithm.ending:
            return END
        unit = self._usual if clock[self._usual] % 1 == 0 else self._finest
        return Place(unit, clock[unit])

    def result(self) -> Result:
        now = self.algorithm.copy()
        return Result(
            self.world,
            self.status,
            self.reason,
            self.counts,
            self.solver,
            now.values,
            now.best,
            now.policy,
        )

    def __repr__(self) -> str:
        return f"{self.spec.label}\n\n{self.result()}"

    def frame(self) -> Frame:
        now = self.algorithm.copy()
        truth = optimum = None
        if now.config.measured:
            optimum = self.solver.optimum
            truth = self._first_policy_values if now.evaluates_only else optimum.values
        return Frame(
            self.world,
            self.spec,
            now,
            self.history,
            self.position,
            int(self._furthest[self._finest]),
            self.place,
            self.seconds,
            truth,
            optimum,
            self._value_range.covering(now.values, truth),
        )

    @cached_property
    def _first_policy_values(self) -> Floats:
        return self.solver.values_of(self.algorithm.whole_policy())

    # Moving

    def warm_up(self) -> None:
        """Compile or load the kernels that stepping and the views will need, without moving."""
        state = self.world.mdp.live[:1]
        now = self.algorithm.copy()
        now.advance(self._finest, math.inf, 1)
        now.q(state), now.best(state), now.arrows(state), now.explain(int(state[0]))

    def step(self, unit: str | None = None, count: int = 1) -> None:
        """Go forward by `count` of a unit: by default a sweep, or for a learner an episode."""
        self.go_to(self.place_after(unit, count))

    def back(self, unit: str | None = None, count: int = 1) -> None:
        self.step(unit, -count)

    def seek(self, position: int) -> None:
        self.go_to(Place(self._finest, max(0, position)))

    def reset(self) -> None:
        """Go back to the start, and forget any hand steps. `seek(0)` keeps them."""
        self.seek(0)
        if self._script.hand_steps:
            self._rewrite({})

    def finish(self) -> None:
        """Go on to the next ending. From a count that was reached, stay."""
        self.go_to(END)

    def go_to(self, place: Place) -> None:
        while not self.approach(place, _PROGRESS_SECONDS):
            if self.solver.progress:
                self.solver.progress(self._share_done(place))

    def _share_done(self, place: Place) -> float:
        if place == END:
            return self.algorithm.progress or 0.0
        return self.algorithm.clock[place.unit] / max(place.count, 1)

    def place_after(self, unit: str | None, count: int) -> Place:
        """The place `count` whole units from here. A unit that is under way counts as one, either way."""
        unit = unit or self._usual
        if unit not in self.spec.units:
            raise unknown("unit", unit, self.spec.units)
        now = self.algorithm.clock[unit]
        if count == 0:
            return Place(self._finest, self.position)
        return Place(unit, max(0, (math.floor(now) if count > 0 else math.ceil(now)) + count))

    def allow_ending(self) -> None:
        """Let values that run away be called infinite, beyond the furthest place so far.

        Finishing does this, and playing should. Until then, stepping shows them running away.
        """
        self._script.patience = min(self._script.patience, math.floor(self._furthest[self._usual]) + 1)

    def approach(self, place: Place, seconds: float, halting: bool = False) -> bool:
        """Work toward a place for about this long. Returns whether it is there, or can go no further.

        With `halting`, a count that is reached on the way stops it too.
        """
        deadline = perf_counter() + seconds
        unit, count = (self._finest, math.inf) if place == END else place
        if place == END or (unit == "phase" and count > self._furthest[unit]):
            self.allow_ending()
        halting = (halting or place == END) and self.algorithm.clock[unit] <= count
        if not halting:
            self._restore(unit, count)
        while self.algorithm.clock[unit] < count:
            if (ending := self.algorithm.ending) and (ending.final or halting):
                break
            if perf_counter() > deadline:
                return False
            self._advance(unit, count)
        return True

    def _restore(self, unit: str, count: float) -> None:
        """Jump to a checkpoint, if that is the only way or the shorter one."""
        checkpoint = self._checkpoints.latest(unit, count)
        if self.algorithm.clock[unit] > count or checkpoint.clock[self._finest] > self.position:
            self.algorithm = checkpoint.copy()
            self._unsaved_seconds = 0.0

    def _advance(self, unit: str, count: float) -> None:
        reached, start, began = self._furthest[self._finest], self.position, perf_counter()
        worked = thread_time()
        try:
            rows = self.algorithm.advance(unit, count, self._work)
        except BaseException:  # cancelled halfway: fall back to a state that is whole
            self.algorithm = self._checkpoints.latest(self._finest, start).copy()
            raise
        spent, clock = perf_counter() - began, self.algorithm.clock
        if clock[self._finest] > reached:
            self._history.extend(rows if start >= reached else rows[rows["position"] > reached])
            self._furthest = clock
            self.seconds += thread_time() - worked
        if spent > 2 * _SLICE_SECONDS:
            self._work = max(16, self._work // 2)
        elif spent < _SLICE_SECONDS / 2 and clock[self._finest] - start >= self._work:
            self._work *= 2
        self._unsaved_seconds += spent
        if self._unsaved_seconds > self._checkpoints.interval:
            self._checkpoints.add(self.algorithm)
            self._unsaved_seconds = 0.0

    def by_hand(self, kind: int, state: int | None = None) -> None:
        """One evaluation sweep or one improvement, of one state or of all. It replaces what came next."""
        self.go_to(self.plan_by_hand(kind, state))

    def plan_by_hand(self, kind: int, state: int | None = None) -> Place:
        """Put a hand step next on the timeline, and return the place just after it."""
        if not self.spec.takes_hand_steps:
            raise InputError("only a method that sweeps can be stepped by hand")
        if kind not in (EVALUATION, IMPROVEMENT):
            raise ValueError("a hand step is an evaluation or an improvement")
        if state is not None and self.world.mdp.model.role[state] > EXIT:
            raise InputError(
                f"the cell {self.world.mdp.cell(state)} takes no action, so it has nothing to update"
            )
        passes = math.ceil(self.algorithm.clock["sweep"])
        self.go_to(Place("sweep", passes))
        kept = {at: step for at, step in self._script.hand_steps.items() if at < passes}
        self._rewrite(kept | {passes: HandStep(kind, state)})
        return Place("sweep", passes + 1)

    def _rewrite(self, hand_steps: dict[int, HandStep]) -> None:
        """Change what comes after this place, and forget what came."""
        self._script.hand_steps = hand_steps
        self._checkpoints.drop_after(self.position)
        self._history.drop_after(self.position)
        self.seconds *= self.position / max(self._furthest[self._finest], 1)
        self._furthest = self.algorithm.clock

    def evaluate(self, cell: tuple[int, int] | None = None) -> None:
        """One evaluation sweep by hand, or one backup of a cell."""
        self.by_hand(EVALUATION, None if cell is None else self.world.mdp.state(cell))

    def improve(self, cell: tuple[int, int] | None = None) -> None:
        """One improvement by hand, of the whole policy or of a cell."""
        self.by_hand(IMPROVEMENT, None if cell is None else self.world.mdp.state(cell))
