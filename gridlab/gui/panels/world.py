"""The left side of the window, with the panels that suit the open world."""

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QWidget

from gridlab.gui.model.workspace import Workspace
from gridlab.gui.panels.paint import PaintPanel
from gridlab.gui.panels.rules import ParametersPanel, RulesPanel
from gridlab.gui.widgets.basics import rule, scrolling, styled, vbox
from gridlab.gui.widgets.guard import guarded
from gridlab.worlds.world import World


@guarded
class WorldPanel(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._document = workspace.document
        self.paint = PaintPanel(workspace)
        self.parameters: ParametersPanel | None = None
        self.rules: RulesPanel
        self._kind: type | None = None
        self._line = rule()
        self._content = styled(QWidget(), "panel")
        self._column = vbox((self.paint, 1000), self._line, None, on=self._content, spacing=0)
        vbox(scrolling(self._content), on=self)
        self._document.opened.connect(self._follow_world)
        self._follow_world()

    def minimumSizeHint(self) -> QSize:
        return QSize(self._content.minimumSizeHint().width() + 9, 100)

    def _follow_world(self) -> None:
        world = self._document.world
        if type(world) is not self._kind:
            for old in (self.rules, self.parameters) if self._kind else ():
                if old:
                    old.hide()
                    old.deleteLater()
            self._kind = type(world)
            self.rules = RulesPanel(self._document)
            self._column.insertWidget(self._column.count() - 1, self.rules)
            self.parameters = ParametersPanel(self._document) if world.parameter_options else None
            if self.parameters:
                self._column.insertWidget(0, self.parameters)
            self.paint.setVisible(isinstance(world, World))
            self._line.setVisible(isinstance(world, World) or bool(self.parameters))
            self.updateGeometry()
