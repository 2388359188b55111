"""The three things that panels watch. Panels never watch each other."""

from pathlib import Path

from gridlab.gui.document import Document
from gridlab.gui.playback import Playback
from gridlab.gui.view_state import ViewState
from gridlab.worlds.base import BaseWorld


class Workspace:
    def __init__(self, world: BaseWorld, path: Path | None = None) -> None:
        self.document = Document(world, path)
        self.view = ViewState()
        self._shape = world.shape
        self.document.opened.connect(self._start_afresh)
        self.document.changed.connect(self._follow_shape)
        self.playback = Playback(self.document)

    def _start_afresh(self) -> None:
        self._shape = self.document.world.shape
        self.view.forget_places()
        self.view.tool, self.view.tile, self.view.notice = "inspect", "#", ""

    def _follow_shape(self) -> None:
        if self._shape != self.document.world.shape:
            self._shape = self.document.world.shape
            self.view.forget_places()
