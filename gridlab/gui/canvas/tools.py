"""The painting tools, and a stroke of one. A row of TOOLS gets its button, menu row and key."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from gridlab.algorithms.catalogue import CATALOGUE, DEFAULT
from gridlab.gui.model.workspace import Workspace
from gridlab.mdp import Bools, Cell
from gridlab.runs.frame import Frame
from gridlab.worlds import edits
from gridlab.worlds.world import World


@dataclass(frozen=True)
class Tool:
    name: str
    label: str
    key: str
    tip: str
    region: Callable[[World, Cell, Cell], Bools] | None = None
    """The cells that a drag from one cell to another covers."""
    drag: Literal["trails", "stretches", "nothing"] = "nothing"
    """Whether a drag paints as it goes, stretches one shape from its start, or does nothing."""
    slow_import: str = ""
    """A module that `region` needs, which loads in the background when the tool is taken up."""


def _line(world: World, start: Cell, end: Cell) -> Bools:
    return edits.line(world.shape, start, end)


def _rectangle(world: World, start: Cell, end: Cell) -> Bools:
    return edits.rectangle(world.shape, start, end)


def _outline(world: World, start: Cell, end: Cell) -> Bools:
    return edits.outline(world.shape, start, end)


def _flood(world: World, start: Cell, end: Cell) -> Bools:
    return edits.flood(world, end)


TOOLS = {
    tool.name: tool
    for tool in (
        Tool(
            "inspect",
            "Inspect",
            "V",
            "Click a cell to see the arithmetic behind it. Drag a start or goal to move it.",
        ),
        Tool(
            "select", "Select", "S", "Drag to select a region, and drag that to move it.", None, "stretches"
        ),
        Tool("brush", "Brush", "B", "Drag to paint. Shift-click draws a line.", _line, "trails"),
        Tool("line", "Line", "L", "Drag to paint a straight line.", _line, "stretches"),
        Tool("rectangle", "Rectangle", "R", "Drag to paint a rectangle.", _rectangle, "stretches"),
        Tool("outline", "Outline", "O", "Drag to paint a hollow rectangle.", _outline, "stretches"),
        Tool("fill", "Fill", "F", "Paint all joined cells of one tile.", _flood, slow_import="scipy.ndimage"),
        Tool("erase", "Erase", "X", "Drag to leave bare floor, without arrows.", _line, "trails"),
    )
}


def has_moved_on(frame: Frame | None) -> bool:
    """Whether the run's policy may no longer be the one that it started from."""
    return frame is not None and frame.position > 0 and not frame.algorithm.evaluates_only


class Stroke:
    """A tool's work from a press to its release. The world changes as it goes, and it is one undo step."""

    def __init__(self, workspace: Workspace, tool: Tool, start: Cell) -> None:
        self._document, self._view = workspace.document, workspace.view
        self._tool, self._start = tool, start
        self._paint = None if tool.name == "erase" else workspace.view.tile
        self._document.commit()
        self.end: Cell | None = None
        if self._paint in edits.ARROW_PAINTS and has_moved_on(workspace.playback.frame):
            workspace.playback.reset()  # to where the policy is the painted one

    def reach(self, cell: Cell) -> None:
        if cell == self.end or (self.end and self._tool.drag == "nothing"):
            return
        world = self._document.world if self._tool.drag == "trails" else self._document.settled_world
        if not isinstance(world, World) or not self._tool.region:
            return
        region = self._tool.region(world, self._start, cell)
        self._document.preview(
            edits.painted(world, region, self._paint) if self._paint else edits.erased(world, region)
        )
        self.end = cell
        if self._tool.drag == "trails":
            self._start = cell
        if self._paint in edits.ARROW_PAINTS:
            self._follow_painted_policy()

    def finish(self) -> None:
        self._document.commit(self._tool.name.capitalize())
        world = self._document.world
        if isinstance(world, World) and self._paint and edits.has_tile(world, self._paint):
            tile = edits.tile_named(world, self._paint)
            if tile.kind == "portal" and tile.to is None:
                self._view.targeting = tile.symbol

    def _follow_painted_policy(self) -> None:
        run = self._document.world.run
        spec = CATALOGUE.get(str(run.get("algorithm", DEFAULT)))
        if not spec or all(option.name != "policy" for option in spec.options):
            run = {"algorithm": "policy-evaluation"}
        self._document.set_run({**run, "policy": "painted"})
        self._view.greedy_arrows = False
