"""The bias and variance of each gradient estimator, at the learner's present parameters."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QRectF, Signal
from PySide6.QtGui import QHideEvent, QPainter, QPaintEvent, QShowEvent
from PySide6.QtWidgets import QDialog, QWidget

from gridlab.gui.model.jobs import OnProgress
from gridlab.gui.model.latest_frame_job import LatestFrameJob
from gridlab.gui.model.workspace import Workspace
from gridlab.gui.widgets.basics import label, rule, vbox
from gridlab.gui.widgets.guard import guarded
from gridlab.gui.widgets.theme import THEME
from gridlab.numerals import counted, number
from gridlab.render.plots.catalogue import PLOTS
from gridlab.render.plots.gradients import bias_words, paint_gradients, work_out_gradients
from gridlab.render.text import write
from gridlab.render.wording import sentence
from gridlab.runs.frame import Frame

if TYPE_CHECKING:
    from gridlab.algorithms.learning.gradients import GradientComparison

_WAITING = "Sampling episodes…"
_MEANING = (
    "Each estimate is drawn by its part along the exact gradient of the start value. Variance is noise, "
    "which more episodes average away. Bias stays: it is the distance of the long-run mean from the exact "
    "gradient, in any direction. Critics stand where their learning would settle. "
    "A sample of finite differences is a pair of episodes, of which one has a random parameter nudged."
)


def _compare(frame: Frame, progress: OnProgress) -> "tuple[GradientComparison, Frame]":
    return work_out_gradients(frame, progress), frame


@guarded
class GradientView(QWidget):
    """The figure of the estimators, which follows the run while it is in sight."""

    captioned = Signal(str)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.result: GradientComparison | str = _WAITING
        self.setAccessibleName("Bias and variance")
        self._job = LatestFrameJob(workspace.playback, _compare, self._show, self)
        workspace.playback.frame_changed.connect(self._follow_frame)
        workspace.document.opened.connect(self._forget)

    def showEvent(self, event: QShowEvent) -> None:
        self._job.request()

    def hideEvent(self, event: QHideEvent) -> None:
        self._forget()

    def _forget(self) -> None:
        self._job.drop()
        self.result = _WAITING
        self.captioned.emit(_MEANING)
        self.update()
        self.setAccessibleDescription("")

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
            self._job.request()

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
    """It closes when another world is opened, or the algorithm is one without a gradient."""

    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(PLOTS["gradients"].title)
        self.figure = GradientView(workspace)
        self.figure.setMinimumSize(700, 280)
        self.caption = label(_MEANING, "muted", wrap=True)
        self.caption.setContentsMargins(16, 10, 16, 10)
        self.figure.captioned.connect(self.caption.setText)
        vbox((self.figure, 1), rule(), self.caption, on=self, spacing=0)
        self.resize(840, 450)
        self._playback = workspace.playback
        workspace.document.opened.connect(self.close)
        workspace.playback.frame_changed.connect(self._follow_frame)

    def _follow_frame(self) -> None:
        if self.isVisible() and (frame := self._playback.frame) and not frame.spec.has_gradient:
            self.close()
