"""A step's title and text, with the way to the other steps."""

from functools import partial

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QFont, QFontMetrics, QResizeEvent
from PySide6.QtWidgets import QHBoxLayout, QPushButton, QVBoxLayout, QWidget

from gridlab.coursework.lessons import Step
from gridlab.gui.actions import Action, Menu, Row, literal, make_menu
from gridlab.gui.dialogs.base import sentence
from gridlab.gui.document import Document
from gridlab.gui.lessons.book import Book
from gridlab.gui.lessons.stagehand import Stagehand
from gridlab.gui.theme import font
from gridlab.gui.widgets.basics import button, label, scrolling, styled
from gridlab.gui.widgets.elided import ElidedLabel
from gridlab.numerals import counted

_MOST_TEXT = 5000
_MOST_LINES = 5
"""Longer text scrolls."""


def words_of(step: Step) -> tuple[str, str]:
    """The title and the text. As in Markdown, a blank line ends a paragraph and other line breaks don't."""
    paragraphs = str(step.get("text", ""))[:_MOST_TEXT].strip().split("\n\n")
    return str(step.get("title", "")), "\n".join(part.replace("\n", " ") for part in paragraphs)


def step_rows(book: Book, document: Document) -> list[Row]:
    """Everywhere that there is to go."""

    def step_row(index: int, step: Step) -> Action:
        name = " ".join((words_of(step)[0] or words_of(step)[1]).split())[:60]
        return Action(
            literal(f"{index + 1}. {name}"),
            partial(book.go_to, index),
            checked=lambda: bool(book.visit and not book.visit.edited and book.index == index),
        )

    sheets = [(f"Your Changes to Step {book.index_of(each) + 1}", each) for each in book.loose_changes()]
    return [
        *(step_row(index, step) for index, step in enumerate(book.steps)),
        None,
        *(
            Action(name, partial(book.show, sheet), checked=partial(_is_shown, document, sheet))
            for name, sheet in [*sheets, ("The File's Own World", document.home)]
        ),
    ]


def _is_shown(document: Document, sheet: object) -> bool:
    return document.sheet is sheet


class StepText(QWidget):
    """It is as high as the lesson's longest text needs, so that the canvas holds still between steps."""

    def __init__(self, book: Book) -> None:
        super().__init__()
        styled(self, "panel").setAccessibleName("Lesson step")
        self._book = book
        self.title, self.text = ElidedLabel(), label(wrap=True)
        self.text.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.count = button("", "Go to another step", lambda: None, role="quiet")
        self._area = scrolling(self.text)
        self.header = QHBoxLayout()
        self.header.addWidget(self.title, 1)
        self.header.addWidget(self.count)
        self._column = QVBoxLayout(self)
        self._column.addLayout(self.header)
        self._column.addWidget(self._area)
        self.set_type_size(14)
        book.changed.connect(self.refresh)

    def set_type_size(self, size: float) -> None:
        self._font = font(size)
        self.text.setStyleSheet(f"font-size: {round(size)}px")  # which outlasts a change of role
        self.title.setFont(font(size * 1.1, QFont.Weight.DemiBold))
        self.count.setFont(font(size * 0.92))
        self._column.setContentsMargins(*(round(size * share) for share in (1.15, 0.5, 0.85, 0.5)))
        self._column.setSpacing(round(size * 0.15))
        self._fit()

    def refresh(self) -> None:
        book, steps = self._book, self._book.steps
        self.setVisible(bool(steps))
        if not steps:
            return
        title, text = words_of(steps[book.index])
        problem = book.visit.problem if book.visit else ""
        if not book.visit:
            title = "The file's own world"
            text = (
                "Changes here are saved with the file, and leave its steps as they are. Page Down goes back."
            )
        self.title.setText(title or f"Step {book.index + 1}")
        self.text.setText(sentence(f"step {book.index + 1} can't be shown: {problem}") if problem else text)
        styled(self.text, "danger" if problem else "")
        self.count.setText(f"{book.index + 1} of {len(steps)}" if book.visit else counted(len(steps), "step"))
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _fit(self) -> None:
        metrics, margins = QFontMetrics(self._font), self._column.contentsMargins()
        room = QRect(0, 0, self.width() - margins.left() - margins.right(), 10**6)
        longest = sorted((words_of(step)[1] for step in self._book.steps), key=len)[-8:]
        needed = max(
            metrics.boundingRect(room, Qt.TextFlag.TextWordWrap, text).height()
            for text in (*longest, self.text.text())
        )
        self._area.setFixedHeight(min(needed, _MOST_LINES * metrics.lineSpacing()) + 2)


class StepBar(StepText):
    """In the window, where it has buttons too."""

    def __init__(self, book: Book, document: Document, stagehand: Stagehand) -> None:
        super().__init__(book)
        self._stagehand = stagehand
        self.link = button("", "Your changes stay when you move on", self._follow_link, role="link")
        self.previous = self._turner("‹", "Previous step (Page Up)", -1)
        self.next = self._turner("›", "Next step (Page Down)", 1)
        self.count.setMenu(make_menu(Menu("", partial(step_rows, book, document)), self))
        self.header.insertWidget(1, self.link)
        self.header.insertWidget(2, self.previous)
        self.header.addWidget(self.next)
        self.header.setSpacing(6)
        stagehand.plot_changed.connect(self.refresh)
        self.refresh()

    def _turner(self, sign: str, tip: str, by: int) -> QPushButton:
        made = button(sign, tip, partial(self._book.turn, by))
        made.setAccessibleName(tip)
        made.setStyleSheet("padding: 0 10px 2px; min-height: 18px; max-height: 18px; font-size: 16px")
        return made

    def refresh(self) -> None:
        super().refresh()
        book = self._book
        self.previous.setEnabled(book.neighbour(-1) is not None)
        self.next.setEnabled(book.neighbour(1) is not None)
        offer = self._offer()
        self.link.setVisible(offer is not None)
        self.link.setText(offer.text if offer else "")
        self.link.setAccessibleName(self.link.text())

    def _offer(self) -> Action | None:
        book = self._book
        if not (visit := book.visit):
            return None
        if self._stagehand.plot == "gradients":
            return Action("Show the world", partial(self._stagehand.set_plot, None))
        if visit.edited:
            return Action("Back to the step", partial(book.turn, 0))
        mine = [each for each in book.loose_changes() if each.key is visit.key]
        return Action("Show your changes", partial(book.show, mine[-1])) if mine else None

    def _follow_link(self) -> None:
        if offer := self._offer():
            offer.run()
