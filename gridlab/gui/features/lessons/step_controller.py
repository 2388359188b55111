"""Setting the workspace to a step's moment, and reading the present moment back."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Signal

from gridlab.coursework.moments import Moment, StepPin, play_pins, route_to, world_of
from gridlab.errors import InputError
from gridlab.gui.model.workspace import Workspace
from gridlab.gui.panels.plots import PlotsPanel
from gridlab.render.pins import Pin
from gridlab.render.plots.catalogue import plots_of
from gridlab.render.wording import sentence
from gridlab.runs.frame import END, Place
from gridlab.runs.settings import resolve

_PATIENCE_SECONDS = 30
"""A step's experiment that looks longer than this waits to be asked for."""


class StepController(QObject):
    plot_changed = Signal()

    def __init__(self, workspace: Workspace, plots: PlotsPanel) -> None:
        super().__init__(plots)
        self._workspace, self._comparisons, self._plots = workspace, workspace.comparisons, plots
        self._coming: Moment | None = None
        """The moment that the run is on its way to."""
        self._coming_pins: tuple[StepPin, ...] = ()
        self.plot: str | None = None
        self.panels: tuple[str, ...] | None = None

    def show(self, moment: Moment, *, is_step: bool) -> None:
        """Go to a moment of the document's world, which has just been opened."""
        playback, view = self._workspace.playback, self._workspace.view
        if is_step:
            self._put_pins_aside(moment)
        else:
            self._comparisons.bring_back()
        view.show_numbers, view.show_arrows = moment.show_numbers, moment.show_arrows
        view.table_form, view.selected, self.panels = moment.form, moment.cell, moment.panels
        playback.set_unit(moment.step_by or "")
        for leg in moment.route:
            if isinstance(leg, Place):
                playback.go_to(leg)
            else:
                playback.by_hand(*leg)
        view.view, view.greedy_arrows = moment.view, moment.arrows == "greedy"  # a hand step leaves Layout
        if (moment.plot == "gradients") != (self.plot == "gradients"):
            self.set_plot("gradients" if moment.plot == "gradients" else None)
        self._coming, self._coming_pins = moment, moment.pins
        playback.when_idle(partial(self._arrive, moment))

    def clear(self) -> None:
        self._coming, self._coming_pins, self.panels = None, (), None
        self._comparisons.bring_back()
        self.set_plot(None)

    def set_plot(self, plot: str | None) -> None:
        self.plot = plot
        if plot == "episodes" and not self._comparisons.sample:
            self._comparisons.resample()
        elif plot == "experiment" and not self._workspace.experiments.design:
            self._start_experiment()
        if plot and plot in self._plots.offered():
            self._plots.reveal(plot)
        self.plot_changed.emit()

    def _start_experiment(self) -> None:
        try:
            self._workspace.experiments.show_saved(_PATIENCE_SECONDS)
        except InputError as error:
            self._workspace.view.notice = sentence(error)

    def is_ready(self) -> bool:
        """Whether there is a moment to read."""
        frame = self._workspace.playback.frame
        return frame is not None and frame.world is self._workspace.document.world and not self._coming

    def moment(self) -> Moment:
        frame, view, comparisons = self._workspace.playback.frame, self._workspace.view, self._comparisons
        assert frame
        unit = self._workspace.playback.unit
        moment = Moment(
            frame.world,
            route_to(frame),
            view.selected,
            self._coming_pins or tuple(map(self._pinned, comparisons.pins)),
            view.view,
            "greedy" if view.greedy_arrows else "followed",
            view.show_numbers,
            view.show_arrows,
            None if unit == frame.spec.units[1] else unit,
            self.plot if self.plot in plots_of(frame.spec) else None,
            self.panels,
            form=view.table_form,
        )
        if comparisons.sample:
            return replace(moment, episodes=comparisons.episodes, episode_seed=comparisons.episode_seed)
        return moment

    def _put_pins_aside(self, moment: Moment) -> None:
        """Make way for a step's pins, and say so unless it holds the user's."""
        held = [(pin.label, resolve(pin.world)) for pin in moment.pins]
        pins = self._comparisons.pins
        if any(pin.frame.spec.tape or (pin.name, resolve(world_of(pin.frame))) not in held for pin in pins):
            self._workspace.view.notice = "A step shows its own pinned runs. Yours wait in Run > Compare."
        self._comparisons.put_aside()

    def _pinned(self, pin: Pin) -> StepPin:
        route, seeds = ((END,), pin.seeds.seeds) if pin.seeds else (route_to(pin.frame), 1)
        return StepPin(world_of(pin.frame), route, pin.name, seeds, self._comparisons.is_beside(pin))

    def _arrive(self, moment: Moment) -> None:
        if moment is self._coming:
            self._coming, frame = None, self._workspace.playback.frame
            if frame and frame.ending and frame.ending.status in ("stopped", "converged"):
                self._workspace.view.withdraw(frame.ending.reason)  # the step's text tells of it
            if moment.plot == "episodes":
                self._comparisons.episodes = moment.episodes
                self._comparisons.episode_seed = moment.episode_seed
            self.set_plot(moment.plot)
            if moment.pins:
                work, done = partial(play_pins, moment), partial(self._pin, moment)
                self._comparisons.start(work, done, "Running the pinned runs")

    def _pin(self, moment: Moment, pins: list[Pin]) -> None:
        self._coming_pins = ()
        self._comparisons.add(pins)
        for pinned, pin in zip(moment.pins, pins, strict=True):
            if pinned.beside:
                self._comparisons.toggle_beside(pin)
