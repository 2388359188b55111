"""The settings of the tile in hand, or of the selected cell's, which stand beside the canvas."""

from dataclasses import replace

from PySide6.QtGui import QShowEvent

from gridlab.errors import InputError
from gridlab.gui.model.workspace import Workspace
from gridlab.gui.widgets.basics import Section, button, hbox, label
from gridlab.gui.widgets.guard import guarded
from gridlab.gui.widgets.tile_form import TileForm
from gridlab.render.grid.tiles import tile_name
from gridlab.render.wording import sentence
from gridlab.worlds import edits
from gridlab.worlds.tiles import Tile
from gridlab.worlds.world import World

_FIELD_WIDTH = 128
_ABOUT_ARROWS = "Paint an action in each cell. One without an arrow takes any action, evenly."
_LONGEST_NAME = 24


@guarded
class TileSettingsPanel(Section):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__("Tile")
        self._workspace, self._document, self._view = workspace, workspace.document, workspace.view
        self._tile: Tile | None = None
        self.count, self.problem = label(role="muted"), label(role="danger", wrap=True)
        self.about_arrows = label(_ABOUT_ARROWS, "muted", wrap=True)
        self.form = TileForm(_FIELD_WIDTH, folded=True)
        self.more = button("More ▸", "Show the tile's other settings.", self._fold, role="quiet")
        self.more.setCheckable(True)
        tip = "Make another tile like this one, to change without changing these cells."
        self.duplicate = button("Duplicate", tip, self._duplicate, role="link")
        self.delete = button("Delete", "Remove this tile. Its cells become floor.", self._delete, role="link")
        self.header.addWidget(self.count)
        for part in (self.about_arrows, self.form, self.problem):
            self.body.addWidget(part)
        self.body.addLayout(hbox(self.more, None, self.duplicate, self.delete, spacing=10))
        self.problem.hide()

        self.form.edited.connect(self._apply)
        self.form.aim.clicked.connect(self._aim)
        self._document.changed.connect(self._refresh)
        self._document.opened.connect(self._refresh)
        self._view.changed.connect(self._follow_view)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _follow_view(self, name: str) -> None:
        if name in ("tool", "tile", "selected", "region"):
            if self.form.isAncestorOf(self.window().focusWidget() or self):
                self.window().setFocus()  # what is being typed belongs to the tile that is still shown
            self._refresh()

    def _subject(self, world: World) -> Tile | None:
        """The tile to show, or None while an arrow is in hand."""
        view = self._view
        cell = view.region.corner if view.region else view.selected
        symbol = world.tile_at(cell).symbol if cell and world.holds(cell) and not view.paint else view.tile
        shown = symbol in edits.paints(world) and symbol not in edits.ARROW_PAINTS
        return edits.tile_named(world, edits.stand_in(world, symbol)) if shown else None

    def _refresh(self) -> None:
        world = self._document.world
        if not (self.isVisible() and isinstance(world, World)):
            return
        tile = self._subject(world)
        count = edits.count_of(world, tile.symbol) if tile else 0
        self.count.setText(f"{count:,} {'cell' if count == 1 else 'cells'}" if tile else "")
        own = tile is not None and edits.has_tile(world, tile.symbol) and not edits.is_built_in(tile.symbol)
        self.delete.setVisible(own)
        self.about_arrows.setVisible(tile is None)
        for part in (self.form, self.more, self.duplicate):
            part.setVisible(tile is not None)
        self.heading.setText(tile_name(tile)[:_LONGEST_NAME] if tile else "Policy")
        if tile != self._tile:
            self._tile = tile
            self.problem.hide()
            if tile:
                self.form.set_tile(tile)

    def _fold(self) -> None:
        self.more.setText("Less ▾" if self.more.isChecked() else "More ▸")
        self.form.set_folded(not self.more.isChecked())

    def _apply(self) -> None:
        world, old = self._document.world, self._tile
        if not (old and isinstance(world, World)):
            return
        held = self._view.tile == old.symbol
        try:
            tile = self.form.entered()
            self._document.edit(edits.with_tile(world, tile, old.symbol), "Edit Tile")
        except InputError as error:
            self._complain(error)
            self.form.set_tile(old)
        else:
            self._view.tile = tile.symbol if held else self._view.tile

    def _aim(self) -> None:
        self._view.targeting = self._tile.symbol if self._tile else None

    def _duplicate(self) -> None:
        world = self._document.world
        if self._tile and isinstance(world, World):
            copy = replace(self._tile, symbol=edits.free_symbol(world), to=None)
            try:
                self._document.edit(edits.with_tile(world, copy), "New Tile")
            except InputError as error:
                self._complain(error)
            else:
                self._workspace.hold(copy.symbol)

    def _delete(self) -> None:
        if self._tile and isinstance(world := self._document.world, World):
            self._document.edit(edits.without_tile(world, self._tile.symbol), "Delete Tile")

    def _complain(self, error: InputError) -> None:
        self.problem.setText(sentence(error))
        self.problem.show()
