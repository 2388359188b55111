"""The pictures, plots and tables that the export dialog offers."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from gridlab.render.export_options import ANIMATION_SUFFIX, FIGURE_FORMATS, FIGURE_SUFFIXES, STRIP
from gridlab.render.plots.catalogue import PLOTS, plots_of
from gridlab.runs.frame import Frame

_TABLE_FORMATS = {".csv": "For a spreadsheet.", ".npz": "For numpy.load."}
FORMATS = FIGURE_FORMATS | _TABLE_FORMATS | {".gif": "An animation that plays in slides and browsers."}
_LOOK = ("theme", "titled", "title", "scale")
_CELLS = ("view", "form", "numbers", "arrows", "greedy")
_TABLES = {
    "values": ("Values", "The bare values, as a grid or by each state's name. Walls and cliffs are empty."),
    "q": ("Q-values", "A row for each state, with the value of each action."),
    "policy": ("Policy", "A row for each state, with the chance of each action."),
    "trace": ("Trace", "A row for each sweep, improvement or batch of episodes so far."),
}


class ExportSubject(NamedTuple):
    key: str
    """The end of the file's name."""
    label: str
    suffixes: tuple[str, ...]
    options: tuple[str, ...]
    """The names of the options that apply."""
    fixed: Mapping[str, Any] = {}
    """The choices that make it what it is, unless the user changes them."""
    words: str = ""
    """A description, for what has no preview."""


def subjects_of(frame: Frame | None) -> dict[str, list[ExportSubject]]:
    """What can be exported of a frame, by heading."""
    around = ("rulers", "legend", *_LOOK)
    pictures = [
        ExportSubject("", "Canvas", FIGURE_SUFFIXES, (*_CELLS, *around)),
        ExportSubject(
            "worksheet", "Worksheet", FIGURE_SUFFIXES, ("form", "arrows", *around), {"view": "layout"}
        ),
    ]
    if frame is None:
        return {"Pictures": pictures}
    plots = [key for key in plots_of(frame.spec) if frame.spec.takes_steps or not PLOTS[key].needs_steps]
    if frame.spec.takes_steps:
        label, options = f"Strip of {frame.spec.units[1]}s", ("strip", "unit", *_CELLS, *_LOOK)
        moments = "0, 10, 100, 1000, end" if frame.spec.learns else STRIP.unset
        pictures += [
            ExportSubject("strip", label, FIGURE_SUFFIXES, options, {"strip": moments}),
            ExportSubject("run", "Animation of the run", (ANIMATION_SUFFIX,), (*_CELLS, *around)),
        ]
    tables = [
        ExportSubject(key, label, (*_TABLE_FORMATS,), (), {"table": key}, words)
        for key, (label, words) in _TABLES.items()
    ]
    everything = ExportSubject(
        "tables", "All four", (".npz",), (), {"table": None}, "All four tables as numpy arrays."
    )
    return {
        "Pictures": pictures,
        "Plots": [
            ExportSubject(key, PLOTS[key].title, FIGURE_SUFFIXES, _LOOK, {"plot": key}) for key in plots
        ],
        "Tables": [*tables, everything],
    }
