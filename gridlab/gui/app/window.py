"""The main window. It makes the panels and features, hands each what it uses, and places them."""

from functools import cached_property
from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QEvent, QMargins, Qt, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QFocusEvent, QIcon, QKeyEvent
from PySide6.QtWidgets import QAbstractButton, QComboBox, QMainWindow, QSlider, QWidget

from gridlab.gui.app.arrangement import Arrangement
from gridlab.gui.app.edit_menu import canvas_keys, edit_rows
from gridlab.gui.app.files import FileCommands
from gridlab.gui.app.menus import file_rows, help_rows, view_rows
from gridlab.gui.app.recovery import Autosave
from gridlab.gui.app.run_menu import episode_rows, hand_step_rows, moving_rows
from gridlab.gui.canvas.episode_player import EpisodePlayer
from gridlab.gui.dialogs.files import offered_file
from gridlab.gui.features.checking import checking_rows
from gridlab.gui.features.comparing.menu import CompareCommands
from gridlab.gui.features.export.menu import export_rows
from gridlab.gui.features.lessons.commands import LessonCommands
from gridlab.gui.features.programs.commands import ProgramCommands
from gridlab.gui.model.settings import recall, remember
from gridlab.gui.model.workspace import Workspace
from gridlab.gui.panels.algorithm import AlgorithmPanel
from gridlab.gui.panels.canvas import CanvasPanel
from gridlab.gui.panels.inspector import Inspector
from gridlab.gui.panels.paint import PaintPanel
from gridlab.gui.panels.plots import PlotsPanel
from gridlab.gui.panels.policy_stats import PolicyStatsPanel
from gridlab.gui.panels.side import SidePanel
from gridlab.gui.panels.transport import TransportBar
from gridlab.gui.widgets.basics import hbox, rule, scrolling, stacked
from gridlab.gui.widgets.guard import guarded
from gridlab.gui.widgets.menus import Menu, make_menu
from gridlab.gui.widgets.slot import PanelSlot
from gridlab.gui.widgets.theme import ICONS
from gridlab.worlds.world import World

if TYPE_CHECKING:
    from gridlab.gui.app.presentation import Presentation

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
        self.paint, self.plots = PaintPanel(workspace), PlotsPanel(workspace)
        self.canvas_panel = CanvasPanel(workspace, self.plots)
        self.canvas = self.canvas_panel.canvas
        self.player = EpisodePlayer(workspace, self)
        self.canvas.action_clicked.connect(self.player.take)
        self.algorithm, self.inspector = AlgorithmPanel(workspace), Inspector(workspace)
        self.policy_stats = PolicyStatsPanel(workspace, self.player)
        self.run_panel = scrolling(
            stacked(self.algorithm, self.inspector, self.policy_stats, stretch=self.inspector)
        )
        self.side, self.transport = SidePanel(workspace, self.run_panel), TransportBar(workspace)
        self.comparing = CompareCommands(self, workspace, self.plots, self.files.after_keeping_work)
        self.lessons = LessonCommands(
            self,
            workspace,
            self.canvas_panel,
            self.plots,
            self.files.after_keeping_work,
            self.comparing.shows_gradients,
        )
        self.programs = ProgramCommands(self, workspace, self.inspector, self.canvas.bring_into_view)
        self.files.watch = self.programs.watch
        self.files.before_writing = self.lessons.ask_about_changes
        self.files.would_lose_more = self.lessons.model.has_unkept_trials
        hbox(self.paint, rule(upright=True), on=(tools := QWidget()), spacing=0)
        self._tools = PanelSlot(tools)
        self.panels: dict[str, QWidget] = {
            "Tools": tools,
            "Algorithm and Inspector": self.run_panel,
            "Plots": self.plots,
        }
        middle = stacked(self.lessons.centre, self.transport, stretch=self.lessons.centre)
        self.arrangement = Arrangement(self._tools, middle, self.canvas_panel.area, self.side)
        self.setCentralWidget(self.arrangement)
        self.setMinimumSize(640, 480)

        self.menus = self._make_menus()
        for menu in self.menus:
            self.menuBar().addMenu(make_menu(menu, self))
        self.addActions(make_menu(Menu("", canvas_keys(self.paint, self.canvas)), self).actions())
        self.setWindowIcon(QIcon(str(ICONS / "gridlab.svg")))
        self.setAcceptDrops(True)
        for signal in (workspace.document.changed, workspace.document.status_changed):
            signal.connect(self._show_name)
        workspace.document.opened.connect(self._offer_tools)
        self._may_close = False
        self._offer_tools()
        self._show_name()
        self._recall_layout()
        self.canvas.setFocus()

    @cached_property
    def presentation(self) -> "Presentation":
        from gridlab.gui.app.presentation import Presentation

        return Presentation(self, self.workspace, self.lessons, self.canvas_panel)

    def _make_menus(self) -> list[Menu]:
        workspace, files, canvas = self.workspace, self.files, self.canvas
        run_rows = [
            *moving_rows(workspace),
            None,
            *hand_step_rows(workspace.playback, workspace.view),
            None,
            Menu("Epis&odes", episode_rows(self, workspace, self.player)),
            Menu("&Compare", self.comparing.rows()),
            Menu("I&nspector", self.inspector.rows),
            None,
            Menu("&Your Own Code", self.programs.rows()),
            *checking_rows(self, workspace, canvas.bring_into_view),
        ]
        exports = [*export_rows(self, workspace, canvas, self.plots), self.lessons.export_row]
        menus = [
            Menu("&File", file_rows(self, workspace, files, self.programs.starter_rows(), exports)),
            Menu("&Edit", edit_rows(self, workspace, files, self.paint, canvas)),
            Menu("&View", view_rows(workspace.view, canvas, self.panels, self.reset_panels)),
            Menu("&Run", run_rows),
            Menu("&Lessons", self.lessons.rows(lambda: self.presentation.toggle())),
        ]
        menus.append(Menu("&Help", help_rows(self, menus)))
        return menus

    def reset_panels(self) -> None:
        for part in self.panels.values():
            part.show()
        self.arrangement.reset()

    def _offer_tools(self) -> None:
        self._tools.set_useful(isinstance(self.workspace.document.world, World))

    def _recall_layout(self) -> None:
        if not self.restoreGeometry(recall("geometry", QByteArray())):
            room = self.screen().availableGeometry().size().shrunkBy(_FRAME)
            self.resize(min(room.width(), max(1440, room.width() * 4 // 5)), min(room.height(), 900))
        for name in recall("hidden", "").split("\n"):
            if name in self.panels:
                self.panels[name].hide()

    def _remember_layout(self) -> None:
        remember("geometry", self.saveGeometry())
        self.arrangement.remember()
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
        if self.files.has_unsaved_work() and not self._may_close:
            event.ignore()
            self.files.after_keeping_work(self._close_anyway)
            return
        self._remember_layout()
        remember("last_file", str(self.workspace.document.path or ""))
        self.workspace.playback.close()
        self.autosave.close()
        self.closed.emit()

    def _close_anyway(self) -> None:
        self._may_close = True
        self.close()
