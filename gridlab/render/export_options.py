"""What can be chosen about an export. The flags and the dialog both come from here. No Qt."""

from gridlab.errors import InputError
from gridlab.options import Option

FIGURE_SUFFIXES = (".png", ".svg", ".pdf")
ANIMATION_SUFFIX = ".gif"
PLOTS = ("trace", "delta", "error", "return", "objective", "episodes", "curve", "gradients")
MOST_IN_STRIP = 16

_VIEWS = ("values", "q", "error", "visits")
_UNITS = ("backup", "sweep", "phase", "step", "episode")

STRIP = Option(
    "strip",
    "Moments",
    "text",
    None,
    "Lay these sweeps side by side with their policies, as in 0,1,2,3,10,end. For a learner, episodes.",
    unset="0, 1, 2, 3, 10, end",
)
UNIT = Option("unit", "Counted in", "choice", None, "What the strip's numbers count.", choices=_UNITS)
THEME = Option("theme", "Theme", "choice", "light", "The colours to draw in.", choices=("light", "dark"))
TITLE = Option("title", "Title", "text", None, "The heading, if not the world's title. It may be empty.")
SCALE = Option("scale", "Resolution", "number", 2.0, "A PNG's pixels for each pixel of a screen.", 0.5, 8)
GREEDY = Option(
    "greedy", "Greedy arrows", "switch", True, "While a policy is evaluated: greedy arrows, or its own."
)
CANVAS_OPTIONS = (
    Option("view", "View", "choice", "values", "What colours the cells.", choices=_VIEWS),
    Option("numbers", "Numbers", "switch", True, "Write each cell's number, where it fits."),
    Option("arrows", "Arrows", "switch", True, "Draw the policy."),
    GREEDY,
    Option("rulers", "Rulers", "switch", True, "Number the rows and columns."),
)
PICTURE_OPTIONS = (
    Option("plot", "Plot", "choice", None, "Draw a plot in place of the world.", choices=PLOTS),
    STRIP,
    UNIT,
    *CANVAS_OPTIONS,
    THEME,
    TITLE,
    SCALE,
)
TABLE = Option(
    "table",
    "Table",
    "choice",
    None,
    "Without it, a CSV holds the values and an .npz holds all.",
    choices=("values", "q", "policy", "trace"),
)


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
