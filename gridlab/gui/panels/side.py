"""The column on the right: the algorithm and the inspector, or else the world's settings or its table."""

from functools import cached_property
from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from gridlab.gui.model.workspace import Workspace
from gridlab.gui.widgets.basics import scrolling, styled, vbox
from gridlab.gui.widgets.slot import PanelSlot
from gridlab.worlds.table import TableWorld

if TYPE_CHECKING:
    from gridlab.gui.panels.settings import SettingsPanel


class SidePanel(QWidget):
    changed = Signal()
    """`is_open` or `has_long_lines` may have changed."""

    def __init__(self, workspace: Workspace, run_panel: QWidget) -> None:
        super().__init__()
        styled(self, "panel")
        self._workspace = workspace
        self._document, self._view = workspace.document, workspace.view
        self._settings_area, self._run = scrolling(QWidget()), PanelSlot(run_panel)
        vbox(self._settings_area, self._run, on=self, spacing=0)
        self._run.changed.connect(self.changed)
        workspace.playback.code_changed.connect(self.changed)
        self._document.opened.connect(self._refresh)
        self._view.changed.connect(self._follow_view)
        self._refresh()

    @property
    def is_open(self) -> bool:
        """Whether it has anything to show."""
        return self._run.is_open or not self._settings_area.isHidden()

    @property
    def shows_table(self) -> bool:
        return isinstance(self._document.world, TableWorld) and not self._settings_area.isHidden()

    @property
    def has_long_lines(self) -> bool:
        """Whether it holds a table's rows or a program's source."""
        return self.shows_table or self._workspace.playback.code is not None

    @cached_property
    def settings(self) -> "SettingsPanel":
        from gridlab.gui.panels.settings import SettingsPanel

        self._settings_area.setWidget(settings := SettingsPanel(self._workspace))
        return settings

    def _follow_view(self, name: str) -> None:
        if name in ("view", "show_settings"):
            self._refresh()

    def _refresh(self) -> None:
        shows_settings = self._view.view == "layout" or self._view.show_settings
        if shows_settings:
            self.settings.show_what_applies()
        self._settings_area.setVisible(shows_settings)
        self._run.set_useful(not shows_settings)
        self.changed.emit()
