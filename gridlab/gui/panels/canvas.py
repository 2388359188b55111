"""The middle of the window: the title and the choice of view, the canvas, and a line of notes or news."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QWidget

from gridlab.gui.canvas.editable import EditableCanvas
from gridlab.gui.dialogs.world import DescribeDialog
from gridlab.gui.model.workspace import Workspace
from gridlab.gui.widgets.basics import button, hbox, label, styled, tooltip, vbox
from gridlab.gui.widgets.elided import ElidedLabel
from gridlab.gui.widgets.guard import guarded
from gridlab.gui.widgets.segmented import Segment, Segmented
from gridlab.render.grid.scene import action_kind
from gridlab.render.text import font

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


@guarded
class CanvasPanel(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        styled(self, "canvas")
        self._workspace = workspace
        self.canvas = EditableCanvas(workspace)
        self.title, self.notes = ElidedLabel("title"), ElidedLabel("muted")
        self.notes.setFixedHeight(_FOOTER - 4)
        self.notes.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.views = Segmented("View", VIEWS, padding=9)
        self.arrows = Segmented("Arrows", _ARROWS, padding=7)
        self.header = QWidget()
        hbox((self.title, 1), self.arrows, self.views, on=self.header, margins=(16, 8, 12, 2))
        vbox(self.header, (self.canvas, 1), hbox(self.notes, margins=(16, 0, 16, 4)), on=self, spacing=0)
        self.banner = _Banner(self)

        document, view = workspace.document, workspace.view
        self.views.chosen.connect(lambda name: setattr(view, "view", name))
        self.arrows.chosen.connect(lambda name: setattr(view, "greedy_arrows", name == "greedy"))
        self.banner.dismiss.clicked.connect(self._dismiss)
        for line in (self.title, self.notes):
            line.double_clicked.connect(lambda: DescribeDialog(self.window(), document).open())
        for signal in (document.changed, document.opened, document.status_changed, view.changed):
            signal.connect(self._refresh)
        workspace.playback.frame_changed.connect(self._follow_frame)
        self._refresh()
        self._follow_frame()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.banner.place()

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
    """A notice over the notes. It never moves the canvas, which may be in the middle of a stroke."""

    def __init__(self, panel: QWidget) -> None:
        super().__init__(panel)
        self._panel = panel
        self.words = label(wrap=True)
        self.words.setFont(font(12))
        self.dismiss = button("", "Dismiss", role="quiet", icon="close")
        self.dismiss.setIconSize(QSize(11, 11))
        self.dismiss.setFixedWidth(18)
        hbox((self.words, 1), self.dismiss, on=self, margins=(10, 0, 4, 0), spacing=4)
        self.hide()

    def say(self, text: str, role: str) -> None:
        if (text[:600], role) != (self.words.text(), self.property("role")):
            self.words.setText(text[:600])
            styled(self, role).setVisible(bool(text))
            self.dismiss.setVisible(role != "problem")
            self.place()

    def place(self) -> None:
        trim = 28 if self.dismiss.isHidden() else 46
        width = min(
            self._panel.width() - 16, self.words.fontMetrics().horizontalAdvance(self.words.text()) + trim
        )
        height = max(_FOOTER - 2, self.words.heightForWidth(width - trim + 6) + 8)
        self.setGeometry((self._panel.width() - width) // 2, self._panel.height() - height - 3, width, height)
