"""Exporting from the window. All the work is done in jobs, on a snapshot."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QWidget

from gridlab.gui.canvas.canvas import Canvas
from gridlab.gui.dialogs.base import MessageDialog
from gridlab.gui.model.jobs import OnProgress
from gridlab.gui.model.workspace import Workspace
from gridlab.gui.panels.plots import PlotsPanel
from gridlab.options import defaults
from gridlab.render.export.picture import VIEW_OPTIONS, Picture
from gridlab.render.export_options import PICTURE_OPTIONS, refuse_own_input
from gridlab.render.wording import sentence


class Exporter:
    def __init__(self, parent: QWidget, workspace: Workspace, canvas: Canvas, plots: PlotsPanel) -> None:
        self._parent, self.workspace, self._canvas, self._plots = parent, workspace, canvas, plots
        self._view, self._playback = workspace.view, workspace.playback
        self.kept: dict[str, Any] = {}
        """The dialog's choices, from one opening to the next."""

    def shown(self) -> dict[str, Any]:
        """The choices that give what the canvas shows."""
        return {option: getattr(self._view, name) for option, name in VIEW_OPTIONS.items()}

    def picture(self, choices: Mapping[str, Any]) -> Picture:
        return Picture(
            self._canvas.current_scene(),
            {**defaults(PICTURE_OPTIONS), **choices},
            self.workspace.document.name,
            pins=self.workspace.comparisons.plotted,
            charts=self._plots.slow_charts(),
            zooms=self._plots.zooms(),
            window_room=self._canvas.room,
        )

    def copy(self, picture: Picture) -> None:
        def draw(progress: OnProgress) -> QImage:
            return picture.figure(progress).image(picture.choices["scale"])

        def deliver(image: QImage) -> None:
            QApplication.clipboard().setImage(image)
            self._view.mention("Copied the picture.")

        self._playback.start_job(draw, deliver, "Copying", self._refuse)

    def save(self, picture: Picture, path: Path) -> None:
        """Write the picture, or a table if its choices name one."""
        document, pins = self.workspace.document, self.workspace.comparisons.pins
        world_file = document.path
        worlds = document.world, document.home.world, *(pin.frame.world for pin in pins)

        def write(progress: OnProgress) -> str:
            refuse_own_input(path, world_file, [world.run for world in worlds])
            if "table" in picture.choices:
                from gridlab.coursework.tables import save_table  # loads numba

                save_table(picture.frame, path, picture.choices["table"], progress)
            else:
                picture.save(path, progress)
            return f"Exported {path.name}."

        self._playback.start_job(write, self._view.mention, f"Exporting {path.name}", self._refuse)

    def _refuse(self, why: str) -> None:
        MessageDialog(self._parent, "Nothing was exported.", sentence(why)).open()
