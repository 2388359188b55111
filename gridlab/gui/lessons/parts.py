"""What lessons give the window: its centre, and the Lessons menu."""

from typing import TYPE_CHECKING

from gridlab.gui.actions import Row

if TYPE_CHECKING:
    from gridlab.gui.window import Window


class Lessons:
    def __init__(self, window: "Window") -> None:
        self.centre = window.stage
        self.rows: list[Row] = []
