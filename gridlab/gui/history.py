"""Undo steps that keep only what changed."""

import zlib
from collections.abc import Callable
from dataclasses import fields, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PySide6.QtGui import QUndoCommand

from gridlab.worlds.base import BaseWorld

_NOT_UNDONE = ("run", "source")


class _Flips:
    """The bits in which two grids of one shape differ. Flipping them turns either into the other."""

    def __init__(self, before: NDArray[Any], after: NDArray[Any]) -> None:
        self._packed = zlib.compress((before ^ after).tobytes(), 1)

    def applied_to(self, grid: NDArray[Any]) -> NDArray[Any]:
        flips = np.frombuffer(zlib.decompress(self._packed), grid.dtype)
        flipped: NDArray[Any] = grid ^ flips.reshape(grid.shape)
        return flipped


def differences(before: BaseWorld, after: BaseWorld) -> dict[str, tuple[Any, Any]]:
    """For each field that differs, what to go back to and what to go forward to."""
    found: dict[str, tuple[Any, Any]] = {}
    for name in (field.name for field in fields(before) if field.name not in _NOT_UNDONE):
        old, new = getattr(before, name), getattr(after, name)
        if old is new:
            continue
        grids = isinstance(old, np.ndarray) + isinstance(new, np.ndarray)
        if grids == 2 and old.shape == new.shape:
            if not np.array_equal(old, new):
                found[name] = (_Flips(old, new),) * 2
        elif grids or old != new:
            found[name] = old, new
    return found


class Edit(QUndoCommand):
    """An edit that has already been made when it is pushed."""

    def __init__(
        self,
        text: str,
        changes: dict[str, tuple[Any, Any]],
        world: Callable[[], BaseWorld],
        show: Callable[[BaseWorld], None],
    ) -> None:
        super().__init__(text)
        self._changes, self._world, self._show = changes, world, show
        self._undone = False

    def undo(self) -> None:
        self._undone = True
        self._go(0)

    def redo(self) -> None:
        if self._undone:
            self._go(1)

    def _go(self, side: int) -> None:
        world = self._world()
        values = {name: sides[side] for name, sides in self._changes.items()}
        for name, value in values.items():
            if isinstance(value, _Flips):
                values[name] = value.applied_to(getattr(world, name))
        self._show(replace(world, **values))
