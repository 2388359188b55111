"""The list of tiles to paint with."""

import math

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRectF, QSize, Qt
from PySide6.QtGui import QPainter, QResizeEvent
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from gridlab.gui.widgets.basics import described, styled, tooltip
from gridlab.gui.widgets.guard import guarded
from gridlab.gui.widgets.theme import THEME
from gridlab.render.grid.tiles import draw_swatch, tile_label
from gridlab.render.shapes import faded, fill_with, pen
from gridlab.render.text import TEXT_SIZE, write
from gridlab.render.wording import typed
from gridlab.worlds.edits import stand_in
from gridlab.worlds.tiles import TILE_OPTIONS, Tile
from gridlab.worlds.world import World

ROW = 25
_LOWEST_ROW, _HIGHEST_ROW = 22, 29
KEYED = 9
_SWATCH = 20
_NARROW = 170
_Index = QModelIndex | QPersistentModelIndex


def palette_tiles(world: World) -> list[Tile]:
    """The tiles that the palette lists. The first nine have the keys 1 to 9."""
    return [tile for tile in world.tiles if stand_in(world, tile.symbol) == tile.symbol]


@guarded
class TilePalette(QListWidget):
    def __init__(self) -> None:
        super().__init__()
        self.tiles: list[Tile] = []
        described(styled(self, "plain"), "Tiles", "")
        self.setItemDelegate(_TileDelegate(self))
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setMouseTracking(True)
        self.setFlow(QListWidget.Flow.LeftToRight)
        self.setWrapping(True)
        self.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)

    def show_tiles(self, tiles: list[Tile], held: str | None) -> None:
        self.blockSignals(True)
        if tiles != self.tiles:
            self.tiles = tiles
            self.clear()
            for tile in tiles:
                QListWidgetItem(tile_label(tile), self).setToolTip(tooltip(_summary(tile)))
            self.setMaximumHeight(_HIGHEST_ROW * len(tiles))
            self.updateGeometry()
            self._choose_columns()
        symbols = [tile.symbol for tile in tiles]
        self.setCurrentRow(symbols.index(held) if held in symbols else -1)
        self.blockSignals(False)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._choose_columns()
        super().resizeEvent(event)

    def _choose_columns(self) -> None:
        """Use two columns where one would have to scroll."""
        rows, count = self.height() // _LOWEST_ROW, len(self.tiles)
        scrolls = count > 2 * rows
        self.setVerticalScrollBarPolicy(
            Qt.ScrollBarPolicy.ScrollBarAlwaysOn if scrolls else Qt.ScrollBarPolicy.ScrollBarAlwaysOff
        )
        width = self.width() - (10 if scrolls else 1)
        columns = 1 if count <= rows else 2
        height = self.height() // max(1, math.ceil(count / columns))
        self.setGridSize(QSize(width // columns, min(max(height, _LOWEST_ROW), _HIGHEST_ROW)))

    def sizeHint(self) -> QSize:
        return QSize(100, ROW * min(6, len(self.tiles)))

    def minimumSizeHint(self) -> QSize:
        return QSize(100, ROW * 3)


def _summary(tile: Tile) -> str:
    keys = [
        f"{option.label}: {typed(value)}"
        for option in TILE_OPTIONS
        if (value := getattr(tile, option.name)) != option.default or option.name == "kind"
    ]
    return "\n".join([f"Symbol: {tile.symbol}", *keys, "Double-click to edit."])


@guarded
class _TileDelegate(QStyledItemDelegate):
    def __init__(self, palette: TilePalette) -> None:
        super().__init__(palette)
        self._palette = palette

    def sizeHint(self, option: QStyleOptionViewItem, index: _Index) -> QSize:
        return self._palette.gridSize()

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: _Index) -> None:
        colours, box, row = THEME.colours, QRectF(option.rect), index.row()
        held = row == self._palette.currentRow()
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if held or option.state & QStyle.StateFlag.State_MouseOver:
            outline = pen(colours.accent, 1) if held and self._palette.hasFocus() else None
            fill_with(painter, colours.accent_wash if held else faded(colours.track, 0.35), outline)
            painter.drawRoundedRect(box.adjusted(0.5, 0.5, -0.5, -0.5), 5, 5)
        middle, narrow = 1j * box.center().y(), box.width() < _NARROW
        left, size = (27, TEXT_SIZE - 1) if narrow else (33, TEXT_SIZE)
        room = box.width() - left - (16 if row < KEYED else 2)
        write(painter, index.data(), box.left() + left + middle, size, colours.text, align=0, room=room)
        if row < KEYED:
            write(painter, str(row + 1), box.right() - 9 + middle, size - 2, colours.muted)
        painter.translate(box.left() + 3, box.top() + (box.height() - _SWATCH) // 2)
        draw_swatch(painter, self._palette.tiles[row], _SWATCH, colours)
        painter.restore()
