"""The text in cells."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from gridlab.mdp import Bools, Floats
from gridlab.numerals import number
from gridlab.render.grid.cells import HEADINGS
from gridlab.render.grid.colour_scales import is_dark
from gridlab.render.grid.geometry import NUMBERED
from gridlab.render.grid.scene import action_kind
from gridlab.render.grid.visible_cells import VisibleCells
from gridlab.render.shapes import faded, fill_with, ink
from gridlab.render.text import BOLD, MEDIUM, REGULAR, font_of, write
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


def draw_numbers(painter: QPainter, visible: VisibleCells) -> None:
    scene, numbers, size = visible.scene, visible.numbers, visible.grid.size
    if numbers is None or not scene.show_numbers or size < _SMALLEST_CELL:
        return
    px, acting, dark = scene.type_scale, visible.acting, is_dark(visible.fills)
    write_all = partial(_write_all, painter, visible)
    if visible.view == "amounts":
        slot = _TextSlot(min(max(8, 0.6 * size), 14 * px), 0.95)
        write_all(numbers, acting & (numbers != 0), dark, lambda amount: number(round(amount, 1)), slot)
        return
    if not visible.numbered:
        return
    height = min(max(5 * px + 0.13 * size, 10), 0.3 * size, 23 * px)
    digits = 4 if size >= 136 * px else 3
    whole = bool((numbers == numbers.round()).all())

    def text(value: float) -> str:
        return number(value, 6) if whole and abs(value) < 1e5 else cell_text(value, digits)

    if action_kind(visible.world) == "names":
        write_all(numbers, acting, dark, text, _TextSlot(height, 0.8, -0.3j))
        _list_actions(painter, visible, dark)
    elif visible.quartered:
        for direction, heading in enumerate(HEADINGS):
            slot = _TextSlot(
                min(0.135 * size + 1, 16 * px), 0.31, complex(0.315 * heading.real, 0.35 * heading.imag)
            )
            write_all(
                visible.q[..., direction], acting, is_dark(visible.quarters[..., direction]), cell_text, slot
            )
    else:
        arrows = visible.moves and (scene.show_arrows or scene.painted_arrows)
        write_all(numbers, acting, dark, text, _TextSlot(height, 0.64 if arrows else 0.88))
        _write_truth(painter, visible, dark, _TextSlot(0.72 * height, 0.86, 0.2j))
    write_all(numbers, visible.exits, dark, text, _TextSlot(0.9 * height, 0.9, 0.27j))


def _write_truth(painter: QPainter, visible: VisibleCells, dark: Bools, slot: _TextSlot) -> None:
    """The true value, under the number of each cell that the ending blames."""
    frame = visible.frame
    if visible.view != "values" or visible.blamed is None or not frame or frame.truth is None:
        return
    truth = visible.in_view(frame.truth)
    differs = visible.blamed & visible.acting & (truth != visible.numbers)
    prefix = "true " if visible.grid.size >= 1.5 * NUMBERED else ""
    _write_all(painter, visible, truth, differs, dark, lambda value: prefix + cell_text(value), slot)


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
    height, room, offset = slot
    size, corner = visible.grid.size, visible.grid.corner
    rows, columns = np.nonzero(shown)
    xs = (corner.x() + (columns + 0.5 + offset.real) * size).tolist()
    ys = (corner.y() + (rows + 0.5 + offset.imag) * size).tolist()
    groups: dict[tuple[int, bool], list[tuple[str, float, float]]] = defaultdict(list)
    weight = MEDIUM if height >= 11 else REGULAR
    large = font_of(100, weight)
    most_letters = room * size / _LETTER_WIDTH
    for value, on_dark, x, y in zip(numbers[shown].tolist(), dark[shown].tolist(), xs, ys, strict=True):
        words = text(value)
        if len(words) > most_letters and "e" in words and not offset:
            mantissa, _, exponent = words.partition("e")
            groups[len(mantissa), on_dark].append((mantissa, x, y - 0.48 * height))
            words, y = f"e{exponent}", y + 0.48 * height
        elif len(words) > most_letters and abs(value) < 1:
            words = words.replace("0.", ".", 1)
        groups[len(words), on_dark].append((words, x, y))
    for (_, on_dark), group in groups.items():
        natural = large.width(group[0][0].translate(_ALL_ZEROS)) / 100
        face = font_of(max(6, min(round(height), int(room * size / max(natural, 0.1)))), weight)
        painter.setFont(face.font)
        painter.setPen(QColor(ink(on_dark)))
        for words, x, y in group:
            painter.drawText(QPointF(x - face.width(words) / 2, y + face.drop), words)


def _list_actions(painter: QPainter, visible: VisibleCells, dark: Bools) -> None:
    """For actions that are not moves: a line for each, with its chance as a bar, or its q."""
    assert visible.frame
    size, actions = visible.grid.size, visible.frame.mdp.actions
    shares = visible.chances / visible.chances.sum(axis=1, keepdims=True)
    figures = visible.frame.q(visible.states) if visible.view == "q" else shares
    pitch = 0.57 * size / len(actions)
    for index, (state, on_dark) in enumerate(zip(visible.states, dark[visible.acting], strict=True)):
        box, colour = visible.grid.box_of(state), ink(on_dark)
        for action, name in enumerate(actions):
            line = QRectF(
                box.left() + 0.08 * size, box.top() + 0.37 * size + action * pitch, 0.84 * size, 0.84 * pitch
            )
            share, figure = shares[index, action], figures[index, action]
            for width, opacity in ((line.width(), 0.08), (share * line.width(), 0.2)):
                fill_with(painter, faded(colour, opacity))
                painter.drawRoundedRect(QRectF(line.left(), line.top(), width, line.height()), 3, 3)
            middle, height = 1j * line.center().y(), 0.085 * size
            words = cell_text(figure) if visible.view == "q" else f"{figure:.0%}"
            write(painter, name, line.left() + 0.04 * size + middle, height, colour, align=0)
            write(painter, words, line.right() - 0.04 * size + middle, height, colour, align=1, weight=BOLD)
