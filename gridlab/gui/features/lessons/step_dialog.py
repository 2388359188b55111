"""The dialog for a step's title, text, plot and panels."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QCheckBox, QLineEdit, QPlainTextEdit, QWidget

from gridlab.coursework.lessons import Step
from gridlab.coursework.moments import PANELS, Moment, usual_panels
from gridlab.errors import InputError
from gridlab.gui.dialogs.base import FormDialog
from gridlab.gui.features.lessons.prose_view import ProseView
from gridlab.gui.widgets.basics import described, hbox, label, scrolling
from gridlab.gui.widgets.fields import Dropdown
from gridlab.render.plots.catalogue import PLOTS

_SYNTAX = r"A line that begins with “- ” is a bullet, and TeX goes between \( and \). It will look like this:"


class StepDialog(FormDialog):
    """Asks about a step, and calls `keep(words, plot, panels)`, which may raise InputError."""

    def __init__(
        self,
        parent: QWidget,
        verb: str,
        step: Step,
        moment: Moment,
        keep: Callable[[Step, str | None, tuple[str, ...] | None], None],
        remark: str = "",
    ) -> None:
        super().__init__(parent, f"{verb} Step", "Add" if verb == "Add" else "OK", 520)
        plots = moment.possible_plots
        self._step, self._plots, self._keep = step, plots, keep
        self._usual_panels = usual_panels(moment.cell is not None)
        self.title = described(QLineEdit(str(step.get("title", ""))), "Title", "A few words. Optional.")
        self.text = described(
            QPlainTextEdit(str(step.get("text", ""))), "Text", "A few sentences. Ctrl+Enter finishes."
        )
        self.text.setTabChangesFocus(True)
        self.text.setMinimumHeight(120)
        self.plot = described(Dropdown(), "Plot", "The plot that the step brings up, and that Present shows.")
        self.plot.addItems([PLOTS[key].title for key in plots])
        self.plot.setCurrentIndex(plots.index(step["plot"]) if step.get("plot") in plots else 0)
        self.preview = ProseView()
        self._preview_area = scrolling(self.preview)
        self._preview_area.setFixedHeight(96)
        self.text.textChanged.connect(self._show_preview)
        self.panels = {key: QCheckBox(name) for key, name in PANELS.items()}
        for key, box in self.panels.items():
            box.setChecked(key in moment.shown_panels)
        parts = label("Title"), self.title, label("Text"), self.text, label(_SYNTAX, "muted", wrap=True)
        for widget in (*parts, self._preview_area, label("Plot"), self.plot, label("When presenting, show")):
            self.body.addWidget(widget)
        self.body.addLayout(hbox(*self.panels.values(), None, spacing=16))
        self._show_preview()
        if remark:
            self.body.addWidget(label(remark, "muted", wrap=True))
        QShortcut(QKeySequence("Ctrl+Return"), self, self.accept)
        self.title.setFocus(Qt.FocusReason.TabFocusReason)

    def _show_preview(self) -> None:
        self.preview.show_text(self.text.toPlainText())

    def apply(self) -> None:
        if not (panels := tuple(key for key, box in self.panels.items() if box.isChecked())):
            raise InputError("choose at least one thing to show when presenting")
        index = self.plot.currentIndex()
        plot = self._plots[index] if index or "plot" in self._step else None
        words = {"title": self.title.text().strip(), "text": self.text.toPlainText()}
        self._keep(
            words, plot, None if panels == self._usual_panels and "panels" not in self._step else panels
        )
