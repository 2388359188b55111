"""The Qt application."""

import sys
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QEvent
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication

from gridlab.gui.widgets.guard import guarded


@guarded
class Application(QApplication):
    open_file: Callable[[Path], None] | None = None
    """Takes a file that macOS sends, when it is double-clicked or dropped on the Dock."""

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent) and event.file() and self.open_file:
            if event.file() not in sys.orig_argv:  # macOS also sends the words of the command line
                self.open_file(Path(event.file()))
            return True
        return super().event(event)
