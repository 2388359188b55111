"""The text in cells."""

from collections import defaultdict
from collections.abc import Callable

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

_LETTER_WIDTH = 4.9
"""In the smallest type that is easy to read."""
_ALL_ZEROS = str.maketrans("123456789", "0" * 9)


def draw_numbers(painter: QPainter, reading: Reading) -> None:
    numbers, size, unit = reading.numbers, reading.board.size, reading.scene.type_scale
    if numbers is None or not reading.frame:
        return
    digits = 4 if size >= 136 * unit else 3
    height = min(max(5 * unit + 0.13 * size, 10), 0.3 * size, 23 * unit)
    dark = is_dark(reading.fills) if size >= 11 else reading.acting
    whole = reading.numbered and bool((numbers == numbers.round()).all())

    def text(value: float) -> str:
        return number(value, 6) if whole and abs(value) < 1e5 else cell_text(value, digits)

    if reading.view == "amounts":
        if reading.scene.show_numbers and size >= 11:
            shown = reading.acting & (numbers != 0)
            _write_all(
                painter,
                reading,
                numbers,
                shown,
                dark,
                lambda v: number(round(v, 1)),
                0j,
                min(max(8, 0.6 * size), 14 * unit),
                0.95,
            )
    elif reading.numbered and action_kind(reading.world) == "names":
        _write_all(painter, reading, numbers, reading.acting, dark, text, -0.3j, height, 0.8)
        _list_actions(painter, reading, dark)
    elif reading.numbered:
        if reading.quartered:
            for direction, heading in enumerate(HEADINGS):
                q, on_dark = reading.q[..., direction], is_dark(reading.quarters[..., direction])
                offset = complex(0.315 * heading.real, 0.35 * heading.imag)
                _write_all(
                    painter,
                    reading,
                    q,
                    reading.acting,
                    on_dark,
                    cell_text,
                    offset,
                    min(0.135 * size + 1, 16 * unit),
                    0.31,
                )
        else:
            arrows = reading.moves and (reading.scene.show_arrows or reading.scene.painted_arrows)
            _write_all(
                painter, reading, numbers, reading.acting, dark, text, 0j, height, 0.64 if arrows else 0.88
            )
        _write_all(painter, reading, numbers, reading.exits, dark, text, 0.27j, 0.9 * height, 0.9)
        _write_truth(painter, reading, dark, height)


def _write_truth(painter: QPainter, reading: Reading, dark: Bools, height: float) -> None:
    """Under a marked cell's number, what it should have been."""
    frame = reading.frame
    if reading.view != "values" or reading.blamed is None or not frame or frame.truth is None:
        return
    truth = reading.in_view(frame.truth)
    differs = reading.blamed & reading.acting & (truth != reading.numbers)
    prefix = "true " if reading.board.size >= 1.5 * NUMBERED else ""
    _write_all(
        painter, reading, truth, differs, dark, lambda v: prefix + cell_text(v), 0.2j, 0.72 * height, 0.86
    )


def _write_all(
    painter: QPainter,
    reading: Reading,
    numbers: Floats,
    shown: Bools,
    dark: Bools,
    text: Callable[[float], str],
    offset: complex,
    height: float,
    room: float,
) -> None:
    """`offset` from the middle and `room` are shares of a cell. A long text is cut down or set smaller."""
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
    figures = reading.frame.algorithm.q(reading.states) if reading.view == "q" else shares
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
