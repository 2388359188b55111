"""Taking an algorithm to any place in its run: forward in slices, and back by replaying from a checkpoint."""

import math
from dataclasses import replace
from time import perf_counter

from gridlab.algorithms.protocol import Algorithm, AlgorithmSpec, HandStep, RunConfig, Script
from gridlab.exact.solver import ExactSolver
from gridlab.mdp import Cell
from gridlab.runs.arguments import check_unit, hand_step, whole_number
from gridlab.runs.checkpoints import Checkpoints
from gridlab.runs.frame import END, Place
from gridlab.runs.history import History, Rows
from gridlab.runs.starting import start
from gridlab.runs.stopwatch import work_seconds
from gridlab.runs.until import Search, event_named
from gridlab.worlds.base import BaseWorld

_SLICE_SECONDS = 0.01
PROGRESS_SECONDS = 0.05


class RunTimeline:
    def __init__(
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

    @property
    def position(self) -> int:
        """The number of backups, or for a learner of steps, since the start."""
        return int(self.algorithm.clock[self._finest])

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

    # Moving

    def go_to(self, place: Place) -> None:
        while not self.approach(place, PROGRESS_SECONDS):
            if self.solver.progress:
                self.solver.progress(self.share_done(place))

    def seek(self, position: int) -> None:
        self.go_to(Place(self._finest, max(0, whole_number("position", position))))

    def reset(self) -> None:
        """Go back to the start, and forget any hand steps. `seek(0)` keeps them."""
        self.seek(0)
        if self._script.hand_steps:
            self._rewrite({})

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

    # Searching for an event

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

    # Hand steps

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
