"""An explanation and the pseudocode, painted as one widget, which is quick enough to follow a run."""

import math

from PySide6.QtCore import QEvent, QPointF, QSize, Qt, Signal
from PySide6.QtGui import QHelpEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QToolTip, QWidget

from gridlab.algorithms.explanation import Explanation
from gridlab.gui.widgets.basics import tooltip
from gridlab.gui.widgets.guard import guarded
from gridlab.gui.widgets.theme import THEME
from gridlab.render.explanation_layout import NO_PSEUDOCODE, Card, ExplanationLayout


@guarded
class ExplanationView(QWidget):
    opened_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.explanation = Explanation("", (), "")
        self.remark = ""
        """Text below the last line."""
        self.pseudocode = NO_PSEUDOCODE
        self.room = QSize(300, 0)
        """The size that is in sight, with the scroll bar, which takes the place of the margin."""
        self.chosen: str | None = None
        """The title of the working that the user opened."""
        self.unfolded = False
        """Whether the user asked for every card, however far that pushes the pseudocode."""
        self.masked = False
        """Whether the results are hidden, for the user to work out."""
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAccessibleName("Arithmetic")
        self.lay_out()

    @property
    def cards(self) -> list[Card]:
        return self.placed.cards

    def lay_out(self) -> None:
        """Place the cards and paragraphs. Call this after changing what is shown."""
        self.placed = ExplanationLayout(
            self.explanation,
            self.remark,
            self.pseudocode,
            self.room.width(),
            math.inf if self.unfolded else self.room.height(),
            self.chosen,
            self.masked,
        )
        self.setMinimumHeight(int(self.placed.height))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self.placed.paint(painter, THEME.colours)

    def _choose(self, title: str | None) -> None:
        self.chosen = title
        self.lay_out()
        self.opened_changed.emit()

    def _card_at(self, point: QPointF) -> Card | None:
        return next((card for card in self.cards if card.rect.contains(point)), None)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if card := self._card_at(event.position()):
            self._choose(None if card.working.title == self.chosen else card.working.title)
        elif self.placed.more.contains(event.position()):
            self.unfolded = True
            self.lay_out()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        titles = [working.title for working in self.explanation.workings]
        if not titles or event.key() not in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            super().keyPressEvent(event)
            return
        index = titles.index(self.chosen) if self.chosen in titles else -1
        self._choose(titles[(index + (1 if event.key() == Qt.Key.Key_Down else -1)) % len(titles)])

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            card = None if self.masked else self._card_at(QPointF(event.pos()))
            text = (
                f"{Explanation('', (card.working,), '')}\nClick to pick it, or use ↑ and ↓." if card else ""
            )
            QToolTip.showText(event.globalPos(), tooltip(text), self)
            return True
        return super().event(event)
