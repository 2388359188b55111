"""The main window, which only places things."""

from PySide6.QtCore import QByteArray, QEvent, QMargins, Qt, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QFocusEvent, QIcon, QKeyEvent
from PySide6.QtWidgets import QAbstractButton, QComboBox, QMainWindow, QSlider, QSplitter, QWidget

from gridlab.gui.actions import Menu, make_menu
from gridlab.gui.canvas.stage import Stage
from gridlab.gui.dialogs.world import DescribeDialog
from gridlab.gui.files import Files, offered_file
from gridlab.gui.guard import reported
from gridlab.gui.lessons.parts import Lessons
from gridlab.gui.menus import all_menus, canvas_keys
from gridlab.gui.panels.side import WorldSide
from gridlab.gui.recovery import SpareCopy
from gridlab.gui.running.parts import RunningParts
from gridlab.gui.settings import recall, remember
from gridlab.gui.theme import ICONS
from gridlab.gui.widgets.basics import stacked
from gridlab.gui.workspace import Workspace

_FRAME = QMargins(2, 32, 2, 4)
"""Room for the title bar, whose size is not known until the window shows."""
_OWN_KEYS = {
    QAbstractButton: (Qt.Key.Key_Space,),
    QComboBox: (Qt.Key.Key_Space,),
    QSlider: (Qt.Key.Key_Left, Qt.Key.Key_Right, Qt.Key.Key_Home, Qt.Key.Key_End),
}
"""Keys that go to a control that was reached with Tab, rather than to the run."""


class Window(QMainWindow):
    closed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self.files = Files(self, workspace.document)
        self.spare_copy = SpareCopy(workspace.document)
        self.side = WorldSide(workspace)
        self.stage = Stage(workspace)
        self.running = RunningParts(workspace, self)
        self.lessons = Lessons(self)
        self.panels: dict[str, QWidget] = {
            "Paint and Rules": self.side,
            "Algorithm and Inspector": self.running.side,
            "Plots": self.running.plots,
        }
        self._across = _splitter(Qt.Orientation.Horizontal, self.side, self.lessons.centre, self.running.side)
        upper = stacked(self._across, self.running.transport, stretch=self._across)
        self._down = _splitter(Qt.Orientation.Vertical, upper, self.running.plots)
        self._across.setStretchFactor(1, 1)
        self._down.setStretchFactor(0, 3)
        self._down.setStretchFactor(1, 1)
        self.setCentralWidget(self._down)

        self.menus = all_menus(self)
        for menu in self.menus:
            self.menuBar().addMenu(make_menu(menu, self))
        self.addActions(make_menu(Menu("", canvas_keys(self)), self).actions())
        self.setWindowIcon(QIcon(str(ICONS / "gridlab.svg")))
        self.setAcceptDrops(True)
        self.stage.describe_asked.connect(self.describe)
        for signal in (workspace.document.changed, workspace.document.status_changed):
            signal.connect(self._show_name)
        self._may_close = False
        self._show_name()
        self._recall_layout()
        self.stage.canvas.setFocus()

    def describe(self) -> None:
        DescribeDialog(self, self.workspace.document).open()

    def reset_layout(self) -> None:
        for part in self.panels.values():
            part.show()
        left, right = (240, 348) if self.width() < 1600 else (260, 400)
        plots = (
            max(170, round(0.42 * self.height()) - 130)
            if self.height() < 900
            else round(0.27 * self.height())
        )
        self._across.setSizes([left, self.width() - left - right - 2, right])
        self._down.setSizes([self.height() - self.menuBar().sizeHint().height() - plots, plots])

    def _recall_layout(self) -> None:
        if not self.restoreGeometry(recall("geometry", QByteArray())):
            room = self.screen().availableGeometry().size().shrunkBy(_FRAME)
            self.resize(min(room.width(), max(1440, room.width() * 4 // 5)), min(room.height(), 900))
        self.reset_layout()
        self._across.restoreState(recall("across", QByteArray()))
        self._down.restoreState(recall("down", QByteArray()))
        for name in recall("hidden", "").split("\n"):
            if name in self.panels:
                self.panels[name].hide()

    def _remember_layout(self) -> None:
        remember("geometry", self.saveGeometry())
        remember("across", self._across.saveState())
        remember("down", self._down.saveState())
        remember("hidden", "\n".join(name for name, part in self.panels.items() if part.isHidden()))

    def _show_name(self) -> None:
        document = self.workspace.document
        title = f"{document.name[:200].replace('[*]', '[*][*]')}[*] – gridlab"
        if (title, document.modified) != (self.windowTitle(), self.isWindowModified()):
            self.setWindowTitle(title)
            self.setWindowModified(document.modified)  # it waits for the window system, even for no change

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent):
            control = self.focusWidget()
            own = any(isinstance(control, kind) and event.key() in keys for kind, keys in _OWN_KEYS.items())
            if (
                own
                and not event.modifiers()
                and self.testAttribute(Qt.WidgetAttribute.WA_KeyboardFocusChange)
            ):
                event.accept()
                return True
        return super().event(event)

    @reported()
    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.stage.canvas.setFocus()

    def focusInEvent(self, event: QFocusEvent) -> None:
        self.stage.canvas.setFocus()  # a focus proxy would cut the side panel out of Tab's round

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if offered_file(event.mimeData()) or event.mimeData().hasText():
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()

    @reported()
    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        self.files.take(event.mimeData())

    @reported()
    def closeEvent(self, event: QCloseEvent) -> None:
        self.stage.canvas.setFocus()  # a number that is being typed counts
        self.workspace.document.settle()
        if self.workspace.document.modified and not self._may_close:
            event.ignore()
            self.files.after_keeping_work(self._close_anyway)
            return
        self._remember_layout()
        self.workspace.playback.close()
        self.spare_copy.close()
        self.closed.emit()

    def _close_anyway(self) -> None:
        self._may_close = True
        self.close()


def _splitter(orientation: Qt.Orientation, *parts: QWidget) -> QSplitter:
    splitter = QSplitter(orientation, handleWidth=1, childrenCollapsible=False)
    for part in parts:
        splitter.addWidget(part)
    return splitter
