"""The step bar: a step's title and text, with buttons to the other steps."""

from functools import partial
from operator import is_

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QFont, QFontMetrics, QResizeEvent
from PySide6.QtWidgets import QPushButton, QWidget

from gridlab.coursework.lessons import Step
from gridlab.gui.features.lessons.model import LessonModel
from gridlab.gui.features.lessons.step_controller import StepController
from gridlab.gui.model.document import Document
from gridlab.gui.widgets.basics import button, hbox, label, scrolling, styled, vbox
from gridlab.gui.widgets.elided import ElidedLabel
from gridlab.gui.widgets.guard import guarded
from gridlab.gui.widgets.menus import Action, Menu, Row, literal, make_menu
from gridlab.numerals import counted
from gridlab.render.text import font
from gridlab.render.wording import sentence

_MOST_TEXT = 5000
_MOST_LINES = 5
"""Text of more lines scrolls."""


def words_of(step: Step) -> tuple[str, str]:
    """A step's title and text. As in Markdown, only a blank line ends a paragraph."""
    paragraphs = str(step.get("text", ""))[:_MOST_TEXT].strip().split("\n\n")
    return str(step.get("title", "")), "\n".join(part.replace("\n", " ") for part in paragraphs)


def step_rows(lesson: LessonModel, document: Document) -> list[Row]:
    """Menu rows for each step, each loose change and the file's own world."""

    def step_row(index: int, step: Step) -> Action:
        name = " ".join((words_of(step)[0] or words_of(step)[1]).split())[:60]
        return Action(
            literal(f"{index + 1}. {name}"),
            partial(lesson.go_to, index),
            checked=lambda: bool(lesson.visit and not lesson.visit.edited and lesson.index == index),
        )

    copies = [(f"Your Changes to Step {lesson.index_of(each) + 1}", each) for each in lesson.loose_changes()]
    return [
        *(step_row(index, step) for index, step in enumerate(lesson.steps)),
        None,
        *(
            Action(name, partial(lesson.show, copy), checked=partial(is_, document.shown, copy))
            for name, copy in [*copies, ("The File's Own World", document.home)]
        ),
    ]


@guarded
class StepText(QWidget):
    """A step's words, as high as the lesson's longest, so that the canvas holds still between steps."""

    def __init__(self, lesson: LessonModel) -> None:
        super().__init__()
        styled(self, "panel").setAccessibleName("Lesson step")
        self._lesson = lesson
        self.title, self.text = ElidedLabel(), label(wrap=True)
        self.text.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.count = button("", "Go to another step", role="quiet")
        self._area = scrolling(self.text)
        self.header = hbox((self.title, 1), self.count)
        self._column = vbox(self.header, self._area, on=self)
        self.set_type_size(14)
        lesson.changed.connect(self.refresh)

    def set_type_size(self, size: float) -> None:
        self._font = font(size)
        self.text.setStyleSheet(f"font-size: {round(size)}px")  # which outlasts a change of role
        self.title.setFont(font(size * 1.1, QFont.Weight.DemiBold))
        self.count.setFont(font(size * 0.92))
        self._column.setContentsMargins(*(round(size * share) for share in (1.15, 0.5, 0.85, 0.5)))
        self._column.setSpacing(round(size * 0.15))
        self._fit()

    def refresh(self) -> None:
        lesson, steps = self._lesson, self._lesson.steps
        self.setVisible(bool(steps))
        if not steps:
            return
        title, text = words_of(steps[lesson.index])
        problem = lesson.visit.problem if lesson.visit else ""
        if not lesson.visit:
            title = "The file's own world"
            text = (
                "Changes here are saved with the file, and leave its steps as they are. Page Down goes back."
            )
        self.title.setText(title or f"Step {lesson.index + 1}")
        self.text.setText(sentence(f"step {lesson.index + 1} can't be shown: {problem}") if problem else text)
        styled(self.text, "danger" if problem else "")
        self.count.setText(
            f"{lesson.index + 1} of {len(steps)}" if lesson.visit else counted(len(steps), "step")
        )
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _fit(self) -> None:
        metrics, margins = QFontMetrics(self._font), self._column.contentsMargins()
        room = QRect(0, 0, self.width() - margins.left() - margins.right(), 10**6)
        longest = sorted((words_of(step)[1] for step in self._lesson.steps), key=len)[-8:]
        needed = max(
            metrics.boundingRect(room, Qt.TextFlag.TextWordWrap, text).height()
            for text in (*longest, self.text.text())
        )
        self._area.setFixedHeight(min(needed, _MOST_LINES * metrics.lineSpacing()) + 2)


class StepBar(StepText):
    """A step's words, with buttons to the other steps."""

    def __init__(self, lesson: LessonModel, document: Document, controller: StepController) -> None:
        super().__init__(lesson)
        self._controller = controller
        self.link = button("", "Your changes stay when you move on", self._follow_link, role="link")
        self.previous = self._step_button("‹", "Previous step (Page Up)", -1)
        self.next = self._step_button("›", "Next step (Page Down)", 1)
        self.count.setMenu(make_menu(Menu("", partial(step_rows, lesson, document)), self))
        self.header.insertWidget(1, self.link)
        self.header.insertWidget(2, self.previous)
        self.header.addWidget(self.next)
        self.header.setSpacing(6)
        controller.plot_changed.connect(self.refresh)
        self.refresh()

    def _step_button(self, sign: str, tip: str, by: int) -> QPushButton:
        made = button(sign, tip, partial(self._lesson.turn, by))
        made.setAccessibleName(tip)
        made.setStyleSheet("padding: 0 10px 2px; min-height: 18px; max-height: 18px; font-size: 16px")
        return made

    def refresh(self) -> None:
        super().refresh()
        lesson = self._lesson
        self.previous.setEnabled(lesson.neighbour(-1) is not None)
        self.next.setEnabled(lesson.neighbour(1) is not None)
        offer = self._offer()
        self.link.setVisible(offer is not None)
        self.link.setText(offer.text if offer else "")
        self.link.setAccessibleName(self.link.text())

    def _offer(self) -> Action | None:
        lesson = self._lesson
        if not (visit := lesson.visit):
            return None
        if self._controller.plot == "gradients":
            return Action("Show the world", partial(self._controller.set_plot, None))
        if visit.edited:
            return Action("Back to the step", partial(lesson.turn, 0))
        mine = [each for each in lesson.loose_changes() if each.key is visit.key]
        return Action("Show your changes", partial(lesson.show, mine[-1])) if mine else None

    def _follow_link(self) -> None:
        if offer := self._offer():
            offer.run()
