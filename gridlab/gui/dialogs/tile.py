"""Making and changing a tile."""

from PySide6.QtWidgets import QWidget

from gridlab.gui.dialogs.base import FormDialog, Role
from gridlab.gui.model.workspace import Workspace
from gridlab.gui.widgets.tile_form import TileForm
from gridlab.render.grid.tiles import tile_name
from gridlab.worlds import edits
from gridlab.worlds.tiles import Tile
from gridlab.worlds.world import World


class TileDialog(FormDialog):
    """The form for the tile with `symbol`, or for a new one."""

    def __init__(self, parent: QWidget, workspace: Workspace, symbol: str | None) -> None:
        world = workspace.document.world
        assert isinstance(world, World)
        tile = edits.tile_named(world, symbol) if symbol else Tile(edits.free_symbol(world))
        super().__init__(
            parent, f"Edit {tile_name(tile)}" if symbol else "New Tile", "OK" if symbol else "Add"
        )
        self._workspace, self._world, self._symbol = workspace, world, symbol
        self._aims = False
        self.form = TileForm(200, folded=False)
        self.body.addWidget(self.form)
        self.body.addStretch(1)
        self.form.set_tile(tile)
        self.form.aim.clicked.connect(self._accept_and_aim)
        if symbol and edits.has_tile(world, symbol) and not edits.is_built_in(symbol):
            self.add_button("Delete", Role.ResetRole, self._delete).setToolTip("Its cells become floor.")
        self.form.fields["name"].control.setFocus()

    def apply(self) -> None:
        tile = self.form.read()
        edited = edits.with_tile(self._world, tile, self._symbol)
        self._workspace.document.edit(edited, "Edit Tile" if self._symbol else "New Tile")
        self._workspace.hold(tile.symbol)
        if self._aims or (tile.kind == "portal" and tile.to is None):
            self._workspace.view.targeting = tile.symbol

    def _accept_and_aim(self) -> None:
        self._aims = True
        self.accept()
        self._aims = False

    def _delete(self) -> None:
        assert self._symbol
        self._workspace.document.edit(edits.without_tile(self._world, self._symbol), "Delete Tile")
        self.reject()
