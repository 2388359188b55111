"""Drawing a scene of a table world, in the form that suits it."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from gridlab.render.grid.layout import BAR_ROOM, LEGEND_ROOM, LINE, contents_of
from gridlab.render.grid.legend import MarkLabel, draw_legend
from gridlab.render.grid.margins import draw_bar
from gridlab.render.grid.scene import Scene
from gridlab.render.shapes import moved
from gridlab.render.table.charts import draw_charts
from gridlab.render.table.diagram.drawing import draw_diagram
from gridlab.render.table.diagram.fitting import natural_size
from gridlab.render.table.diagram.graph import graph_of
from gridlab.render.table.diagram.places import places_in
from gridlab.render.table.forms import form_of
from gridlab.render.table.listing import HEADER, ROW, draw_listing
from gridlab.render.table.panes import TablePane, panes_of, rooms_of
from gridlab.render.text import BOLD, write
from gridlab.worlds.table import TableWorld

_DRAW = {"diagram": draw_diagram, "charts": draw_charts, "list": draw_listing}
_CHARTS, _LIST_WIDTH, _LISTED = 620 + 470j, 560, 24
_TALLEST_BAR = 190


def pane_size(scene: Scene) -> complex:
    """The width and height that one run's picture wants, with type of the usual size."""
    world, form = scene.world, form_of(scene)
    assert isinstance(world, TableWorld)
    if form == "list":
        return complex(_LIST_WIDTH, HEADER + ROW * min(len(world.states), _LISTED) + 1)
    return (
        _CHARTS
        if form == "charts"
        else natural_size(graph_of(world), scene.fitted_places or places_in(world))
    )


def wanted_room(scene: Scene) -> QRectF:
    """The room that the whole picture wants, at the scene's size of type."""
    size, count = pane_size(scene), len(contents_of(scene))
    width = count * size.real + (BAR_ROOM if _has_bar(scene) else 0)
    legend = LEGEND_ROOM * scene.legend_lines if scene.show_legend else 0
    height = size.imag + legend + (LINE + 6 if count > 1 else 0)
    return QRectF(0, 0, width * scene.type_scale, height * scene.type_scale)


def enlargement(scene: Scene, rect: QRectF) -> float:
    """How many times the room that it wants the picture gets."""
    return _enlargement(scene, _rooms(scene, rect)[0])


def _enlargement(scene: Scene, room: QRectF) -> float:
    size = pane_size(scene)
    return min(room.width() / size.real, room.height() / size.imag)


def _has_bar(scene: Scene) -> bool:
    return scene.show_bar and scene.view != "layout" and form_of(scene) == "diagram"


def _rooms(scene: Scene, rect: QRectF) -> list[QRectF]:
    count, with_bar = len(contents_of(scene)), _has_bar(scene)
    ways = (rooms_of(scene, rect, count, with_bar=with_bar, stacked=each) for each in (False, True))
    return max(ways, key=lambda rooms: _enlargement(scene, rooms[0]))


def lay_out_table(scene: Scene, rect: QRectF) -> list[TablePane]:
    return panes_of(scene, _rooms(scene, rect))


def draw_table(painter: QPainter, rect: QRectF, scene: Scene) -> None:
    panes, px, entries = lay_out_table(scene, rect), scene.type_scale, dict[str, MarkLabel]()
    with moved(painter):
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for pane in panes:
            entries |= {entry.words: entry for entry in _DRAW[form_of(scene)](painter, pane)}
            at, room = complex(pane.room.center().x(), pane.room.top() - 0.7 * LINE * px), pane.room.width()
            write(painter, pane.caption, at, 12 * px, scene.colours.text, weight=BOLD, room=room)
        whole = panes[0].room.united(panes[-1].room)
        if _has_bar(scene) and (scale := panes[0].scale):
            height = min(whole.height() - 24 * px, _TALLEST_BAR * px)
            bar = QRectF(round(whole.right() + 9 * px), whole.center().y() - height / 2, 8 * px, height)
            draw_bar(painter, scene, scale, bar)
        if scene.show_legend:
            below = QRectF(rect.left(), whole.bottom() + 3 * px, rect.width(), rect.bottom() - whole.bottom())
            draw_legend(painter, below, rect.left() + 6 * px, [*entries.values()], scene.colours, px)
