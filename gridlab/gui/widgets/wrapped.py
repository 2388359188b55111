"""Text that wraps, and scrolls if it is long."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QMouseEvent, QResizeEvent
from PySide6.QtWidgets import QScrollArea, QSizePolicy

from gridlab.gui.widgets.basics import label
from gridlab.gui.widgets.guard import guarded

_MOST_TEXT = 20_000


@guarded
class WrappedLabel(QScrollArea):
    """Plain text that is as high as its lines need, up to `most_lines`."""

    double_clicked = Signal()

    def __init__(self, role: str, most_lines: int) -> None:
        super().__init__()
        self._most_lines, self._text = most_lines, ""
        self.words = label(role=role, wrap=True)
        self.setWidget(self.words)
        for part in (self.words, self.viewport()):
            part.setAutoFillBackground(False)
        self.setStyleSheet("QScrollArea { background: transparent }")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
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
        super().resizeEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.double_clicked.emit()

    def _fit(self) -> None:
        self.words.ensurePolished()
        line = self.words.fontMetrics().lineSpacing() + 1
        width = self.width() - self.verticalScrollBar().sizeHint().width()
        self.words.resize(width, max(self.words.heightForWidth(width), line))
        self.setFixedHeight(min(self.words.height(), self._most_lines * line))
