"""Runs the document's world, and holds the latest frame."""

from PySide6.QtCore import QObject, Signal

from gridlab.gui.document import Document
from gridlab.runs.frame import Frame


class Playback(QObject):
    frame_changed = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document
        self.frame: Frame | None = None

    def close(self) -> None:
        """Stop all work."""
