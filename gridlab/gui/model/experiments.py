"""The window's experiment, whose findings fill in while it runs."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, QTimer, Signal

from gridlab.experiments.design import LONG_SECONDS, Design
from gridlab.experiments.findings import Findings
from gridlab.gui.model.document import Document
from gridlab.gui.model.finished import FinishedExperiments, Stamps, stamps_of
from gridlab.gui.model.jobs import Job, OnProgress
from gridlab.gui.model.playback import Playback
from gridlab.numerals import duration
from gridlab.render.wording import sentence
from gridlab.runs.frame import END, Place
from gridlab.worlds.base import ANNOTATIONS, BaseWorld

if TYPE_CHECKING:
    from gridlab.experiments.running import Experiment

OUTDATED = "From before the world was edited"
_POLL_MILLISECONDS = 250
"""Each look at the findings redraws them, which holds up the experiment's threads."""
_LOOKS = ("plot", "against", "summary", "smooth", "names", "hidden")
"""The fields of a design that change how its findings are shown, and not what they are."""


class Experiments(QObject):
    changed = Signal()
    """Any attribute changed."""

    def __init__(self, document: Document, playback: Playback) -> None:
        super().__init__()
        self._document, self._playback = document, playback
        self.design: Design | None = None
        """The one that was last started."""
        self.findings: Findings | None = None
        self.problem = ""
        self.warning = ""
        """Why it has not begun: it looks long. `start` with no patience runs it all the same."""
        self.cancelled = False
        self._job: Job[Any] | None = None
        self._running: list[Experiment] = []
        """The design's experiment, once that is under way. The job puts it here."""
        self._home, self._finished = document.home, FinishedExperiments()
        self._is_saved = False
        self._opened: BaseWorld | None = None
        """The world of the run that was last opened."""
        self._left: BaseWorld | None = None
        """A design's world, once a run of another has taken its place in the window."""
        self._timer = QTimer(self, interval=_POLL_MILLISECONDS)
        self._timer.timeout.connect(self._poll)
        document.opened.connect(self._follow_opening)

    @property
    def accepted(self) -> Design | None:
        """The latest design that was not refused."""
        if self.problem:
            return self.findings.design if self.findings else None
        return self.design

    @property
    def table(self) -> Mapping[str, Any]:
        """The experiment at hand, as a file holds it: the accepted design, or else the world's."""
        return self.accepted.to_table() if self.accepted else self._document.world.experiment

    @property
    def share(self) -> float | None:
        """How much is done, or None unless it is running."""
        return ((self._job.wait and self._job.wait.share) or 0.0) if self._job else None

    @property
    def words(self) -> str:
        """What the job is doing."""
        return self._job.wait.words if self._job and self._job.wait else ""

    @property
    def is_outdated(self) -> bool:
        """Whether the window's world is neither that of the findings, nor that of a run opened from them."""
        if not self.findings:
            return False
        known = filter(None, (self.findings.design.world, self._opened))
        return not any(world.runs_like(self._document.world) for world in known)

    def show_saved(self, patience: float) -> None:
        """Show the findings of the world's experiment, which is started unless it has finished before."""
        world = self._document.world
        design, saved = Design.from_table(world.experiment, world), bool(world.experiment)
        if finished := self._finished.find(design):
            self._clear()
            self.design, self._is_saved, self._running = design, saved, [finished]
            self._read()
        else:
            self.start(design, patience, saved=saved)

    def start(self, design: Design, patience: float = LONG_SECONDS, *, saved: bool = False) -> None:
        """Run a design, unless it looks longer than `patience` seconds. If `saved`, it is the world's."""
        earlier, kept = self.findings, self._document.world.experiment
        is_earlier_saved = self._is_saved and earlier is not None and not self.warning
        self._clear()
        self.design, self._is_saved, running = design, saved, self._running

        def work(progress: OnProgress) -> float | None:
            from gridlab.experiments.running import Experiment  # loads numba

            experiment = Experiment(design)
            if patience < math.inf and (seconds := experiment.forecast(progress)) > patience:
                return seconds
            running.append(experiment)
            experiment.run(progress)
            return None

        def refuse(why: str) -> None:
            self.problem = sentence(why)
            if self._is_saved:  # the world gets back the experiment that it had
                self._document.set_experiment(kept)
            self._is_saved = is_earlier_saved

        def ending(act: Callable[[Any], object]) -> Callable[[Any], None]:
            def end(result: Any) -> None:
                if running is self._running:
                    act(result)
                    if not running:  # it was refused or put off
                        self.findings = earlier
                    self._end()

            return end

        self._job = self._playback.start_job(
            work, ending(partial(self._finish, stamps_of(design))), "Running the experiment", ending(refuse)
        )
        self._timer.start()
        self._keep()
        self.changed.emit()

    def cancel(self) -> None:
        """Stop, and keep what has been found."""
        if self._job:
            self._job.stop()

    def restyle(self, **looks: Any) -> None:
        """Change some of the design's `_LOOKS`."""
        if self.findings and not self._running:  # they are left from before a design that has not begun
            self.findings = replace(self.findings, design=replace(self.findings.design, **looks))
            looks = {name: looks[name] for name in ("names", "hidden") if name in looks}
        if self.design:
            self.design = replace(self.design, **looks)
            self._keep()
            self._read()

    def open_run(self, place: int, index: int, episode: int, after_keeping_work: Callable[..., None]) -> bool:
        """Show one seed of a setting at an episode, or with 0 at its end. Returns whether it is an edit."""
        assert self.findings
        document, playback, design = self._document, self._playback, self.findings.design
        setting = self.findings.found[place].setting
        title = setting.world.title or Path(setting.varied.get("world", "")).stem
        world = replace(setting.world, title=title, run=setting.as_run(index), experiment={})

        def arrive() -> None:
            self._opened = world
            document.set_run(world.run)
            playback.reset()
            playback.go_to(Place("episode", episode) if episode and setting.spec.learns else END)
            playback.stepped.emit()

        def leave(carrying: bool = False) -> None:
            self._opened, self._left, self._is_saved = world, design.world, carrying
            document.open(world)
            self._keep()
            arrive()

        playback.set_continuing(False)
        if world.runs_like(document.world):
            arrive()
        elif "world" not in setting.varied and design.world is not self._left:
            self._hold_rules()
            own = {name: getattr(document.world, name) for name in ANNOTATIONS}
            document.edit(replace(world, **own), "Open a Run of the Experiment")
            arrive()
            return True
        elif self._can_go_along:
            leave(carrying=True)
        else:
            after_keeping_work(leave)
        return False

    @property
    def _can_go_along(self) -> bool:
        """Whether the design is the only unsaved work, and would mean the same in another world's file."""
        document, design = self._document, self.accepted
        is_all = document.modified and not document.has_unsaved_edits and not document.whole().steps
        return bool(self._is_saved and is_all and design and all("world" in grid for grid in design.sets))

    def _keep(self) -> None:
        """Put the accepted design in the world, if it is the world's."""
        if self.accepted and self._is_saved:
            self._document.set_experiment(self.accepted.to_table())

    def _hold_rules(self) -> None:
        """Before a run brings its rules to the world, from which the design's other settings take theirs."""
        if self.findings and not self._running:
            self.findings = replace(self.findings, design=self.findings.design.with_rules_held())
        self.design = self.design and self.design.with_rules_held()
        self._keep()

    def _finish(self, stamps: Stamps, put_off_seconds: float | None) -> None:
        if put_off_seconds:
            self.warning = f"This may take {duration(put_off_seconds)}."
        else:
            self._finished.add(self._running[0], stamps)

    def _poll(self) -> None:
        if self._job and self._job.stopping and not self._job.is_alive():
            self.cancelled = True
            self._end()
        elif self._job and (self._job.is_alive() or self._playback.has_jobs):
            self._read()
        else:  # it failed, and the error dialog says why
            self._end()

    def _end(self) -> None:
        self._job = None
        self._timer.stop()
        self._read()

    def _read(self) -> None:
        if self._running and self.design:
            findings = self._running[0].findings
            if any(getattr(findings.design, name) != getattr(self.design, name) for name in _LOOKS):
                findings = replace(findings, design=self.design)
            self.findings = findings
        self.changed.emit()

    def _clear(self) -> None:
        self.cancel()
        self._timer.stop()
        self.design = self.findings = self._job = self._opened = None
        self._running, self.problem, self.warning, self.cancelled = [], "", "", False

    def _follow_opening(self) -> None:
        if self._home is not self._document.home:
            self._home, self._finished = self._document.home, FinishedExperiments()
        if self._document.world is not self._opened:
            self._left = None
            self._clear()
            self.changed.emit()
