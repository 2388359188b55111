"""The bias and variance of each gradient estimator, at the learner's present parameters."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QRectF, Signal
from PySide6.QtGui import QHideEvent, QPainter, QPaintEvent, QShowEvent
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


class GradientView(QWidget):
    """It follows the run while it is in sight."""

    captioned = Signal(str)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.result: GradientComparison | str = "Sampling episodes…"
        self.setAccessibleName("Bias and variance")
        self._follower = Follower(workspace.playback, _compare, self._show, self)
        workspace.playback.frame_changed.connect(self._follow_frame)

    def showEvent(self, event: QShowEvent) -> None:
        self._follower.request()

    def hideEvent(self, event: QHideEvent) -> None:
        self._follower.drop()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, rect = THEME.colours, QRectF(self.rect())
        with QPainter(self) as painter:
            if isinstance(self.result, str):
                painter.fillRect(rect, colours.canvas)
                write(painter, self.result, complex(rect.width(), rect.height()) / 2, 13, colours.muted)
            else:
                scale = min(rect.width() / 820, rect.height() / 330)
                paint_gradients(painter, rect, self.result, colours, scale)

    def _follow_frame(self) -> None:
        if self.isVisible():
            self._follower.request()

    def _show(self, result: "tuple[GradientComparison, Frame] | str") -> None:
        if isinstance(result, str):
            self.result = summary = sentence(result)
            self.captioned.emit(_MEANING)
        else:
            comparison, frame = result
            self.result = comparison
            summary = "\n".join(
                f"{each.label}: variance {number(each.variance, 3)}, "
                f"bias {bias_words(each, comparison.length)}"
                for each in comparison.estimators
            )
            learned = counted(frame.algorithm.counts["episodes"], "episode")
            self.captioned.emit(f"{comparison.episodes:,} samples of the policy after {learned}. {_MEANING}")
        self.setAccessibleDescription(summary)
        self.update()


class GradientDialog(QDialog):
    def __init__(self, workspace: Workspace, window: QWidget) -> None:
        super().__init__(window)
        self.setWindowTitle("Gradient estimates")
        self.figure = GradientView(workspace)
        self.figure.setMinimumSize(700, 280)
        self.caption = label(_MEANING, "muted", wrap=True)
        self.caption.setContentsMargins(16, 10, 16, 10)
        self.figure.captioned.connect(self.caption.setText)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        for part in (self.figure, rule(), self.caption):
            column.addWidget(part, int(part is self.figure))
        self.resize(840, 450)
