"""The dialog for a step's title, text and plot."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QWidget

from gridlab.coursework.lessons import Step
from gridlab.gui.dialogs.base import FormDialog
from gridlab.gui.widgets.basics import described, label
from gridlab.gui.widgets.fields import Dropdown
from gridlab.render.plots.catalogue import PLOTS


class StepDialog(FormDialog):
    """Asks for a step's words and plot, and calls `keep(words, plot)`, which may raise InputError."""

    def __init__(
        self,
        parent: QWidget,
        verb: str,
        step: Step,
        plots: list[str],
        keep: Callable[[Step, str | None], None],
        remark: str = "",
    ) -> None:
        super().__init__(parent, f"{verb} Step", "Add" if verb == "Add" else "OK", 520)
        self._step, self._plots, self._keep = step, plots, keep
        self.title = described(QLineEdit(str(step.get("title", ""))), "Title", "A few words. Optional.")
        self.text = described(
            QPlainTextEdit(str(step.get("text", ""))), "Text", "A few sentences. Ctrl+Enter finishes."
        )
        self.text.setTabChangesFocus(True)
        self.text.setMinimumHeight(120)
        self.plot = described(Dropdown(), "Plot", "The plot that the step brings up, and that Present shows.")
        self.plot.addItems([PLOTS[key].title for key in plots])
        self.plot.setCurrentIndex(plots.index(step["plot"]) if step.get("plot") in plots else 0)
        for widget in (label("Title"), self.title, label("Text"), self.text, label("Plot"), self.plot):
            self.body.addWidget(widget)
        if remark:
            self.body.addWidget(label(remark, "muted", wrap=True))
        QShortcut(QKeySequence("Ctrl+Return"), self, self.accept)
        self.title.setFocus(Qt.FocusReason.TabFocusReason)

    def apply(self) -> None:
        index = self.plot.currentIndex()
        plot = self._plots[index] if index or "plot" in self._step else None
        self._keep({"title": self.title.text().strip(), "text": self.text.toPlainText()}, plot)
