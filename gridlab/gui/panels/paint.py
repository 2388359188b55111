"""The rail at the left of the window: tools, tiles and the policy's arrows."""

from functools import partial

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QGridLayout, QSizePolicy, QToolButton, QWidget

from gridlab.gui.canvas.tools import TOOLS
from gridlab.gui.dialogs.tile import TileDialog
from gridlab.gui.model.workspace import Workspace
from gridlab.gui.panels.palette import TilePalette
from gridlab.gui.widgets.basics import described, label, rule, styled, vbox
from gridlab.gui.widgets.guard import guarded
from gridlab.gui.widgets.theme import set_icon
from gridlab.mdp import ARROWS
from gridlab.worlds.edits import ARROW_PAINTS, palette_tiles, stand_in
from gridlab.worlds.world import World

WIDTH = 66
_SHAPES = ("line", "rectangle", "outline", "fill")
"""The tools that stand two to a row, without their names."""
_ARROW_PLACES = {"up": (0, 1), "no arrow": (0, 2), "left": (1, 0), "down": (1, 1), "right": (1, 2)}


@guarded
class PaintPanel(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        styled(self, "panel").setAccessibleName("Paint")
        self.setFixedWidth(WIDTH)
        self._workspace = workspace
        self.tools = _tool_buttons()
        self.tiles = TilePalette()
        self.new_button = _rail_button("New tile", "Make a tile of your own. (Ctrl+T)", 22, icon="plus")
        self.arrows = _arrow_buttons()
        parts = (self.tools, rule(), (self.tiles, 1), self.new_button, rule(), self.arrows)
        vbox(*parts, on=self, margins=(3, 4, 3, 4), spacing=2)

        self.tools.chosen.connect(lambda name: setattr(workspace.view, "tool", name))
        self.arrows.chosen.connect(workspace.hold)
        self.new_button.clicked.connect(self.new_tile)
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
        if isinstance(world, World):
            held = stand_in(world, view.paint) if view.paint else ""
            self.tools.set_current(view.tool)
            self.tiles.show_tiles(palette_tiles(world), held)
            self.arrows.set_current(held)


class _ButtonGrid(QWidget):
    """Buttons of which at most one is down."""

    chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.buttons: dict[str, QToolButton] = {}
        self.grid = QGridLayout(self)
        self.grid.setContentsMargins(0, 0, 0, 0)
        self.grid.setSpacing(0)

    def add(self, key: str, made: QToolButton, row: int, column: int, columns: int = 1) -> None:
        self.buttons[key] = made
        made.setCheckable(True)
        made.clicked.connect(partial(self._choose, key))
        self.grid.addWidget(made, row, column, 1, columns)

    def set_current(self, key: str) -> None:
        for each, made in self.buttons.items():
            made.setChecked(each == key)

    def _choose(self, key: str, _checked: bool = False) -> None:
        self.set_current(key)
        self.chosen.emit(key)


def _rail_button(name: str, tip: str, height: int, *, icon: str = "", text: str = "") -> QToolButton:
    made = described(styled(QToolButton(), "tool"), name, tip)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    made.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
    made.setFixedHeight(height)
    made.setText(text)
    if icon:
        made.setIconSize(QSize(16, 16))
        set_icon(made, icon)
    if icon and text:
        made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
    return made


def _tool_buttons() -> _ButtonGrid:
    tools, place = _ButtonGrid(), 0
    for name, tool in TOOLS.items():
        columns, height, text = (1, 24, "") if name in _SHAPES else (2, 40, tool.label)
        made = _rail_button(
            tool.label, f"{tool.label} ({tool.key}). {tool.tip}", height, icon=name, text=text
        )
        tools.add(name, made, *divmod(place, 2), columns)
        place += columns
    return tools


def _arrow_buttons() -> _ButtonGrid:
    arrows = _ButtonGrid()
    arrows.grid.addWidget(caption := label("π", "muted"), 0, 0, Qt.AlignmentFlag.AlignCenter)
    described(caption, "Policy", "Paint a policy with these arrows.")
    for name, place in _ARROW_PLACES.items():
        erasing = "Erase the policy's arrows. Such a cell takes any action, evenly."
        tip = f"Paint the policy: {name}." if name in ARROWS else erasing
        arrows.add(name, _rail_button(f"Policy: {name}", tip, 20, text=ARROWS.get(name, "×")), *place)
    return arrows
