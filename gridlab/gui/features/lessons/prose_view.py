"""A step's text on the screen. Its formulas are typeset in a job, and leave gaps until then."""

import math
from collections.abc import Iterable

from PySide6.QtCore import QPointF, QTimer, Signal
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from gridlab.gui.model.jobs import Job, OnProgress
from gridlab.gui.widgets.guard import guarded
from gridlab.gui.widgets.theme import THEME
from gridlab.render.prose import Prose, tex_in
from gridlab.render.tex import Formula, typeset_tex

_BLANK = '<svg xmlns="http://www.w3.org/2000/svg"/>'
_EMS_PER_CHARACTER = 0.3
"""A guess at a formula's width, from its TeX."""


@guarded
class ProseView(QWidget):
    typeset = Signal()
    """Formulas have arrived, so heights may have changed."""

    def __init__(self, size: float = 14) -> None:
        super().__init__()
        self._text, self._role, self.type_size = "", "text", size
        self._formulas: dict[str, Formula | None] = {}
        self._wanted: list[str] = []
        self._job: Job[dict[str, Formula | None]] | None = None
        self._timer = QTimer(self, interval=20)
        self._timer.timeout.connect(self._tend_job)
        self._lay_out()

    @property
    def is_ready(self) -> bool:
        return not self._timer.isActive()

    def text(self) -> str:
        return self._text

    def show_text(self, text: str, role: str = "text", others: Iterable[str] = ()) -> None:
        """Show a text in the colour of a role, and typeset the formulas of `others` too."""
        self._text, self._role = text, role
        self.setAccessibleDescription(text)
        sources = dict.fromkeys(source for each in (text, *others) for source in tex_in(each))
        self._wanted = [source for source in sources if source not in self._formulas]
        if self._wanted:
            self._timer.start()
        self._lay_out()

    def laid_out(self, text: str, width: float) -> Prose:
        return Prose(text, width, self.type_size, self._formula)

    def _formula(self, source: str) -> Formula | None:
        return self._formulas.get(source, Formula(_BLANK, _EMS_PER_CHARACTER * (len(source) + 1), 0.7, 0.2))

    def _tend_job(self) -> None:
        if self._job and self._job.is_alive():
            return
        job, self._job = self._job, None
        if job and not job.stopping:
            self._formulas |= job.result()
        if sources := [source for source in self._wanted if source not in self._formulas]:
            self._job = Job(lambda progress: _typeset_all(sources, progress))
        else:
            self._timer.stop()
        if job:
            self._lay_out()
            self.typeset.emit()

    def _lay_out(self) -> None:
        self.prose = self.laid_out(self._text, self.width())
        self.setMinimumHeight(math.ceil(self.prose.height))
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self._lay_out()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self.prose.draw(painter, QPointF(), getattr(THEME.colours, self._role))


def _typeset_all(sources: list[str], progress: OnProgress) -> dict[str, Formula | None]:
    formulas: dict[str, Formula | None] = {}
    for source in sources:
        progress(len(formulas) / len(sources))
        formulas[source] = typeset_tex(source)
    return formulas
