"""The view state: the selection, the tool in hand, and all else that is neither world nor run."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import QObject, QTimer, Signal

from gridlab.mdp import Cell
from gridlab.render.grid.scene import AgentMark, RunBeside, TableForm, View
from gridlab.worlds.regions import Region

PANE_FIELDS = ("view", "beside", "show_arrows", "table_form")
"""The fields of the view state that decide how many pictures there are, and their shape."""


class Offer(NamedTuple):
    """A link that stands at the end of one notice."""

    notice: str
    label: str
    accept: Callable[[], None]


class ViewState(QObject):
    """Assigning a new value to an attribute sends `changed` with its name."""

    changed = Signal(str)

    selected: Cell | None = None
    region: Region | None = None
    """The cells that the Select tool has marked."""
    view: View = "values"
    table_form: TableForm | None = None
    greedy_arrows: bool = True
    """While a fixed policy is evaluated: the greedy arrows of the values, or else the policy's own."""
    show_numbers: bool = True
    show_arrows: bool = True
    show_settings: bool = False
    """Whether the tile's and the world's settings take the inspector's place, as in the Layout view."""
    tool: str = "inspect"
    tile: str = "#"
    """The symbol of the tile to paint with, or the name of a direction to paint the policy's arrows."""
    targeting: str | None = None
    """The symbol of the portal or cliff whose target the next click sets."""
    highlighted: frozenset[int] = frozenset()
    """States to outline, such as the successors of the selected cell."""
    marked: frozenset[int] = frozenset()
    """States to flag as wrong."""
    agent: AgentMark | None = None
    beside: RunBeside | None = None
    predicting: bool = False
    """Set to ask for a prediction. The inspector that is in sight clears it, and poses the question."""
    notice: str = ""
    """A line to show over the canvas until it is dismissed or replaced."""
    offer: Offer | None = None

    def __setattr__(self, name: str, value: object) -> None:
        is_news = name in ViewState.__annotations__ and getattr(self, name) != value
        super().__setattr__(name, value)
        if is_news:
            self.changed.emit(name)

    @property
    def paint(self) -> str | None:
        """The tile or arrow in hand, if the tool paints with it."""
        return None if self.tool in ("inspect", "select", "erase") else self.tile

    def mention(self, news: str) -> None:
        """Show a notice that goes away by itself."""
        self.notice = news
        QTimer.singleShot(5000, self, lambda: self.withdraw(news))

    def withdraw(self, notice: str) -> None:
        """Take a notice down, unless another has replaced it."""
        if self.notice == notice:
            self.notice = ""

    def forget_places(self) -> None:
        """Drop all that points at cells, which mean something else in another world."""
        self.selected = self.region = self.agent = self.beside = self.targeting = None
        self.highlighted = self.marked = frozenset()
