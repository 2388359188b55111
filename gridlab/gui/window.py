"""The main window, which only places things."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QMainWindow, QSplitter, QWidget

from gridlab.gui.actions import Menu, make_menu
from gridlab.gui.running.parts import RunningParts
from gridlab.gui.widgets.basics import stacked, styled
from gridlab.gui.workspace import Workspace


class Window(QMainWindow):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self.running = RunningParts(workspace, self)
        across = QSplitter(handleWidth=1)
        for part in (QWidget(), styled(QWidget(), "canvas"), self.running.side):
            across.addWidget(part)
        across.setSizes([232, 700, 348])
        down = QSplitter(Qt.Orientation.Vertical, handleWidth=1)
        down.addWidget(stacked(across, self.running.transport, stretch=across))
        down.addWidget(self.running.plots)
        down.setSizes([520, 175])
        self.setCentralWidget(down)
        self._menu = make_menu(Menu("&Run", self.running.actions))
        self.menuBar().addMenu(self._menu)
        self.resize(1280, 720)

    def closeEvent(self, event: QCloseEvent) -> None:
        self.workspace.playback.close()
