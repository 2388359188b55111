"""One algorithm on one world, along a timeline that goes both ways."""

import math
from collections.abc import Callable
from dataclasses import replace
from pkgutil import resolve_name
from time import perf_counter
from typing import Self

import numpy as np

from gridlab.algorithms.protocol import (
    EVALUATION,
    IMPROVEMENT,
    Algorithm,
    AlgorithmSpec,
    HandStep,
    RunConfig,
    Script,
)
from gridlab.drawable import Drawable
from gridlab.exact.solver import ExactSolver
from gridlab.mdp import Cell, Floats
from gridlab.printing import printable
from gridlab.runs.arguments import WorldSource, as_world, check_unit, hand_step, state_at, whole_number
from gridlab.runs.checkpoints import Checkpoints
from gridlab.runs.frame import END, Frame, Place
from gridlab.runs.history import History, Rows
from gridlab.runs.report import Ending, Report
from gridlab.runs.result import Result
from gridlab.runs.settings import (
    first_policy,
    inherited_learner,
    inherited_policy,
    inherited_script,
    inherited_values,
    resolve,
)
from gridlab.runs.starting import start
from gridlab.runs.stopwatch import work_seconds
from gridlab.runs.until import Search, event_named
from gridlab.runs.value_range import ValueRange
from gridlab.worlds.base import BaseWorld

_SLICE_SECONDS = 0.01
_PROGRESS_SECONDS = 0.05


class Run(Drawable):
    """`world` may be a bundled name or a path. Options are the algorithm's own, as on the command line.

    `lambda_` stands for `lambda`, and `policy` may be an array. `code` is a program to run in the algorithm's
    place, as a function or as "FILE:FUNCTION"; `algorithm` is then what to judge it as.
    `measured` records the distance from the truth as it goes. `earlier` is the run before an edit: its
    exact answers and hand steps carry over, and with `continuing` its values, policy, Q and model do instead.
    `progress` hears the share done of long work, and may raise to cancel it.
    """

    drawn_by = "gridlab.render.notebook:draw_run"

    def __init__(
        self,
        world: WorldSource,
        algorithm: str | AlgorithmSpec | None = None,
        *,
        code: object = None,
        measured: bool = False,
        earlier: "Run | None" = None,
        continuing: bool = False,
        progress: Callable[[float], None] | None = None,
        **options: object,
    ) -> None:
        world = as_world(world)
        if code is not None:
            watched = resolve_name("gridlab.coursework.watching:watched")
            algorithm, options = watched(world, code, algorithm, progress=progress, **options), {}
        spec, options = resolve(world, algorithm, **options)
        if earlier and earlier.world.mdp is world.mdp:
            solver = earlier.solver
            solver.progress = progress
        else:
            solver = ExactSolver(world.mdp, earlier.solver if earlier else None, progress)
        policy, values, script, learner = first_policy(world, options), None, Script(), None
        if earlier and (earlier.world.shape, earlier.world.mdp.names) == (world.shape, world.mdp.names):
            if continuing:
                report = earlier._referee.report(earlier.algorithm)
                values, learner = (
                    inherited_values(world, report.values),
                    inherited_learner(world, earlier.algorithm),
                )
                if earlier.spec is spec and not earlier.algorithm.evaluates_only:
                    policy = inherited_policy(world, report)
            elif earlier.spec is spec:
                script = inherited_script(world, earlier._script)
        config = RunConfig(world.mdp, options, policy, values, script, earlier=learner)
        self._start(world, spec, config, solver, measured)

    @classmethod
    def replay(cls, frame: Frame, progress: Callable[[float], None] | None = None) -> Self:
        """The run that a frame is of, hand steps and all, back at its start and safe on another thread."""
        config, run = frame.algorithm.config, cls.__new__(cls)
        solver, measured = ExactSolver(config.mdp, frame.solver, progress), frame.truth is not None
        run._start(frame.world, frame.spec, replace(config, script=replace(config.script)), solver, measured)
        return run

    def _start(
        self, world: BaseWorld, spec: AlgorithmSpec, config: RunConfig, solver: ExactSolver, measured: bool
    ) -> None:
        self.world: BaseWorld = world
        self.spec: AlgorithmSpec = spec
        self.solver: ExactSolver = solver
        self.options = config.options
        self.algorithm: Algorithm
        self.algorithm, self._referee = start(spec, replace(config, progress=solver.report), solver, measured)
        self.seconds = 0.0
        """The processor time spent reaching the furthest position."""
        self._script: Script = config.script
        self._finest, self._usual = spec.units[:2]
        self._furthest = self.algorithm.clock
        self._checkpoints = Checkpoints(self.algorithm, self._finest)
        self._history = History(self._referee.opening(self.algorithm))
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
        return self._result(self.algorithm).values

    @property
    def q(self) -> Floats:
        """[row, column, action]; nan where no action is taken."""
        return self._result(self.algorithm).q

    @property
    def policy(self) -> Floats:
        """[row, column, action]; nan where no action is taken."""
        return self._result(self.algorithm).policy

    @property
    def ending(self) -> Ending | None:
        return self._referee.ending(self.algorithm)

    @property
    def status(self) -> str:
        """'running', or how it ended: 'converged', 'stopped', 'diverged' or 'stuck'."""
        return self._referee.status(self.algorithm)

    @property
    def reason(self) -> str:
        return ending.reason if (ending := self.ending) else self.algorithm.describe()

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
        if self._referee.halt(self.algorithm):
            return END
        unit = self._usual if clock[self._usual] % 1 == 0 else self._finest
        return Place(unit, clock[unit])

    def result(self) -> Result:
        return self._result(self.algorithm.copy())

    def _result(self, algorithm: Algorithm) -> Result:
        return Result(self.world, algorithm.counts, algorithm, self._referee)

    @printable
    def __repr__(self) -> str:
        return f"{self.spec.label}\n\n{self.result()}"

    def _caption(self) -> str:
        return self.result()._caption()

    def frame(self) -> Frame:
        report, truth, optimum = self._referee.report(self.algorithm.copy()), None, None
        if self._referee.measured:
            optimum = self.solver.optimum
            truth = (self._referee.truth(self.algorithm) if self.algorithm.evaluates_only else optimum).values
        return Frame(
            self.world,
            self.spec,
            report,
            self.solver,
            self.history,
            self.position,
            int(self._furthest[self._finest]),
            self.place,
            self.seconds,
            truth,
            optimum,
            self._value_range.covering(report.values, truth),
        )

    # Moving

    def warm_up(self) -> None:
        """Compile or load the kernels that stepping and the views will need, without moving."""
        state, now = self.world.mdp.live[:1], self.algorithm.copy()
        self._referee.advance(now, self._finest, math.inf, 1, None)
        report = Report(now, np.zeros(self.world.mdp.states))
        report.q(state), report.best(state), report.arrows(state), report.explain(int(state[0]))

    def step(self, unit: str | None = None, count: int = 1) -> None:
        """Go forward by `count` of a unit: by default a sweep, or for a learner an episode."""
        self.go_to(self.place_after(unit, count))

    def back(self, unit: str | None = None, count: int = 1) -> None:
        self.step(unit, -whole_number("count", count))

    def seek(self, position: int) -> None:
        self.go_to(Place(self._finest, max(0, whole_number("position", position))))

    def reset(self) -> None:
        """Go back to the start, and forget any hand steps. `seek(0)` keeps them."""
        self.seek(0)
        if self._script.hand_steps:
            self._rewrite({})

    def finish(self) -> None:
        """Go on to the next ending. From a count that was reached, stay."""
        self.go_to(END)

    def until(self, event: str, cell: Cell | None = None) -> bool:
        """Go on to the first update at which an event happens. Returns False if the run ends first.

        The events are a unit's end, such as 'sweep'; a change of a 'cell' or of the 'policy'; and a 'fall'.
        """
        search = self.search(event, cell)
        while not self.pursue(search, _PROGRESS_SECONDS):
            self.solver.report(self.share_done(END))
        return search.found

    def search(self, event: str, cell: Cell | None = None) -> Search:
        self.allow_ending()
        return Search(event_named(event, self.algorithm, cell), self.algorithm, self._referee)

    def pursue(self, search: Search, seconds: float) -> bool:
        """Work on a search for about this long, and follow it. Returns whether it is over."""
        if self.position == search.position:
            search.advance(seconds / 2)
        if self.position == search.start < search.position:  # past any count that it has stopped at
            self.seek(search.start + 1)
        if not self.approach(Place(self._finest, search.position), seconds / 2, halting=True):
            return False
        ended_sooner = self.position < search.position
        search.found &= not ended_sooner
        return ended_sooner or search.ended

    def go_to(self, place: Place) -> None:
        while not self.approach(place, _PROGRESS_SECONDS):
            if self.solver.progress:
                self.solver.progress(self.share_done(place))

    def share_done(self, place: Place) -> float:
        """A guess at how much of the way to a place is done."""
        if place == END:
            return self._referee.share_done(self.algorithm)
        return self.algorithm.clock[place.unit] / max(place.count, 1)

    def place_after(self, unit: str | None, count: int) -> Place:
        """The place `count` whole units from here. A unit that is under way counts as one, either way."""
        unit, count = unit or self._usual, whole_number("count", count)
        check_unit(self.spec, unit)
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
        check_unit(self.spec, unit)
        count = count if count == math.inf else math.ceil(count)
        if place == END or (unit == "phase" and count > self._furthest[unit]):
            self.allow_ending()
        halting = (halting or place == END) and self.algorithm.clock[unit] <= count
        if not halting:
            self._restore(unit, count)
        while self.algorithm.clock[unit] < count:
            if (halt := self._referee.halt(self.algorithm)) and (halt == "over" or halting):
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
        """One slice of work. A replay stops at the furthest place, where recording begins again."""
        start, began, worked = self.position, perf_counter(), work_seconds()
        behind = int(self._furthest[self._finest]) - start
        work, last_row = (min(self._work, behind), None) if behind else (self._work, self.history[-1])
        try:
            rows = self._referee.advance(self.algorithm, unit, count, work, last_row)
        except BaseException:  # cancelled halfway: fall back to a state that is whole
            self.algorithm = self._checkpoints.latest(self._finest, start).copy()
            raise
        spent, clock = perf_counter() - began, self.algorithm.clock
        if not behind:
            self._history.extend(rows)
            self._furthest = clock
            self.seconds += work_seconds() - worked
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
        step = hand_step(self.spec, self.world.mdp, kind, state)
        passes = math.ceil(self.algorithm.clock["sweep"])
        self.go_to(Place("sweep", passes))
        kept = {at: step for at, step in self._script.hand_steps.items() if at < passes}
        self._rewrite(kept | {passes: step})
        return Place("sweep", passes + 1)

    def _rewrite(self, hand_steps: dict[int, HandStep]) -> None:
        """Change what comes after this place, and forget what came."""
        self._script.hand_steps = hand_steps
        self._checkpoints.drop_after(self.position)
        self._history.drop_after(self.position)
        self._referee.forget_after(self.position)
        self.seconds *= self.position / max(self._furthest[self._finest], 1)
        self._furthest = self.algorithm.clock

    def evaluate(self, cell: Cell | None = None) -> None:
        """One evaluation sweep by hand, or one backup of a cell."""
        self.by_hand(EVALUATION, None if cell is None else state_at(self.world.mdp, cell))

    def improve(self, cell: Cell | None = None) -> None:
        """One improvement by hand, of the whole policy or of a cell."""
        self.by_hand(IMPROVEMENT, None if cell is None else state_at(self.world.mdp, cell))
