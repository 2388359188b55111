"""The open world, where it came from, and its undo stack."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, cast

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoStack

from gridlab.experiments.saved import same_experiment, standing_alone
from gridlab.formats.paths import folder_of
from gridlab.gui.model.undo import Changes, UndoStep, differences, with_changes
from gridlab.worlds.base import BaseWorld


def disk_stamp(path: Path | None) -> str | None:
    """A text that changes when the file does. None if there is no file."""
    try:
        status = path.stat() if path else None
    except (OSError, ValueError):
        return None
    return f"{status.st_mtime_ns} {status.st_size}" if status else None


@dataclass(eq=False)
class WorkingCopy:
    """A world that edits apply to: the file's own, or one that a lesson's step shows."""

    world: BaseWorld


class Document(QObject):
    """The open world. Each change sends exactly one of `changed`, `opened` and `run_changed`."""

    changed = Signal()
    """The world was edited, perhaps in the middle of a drag, or an edit was undone. `run` may differ too."""
    opened = Signal()
    """Another world took its place."""
    run_changed = Signal()
    """Only `world.run` or `world.experiment` changed."""
    status_changed = Signal()
    """The path changed, or whether there is unsaved work."""
    interrupted = Signal()
    """A drag that is under way must stop, because something else is about to change the world."""

    def __init__(self, world: BaseWorld, path: Path | None = None) -> None:
        super().__init__()
        self.home = self.shown = WorkingCopy(world)
        """The file's own world, and the one that is shown."""
        self.whole: Callable[[], BaseWorld] = lambda: self.home.world
        """Gives all that the file should hold. Any thread may call it."""
        self.path = path
        self.stamp = disk_stamp(path)
        """The file's `disk_stamp` when it was last opened or saved."""
        self.stack = QUndoStack(self)
        self.stack.cleanChanged.connect(self.status_changed)
        self.stack.indexChanged.connect(self.status_changed)
        self._before_gesture: BaseWorld | None = None
        self._mark_experiment_saved()

    @property
    def world(self) -> BaseWorld:
        return self.shown.world

    @world.setter
    def world(self, world: BaseWorld) -> None:
        self.shown.world = world

    @property
    def name(self) -> str:
        return self.home.world.title or (self.path.stem if self.path else "Untitled")

    @property
    def stem(self) -> str:
        """A name for files that are made from the world."""
        if self.path:
            return self.path.stem
        return "-".join(re.findall(r"\w+", self.name[:60].lower().replace("×", "x"))) or "world"

    @property
    def folder(self) -> Path:
        """Where the paths that the user types begin."""
        return folder_of(self.path) if self.path else Path.cwd()

    @property
    def modified(self) -> bool:
        """Whether the file has unsaved work."""
        return self.has_unsaved_edits or self._experiment_unsaved

    @property
    def has_unsaved_edits(self) -> bool:
        """Whether there are unsaved undo steps. An edit to a lesson's step is only a trial."""
        first, last = sorted((self.stack.cleanIndex(), self.stack.index()))
        since_saving = (cast(UndoStep, self.stack.command(index)) for index in range(first, last))
        return first < 0 or not all(step.trial for step in since_saving)

    @property
    def in_drag(self) -> bool:
        """Whether the world has changes that are previewed but not yet committed."""
        return self._before_gesture is not None

    @property
    def can_undo(self) -> bool:
        return self.stack.canUndo() or self.in_drag

    @property
    def settled_world(self) -> BaseWorld:
        """The world without the drag that is under way."""
        before, world = self._before_gesture, self.world
        return replace(before, run=world.run, experiment=world.experiment) if before else world

    def open(self, world: BaseWorld, path: Path | None = None, *, unsaved: bool = False) -> None:
        self.interrupted.emit()
        self.home = self.shown = WorkingCopy(world)
        self.path, self.stamp, self._before_gesture = path, disk_stamp(path), None
        self._mark_experiment_saved()
        self.stack.clear()
        if unsaved:
            self.stack.resetClean()
        self.opened.emit()
        self.status_changed.emit()

    def switch_to(self, copy: WorkingCopy) -> None:
        """Show another world of the same file. Undoing an edit switches back to the world that it changed."""
        self.settle()
        self.shown = copy
        self.opened.emit()

    def mark_saved(self, path: Path) -> None:
        self.path, self.stamp = path, disk_stamp(path)
        self._mark_experiment_saved()
        self.stack.setClean()
        self.status_changed.emit()

    def edit(self, world: BaseWorld, text: str) -> None:
        """Change the world as one undo step, which the Edit menu calls `text`."""
        self.settle()
        self.preview(world)
        self.commit(text)

    def preview(self, world: BaseWorld) -> None:
        """Change the world during a drag. `commit` makes all of the drag one undo step."""
        if world is not self.world:
            self._before_gesture = self._before_gesture or self.world
            self._show(world)

    def commit(self, text: str = "Edit") -> None:
        before, self._before_gesture = self._before_gesture, None
        if before and (changes := differences(before, self.world)):
            go = partial(self._change, self.shown, changes)
            trial = self.shown is not self.home
            self.stack.push(UndoStep(text, partial(go, 0), partial(go, 1), done=True, trial=trial))

    def settle(self) -> None:
        """End a drag that is under way, and keep what it has done."""
        self.interrupted.emit()
        self.commit()

    def abandon(self) -> None:
        """Take back a drag that is under way."""
        if self._before_gesture:
            settled, self._before_gesture = self.settled_world, None
            self._show(settled)

    def undo(self) -> None:
        self.settle()
        self.stack.undo()

    def redo(self) -> None:
        self.settle()
        self.stack.redo()

    def set_run(self, run: Mapping[str, Any]) -> None:
        """Choose the algorithm and its options. They are saved with the world, but are not unsaved work."""
        if run != self.world.run:
            self.world = replace(self.world, run=dict(run), experiment=standing_alone(self.world))
            self.run_changed.emit()

    def set_experiment(self, table: Mapping[str, Any]) -> None:
        """Choose the experiment. That is no undo step, but unsaved work, or on a lesson's step a trial."""
        if not same_experiment(self.world, world := replace(self.world, experiment=table)):
            self.world = world
            if self.shown is self.home:
                saved = replace(world, experiment=self._saved_experiment)
                self._experiment_unsaved = not same_experiment(world, saved)
            self.run_changed.emit()
            self.status_changed.emit()

    def _mark_experiment_saved(self) -> None:
        self._saved_experiment, self._experiment_unsaved = standing_alone(self.home.world), False

    def _change(self, copy: WorkingCopy, changes: Changes, side: int) -> None:
        if copy is not self.shown:
            self.switch_to(copy)
        self._show(with_changes(self.world, changes, side))

    def _show(self, world: BaseWorld) -> None:
        self.world = world
        self.changed.emit()
