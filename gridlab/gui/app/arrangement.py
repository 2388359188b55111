"""Where the panels stand in the window, and remembering it between launches."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSplitter, QWidget

from gridlab.gui.model.settings import recall_number, remember
from gridlab.gui.panels.division import Edge
from gridlab.gui.panels.grid_area import SHARES, GridArea
from gridlab.gui.panels.side import SidePanel
from gridlab.gui.widgets.basics import hbox
from gridlab.gui.widgets.guard import guarded

_NARROW = 960
"""In less width, the side panel joins the grid's area, so that the header and the transport span both."""
_LEAST_SIDE, _LEAST_MIDDLE = 300, 560
_ROOMY_MIDDLE = 900
"""The side panel narrows to leave this width, in which the header and the transport take a row each."""
_EDGES: tuple[Edge, ...] = ("right", "bottom")


@guarded
class Arrangement(QWidget):
    """Three columns: the tools, the middle with the grid's area in it, and the side panel."""

    def __init__(self, tools: QWidget, middle: QWidget, area: GridArea, side: SidePanel) -> None:
        super().__init__()
        self._area, self._side = area, side
        self._side_width = round(recall_number("side_width", _LEAST_SIDE, 2000) or 0)
        """The width that the user has dragged the side panel to, or 0."""
        for edge in _EDGES:
            if share := recall_number(f"plots_{edge}", *SHARES):
                area.shares[edge] = share
        middle.setMinimumWidth(_LEAST_MIDDLE)
        side.setMinimumWidth(_LEAST_SIDE)
        self.splitter = QSplitter(Qt.Orientation.Horizontal, handleWidth=1, childrenCollapsible=False)
        self.splitter.addWidget(middle)
        self.splitter.addWidget(side)
        self.splitter.setStretchFactor(0, 1)
        hbox(tools, (self.splitter, 1), on=self, spacing=0)
        self.splitter.splitterMoved.connect(self._take_side_width)
        side.changed.connect(self._place_side)

    def reset(self) -> None:
        self._side_width = 0
        self._area.reset()
        self._place_side()

    def remember(self) -> None:
        remember("side_width", str(self._side_width))
        for edge in _EDGES:
            remember(f"plots_{edge}", str(self._area.shares.get(edge, 0)))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place_side()

    def _take_side_width(self) -> None:
        self._side_width = self._side.width()

    def _place_side(self) -> None:
        side = self._side
        joins_area = self.width() < _NARROW and side.is_open
        self._area.set_side(side if joins_area else None)
        if not joins_area and side.parent() is not self.splitter:
            self.splitter.addWidget(side)
        side.setVisible(side.is_open)
        if not joins_area:
            spare = max(_LEAST_SIDE, self.splitter.width() - 1 - _ROOMY_MIDDLE)
            width = self._side_width or min(
                spare, 330 if self.width() < 1600 and not side.has_long_lines else 400
            )
            self.splitter.setSizes([self.splitter.width() - width - 1, width])
