"""The list of tiles to paint with."""

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRectF, QSize, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from gridlab.gui.canvas.pens import faded, fill_with, pen, write
from gridlab.gui.canvas.scales import signed
from gridlab.gui.canvas.tile_art import draw_swatch, tile_name
from gridlab.gui.theme import TEXT_SIZE, THEME
from gridlab.gui.widgets.basics import described, styled, tooltip
from gridlab.gui.widgets.fields import typed
from gridlab.worlds.edits import stand_in
from gridlab.worlds.tiles import TILE_OPTIONS, Tile
from gridlab.worlds.world import World

ROW = 25
KEYED = 9
_SWATCH = 20
_Index = QModelIndex | QPersistentModelIndex


def palette_tiles(world: World) -> list[Tile]:
    """The first nine have the keys 1 to 9."""
    return [tile for tile in world.tiles if stand_in(world, tile.symbol) == tile.symbol]


class Palette(QListWidget):
    def __init__(self) -> None:
        super().__init__()
        self.tiles: list[Tile] = []
        described(styled(self, "plain"), "Tiles", "")
        self.setItemDelegate(_Rows(self))
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setMouseTracking(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)

    def show_tiles(self, tiles: list[Tile], held: str | None) -> None:
        self.blockSignals(True)
        if tiles != self.tiles:
            self.tiles = tiles
            self.clear()
            for tile in tiles:
                name = tile_name(tile) + (f" {signed(tile.reward)}" if tile.reward else "")
                QListWidgetItem(name, self).setToolTip(tooltip(_summary(tile)))
            self.setMaximumHeight(ROW * len(tiles))
            self.updateGeometry()
        symbols = [tile.symbol for tile in tiles]
        self.setCurrentRow(symbols.index(held) if held in symbols else -1)
        self.blockSignals(False)

    def sizeHint(self) -> QSize:
        return QSize(100, ROW * min(6, len(self.tiles)))

    def minimumSizeHint(self) -> QSize:
        return QSize(100, round(ROW * 3.5))


def _summary(tile: Tile) -> str:
    keys = [
        f"{option.label}: {typed(value)}"
        for option in TILE_OPTIONS
        if (value := getattr(tile, option.name)) != option.default or option.name == "kind"
    ]
    return "\n".join([f"Symbol: {tile.symbol}", *keys, "Double-click to edit."])


class _Rows(QStyledItemDelegate):
    def __init__(self, palette: Palette) -> None:
        super().__init__(palette)
        self._palette = palette

    def sizeHint(self, option: QStyleOptionViewItem, index: _Index) -> QSize:
        return QSize(100, ROW)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: _Index) -> None:
        colours, box, row = THEME.colours, QRectF(option.rect), index.row()
        held = row == self._palette.currentRow()
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if held or option.state & QStyle.StateFlag.State_MouseOver:
            outline = pen(colours.accent, 1) if held and self._palette.hasFocus() else None
            fill_with(painter, colours.accent_wash if held else faded(colours.track, 0.35), outline)
            painter.drawRoundedRect(box.adjusted(0.5, 0.5, -0.5, -0.5), 5, 5)
        middle = 1j * box.center().y()
        write(
            painter,
            index.data(),
            box.left() + 33 + middle,
            TEXT_SIZE,
            colours.text,
            align=0,
            room=box.width() - 56,
        )
        if row < KEYED:
            write(painter, str(row + 1), box.right() - 10 + middle, 11, colours.muted)
        painter.translate(box.left() + 3, box.top() + (ROW - _SWATCH) // 2)
        draw_swatch(painter, self._palette.tiles[row], _SWATCH, colours)
        painter.restore()
