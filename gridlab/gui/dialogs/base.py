"""What the app's dialogs share. None blocks its caller: each reports back when it is answered."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QPushButton, QWidget

from gridlab.errors import InputError
from gridlab.gui.model.jobs import Cancelled
from gridlab.gui.widgets.basics import label, vbox
from gridlab.gui.widgets.form import OptionForm
from gridlab.gui.widgets.guard import guarded
from gridlab.options import Option
from gridlab.render.wording import sentence

Role = QDialogButtonBox.ButtonRole
Then = Callable[[], object]
"""What to do once a question is answered."""


class Dialog(QDialog):
    def __init__(self, parent: QWidget | None, title: str, width: int = 340) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(title)
        self.setMinimumWidth(width)
        self.body = vbox(spacing=8)
        self.buttons = QDialogButtonBox()
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        vbox((self.body, 1), self.buttons, on=self, margins=(18, 16, 18, 14), spacing=14)

    def add_button(self, text: str, role: Role = Role.ActionRole, run: Then | None = None) -> QPushButton:
        made = self.buttons.addButton(text, role)
        made.setAutoDefault(False)
        made.setDefault(role == Role.AcceptRole)
        if run:
            made.clicked.connect(lambda: run())
        return made


@guarded
class FormDialog(Dialog):
    """A dialog that stays open if `apply` refuses what was entered, or is cancelled."""

    def __init__(self, parent: QWidget | None, title: str, verb: str = "OK", width: int = 340) -> None:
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
        except Cancelled:
            pass
        except InputError as error:
            self.complain(sentence(error))
        else:
            super().accept()

    def complain(self, text: str) -> None:
        self.body.addWidget(self.problem)
        self.problem.setText(text)
        self.problem.setVisible(bool(text))
        self.resize(self.width(), max(self.height(), self.heightForWidth(self.width())))


class OptionsDialog(FormDialog):
    """Asks for options, and calls `run` with them as keywords."""

    def __init__(
        self, parent: QWidget, title: str, verb: str, options: Sequence[Option], run: Callable[..., object]
    ) -> None:
        super().__init__(parent, title, verb, 300)
        self._run = run
        self.form = OptionForm(options, 110)
        self.body.addWidget(self.form)
        self.form.fields[options[0].name].control.setFocus(Qt.FocusReason.TabFocusReason)

    def apply(self) -> None:
        self._run(**self.form.read())


class MessageDialog(Dialog):
    """A message or a question. The first answer is the default, and Esc or `way_out` only closes it."""

    def __init__(
        self,
        parent: QWidget,
        heading: str,
        text: str,
        answers: Mapping[str, Then] | None = None,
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

    def _answer(self, run: Then) -> None:
        self.accept()
        run()


@contextmanager
def showing_refusal(parent: QWidget, heading: str) -> Iterator[None]:
    """Show an InputError as a message. Work that the user cancelled ends without one."""
    try:
        yield
    except Cancelled:
        pass
    except InputError as error:
        MessageDialog(parent, heading, sentence(error)).open()
