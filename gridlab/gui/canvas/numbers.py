"""The text in cells."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from gridlab.gui.canvas.board import NUMBERED
from gridlab.gui.canvas.cell_art import HEADINGS
from gridlab.gui.canvas.pens import BOLD, MEDIUM, REGULAR, faded, fill_with, ink, type_of, write
from gridlab.gui.canvas.reading import Reading
from gridlab.gui.canvas.scales import cell_text, is_dark
from gridlab.gui.canvas.scene import action_kind
from gridlab.mdp import Bools, Floats
from gridlab.numerals import number

_SMALLEST_CELL = 11
"""That has room for a single digit."""
_LETTER_WIDTH = 4.9
"""In the smallest type that is easy to read."""
_ALL_ZEROS = str.maketrans("123456789", "0" * 9)


class _Slot(NamedTuple):
    """A place for text in each cell. `room` and the `offset` from the middle are shares of the cell."""

    height: float
    room: float
    offset: complex = 0j


def draw_numbers(painter: QPainter, reading: Reading) -> None:
    scene, numbers, size = reading.scene, reading.numbers, reading.board.size
    if numbers is None or not scene.show_numbers or size < _SMALLEST_CELL:
        return
    unit, acting, dark = scene.type_scale, reading.acting, is_dark(reading.fills)
    write_all = partial(_write_all, painter, reading)
    if reading.view == "amounts":
        slot = _Slot(min(max(8, 0.6 * size), 14 * unit), 0.95)
        write_all(numbers, acting & (numbers != 0), dark, lambda amount: number(round(amount, 1)), slot)
        return
    if not reading.numbered:
        return
    height = min(max(5 * unit + 0.13 * size, 10), 0.3 * size, 23 * unit)
    digits = 4 if size >= 136 * unit else 3
    whole = bool((numbers == numbers.round()).all())

    def text(value: float) -> str:
        return number(value, 6) if whole and abs(value) < 1e5 else cell_text(value, digits)

    if action_kind(reading.world) == "names":
        write_all(numbers, acting, dark, text, _Slot(height, 0.8, -0.3j))
        _list_actions(painter, reading, dark)
    elif reading.quartered:
        for direction, heading in enumerate(HEADINGS):
            slot = _Slot(
                min(0.135 * size + 1, 16 * unit), 0.31, complex(0.315 * heading.real, 0.35 * heading.imag)
            )
            write_all(
                reading.q[..., direction], acting, is_dark(reading.quarters[..., direction]), cell_text, slot
            )
    else:
        arrows = reading.moves and (scene.show_arrows or scene.painted_arrows)
        write_all(numbers, acting, dark, text, _Slot(height, 0.64 if arrows else 0.88))
        _write_truth(painter, reading, dark, _Slot(0.72 * height, 0.86, 0.2j))
    write_all(numbers, reading.exits, dark, text, _Slot(0.9 * height, 0.9, 0.27j))


def _write_truth(painter: QPainter, reading: Reading, dark: Bools, slot: _Slot) -> None:
    """Under the number of a cell that the ending blames, what it should have been."""
    frame = reading.frame
    if reading.view != "values" or reading.blamed is None or not frame or frame.truth is None:
        return
    truth = reading.in_view(frame.truth)
    differs = reading.blamed & reading.acting & (truth != reading.numbers)
    prefix = "true " if reading.board.size >= 1.5 * NUMBERED else ""
    _write_all(painter, reading, truth, differs, dark, lambda value: prefix + cell_text(value), slot)


def _write_all(
    painter: QPainter,
    reading: Reading,
    numbers: Floats,
    shown: Bools,
    dark: Bools,
    text: Callable[[float], str],
    slot: _Slot,
) -> None:
    """A long text is cut down, broken in two or set smaller."""
    height, room, offset = slot
    size, corner = reading.board.size, reading.board.corner
    rows, columns = np.nonzero(shown)
    xs = (corner.x() + (columns + 0.5 + offset.real) * size).tolist()
    ys = (corner.y() + (rows + 0.5 + offset.imag) * size).tolist()
    groups: dict[tuple[int, bool], list[tuple[str, float, float]]] = defaultdict(list)
    weight = MEDIUM if height >= 11 else REGULAR
    large = type_of(100, weight)
    most_letters = room * size / (_LETTER_WIDTH)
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
        face = type_of(max(6, min(round(height), int(room * size / max(natural, 0.1)))), weight)
        painter.setFont(face.font)
        painter.setPen(QColor(ink(on_dark)))
        for words, x, y in group:
            painter.drawText(QPointF(x - face.width(words) / 2, y + face.drop), words)


def _list_actions(painter: QPainter, reading: Reading, dark: Bools) -> None:
    """For actions that are not moves: a line for each, with its chance as a bar, or its q."""
    assert reading.frame
    size, actions = reading.board.size, reading.frame.mdp.actions
    shares = reading.chances / reading.chances.sum(axis=1, keepdims=True)
    figures = reading.frame.q(reading.states) if reading.view == "q" else shares
    pitch = 0.57 * size / len(actions)
    for index, (state, on_dark) in enumerate(zip(reading.states, dark[reading.acting], strict=True)):
        box, colour = reading.board.box_of(state), ink(on_dark)
        for action, name in enumerate(actions):
            line = QRectF(
                box.left() + 0.08 * size, box.top() + 0.37 * size + action * pitch, 0.84 * size, 0.84 * pitch
            )
            share, figure = shares[index, action], figures[index, action]
            for width, opacity in ((line.width(), 0.08), (share * line.width(), 0.2)):
                fill_with(painter, faded(colour, opacity))
                painter.drawRoundedRect(QRectF(line.left(), line.top(), width, line.height()), 3, 3)
            middle, height = 1j * line.center().y(), 0.085 * size
            words = cell_text(figure) if reading.view == "q" else f"{figure:.0%}"
            write(painter, name, line.left() + 0.04 * size + middle, height, colour, align=0)
            write(painter, words, line.right() - 0.04 * size + middle, height, colour, align=1, weight=BOLD)
