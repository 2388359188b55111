"""Asking which tile each unknown symbol of a plain map stands for."""

import re
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QIcon, QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QFormLayout, QWidget

from gridlab.errors import InputError, UnknownSymbolsError
from gridlab.gui.dialogs.base import FormDialog
from gridlab.gui.dialogs.waiting import wait_for
from gridlab.gui.widgets.basics import described, hbox, label, scrolling
from gridlab.gui.widgets.fields import Dropdown
from gridlab.gui.widgets.guard import guarded
from gridlab.gui.widgets.theme import THEME
from gridlab.render.drawing import draw_scene
from gridlab.render.grid.scene import Scene
from gridlab.render.grid.tiles import draw_swatch, tile_label
from gridlab.render.wording import signed
from gridlab.worlds.base import BaseWorld
from gridlab.worlds.tiles import BUILT_IN, Tile
from gridlab.worlds.world import World

MapReader = Callable[[dict[str, str]], BaseWorld]
"""Reads one map, given the tile that each of its foreign symbols stands for."""
_MOST_SYMBOLS = 30
"""Text with more unknown symbols than this is refused, as it is hardly a map."""
_SWATCH = 18


def symbols_to_ask(error: InputError) -> tuple[str, ...]:
    """The symbols that the dialog could explain, if they are why a map was refused."""
    symbols = error.symbols if isinstance(error, UnknownSymbolsError) else ()
    return symbols if len(symbols) <= _MOST_SYMBOLS else ()


@guarded
class _MapPreview(QWidget):
    scene: Scene | None = None

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), THEME.colours.canvas)
            if self.scene:
                draw_scene(painter, QRectF(self.rect()).adjusted(6, 4, -12, -4), self.scene)


class SymbolsDialog(FormDialog):
    """A list of tiles for each symbol, beside the map that they give. Calls `use` with that world.

    Nothing is guessed: the map is taken only once every symbol has an answer.
    """

    def __init__(
        self,
        parent: QWidget | None,
        symbols: Sequence[str],
        read: MapReader,
        use: Callable[[BaseWorld], object],
        tiles: Sequence[Tile] = BUILT_IN,
    ) -> None:
        super().__init__(parent, "Unknown Symbols", "Use This Map", 660)
        self._read, self._use = read, use
        self._tiles = [tile for tile in tiles if tile != Tile("F")]  # a second plain floor
        self.lists: dict[str, Dropdown] = {}
        self._form = QFormLayout(rows := QWidget())
        self._form.setContentsMargins(0, 0, 12, 0)
        side = scrolling(rows)
        side.setFixedWidth(220)
        self.preview = described(_MapPreview(), "Preview", "")
        self.preview.setMinimumHeight(300)
        self.hint = label(role="muted")
        self.body.addWidget(label("What does each symbol of this map stand for?", "heading"))
        self.body.addLayout(hbox(side, (self.preview, 1)), 1)
        self.body.addWidget(self.hint)
        self._add_lists(symbols)
        self.lists[symbols[0]].setFocus()
        self._refresh()

    def apply(self) -> None:
        assert self.preview.scene
        self._use(self.preview.scene.world)

    def _add_lists(self, symbols: Sequence[str]) -> None:
        for symbol in symbols:
            self.lists[symbol] = choices = described(Dropdown(), f"The tile for {symbol[:20]}", "")
            for tile in self._tiles:
                choices.addItem(_icon(tile), tile_label(tile), tile.symbol)
            if re.fullmatch(r"[-+]?\d+(\.\d+)?", symbol):
                reward = float(symbol)
                icon = _icon(Tile("E", "goal" if reward > 0 else "hole"))
                choices.addItem(icon, f"Exit {signed(reward)}", f"{reward:+}")
            choices.setPlaceholderText("Choose…")
            choices.setCurrentIndex(-1)
            choices.currentIndexChanged.connect(self._refresh)
            self._form.addRow(label(symbol[:8], "title"), choices)

    def _refresh(self) -> None:
        answers = {symbol: choices.currentData() for symbol, choices in self.lists.items()}
        asked = next((symbol for symbol, tile in answers.items() if tile is None), None)
        meanings = {symbol: tile or "." for symbol, tile in answers.items()}
        self.confirm.setEnabled(False)
        try:
            scene = wait_for(self, "Reading…", partial(_scene, self._read, meanings, asked))
        except InputError as error:
            if more := [symbol for symbol in symbols_to_ask(error) if symbol not in self.lists]:
                self._add_lists(more)  # an answer can show that a heading was a row of the map
                self._refresh()
                return
            self.preview.scene = None
            self.hint.clear()
            self.complain(str(error))
        else:
            self.preview.scene = scene
            size = "{}×{} cells.".format(*scene.world.shape)
            self.hint.setText(f"{size} Those in red hold “{asked[:20]}”." if asked else size)
            self.complain("")
            self.confirm.setEnabled(asked is None)
        self.preview.update()


def _scene(read: MapReader, meanings: dict[str, str], asked: str | None) -> Scene:
    """The map, with the cells of the symbol `asked` marked: those that change if it is read as a wall."""
    world, marked = read(meanings), []
    walled = read(meanings | {asked: "#"}) if asked else None
    if isinstance(world, World) and isinstance(walled, World) and walled.shape == world.shape:
        marked = np.flatnonzero(walled.cells != world.cells).tolist()
    return Scene(world, colours=THEME.colours, marked=frozenset(marked), show_bar=False)


def _icon(tile: Tile) -> QIcon:
    pixmap = QPixmap(2 * _SWATCH, 2 * _SWATCH)
    pixmap.setDevicePixelRatio(2)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        draw_swatch(painter, tile, _SWATCH, THEME.colours)
    return QIcon(pixmap)
