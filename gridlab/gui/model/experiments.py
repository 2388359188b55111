"""The window's experiment, whose findings fill in while it runs."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, QTimer, Signal

from gridlab.experiments.design import LONG_SECONDS, Design
from gridlab.experiments.findings import Findings
from gridlab.gui.model.document import Document
from gridlab.gui.model.jobs import Job, OnProgress
from gridlab.gui.model.playback import Playback
from gridlab.numerals import duration
from gridlab.render.wording import sentence
from gridlab.runs.frame import END, Place
from gridlab.worlds.base import BaseWorld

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
        """The job puts its experiment here once that is under way."""
        self._is_saved = self._staying = False
        self._opened: BaseWorld | None = None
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
        return not any(world.behaves_like(self._document.world) for world in known)

    def start(self, design: Design, patience: float = LONG_SECONDS, *, saved: bool = False) -> None:
        """Run a design, unless it looks longer than `patience` seconds. If `saved`, it is the world's."""
        earlier, was_saved, document = self.findings, self._is_saved, self._document
        kept, was_unsaved = document.world.experiment, document.experiment_unsaved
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
                document.set_experiment(kept)
                document.experiment_unsaved = was_unsaved
                document.status_changed.emit()
            self._is_saved = was_saved and earlier is not None

        def ending(act: Callable[[Any], object]) -> Callable[[Any], None]:
            def end(result: Any) -> None:
                if running is self._running:
                    act(result)
                    if not running:  # it was refused or put off
                        self.findings = earlier
                    self._end()

            return end

        self._job = self._playback.start_job(
            work, ending(self._warn), "Running the experiment", ending(refuse)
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
        document, playback, setting = self._document, self._playback, self.findings.found[place].setting
        world = replace(setting.world, run=setting.as_run(index), experiment=document.world.experiment)
        self._opened = world

        def arrive() -> None:
            playback.reset()
            playback.go_to(Place("episode", episode) if episode and setting.spec.learns else END)
            playback.stepped.emit()

        def open_other() -> None:
            self._staying = True
            document.open(world)
            self._staying = False
            carry_over()
            arrive()

        def carry_over(unsaved: bool = document.experiment_unsaved) -> None:
            document.experiment_unsaved = unsaved
            document.status_changed.emit()

        playback.set_continuing(False)
        if type(world) is not type(document.world) or world.title != document.world.title:
            document.experiment_unsaved = False  # it goes along, so it is no reason to ask
            after_keeping_work(open_other)
            carry_over()
            return False
        if is_edit := not world.behaves_like(document.world):
            self._hold_rules()
            own = "notes", "run", "check_options", "steps", "source", "experiment"
            kept = {name: getattr(document.world, name) for name in own}
            document.edit(replace(world, **kept), "Open a Run of the Experiment")
        document.set_run(world.run)
        arrive()
        return is_edit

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

    def _warn(self, seconds: float | None) -> None:
        self.warning = f"This may take {duration(seconds)}." if seconds else ""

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
        if not self._staying:
            self._clear()
            self.changed.emit()
