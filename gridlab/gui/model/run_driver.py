"""The RunDriver moves a Run as the user asks, a slice at a time. It lives on the RunThread."""

import math
from collections.abc import Callable
from time import perf_counter

import numpy as np

from gridlab.algorithms.protocol import EVALUATION
from gridlab.errors import InputError, unknown
from gridlab.gui.model.jobs import progress
from gridlab.gui.model.watched_code import WatchedCode
from gridlab.mdp import Cell
from gridlab.runs.frame import END, Frame, Place
from gridlab.runs.run import Run
from gridlab.runs.settings import resolve
from gridlab.runs.until import Search
from gridlab.worlds.base import BaseWorld

_SLICE_SECONDS = 0.004
"""The length of a slice. The run overshoots it by up to 10 ms, and must still fit between two frames."""
_PAUSING_SECONDS = 0.1
_UNSEEN_SECONDS = 0.3
"""How long the run may work toward a place before the way there is shown."""
_FINISHING_SECONDS = 0.6
"""The same for a learner that is finishing. After that it is shown three times in as long."""


class RunDriver:
    def __init__(self, announce: Callable[[str], None]) -> None:
        self._announce = announce
        self.run: Run | None = None
        self._wanted: BaseWorld | None = None
        """A world that the run has yet to be built for."""
        self._code: WatchedCode | None = None
        self._afresh = self._continuing = False
        self._inherited = False
        """Whether the run began from an earlier run's values."""
        self._compiled: set[object] = set()
        self._anchor: Place | None = None
        """Where the user last put the run. Edits return there, even after one that ended sooner."""
        self._target: Place | None = None
        self._search: Search | None = None
        self._anchor_is_new = False
        """Whether the anchor was set after the last edit, and so holds for another algorithm too."""
        self.halted = False
        self.playing = False
        self.unit = ""
        self.speed: float | None = None
        self._credit = self._credited_at = 0.0
        """The units that playing is due to take, and when they were counted."""
        self._frame_due = 0.0
        """When a learner that is finishing is next shown."""

    # Commands

    def load(
        self,
        world: BaseWorld,
        code: WatchedCode | None = None,
        *,
        afresh: bool = False,
        continuing: bool = False,
    ) -> None:
        self._code = code
        self._wanted, self._continuing, self.halted = world, continuing and not afresh, False
        self._anchor_is_new, self._search = False, None
        if afresh:
            self.run = self._anchor = self._target = None
            self.playing = False

    def go_to(self, place: Place) -> None:
        self._anchor, self._target, self._search = place, place, None
        self.playing, self.halted, self._anchor_is_new = False, False, True
        self._frame_due = perf_counter() + _FINISHING_SECONDS

    def reset(self) -> None:
        run = self._built()
        run.reset()
        self.go_to(Place(run.spec.units[0], 0))
        if self._inherited:
            self._wanted, self._afresh, self._continuing = run.world, True, False

    def seek(self, position: int) -> None:
        self.go_to(Place(self._built().spec.units[0], position))

    def step(self, count: int) -> None:
        run = self._caught_up()
        self.go_to(run.place_after(self._unit_of(run), count))

    def by_hand(self, kind: int, cell: Cell | None) -> None:
        run = self._caught_up()
        self.go_to(run.plan_by_hand(kind, None if cell is None else run.world.mdp.state(cell)))

    def until(self, event: str, cell: Cell | None) -> None:
        run = self._caught_up()
        self._search, self._target, self.playing = run.search(event, cell), None, False

    def play(self) -> None:
        """Play on, or from the start if the run is at its very end."""
        run = self._caught_up()
        if ending := run.ending:
            if ending.final:
                run.seek(0)
            else:
                run.step(run.spec.units[0])
        self.playing, self._target = True, None
        self._credit, self._credited_at = 1.0, perf_counter()

    def set_speed(self, speed: float | None) -> None:
        self.speed = speed
        if self.playing and not self._wanted:
            self._target = None

    def pause(self) -> None:
        """Pause, at the end of the sweep or episode if that comes soon."""
        was_playing, self.playing, self._search = self.playing, False, None
        if was_playing and self.run and not self._wanted and self.run.ending is None:
            unit = self._unit_of(self.run)
            self.run.approach(Place(unit, math.ceil(self.run.algorithm.clock[unit])), _PAUSING_SECONDS)
        if self.run and not self._wanted:
            self._anchor, self._target = self.run.place, None

    def halt(self) -> None:
        """Do nothing more until the next command: the work was cancelled, or can't be done."""
        self.playing = False
        self.pause()
        self.halted = True

    # Working

    @property
    def stale(self) -> bool:
        return self._wanted is not None

    @property
    def rest(self) -> float:
        """The seconds until there is work to do."""
        if self.halted or not (self._wanted or self._target or self._search or self.playing):
            return math.inf
        if self._wanted or self._target or self._search:
            return 0.0
        return max(0.0, (1 - self._credit) / self._rate() - (perf_counter() - self._credited_at))

    @property
    def unseen_until(self) -> float:
        """The time before which no frame is wanted. Drawing holds up a learner that is finishing."""
        finishing = self._target == END and not self.playing and self.run and self.run.spec.learns
        return self._frame_due if finishing else 0.0

    def work(self) -> None:
        run = self._built()
        if self._search:
            self._pursue(run, self._search)
        if self._target and self._target.unit not in (*run.spec.units, END.unit):
            raise unknown("unit", self._target.unit, run.spec.units)
        if self.playing and not self._target:
            self._anchor = self._target = self._next_in_play(run)
        if not self._target:
            return
        if self.playing:
            self._announce("")  # nobody is waiting, unless one slice takes long
        self._announce("Working" if self.playing else "Finishing" if self._target == END else "Going there")
        if run.approach(self._target, _SLICE_SECONDS, halting=self.playing):
            if self._anchor_is_new and (run.ending or self._target.unit == run.spec.units[0]):
                self._anchor = run.place
            self._target = None
        else:
            progress(run.share_done(self._target))
        if self.playing:
            self._anchor = run.place
            if run.ending:
                self.playing, self._target = False, None

    def _pursue(self, run: Run, search: Search) -> None:
        self._announce("Running")
        over = run.pursue(search, 2 * _SLICE_SECONDS)
        self._anchor = run.place
        if not over:
            progress(run.share_done(END))
            return
        self._search = None
        if not search.found:
            moved = run.position > search.start
            raise InputError(f"{search.event.never} before the run ended" if moved else "the run has ended")

    def frame(self) -> Frame | None:
        """The run's frame, with what is worked out on first use ready for the GUI thread."""
        if self.run is None or self._wanted:
            return None
        frame = self.run.frame(passing=bool(self._target) and not self.playing)
        frame.policy(frame.mdp.live[:1])
        self._frame_due = perf_counter() + _FINISHING_SECONDS / 3
        return frame

    def _unit_of(self, run: Run) -> str:
        return self.unit if self.unit in run.spec.units else run.spec.units[1]

    def _rate(self) -> float:
        """Units a second. With no speed set they gather pace, so that long runs and short both read well."""
        if self.speed is not None or self.run is None:
            return self.speed or 1.0
        run, units = self.run, self.run.spec.units
        clock, unit = run.algorithm.clock, self._unit_of(run)
        if unit == units[0]:
            return 8.0
        if unit != "sweep":
            return 2 + 0.7 * clock[unit]
        row = run.history[max(0, int(np.searchsorted(run.history["position"], run.position, "right")) - 1)]
        return float(4 + 0.6 * row["phase"] + (1.6 * row["in_phase"] if row["kind"] == EVALUATION else 0))

    def _next_in_play(self, run: Run) -> Place | None:
        run.allow_ending()
        if self.speed == math.inf:
            return END
        now, rate = perf_counter(), self._rate()
        self._credit = min(self._credit + rate * (now - self._credited_at), 1 + rate * 0.1)
        self._credited_at = now
        count, self._credit = divmod(self._credit, 1)
        return run.place_after(self._unit_of(run), int(count)) if count else None

    def _caught_up(self) -> Run:
        """The run where the last command leads. Only finishing and searching are cut short."""
        run, search, self._search = self._built(), self._search, None
        deadline = perf_counter() + _UNSEEN_SECONDS
        while search and not run.pursue(search, _SLICE_SECONDS) and perf_counter() < deadline:
            pass
        if self._target and not self.playing:
            self._announce("Going there")
            if self._target == END:
                run.approach(END, _UNSEEN_SECONDS)
            else:
                run.go_to(self._target)
        return run

    def _built(self) -> Run:
        self.halted = False
        if self._wanted:
            self._build(self._wanted)
            self._wanted, self._afresh = None, False
            self._announce("Going there")
            if self.run and self._target and self._target.unit in (*self.run.spec.units, END.unit):
                self.run.approach(self._target, _UNSEEN_SECONDS)
        assert self.run
        return self.run

    def _build(self, world: BaseWorld) -> None:
        old, code, recorded = self.run, self._code, None
        if code:
            self._announce(f"Running {code.path.name}")
            recorded = code.recorded(world) or code.record(world, progress)
        self._announce("Solving the world exactly")
        spec, options = resolve(world, recorded)
        same_method = old is not None and (spec, options) == (old.spec, old.options)
        if old and world.share_mdp(old.world):  # and with it, the exact answers carry over
            before, now = (getattr(each, "arrows", ()) for each in (old.world, world))
            repainted = options.get("policy") == "painted" and not np.array_equal(before, now)
            if same_method and not (repainted or self._afresh):
                old.world = world
                return
        begun = old is not None and (old.position > 0 or self._inherited) and old.world.shape == world.shape
        continuing = self._continuing and same_method and begun
        run = Run(world, spec, measured=True, earlier=old, continuing=continuing, progress=progress)
        choices = [options[option.name] for option in spec.options if option.kind == "choice"]
        kernels = spec.name, *choices, type(world.mdp.sizes[0])
        if kernels not in self._compiled:
            run.warm_up()
            self._compiled.add(kernels)
        # The exact answers are found before the run is taken up. Only a policy's own need a frame's copying.
        _ = run.frame() if run.algorithm.evaluates_only else run.solver.optimum
        if code:  # its whole curves are plotted from the start
            run.approach(END, _UNSEEN_SECONDS)
            run.seek(0)
        self.run, self._inherited = run, continuing
        if not self._anchor_is_new and (continuing or (old and old.spec is not spec and not code)):
            self._anchor = None
        # A learner that fails at once has no episodes. Its place is kept for when it is mended.
        is_lost = code and self._anchor and self._anchor.unit not in (*spec.units, END.unit)
        self._target = None if is_lost else self._anchor
