"""The text in cells."""

from collections import defaultdict
from collections.abc import Callable
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from gridlab.mdp import Bools, Floats
from gridlab.numerals import number
from gridlab.render.grid.cells import HEADINGS, edge_arrow
from gridlab.render.grid.colour_scales import is_dark
from gridlab.render.grid.emblems import draw_pill
from gridlab.render.grid.geometry import ANNOTATED
from gridlab.render.grid.tiles import number_height
from gridlab.render.grid.visible_cells import VisibleCells
from gridlab.render.shapes import faded, ink, middle_of
from gridlab.render.text import BOLD, MEDIUM, REGULAR, font_of, size_to_fit, write, write_each
from gridlab.render.wording import cell_text

_SMALLEST_CELL = 11
"""The least cell size with room for a digit."""
_LETTER_WIDTH = 4.9
"""A letter's width in the smallest type that is easy to read."""
_ALL_ZEROS = str.maketrans("123456789", "0" * 9)


class _TextSlot(NamedTuple):
    """A place for text in each cell. `room` and the `offset` from the middle are shares of the cell."""

    height: float
    room: float
    offset: complex = 0j
    opacity: float = 1.0


def draw_numbers(painter: QPainter, visible: VisibleCells) -> None:
    scene, numbers, size = visible.scene, visible.numbers, visible.grid.size
    for state, words in visible.slip.items():
        _draw_tag(painter, visible, state, words)
    if numbers is None or not scene.show_numbers or size < _SMALLEST_CELL:
        return
    px, acting, dark = scene.type_scale, visible.acting, visible.dark
    write_all = partial(_write_all, painter, visible)
    if visible.view == "amounts":
        slot = _TextSlot(min(max(8, 0.55 * size), 14 * px), 0.9)
        write_all(numbers, acting & (numbers != 0), dark, lambda amount: number(round(amount, 1)), slot)
        return
    if not visible.numbered:
        return
    height, digits = number_height(size, px), 4 if size >= 144 * px else 3
    whole = bool((numbers == numbers.round()).all())

    text = partial(_number_text, digits, whole)
    free = ~visible.occupied
    note = _TextSlot(max(9, 0.66 * height), 0.84, 0.195j, 0.72)
    if visible.quartered:
        for direction, heading in enumerate(HEADINGS):
            offset = complex(0.31 * heading.real, 0.35 * heading.imag)
            slot = _TextSlot(min(0.135 * size + 1, 16 * px), 0.3, offset)
            shown = acting & ~visible.tagged if heading == 1j else acting
            write_all(
                visible.q[..., direction], shown, is_dark(visible.quarters[..., direction]), cell_text, slot
            )
    else:
        write_all(numbers, acting & free, dark, text, _TextSlot(height, _room_for_number(visible)))
    write_all(numbers, visible.exits & free, dark, text, _TextSlot(height, 0.8))
    _write_on_agent(painter, visible, text, height)
    _write_earlier(painter, visible, text, note)
    _write_truth(painter, visible, note._replace(opacity=1.0))
    if visible.quartered:  # between the numbers of the sides and of the foot
        note = note._replace(height=max(8, 0.12 * size), offset=0.175j)
    for state, words in visible.corrections.items():
        if words and visible.view in ("values", "q"):
            _draw_tag(
                painter, visible, state, words, note if size >= ANNOTATED else None, scene.colours.danger
            )


@lru_cache(maxsize=4096)
def _number_text(digits: int, whole: bool, value: float) -> str:
    """A cell's number, with no decimals if all are whole. Most recur from one frame to the next."""
    return number(value, 6) if whole and abs(value) < 1e5 and value.is_integer() else cell_text(value, digits)


def _room_for_number(visible: VisibleCells) -> float:
    """The share of a cell's width between its arrows."""
    scene, size = visible.scene, visible.grid.size
    if not (visible.frame and visible.moves and (scene.show_arrows or scene.painted_arrows)):
        return 0.84
    if visible.frame.algorithm.headings(visible.states[:1]) is not None:
        return 0.52
    length, reach = edge_arrow(size, scene.type_scale)
    return 2 * (reach - length) / size - 0.05


def _write_on_agent(
    painter: QPainter, visible: VisibleCells, text: Callable[[float], str], height: float
) -> None:
    """The number of the agent's cell, on its disc, if it fits."""
    covered = visible.occupied & (visible.acting | visible.exits | visible.terminal)
    if visible.agent and visible.numbers is not None and covered.any():
        words, at = (
            text(float(visible.numbers[covered][0])),
            middle_of(visible.grid.box_of(visible.agent.state)),
        )
        if (size := size_to_fit(words, height, 1.8 * visible.agent_radius, BOLD)) >= 5:
            write(painter, words, at, size, visible.scene.colours.on_accent, weight=BOLD)


def _write_earlier(
    painter: QPainter, visible: VisibleCells, text: Callable[[float], str], slot: _TextSlot
) -> None:
    """What a synchronous sweep has overwritten, on a tag where the backup in question read it."""
    if (earlier := visible.earlier) is None:
        return
    read, roomy = visible.earlier_read, visible.grid.size >= ANNOTATED
    if roomy:
        rest = ~np.isnan(earlier) & ~read & ~visible.tagged
        _write_all(painter, visible, earlier, rest, visible.dark, lambda value: f"was {text(value)}", slot)
    for state, value in zip(visible.grid.states[read].tolist(), earlier[read].tolist(), strict=True):
        _draw_tag(painter, visible, state, f"was {text(value)}", slot if roomy else None)


def _write_truth(painter: QPainter, visible: VisibleCells, slot: _TextSlot) -> None:
    """The true value, under the number of each cell that the ending blames."""
    frame = visible.frame
    if visible.view != "values" or visible.blamed is None or not frame or frame.truth is None:
        return
    truth = visible.in_view(frame.truth)
    differs = (
        visible.blamed & visible.acting & (truth != visible.numbers) & ~visible.occupied & ~visible.tagged
    )
    if visible.earlier is not None:
        differs &= np.isnan(visible.earlier)
    prefix, slot = (
        ("true ", slot) if visible.grid.size >= ANNOTATED else ("", slot._replace(height=7, room=0.5))
    )
    _write_all(painter, visible, truth, differs, visible.dark, lambda value: prefix + cell_text(value), slot)


def _draw_tag(
    painter: QPainter,
    visible: VisibleCells,
    state: int,
    words: str,
    slot: _TextSlot | None = None,
    fill: str = "",
) -> None:
    """Words on a tag, by default pink: in a slot of the state's cell, or else at its foot."""
    grid, colours, cell = visible.grid, visible.scene.colours, visible.grid.box_of(state)
    if not grid.shown.intersects(cell):
        return
    height = 1.28 * slot.height if slot else min(20 * visible.scene.type_scale, max(10.0, 0.18 * grid.size))
    width = min(font_of(round(0.74 * height), BOLD).width(words) + 0.7 * height, max(32, grid.size - 4))
    y = cell.center().y() + slot.offset.imag * grid.size if slot else cell.bottom() - 1.5 - height / 2
    left = max(grid.shown.left(), min(cell.center().x() - width / 2, grid.shown.right() - width))
    if size_to_fit(words, height, width - 0.6 * height, BOLD) < 6:
        words = words.split()[-1]
    draw_pill(
        painter, QRectF(left, y - height / 2, width, height), words, fill or colours.agent, colours.on_accent
    )


def _write_all(
    painter: QPainter,
    visible: VisibleCells,
    numbers: Floats,
    shown: Bools,
    dark: Bools,
    text: Callable[[float], str],
    slot: _TextSlot,
) -> None:
    """Write the shown numbers. A long one is cut down, broken in two or set smaller."""
    height, room, offset, opacity = slot
    rows, columns = np.nonzero(shown)
    if not len(rows):
        return
    size, corner = visible.grid.size, visible.grid.corner
    points = complex(corner.x(), corner.y()) + (columns + 1j * rows + 0.5 + 0.5j + offset) * size
    groups: dict[tuple[int, bool, bool], list[tuple[str, complex]]] = defaultdict(list)
    weight = MEDIUM if height >= 11 else REGULAR
    most_letters = room * size / _LETTER_WIDTH
    for value, on_dark, at in zip(
        numbers[shown].tolist(), dark[shown].tolist(), points.tolist(), strict=True
    ):
        words = text(value)
        if len(words) > most_letters and "e" in words and not offset:
            mantissa, _, exponent = words.partition("e")
            groups[len(mantissa), on_dark, False].append((mantissa, at - 0.45j * height))
            words, at = f"e{exponent}", at + 0.45j * height
        elif len(words) > most_letters and abs(value) < 1:
            words = words.replace("0.", ".", 1)
        groups[len(words), on_dark, words == "0"].append((words, at))
    for (_, on_dark, faint), group in groups.items():
        widest = group[0][0].translate(_ALL_ZEROS)
        fitted = max(5, size_to_fit(widest, height, room * size, weight))
        write_each(painter, group, fitted, faded(ink(on_dark), 0.55 if faint else opacity), weight=weight)
