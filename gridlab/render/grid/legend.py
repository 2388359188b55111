"""The line under a grid that says what its marks mean. It lists only the marks that are in view."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from gridlab.render.colours import Colours
from gridlab.render.grid.cells import WRONG
from gridlab.render.grid.emblems import draw_portal, draw_reversal, draw_wind
from gridlab.render.grid.geometry import DETAILED, NUMBERED
from gridlab.render.grid.layout import LINE
from gridlab.render.grid.learner_marks import LearnerMarks
from gridlab.render.grid.looks import CellLooks
from gridlab.render.grid.visible_cells import VisibleCells
from gridlab.render.shapes import (
    draw_arrowhead,
    draw_circle,
    faded,
    fill_with,
    moved,
    pen,
    polygon,
    stroke_with,
)
from gridlab.render.text import font_of, write

KEY = 12
"""The side of the square that an entry's key is drawn in."""
_TEXT = 11
_SPACE, _GAP = 4, 13
"""The room after a key, and between entries."""
_ALL_MOVES = {2: "both moves", 3: "all three moves", 4: "all four moves"}
DrawKey = Callable[[QPainter], Any]


class MarkLabel(NamedTuple):
    words: str
    draw_key: DrawKey | None = None


def legend_entries(visible: VisibleCells, looks: CellLooks, learner: LearnerMarks) -> Iterator[MarkLabel]:
    """What a pane's marks mean, the most telling first."""
    scene, frame, colours = visible.scene, visible.frame, visible.scene.colours
    if not frame:
        return

    def has(field: str) -> bool:
        return field in looks.fields and bool(looks.fields[field].any())

    is_greedy = visible.shows_greedy
    if looks.even is not None and looks.even.any():
        moves = _ALL_MOVES[len(frame.mdp.actions)]
        if not looks.even.all() or visible.cells.shape != visible.grid.shape:
            yield MarkLabel("No arrow: all moves tie" if is_greedy else "No arrow: any move, evenly")
        elif is_greedy and np.ptp(frame.policy(visible.states), axis=1).any():
            yield MarkLabel(f"In each cell, {moves} tie for best.")
        else:
            yield MarkLabel(f"The policy takes {moves} evenly.")
    if visible.view == "amounts":
        yield MarkLabel("cars to the second site", _square(colours.values[-2]))
        yield MarkLabel("to the first", _square(colours.values[1]))
    if visible.backed_up is not None:
        yield MarkLabel("just backed up", _frame(colours.agent))
    if visible.read and visible.grid.size >= DETAILED:
        yield MarkLabel("what it read", _frame(colours.agent, dashed=True))
    if learner.updates:
        yield MarkLabel(learner.updates.label, _frame(colours.improvement))
        if {*learner.updates.read} - {learner.updates.updated[-1]}:
            yield MarkLabel("what it read", _frame(colours.improvement_text, dashed=True))
    if learner.sharing is not None:
        yield MarkLabel("shares weights", _frame(colours.portal_mark))
    for words, colour, _ in learner.routes:
        yield MarkLabel(words, _line(colour, 2.5))
    if visible.agent:
        yield MarkLabel("agent", _disc(colours) if visible.agent_is_disc else _frame(colours.agent))
        if visible.moves and len(set(visible.agent.trail)) > 1:
            yield MarkLabel("its trail", _line(faded(colours.agent, 0.4), 5))
    if has("changed"):
        yield MarkLabel("just changed", (_arrow if visible.moves else _wedge)(colours.improvement))
    if has("wrong"):
        yield MarkLabel("not optimal", _arrow(WRONG))
    if has("marked") or (visible.marked is not None and visible.marked.any()):
        yield MarkLabel(marked_means(visible), _frame(colours.danger))
    if has("eligibility"):
        yield MarkLabel("eligible", _frame(colours.agent, opacity=0.5))
    if visible.selected is not None:
        yield MarkLabel("selected", _frame(colours.text))
        if visible.is_own and scene.highlighted and visible.selected != visible.backed_up:
            yield MarkLabel("where it leads", _frame(colours.text, dashed=True))
    if has("spread"):
        yield MarkLabel("mean heading, on an arc of ± σ", _arrow(colours.text))
    elif looks.fields.keys() >= {"changed", "up"} and (looks.even is None or not looks.even.all()):
        yield MarkLabel("greedy" if is_greedy else "policy", _arrow(colours.text))
    if visible.grid.size >= NUMBERED:
        yield from _corner_entries(visible, colours)


def _corner_entries(visible: VisibleCells, colours: Colours) -> Iterator[MarkLabel]:
    """What the tiles' small signs in the corners of valued cells mean."""
    tiles = [
        tile
        for code, tile in enumerate(visible.tiles)
        if (tile.wind or tile.reversed or tile.kind == "portal") and code in visible.cells
    ]
    middle = complex(KEY, KEY) / 2
    if wind := next((tile.wind for tile in tiles if tile.wind and any(tile.wind)), None):
        yield MarkLabel("wind", lambda painter: draw_wind(painter, middle, KEY / 2, colours.text, wind))
    if any(tile.reversed for tile in tiles):
        yield MarkLabel("reversed", lambda painter: draw_reversal(painter, middle, KEY / 2, colours.text))
    if portal := next((tile.symbol for tile in tiles if tile.kind == "portal"), None):
        yield MarkLabel("portal", lambda painter: draw_portal(painter, middle, KEY / 2, colours, portal))


def draw_legend(
    painter: QPainter, room: QRectF, start: float, entries: Sequence[MarkLabel], colours: Colours, px: float
) -> float:
    """Write entries from `start`, or further left if they need it, on as many lines as `room` holds.

    Returns the bottom of the last line.
    """
    face = font_of(round(_TEXT * px))
    widths = [face.width(words) + (KEY + _SPACE if key else 0) * px for words, key in entries]
    left = max(room.left(), min(start, room.right() - sum(widths) - _GAP * px * (len(entries) - 1)))
    x, y = left, room.top() + 0.5 * LINE * px
    for (words, draw_key), width in zip(entries, widths, strict=True):
        if x > left and x + width > room.right() + 0.5:
            if y + (1.5 * LINE + 2) * px > room.bottom():
                break
            x, y = left, y + (LINE + 2) * px
        if draw_key:
            with moved(painter, QPointF(x, y - KEY * px / 2), px):
                draw_key(painter)
        indent = width - face.width(words)
        at, rest = complex(x + indent, y), room.right() - x - indent + 1
        write(painter, words, at, _TEXT * px, colours.muted, align=0, room=rest)
        x += width + _GAP * px
    return y + 0.5 * LINE * px


def marked_means(visible: VisibleCells) -> str:
    if visible.corrections or (visible.is_own and visible.scene.marked):
        return "wrong"
    ending = visible.frame.ending if visible.frame else None
    return ending.status if ending and visible.blamed is not None else "not optimal"


def _frame(colour: str, *, dashed: bool = False, opacity: float = 1.0) -> DrawKey:
    def draw(painter: QPainter) -> None:
        stroke_with(painter, pen(faded(colour, opacity), 1.2 if dashed else 1.8, dashed=dashed))
        painter.drawRect(QRectF(1, 1, KEY - 2, KEY - 2))

    return draw


def _square(colour: str) -> DrawKey:
    return lambda painter: painter.fillRect(QRectF(0, 0, KEY, KEY), faded(colour, 1))


def _arrow(colour: str) -> DrawKey:
    def draw(painter: QPainter) -> None:
        fill_with(painter, colour)
        draw_arrowhead(painter, complex(KEY - 1, KEY / 2), 1, 8, 10)

    return draw


def _wedge(colour: str) -> DrawKey:
    def draw(painter: QPainter) -> None:
        fill_with(painter, colour)
        painter.drawPolygon(polygon(2 + 2j, 11 + 2j, 2 + 11j))

    return draw


def _disc(colours: Colours) -> DrawKey:
    def draw(painter: QPainter) -> None:
        fill_with(painter, colours.agent)
        draw_circle(painter, complex(KEY, KEY) / 2, KEY / 2 - 1)

    return draw


def _line(colour: str | QColor, width: float) -> DrawKey:
    def draw(painter: QPainter) -> None:
        stroke_with(painter, pen(colour, width))
        painter.drawLine(QLineF(2, KEY / 2, KEY - 2, KEY / 2))

    return draw
