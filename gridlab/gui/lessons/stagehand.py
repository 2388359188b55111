"""Sets the window to a moment, and reads one off it."""

from dataclasses import replace
from functools import partial
from typing import cast

from PySide6.QtCore import QObject, Signal

from gridlab.coursework.moments import Moment, Pinned, play, route_to, world_of
from gridlab.gui.running.parts import RunningParts
from gridlab.gui.running.pins import Pin, run_label
from gridlab.gui.running.tasks import Progress
from gridlab.gui.view_state import View
from gridlab.numerals import counted
from gridlab.runs.frame import END, Place
from gridlab.runs.repeat import repeat


class Stagehand(QObject):
    plot_changed = Signal()

    def __init__(self, running: RunningParts) -> None:
        super().__init__(running.window)
        self._workspace, self._studies, self._plots = running.workspace, running.studies, running.plots
        self._coming: Moment | None = None
        """The moment that the run is on its way to."""
        self._coming_pins: tuple[Pinned, ...] = ()
        self.plot: str | None = None

    def show(self, moment: Moment) -> None:
        """On the document's world, which has just been opened."""
        playback, view = self._workspace.playback, self._workspace.view
        view.view, view.greedy_arrows = cast(View, moment.view), moment.arrows == "greedy"
        view.show_numbers, view.show_arrows, view.selected = (
            moment.show_numbers,
            moment.show_arrows,
            moment.cell,
        )
        playback.set_unit(moment.step_by or "")
        for leg in moment.route:
            playback.go_to(leg) if isinstance(leg, Place) else playback.by_hand(*leg)
        if (moment.plot == "gradients") != (self.plot == "gradients"):
            self.set_plot("gradients" if moment.plot == "gradients" else None)
        self._coming, self._coming_pins = moment, moment.pins
        playback.when_idle(partial(self._arrive, moment))

    def clear(self) -> None:
        self._coming, self._coming_pins = None, ()
        self.set_plot(None)

    def set_plot(self, plot: str | None) -> None:
        self.plot = plot
        if plot == "episodes" and not self._studies.sample:
            self._studies.run_episodes(self._studies.episodes, self._studies.episode_seed)
        elif plot and plot in self._plots.offered():
            self._plots.reveal(plot)
        self.plot_changed.emit()

    def is_ready(self) -> bool:
        """Whether there is a moment to read."""
        frame = self._workspace.playback.frame
        return frame is not None and frame.world is self._workspace.document.world and not self._coming

    def moment(self) -> Moment:
        frame, view, studies = self._workspace.playback.frame, self._workspace.view, self._studies
        assert frame
        unit = self._workspace.playback.unit
        moment = Moment(
            frame.world,
            route_to(frame),
            view.selected,
            self._coming_pins or tuple(map(self._pinned, studies.pins)),
            view.view,
            "greedy" if view.greedy_arrows else "followed",
            view.show_numbers,
            view.show_arrows,
            None if unit == frame.spec.units[1] else unit,
            self.plot,
        ).with_fitting_plot()
        if studies.sample:
            return replace(moment, episodes=studies.episodes, episode_seed=studies.episode_seed)
        return moment

    def _pinned(self, pin: Pin) -> Pinned:
        beside = self._workspace.view.beside
        route, seeds = ((END,), pin.repeats.seeds) if pin.repeats else (route_to(pin.frame), 1)
        return Pinned(
            world_of(pin.frame), route, pin.label, seeds, bool(beside and beside.frame is pin.frame)
        )

    def _arrive(self, moment: Moment) -> None:
        if moment is self._coming:
            self._coming = None
            if moment.plot == "episodes":
                self._studies.episodes, self._studies.episode_seed = moment.episodes, moment.episode_seed
            self.set_plot(moment.plot)
            if moment.pins:
                work, done = partial(_make_pins, moment), partial(self._pin, moment)
                self._studies.start(work, done, "Running the pinned runs")

    def _pin(self, moment: Moment, pins: list[Pin]) -> None:
        self._coming_pins = ()
        self._studies.add(pins)
        for pinned, pin in zip(moment.pins, pins, strict=True):
            if pinned.beside:
                self._studies.toggle_beside(pin)


def _make_pins(moment: Moment, progress: Progress) -> list[Pin]:
    """Off the GUI thread."""
    pins = []
    for index, pinned in enumerate(moment.pins):

        def report(share: float, index: int = index) -> None:
            progress((index + share) / len(moment.pins))

        repeats = repeat(pinned.world, pinned.seeds, report) if pinned.seeds > 1 else None
        frame = repeats.first if repeats else play(pinned.world, pinned.route, report).frame()
        usual = run_label(frame) + f", {counted(pinned.seeds, 'seed')}" * bool(repeats)
        pins.append(Pin(pinned.label or usual, frame, repeats=repeats))
    return pins
