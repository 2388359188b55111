"""The words at the end of the transport bar, with the progress of slow work."""

from PySide6.QtCore import QEvent, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QHelpEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QToolTip, QWidget

from gridlab.gui.model.workspace import Workspace
from gridlab.gui.widgets.basics import tooltip
from gridlab.gui.widgets.guard import guarded
from gridlab.gui.widgets.theme import THEME
from gridlab.render.text import font


@guarded
class StatusLine(QWidget):
    """The run's status in one line or two. What is too long is in the tooltip, and a click shows it."""

    def __init__(self, workspace: Workspace, scale: float) -> None:
        super().__init__()
        self._workspace, self._scale = workspace, scale
        self.text, self._brief, self._alarming = "", "", False
        self._share: float | None = None
        self.setAccessibleName("Status")
        self.setMinimumWidth(round(150 * scale))
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def say(self, text: str, *, brief: str = "", alarming: bool = False, share: float | None = None) -> None:
        """Show `text`, or where that doesn't fit, `brief` if there is one."""
        if (text, alarming, share) != (self.text, self._alarming, self._share):
            self.text, self._brief, self._alarming, self._share = text, brief, alarming, share
            self.setAccessibleDescription(text)
            self.update()

    def fits(self, text: str) -> bool:
        return self._in_two_lines(text) == text

    def _in_two_lines(self, text: str) -> str:
        room = round(2 * self.width() - 90 * self._scale)
        return QFontMetrics(font(12 * self._scale)).elidedText(text, Qt.TextElideMode.ElideRight, room)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, width = THEME.colours, self.width()
        text = self._brief if self._brief and not self.fits(self.text) else self.text
        with QPainter(self) as painter:
            painter.setFont(font(13 * self._scale))
            if painter.fontMetrics().horizontalAdvance(text) > width:
                painter.setFont(font(12 * self._scale))
                text = self._in_two_lines(text)
            painter.setPen(QColor(colours.danger if self._alarming else colours.text))
            flags = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextWordWrap
            painter.drawText(QRect(0, 0, width, self.height()), flags, text.replace(" = ", "\u00a0=\u00a0"))
            if self._share is not None:
                bar = QRectF(max(0, width - 180), self.height() - 8, min(width, 180), 3)
                painter.fillRect(bar, QColor(colours.track))
                bar.setWidth(bar.width() * min(max(self._share, 0), 1))
                painter.fillRect(bar, QColor(colours.accent))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._workspace.view.notice = self.text

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            QToolTip.showText(event.globalPos(), tooltip(self.text), self)
            return True
        return super().event(event)
