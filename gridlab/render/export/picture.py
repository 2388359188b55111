"""From a moment of a run and the user's choices to a picture. The app and the command line share this."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QRectF

from gridlab.errors import InputError
from gridlab.render.colours import DARK, LIGHT
from gridlab.render.export.animation import save_animation, still
from gridlab.render.export.figure import Figure
from gridlab.render.export.formats import save_figure
from gridlab.render.export.plot_figure import chart_figure, plot_figure
from gridlab.render.export.strip import strip_figure, strip_frames
from gridlab.render.export.world_figure import world_figure
from gridlab.render.export_options import ANIMATION_SUFFIX, strip_counts
from gridlab.render.grid.scene import Scene
from gridlab.render.pins import Pin
from gridlab.render.plots.chart import Chart
from gridlab.runs.frame import Frame

if TYPE_CHECKING:
    from gridlab.runs.run import Run


@dataclass(frozen=True)
class Picture:
    """A scene and the choices for exporting it. Drawing one can take long, so the window does it in a job."""

    source: Scene
    choices: Mapping[str, Any]
    """A value for each of PICTURE_OPTIONS."""
    name: str
    """The heading, unless another is chosen."""
    run: "Run | None" = None
    """The scene's run at its start, if it is there to be used. Otherwise it is replayed where needed."""
    pins: Sequence[Pin] = ()
    charts: Mapping[str, Chart] = field(default_factory=dict)
    """Plots that the window has worked out already."""
    window_room: QRectF | None = None

    def figure(self, progress: Callable[[float], None]) -> Figure:
        choices, scene = self.choices, self._scene()
        if (plot := choices["plot"]) in self.charts:
            return chart_figure(self.charts[plot], scene.colours, choices["title"])
        if plot:
            return plot_figure(plot, self.frame, self.pins, scene.colours, choices["title"], progress)
        if choices["strip"] is None:
            return world_figure(scene, self.window_room).headed(self._title())
        counts = strip_counts(choices["strip"])
        moments = strip_frames(self._fresh_run(progress), counts, choices["unit"])
        return strip_figure(self._bare_scene(), moments, progress).headed(self._title())

    def still(self) -> Figure:
        """This moment as the animation would show it."""
        return still(self._bare_scene(), self._title())

    def save(self, path: Path, progress: Callable[[float], None]) -> None:
        """Write the animation or the figure, as the extension says."""
        if path.suffix.lower() == ANIMATION_SUFFIX:
            save_animation(self._fresh_run(progress), self._bare_scene(), self._title(), path, progress)
        else:
            save_figure(self.figure(progress), path, self.choices["scale"], progress)

    def _scene(self) -> Scene:
        choices = self.choices
        return replace(
            self.source,
            colours=DARK if choices["theme"] == "dark" else LIGHT,
            view=choices["view"],
            show_numbers=choices["numbers"],
            show_arrows=choices["arrows"],
            greedy_arrows=choices["greedy"],
            show_rulers=choices["rulers"],
            pointer=None,
            preview=None,
        )

    def _bare_scene(self) -> Scene:
        """The scene for other moments of the run: without the zoom, the selection and the marks."""
        scene = self._scene()
        kept = "frame", "colours", "view", "greedy_arrows", "show_numbers", "show_arrows", "show_rulers"
        return Scene(self.frame.world, **{name: getattr(scene, name) for name in kept})

    def _title(self) -> str:
        return self.name if self.choices["title"] is None else str(self.choices["title"])

    @property
    def frame(self) -> Frame:
        if self.source.frame is None:
            raise InputError("there is no run to export")
        return self.source.frame

    def _fresh_run(self, progress: Callable[[float], None]) -> "Run":
        from gridlab.runs.run import Run

        return self.run or Run.replay(self.frame, progress)
