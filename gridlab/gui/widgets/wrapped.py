"""Text that wraps, and scrolls if it is long."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QMouseEvent, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from gridlab.gui.widgets.basics import label, scrolling, styled, vbox
from gridlab.gui.widgets.guard import guarded

_MOST_TEXT = 20_000


@guarded
class WrappedLabel(QWidget):
    """Plain text that is as high as its lines need, up to `most_lines`."""

    double_clicked = Signal()

    def __init__(self, role: str, most_lines: int) -> None:
        super().__init__()
        self._most_lines, self._text = most_lines, ""
        self.words = label(role=role, wrap=True)
        self.words.setMinimumWidth(1)
        vbox(self.words, on=(page := styled(QWidget(), "canvas")))
        vbox(scrolling(page), on=self)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._fit()

    def set_text(self, text: str) -> None:
        """Show a text in which, as in Markdown, only a blank line ends a paragraph."""
        if text != self._text:
            self._text = text
            paragraphs = text[:_MOST_TEXT].strip().split("\n\n")
            self.words.setText("\n".join(" ".join(each.split()) for each in paragraphs))
            self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.double_clicked.emit()

    def _fit(self) -> None:
        self.words.ensurePolished()
        line = self.words.fontMetrics().lineSpacing() + 1
        self.setFixedHeight(min(max(self.words.heightForWidth(self.width()), line), self._most_lines * line))
