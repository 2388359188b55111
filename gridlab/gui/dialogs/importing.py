"""File > Import: choosing one of the installed Gymnasium environments."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from gridlab.errors import InputError
from gridlab.gui.dialogs.base import FormDialog, showing_refusal
from gridlab.gui.dialogs.waiting import wait_for
from gridlab.gui.widgets.basics import label, plain_list
from gridlab.render.table.forms import laid_out
from gridlab.worlds.base import BaseWorld
from gridlab.worlds.imports import from_gymnasium, installed_environments


def ask_to_import(parent: QWidget, use: Callable[[BaseWorld], object]) -> None:
    with showing_refusal(parent, "Nothing can be imported."):
        names = wait_for(parent, "Looking for environments…", installed_environments, cancellable=True)
        if not names:
            raise InputError("no installed Gymnasium environment has a table of transitions, env.P")
        ImportDialog(parent, names, use).open()


class ImportDialog(FormDialog):
    def __init__(self, parent: QWidget, names: list[str], use: Callable[[BaseWorld], object]) -> None:
        super().__init__(parent, "Import from Gymnasium", "Import")
        self._use = use
        self.names = plain_list("Environments", 320)
        self.names.addItems(names)
        self.names.ensurePolished()  # or the rows are placed without their padding, and overlap
        self.names.setCurrentRow(0)
        self.names.itemDoubleClicked.connect(self.accept)
        self.body.addWidget(
            label("These installed environments have a table of transitions, env.P.", wrap=True)
        )
        self.body.addWidget(self.names)
        self.names.setFocus()

    def apply(self) -> None:
        name = self.names.currentItem().text()
        self._use(wait_for(self, "Importing…", lambda: laid_out(from_gymnasium(name)), cancellable=True))
