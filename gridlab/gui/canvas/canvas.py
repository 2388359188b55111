"""The world on the screen: a pyqtgraph view that shows the workspace's scene, with zoom and pan."""

from dataclasses import replace

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QNativeGestureEvent, QWheelEvent

from gridlab.gui.canvas.tools import has_moved_on
from gridlab.gui.model.view_state import ViewState
from gridlab.gui.model.workspace import Workspace
from gridlab.gui.widgets.guard import guarded
from gridlab.gui.widgets.painted_item import PaintedItem
from gridlab.gui.widgets.theme import THEME
from gridlab.gui.widgets.throttle import Throttle
from gridlab.mdp import Cell
from gridlab.render.drawing import draw_scene
from gridlab.render.grid.geometry import GridGeometry
from gridlab.render.grid.layout import GridPane, lay_out
from gridlab.render.grid.scene import Camera, PaintPreview, Scene
from gridlab.worlds.edits import ARROW_PAINTS

LARGEST_ZOOM = 400
_FINEST_NOTCH = 15
"""A mouse's wheel turns by 120, or if it is a fine one by an eighth of that."""
_SWIPE_PAUSE = 200
"""The milliseconds within which scrolling belongs to the same swipe."""
_FROM_VIEW_STATE = ViewState.__annotations__.keys() & Scene.__annotations__.keys()
_NARROW, _FEW_COLUMNS = 340, 8


def is_drag(pressed: QPointF, now: QPointF) -> bool:
    """Whether the pointer has moved further than it does in a click."""
    return (now - pressed).manhattanLength() > 4


def suited_to(scene: Scene, room: QRectF) -> Scene:
    """The scene for a room. A narrow one has a longer legend, and no colour bar if numbers can then show."""
    if room.width() >= _NARROW:
        return scene
    return replace(scene, legend_lines=2, show_bar=scene.world.shape[1] > _FEW_COLUMNS)


@guarded
class Canvas(pg.GraphicsView):  # type: ignore[misc]
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(background=THEME.colours.canvas)
        self.workspace = workspace
        self.camera: Camera | None = None
        self.pointer: Cell | None = None
        self.preview: PaintPreview | None = None
        self.type_scale = 1.0
        self._last_swipe = -_SWIPE_PAUSE
        self._shape = workspace.document.world.shape
        self._redrawing = Throttle(self.viewport().update, 12, self)
        self._picture = PaintedItem(lambda painter: draw_scene(painter, self.room, self.current_scene()))
        self.addItem(self._picture)
        self.setCacheMode(self.CacheModeFlag.CacheNone)
        self.setAcceptDrops(False)
        self.viewport().setAcceptDrops(False)
        self.setMinimumSize(240, 150)
        self.setAccessibleName("World")
        workspace.document.opened.connect(self.fit)
        workspace.document.changed.connect(self._follow_edit)
        workspace.playback.frame_changed.connect(self.viewport().update)
        workspace.view.changed.connect(self.redraw)
        workspace.comparisons.pins_changed.connect(self.redraw)
        THEME.changed.connect(self._follow_theme)

    def current_scene(self) -> Scene:
        workspace, view = self.workspace, self.workspace.view
        frame = None if workspace.problem else workspace.playback.frame
        scene = Scene(
            workspace.document.world,
            frame,
            THEME.colours,
            painted_arrows=view.paint in ARROW_PAINTS and not has_moved_on(frame),
            pins=workspace.comparisons.pins,
            camera=self.camera,
            pointer=self.pointer,
            preview=self.preview,
            type_scale=self.type_scale,
            **{name: getattr(view, name) for name in _FROM_VIEW_STATE},
        )
        return suited_to(scene, self.room)

    def redraw(self) -> None:
        """Repaint soon, but no more often than a screen can show: a mouse reports far more often."""
        self._redrawing.request()

    @property
    def room(self) -> QRectF:
        return QRectF(self.rect()).adjusted(8, 0, -4, 0)

    def panes(self) -> list[GridPane]:
        return lay_out(self.current_scene(), self.room, self.devicePixelRatioF())

    def grid_at(self, position: QPointF) -> GridGeometry:
        """The grid under a point, or else the first."""
        grids = [pane.grid for pane in self.panes()]
        return next((grid for grid in grids if grid.shown.contains(position)), grids[0])

    def fit(self) -> None:
        self.camera, self._shape = None, self.workspace.document.world.shape
        self.redraw()

    def zoom(self, factor: float, about: QPointF | None = None) -> None:
        """Zoom about a point, by default the middle, which stays where it is."""
        grid, fitted = self.grid_at(about or QPointF()), self.panes()[0].fitted_size
        size = min(LARGEST_ZOOM, max(self.camera.size if self.camera else 0, fitted) * factor)
        about = about or grid.area.center()
        row, column = grid.point(about)
        self.camera = Camera(size, row, column) if size > fitted else None
        if self.camera:
            after = self.grid_at(about)
            offset = (after.area.center() - about) / after.size
            self.camera = Camera(size, row + offset.y(), column + offset.x())
        self.redraw()

    def pan(self, pixels: QPointF) -> None:
        if self.camera:
            size, row, column = self.panes()[0].grid.camera
            self.camera = Camera(self.camera.size, row - pixels.y() / size, column - pixels.x() / size)
            self.redraw()

    def bring_into_view(self, cell: Cell) -> None:
        grid = self.panes()[0].grid
        box, area = grid.box(cell), grid.area
        across = max(0, area.left() - box.left()) + min(0, area.right() - box.right())
        self.pan(QPointF(across, max(0, area.top() - box.top()) + min(0, area.bottom() - box.bottom())))

    def wheelEvent(self, event: QWheelEvent) -> None:
        """Two fingers on a trackpad pan. A wheel zooms, as does a pinch that arrives as Ctrl and a wheel."""
        turn = event.angleDelta()
        if self._is_from_fingers(event) and not event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.pan(QPointF(turn) / 2 if event.pixelDelta().isNull() else QPointF(event.pixelDelta()))
        elif turn.y():
            self.zoom(1.25 ** (turn.y() / 120), event.position())

    def _is_from_fingers(self, event: QWheelEvent) -> bool:
        """Only macOS and Wayland say so. Elsewhere fingers go sideways, or by less than a wheel's steps."""
        turn = event.angleDelta()
        plain = (
            event.phase() != Qt.ScrollPhase.NoScrollPhase or turn.x() != 0 or turn.y() % _FINEST_NOTCH != 0
        )
        fingers = plain or 0 < event.timestamp() - self._last_swipe < _SWIPE_PAUSE
        if fingers:
            self._last_swipe = event.timestamp()
        return fingers

    def viewportEvent(self, event: QEvent) -> bool:
        if (
            isinstance(event, QNativeGestureEvent)
            and event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture
        ):
            self.zoom(1 + event.value(), event.position())
            return True
        return bool(super().viewportEvent(event))

    def _follow_edit(self) -> None:
        if self._shape != self.workspace.document.world.shape:
            self.fit()
        self.redraw()

    def _follow_theme(self) -> None:
        self.setBackground(THEME.colours.canvas)
