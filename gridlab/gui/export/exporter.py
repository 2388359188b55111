"""Exporting from the window. All the work is done in jobs, on a snapshot."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication

from gridlab.errors import InputError
from gridlab.gui.canvas.pens import image_of
from gridlab.gui.dialogs.base import Message, sentence
from gridlab.gui.export.pictures import Picture
from gridlab.gui.running.tasks import Job, Progress
from gridlab.options import defaults
from gridlab.render.export_options import PICTURE_OPTIONS

if TYPE_CHECKING:
    from gridlab.gui.window import Window

Result = TypeVar("Result")


class Exporter:
    def __init__(self, window: "Window") -> None:
        self.window = window
        self._view, self._playback = window.workspace.view, window.workspace.playback

    def shown(self) -> dict[str, Any]:
        """The choices that give what the canvas shows."""
        view = self._view
        return {
            "view": view.view,
            "numbers": view.show_numbers,
            "arrows": view.show_arrows,
            "greedy": view.greedy_arrows,
        }

    def picture(self, choices: Mapping[str, Any]) -> Picture:
        canvas, running = self.window.stage.canvas, self.window.running
        studies = ("episodes", "curve")  # these have settings that only the window knows
        return Picture(
            canvas.current_scene(),
            {**defaults(PICTURE_OPTIONS), **choices},
            self.window.workspace.document.name,
            pins=tuple(running.studies.pins),
            charts={pane.key: pane.chart for pane in running.plots.panes if pane.key in studies},
            window_room=canvas.room,
        )

    def copy(self, picture: Picture) -> None:
        def draw(progress: Progress) -> QImage:
            pixels = picture.figure(progress).pixels(picture.choices["scale"])
            return image_of(pixels, opaque=True).copy()

        def deliver(image: QImage) -> None:
            QApplication.clipboard().setImage(image)
            self._view.mention("Copied the picture.")

        self.start(draw, deliver, self._refuse, "Copying")

    def save_picture(self, picture: Picture, path: Path) -> None:
        self._save(lambda progress: picture.save(path, progress), path)

    def save_table(self, picture: Picture, table: str | None, path: Path) -> None:
        def write(progress: Progress) -> None:
            from gridlab.coursework.tables import save_table

            save_table(picture.frame, path, table, progress)

        self._save(write, path)

    def start(
        self,
        work: Callable[[Progress], Result],
        done: Callable[[Result], object],
        refused: Callable[[InputError], object],
        words: str = "",
    ) -> Job:
        def attempt(progress: Progress) -> Result | InputError:
            try:
                return work(progress)
            except InputError as error:
                return error

        return self._playback.start_job(
            attempt, lambda result: refused(result) if isinstance(result, InputError) else done(result), words
        )

    def _save(self, write: Callable[[Progress], None], path: Path) -> None:
        def announce(_: None) -> None:
            self._view.mention(f"Exported {path.name}.")

        self.start(write, announce, self._refuse, f"Exporting {path.name}")

    def _refuse(self, error: InputError) -> None:
        Message(self.window, "Nothing was exported.", sentence(error)).open()
