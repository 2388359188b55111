"""What the user has set beside the run: pinned runs, and a sample of episodes."""

from collections.abc import Callable, Iterable
from itertools import count
from typing import TypeVar

from PySide6.QtCore import QObject, Signal

from gridlab.gui.running.pins import Pin, run_label
from gridlab.gui.running.tasks import Job, Progress
from gridlab.gui.view_state import Beside
from gridlab.gui.workspace import Workspace
from gridlab.numerals import counted
from gridlab.runs.episodes import Sample, sample_episodes
from gridlab.runs.repeat import repeat

Result = TypeVar("Result")

MOST_PINS = 12


class Studies(QObject):
    pins_changed = Signal()
    sampled = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._playback = workspace, workspace.playback
        self.pins: tuple[Pin, ...] = ()
        self.sample: Sample | None = None
        self.episodes, self.episode_seed, self.seeds = 2000, 0, 10
        """What was last asked for."""
        self._jobs: list[Job] = []
        workspace.document.opened.connect(self._forget)

    def pin(self) -> None:
        if frame := self._playback.frame:
            self.add([Pin(run_label(frame), frame)])

    def unpin(self, pins: Iterable[Pin]) -> None:
        gone = {pin.frame for pin in pins}
        self.pins = tuple(pin for pin in self.pins if pin.frame not in gone)
        view = self._workspace.view
        if view.beside and view.beside.frame in gone:
            view.beside = None
        self.pins_changed.emit()

    def fits_beside(self, pin: Pin) -> bool:
        return pin.frame.world.shape == self._workspace.document.world.shape

    def toggle_beside(self, pin: Pin) -> None:
        view = self._workspace.view
        shown = view.beside and view.beside.frame is pin.frame
        view.beside = Beside(pin.frame, pin.label) if self.fits_beside(pin) and not shown else None

    def race(self) -> None:
        world = self._workspace.document.world

        def work(progress: Progress) -> list[Pin]:
            from gridlab.runs.compare import race  # loads numba

            return [Pin(name, frame) for name, frame in race(world, progress)]

        self.start(work, self.add, "Comparing the planning methods")

    def repeat(self, seeds: int) -> None:
        world, self.seeds = self._workspace.document.world, seeds

        def work(progress: Progress) -> list[Pin]:
            repeats = repeat(world, seeds, progress)
            return [
                Pin(f"{run_label(repeats.first)}, {counted(seeds, 'seed')}", repeats.first, repeats=repeats)
            ]

        self.start(work, self.add, f"Repeating with {counted(seeds, 'seed')}")

    def run_episodes(self, episodes: int, seed: int) -> None:
        self.episodes, self.episode_seed = episodes, seed
        if frame := self._playback.frame:
            self.start(
                lambda progress: sample_episodes(frame.mdp, frame.whole_policy(), episodes, seed, progress),
                self._take_sample,
                f"Running {counted(episodes, 'episode')}",
            )

    def start(self, work: Callable[[Progress], Result], done: Callable[[Result], None], words: str) -> None:
        """A job that is given up when another world is opened."""
        self._jobs = [*filter(Job.is_alive, self._jobs), self._playback.start_job(work, done, words)]

    def _take_sample(self, sample: Sample) -> None:
        self.sample = sample
        self.sampled.emit()

    def add(self, pins: list[Pin]) -> None:
        """A name that is taken gets a number."""
        new = [pin for pin in pins if all(pin.frame is not old.frame for old in self.pins)]
        if (spare := len(self.pins) + len(new) - MOST_PINS) > 0:
            self.unpin(self.pins[:spare])
            self._workspace.view.notice = f"Only {MOST_PINS} runs stay pinned, so the oldest made room."
        for pin in new:
            inks, labels = {each.ink for each in self.pins}, {each.label for each in self.pins}
            names = (pin.label + f" ({number})" * (number > 1) for number in count(1))
            label, ink = next(name for name in names if name not in labels), min(set(range(MOST_PINS)) - inks)
            self.pins += (pin._replace(label=label, ink=ink),)
        self.pins_changed.emit()

    def _forget(self) -> None:
        for job in self._jobs:
            job.stop()
        self._jobs, self.sample = [], None
        self.unpin(self.pins)
