"""The menu rows. The rest loads when one is first used, so that the window shows sooner."""

from typing import TYPE_CHECKING, Any

from gridlab.gui.actions import Action, Row

if TYPE_CHECKING:
    from gridlab.gui.window import Window


def export_rows(window: "Window") -> list[Row]:
    kept: dict[str, Any] = {}

    def ask() -> None:
        from gridlab.gui.export.dialog import ExportDialog

        if window.workspace.playback.playing:
            window.workspace.playback.pause()
        ExportDialog(window, kept).open()

    def copy() -> None:
        from gridlab.gui.export.exporter import Exporter

        exporter = Exporter(window)
        exporter.copy(exporter.picture(exporter.shown()))

    return [
        Action("E&xport…", ask, "Ctrl+E", "A figure, a strip of sweeps, an animation or a table."),
        Action("Copy as &Picture", copy, "Ctrl+Shift+C", "The canvas, ready to paste into a slide."),
    ]
