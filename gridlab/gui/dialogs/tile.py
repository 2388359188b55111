"""Making and changing a tile."""

from PySide6.QtGui import QColor
from PySide6.QtWidgets import QColorDialog, QWidget

from gridlab.errors import InputError
from gridlab.gui.dialogs.base import FormDialog, Role
from gridlab.gui.model.workspace import Workspace
from gridlab.gui.widgets.basics import button
from gridlab.gui.widgets.fields import TypedField
from gridlab.gui.widgets.form import OptionForm
from gridlab.gui.widgets.theme import THEME
from gridlab.options import Option
from gridlab.render.grid.tiles import tile_colour, tile_name
from gridlab.worlds import edits
from gridlab.worlds.tiles import TILE_OPTIONS, Tile
from gridlab.worlds.world import World

_MOVING = ("floor", "start")
_APPLIES_TO = {
    "reward": (*_MOVING, "goal", "hole", "cliff", "portal"),
    "to": ("portal", "cliff"),
    "success": _MOVING,
    "wind": _MOVING,
    "reversed": _MOVING,
    "alias": (*_MOVING, "portal"),
}
_PLACEHOLDERS = {"to": "row, column", "wind": "rows, columns", "name": "automatic", "colour": "automatic"}


class TileDialog(FormDialog):
    """The form for the tile with `symbol`, or for a new one."""

    def __init__(self, parent: QWidget, workspace: Workspace, symbol: str | None) -> None:
        world = workspace.document.world
        assert isinstance(world, World)
        tile = edits.tile_named(world, symbol) if symbol else Tile(edits.free_symbol(world))
        super().__init__(
            parent, f"Edit {tile_name(tile)}" if symbol else "New Tile", "OK" if symbol else "Add"
        )
        self._workspace, self._world, self._symbol, self._tile = workspace, world, symbol, tile
        self._aims = False
        naming = Option(
            "symbol", "Symbol", "text", tile.symbol, "The character that stands for it in the map."
        )
        self.form = OptionForm((naming, *TILE_OPTIONS), 200)
        self.form.set_values(vars(tile))
        self.form.fields["symbol"].setEnabled(not (symbol and edits.is_built_in(symbol)))
        for name, hint in _PLACEHOLDERS.items():
            if isinstance(field := self.form.fields[name], TypedField):
                field.box.setPlaceholderText(hint)
        self.aim = button("Click…", "Close this form, and click the target on the map.", self._accept_and_aim)
        self.form.fields["to"].row.addWidget(self.aim)
        self.form.fields["colour"].row.addWidget(
            button("Pick…", "Choose from a colour wheel.", self._pick_colour)
        )
        self.form.edited.connect(self._show_what_applies)
        self.body.addWidget(self.form)
        self.body.addStretch(1)
        if symbol and not edits.is_built_in(symbol):
            self.add_button("Delete", Role.ResetRole, self._delete).setToolTip("Its cells become floor.")
        self.form.fields["name"].control.setFocus()
        self.resize(self.sizeHint().width(), self.sizeHint().height() - 30)
        self._show_what_applies()

    def apply(self) -> None:
        tile = Tile(**{name: value for name, value in self.form.read().items() if self._applies(name)})
        if tile.colour and not QColor.isValidColorName(tile.colour):
            raise InputError(f"there is no colour called {tile.colour!r}")
        edited = edits.with_tile(self._world, tile, self._symbol)
        self._workspace.document.edit(edited, "Edit Tile" if self._symbol else "New Tile")
        self._workspace.hold(tile.symbol)
        if self._aims or (tile.kind == "portal" and tile.to is None):
            self._workspace.view.targeting = tile.symbol

    def _applies(self, name: str) -> bool:
        """Whether a key belongs in the form. One that a file gave stays, even where it has no effect."""
        kind = self.form.fields["kind"].value
        given = kind == self._tile.kind and getattr(self._tile, name) not in (None, False)
        return name not in _APPLIES_TO or kind in _APPLIES_TO[name] or given

    def _show_what_applies(self) -> None:
        for name in _APPLIES_TO:
            self.form.set_shown(name, self._applies(name))

    def _accept_and_aim(self) -> None:
        self._aims = True
        self.accept()
        self._aims = False

    def _pick_colour(self) -> None:
        picker = QColorDialog(tile_colour(self._tile, THEME.colours), self)
        picker.colorSelected.connect(lambda colour: self.form.fields["colour"].set_value(colour.name()))
        picker.open()

    def _delete(self) -> None:
        assert self._symbol
        self._workspace.document.edit(edits.without_tile(self._world, self._symbol), "Delete Tile")
        self.reject()
