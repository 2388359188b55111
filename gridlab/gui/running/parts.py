"""What the running side gives the window."""

from PySide6.QtWidgets import QMainWindow, QWidget

from gridlab.gui.actions import Row
from gridlab.gui.workspace import Workspace


class RunningParts:
    def __init__(self, workspace: Workspace, window: QMainWindow) -> None:
        self.side = QWidget()
        self.transport = QWidget()
        self.transport.setFixedHeight(44)
        self.plots = QWidget()
        self.actions: list[Row] = []
