r"""A step's text, laid out for any QPainter: paragraphs, bullet lines, and TeX between \( and \)."""

import re
from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QTextCharFormat, QTextLayout, QTextOption

from gridlab.render.keys import native_keys
from gridlab.render.shapes import fill_with
from gridlab.render.tex import Formula, typeset_tex
from gridlab.render.text import font

MOST_TEXT = 5000

Typesetter = Callable[[str], Formula | None]

_TEX = re.compile(r"\\\(((?:(?!\\\(|\n\s*\n).)*?)\\\)", re.DOTALL)
_BULLET = re.compile(r"\s*[-*•]\s+(?=\S)")
_GAP = "\N{NO-BREAK SPACE}"
"""Holds a formula's place in a line, widened to fit it."""
_FORMULA_SIZE = 1.13
"""Makes the formulas' small letters about as high as the text's."""
_INDENT = 1.2
_PARAGRAPH_GAP = 0.3


class TextBlock(NamedTuple):
    """A paragraph, or the text of a bullet."""

    text: str
    bulleted: bool = False


def blocks_of(text: str) -> list[TextBlock]:
    """As in Markdown, a block goes on until a blank line or the next bullet."""
    blocks: list[TextBlock] = []
    continues = False
    for line in _TEX.sub(lambda tex: tex[0].replace("\n", " "), native_keys(text[:MOST_TEXT])).split("\n"):
        if bullet := _BULLET.match(line):
            blocks.append(TextBlock(line[bullet.end() :].strip(), bulleted=True))
        elif line.strip() and continues:
            blocks[-1] = blocks[-1]._replace(text=f"{blocks[-1].text} {line.strip()}")
        elif line.strip():
            blocks.append(TextBlock(line.strip()))
        continues = bool(line.strip())
    return blocks


def tex_in(text: str) -> list[str]:
    return [source for block in blocks_of(text) for source in _TEX.findall(block.text)]


class Prose:
    """Text that is laid out to a width, in type `size` pixels high. Wrong TeX stays as it was typed."""

    def __init__(self, text: str, width: float, size: float, typeset: Typesetter = typeset_tex) -> None:
        self._size, self._typeset = size, typeset
        self._font = font(size)
        self._font.setHintingPreference(QFont.HintingPreference.PreferVerticalHinting)
        self._metrics = QFontMetricsF(self._font)
        self._layouts: list[QTextLayout] = []
        self.bullets: list[QPointF] = []
        self.formulas: list[tuple[Formula, float, float, float]] = []
        """Each formula, with its left end, its baseline and its size."""
        self.height = 0.0
        for index, block in enumerate(blocks_of(text)):
            if index:
                self.height += size * (_PARAGRAPH_GAP / 3 if block.bulleted else _PARAGRAPH_GAP)
            self._add(block, width)

    @property
    def words(self) -> list[str]:
        """What each block shows as plain text."""
        return [layout.text() for layout in self._layouts]

    def draw(self, painter: QPainter, corner: QPointF, colour: str) -> None:
        painter.save()
        painter.translate(corner)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QColor(colour))
        for layout in self._layouts:
            layout.draw(painter, QPointF())
        for formula, x, baseline, size in self.formulas:
            formula.draw(painter, x, baseline, size, colour)
        fill_with(painter, colour)
        radius = 0.15 * self._size
        for centre in self.bullets:
            painter.drawEllipse(centre, radius, radius)
        painter.restore()

    def _add(self, block: TextBlock, width: float) -> None:
        left = _INDENT * self._size if block.bulleted else 0
        room = max(width - left, self._size)
        layout, inline = self._with_gaps(block.text, room)
        self._layouts.append(layout)
        layout.beginLayout()
        while (line := layout.createLine()).isValid():
            line.setLineWidth(room)
            span = range(line.textStart(), line.textStart() + line.textLength())
            here = {at: each for at, each in inline.items() if at in span}
            pad = 0.06 * self._size
            ascent = max([line.ascent(), *(each.ascent * size + pad for each, size in here.values())])
            descent = max([line.descent(), *(each.descent * size + pad for each, size in here.values())])
            baseline = round(self.height + ascent)
            line.setPosition(QPointF(left, baseline - line.ascent()))
            for at, (formula, size) in here.items():
                x = min(line.cursorToX(at)[0], line.cursorToX(at + 1)[0])  # type: ignore[index]
                self.formulas.append((formula, x + pad, baseline, size))
            if block.bulleted and not line.lineNumber():
                self.bullets.append(QPointF(0.4 * left, baseline - self._metrics.xHeight() / 2))
            self.height = baseline + descent + pad
        layout.endLayout()

    def _with_gaps(self, text: str, room: float) -> tuple[QTextLayout, dict[int, tuple[Formula, float]]]:
        """The text with a gap for each formula, and by the gaps' positions, the formulas and their sizes."""
        shown, inline, gaps = "", {}, []
        margins = 0.12 * self._size
        for index, part in enumerate(_TEX.split(text)):
            if index % 2 == 0:
                shown += part
            elif formula := self._typeset(part):
                size = min(_FORMULA_SIZE * self._size, (room - 2 * margins) / formula.width)
                at = len(shown.encode("utf-16-le", "surrogatepass")) // 2  # as Qt counts
                inline[at] = formula, size
                gaps.append(self._gap(at, formula.width * size + margins))
                shown += _GAP
            else:
                shown += rf"\({part}\)"
        layout, option = QTextLayout(shown, self._font), QTextOption()
        option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        layout.setTextOption(option)
        layout.setFormats(gaps)
        return layout, inline

    def _gap(self, at: int, width: float) -> QTextLayout.FormatRange:
        look, gap = QTextCharFormat(), QTextLayout.FormatRange()
        look.setFontLetterSpacingType(QFont.SpacingType.AbsoluteSpacing)
        look.setFontLetterSpacing(width - self._metrics.horizontalAdvance(_GAP))
        gap.start, gap.length, gap.format = at, 1, look
        return gap
