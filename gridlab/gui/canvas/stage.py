"""The middle of the window: the title and the choice of view, the canvas, and a line of notes or news."""

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QHBoxLayout, QVBoxLayout, QWidget

from gridlab.gui.canvas.easel import Easel
from gridlab.gui.canvas.scene import action_kind
from gridlab.gui.theme import font
from gridlab.gui.widgets.basics import button, label, styled, tooltip
from gridlab.gui.widgets.elided import ElidedLabel
from gridlab.gui.widgets.segmented import Segment, Segmented
from gridlab.gui.workspace import Workspace

VIEWS = (
    Segment("values", "Values", "Each cell's value, and the policy's arrows."),
    Segment("q", "Q", "The value of each action."),
    Segment("error", "Error", "Each value minus the true one. Arrows that are not optimal are red."),
    Segment("visits", "Visits", "How often each cell has been updated."),
)
_ARROWS = (
    Segment("greedy", "Greedy", "Show the arrows that are best under the current values."),
    Segment("followed", "Followed", "Show the policy that is being evaluated."),
)
_FOOTER = 26


class Stage(QWidget):
    describe_asked = Signal()
    """The user wants to edit the title and the notes."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        styled(self, "canvas")
        self._workspace = workspace
        self.canvas = Easel(workspace)
        self.title, self.notes = ElidedLabel("title"), ElidedLabel("muted")
        self.notes.setFixedHeight(_FOOTER - 4)
        self.notes.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.views = Segmented("View", VIEWS, padding=9)
        self.arrows = Segmented("Arrows", _ARROWS, padding=7)
        self.header = QWidget()
        row = QHBoxLayout(self.header)
        row.setContentsMargins(16, 8, 12, 2)
        row.addWidget(self.title, 1)
        row.addWidget(self.arrows)
        row.addWidget(self.views)
        footer = QHBoxLayout()
        footer.setContentsMargins(16, 0, 16, 4)
        footer.addWidget(self.notes)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addWidget(self.header)
        column.addWidget(self.canvas, 1)
        column.addLayout(footer)
        self.banner = _Banner(self)

        document, view = workspace.document, workspace.view
        self.views.chosen.connect(lambda name: setattr(view, "view", name))
        self.arrows.chosen.connect(lambda name: setattr(view, "greedy_arrows", name == "greedy"))
        self.banner.dismiss.clicked.connect(self._dismiss)
        for line in (self.title, self.notes):
            line.double_clicked.connect(self.describe_asked)
        for signal in (document.changed, document.opened, document.status_changed, view.changed):
            signal.connect(self._refresh)
        workspace.playback.frame_changed.connect(self._follow_frame)
        self._refresh()
        self._follow_frame()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.banner.settle()

    def _follow_frame(self) -> None:
        frame = self._workspace.playback.frame
        self.arrows.setVisible(bool(frame and frame.algorithm.evaluates_only))

    def _refresh(self) -> None:
        document, view, problem = self._workspace.document, self._workspace.view, self._workspace.problem
        self.title.setText(document.world.title or document.name)
        self.title.setToolTip(tooltip("Double-click to edit the title and the notes."))
        self.notes.setToolTip(tooltip(document.world.notes[:2000]))
        self.views.set_current(view.view)
        self.views.set_text("q", "Policy" if action_kind(document.world) == "amounts" else "Q")
        self.arrows.set_current("greedy" if view.greedy_arrows else "followed")
        if view.targeting:
            self.banner.say(f"Click the cell that {view.targeting} leads to. Esc cancels.", "chosen")
        elif problem:
            self.banner.say(f"This world can't run yet: {problem}.", "problem")
        else:
            self.banner.say(view.notice, "chosen")
        self.notes.setText(document.world.notes if self.banner.isHidden() else "")

    def _dismiss(self) -> None:
        self._workspace.view.targeting, self._workspace.view.notice = None, ""


class _Banner(QFrame):
    """Lies over the notes. It never moves the canvas, which may be in the middle of a stroke."""

    def __init__(self, stage: QWidget) -> None:
        super().__init__(stage)
        self._stage = stage
        self.words = label(wrap=True)
        self.words.setFont(font(12))
        self.dismiss = button("", "Dismiss", lambda: None, role="quiet", icon="close")
        self.dismiss.setIconSize(QSize(11, 11))
        self.dismiss.setFixedWidth(18)
        row = QHBoxLayout(self)
        row.setContentsMargins(10, 0, 4, 0)
        row.setSpacing(4)
        row.addWidget(self.words, 1)
        row.addWidget(self.dismiss)
        self.hide()

    def say(self, text: str, role: str) -> None:
        if (text[:600], role) != (self.words.text(), self.property("role")):
            self.words.setText(text[:600])
            styled(self, role).setVisible(bool(text))
            self.dismiss.setVisible(role != "problem")
            self.settle()

    def settle(self) -> None:
        trim = 28 if self.dismiss.isHidden() else 46
        width = min(
            self._stage.width() - 16, self.words.fontMetrics().horizontalAdvance(self.words.text()) + trim
        )
        height = max(_FOOTER - 2, self.words.heightForWidth(width - trim + 6) + 8)
        self.setGeometry((self._stage.width() - width) // 2, self._stage.height() - height - 3, width, height)
