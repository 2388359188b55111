"""The canvas with the plots beside or below it, and in a narrow window with the side panel too."""

from functools import partial

from PySide6.QtCore import QPoint, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QMouseEvent, QResizeEvent
from PySide6.QtWidgets import QFrame, QWidget

from gridlab.gui.canvas.canvas import Canvas, suited_to
from gridlab.gui.model.view_state import PANE_FIELDS
from gridlab.gui.model.workspace import Workspace
from gridlab.gui.panels.division import Division, Edge, divide
from gridlab.gui.panels.plots import PlotsPanel
from gridlab.gui.widgets.basics import described, styled, vbox
from gridlab.gui.widgets.guard import guarded
from gridlab.gui.widgets.slot import PanelSlot
from gridlab.render.drawing import drawn_size
from gridlab.render.grid.scene import Scene
from gridlab.worlds.table import TableWorld

SHARES = (0.15, 0.8)
"""The least and the most of the area that the user can drag the plots to."""
_GRIP = 5
_SETTINGS_HEIGHT, _INSPECTOR_HEIGHT = 150, 290
"""The least room for the side panel where it stands below the grid."""


@guarded
class _Divider(QWidget):
    dragged = Signal(QPoint)
    double_clicked = Signal()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        event.accept()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.dragged.emit(self.mapToParent(event.position().toPoint()))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.double_clicked.emit()


@guarded
class GridArea(QWidget):
    def __init__(self, workspace: Workspace, canvas: Canvas, plots: PlotsPanel) -> None:
        super().__init__()
        self._document, self._view, self._playback = workspace.document, workspace.view, workspace.playback
        self._canvas, self._plots, self._slot = canvas, plots, PanelSlot(plots)
        self._side_frame = styled(QFrame(), "inset")
        self._side_box = vbox(on=self._side_frame)
        self._has_side = self._has_plots = False
        self._only_grid = False
        self._divided_for: object = None
        self.shares: dict[Edge, float] = {}
        """How much of the area the user has dragged the plots to, on each edge."""
        self.division = Division(QRect(), QRect(), "right")
        tip = "Drag to resize the plots. Double-click to fit them to the grid."
        self.divider = described(styled(_Divider(), "divider"), "Size of the plots", tip)
        for part in (canvas, self._slot, self._side_frame, self.divider):
            part.setParent(self)
        self.setMinimumSize(canvas.minimumSize())
        self.divider.dragged.connect(self._drag_divider)
        self.divider.double_clicked.connect(self.reset)
        document = self._document
        edits = document.opened, document.changed, document.stack.indexChanged
        for signal in (*edits, self._slot.changed):
            signal.connect(self._arrange)
        plots.content_changed.connect(self._follow_plots)
        self._playback.state_changed.connect(self._follow_plots)
        self._view.changed.connect(self._follow_view)

    def set_side(self, side: QWidget | None) -> None:
        """Make room for the side panel, or stop doing so."""
        if side and side.parent() is not self._side_frame:
            self._side_box.addWidget(side)
        self._has_side = side is not None
        self._arrange()

    def set_only_grid(self, only: bool) -> None:
        self._only_grid = only
        self._arrange()

    def reset(self) -> None:
        self.shares.clear()
        self._arrange()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _follow_plots(self) -> None:
        """Plots come at once, but go only when the run is at rest: on its way to a place it has none."""
        has_plots = self._plots.has_content
        if has_plots != self._has_plots and (has_plots or self._playback.idle):
            self._has_plots = has_plots
            self._arrange()

    def _follow_view(self, name: str) -> None:
        if name in PANE_FIELDS:
            self._arrange()

    def _drag_divider(self, to: QPoint) -> None:
        both, edge = self.division.grid.united(self.division.plots), self.division.edge
        share = 1 - (to.x() / both.width() if edge == "right" else to.y() / both.height())
        self.shares[edge] = min(max(share, SHARES[0]), SHARES[1])
        self._arrange()

    def _arrange(self) -> None:
        world, view = self._document.settled_world, self._view
        if not self._document.in_drag:  # the grid holds still under a stroke
            self._slot.set_useful(self._has_plots and view.view != "layout" and not self._only_grid)
        picture = {name: getattr(view, name) for name in PANE_FIELDS}
        plots, side_height = self._slot.is_open, 0
        if self._has_side and not self._only_grid:
            side_height = _SETTINGS_HEIGHT if view.view == "layout" else _INSPECTOR_HEIGHT
        places = world.places if isinstance(world, TableWorld) else None
        needs = self.size(), type(world), world.shape, places, picture, plots, side_height, dict(self.shares)
        if needs != self._divided_for:
            self._divided_for = needs
            cell = partial(self._cell_size, Scene(world, **picture))
            self._place(divide(self.rect(), cell, self.shares, plots=plots, side_height=side_height))

    def _cell_size(self, scene: Scene, canvas: QSize) -> float:
        padding = self._canvas.size().toSizeF() - self._canvas.room.size()
        room = QRectF(QPoint(), canvas.toSizeF() - padding)
        return drawn_size(suited_to(scene, room), room)

    def _place(self, division: Division) -> None:
        self.division = division
        grid, plots, edge, side = division
        beside = edge == "right"
        self._canvas.setGeometry(grid)
        self._side_frame.setGeometry(side)
        self._side_frame.setVisible(not side.isEmpty())
        if self._slot.is_open:
            is_row = plots.width() > 1.5 * plots.height()
            self._plots.set_orientation(Qt.Orientation.Horizontal if is_row else Qt.Orientation.Vertical)
            self._slot.setGeometry(plots)
        grip = QSize(_GRIP, plots.height()) if beside else QSize(plots.width(), _GRIP)
        self.divider.setGeometry(QRect(plots.topLeft(), grip))
        self.divider.setCursor(Qt.CursorShape.SplitHCursor if beside else Qt.CursorShape.SplitVCursor)
        self.divider.setVisible(self._slot.is_open and not grid.united(plots).intersects(side))
