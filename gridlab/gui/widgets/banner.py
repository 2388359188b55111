"""A line of news, with an offer and a button to dismiss it."""

from PySide6.QtCore import QEvent, QObject, QSize, Signal
from PySide6.QtWidgets import QFrame, QWidget

from gridlab.gui.widgets.basics import button, hbox, label, styled
from gridlab.gui.widgets.guard import guarded
from gridlab.render.text import BOLD, font

HEIGHT, MARGIN = 26, 14
"""The height of the row that it lies over, and the room on each side of the notes."""


@guarded
class Banner(QFrame):
    """A notice that lies over the notes, at the bottom of the panel."""

    placed = Signal()

    def __init__(self, panel: QWidget, notes: QWidget) -> None:
        super().__init__(panel)
        self._panel, self._notes = panel, notes
        notes.installEventFilter(self)
        self.words = label(wrap=True)
        self.words.setFont(font(12))
        self.link = button("", "Accept this offer", role="link")
        self.link.setFont(font(12, BOLD))
        self.dismiss = button("", "Dismiss", role="quiet", icon="close")
        self.dismiss.setIconSize(QSize(11, 11))
        self.dismiss.setFixedWidth(18)
        hbox((self.words, 1), self.link, self.dismiss, on=self, margins=(10, 0, 4, 0), spacing=4)
        self.hide()

    def say(self, text: str, role: str, link: str = "") -> None:
        if (text[:600], role, link) != (self.words.text(), self.property("role"), self.link.text()):
            self.link.setText(link)
            self.link.setAccessibleName(link)
            self.link.setVisible(bool(link))
            self.words.setText(text[:600])
            styled(self, role).setVisible(bool(text))
            self.dismiss.setVisible(role != "problem")
            self.place()

    def eventFilter(self, notes: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self.place()
        return False

    def place(self) -> None:
        trim = 28 if self.dismiss.isHidden() else 46
        trim += 0 if self.link.isHidden() else self.link.sizeHint().width() + 4
        room = self._notes.width() + 2 * MARGIN if self._notes.isVisible() else self._panel.width()
        width = min(room - 16, self.words.fontMetrics().horizontalAdvance(self.words.text()) + trim)
        height = max(HEIGHT - 2, self.words.heightForWidth(width - trim + 6) + 8)
        self.setGeometry((room - width) // 2, self._panel.height() - height - 2, width, height)
        self.placed.emit()
