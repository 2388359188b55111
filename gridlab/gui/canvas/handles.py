"""What the canvas shows over the world for editing it: the edges' grips, the region and its buttons."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPainterPath
from PySide6.QtWidgets import QFrame, QWidget

from gridlab.gui.canvas.selection import Selection
from gridlab.gui.widgets.basics import button, hbox, styled
from gridlab.gui.widgets.menus import Menu, make_menu
from gridlab.render.colours import Colours
from gridlab.render.grid.geometry import GridGeometry
from gridlab.render.shapes import faded, fill_with, middle_of, pen, stroke_with
from gridlab.render.text import BOLD, font_of, write
from gridlab.worlds.regions import FLIP_ACROSS, FLIP_DOWN, TURN, Region

GRIP_ROOM = 12
"""How far outside the map, in pixels, an edge can be taken hold of."""
_GRIP_LENGTH, _GRIP_WIDTH, _GRIP_GAP = 64, 5, 4
Cursor = Qt.CursorShape


def region_box(grid: GridGeometry, region: Region) -> QRectF:
    return grid.box(region.corner).united(grid.box(region.last))


def _sides_in_view(grid: GridGeometry) -> dict[str, float]:
    """Where the map's own edges are, without those that zooming has put out of sight."""
    whole, shown = region_box(grid, Region((0, 0), grid.shape)), grid.shown
    edges = {side: getattr(whole, side)() for side in ("top", "bottom", "left", "right")}
    return {side: at for side, at in edges.items() if abs(at - getattr(shown, side)()) < 1}


def sides_at(grid: GridGeometry, position: QPointF) -> tuple[str, ...]:
    """The side of the map that a point lies just outside of, or the two at a corner."""
    if not grid.shown.adjusted(-GRIP_ROOM, -GRIP_ROOM, GRIP_ROOM, GRIP_ROOM).contains(position):
        return ()
    x, y, shown = position.x(), position.y(), grid.shown
    beyond = {"top": y < shown.top(), "bottom": y > shown.bottom(), "left": x < shown.left()}
    beyond["right"] = x > shown.right()
    return tuple(side for side in _sides_in_view(grid) if beyond[side])


def resizing_cursor(sides: tuple[str, ...]) -> Cursor:
    if len(sides) == 1:
        return Cursor.SizeVerCursor if sides[0] in ("top", "bottom") else Cursor.SizeHorCursor
    return Cursor.SizeFDiagCursor if ("top" in sides) == ("left" in sides) else Cursor.SizeBDiagCursor


def draw_grips(painter: QPainter, grid: GridGeometry, held: tuple[str, ...], colours: Colours) -> None:
    """A grip at the bottom and the right, and at any other side while the pointer is on it."""
    shown = grid.shown
    for side, at in _sides_in_view(grid).items():
        far = side in ("bottom", "right")
        if not (far or side in held):
            continue
        near_edge = at + _GRIP_GAP if far else at - _GRIP_GAP - _GRIP_WIDTH
        if side in ("top", "bottom"):
            length = min(_GRIP_LENGTH, max(16, shown.width() / 2))
            grip = QRectF(shown.center().x() - length / 2, near_edge, length, _GRIP_WIDTH)
        else:
            length = min(_GRIP_LENGTH, max(16, shown.height() / 2))
            grip = QRectF(near_edge, shown.center().y() - length / 2, _GRIP_WIDTH, length)
        fill_with(painter, colours.accent if side in held else faded(colours.faint, 0.75))
        painter.drawRoundedRect(grip, _GRIP_WIDTH / 2, _GRIP_WIDTH / 2)


def draw_region(painter: QPainter, grid: GridGeometry, region: Region, colours: Colours) -> None:
    box = region_box(grid, region).intersected(grid.shown)
    if not box.isEmpty():
        fill_with(painter, faded(colours.accent, 0.06), pen(colours.canvas, 2.5))
        painter.drawRect(box)
        stroke_with(painter, pen(colours.accent, 2.5, dashed=True))
        painter.drawRect(box)


def draw_new_size(painter: QPainter, grid: GridGeometry, kept: Region, colours: Colours) -> None:
    """Fade what a resize will cut off, and say what size it will leave."""
    box, cut = region_box(grid, kept).intersected(grid.shown), QPainterPath()
    cut.addRect(grid.shown)
    cut.addRect(box)
    painter.fillPath(cut, faded(colours.canvas, 0.8))
    stroke_with(painter, pen(colours.accent, 2))
    painter.drawRect(box)
    text = "{} × {}".format(*kept.shape)
    tag = QRectF(0, 0, font_of(15, BOLD).width(text) + 24, 30)
    tag.moveCenter(box.center())
    fill_with(painter, colours.accent)
    painter.drawRoundedRect(tag, 6, 6)
    write(painter, text, middle_of(tag), 15, colours.on_accent, weight=BOLD)


class RegionBar(QFrame):
    """The commands for the selected region, which float beside it."""

    def __init__(self, canvas: QWidget, selection: Selection) -> None:
        super().__init__(canvas)
        styled(self, "segments").setAccessibleName("Selection")
        self._canvas = canvas
        commands: dict[str, tuple[str, Callable[[], object]]] = {
            "Copy": ("Copy these cells. (Ctrl+C)", selection.copy),
            "Flip ↔": ("Flip left to right. (Shift+H)", partial(selection.orient, FLIP_ACROSS)),
            "Flip ↕": ("Flip top to bottom. (Shift+V)", partial(selection.orient, FLIP_DOWN)),
            "Turn": ("Turn clockwise. (Shift+R)", partial(selection.orient, TURN)),
            "Clear": ("Leave bare floor. (Delete key)", selection.clear),
        }
        self.buttons = {text: button(text, tip, run) for text, (tip, run) in commands.items()}
        self.buttons["Rows"] = lines = button("Rows ▾", "Insert or delete rows and columns here.")
        lines.setMenu(make_menu(Menu("", selection.line_rows()), lines))
        hbox(*self.buttons.values(), on=self, margins=(5, 3, 5, 3), spacing=4)
        self.hide()

    def stand_by(self, box: QRectF) -> None:
        """Show the bar below a box, or else above it, or else inside its foot."""
        self.adjustSize()
        room, height = self._canvas.rect(), self.height()
        places = (box.bottom() + 8, box.top() - 8 - height, box.bottom() - 8 - height)
        top = next((y for y in places if 0 <= y <= room.height() - height), 0)
        left = max(0, min(box.center().x() - self.width() / 2, room.width() - self.width()))
        self.move(round(left), round(top))
        self.show()
