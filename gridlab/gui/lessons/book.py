"""The open lesson: its steps, which one is shown, and what the user has changed on the way.

A step is shown on a sheet of its own, so painting on it touches neither the step nor the file's own world.
Those changes are unsaved work like any other. They stay when the user moves on, until they become a step or
are left out of a save.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand

from gridlab.coursework.lessons import Step, with_steps
from gridlab.coursework.moments import Moment, moment_keys, read_moment
from gridlab.coursework.step_worlds import step_world
from gridlab.errors import InputError, within
from gridlab.formats.world_file import MAX_STEPS
from gridlab.gui.document import Document, Sheet
from gridlab.gui.history import differences
from gridlab.gui.lessons.stagehand import Stagehand
from gridlab.worlds.base import BaseWorld


@dataclass(eq=False)
class Visit(Sheet):
    """One look at a step."""

    key: object
    moment: Moment
    """As it was last seen."""
    origin: BaseWorld
    problem: str = ""
    """Why the step can't be shown."""

    @property
    def edited(self) -> bool:
        return bool(differences(self.origin, self.world))


class _State(NamedTuple):
    """Replaced and never changed, so undo steps and the thread that saves can hold one."""

    steps: dict[object, Step]
    """In order. A step keeps its key when it is edited or moved."""
    dealt_with: dict[Visit, BaseWorld]
    """Changes that went into a step, or that the user chose to leave out."""


class _Revision(QUndoCommand):
    def __init__(self, text: str, undo: Callable[[], None], redo: Callable[[], None]) -> None:
        super().__init__(text)
        self._undo, self._redo = undo, redo

    def undo(self) -> None:
        self._undo()

    def redo(self) -> None:
        self._redo()


class Book(QObject):
    changed = Signal()
    _state: _State

    def __init__(self, document: Document, stagehand: Stagehand) -> None:
        super().__init__(document)
        self._document, self._stagehand = document, stagehand
        document.whole = self._whole
        document.opened.connect(self._arrive)
        document.interrupted.connect(self._remember_moment)
        document.stack.indexChanged.connect(self.changed)
        self._begin()

    # What it holds

    @property
    def steps(self) -> list[Step]:
        return list(self._state.steps.values())

    @property
    def visit(self) -> Visit | None:
        """None on the file's own world."""
        return sheet if isinstance(sheet := self._document.sheet, Visit) else None

    @property
    def index(self) -> int:
        """Of the step that is shown, or else of the last one that was."""
        keys = list(self._state.steps)
        return keys.index(self._key) if self._key in keys else 0

    def index_of(self, visit: Visit) -> int:
        return list(self._state.steps).index(visit.key)

    def loose_changes(self) -> list[Visit]:
        """The edited visits that no step holds, in the order in which they were last shown."""
        steps, dealt_with = self._state
        return [
            visit
            for visit in self._visits
            if visit.key in steps
            and visit.edited
            and differences(dealt_with.get(visit, visit.origin), visit.world)
        ]

    # Moving

    def go_to(self, index: int) -> None:
        """Show a step as it is written."""
        self._document.turn_to(self._new_visit(*list(self._state.steps.items())[index]))

    def neighbour(self, by: int) -> int | None:
        """The step that a page key leads to. From the file's own world, both lead back."""
        index = self.index + by * bool(self.visit)
        return index if 0 <= index < len(self._state.steps) else None

    def turn(self, by: int) -> None:
        if (index := self.neighbour(by)) is not None:
            self.go_to(index)

    def show(self, sheet: Sheet) -> None:
        if sheet is not self._document.sheet:
            self._document.turn_to(sheet)

    # Editing. Each is one undo step.

    def add(self, words: Step, moment: Moment) -> None:
        """After the step that is shown, or else at the end."""
        items, key = list(self._state.steps.items()), object()
        items.insert(self.index + 1 if self.visit else len(items), (key, self._step(words, moment)))
        self._revise("Add Step", dict(items), key, absorbed=[self.visit])

    def retake(self, moment: Moment) -> None:
        """Give the step that is shown another moment."""
        step = self._step(self._state.steps[self._key], moment)
        self._revise("Update Step", self._state.steps | {self._key: step}, self._key, absorbed=[self.visit])

    def reword(self, words: Step, plot: str | None) -> None:
        old = self._state.steps[self._key]
        step = {
            key: value for key, value in {**old, **words, "plot": plot}.items() if value not in ("", None)
        }
        if step != old:
            self._revise("Edit Step", self._state.steps | {self._key: step})

    def move(self, by: int) -> None:
        items = list(self._state.steps.items())
        items.insert(self.index + by, items.pop(self.index))
        self._revise("Move Step", dict(items))

    def delete(self) -> None:
        steps = {key: step for key, step in self._state.steps.items() if key is not self._key}
        self._revise("Delete Step", steps, list(steps)[min(self.index, len(steps) - 1)] if steps else None)

    def add_loose_changes(self) -> None:
        """Each as a new step, after the one that it began from."""
        loose = self.loose_changes()
        for visit in loose:
            with within(f"your changes to step {self.index_of(visit) + 1}"):
                visit.world.check()
        self._revise("Add Changes as Steps", self._steps_with(loose), absorbed=[*loose])

    def update_with(self, visit: Visit) -> None:
        step = self._step(self._state.steps[visit.key], self._moment_on(visit))
        self._revise("Update Step", self._state.steps | {visit.key: step}, visit.key, absorbed=[visit])

    def leave_out_loose_changes(self) -> None:
        self._state = self._state._replace(dealt_with=self._dealt_with([*self.loose_changes()]))

    def _revise(
        self,
        text: str,
        steps: dict[object, Step],
        key: object = None,
        absorbed: list[Visit | None] | None = None,
    ) -> None:
        """It goes on to the step with `key`, if one is given."""
        if len(steps) > MAX_STEPS:
            raise InputError(f"a lesson can have at most {MAX_STEPS} steps")
        self._document.settle()
        here = self._document.sheet
        there = self._new_visit(key, steps[key]) if key else here if steps else self._home
        before, after = self._state, _State(steps, self._dealt_with(absorbed or []))
        self._document.stack.push(
            _Revision(text, lambda: self._restore(before, here), lambda: self._restore(after, there))
        )

    def _restore(self, state: _State, sheet: Sheet) -> None:
        self._state = state
        self.show(sheet)
        self._document.status_changed.emit()

    def _dealt_with(self, visits: list[Visit | None]) -> dict[Visit, BaseWorld]:
        return self._state.dealt_with | {visit: visit.world for visit in visits if visit}

    # Between steps and sheets

    @property
    def _written_for(self) -> BaseWorld:
        """What steps are read against: the file's own world as it was opened, before any edit."""
        return replace(self._opened, title=self._home.world.title, notes=self._home.world.notes)

    def _step(self, words: Step, moment: Moment) -> Step:
        """Raises InputError for a moment that could not be shown again."""
        step = {key: words[key] for key in ("title", "text") if words.get(key)} | moment_keys(
            moment, self._written_for
        )
        read_moment(step, self._written_for)
        return step

    def _steps_with(self, visits: list[Visit]) -> dict[object, Step]:
        steps: dict[object, Step] = {}
        for key, step in self._state.steps.items():
            steps[key] = step
            for visit in (visit for visit in visits if visit.key is key):
                steps[object()] = {"title": "Your changes"} | moment_keys(
                    self._moment_on(visit), self._written_for
                )
        return steps

    def _moment_on(self, visit: Visit) -> Moment:
        return visit.moment if visit.moment.world is visit.world else Moment(visit.world)

    def _whole(self) -> BaseWorld:
        """Loose changes go in as steps, so that the spare copy has them. A save deals with them first."""
        return with_steps(self._home.world, self._steps_with(self.loose_changes()).values(), self._opened)

    def _new_visit(self, key: object, step: Step) -> Visit:
        try:
            moment, problem = read_moment(step, self._written_for), ""
        except InputError as error:
            moment, problem = Moment(replace(self._written_for, steps=())), str(error)
            with suppress(InputError):  # so that it can be mended in the window
                moment = Moment(replace(step_world(step, self._written_for), run={}))
        return Visit(moment.world, key, moment, moment.world, problem)

    def _begin(self) -> None:
        self._home, self._opened = self._document.home, self._document.home.world
        self._home_moment = Moment(self._opened)
        self._state = _State({object(): step for step in self._opened.steps}, {})
        self._visits: list[Visit] = []
        self._key: object = None
        if self._opened.steps:
            self.go_to(0)
        else:
            self._stagehand.clear()
            self.changed.emit()

    def _arrive(self) -> None:
        if self._document.home is not self._home:
            self._begin()
            return
        if visit := self.visit:
            self._key = visit.key
            self._visits = [*(each for each in self._visits if each is not visit and each.edited), visit]
        self._stagehand.show(visit.moment if visit else self._home_moment)
        self.changed.emit()

    def _remember_moment(self) -> None:
        """Whatever turns to another sheet first interrupts this one."""
        if self._stagehand.is_ready():
            if visit := self.visit:
                visit.moment = self._stagehand.moment()
            else:
                self._home_moment = self._stagehand.moment()
