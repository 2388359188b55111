"""The column on the right: the algorithm and the inspector, or else the world's settings or its table."""

from functools import cached_property
from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from gridlab.gui.model.workspace import Workspace
from gridlab.gui.panels.tile_settings import TileSettingsPanel
from gridlab.gui.panels.world import WorldPanel
from gridlab.gui.widgets.basics import label, rule, scrolling, styled, vbox
from gridlab.gui.widgets.slot import PanelSlot
from gridlab.worlds.table import TableWorld
from gridlab.worlds.world import World

if TYPE_CHECKING:
    from gridlab.gui.panels.table_editor.panel import TableEditor

_HINT = (
    "With Select or Inspect, drag a start, a goal, a portal or its target to move it. "
    "Drag an edge of the map to resize it. Delete clears the selection."
)


class SidePanel(QWidget):
    changed = Signal()
    """`is_open` may have changed."""

    def __init__(self, workspace: Workspace, run_panel: QWidget) -> None:
        super().__init__()
        styled(self, "panel")
        self._workspace = workspace
        self._document, self._view = workspace.document, workspace.view
        self.tile, self.world = TileSettingsPanel(workspace), WorldPanel(workspace)
        self._tile_part, settings = QWidget(), styled(QWidget(), "panel")
        vbox(self.tile, rule(), on=self._tile_part, spacing=0)
        self._hint = label(_HINT, "muted", wrap=True)
        self._hint.setContentsMargins(14, 6, 14, 10)
        self._table_part = QWidget()
        self._table_box = vbox(on=self._table_part)
        vbox(self._tile_part, (self._table_part, 1000), self.world, self._hint, None, on=settings, spacing=0)
        self._settings, self._run = scrolling(settings), PanelSlot(run_panel)
        vbox(self._settings, self._run, on=self, spacing=0)
        self._run.changed.connect(self.changed)
        self._document.opened.connect(self._refresh)
        self._view.changed.connect(self._follow_view)
        self._refresh()

    @property
    def is_open(self) -> bool:
        """Whether it has anything to show."""
        return self._run.is_open or not self._settings.isHidden()

    @property
    def shows_table(self) -> bool:
        return isinstance(self._document.world, TableWorld) and not self._settings.isHidden()

    @cached_property
    def editor(self) -> "TableEditor":
        from gridlab.gui.panels.table_editor.panel import TableEditor

        self._table_box.addWidget(editor := TableEditor(self._workspace))
        return editor

    def _follow_view(self, name: str) -> None:
        if name in ("view", "show_settings"):
            self._refresh()

    def _refresh(self) -> None:
        shows_settings = self._view.view == "layout" or self._view.show_settings
        self._tile_part.setVisible(isinstance(self._document.world, World))
        self._hint.setVisible(isinstance(self._document.world, World) and self._view.view == "layout")
        self._settings.setVisible(shows_settings)
        self._table_part.setVisible(self.shows_table)
        if self.shows_table:
            self.editor.show()
        self._run.set_useful(not shows_settings)
        self.changed.emit()
