"""What the app's dialogs share. None blocks its caller: each reports back when it is answered."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QPushButton, QVBoxLayout, QWidget

from gridlab.errors import InputError
from gridlab.gui.widgets.basics import label

Role = QDialogButtonBox.ButtonRole


def sentence(message: object) -> str:
    text = str(message)
    return text[:1].upper() + text[1:] + ("" if text.endswith((".", "?")) else ".")


class Dialog(QDialog):
    def __init__(self, parent: QWidget | None, title: str, width: int = 340) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(title)
        self.setMinimumWidth(width)
        self.body = QVBoxLayout()
        self.body.setSpacing(8)
        self.buttons = QDialogButtonBox()
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        column = QVBoxLayout(self)
        column.setContentsMargins(18, 16, 18, 14)
        column.setSpacing(14)
        column.addLayout(self.body, 1)
        column.addWidget(self.buttons)

    def add_button(
        self, text: str, role: Role = Role.ActionRole, run: Callable[[], object] | None = None
    ) -> QPushButton:
        made = self.buttons.addButton(text, role)
        made.setAutoDefault(False)
        made.setDefault(role == Role.AcceptRole)
        if run:
            made.clicked.connect(lambda: run())
        return made


class FormDialog(Dialog):
    """Stays open, with the reason, if `apply` refuses what was entered."""

    def __init__(self, parent: QWidget, title: str, verb: str = "OK", width: int = 340) -> None:
        super().__init__(parent, title, width)
        self.problem = label(role="danger", wrap=True)
        self.problem.hide()
        self.confirm = self.add_button(verb, Role.AcceptRole)
        self.add_button("Cancel", Role.RejectRole)

    def apply(self) -> None:
        raise NotImplementedError

    def accept(self) -> None:
        try:
            self.apply()
        except InputError as error:
            self.complain(sentence(error))
        else:
            super().accept()

    def complain(self, text: str) -> None:
        self.body.addWidget(self.problem)
        self.problem.setText(text)
        self.problem.setVisible(bool(text))
        self.resize(self.width(), max(self.height(), self.heightForWidth(self.width())))


class Message(Dialog):
    """The first answer is the default. Esc, like the `way_out` button, does nothing."""

    def __init__(
        self,
        parent: QWidget,
        heading: str,
        text: str,
        answers: Mapping[str, Callable[[], object]] | None = None,
        way_out: str = "Cancel",
    ) -> None:
        super().__init__(parent, "gridlab", 420)
        self.heading = label(heading[:300], "heading", wrap=True)
        self.words = label(text[:1500], wrap=True)
        self.words.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.body.addWidget(self.heading)
        self.body.addWidget(self.words)
        self.answers: dict[str, QPushButton] = {}
        for index, (answer, run) in enumerate((answers or {}).items()):
            self.answers[answer] = self.add_button(answer, Role.DestructiveRole if index else Role.AcceptRole)
            self.answers[answer].clicked.connect(lambda _=False, run=run: self._answer(run))
        last = way_out if answers else "OK"
        self.answers[last] = self.add_button(last, Role.RejectRole if answers else Role.AcceptRole)
        next(iter(self.answers.values())).setFocus()

    def _answer(self, run: Callable[[], object]) -> None:
        self.accept()
        run()
