"""All that decides a picture of a world. The window, exports and presentations each make one."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from gridlab.gui.colours import LIGHT, Colours
from gridlab.gui.view_state import Agent, Beside, View
from gridlab.mdp import DIRECTIONS, Bools, Cell
from gridlab.runs.frame import Frame
from gridlab.worlds.base import BaseWorld


class Camera(NamedTuple):
    """A closer look: the size of a cell in pixels, and the point in the middle, in cells."""

    size: float
    row: float
    column: float


class Ghost(NamedTuple):
    """What a click would paint."""

    region: Bools
    paint: str


@dataclass(frozen=True, eq=False)
class Scene:
    world: BaseWorld
    """Gives the tiles. It may be a moment newer than the frame's."""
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
    selected: Cell | None = None
    highlighted: frozenset[int] = frozenset()
    marked: frozenset[int] = frozenset()
    agent: Agent | None = None
    beside: Beside | None = None
    value_range: tuple[float, float] | None = None
    """The ends of the colour scale, where several pictures share one."""
    camera: Camera | None = None
    """None fits the whole world."""
    pointer: Cell | None = None
    ghost: Ghost | None = None
    type_scale: float = 1.0
    """Enlarges rulers, captions and the largest size of a cell and its number."""
    vector: bool = False
    """Whether to draw shapes and text only, for SVG and PDF."""


def action_kind(world: BaseWorld) -> Literal["moves", "amounts", "names"]:
    """Moves are drawn as arrows, amounts as a signed map, and other actions as a list in each cell."""
    if set(world.actions) <= set(DIRECTIONS):
        return "moves"
    return "amounts" if all(action.lstrip("-").isdigit() for action in world.actions) else "names"
