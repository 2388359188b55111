"""Starting the app."""

from pathlib import Path

from PySide6.QtWidgets import QApplication

from gridlab.gui.settings import recall
from gridlab.gui.theme import THEME
from gridlab.gui.window import Window
from gridlab.gui.workspace import Workspace
from gridlab.worlds.base import BaseWorld
from gridlab.worlds.loading import load


def open_window(world: BaseWorld | None = None, path: Path | None = None) -> Window:
    THEME.set_mode(recall("theme", "system"))
    window = Window(Workspace(world or load("frozenlake-4x4"), path))
    window.show()
    return window


def main(world: BaseWorld | None = None, path: Path | None = None) -> int:
    """Show a world, which came from `path` if that is given, until the window is closed."""
    application = QApplication.instance() or QApplication(["gridlab"])
    window = open_window(world, path)
    status = application.exec()
    window.close()
    return status
