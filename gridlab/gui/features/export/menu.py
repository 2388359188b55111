"""The export commands. The rest loads when one is first used, so that the window shows sooner."""

from functools import cache
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from gridlab.gui.canvas.canvas import Canvas
from gridlab.gui.model.workspace import Workspace
from gridlab.gui.panels.plots import PlotsPanel
from gridlab.gui.widgets.menus import Action, Row

if TYPE_CHECKING:
    from gridlab.gui.features.export.exporter import Exporter


def export_rows(parent: QWidget, workspace: Workspace, canvas: Canvas, plots: PlotsPanel) -> list[Row]:
    @cache
    def exporter() -> "Exporter":
        from gridlab.gui.features.export.exporter import Exporter

        return Exporter(parent, workspace, canvas, plots)

    def ask() -> None:
        from gridlab.gui.features.export.dialog import ExportDialog

        if workspace.playback.playing:
            workspace.playback.pause()
        ExportDialog(parent, exporter()).open()

    def copy() -> None:
        exporter().copy(exporter().picture(exporter().shown()))

    return [
        Action("E&xport…", ask, "Ctrl+E", "A figure, a strip of sweeps, an animation or a table."),
        Action("Copy as &Picture", copy, "Ctrl+Shift+C", "The canvas, ready to paste into a slide."),
    ]
