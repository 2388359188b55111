"""An explanation and the pseudocode, painted as one widget, which is quick enough to follow a run."""

from typing import NamedTuple

from PySide6.QtCore import QEvent, QRectF, QSize, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetricsF,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
)
from PySide6.QtWidgets import QToolTip, QWidget

from gridlab.algorithms.explanation import Explanation, Working
from gridlab.algorithms.protocol import Pseudocode
from gridlab.gui.widgets.basics import tooltip
from gridlab.gui.widgets.guard import guarded
from gridlab.gui.widgets.theme import THEME
from gridlab.numerals import number
from gridlab.render.shapes import fill_with, pen
from gridlab.render.text import BOLD, REGULAR, font, font_of, write

NO_PSEUDOCODE = Pseudocode((), 0)

_SIDE = 14
_CARD = 22
_TERM = 18
_GAP = 2
_CODE = 17
_WRAPPED = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignTop | Qt.TextFlag.TextWordWrap
_FEW_WORKINGS = 4
"""With more workings, the conclusion and those that were used come first, to be in sight."""


class _Card(NamedTuple):
    rect: QRectF
    working: Working
    is_open: bool


class _Paragraph(NamedTuple):
    rect: QRectF
    text: str
    font: QFont
    role: str


def _equation_font(text: str, width: float) -> QFont:
    made = QFont(["Cambria", "Georgia", "DejaVu Serif", "serif"], italic=True)
    for size in (15, 14, 13):
        made.setPixelSize(size)
        if QFontMetricsF(made).horizontalAdvance(text) <= width:
            break
    return made


def _result(working: Working) -> str:
    return f"{working.symbol} = {number(working.value)}"


def _remark_place(working: Working, width: float, weight: QFont.Weight) -> tuple[float, float]:
    """A remark's left end within its card, and its room between the title and the result."""
    face = font_of(13, weight)
    x = 9 + max(face.width(working.title) + 10, 0.27 * width if len(working.remark) < 16 else 0)
    return x, width - x - face.width(_result(working)) - 15


def _remark_overflows(working: Working, width: float) -> bool:
    """Whether a remark needs a line of its own in an open card."""
    return font_of(12).width(working.remark) > _remark_place(working, width, BOLD)[1]


@guarded
class ExplanationView(QWidget):
    opened_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.explanation = Explanation("", (), "")
        self.remark = ""
        """Text beside the conclusion."""
        self.pseudocode = NO_PSEUDOCODE
        self.room = QSize(300, 0)
        """The size that is in sight, with the scroll bar, which takes the place of the margin."""
        self.chosen: str | None = None
        """The title of the working that the user opened."""
        self.cards: list[_Card] = []
        self._paragraphs: list[_Paragraph] = []
        self._code_top = 0.0
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAccessibleName("Arithmetic")

    def lay_out(self) -> None:
        """Place the cards and paragraphs. Call this after changing what is shown."""
        explanation, width = self.explanation, self.room.width() - 2 * _SIDE
        self.cards, self._paragraphs = [], []
        y = self._paragraph(explanation.equation, _equation_font(explanation.equation, width), "text", 0)
        workings = list(explanation.workings)
        many = len(workings) > _FEW_WORKINGS or len({each.symbol for each in workings}) > 1
        if many:
            y = self._conclusion(y)
            workings.sort(key=lambda each: not each.used)
        opened = self._opened(workings, self.room.height() - y - (0 if many else 22))
        for working in workings:
            lines = len(working.terms) + _remark_overflows(working, width)
            is_open = working.title in opened and lines > 0
            height = _CARD + _TERM * lines + 3 if is_open else _CARD
            self.cards.append(_Card(QRectF(_SIDE, y, width, height), working, is_open))
            y += height + _GAP
        self._code_top = (y if many else self._conclusion(y + 3 if workings else y)) + 8
        y = self._code_top + _CODE * (len(self.pseudocode.lines) + 1) + 6
        for remark in self.pseudocode.remarks:
            y = self._paragraph(f"{remark}.", font(11), "muted", y)
        self.setMinimumHeight(round(y))
        self.update()

    def _opened(self, workings: list[Working], room: float) -> set[str]:
        """The titles of the open cards: the user's choice, or else those used, as far as they fit."""
        if any(each.title == self.chosen for each in workings):
            return {str(self.chosen)}
        used = [each for each in workings if each.used]
        needed = len(workings) * (_CARD + _GAP) + sum(_TERM * len(each.terms) + 3 for each in used)
        alternatives = len({each.symbol for each in workings}) == 1
        return {each.title for each in (used[:1] if alternatives and needed > room else used)}

    def _paragraph(self, text: str, face: QFont, role: str, y: float) -> float:
        if not text:
            return y
        rect = QRectF(_SIDE, y, self.room.width() - 2 * _SIDE, 1000)
        rect.setHeight(QFontMetricsF(face).boundingRect(rect, _WRAPPED, text).height())
        self._paragraphs.append(_Paragraph(rect, text, face, role))
        return rect.bottom() + 4

    def _conclusion(self, y: float) -> float:
        text, width = self.explanation.conclusion, self.room.width() - 2 * _SIDE
        below = self._paragraph(text, font(), "text" if self.explanation.equation else "muted", y)
        spare = width - font_of(12).width(self.remark) - 4
        if not self.remark or font_of(13).width(text) + 8 > spare:
            return self._paragraph(self.remark, font(12), "muted", below - 2) if self.remark else below
        self._paragraphs.append(
            _Paragraph(QRectF(_SIDE + spare, y + 1, 200, 20), self.remark, font(12), "muted")
        )
        return below

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = THEME.colours
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for rect, text, face, role in self._paragraphs:
                painter.setFont(face)
                painter.setPen(QColor(getattr(colours, role)))
                painter.drawText(rect, _WRAPPED, text)
            for card in self.cards:
                if card.rect.intersects(event.rect()):
                    self._paint_card(painter, card)
            if event.rect().bottom() > self._code_top:
                self._paint_pseudocode(painter)

    def _paint_card(self, painter: QPainter, card: _Card) -> None:
        colours, (rect, working, is_open) = THEME.colours, card
        focused = self.hasFocus() and working.title == self.chosen
        lit = working.used and (is_open or not all(each.working.used for each in self.cards))
        edge = colours.accent if focused else colours.accent_wash if lit else colours.line
        fill_with(painter, colours.accent_wash if lit else colours.field, pen(edge, 1))
        painter.drawRoundedRect(rect.adjusted(0.5, 0.5, -0.5, -0.5), 5, 5)
        weight, left, right = BOLD if lit else REGULAR, rect.left() + 9, rect.right() - 9
        y, result = rect.top() + _CARD / 2, _result(working)
        write(painter, working.title, complex(left, y), 13, colours.text, align=0, weight=weight)
        write(painter, result, complex(right, y), 13, colours.text, align=1, weight=weight)
        x, room = _remark_place(working, rect.width(), weight)
        if is_open and _remark_overflows(working, rect.width()):
            x, y, room = 9, y + _TERM, rect.width() - 18
        write(painter, working.remark, complex(rect.left() + x, y), 12, colours.muted, align=0, room=room)
        if is_open and working.terms:
            self._paint_terms(painter, working, left, right, y + _TERM + 1)

    def _paint_terms(self, painter: QPainter, working: Working, left: float, right: float, y: float) -> None:
        colours, values = THEME.colours, [f"= {number(term.value)}" for term in working.terms]
        columns = [term.label for term in working.terms], [term.arithmetic for term in working.terms], values
        for size in (12, 11, 10):
            labels, sums, results = (max(map(font_of(size).width, column)) for column in columns)
            if (spare := right - left - labels - sums - results - 12) >= 0:
                break
        left += min(max(spare / 3, 0), 12)
        x = left + labels + 6 + min(max(spare / 3, 0), 16)
        for term, value in zip(working.terms, values, strict=True):
            write(painter, term.label, complex(left, y), size, colours.muted, align=0)
            room = right - x - font_of(size).width(value) - 4
            write(painter, term.arithmetic, complex(x, y), size, colours.text, align=0, room=room)
            write(painter, value, complex(right, y), size, colours.text, align=1)
            y += _TERM

    def _paint_pseudocode(self, painter: QPainter) -> None:
        colours, (lines, current, _), width = THEME.colours, self.pseudocode, self.room.width() - 2 * _SIDE
        y = self._code_top + _CODE / 2
        if lines and y + _CODE * (current + 1.5) > self.room.height():  # the marked line is out of sight
            marked = f"▸ {lines[current].strip()}"
            write(painter, marked, complex(_SIDE, y), 12, colours.accent, align=0, room=width)
        elif lines:
            write(painter, "Pseudocode", complex(_SIDE, y), 12, colours.muted, align=0, weight=BOLD)
        depths = sorted({len(line) - len(line.lstrip()) for line in lines})
        for index, line in enumerate(lines):
            y += _CODE
            if index == current:
                fill_with(painter, colours.accent_wash)
                painter.drawRoundedRect(QRectF(_SIDE, y - _CODE / 2, width, _CODE), 4, 4)
            indent = 7 + 13 * depths.index(len(line) - len(line.lstrip()))
            colour = colours.accent if index == current else colours.text
            write(painter, line.strip(), complex(_SIDE + indent, y), 12, colour, align=0, room=width - indent)

    def _choose(self, title: str | None) -> None:
        self.chosen = title
        self.lay_out()
        self.opened_changed.emit()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        for card in self.cards:
            if card.rect.contains(event.position()):
                self._choose(None if card.working.title == self.chosen else card.working.title)
                return

    def keyPressEvent(self, event: QKeyEvent) -> None:
        titles = [card.working.title for card in self.cards]
        if not titles or event.key() not in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            super().keyPressEvent(event)
            return
        index = titles.index(self.chosen) if self.chosen in titles else -1
        self._choose(titles[(index + (1 if event.key() == Qt.Key.Key_Down else -1)) % len(titles)])

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            under = tuple(card.working for card in self.cards if card.rect.contains(event.pos()))
            code = "\n".join(self.pseudocode.lines) if event.pos().y() > self._code_top else ""
            text = f"{Explanation('', under, '')}\nClick to see its terms, or use ↑ and ↓." if under else code
            QToolTip.showText(event.globalPos(), tooltip(text), self)
            return True
        return super().event(event)
