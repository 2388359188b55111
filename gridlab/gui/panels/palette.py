"""The list of tiles to paint with."""

import math

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRectF, QSize, Qt
from PySide6.QtGui import QPainter, QResizeEvent
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from gridlab.gui.widgets.basics import described, styled, tooltip
from gridlab.gui.widgets.guard import guarded
from gridlab.gui.widgets.theme import THEME
from gridlab.render.grid.tiles import draw_swatch, tile_label, tile_name
from gridlab.render.shapes import faded, fill_with, pen
from gridlab.render.text import write
from gridlab.render.wording import typed
from gridlab.worlds.tiles import TILE_OPTIONS, Tile

KEYED = 9
"""How many tiles have a key, from 1."""
_LOWEST_NAMED, _HIGHEST_NAMED, _UNNAMED = 34, 50, 29
"""The heights of a row, in pixels."""
_NAME = 15
_Index = QModelIndex | QPersistentModelIndex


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
                QListWidgetItem(tile_name(tile), self).setToolTip(tooltip(_summary(tile)))
            self._choose_columns()
        symbols = [tile.symbol for tile in tiles]
        self.setCurrentRow(symbols.index(held) if held in symbols else -1)
        self.blockSignals(False)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._choose_columns()
        super().resizeEvent(event)

    def _choose_columns(self) -> None:
        """Show one column of tiles with their names, or two without where one would have to scroll."""
        count = max(1, len(self.tiles))
        if (height := self.height() // count) >= _LOWEST_NAMED:
            self.setGridSize(QSize(self.width() - 1, min(height, _HIGHEST_NAMED)))
            scrolls = False
        else:
            scrolls = math.ceil(count / 2) * _UNNAMED > self.height()
            self.setGridSize(QSize((self.width() - (10 if scrolls else 1)) // 2, _UNNAMED))
        self.setVerticalScrollBarPolicy(
            Qt.ScrollBarPolicy.ScrollBarAlwaysOn if scrolls else Qt.ScrollBarPolicy.ScrollBarAlwaysOff
        )

    def sizeHint(self) -> QSize:
        return QSize(2 * _UNNAMED, 5 * _UNNAMED)

    def minimumSizeHint(self) -> QSize:
        return QSize(2 * _UNNAMED, 2 * _UNNAMED)


def _summary(tile: Tile) -> str:
    keys = [
        f"{option.label}: {typed(value)}"
        for option in TILE_OPTIONS
        if (value := getattr(tile, option.name)) != option.default or option.name == "kind"
    ]
    return "\n".join([tile_label(tile), f"Symbol: {tile.symbol}", *keys, "Double-click to edit."])


@guarded
class _TileDelegate(QStyledItemDelegate):
    def __init__(self, palette: TilePalette) -> None:
        super().__init__(palette)
        self._palette = palette

    def sizeHint(self, option: QStyleOptionViewItem, index: _Index) -> QSize:
        return self._palette.gridSize()

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: _Index) -> None:
        colours, box, row = THEME.colours, QRectF(option.rect), index.row()
        held, named = row == self._palette.currentRow(), box.height() >= _LOWEST_NAMED
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if held or option.state & QStyle.StateFlag.State_MouseOver:
            outline = pen(colours.accent, 1) if held and self._palette.hasFocus() else None
            fill_with(painter, colours.accent_wash if held else faded(colours.track, 0.35), outline)
            painter.drawRoundedRect(box.adjusted(0.5, 0.5, -0.5, -0.5), 5, 5)
        side = box.height() - _NAME - 3 if named else box.width() - 5
        if named:
            below = complex(box.center().x(), box.bottom() - _NAME / 2 - 0.5)
            write(
                painter, index.data(), below, 11, colours.accent if held else colours.text, room=box.width()
            )
        if named and row < KEYED:
            write(painter, str(row + 1), complex(box.right() - 7, box.top() + 9), 10, colours.muted)
        painter.translate(round(box.center().x() - side / 2), box.top() + 3)
        draw_swatch(painter, self._palette.tiles[row], side, colours)
        painter.restore()
