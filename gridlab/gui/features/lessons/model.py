"""The open lesson: its steps, which one is shown, and what the user has changed on the way.

A step is shown as a working copy, so painting on it touches neither the step nor the file's own world.
Such a trial is not unsaved work. It is kept, also between sittings, until it becomes a step or is discarded.
"""

from dataclasses import replace
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal

from gridlab.coursework.lessons import Step, with_plot_named, with_steps
from gridlab.coursework.moments import Moment, moment_keys, read_moment
from gridlab.errors import InputError, within
from gridlab.experiments.saved import same_experiment
from gridlab.formats.toml_text import edited
from gridlab.formats.world_table import MAX_STEPS
from gridlab.gui.features.lessons.step_controller import StepController
from gridlab.gui.features.lessons.trials import TrialStore
from gridlab.gui.features.lessons.visit import StepVisit
from gridlab.gui.model.document import Document, WorkingCopy
from gridlab.gui.model.undo import UndoStep
from gridlab.worlds.base import BaseWorld

_Taken = dict[StepVisit, BaseWorld]
"""For each visit that went into a step, its world as far as the step holds it."""


class _LessonState(NamedTuple):
    """The steps. A state is replaced and never changed, so undo steps and a saving job can hold one."""

    steps: dict[object, Step]
    """The steps in order, by key. A step keeps its key when it is edited or moved."""
    taken: _Taken


class LessonModel(QObject):
    changed = Signal()
    set_aside = Signal(str)
    """A trial has gone out of sight. The words say where it is."""
    at_risk = Signal(str)
    """A trial will not outlast this sitting. The words say why."""
    _state: _LessonState

    def __init__(self, document: Document, controller: StepController) -> None:
        super().__init__(document)
        self._document, self._controller = document, controller
        document.whole = self._whole
        document.opened.connect(self._arrive)
        document.interrupted.connect(self._remember_moment)
        document.stack.indexChanged.connect(self._follow_edit)
        document.run_changed.connect(self._follow_edit)
        self.store = TrialStore()
        self.store.failed.connect(self._warn)
        self._last: StepVisit | None = None
        self._begin()

    # What it holds

    @property
    def steps(self) -> list[Step]:
        return list(self._state.steps.values())

    @property
    def visit(self) -> StepVisit | None:
        """The step that is shown. None on the file's own world."""
        return copy if isinstance(copy := self._document.shown, StepVisit) else None

    @property
    def index(self) -> int:
        """The index of the step that is shown, or else of the last one that was."""
        keys = list(self._state.steps)
        return keys.index(self._key) if self._key in keys else 0

    def index_of(self, visit: StepVisit) -> int:
        return list(self._state.steps).index(visit.key)

    def trials(self) -> list[StepVisit]:
        """The edited visits that no step holds, in the order in which they were last shown."""
        steps, taken = self._state
        return [
            visit
            for visit in self._visits
            if visit.key in steps and visit.edited and visit.differs_from(taken.get(visit, visit.origin))
        ]

    def loose_changes(self) -> list[StepVisit]:
        """The trials that a save asks about: those changed since the file was opened or saved."""
        return [visit for visit in self.trials() if visit.differs_from(visit.left_out or visit.origin)]

    def has_unkept_trials(self) -> bool:
        """Whether there are trials that only a save can keep, since the settings folder can't be written."""
        if self.store.writing:
            self.store.writing.join()
        return self.store.is_failing and bool(self.loose_changes())

    # Moving

    def go_to(self, index: int) -> None:
        """Show a step as it is written."""
        self._document.switch_to(self._new_visit(*list(self._state.steps.items())[index]))

    def neighbour(self, by: int) -> int | None:
        """The step that a page key leads to. From the file's own world, both lead back."""
        index = self.index + by if self.visit else self.index
        return index if 0 <= index < len(self._state.steps) else None

    def turn(self, by: int) -> None:
        if (index := self.neighbour(by)) is not None:
            self.go_to(index)

    def show(self, copy: WorkingCopy) -> None:
        if copy is not self._document.shown:
            self._document.switch_to(copy)

    # Editing. Each is one undo step.

    def add(self, words: Step, moment: Moment) -> None:
        """Add a step after the one that is shown, or else at the end."""
        items, key = list(self._state.steps.items()), object()
        items.insert(self.index + 1 if self.visit else len(items), (key, self._step(words, moment)))
        taken = {self.visit: self.visit.taken_by(moment)} if self.visit else None
        self._revise("Add Step", dict(items), key, taken)

    def retake(self, visit: StepVisit, moment: Moment | None = None) -> None:
        """Give a visit's step another moment, by default the one that the visit ended on."""
        moment = visit.with_plot(moment or visit.final_moment())
        steps = self._state.steps | {visit.key: self._step(self._state.steps[visit.key], moment)}
        self._revise("Update Step", steps, visit.key, {visit: visit.taken_by(moment)})

    def reword(
        self,
        words: Step,
        plot: str | None,
        panels: tuple[str, ...] | None = None,
        experiment: Step | None = None,
    ) -> None:
        """A step that has no experiment takes the given one, and is then shown again."""
        old, visit = self._state.steps[self._key], self.visit
        keys = {**old, **words, "plot": plot, "panels": panels and list(panels)}
        step = {key: value for key, value in keys.items() if value not in ("", None)}
        if experiment and visit and not old.get("experiment"):
            self._document.settle()
            self._document.set_experiment(visit.world.experiment or experiment)  # so that a trial has it too
            steps = self._state.steps | {self._key: edited(old, step | {"experiment": experiment})}
            self._revise("Edit Step", steps, self._key, {visit: replace(visit.origin, experiment=experiment)})
        elif step != with_plot_named(old):
            self._revise("Edit Step", self._state.steps | {self._key: edited(old, step)})

    def move(self, by: int) -> None:
        items = list(self._state.steps.items())
        items.insert(self.index + by, items.pop(self.index))
        self._revise("Move Step", dict(items))

    def delete(self) -> None:
        steps = {key: step for key, step in self._state.steps.items() if key is not self._key}
        self._revise("Delete Step", steps, list(steps)[min(self.index, len(steps) - 1)] if steps else None)

    def add_loose_changes(self) -> None:
        """Add each loose change as a new step, after the one that it began from."""
        loose = self.loose_changes()
        for visit in loose:
            with within(f"your changes to step {self.index_of(visit) + 1}"):
                visit.world.check()
        taken = {visit: visit.world for visit in loose}
        self._revise("Add Changes as Steps", self._steps_with(loose), taken=taken)

    def leave_out_loose_changes(self) -> None:
        for visit in self.loose_changes():
            visit.left_out = visit.world

    def discard_trial(self) -> None:
        """Give the visit that is shown its step's world and experiment again."""
        visit = self.visit
        assert visit
        had_own_experiment = not same_experiment(visit.origin, visit.world)
        self._document.edit(replace(visit.origin, run=visit.world.run), "Discard Changes")
        if had_own_experiment:  # which is no undo step, and whose findings are still shown
            self._follow_edit()
            self.turn(0)

    def _revise(
        self,
        text: str,
        steps: dict[object, Step],
        key: object = None,
        taken: _Taken | None = None,
    ) -> None:
        """Replace the steps as one undo step, and show the one with `key`, if that is given."""
        if len(steps) > MAX_STEPS:
            raise InputError(f"a lesson can have at most {MAX_STEPS} steps")
        self._document.settle()
        here = self._document.shown
        there = self._new_visit(key, steps[key]) if key else here if steps else self._home
        before, after = self._state, _LessonState(steps, self._state.taken | (taken or {}))
        self._document.stack.push(
            UndoStep(text, lambda: self._restore(before, here), lambda: self._restore(after, there))
        )

    def _restore(self, state: _LessonState, copy: WorkingCopy) -> None:
        self._state = state
        self.show(copy)
        self._document.status_changed.emit()

    # Between steps and working copies

    @property
    def _written_for(self) -> BaseWorld:
        """The world that steps are read against: the file's own, as it was opened."""
        return replace(self._opened, title=self._home.world.title, notes=self._home.world.notes)

    def _step(self, words: Step, moment: Moment) -> Step:
        """A moment as a step. Raises InputError for one that could not be shown again."""
        step = {key: words[key] for key in ("title", "text") if words.get(key)} | moment_keys(
            moment, self._written_for
        )
        read_moment(step, self._written_for)
        return edited(words, step)

    def _steps_with(self, visits: list[StepVisit]) -> dict[object, Step]:
        steps: dict[object, Step] = {}
        for key, step in self._state.steps.items():
            steps[key] = step
            for visit in (visit for visit in visits if visit.key is key):
                keys = moment_keys(visit.with_plot(visit.final_moment()), self._written_for)
                steps[object()] = {"title": "Your changes"} | keys
        return steps

    def _whole(self) -> BaseWorld:
        return with_steps(self._home.world, self.steps, self._opened)

    def _new_visit(self, key: object, step: Step) -> StepVisit:
        return StepVisit.of(key, step, self._written_for)

    def _begin(self) -> None:
        self._home, self._opened = self._document.home, self._document.home.world
        self._home_moment = Moment(self._opened)
        self._state = _LessonState({object(): step for step in self._opened.steps}, {})
        self._visits: list[StepVisit] = []
        self._key: object = None
        steps = list(self._state.steps.items())
        for index, world in self.store.read(self._opened.title, self.steps):
            self._visits.append(self._new_visit(*steps[index]).resumed(world))
        if steps:
            self.go_to(0)
        else:
            self._controller.clear()
            self.changed.emit()

    def _follow_edit(self) -> None:
        if self._document.home is self._home:
            trials = [(self._state.steps[visit.key], visit.world) for visit in self.trials()]
            self.store.keep(self._home.world.title, trials)
            self.changed.emit()

    def _warn(self, reason: str) -> None:
        self.at_risk.emit(
            f"Save to keep these changes: gridlab can't write to its settings folder ({reason})."
        )

    def _arrive(self) -> None:
        last, self._last = self._last, self.visit
        number = (
            self.index_of(last) + 1 if last and last is not self.visit and last in self.trials() else None
        )
        if self._document.home is not self._home:
            self._begin()
            if number:
                fate = (
                    "could not be kept"
                    if self.store.is_failing
                    else "will be there when you open that lesson again"
                )
                self.set_aside.emit(f"Your changes to step {number} {fate}.")
            return
        if visit := self.visit:
            self._key = visit.key
            self._visits = [*(each for each in self._visits if each is not visit and each.edited), visit]
        self._controller.show(visit.moment if visit else self._home_moment, is_step=bool(visit))
        self.changed.emit()
        if number:
            self.set_aside.emit(
                f"Your changes are kept: “Show your changes” on step {number} brings them back."
            )

    def _remember_moment(self) -> None:
        """Keep the moment that is shown, which may be about to give way to another."""
        if self._controller.is_ready():
            if visit := self.visit:
                visit.moment = self._controller.moment()
            else:
                self._home_moment = replace(self._controller.moment(), pins=())  # they are set aside
