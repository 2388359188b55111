"""Where each part of an explanation and its pseudocode goes, so that all of it fits in the room at hand."""

import math
from collections.abc import Callable, Sequence
from itertools import chain
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter

from gridlab.algorithms.explanation import Explanation, LastLine, Working
from gridlab.algorithms.protocol import Pseudocode
from gridlab.numerals import number
from gridlab.render.colours import Colours
from gridlab.render.shapes import fill_with, pen
from gridlab.render.text import BOLD, REGULAR, font_of, write

NO_PSEUDOCODE = Pseudocode((), 0)
SIDE = 14
_PAD = 8
_ROW = 16
_CODE, _TIGHT_CODE = 18, 15
"""The height of a row of pseudocode, and the least to which it shrinks where room is short."""
_FEW_WORKINGS = 5
"""With more than these, the ones in use come first, and the others as far as there is room."""
_OUTCOME_HEADINGS = ("s′", "p", "r", "v(s′)")


class Label(NamedTuple):
    """A line of text, as `write` takes it. `role` names its colour."""

    text: str
    at: complex
    size: int = 12
    role: str = "text"
    align: float = 0
    weight: QFont.Weight = REGULAR
    room: float | None = None


class Card(NamedTuple):
    rect: QRectF
    working: Working
    is_open: bool


def wrapped(text: str, measure: Callable[[str], float], room: float) -> list[str]:
    """Lines that break after a late comma or else at spaces, and inside a term only if it is too wide."""
    terms = _terms(text)
    after_commas = [index + 1 for index, term in enumerate(terms[:-1]) if term[-1].endswith(",")]
    if after_commas and measure(text.strip()) > room:
        first, second = (
            " ".join(chain(*part)) for part in (terms[: after_commas[-1]], terms[after_commas[-1] :])
        )
        if room / 2 < measure(first) <= room and measure(second) <= room:
            return [first, second]

    def pieces(parts: list[str]) -> list[str]:
        if measure(whole := " ".join(parts)) <= room:
            return [whole]
        return [word for part in parts for word in (part.split() if measure(part) > room else [part])]

    lines: list[str] = []
    for piece in chain(*map(pieces, terms)):
        fits = lines and measure(f"{lines[-1]} {piece}") <= room
        lines.append(f"{lines.pop()} {piece}" if fits else piece)
    return lines


def _terms(text: str) -> list[list[str]]:
    """Runs of words that belong on one line, such as "+", "α", "[r − v]". A whole bracket is one word."""
    terms: list[list[str]] = []
    depth = 0
    for word in text.split():
        if depth > 0:
            terms[-1][-1] += f" {word}"
        elif terms and (word.startswith("[") or terms[-1][-1] in ("+", "−", "Σ")):
            terms[-1].append(word)
        else:
            terms.append([word])
        depth += sum(map(word.count, "([")) - sum(map(word.count, ")]"))
    return terms


def _equation_font(text: str, width: float) -> QFont:
    made = QFont(["Cambria", "Georgia", "DejaVu Serif", "serif"], italic=True)
    for size in (15, 14, 13):
        made.setPixelSize(size)
        if QFontMetricsF(made).horizontalAdvance(text) <= width:
            break
    return made


class _OutcomeTable:
    """A planner's q for each action, with a row for each outcome."""

    def __init__(self, workings: Sequence[Working], width: float, masked: bool) -> None:
        self._masked, self._weighted = masked, any(each.chance for each in workings)
        self._headings = ["action", "π" if self._weighted else "", *_OUTCOME_HEADINGS, "q"]
        rows = [self._headings, *(row for each in workings for row in self._rows(each, is_open=True))]
        for self._size in (12, 11, 10, 9):
            faces = font_of(self._size, BOLD), *[font_of(self._size)] * 5, font_of(self._size, BOLD)
            widths = [max(map(face.width, column)) for face, column in zip(faces, zip(*rows), strict=True)]  # noqa: B905
            if (gap := (width - 2 * _PAD - sum(widths)) / (5 + self._weighted)) >= 5:
                break
        self._columns, x = [], float(SIDE + _PAD)
        for each, align in zip(widths, (0, 0.5, 0.5, 0.5, 0.5, 0.5, 1), strict=True):
            self._columns.append((x + align * each, align))
            x += each + gap if each else 0

    def _rows(self, working: Working, is_open: bool) -> list[list[str]]:
        terms = working.terms
        cells = [term.cells for term in terms] if is_open or len(terms) == 1 else [("▸", "", "", "")]
        q = "?" if self._masked else number(working.value)
        return [[working.title, working.chance, *cells[0], q], *(["", "", *each, ""] for each in cells[1:])]

    def header(self, y: float) -> list[Label]:
        places = zip(self._headings, self._columns, strict=True)
        return [Label(text, complex(x, y), 11, "muted", align) for text, (x, align) in places]

    def lines(self, working: Working, is_open: bool) -> int:
        return len(working.terms) if is_open else 1

    def labels(self, working: Working, is_open: bool, y: float) -> list[Label]:
        strong = BOLD if working.used or self._masked else REGULAR
        looks = [("text", strong), *[("text", REGULAR)] * 4, ("agent", REGULAR), ("text", strong)]
        return [
            Label(text, complex(x, y + _ROW * index), self._size, role, align, weight)
            for index, row in enumerate(self._rows(working, is_open))
            for text, (x, align), (role, weight) in zip(row, self._columns, looks, strict=True)
        ]


class _TermTable:
    """A learner's quantities, each with a row for each of its terms."""

    def __init__(self, workings: Sequence[Working], width: float, masked: bool) -> None:
        self._masked, self._left, self._right = masked, SIDE + _PAD, SIDE + width - _PAD
        self._middle = self._left + 0.36 * (self._right - self._left)

    def header(self, y: float) -> list[Label]:
        places = ("term", self._left, 0), ("arithmetic", self._middle, 0), ("value", self._right, 1)
        return [Label(text, complex(x, y), 11, "muted", align) for text, x, align in places]

    def _result(self, working: Working) -> str:
        return f"{working.symbol} = {'?' if self._masked and working.terms else number(working.value)}"

    def _beside_title(self, working: Working) -> tuple[float, float]:
        """A remark's left end, and its room between the title and the result."""
        face = font_of(12, BOLD)
        x = self._left + face.width(working.title) + 8
        return x, self._right - x - face.width(self._result(working)) - 6

    def _remarks_below(self, working: Working) -> list[str]:
        if font_of(11).width(working.remark) <= self._beside_title(working)[1]:
            return []
        return wrapped(working.remark, font_of(11).width, self._right - self._left)

    def lines(self, working: Working, is_open: bool) -> int:
        return 1 + len(self._remarks_below(working)) + len(working.terms) if is_open else 1

    def labels(self, working: Working, is_open: bool, y: float) -> list[Label]:
        left, right, (x, room) = self._left, self._right, self._beside_title(working)
        labels = [
            Label(working.title, complex(left, y), weight=BOLD),
            Label(self._result(working), complex(right, y), align=1, weight=BOLD),
        ]
        below = self._remarks_below(working) if is_open else []
        if not below:
            labels.append(Label(working.remark if is_open else "▸", complex(x, y), 11, "muted", room=room))
        for remark in below:
            y += _ROW
            labels.append(Label(remark, complex(left, y), 11, "muted"))
        if not (is_open and working.terms):
            return labels
        rows = [(term.label, term.arithmetic, number(term.value)) for term in working.terms]
        for size in (12, 11, 10, 9):
            names, sums, values = (
                max(map(font_of(size).width, column)) for column in zip(*rows, strict=True)
            )
            if names + sums + values + 12 <= right - left:
                break
        x = max(left + names + 6, min(self._middle, right - values - sums - 6))
        for name, arithmetic, value in rows:
            y += _ROW
            labels += [
                Label(name, complex(left, y), size, "muted"),
                Label(arithmetic, complex(x, y), size, room=right - x - values - 4),
                Label(value, complex(right, y), size, align=1),
            ]
        return labels


class ExplanationLayout:
    """From the top: the equation, a table of cards, the last line, remarks and the pseudocode.

    To keep the pseudocode within `height`, cards close, many of them are left out, and then its rows shrink.
    `chosen` is the title of a card to keep open. `masked` hides the results, for the user to work out.
    """

    def __init__(
        self,
        explanation: Explanation,
        remark: str,
        pseudocode: Pseudocode,
        width: float,
        height: float,
        chosen: str | None = None,
        masked: bool = False,
    ) -> None:
        self.width = width - 2 * SIDE
        self.labels: list[Label] = []
        self.cards: list[Card] = []
        self.washes: list[QRectF] = []
        """The lit boxes behind the last line and the marked line of pseudocode."""
        self.more = QRectF()
        """The line that stands for cards that are left out."""
        self.equation_font = _equation_font(explanation.equation, self.width)
        advance = QFontMetricsF(self.equation_font).horizontalAdvance
        self.equation = wrapped(explanation.equation, advance, self.width)
        self._masked, self._chosen = masked, chosen
        self._picks = not masked and not all(each.used for each in explanation.workings)

        self._y = 0.0
        self._add_ending(explanation, remark, pseudocode, math.inf)  # only to measure it
        ending, self.labels, self.washes = self._y, [], []
        self._y = 19.0 * len(self.equation) + 4
        self._add_paragraph(explanation.choice, 12, "text")
        if workings := explanation.workings:
            self._add_table(workings, height - ending, chosen)
        self._add_ending(explanation, remark, pseudocode, height)
        for each in pseudocode.remarks:
            self._add_paragraph(f"{each}.", 11, "muted")
        self.height = self._y

    def paint(self, painter: QPainter, colours: Colours) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(self.equation_font)
        painter.setPen(QColor(colours.text))
        for index, line in enumerate(self.equation):
            painter.drawText(QPointF(SIDE, 14 + 19 * index), line)
        for rect, working, _ in self.cards:
            lit = self._picks and working.used
            edge = colours.accent_wash if lit else colours.line
            edge = colours.accent if working.title == self._chosen else edge
            fill_with(painter, colours.accent_wash if lit else colours.field, pen(edge, 1))
            painter.drawRoundedRect(rect.adjusted(0.5, 0.5, -0.5, -0.5), 5, 5)
        fill_with(painter, colours.accent_wash)
        for rect in self.washes:
            painter.drawRoundedRect(rect, 5, 5)
        for text, at, size, role, align, weight, room in self.labels:
            if text:
                write(painter, text, at, size, getattr(colours, role), align=align, weight=weight, room=room)

    def _add_paragraph(self, text: str, size: int, role: str, indent: float = 0) -> None:
        for line in wrapped(text, font_of(size).width, self.width - 2 * indent):
            self.labels.append(Label(line, complex(SIDE + indent, self._y + size / 2 + 2), size, role))
            self._y += size + 4

    def _add_table(self, workings: Sequence[Working], bottom: float, chosen: str | None) -> None:
        by_action = all(each.terms and each.terms[0].cells for each in workings)
        table = (_OutcomeTable if by_action else _TermTable)(workings, self.width, self._masked)
        self.labels += table.header(self._y + 9)
        self._y += 19

        def height(working: Working, is_open: bool) -> float:
            return _ROW * table.lines(working, is_open) + 8

        ranked = sorted(workings, key=lambda each: (each.title != chosen, not (each.used or self._masked)))
        shown = list(workings)
        spare = bottom - self._y - sum(height(each, each is ranked[0]) for each in shown)
        if len(workings) > _FEW_WORKINGS:
            shown.sort(key=lambda each: not (each.used or self._masked))
            for each in reversed(ranked[1:]):
                if spare < (0 if len(shown) == len(workings) else _ROW):
                    shown.remove(each)
                    spare += height(each, False)
        opened = {ranked[0].title}
        for each in ranked[1:]:
            extra = height(each, True) - height(each, False)
            if len(shown) == len(workings) and extra <= max(spare, 0):
                opened.add(each.title)
                spare -= extra
        for each in shown:
            is_open = each.title in opened
            self.cards.append(
                Card(QRectF(SIDE, self._y, self.width, height(each, is_open) - 2), each, is_open)
            )
            self.labels += table.labels(each, is_open, self._y + 3 + _ROW / 2)
            self._y += height(each, is_open)
        if len(shown) < len(workings):
            self.more = QRectF(SIDE, self._y, self.width, _ROW)
            self._add_paragraph(f"{len(workings) - len(shown)} more ▸", 12, "accent", _PAD)

    def _add_ending(
        self, explanation: Explanation, remark: str, pseudocode: Pseudocode, bottom: float
    ) -> None:
        self._y += 3
        if line := explanation.last_line:
            self._add_last_line(line)
            remark = " · ".join(filter(None, [line.remark, remark]))
        else:
            self._add_paragraph(explanation.conclusion, 13, "text" if explanation.equation else "muted")
        self._add_paragraph(remark, 12, "muted")
        if pseudocode.lines:
            self._add_pseudocode(pseudocode, bottom)

    def _add_last_line(self, line: LastLine) -> None:
        top, result = self._y, f"{line.symbol} = {'?' if self._masked else line.result}"
        self._y += 4
        self._add_paragraph("" if self._masked else line.arithmetic, 12, "text", _PAD)
        room = self.width - 2 * _PAD - font_of(14, BOLD).width(result) - 6
        if font_of(12).width(line.before) > room:
            self._add_paragraph(line.before, 12, "muted", _PAD)
        else:
            self.labels.append(Label(line.before, complex(SIDE + _PAD, self._y + 11), role="muted"))
        at = complex(SIDE + self.width - _PAD, self._y + 11)
        self.labels.append(Label(result, at, 14, align=1, weight=BOLD, room=self.width - 2 * _PAD))
        self.washes.append(QRectF(SIDE, top, self.width, self._y + 23 - top))
        self._y += 26

    def _add_pseudocode(self, pseudocode: Pseudocode, bottom: float) -> None:
        self.labels.append(Label("Pseudocode", complex(SIDE, self._y + 15), 12, "muted", weight=BOLD))
        self._y += 25
        depths = [len(line) - len(line.lstrip()) for line in pseudocode.lines]
        indents = [6 + 11 * sorted(set(depths)).index(depth) for depth in depths]
        lines = [
            wrapped(line, font_of(12).width, self.width - indent - 4)
            for line, indent in zip(pseudocode.lines, indents, strict=True)
        ]
        pitch = int(max(min((bottom - self._y) / sum(map(len, lines)), _CODE), _TIGHT_CODE))
        for index, (parts, indent) in enumerate(zip(lines, indents, strict=True)):
            if marked := index == pseudocode.current:
                self.washes.append(QRectF(SIDE, self._y, self.width, pitch * len(parts)))
            for row, part in enumerate(parts):
                at = complex(SIDE + indent + (6 if row else 0), self._y + pitch / 2)
                self.labels.append(Label(part, at, 12, "accent" if marked else "text"))
                self._y += pitch
        self._y += 4
