"""From a moment of a run and the user's choices to a picture. The app and the command line share this."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QRectF

from gridlab.errors import InputError
from gridlab.render.colours import DARK, LIGHT
from gridlab.render.drawing import with_history
from gridlab.render.export.animation import save_animation, still
from gridlab.render.export.figure import Figure
from gridlab.render.export.formats import save_figure
from gridlab.render.export.plot_figure import chart_figure, plot_figure
from gridlab.render.export.strip import strip_figure, strip_frames
from gridlab.render.export.world_figure import world_figure
from gridlab.render.export_options import ANIMATION_SUFFIX, strip_counts
from gridlab.render.grid.scene import Scene
from gridlab.render.pins import Pin
from gridlab.render.plots.chart import NO_ZOOM, Chart, Zoom
from gridlab.runs.frame import Frame

if TYPE_CHECKING:
    from gridlab.runs.run import Run

VIEW_OPTIONS = {
    "view": "view",
    "numbers": "show_numbers",
    "arrows": "show_arrows",
    "greedy": "greedy_arrows",
    "form": "table_form",
}
"""The options that the window's view also has, each with its name in a Scene and in the view state."""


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
    zooms: Mapping[str, Zoom] = field(default_factory=dict)
    """The ranges and scales of the window's plots."""
    window_room: QRectF | None = None

    def figure(self, progress: Callable[[float], None]) -> Figure:
        choices, scene = self.choices, replace(self.source, pointer=None, preview=None, **self._look())
        if (plot := choices["plot"]) in self.charts:
            return chart_figure(self.charts[plot], scene.colours, choices["title"])
        if plot:
            shown = scene.selected, self.zooms.get(plot, NO_ZOOM)
            return plot_figure(plot, self.frame, self.pins, scene.colours, choices["title"], progress, *shown)
        if choices["strip"] is None:
            if scene.view == "layout":
                scene = replace(scene, selected=None, highlighted=frozenset(), marked=frozenset(), agent=None)
            return world_figure(scene, self.window_room).headed(self._title())
        counts = strip_counts(choices["strip"])
        bare = self._bare_scene()
        moments = strip_frames(self._fresh_run(progress), counts, choices["unit"])
        return strip_figure(bare, moments, progress).headed(self._title())

    def still(self) -> Figure:
        """This moment as the animation would show it."""
        return still(with_history(self._bare_scene()), self._title())

    def save(self, path: Path, progress: Callable[[float], None]) -> None:
        """Write the animation or the figure, as the extension says."""
        if path.suffix.lower() == ANIMATION_SUFFIX:
            bare = self._bare_scene()
            save_animation(self._fresh_run(progress), bare, self._title(), path, progress)
        else:
            save_figure(self.figure(progress), path, self.choices["scale"], progress)

    def _look(self) -> dict[str, Any]:
        """The fields of a Scene that the choices decide."""
        look = {name: self.choices[option] for option, name in VIEW_OPTIONS.items()}
        colours = DARK if self.choices["theme"] == "dark" else LIGHT
        return look | {
            "colours": colours,
            "show_rulers": self.choices["rulers"],
            "show_legend": self.choices["legend"],
        }

    def _bare_scene(self) -> Scene:
        """The scene for other moments of the run: without the zoom, the selection and the marks."""
        if self.choices["view"] == "layout":
            raise InputError(
                "the layout stays the same during a run: choose another view for a strip or an animation"
            )
        return Scene(self.frame.world, self.frame, **self._look())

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
