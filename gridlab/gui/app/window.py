"""The main window. It makes the panels and features, hands each what it uses, and places them."""

from functools import cached_property

from PySide6.QtCore import QByteArray, QEvent, QMargins, Qt, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QFocusEvent, QIcon, QKeyEvent
from PySide6.QtWidgets import QAbstractButton, QComboBox, QMainWindow, QSlider, QSplitter, QWidget

from gridlab.gui.app.edit_menu import canvas_keys, edit_rows
from gridlab.gui.app.files import FileCommands
from gridlab.gui.app.menus import file_rows, help_rows, view_rows
from gridlab.gui.app.presentation import Presentation
from gridlab.gui.app.recovery import Autosave
from gridlab.gui.app.run_menu import episode_rows, hand_step_rows, moving_rows
from gridlab.gui.canvas.episode_player import EpisodePlayer
from gridlab.gui.dialogs.files import offered_file
from gridlab.gui.features.checking import checking_rows
from gridlab.gui.features.comparing.menu import CompareCommands
from gridlab.gui.features.export.menu import export_rows
from gridlab.gui.features.lessons.commands import LessonCommands
from gridlab.gui.model.settings import recall, remember
from gridlab.gui.model.workspace import Workspace
from gridlab.gui.panels.algorithm import AlgorithmPanel
from gridlab.gui.panels.canvas import CanvasPanel
from gridlab.gui.panels.inspector import Inspector
from gridlab.gui.panels.plots import PlotsPanel
from gridlab.gui.panels.policy_stats import PolicyStatsPanel
from gridlab.gui.panels.transport import TransportBar
from gridlab.gui.panels.world import WorldPanel
from gridlab.gui.widgets.basics import scrolling, stacked
from gridlab.gui.widgets.guard import guarded
from gridlab.gui.widgets.menus import Menu, make_menu
from gridlab.gui.widgets.theme import ICONS

_FRAME = QMargins(2, 32, 2, 4)
"""Room for the title bar, whose size is not known until the window shows."""
_OWN_KEYS = {
    QAbstractButton: (Qt.Key.Key_Space,),
    QComboBox: (Qt.Key.Key_Space,),
    QSlider: (Qt.Key.Key_Left, Qt.Key.Key_Right, Qt.Key.Key_Home, Qt.Key.Key_End),
}
"""Keys that go to a control that was reached with Tab, rather than to the run."""


@guarded
class Window(QMainWindow):
    closed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self.files = FileCommands(self, workspace.document)
        self.autosave = Autosave(workspace.document)
        self.world_panel = WorldPanel(workspace)
        self.canvas_panel = CanvasPanel(workspace)
        self.canvas = self.canvas_panel.canvas
        self.player = EpisodePlayer(workspace, self)
        self.algorithm, self.inspector = AlgorithmPanel(workspace), Inspector(workspace)
        self.policy_stats = PolicyStatsPanel(workspace, self.player)
        self.run_panel = scrolling(
            stacked(self.algorithm, self.inspector, self.policy_stats, stretch=self.inspector)
        )
        self.run_panel.setMinimumWidth(330)
        self.run_panel.installEventFilter(self.algorithm)
        self.transport, self.plots = TransportBar(workspace), PlotsPanel(workspace)
        self.comparing = CompareCommands(self, workspace, self.plots)
        self.lessons = LessonCommands(
            self,
            workspace,
            self.canvas_panel,
            self.plots,
            self.files.after_keeping_work,
            self.comparing.shows_gradients,
        )
        self.files.before_writing = self.lessons.ask_about_changes
        self.panels: dict[str, QWidget] = {
            "Paint and Rules": self.world_panel,
            "Algorithm and Inspector": self.run_panel,
            "Plots": self.plots,
        }
        self._across = _splitter(
            Qt.Orientation.Horizontal, self.world_panel, self.lessons.centre, self.run_panel
        )
        upper = stacked(self._across, self.transport, stretch=self._across)
        self._down = _splitter(Qt.Orientation.Vertical, upper, self.plots)
        self._across.setStretchFactor(1, 1)
        self._down.setStretchFactor(0, 3)
        self._down.setStretchFactor(1, 1)
        self.setCentralWidget(self._down)

        self.menus = self._make_menus()
        for menu in self.menus:
            self.menuBar().addMenu(make_menu(menu, self))
        self.addActions(make_menu(Menu("", canvas_keys(self.world_panel.paint, self.canvas)), self).actions())
        self.setWindowIcon(QIcon(str(ICONS / "gridlab.svg")))
        self.setAcceptDrops(True)
        for signal in (workspace.document.changed, workspace.document.status_changed):
            signal.connect(self._show_name)
        self._may_close = False
        self._show_name()
        self._recall_layout()
        self.canvas.setFocus()

    @cached_property
    def presentation(self) -> Presentation:
        return Presentation(self, self.workspace, self.lessons, self.canvas_panel)

    def _make_menus(self) -> list[Menu]:
        workspace, files, canvas = self.workspace, self.files, self.canvas
        run_rows = [
            *moving_rows(workspace.playback),
            None,
            *hand_step_rows(workspace.playback, workspace.view),
            None,
            Menu("Epis&odes", episode_rows(self, workspace, self.player)),
            Menu("&Compare", self.comparing.rows()),
            Menu("I&nspector", self.inspector.rows),
            None,
            *checking_rows(self, workspace, canvas.bring_into_view),
        ]
        exports = export_rows(self, workspace, canvas, self.plots)
        menus = [
            Menu("&File", file_rows(self, workspace.document, files, exports)),
            Menu("&Edit", edit_rows(self, workspace, files, self.world_panel.paint)),
            Menu("&View", view_rows(workspace.view, canvas, self.panels, self.reset_layout)),
            Menu("&Run", run_rows),
            Menu("&Lessons", self.lessons.rows(lambda: self.presentation.toggle())),
        ]
        menus.append(Menu("&Help", help_rows(self, menus)))
        return menus

    def reset_layout(self) -> None:
        for part in self.panels.values():
            part.show()
        left, right = (240, 348) if self.width() < 1600 else (260, 400)
        height = self.height()
        plots = max(170, round(0.42 * height) - 130) if height < 900 else round(0.27 * height)
        self._across.setSizes([left, self.width() - left - right - 2, right])
        self._down.setSizes([height - self.menuBar().sizeHint().height() - plots, plots])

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
            tabbed_to = self.testAttribute(Qt.WidgetAttribute.WA_KeyboardFocusChange)
            if own and tabbed_to and not event.modifiers():
                event.accept()
                return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.canvas.setFocus()

    def focusInEvent(self, event: QFocusEvent) -> None:
        self.canvas.setFocus()  # a focus proxy would cut the side panel out of Tab's round

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if offered_file(event.mimeData()) or event.mimeData().hasText():
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        self.files.take(event.mimeData())

    def closeEvent(self, event: QCloseEvent) -> None:
        self.canvas.setFocus()  # a number that is being typed counts
        self.workspace.document.settle()
        if self.workspace.document.modified and not self._may_close:
            event.ignore()
            self.files.after_keeping_work(self._close_anyway)
            return
        self._remember_layout()
        self.workspace.playback.close()
        self.autosave.close()
        self.closed.emit()

    def _close_anyway(self) -> None:
        self._may_close = True
        self.close()


def _splitter(orientation: Qt.Orientation, *parts: QWidget) -> QSplitter:
    splitter = QSplitter(orientation, handleWidth=1, childrenCollapsible=False)
    for part in parts:
        splitter.addWidget(part)
    return splitter
