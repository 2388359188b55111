"""Pinned runs, which stay until they are unpinned, and a sample of episodes."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, Signal

from gridlab.gui.model.document import Document
from gridlab.gui.model.jobs import Job, OnProgress, T
from gridlab.gui.model.playback import Playback
from gridlab.gui.model.view_state import ViewState
from gridlab.numerals import counted
from gridlab.render.grid.scene import RunBeside, action_kind, is_comparable
from gridlab.render.pins import MOST_PINS, Pin, named
from gridlab.render.plots.episodes import SAMPLE_SIZE
from gridlab.runs.episodes import Sample, sample_episodes
from gridlab.runs.frame import Frame

_LARGE = 20_000
"""With more states than this, policies are compared only when the run stands still."""


class Comparisons(QObject):
    pins_changed = Signal()
    sampled = Signal()
    """`sample` was taken, or was dropped because the run no longer has its policy."""

    def __init__(self, document: Document, view: ViewState, playback: Playback) -> None:
        super().__init__()
        self._document, self._view, self._playback = document, view, playback
        self.pins: tuple[Pin, ...] = ()
        self.set_aside: tuple[Pin, ...] = ()
        """The user's pins that have made way for a lesson's step."""
        self.sample: Sample | None = None
        self._sampled_frame: Frame | None = None
        self.episodes, self.episode_seed = SAMPLE_SIZE.default, 0
        """The count and the seed that were last asked for."""
        self._own: dict[str, Any] = {}
        """The name of the window's run, and whether it is hidden, if the user has set either."""
        self._jobs: list[Job[Any]] = []
        document.opened.connect(self._follow_opening)
        playback.frame_changed.connect(self._drop_stale_sample)

    @property
    def plotted(self) -> tuple[Pin, ...]:
        """The pins as the plots take them, with the looks of the window's own run."""
        frame = self._playback.frame
        return (*self.pins, Pin("", frame, is_current=True)._replace(**self._own)) if frame else self.pins

    @property
    def names(self) -> list[str]:
        """Each pin's name, as the plots have it."""
        if frame := self._playback.frame:
            return [pin.name for pin in named(frame, self.pins)[1:]]
        return [pin.label for pin in self.pins]

    def pin(self) -> None:
        """Pin the window's run. A name that the user gave it goes with the pin."""
        if frame := self._playback.frame:
            self.add([Pin(self._own.pop("name", ""), frame)])

    def restyle(self, pin: Pin, **looks: Any) -> None:
        """Give a pin, or the window's run, a `name` or make it `hidden`."""
        if pin.is_current:
            self._own |= looks
        else:
            self.pins = tuple(
                each._replace(**looks) if each.frame is pin.frame else each for each in self.pins
            )
        self.pins_changed.emit()

    def unpin(self, pins: Iterable[Pin]) -> None:
        gone = {pin.frame for pin in pins}
        self.pins = tuple(pin for pin in self.pins if pin.frame not in gone)
        if self._view.beside and self._view.beside.frame in gone:
            self._view.beside = None
        self.pins_changed.emit()

    def unpin_all(self) -> None:
        self._own.pop("hidden", None)  # or the plots would be empty
        self.unpin(self.pins)

    def put_aside(self) -> None:
        self.set_aside += self.pins
        self.unpin_all()

    def bring_back(self) -> None:
        pins, self.set_aside = self.set_aside, ()
        self.add(pins)

    def fits_beside(self, pin: Pin) -> bool:
        return is_comparable(self._document.world, pin.frame.world)

    def is_beside(self, pin: Pin) -> bool:
        return self._view.beside is not None and self._view.beside.frame is pin.frame

    def toggle_beside(self, pin: Pin) -> None:
        """Show a pin's grid beside this run's, or take it away. A grid that has to make room is named."""
        view, before = self._view, next(filter(self.is_beside, self.pins), None)
        if self.is_beside(pin) or not self.fits_beside(pin):
            self.end_side_by_side()
            return
        view.beside = RunBeside(pin.frame, pin.label if pin.of_step else f"Pinned: {pin.label}")
        if before:
            view.mention(f"Two runs fit side by side, so “{before.label}” made room. It is still pinned.")
        elif action_kind(pin.frame.world) == "amounts" and view.view == "values":
            view.mention("Two grids fit side by side, so these are the values. The Policy view has the rest.")

    def end_side_by_side(self) -> None:
        self._view.beside = None

    def run_episodes(self, episodes: int, seed: int) -> None:
        self.episodes, self.episode_seed = episodes, seed
        self.resample()

    def resample(self) -> None:
        """Sample the policy's episodes, with the count and the seed that were last asked for."""
        episodes, seed = self.episodes, self.episode_seed
        if self._playback.playing:
            self._playback.pause()
            self._playback.when_idle(self.resample)
        elif frame := self._playback.frame:
            self.start(
                lambda progress: sample_episodes(frame.mdp, frame.learned_policy(), episodes, seed, progress),
                partial(self._take_sample, frame),
                f"Running {counted(episodes, 'episode')}",
            )

    def start(self, work: Callable[[OnProgress], T], done: Callable[[T], None], words: str) -> None:
        """Start a job that is given up when another world is opened."""
        self._jobs = [*filter(Job.is_alive, self._jobs), self._playback.start_job(work, done, words)]

    def _take_sample(self, frame: Frame, sample: Sample) -> None:
        self.sample, self._sampled_frame = sample, frame
        self.sampled.emit()
        self._drop_stale_sample()

    def _drop_stale_sample(self) -> None:
        old, new = self._sampled_frame, self._playback.frame
        if old is None or old is new:
            return
        if new and new.mdp is old.mdp:
            if new.mdp.states > _LARGE and not self._playback.idle:
                return
            if np.array_equal(new.learned_policy(), old.learned_policy()):
                return
        self.sample = self._sampled_frame = None
        self.sampled.emit()

    def add(self, pins: Iterable[Pin]) -> None:
        """Pin these runs, each in a colour of its own."""
        new = [pin for pin in pins if all(pin.frame is not old.frame for old in self.pins)]
        if (spare := len(self.pins) + len(new) - MOST_PINS) > 0:
            self.unpin(self.pins[:spare])
            self._view.notice = f"Only {MOST_PINS} runs stay pinned, so the oldest made room."
        for pin in new[-MOST_PINS:]:
            self.pins += (pin._replace(ink=min(set(range(MOST_PINS)) - {each.ink for each in self.pins})),)
        self.pins_changed.emit()

    def _follow_opening(self) -> None:
        for job in self._jobs:
            job.stop()
        self._jobs, self._own = [], {}
        self.unpin(pin for pin in self.pins if pin.of_step)
