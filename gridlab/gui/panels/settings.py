"""What stands beside the Layout view: a tile's settings or a table's rows, above the world's settings."""

from functools import cached_property
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from gridlab.gui.model.workspace import Workspace
from gridlab.gui.panels.tile_settings import TileSettingsPanel
from gridlab.gui.panels.world import WorldPanel
from gridlab.gui.widgets.basics import label, rule, styled, vbox
from gridlab.worlds.table import TableWorld
from gridlab.worlds.world import World

if TYPE_CHECKING:
    from gridlab.gui.panels.table_editor.panel import TableEditor

_HINT = (
    "With Select or Inspect, drag a start, a goal, a portal or its target to move it. "
    "Drag an edge of the map to resize it. Delete clears the selection."
)


class SettingsPanel(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        styled(self, "panel")
        self._workspace = workspace
        self.tile, self.world = TileSettingsPanel(workspace), WorldPanel(workspace)
        self._tile_part, self._table_part = QWidget(), QWidget()
        vbox(self.tile, rule(), on=self._tile_part, spacing=0)
        self._table_box = vbox(on=self._table_part)
        self._hint = label(_HINT, "muted", wrap=True)
        self._hint.setContentsMargins(14, 6, 14, 10)
        vbox(self._tile_part, (self._table_part, 1000), self.world, self._hint, None, on=self, spacing=0)

    @cached_property
    def editor(self) -> "TableEditor":
        from gridlab.gui.panels.table_editor.panel import TableEditor

        self._table_box.addWidget(editor := TableEditor(self._workspace))
        return editor

    def show_what_applies(self) -> None:
        world = self._workspace.document.world
        self._tile_part.setVisible(isinstance(world, World))
        self._hint.setVisible(isinstance(world, World) and self._workspace.view.view == "layout")
        self._table_part.setVisible(isinstance(world, TableWorld))
        if isinstance(world, TableWorld):
            self.editor.show()
