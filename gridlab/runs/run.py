"""One algorithm on one world, along a timeline that goes both ways."""

import math
from collections.abc import Callable
from copy import copy
from dataclasses import replace
from functools import cached_property
from pkgutil import resolve_name
from typing import Self

import numpy as np

from gridlab.algorithms.protocol import EVALUATION, IMPROVEMENT, Algorithm, AlgorithmSpec, RunConfig, Script
from gridlab.drawable import Drawable
from gridlab.exact.solver import ExactSolver
from gridlab.mdp import Cell, Floats
from gridlab.printing import printable
from gridlab.runs.arguments import WorldSource, as_world, state_at, whole_number
from gridlab.runs.first_policy import first_policy
from gridlab.runs.frame import END, Frame
from gridlab.runs.inheriting import inherited_learner, inherited_policy, inherited_script, inherited_values
from gridlab.runs.report import Ending, Report
from gridlab.runs.result import Result
from gridlab.runs.settings import resolve
from gridlab.runs.timeline import PROGRESS_SECONDS, RunTimeline
from gridlab.runs.value_range import ValueRange


class Run(RunTimeline, Drawable):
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
                values = inherited_values(world, report.values)
                learner = inherited_learner(world, earlier.algorithm)
                if earlier.spec is spec and not earlier.algorithm.evaluates_only:
                    policy = inherited_policy(world, report)
            elif earlier.spec is spec:
                script = inherited_script(world, earlier._script)
        config = RunConfig(world.mdp, options, policy, values, script, earlier=learner)
        super().__init__(world, spec, config, solver, measured)

    @classmethod
    def replay(cls, frame: Frame, progress: Callable[[float], None] | None = None) -> Self:
        """The run that a frame is of, hand steps and all, back at its start and safe on another thread."""
        config, run = frame.algorithm.config, cls.__new__(cls)
        solver, measured = ExactSolver(config.mdp, frame.solver, progress), frame.truth is not None
        config = replace(config, script=replace(config.script))
        RunTimeline.__init__(run, frame.world, frame.spec, config, solver, measured)
        return run

    # Where it is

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

    def result(self) -> Result:
        return self._result(self.algorithm.copy())

    def _result(self, algorithm: Algorithm) -> Result:
        return Result(self.world, algorithm.counts, algorithm, self._referee)

    @printable
    def __repr__(self) -> str:
        return f"{self.spec.label}\n\n{self.result()}"

    def _caption(self) -> str:
        return self.result()._caption()

    @cached_property
    def _value_range(self) -> ValueRange:
        return ValueRange()

    def frame(self, *, passing: bool = False) -> Frame:
        """The run as it is now. A frame at the start, or in `passing`, leaves later colour scales alone."""
        report, truth, optimum = self._referee.report(self.algorithm.copy()), None, None
        if self._referee.measured:
            optimum = self.solver.optimum
            truth = (self._referee.truth(self.algorithm) if self.algorithm.evaluates_only else optimum).values
        scale = self._value_range if self.position and not passing else copy(self._value_range)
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
            scale.covering(report.values, truth),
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

    def finish(self) -> None:
        """Go on to the next ending. From a count that was reached, stay."""
        self.go_to(END)

    def until(self, event: str, cell: Cell | None = None) -> bool:
        """Go on to the first update at which an event happens. Returns False if the run ends first.

        The events are a unit's end, such as 'sweep'; a change of a 'cell' or of the 'policy'; and a 'fall'.
        """
        search = self.search(event, cell)
        while not self.pursue(search, PROGRESS_SECONDS):
            self.solver.report(self.share_done(END))
        return search.found

    def evaluate(self, cell: Cell | None = None) -> None:
        """One evaluation sweep by hand, or one backup of a cell."""
        self.by_hand(EVALUATION, None if cell is None else state_at(self.world.mdp, cell))

    def improve(self, cell: Cell | None = None) -> None:
        """One improvement by hand, of the whole policy or of a cell."""
        self.by_hand(IMPROVEMENT, None if cell is None else state_at(self.world.mdp, cell))
