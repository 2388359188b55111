"""A program's source with one line lit, and what it printed."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QColor, QFontDatabase, QPainter, QResizeEvent, QTextCursor, QTextFormat
from PySide6.QtWidgets import QPlainTextEdit, QTextEdit, QWidget

from gridlab.gui.widgets.basics import described, styled
from gridlab.gui.widgets.guard import guarded
from gridlab.gui.widgets.theme import THEME

_LONGEST_LINE = 400


class CodeText(QPlainTextEdit):
    """Lines in a fixed font, which can be copied but not changed. Keys stay with the run."""

    def __init__(self, name: str, tip: str) -> None:
        super().__init__()
        described(styled(self, "code"), name, tip)
        face = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
        face.setPixelSize(11)
        self.setFont(face)
        self.setReadOnly(True)
        self.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setMinimumHeight(90)

    def set_lines(self, lines: Sequence[str]) -> None:
        """Show other lines, scrolled as far as before."""
        scrolled = self.verticalScrollBar().value()
        self.setPlainText("\n".join(line[:_LONGEST_LINE] for line in lines))
        self.verticalScrollBar().setValue(scrolled)


@guarded
class SourceView(CodeText):
    def __init__(self) -> None:
        super().__init__("Source", "Change it in your own editor. It runs again whenever you save it.")
        self.line: int | None = None
        """The line that is lit, counted from 1."""
        self.is_wrong = False
        self._gutter = QWidget(self)
        self._gutter.installEventFilter(self)
        self.updateRequest.connect(lambda: self._gutter.update())
        THEME.changed.connect(self._show_light)

    def set_lines(self, lines: Sequence[str]) -> None:
        """Indents are halved, so that the depths of a loop fit the column."""
        spaced = (line.expandtabs(4) for line in lines)
        super().set_lines([line[(len(line) - len(line.lstrip())) // 2 :] for line in spaced])
        self.line = None
        self.setViewportMargins(self.fontMetrics().horizontalAdvance(str(len(lines))) + 18, 0, 0, 0)
        self._place_gutter()

    def light(self, line: int | None, is_wrong: bool) -> None:
        if (line, is_wrong) != (self.line, self.is_wrong):
            self.line, self.is_wrong = line, is_wrong
            self._show_light()

    def _show_light(self) -> None:
        block = self.document().findBlockByNumber((self.line or 0) - 1)
        if not block.isValid():
            self.setExtraSelections([])
            return
        lit = QTextEdit.ExtraSelection()
        lit.cursor = QTextCursor(block)
        lit.format.setBackground(
            QColor(THEME.colours.danger_wash if self.is_wrong else THEME.colours.accent_wash)
        )
        lit.format.setProperty(QTextFormat.Property.FullWidthSelection, True)
        self.setExtraSelections([lit])
        across = self.horizontalScrollBar().value()
        in_sight = self.viewport().rect().adjusted(-(10**6), 0, 0, -12).contains(self.cursorRect(lit.cursor))
        if not in_sight:
            self.setTextCursor(lit.cursor)
            self.centerCursor()
            self.horizontalScrollBar().setValue(across)

    def _place_gutter(self) -> None:
        self._gutter.setGeometry(0, 0, self.viewportMargins().left(), self.viewport().height())

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._place_gutter()
        self._show_light()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Paint and watched is self._gutter:
            self._paint_numbers()
            return True
        return super().eventFilter(watched, event)

    def _paint_numbers(self) -> None:
        colours, block = THEME.colours, self.firstVisibleBlock()
        with QPainter(self._gutter) as painter:
            while block.isValid():
                box = self.blockBoundingGeometry(block).translated(self.contentOffset())
                if box.top() > self._gutter.height():
                    break
                box.setLeft(0)
                box.setWidth(self._gutter.width() - 4)
                lit = colours.danger if self.is_wrong else colours.accent
                painter.setPen(QColor(lit if block.blockNumber() + 1 == self.line else colours.faint))
                painter.drawText(box, Qt.AlignmentFlag.AlignRight, str(block.blockNumber() + 1))
                block = block.next()
