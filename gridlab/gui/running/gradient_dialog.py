"""The bias and variance of each gradient estimator, at the learner's present parameters."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter, QPaintEvent, QShowEvent
from PySide6.QtWidgets import QDialog, QVBoxLayout, QWidget

from gridlab.gui.canvas.pens import write
from gridlab.gui.dialogs.base import sentence
from gridlab.gui.running.follower import Follower
from gridlab.gui.running.gradient_figure import bias_words, paint_gradients
from gridlab.gui.running.tasks import Progress
from gridlab.gui.theme import THEME
from gridlab.gui.widgets.basics import label, rule
from gridlab.gui.workspace import Workspace
from gridlab.numerals import counted, number
from gridlab.runs.frame import Frame

if TYPE_CHECKING:
    from gridlab.algorithms.learning.gradients import GradientComparison

_MEANING = (
    "Each estimate is drawn by its part along the exact gradient of the start value. Variance is noise, "
    "which more episodes average away. Bias stays: it is the distance of the long-run mean from the exact "
    "gradient, in any direction. Critics stand where their learning would settle."
)


def _compare(frame: Frame, progress: Progress) -> "tuple[GradientComparison, Frame]":
    from gridlab.algorithms.learning.gradients import compare_gradients

    return compare_gradients(frame.algorithm, progress=progress), frame  # type: ignore[arg-type]


class _Figure(QWidget):
    result: "GradientComparison | str" = "Sampling episodes…"

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, rect = THEME.colours, QRectF(self.rect())
        with QPainter(self) as painter:
            if isinstance(self.result, str):
                painter.fillRect(rect, colours.canvas)
                write(painter, self.result, complex(*rect.center().toTuple()), 13, colours.muted)
            else:
                scale = max(1.0, min(rect.width() / 900, rect.height() / 400))
                paint_gradients(painter, rect, self.result, colours, scale)


class GradientDialog(QDialog):
    """It follows the run while it is open."""

    def __init__(self, workspace: Workspace, window: QWidget) -> None:
        super().__init__(window)
        self.setWindowTitle("Gradient estimates")
        self.figure = _Figure()
        self.figure.setAccessibleName("Bias and variance")
        self.figure.setMinimumSize(780, 320)
        self.caption = label(_MEANING, "muted", wrap=True)
        self.caption.setContentsMargins(16, 10, 16, 10)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        for part in (self.figure, rule(), self.caption):
            column.addWidget(part, int(part is self.figure))
        self.resize(900, 470)
        self._follower = Follower(workspace.playback, _compare, self._show, self)
        workspace.playback.frame_changed.connect(self._follow_frame)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._follower.request()

    def _follow_frame(self) -> None:
        if self.isVisible():
            self._follower.request()

    def _show(self, result: "tuple[GradientComparison, Frame] | str") -> None:
        if isinstance(result, str):
            self.figure.result = summary = sentence(result)
            self.caption.setText(_MEANING)
        else:
            comparison, frame = result
            self.figure.result = comparison
            summary = "\n".join(
                f"{each.label}: variance {number(each.variance, 3)}, "
                f"bias {bias_words(each, comparison.length)}"
                for each in comparison.estimators
            )
            learned = counted(frame.algorithm.counts["episodes"], "episode")
            self.caption.setText(f"{comparison.episodes:,} samples of the policy after {learned}. {_MEANING}")
        self.figure.setAccessibleDescription(summary)
        self.figure.update()
