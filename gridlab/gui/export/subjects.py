"""The things that the dialog offers to export."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from gridlab.gui.export.plot_figure import plot_titles
from gridlab.render.export_options import ANIMATION_SUFFIX, FIGURE_SUFFIXES, STRIP
from gridlab.runs.frame import Frame

FORMATS = {
    ".png": "An image, which any program takes.",
    ".svg": "Vectors, for the web and for drawing programs.",
    ".pdf": "Vectors, for LaTeX and for print.",
    ".gif": "An animation that plays in slides and browsers.",
    ".csv": "For a spreadsheet.",
    ".npz": "For numpy.load.",
}
_LOOK = ("theme", "titled", "title", "scale")
_CELLS = ("view", "numbers", "arrows", "greedy")
_TABLES = {
    "values": ("Values", "The bare grid of values. Walls and cliffs are empty."),
    "q": ("Q-values", "A row for each cell, with the value of each action."),
    "policy": ("Policy", "A row for each cell, with the chance of each action."),
    "trace": ("Trace", "A row for each sweep, improvement or batch of episodes so far."),
}


class Subject(NamedTuple):
    key: str
    """It ends the file's name."""
    label: str
    suffixes: tuple[str, ...]
    options: tuple[str, ...]
    """The names of those that apply."""
    fixed: Mapping[str, Any] = {}
    """The choices that make it what it is, unless the user changes them."""
    words: str = ""
    """For what has no preview."""


def subjects_of(frame: Frame | None) -> dict[str, list[Subject]]:
    """Under their headings."""
    pictures = [Subject("", "Canvas", FIGURE_SUFFIXES, (*_CELLS, "rulers", *_LOOK))]
    if frame is None:
        return {"Pictures": pictures}
    plots = plot_titles(frame)
    if frame.spec.name == "optimum":  # it takes no steps
        plots = {"episodes": plots["episodes"]}
    else:
        label, options = f"Strip of {frame.spec.units[1]}s", ("strip", "unit", *_CELLS, *_LOOK)
        moments = STRIP.unset if frame.spec.units[1] == "sweep" else "0, 10, 100, 1000, end"
        pictures += [
            Subject("strip", label, FIGURE_SUFFIXES, options, {"strip": moments}),
            Subject("run", "Animation of the run", (ANIMATION_SUFFIX,), (*_CELLS, *_LOOK)),
        ]
    tables = [
        Subject(key, label, (".csv", ".npz"), (), {"table": key}, words)
        for key, (label, words) in _TABLES.items()
    ]
    everything = Subject(
        "tables", "All four", (".npz",), (), {"table": None}, "All four tables as numpy arrays."
    )
    return {
        "Pictures": pictures,
        "Plots": [Subject(key, title, FIGURE_SUFFIXES, _LOOK, {"plot": key}) for key, title in plots.items()],
        "Tables": [*tables, everything],
    }
