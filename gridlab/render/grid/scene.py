"""A picture of a world, as data. No Qt."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from gridlab.mdp import DIRECTIONS, Bools, Cell
from gridlab.render.colours import LIGHT, Colours
from gridlab.render.pins import Pin
from gridlab.runs.frame import Frame
from gridlab.worlds.base import BaseWorld

View = Literal["layout", "values", "q", "error", "visits"]


class AgentMark(NamedTuple):
    """The agent of an episode that is being watched or driven."""

    state: int
    trail: tuple[int, ...] = ()
    """The states that it has been in, oldest first."""
    intended: int | None = None
    """If the last move slipped, the direction that was meant, as an index into DIRECTIONS."""


class RunBeside(NamedTuple):
    """Another run's frame, shown to the right of the current one on the same colour scale."""

    frame: Frame
    label: str


class Camera(NamedTuple):
    """A zoomed view: the size of a cell in pixels, and the point in the middle, in cells."""

    size: float
    row: float
    column: float


class PaintPreview(NamedTuple):
    """The cells that a click would paint, and the tile or arrow."""

    region: Bools
    paint: str


@dataclass(frozen=True, eq=False)
class Scene:
    world: BaseWorld
    """The world whose tiles are drawn. It may be a moment newer than the frame's."""
    frame: Frame | None = None
    colours: Colours = LIGHT
    view: View = "values"
    greedy_arrows: bool = True
    painted_arrows: bool = False
    """Whether to draw the world's painted policy in place of the frame's."""
    show_numbers: bool = True
    show_arrows: bool = True
    show_rulers: bool = True
    show_bar: bool = True
    show_legend: bool = True
    legend_lines: int = 1
    """The lines that are kept free for the legend. It also uses any room that the grid leaves."""
    selected: Cell | None = None
    highlighted: frozenset[int] = frozenset()
    marked: frozenset[int] = frozenset()
    agent: AgentMark | None = None
    beside: RunBeside | None = None
    pins: tuple[Pin, ...] = ()
    """The runs whose greedy routes are drawn too."""
    value_range: tuple[float, float] | None = None
    """The ends of the colour scale, where several pictures share one."""
    camera: Camera | None = None
    """None fits the whole world."""
    pointer: Cell | None = None
    preview: PaintPreview | None = None
    type_scale: float = 1.0
    """A factor on rulers, captions and the largest cell and number. Drawing code calls it `px`: 12 * px."""
    vector: bool = False
    """Whether to draw shapes and text only, for SVG and PDF."""


def action_kind(world: BaseWorld) -> Literal["moves", "amounts", "names"]:
    """How actions are drawn: moves as arrows, amounts as a signed map, names as a list in each cell."""
    if set(world.actions) <= set(DIRECTIONS):
        return "moves"
    return "amounts" if all(action.lstrip("-").isdigit() for action in world.actions) else "names"
