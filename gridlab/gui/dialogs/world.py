"""Dialogs about a whole world: a new one, its size, and its title and notes."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QGridLayout, QLineEdit, QPlainTextEdit, QSpinBox, QWidget

from gridlab.errors import InputError
from gridlab.gui.dialogs.base import FormDialog, OptionsDialog
from gridlab.gui.dialogs.waiting import wait_for
from gridlab.gui.model.document import Document
from gridlab.gui.widgets.basics import described, label, vbox
from gridlab.options import Option
from gridlab.render.wording import sentence
from gridlab.worlds import edits
from gridlab.worlds.world import World

_SIDES = {"top": (0, 1), "left": (1, 0), "right": (1, 2), "bottom": (2, 1)}
_MOST_ADDED = 100_000


def ask_for_new_world(
    parent: QWidget,
    name: str,
    options: Sequence[Option],
    make: Callable[..., World],
    use: Callable[[World], object],
) -> None:
    def create(**values: object) -> None:
        use(wait_for(dialog, "Making the world…", lambda: make(**values), cancellable=True))

    dialog = OptionsDialog(parent, f"New {name}", "Create", options, create)
    dialog.open()


class ResizeDialog(FormDialog):
    """Adds or cuts rows and columns. The canvas follows as the numbers change."""

    def __init__(self, parent: QWidget, document: Document) -> None:
        super().__init__(parent, "Resize", "Resize", 300)
        document.settle()
        assert isinstance(document.world, World)
        self._document, self._world = document, document.world
        self.outcome = label(role="title")
        self.sides: dict[str, QSpinBox] = {}
        grid = QGridLayout()
        grid.addWidget(self.outcome, 1, 1, Qt.AlignmentFlag.AlignCenter)
        for side, place in _SIDES.items():
            lines = "Rows" if side in ("top", "bottom") else "Columns"
            self.sides[side] = box = described(
                QSpinBox(), side.capitalize(), f"{lines} to add at the {side}."
            )
            box.setRange(-_MOST_ADDED, _MOST_ADDED)
            box.setAlignment(Qt.AlignmentFlag.AlignCenter)
            box.setFixedWidth(84)
            box.valueChanged.connect(self._preview)
            named = vbox(spacing=2)
            named.addWidget(label(side.capitalize(), "muted"), 0, Qt.AlignmentFlag.AlignCenter)
            named.addWidget(box)
            grid.addLayout(named, *place, Qt.AlignmentFlag.AlignCenter)
        self.body.addWidget(
            label("Add rows and columns on each side. A negative number cuts them off.", wrap=True)
        )
        self.body.addLayout(grid)
        self.sides["top"].setFocus(Qt.FocusReason.TabFocusReason)
        self.rejected.connect(document.abandon)
        self.move(parent.mapToGlobal(QPoint(8, 60)))  # clear of the canvas
        self.outcome.setText("{}×{}".format(*self._world.shape))

    def _resized(self) -> World:
        return edits.resized(self._world, **{side: box.value() for side, box in self.sides.items()})

    def _preview(self) -> None:
        try:
            self._document.preview(self._resized())
        except InputError as error:
            self.complain(sentence(error))
        else:
            self.complain("")
            self.outcome.setText("{}×{}".format(*self._document.world.shape))

    def apply(self) -> None:
        self._document.preview(self._resized())
        self._document.commit("Resize")


class DescribeDialog(FormDialog):
    def __init__(self, parent: QWidget, document: Document) -> None:
        super().__init__(parent, "Title and Notes", width=440)
        self._document = document
        self.title = described(QLineEdit(document.world.title), "Title", "Shown above the world.")
        self.notes = described(QPlainTextEdit(document.world.notes), "Notes", "Shown below the world.")
        self.notes.setTabChangesFocus(True)
        self.notes.setMinimumHeight(110)
        for widget in (label("Title"), self.title, label("Notes"), self.notes):
            self.body.addWidget(widget)
        self.title.setFocus(Qt.FocusReason.TabFocusReason)

    def apply(self) -> None:
        world = replace(self._document.world, title=self.title.text().strip(), notes=self.notes.toPlainText())
        self._document.edit(world, "Change Title and Notes")
