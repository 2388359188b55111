"""The Paint panel: tools, tiles and the policy's arrows."""

from gridlab.gui.canvas.tools import TOOLS
from gridlab.gui.dialogs.tile import TileDialog
from gridlab.gui.model.workspace import Workspace
from gridlab.gui.panels.palette import TilePalette, palette_tiles
from gridlab.gui.widgets.basics import Section, button, hbox, label
from gridlab.gui.widgets.guard import guarded
from gridlab.gui.widgets.segmented import Segment, Segmented
from gridlab.mdp import ARROWS
from gridlab.worlds.edits import ARROW_PAINTS, stand_in
from gridlab.worlds.world import World

_ARROWS = [
    Segment(name, ARROWS[name], f"Paint the policy: {name}.")
    if name in ARROWS
    else Segment(name, "×", "Erase the policy's arrows. Such a cell takes any action, evenly.")
    for name in ARROW_PAINTS
]


@guarded
class PaintPanel(Section):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__("Paint", margins=(14, 7, 14, 9), spacing=5)
        self._workspace = workspace
        tools = [Segment(tool.name, tool.label, f"{tool.tip} ({tool.key})") for tool in TOOLS.values()]
        self.tools = Segmented("Tool", tools, padding=3)
        self.tiles = TilePalette()
        self.arrows = Segmented("Paint a policy", _ARROWS, padding=3)
        self.edit_button = button("Edit…", "Change the tile in hand.", self.edit_tile, role="link")
        self.new_button = button(
            "+ New tile…", "Make a portal, a wind, a reward or more.", self.new_tile, role="link"
        )
        self.header.setSpacing(8)
        self.header.addWidget(self.edit_button)
        self.header.addWidget(self.new_button)
        self.body.addWidget(self.tools)
        self.body.addWidget(self.tiles, 1)
        self.body.addLayout(hbox((label("Policy"), 2), (self.arrows, 5)))

        self.tools.chosen.connect(lambda name: setattr(workspace.view, "tool", name))
        self.arrows.chosen.connect(workspace.hold)
        self.tiles.currentRowChanged.connect(self.hold_row)
        self.tiles.itemActivated.connect(self.edit_tile)
        for signal in (workspace.document.changed, workspace.document.opened, workspace.view.changed):
            signal.connect(self._refresh)

    def showEvent(self, event: object) -> None:
        self._refresh()

    def hold_row(self, row: int) -> None:
        world = self._workspace.document.world
        if isinstance(world, World) and 0 <= row < len(tiles := palette_tiles(world)):
            self._workspace.hold(tiles[row].symbol)

    def brush_with_row(self, row: int) -> None:
        world = self._workspace.document.world
        if isinstance(world, World) and row < len(palette_tiles(world)):
            self._workspace.view.tool = "brush"
            self.hold_row(row)

    def new_tile(self) -> None:
        TileDialog(self.window(), self._workspace, None).open()

    def edit_tile(self) -> None:
        if self._workspace.view.tile not in ARROW_PAINTS:
            TileDialog(self.window(), self._workspace, self._workspace.view.tile).open()

    def _refresh(self) -> None:
        world, view = self._workspace.document.world, self._workspace.view
        if not isinstance(world, World):
            return
        held = "" if view.tool == "inspect" else stand_in(world, view.tile)
        self.tools.set_current(view.tool)
        self.tiles.show_tiles(palette_tiles(world), held)
        self.arrows.set_current(held)
        self.edit_button.setVisible(bool(held) and held not in ARROW_PAINTS)
        self.setMaximumHeight(
            self.sizeHint().height() - self.tiles.sizeHint().height() + self.tiles.maximumHeight()
        )
