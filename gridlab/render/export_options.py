"""What can be chosen about an export. The flags and the dialog both come from here. No Qt."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

from gridlab.errors import InputError
from gridlab.options import Option
from gridlab.render.grid.scene import TableForm, View
from gridlab.render.plots.catalogue import PLOTS

FIGURE_FORMATS = {
    ".png": "An image, which any program takes.",
    ".svg": "Vectors, for the web and for drawing programs.",
    ".pdf": "Vectors, for LaTeX and for print.",
}
"""The formats of a figure, each with its tooltip. `export/formats.py` writes them."""
FIGURE_SUFFIXES = tuple(FIGURE_FORMATS)
ANIMATION_SUFFIX = ".gif"
MOST_IN_STRIP = 16

UNITS = ("backup", "sweep", "phase", "step", "episode", "update")

STRIP = Option(
    "strip",
    "Moments",
    "text",
    None,
    "Lay these sweeps side by side with their policies, as in 0,1,2,3,10,end. For a learner, episodes.",
    unset="0, 1, 2, 3, 10, end",
)
UNIT = Option("unit", "Counted in", "choice", None, "What the strip's numbers count.", choices=UNITS)
TITLE = Option("title", "Title", "text", None, "The heading, if not the world's title. It may be empty.")
THEME = Option("theme", "Theme", "choice", "light", "The colours to draw in.", choices=("light", "dark"))
PICTURE_OPTIONS = (
    Option("plot", "Plot", "choice", None, "Draw a plot in place of the world.", choices=(*PLOTS,)),
    STRIP,
    UNIT,
    Option(
        "view",
        "View",
        "choice",
        "values",
        "What colours the cells. The layout makes a worksheet.",
        choices=get_args(View),
    ),
    Option(
        "form",
        "Drawn as",
        "choice",
        None,
        "How a table world is drawn, if it can be so.",
        choices=get_args(TableForm),
        unset="as suits it",
    ),
    Option("numbers", "Numbers", "switch", True, "Write each cell's number, where it fits."),
    Option("arrows", "Arrows", "switch", True, "Draw the policy."),
    Option(
        "greedy", "Greedy arrows", "switch", True, "While a policy is evaluated: greedy arrows, or its own."
    ),
    Option("rulers", "Rulers", "switch", True, "Number the rows and columns."),
    Option("legend", "Legend", "switch", True, "Say what the marks mean, or a worksheet's tiles and rules."),
    THEME,
    TITLE,
    Option("scale", "Resolution", "number", 2.0, "A PNG's pixels for each pixel of a screen.", 0.5, 8),
)
LESSON = Option("lesson", "Lesson", "switch", False, "Write the file's steps as a PDF, a page for each.")
TABLE = Option(
    "table",
    "Table",
    "choice",
    None,
    "Without it, a CSV holds the values and an .npz holds all.",
    choices=("values", "q", "policy", "trace"),
)
EXPERIMENT_OPTIONS = (
    replace(TITLE, help="The figure's heading, if not the measure's."),
    THEME,
    Option("y_range", "Range", "text", None, "The ends of the figure's y axis, as in -100..0."),
    Option(
        "rows",
        "Rows",
        "choice",
        None,
        "A CSV's rows: one for each point of the curves, or for each setting. Without it, as in the figure.",
        choices=("curves", "summary"),
    ),
)


def refuse_own_input(path: Path, world_file: Path | None, runs: Iterable[Mapping[str, Any]]) -> None:
    """Raise InputError if `path` leads to the world's file, or to a policy file in these runs' options."""
    target = Path(os.path.realpath(path))
    for what, source in [("world", world_file), *(("policy", run.get("policy")) for run in runs)]:
        try:
            same = source and target.samefile(str(source))
        except (OSError, ValueError):  # one of them is no file
            continue
        if same:
            raise InputError(f"can't write {path}: the {what} is read from that file. Choose another name")


def strip_counts(text: str) -> list[int | None]:
    """The moments of a strip, in the order given. None is the end of the run."""
    words = text.lower().replace(",", " ").split()
    if not 0 < len(words) <= MOST_IN_STRIP:
        raise InputError(f"a strip takes 1 to {MOST_IN_STRIP} moments, such as 0,1,2,3,10,end")
    count = Option("a strip's moment", "", "integer", 0, "", low=0)
    try:
        return [None if word in ("end", "inf", "∞") else count.parse(word) for word in words]
    except InputError as error:
        raise InputError(f"{error}; write it like 0,1,2,3,10,end") from None
