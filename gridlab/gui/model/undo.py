"""Undo steps that keep only what changed."""

import zlib
from collections.abc import Callable
from dataclasses import fields, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PySide6.QtGui import QUndoCommand

from gridlab.worlds.base import BaseWorld

Changes = dict[str, tuple[Any, Any]]
"""For each field of a world that an edit changed, what to go back to and what to go forward to."""
_NOT_UNDONE = ("run", "experiment", "source")
_WHOLE = ""
"""Stands for all fields, where an edit made a world of another class: the gambler's rows, once changed."""


class _GridDiff:
    """The bits in which two grids of one shape differ. Flipping them turns either into the other."""

    def __init__(self, before: NDArray[Any], after: NDArray[Any]) -> None:
        self._packed = zlib.compress((before ^ after).tobytes(), 1)

    def applied_to(self, grid: NDArray[Any]) -> NDArray[Any]:
        flips = np.frombuffer(zlib.decompress(self._packed), grid.dtype)
        flipped: NDArray[Any] = grid ^ flips.reshape(grid.shape)
        return flipped


def differences(before: BaseWorld, after: BaseWorld) -> Changes:
    if type(before) is not type(after):
        return {_WHOLE: (before, after)}
    found: Changes = {}
    for name in (field.name for field in fields(before) if field.name not in _NOT_UNDONE):
        old, new = getattr(before, name), getattr(after, name)
        if old is new:
            continue
        grids = isinstance(old, np.ndarray) + isinstance(new, np.ndarray)
        if grids == 2 and old.shape == new.shape:
            if not np.array_equal(old, new):
                found[name] = (_GridDiff(old, new),) * 2
        elif grids or old != new:
            found[name] = old, new
    return found


def with_changes(world: BaseWorld, changes: Changes, side: int) -> BaseWorld:
    """The world with these changes taken back (side 0) or made again (side 1)."""
    if _WHOLE in changes:
        whole: BaseWorld = changes[_WHOLE][side]
        return replace(whole, **{name: getattr(world, name) for name in _NOT_UNDONE})
    values = {name: sides[side] for name, sides in changes.items()}
    for name, value in values.items():
        if isinstance(value, _GridDiff):
            values[name] = value.applied_to(getattr(world, name))
    return replace(world, **values)


class UndoStep(QUndoCommand):
    """Pushing a step calls `redo`, unless it is `done` already. A `trial` leaves the file as it is."""

    def __init__(
        self,
        text: str,
        undo: Callable[[], None],
        redo: Callable[[], None],
        *,
        done: bool = False,
        trial: bool = False,
    ) -> None:
        super().__init__(text)
        self._undo, self._redo, self._done = undo, redo, done
        self.trial = trial

    def undo(self) -> None:
        self._done = False
        self._undo()

    def redo(self) -> None:
        if not self._done:
            self._redo()
