"""A place for a panel that both the user and the window may hide."""

from PySide6.QtCore import QEvent, QObject, Signal
from PySide6.QtWidgets import QWidget

from gridlab.gui.widgets.basics import vbox
from gridlab.gui.widgets.guard import guarded


@guarded
class PanelSlot(QWidget):
    """Shows its panel while the window has a use for it, unless the user has hidden the panel itself."""

    changed = Signal()

    def __init__(self, panel: QWidget) -> None:
        super().__init__()
        self._panel, self._useful = panel, True
        self.is_open = True
        vbox(panel, on=self)
        panel.show()
        panel.installEventFilter(self)

    def set_useful(self, useful: bool) -> None:
        self._useful = useful
        self._refresh()

    def eventFilter(self, panel: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.ShowToParent, QEvent.Type.HideToParent):
            self._refresh()
        return False

    def _refresh(self) -> None:
        if self.is_open != (self._useful and not self._panel.isHidden()):
            self.is_open = not self.is_open
            self.setVisible(self.is_open)
            self.changed.emit()
