"""The settings of the tile in hand, which stand beside the canvas in the Layout view."""

from PySide6.QtWidgets import QWidget

from gridlab.gui.model.workspace import Workspace


class TileSettingsPanel(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
