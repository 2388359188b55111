"""States as a list that can be sorted by any column. Only the rows in view are written."""

import math
from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from gridlab.mdp import Floats, States
from gridlab.numerals import counted, number
from gridlab.render.grid.cells import WRONG
from gridlab.render.grid.colour_scales import is_dark
from gridlab.render.grid.legend import MarkLabel, marked_means
from gridlab.render.shapes import faded, fill_with, ink, moved, pen, stroke_with
from gridlab.render.table import swatches
from gridlab.render.table.panes import TablePane
from gridlab.render.text import BOLD, MEDIUM, REGULAR, font_of, write
from gridlab.render.wording import one_line
from gridlab.worlds.table import TableWorld

ROW, HEADER = 22, 26
_WIDEST = 680
_NUMBERS, _LEAST_WORDS, _PAD = 78, 110, 8
_SCROLL_BAR = 12
_MOST_NAMED = 8
STATE = "State"


class Column(NamedTuple):
    title: str
    numbers: Callable[[], NDArray[Any]]
    """[state]: what it is sorted by."""
    words: Callable[[States], list[str]] | None = None
    """Its text for some states, if that is not its numbers."""
    shaded: bool = False


class Listing:
    """A pane's list. All lengths are in the pane's own pixels, before its type scale."""

    def __init__(self, pane: TablePane) -> None:
        self.pane, self.frame, self.world, self.colours = pane, pane.frame, pane.world, pane.scene.colours
        size, self._all = pane.room.size() / pane.scene.type_scale, np.arange(len(pane.world.states))
        self.width = min(size.width() - _SCROLL_BAR, math.inf if pane.view == "q" else _WIDEST)
        self.corner = pane.room.topLeft() + QPointF((size.width() - _SCROLL_BAR - self.width) / 2, 0)
        self.rows = max(1, int((size.height() - HEADER) / ROW))
        """How many there is room for."""
        self.top = max(0, min(pane.scene.listed.top, len(self._all) - self.rows))
        names = min(max(64, font_of(12, BOLD).width(_longest(self.world)) + 3 * _PAD), 0.4 * self.width)
        first, *numbers, last = columns = self._columns()
        self.sorted_by = next((each for each in columns if each.title == pane.scene.listed.by), first)
        self.descending = pane.scene.listed.descending and self.sorted_by.title == pane.scene.listed.by
        numbers = numbers[: max(1, int((self.width - names - _LEAST_WORDS) / _NUMBERS))]
        self.columns = [first, *numbers, last]
        self.edges = [0.0, *(names + _NUMBERS * index for index in range(len(numbers) + 1)), self.width]

    def _columns(self) -> list[Column]:
        pane, frame, states = self.pane, self.frame, self._all
        names = Column(
            STATE, lambda: states, lambda some: [one_line(self.world.states[each]) for each in some]
        )
        if not frame:
            starts = Column("Start", lambda: _start_chances(self.world))
            return [names, starts, Column("Actions", lambda: states, self._offers)]
        columns = [Column("Value", lambda: frame.values, shaded=pane.view in ("values", "q"))]
        if pane.view == "q":
            columns += [
                Column(f"q({one_line(name)})", lambda action=action: self._q[:, action], shaded=True)  # type: ignore[misc]
                for action, name in enumerate(self.world.actions[:12])
            ]
        elif (numbers := pane.numbers) is not None and pane.view != "values":
            columns.insert(0, Column(pane.view.capitalize(), lambda: numbers, shaded=True))
        if pane.view != "q" and (truth := frame.truth) is not None:
            columns.append(Column("True value", lambda: truth))
        policy = Column(
            pane.policy_name.capitalize(), lambda: pane.chances(states).argmax(axis=1), self._policy
        )
        return [names, *columns, policy]

    @cached_property
    def _q(self) -> Floats:
        assert self.frame
        offered = self.frame.mdp.allowed() & self.pane.cells.acting[0, :, None]
        return np.where(offered, self.frame.q(self._all), np.nan)

    def _offers(self, states: States) -> list[str]:
        offers = _offers(self.world)
        names = (self.world.states[state] for state in states)
        return [", ".join(offers.get(name, [self._idle(name)])[:60]) for name in names]

    def _idle(self, name: str) -> str:
        return "the end" if name in self.world.ends else "has no rows"

    def _policy(self, states: States) -> list[str]:
        lines = []
        for state, chances in zip(states, self.pane.chances(states), strict=True):
            taken = np.argsort(-chances, kind="stable")[: np.count_nonzero(chances)]
            even = len(taken) and chances[taken[0]] == chances[taken[-1]]
            words = [
                one_line(self.world.actions[action]) + ("" if even else f" {chances[action]:.0%}")
                for action in taken[:_MOST_NAMED]
            ]
            words += [f"and {len(taken) - _MOST_NAMED} more"] if len(taken) > _MOST_NAMED else []
            lines.append(", ".join(words) or self._idle(self.world.states[state]))
        return lines

    @cached_property
    def order(self) -> States:
        """All states, from the top of the list. Ties keep the table's order, and blanks come last."""
        numbers = self.sorted_by.numbers()
        return np.argsort(-numbers if self.descending else numbers, kind="stable")

    @property
    def shown(self) -> States:
        return self.order[self.top : self.top + self.rows]

    def _local(self, position: QPointF) -> QPointF:
        return (position - self.corner) / self.pane.scene.type_scale

    def state_at(self, position: QPointF) -> int | None:
        at = self._local(position)
        row = int((at.y() - HEADER) // ROW)
        return int(self.shown[row]) if 0 <= row < len(self.shown) and 0 <= at.x() < self.width else None

    def heading_at(self, position: QPointF) -> str | None:
        at = self._local(position)
        if not (0 <= at.y() < HEADER and 0 <= at.x() < self.width):
            return None
        return self.columns[int(np.searchsorted(self.edges, at.x(), "right")) - 1].title

    def draw(self, painter: QPainter) -> list[MarkLabel]:
        """Draw the list, and return what its marks mean."""
        with moved(painter, self.corner, self.pane.scene.type_scale):
            for row in range(1, len(self.shown), 2):
                painter.fillRect(self._row_box(row), QColor(self.colours.panel))
            painter.fillRect(QRectF(0, HEADER - 1, self.width, 1), QColor(self.colours.track))
            for column, left, right in zip(self.columns, self.edges, self.edges[1:], strict=False):
                (self._write_words if column.words else self._write_numbers)(painter, column, left, right)
                self._write_heading(painter, column, left, right)
            entries = list(self._draw_marks(painter))
        count = counted(len(self._all), "state")
        part = f"{self.top + 1:,} to {self.top + len(self.shown):,} of {count}"
        return [MarkLabel(count if len(self.shown) == len(self._all) else part), *entries]

    def _row_box(self, row: int) -> QRectF:
        return QRectF(0, HEADER + row * ROW, self.width, ROW)

    def _write_heading(self, painter: QPainter, column: Column, left: float, right: float) -> None:
        sorts = column.title == self.sorted_by.title
        title = f"{'▾' if self.descending else '▴'} {column.title}" if sorts else column.title
        x, align = (left + 2 * _PAD if left else _PAD, 0) if column.words else (right - _PAD, 1)
        colour, at = self.colours.text if sorts else self.colours.muted, complex(x, HEADER / 2)
        write(painter, title, at, 12, colour, align=align, weight=BOLD, room=right - left - _PAD)

    def _write_words(self, painter: QPainter, column: Column, left: float, right: float) -> None:
        assert column.words
        shown, colours = self.shown, self.colours
        inks = np.full(len(shown), colours.text)
        if left and self.frame:
            inks[self.frame.algorithm.changed(shown)] = colours.improvement_text
            inks[self.pane.wrong(shown).any(axis=1)] = WRONG
            inks[~self.pane.cells.acting[0, shown]] = colours.muted
        x, weight = (left + 2 * _PAD, REGULAR) if left else (_PAD, BOLD)
        for row, (words, colour) in enumerate(zip(column.words(shown), inks.tolist(), strict=True)):
            at = complex(x, HEADER + (row + 0.5) * ROW)
            write(painter, words, at, 12, colour, align=0, weight=weight, room=right - x - 4)

    def _write_numbers(self, painter: QPainter, column: Column, left: float, right: float) -> None:
        numbers = column.numbers()[self.shown].astype(np.float64)
        fills = self.pane.cells.shade(np.nan_to_num(numbers)) if column.shaded else None
        for row, value in enumerate(numbers.tolist()):
            if np.isnan(value):
                continue
            box, colour = (
                QRectF(left + 2, HEADER + row * ROW + 1.5, right - left - 3, ROW - 3),
                self.colours.text,
            )
            if fills is not None:
                fill_with(painter, QColor.fromRgb(int(fills[row])))
                painter.drawRoundedRect(box, 4, 4)
                colour = ink(is_dark(fills[row]))
            at, weight = complex(right - _PAD, box.center().y()), MEDIUM if column.shaded else REGULAR
            write(painter, number(value), at, 12, colour, align=1, weight=weight)

    def _draw_marks(self, painter: QPainter) -> Iterator[MarkLabel]:
        cells, colours, pointer, shown = self.pane.cells, self.colours, self.pane.scene.pointer, self.shown
        marked = set() if cells.marked is None else set(shown[cells.marked[0, shown]].tolist())
        for states, colour, dashed, words in (
            ({pointer and pointer[1]}, faded(colours.text, 0.3), False, ""),
            (self.pane.successors, colours.text, True, "where it leads"),
            (cells.read, colours.agent, True, "what it read"),
            (marked, colours.danger, False, marked_means(cells)),
            ({cells.backed_up}, colours.agent, False, "just backed up"),
            ({cells.agent and cells.agent.state}, colours.agent, False, "agent"),
            ({cells.selected}, colours.text, False, "selected"),
        ):
            rows = [row for row, state in enumerate(shown.tolist()) if state in states]
            stroke_with(painter, pen(colour, 1.2 if dashed else 1.8, dashed=dashed))
            for row in rows:
                painter.drawRoundedRect(self._row_box(row).adjusted(1, 0.5, -1, -0.5), 4, 4)
            if rows and words:
                yield MarkLabel(words, swatches.ring(colour, dashed=dashed))


@lru_cache(maxsize=2)
def _longest(world: TableWorld) -> str:
    return one_line(max(world.states, key=len, default=""))


@lru_cache(maxsize=2)
def _offers(world: TableWorld) -> dict[str, list[str]]:
    offers: dict[str, list[str]] = {}
    for state, action in world.choices:
        offers.setdefault(state, []).append(one_line(action))
    return offers


@lru_cache(maxsize=2)
def _start_chances(world: TableWorld) -> Floats:
    return np.array([world.starts.get(name, np.nan) for name in world.states])


def draw_listing(painter: QPainter, pane: TablePane) -> list[MarkLabel]:
    return Listing(pane).draw(painter)
