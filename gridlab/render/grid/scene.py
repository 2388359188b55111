"""A picture of a world, as data. No Qt."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from gridlab.mdp import DIRECTIONS, Bools, Cell
from gridlab.render.colours import LIGHT, Colours
from gridlab.render.pins import Pin
from gridlab.runs.earlier_values import EarlierValues
from gridlab.runs.frame import Frame
from gridlab.worlds.base import BaseWorld
from gridlab.worlds.table import TableWorld

View = Literal["layout", "values", "q", "error", "visits"]
TableForm = Literal["diagram", "charts", "list"]


class AgentMark(NamedTuple):
    """The agent of an episode that is being watched or driven."""

    state: int
    trail: tuple[int, ...] = ()
    """The states that it has been in, oldest first."""
    intended: int | None = None
    """If the last move slipped, the direction that was meant, as an index into DIRECTIONS."""
    step: tuple[int, int] | None = None
    """The state that it has just left, and the action that it took there."""


class RunBeside(NamedTuple):
    """Another run's frame, shown to the right of the current one on the same colour scale."""

    frame: Frame
    label: str


class Camera(NamedTuple):
    """A zoomed view: the size of a cell in pixels, and the point in the middle, in cells."""

    size: float
    row: float
    column: float


class ListOrder(NamedTuple):
    """The title of the column that a list of states is sorted by, and the first row in view."""

    by: str = ""
    descending: bool = False
    top: int = 0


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
    table_form: TableForm | None = None
    """How a table world is drawn. None leaves it to the world."""
    listed: ListOrder = field(default_factory=ListOrder)
    history: EarlierValues | None = None
    """The run's earlier values, for the charts of numbered states."""
    fitted_places: tuple[complex, ...] | None = None
    """While a diagram's state is dragged, the places from before, to which the view stays fitted."""
    agent_along: float = 1.0
    """How far a diagram's agent has come along its last step, from 0 to 1."""


def action_kind(world: BaseWorld) -> Literal["moves", "amounts", "names"]:
    """How actions are drawn: moves as arrows, amounts as a signed map, and a table's by their names."""
    if isinstance(world, TableWorld):
        return "names"
    return "moves" if set(world.actions) <= set(DIRECTIONS) else "amounts"


def is_comparable(world: BaseWorld, other: BaseWorld) -> bool:
    """Whether one world's numbers can be drawn on the other."""
    if isinstance(world, TableWorld) and isinstance(other, TableWorld):
        return (world.states, world.actions) == (other.states, other.actions)
    return world.shape == other.shape and action_kind(world) == action_kind(other)
