"""What a plot shows, as data. No Qt: `drawing.py` draws it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from gridlab.mdp import Bools, Floats, States
from gridlab.render.colours import Colours

Ink = str | int
"""A role of Colours, or an index into its series."""
OFF_SCALE = -1e300
"""Stands for −∞, so that a curve leaves the plot there and is not joined across."""


class Curve(NamedTuple):
    x: Floats
    y: Floats
    ink: Ink
    width: float = 2.0
    dashed: bool = False
    joined: Bools | None = None
    """[point]: whether a line leads from it to the next. Without this, x never falls, and all are joined."""
    read: Callable[[int], str] | None = None
    """The read-out of a point, by its index, where x and y alone don't give it."""
    marked: bool = False
    """Whether each point gets a dot."""
    sources: States | None = None
    """[point, …]: where each came from, for a click on it."""


class ShadedBand(NamedTuple):
    x: Floats
    low: Floats
    high: Floats
    ink: Ink
    opacity: float = 0.18


class Annotation(NamedTuple):
    """Words at a point. One that would cover an earlier one is left out."""

    x: float
    y: float
    text: str
    ink: Ink = "muted"
    align: float = 0.5
    """0 puts its left end at the point, and 1 its right end."""
    shift: complex = 0j
    """An offset in pixels, right and down."""
    subscript: str = ""
    brief: str = ""
    """Shorter text, for a plot that is too narrow."""


class LegendEntry(NamedTuple):
    text: str
    ink: Ink
    dashed: bool = False


class Level(NamedTuple):
    """A dashed line across the plot, such as the true value."""

    y: float
    text: str
    text_above: bool = True


class AxisChoice(NamedTuple):
    """What the user has chosen for an axis. None leaves it to the chart."""

    limits: tuple[float, float] | None = None
    log: bool | None = None


Zoom = tuple[AxisChoice, AxisChoice]
"""For x and for y."""
NO_ZOOM: Zoom = AxisChoice(), AxisChoice()


@dataclass
class Chart:
    title: str = ""
    x_label: str = ""
    """A chart without this label has no axes."""
    log: bool = False
    log_x: bool = False
    x_left: float = 0.0
    x_range: float | None = None
    """The right end of the x axis."""
    x_ticks: list[tuple[float, str]] | None = None
    """Values of x and their labels, in place of round ones."""
    y_range: tuple[float, float] | None = None
    y_ticks: list[tuple[float, str]] | None = None
    zoom: Zoom = NO_ZOOM
    caption: str = ""
    """A line below the title."""
    curves: list[Curve] = field(default_factory=list)
    bands: list[ShadedBand] = field(default_factory=list)
    levels: list[Level] = field(default_factory=list)
    notes: list[Annotation] = field(default_factory=list)
    legend: list[LegendEntry] = field(default_factory=list)
    dot: tuple[float, float] | None = None
    """The point where the run is."""
    message: str = ""
    """Text for the middle, when there is nothing to plot yet."""
    picture: Callable[[Any, Any, Colours], None] | None = None
    """Paints what stands in place of curves, given a QPainter and a QRectF."""
    seeks: tuple[Floats, Floats] | None = None
    """Values of x, and the positions that a click on them goes to."""

    @property
    def is_zoomed(self) -> bool:
        return any(choice.limits for choice in self.zoom)

    def mark_place(self, position: int, positions: Floats, x: Floats, y: Floats) -> None:
        """Put the dot on a curve whose points stand for these positions, and let clicks go to them."""
        self.seeks = x, positions
        self.dot = float(np.interp(position, positions, x)), float(np.interp(position, positions, y))
