"""A tile's settings with its picture, for the side panel and for the dialog."""

from contextlib import suppress

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QColorDialog, QWidget

from gridlab.errors import InputError
from gridlab.gui.widgets.basics import button, hbox, label, vbox
from gridlab.gui.widgets.fields import TypedField
from gridlab.gui.widgets.form import OptionForm
from gridlab.gui.widgets.guard import guarded
from gridlab.gui.widgets.segmented import Segment, Segmented
from gridlab.gui.widgets.theme import THEME
from gridlab.mdp import ARROWS
from gridlab.options import Option
from gridlab.render.grid.tiles import draw_swatch, tile_colour
from gridlab.worlds import edits
from gridlab.worlds.tiles import MAX_WIND, TILE_OPTIONS, Tile, Wind

_MOVING = ("floor", "start")
_APPLIES_TO = {
    "reward": (*_MOVING, "goal", "hole", "cliff", "portal"),
    "to": ("portal", "cliff"),
    "success": _MOVING,
    "wind": _MOVING,
    "reversed": _MOVING,
    "alias": (*_MOVING, "portal"),
}
_WHAT_IT_DOES = {
    "floor": "Open ground. A reward here is paid on every landing.",
    "start": "Episodes begin on any start, evenly.",
    "wall": "Stops any move into it.",
    "goal": "Ends the episode, as a success.",
    "hole": "Ends the episode, as a failure.",
    "cliff": "Puts the agent back on the first start, or on its own target.",
    "portal": "Every action taken here leads to its target.",
}
_STRENGTH = Option("strength", "Strength", "integer", 1, "Cells added to each move from here.", 0, MAX_WIND)
_ACROSS = "Cells that the wind also blows to its own right, or if negative to its left."
_KEYS = {option.name: option for option in TILE_OPTIONS} | {
    "symbol": Option("symbol", "Symbol", "text", "", "The character that stands for it in the map."),
    "crosswind": Option("crosswind", "Crosswind", "integer", 0, _ACROSS, -MAX_WIND, MAX_WIND),
}
_COMMON = ("reward", "to", "success")
_RARE = ("crosswind", "reversed", "alias", "kind", "name", "symbol", "colour")
_PLACEHOLDERS = {"to": "row, column", "name": "automatic", "colour": "automatic"}
_PREVIEW = 64


class TileForm(QWidget):
    edited = Signal()
    """The user changed a setting. `set_tile` sends nothing."""

    def __init__(self, field_width: int, *, folded: bool) -> None:
        """A folded form shows rare settings only where the tile uses them."""
        super().__init__()
        self.tile, self._folded = Tile("."), folded
        self.preview, self.summary = _Preview(), label(role="muted", wrap=True)
        arrows = [Segment(name, arrow, f"The wind blows {name}.") for name, arrow in ARROWS.items()]
        self.heading, self.strength = Segmented("Blows toward", arrows, padding=7), TypedField(_STRENGTH)
        self.strength.setFixedWidth(56)
        self.wind = QWidget()
        columns = (
            (label("Blows toward", "muted"), self.heading),
            (label("Strength", "muted"), self.strength),
        )
        hbox(*(vbox(None, *column, None, spacing=4) for column in columns), None, on=self.wind, spacing=12)
        order = (*_COMMON, *_RARE) if folded else ("name", "kind", *_COMMON, *_RARE)
        self.keys = OptionForm([_KEYS[name] for name in dict.fromkeys(order)], field_width)
        self.fields = self.keys.fields
        for name, hint in _PLACEHOLDERS.items():
            if isinstance(field := self.fields[name], TypedField):
                field.box.setPlaceholderText(hint)
        self.aim = button("", "Click the target on the map.", icon="target")
        pick = button("", "Choose from a colour wheel.", self._pick_colour, icon="fill")
        for name, beside in (("to", self.aim), ("colour", pick)):
            beside.setStyleSheet("padding: 0 5px")
            self.fields[name].row.addWidget(beside)
        top = hbox(self.preview, (self.summary, 1), (self.wind, 1), spacing=14)
        vbox(top, self.keys, on=self, spacing=10)
        self.heading.chosen.connect(self._blow)
        self.strength.edited.connect(self._follow_edit)
        self.keys.edited.connect(self._follow_edit)

    def set_tile(self, tile: Tile) -> None:
        self.tile, wind = tile, Wind.of(tile.wind)
        self.keys.set_values(vars(tile) | {"crosswind": wind.crosswind})
        self.heading.set_current(wind.toward if wind.strength else "")
        self.strength.set_value(wind.strength)
        self.fields["symbol"].setEnabled(not edits.is_built_in(tile.symbol))
        self.preview.show_tile(tile)
        self._show_what_applies()

    def set_folded(self, folded: bool) -> None:
        self._folded = folded
        self._show_what_applies()

    def read(self) -> Tile:
        """The tile, with what is still being typed. Raises InputError if anything is refused."""
        self.keys.read()
        self.strength.read()
        if self.strength.problem:
            raise InputError(self.strength.problem)
        return self.entered()

    def entered(self) -> Tile:
        """The tile that the accepted values make. Raises InputError if they make none."""
        values = self.keys.values
        values["wind"] = Wind(
            self.heading.current or "up", self.strength.value, values.pop("crosswind")
        ).vector
        tile = Tile(**{name: value for name, value in values.items() if self._applies(name)})
        if tile.colour and tile.colour != self.tile.colour and not QColor.isValidColorName(tile.colour):
            raise InputError(f"there is no colour called {tile.colour!r}")
        return tile

    def _applies(self, name: str) -> bool:
        """Whether a key belongs in the form. One that a file gave stays, even where it has no effect."""
        kind = self.fields["kind"].value
        given = kind == self.tile.kind and getattr(self.tile, name) not in (None, False)
        return name not in _APPLIES_TO or kind in _APPLIES_TO[name] or given

    def _show_what_applies(self) -> None:
        windy = self._applies("wind") and (not self._folded or bool(self.strength.value))
        self.wind.setVisible(windy)
        self.summary.setVisible(not windy)
        self.summary.setText(_WHAT_IT_DOES[self.fields["kind"].value])
        for name, field in self.fields.items():
            used = name in ("crosswind", "reversed", "alias") and bool(field.value)
            wanted = name in _COMMON or used or not self._folded
            self.keys.set_shown(name, wanted and (windy if name == "crosswind" else self._applies(name)))

    def _blow(self) -> None:
        self.strength.set_value(self.strength.value or 1)
        self._follow_edit()

    def _follow_edit(self) -> None:
        self._show_what_applies()
        with suppress(InputError):  # whoever takes the tile says why
            self.preview.show_tile(self.entered())
        self.edited.emit()

    def _pick_colour(self) -> None:
        def take(colour: QColor) -> None:
            self.fields["colour"].set_value(colour.name())
            self._follow_edit()

        picker = QColorDialog(tile_colour(self.tile, THEME.colours), self)
        picker.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        picker.colorSelected.connect(take)
        picker.open()


@guarded
class _Preview(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.tile = Tile(".")
        self.setFixedSize(_PREVIEW, _PREVIEW)

    def show_tile(self, tile: Tile) -> None:
        self.tile = tile
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            draw_swatch(painter, self.tile, _PREVIEW, THEME.colours)
