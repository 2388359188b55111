"""The step bar: a step's title and text, with buttons to the other steps."""

import heapq
import math
from collections.abc import Callable
from functools import partial
from operator import is_

from PySide6.QtGui import QFont, QResizeEvent
from PySide6.QtWidgets import QPushButton, QWidget

from gridlab.coursework.lessons import Step, lesson_titles, next_lesson
from gridlab.gui.features.lessons.model import LessonModel
from gridlab.gui.features.lessons.prose_view import ProseView
from gridlab.gui.features.lessons.step_controller import StepController
from gridlab.gui.model.document import Document
from gridlab.gui.widgets.basics import button, hbox, scrolling, styled, tooltip, vbox
from gridlab.gui.widgets.elided import ElidedLabel
from gridlab.gui.widgets.guard import guarded
from gridlab.gui.widgets.menus import Action, Menu, Row, literal, make_menu
from gridlab.numerals import counted
from gridlab.render.text import TEXT_SIZE, font
from gridlab.render.wording import one_line, sentence

TYPE_SIZE = 14
_MOST_LINES = 6
"""Text of more lines scrolls."""
_LINE = 1.36
"""The height of a line that may hold a formula, in type sizes."""
_MEASURED = 8
"""How many of the longest steps the bar makes room for."""


def step_rows(lesson: LessonModel, document: Document) -> list[Row]:
    """Menu rows for each step, each loose change and the file's own world."""

    def step_row(index: int, step: Step) -> Action:
        name = one_line(str(step.get("title") or step.get("text", "")))[:60]
        return Action(
            literal(f"{index + 1}. {name}"),
            partial(lesson.go_to, index),
            checked=lambda: bool(lesson.visit and not lesson.visit.edited and lesson.index == index),
        )

    copies = [(f"Your Changes to Step {lesson.index_of(each) + 1}", each) for each in lesson.trials()]
    return [
        *(step_row(index, step) for index, step in enumerate(lesson.steps)),
        None,
        *(
            Action(name, partial(lesson.show, copy), checked=partial(is_, document.shown, copy))
            for name, copy in [*copies, ("The File's Own World", document.home)]
        ),
    ]


@guarded
class StepBar(QWidget):
    """The bar is as high as the lesson's longest text, so that the canvas holds still between steps."""

    def __init__(
        self,
        lesson: LessonModel,
        document: Document,
        controller: StepController,
        open_lesson: Callable[[str], None],
    ) -> None:
        super().__init__()
        styled(self, "panel").setAccessibleName("Lesson step")
        self._lesson, self._document, self._controller = lesson, document, controller
        self._open_lesson = open_lesson
        self._longest: list[str] = []
        self._measured: object = None
        self._needed = 0.0
        self.title, self.text = ElidedLabel(), ProseView()
        self.link = button("", "Your changes are kept when you move on", self._follow_link, role="link")
        self.onward = button("", "Open the next lesson", self._open_next, role="primary")
        self.previous = self._step_button("‹", "Previous step (Page Up)", -1)
        self.next = self._step_button("›", "Next step (Page Down)", 1)
        self.count = button("", "Go to another step", role="quiet")
        self.count.setMenu(make_menu(Menu("", partial(step_rows, lesson, document)), self))
        self._area = scrolling(self.text)
        header = hbox(
            (self.title, 1), self.link, self.previous, self.count, self.next, self.onward, spacing=8
        )
        self._column = vbox(header, self._area, on=self)
        lesson.changed.connect(self.refresh)
        controller.plot_changed.connect(self.refresh)
        self.text.typeset.connect(self._fit_afresh)
        self.set_type_size(TYPE_SIZE)

    def set_type_size(self, size: float) -> None:
        self.text.type_size = size
        self.title.setFont(font(size * 1.1, QFont.Weight.DemiBold))
        small = max(TEXT_SIZE, 0.75 * size)
        for each in (self.count, self.link, self.onward):
            each.setFont(font(small))
        side = round(1.4 * small)
        height = f"min-height: {side}px; max-height: {side}px; padding: 0 {side // 2 + 1}px 2px"
        self.onward.setStyleSheet(height)
        for each in (self.previous, self.next):
            each.setStyleSheet(f"{height}; font-size: {side - 2}px")
        self._column.setContentsMargins(*(round(size * share) for share in (1.15, 0.45, 0.85, 0.35)))
        self._column.setSpacing(round(size * 0.15))
        self.refresh()

    def refresh(self) -> None:
        lesson, steps = self._lesson, self._lesson.steps
        if self.parent():  # or it would show as a window
            self.setVisible(bool(steps))
        if not steps:
            return
        title, text, role = self._words()
        texts = (str(step.get("text", "")) for step in steps)
        self._longest = heapq.nlargest(_MEASURED, texts, key=lambda each: len(each) + 40 * each.count("\n"))
        self.title.setText(title)
        self.text.show_text(text, role, self._longest)
        self.count.setText(
            f"{lesson.index + 1} of {len(steps)}" if lesson.visit else counted(len(steps), "step")
        )
        self.previous.setEnabled(lesson.neighbour(-1) is not None)
        self.next.setEnabled(lesson.neighbour(1) is not None)
        offer, following = self._offer(), self._following()
        _label(self.link, offer.text if offer else "")
        _label(self.onward, "Next lesson" if following else "")
        if following:
            self.onward.setToolTip(tooltip(lesson_titles()[following]))
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _words(self) -> tuple[str, str, str]:
        """The title, the text and the role of its colour."""
        lesson, number = self._lesson, self._lesson.index + 1
        if not lesson.visit:
            text = (
                "Changes here are saved with the file, and leave its steps as they are. Page Down goes back."
            )
            return "The file's own world", text, "text"
        step = lesson.steps[lesson.index]
        title = str(step.get("title") or f"Step {number}")
        if lesson.visit.problem:
            return title, sentence(f"step {number} can't be shown: {lesson.visit.problem}"), "danger"
        return title, str(step.get("text", "")), "text"

    def _fit_afresh(self) -> None:
        self._measured = None
        self._fit()

    def _fit(self) -> None:
        margins, size = self._column.contentsMargins(), self.text.type_size
        width = self.width() - margins.left() - margins.right()
        if (wanted := (width, size, self._longest)) != self._measured:
            self._measured = wanted
            self._needed = max((self.text.laid_out(text, width).height for text in self._longest), default=0)
        needed = max(self._needed, self.text.laid_out(self.text.text(), width).height)
        self._area.setFixedHeight(math.ceil(min(needed, _MOST_LINES * _LINE * size)) + 1)

    def _step_button(self, sign: str, tip: str, by: int) -> QPushButton:
        made = button(sign, tip, partial(self._lesson.turn, by))
        made.setAccessibleName(tip)
        return made

    def _offer(self) -> Action | None:
        lesson = self._lesson
        if not (visit := lesson.visit):
            return None
        if self._controller.plot == "gradients":
            return Action("Show the world", partial(self._controller.set_plot, None))
        if visit.edited:
            return Action("Back to the step", partial(lesson.turn, 0))
        mine = [each for each in lesson.trials() if each.key is visit.key]
        return Action("Show your changes", partial(lesson.show, mine[-1])) if mine else None

    def _follow_link(self) -> None:
        if offer := self._offer():
            offer.run()

    def _following(self) -> str | None:
        """On a bundled lesson's last step, the next lesson."""
        at_end = self._lesson.visit and self._lesson.neighbour(1) is None
        return next_lesson(self._document.home.world) if at_end and not self._document.path else None

    def _open_next(self) -> None:
        if following := self._following():
            self._open_lesson(following)


def _label(link: QPushButton, text: str) -> None:
    """Give a link its words. Without any it is hidden."""
    link.setText(text)
    link.setAccessibleName(text)
    link.setVisible(bool(text))
