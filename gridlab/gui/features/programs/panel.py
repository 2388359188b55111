"""What joins the inspector while a program is watched: its verdict, its source and its printing."""

from collections.abc import Callable

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QFrame, QStackedWidget, QWidget

from gridlab.algorithms.tape import Tape
from gridlab.gui.features.programs.source_view import CodeText, SourceView
from gridlab.gui.model.playback import Playback
from gridlab.gui.panels.inspector import Inspector
from gridlab.gui.widgets.basics import button, hbox, label, rule, styled, vbox
from gridlab.gui.widgets.menus import literal
from gridlab.gui.widgets.segmented import Segment, Segmented
from gridlab.gui.widgets.throttle import Throttle
from gridlab.gui.widgets.wrapped import WrappedLabel
from gridlab.numerals import counted
from gridlab.render.keys import native_keys
from gridlab.render.wording import sentence

_PRINTED_ENDS = 2500
"""The lines that are shown from each end of a long output."""
_LONGEST_NAME = 22
_CARD_ROLES = {True: "chosen", False: "problem", None: "card"}


class ProgramPanel(QObject):
    """The verdict stands above the inspector's arithmetic, and the source takes the pseudocode's place."""

    def __init__(self, playback: Playback, inspector: Inspector, go_to_mistake: Callable[[], None]) -> None:
        super().__init__(inspector)
        self._playback, self._inspector = playback, inspector
        self._tape: Tape | None = None
        self.headline, self.detail = label(role="heading", wrap=True), WrappedLabel("", 5)
        self.go = button("Go to the first wrong update", "Shift+K", go_to_mistake, role="link")
        self.card, self._verdict = QFrame(), QWidget()
        self.card.setAccessibleName("Verdict")
        vbox(self.headline, self.detail, self.go, on=self.card, margins=(10, 7, 4, 6), spacing=2)
        vbox(self.card, on=self._verdict, margins=(14, 2, 14, 4))

        self.source, self.printed = SourceView(), CodeText("Printed", "All that the program printed.")
        pages = QStackedWidget()
        for page in (self.source, self.printed):
            pages.addWidget(page)
        tabs = Segment("source", "Source"), Segment("printed", "Printed", "All that the program printed")
        self.tabs, self._listing = Segmented("Source or printing", tabs, padding=8), QWidget()
        self.tabs.set_current("source")
        self.tabs.chosen.connect(lambda key: pages.setCurrentWidget(getattr(self, key)))
        row = hbox(self.tabs, None, margins=(14, 2, 14, 0))
        vbox(rule(), row, (pages, 1), on=self._listing, spacing=3)

        inspector.body.insertWidget(0, self._verdict)
        inspector.body.addWidget(self._listing, 1)
        self._throttle = Throttle(self._refresh, 50, self)
        for signal in (playback.frame_changed, playback.state_changed):
            signal.connect(self._throttle.request)
        playback.code_changed.connect(self._follow_code)
        self._follow_code()

    def _follow_code(self) -> None:
        watching = self._playback.code is not None
        self._verdict.setVisible(watching)
        self._listing.setVisible(watching)
        self._inspector.show_parts(arithmetic=True, pseudocode=not watching)
        self._refresh()

    def _refresh(self) -> None:
        playback, frame = self._playback, self._playback.frame
        if (code := playback.code) is None:
            self._tape = None
            return
        tape = frame.spec.tape if frame else None
        if tape is not self._tape:
            self._tape = tape
            self._show_listing(tape)
        name = code.path.name
        name = name if len(name) <= _LONGEST_NAME else f"…{name[-_LONGEST_NAME:]}"
        self.tabs.set_text("source", literal(name))
        if frame and tape:
            self._show_assessment(tape, frame.position)
            return
        self.go.hide()
        if playback.problem:
            self._say("It can't be run.", sentence(playback.problem), "problem")
        elif playback.idle:
            self._say("It was stopped.", native_keys("Save it, or press Ctrl+Shift+R, to run it again."))
        else:
            self._say("Running it…", "")

    def _show_assessment(self, tape: Tape, position: int) -> None:
        assessment = tape.assessment
        is_there = assessment.position == position
        self._say(assessment.headline, assessment.detail, _CARD_ROLES[assessment.right])
        self.go.setVisible(assessment.position is not None and not is_there)
        self.go.setText(
            "Go to where it ended" if assessment.state is None else "Go to the first wrong update"
        )
        if assessment.line and (is_there or position == 0):
            self.source.light(assessment.line, is_wrong=assessment.right is False)
        else:
            self.source.light(tape.line_at(position), is_wrong=False)

    def _show_listing(self, tape: Tape | None) -> None:
        printed = tape.printed.splitlines() if tape else []
        self.tabs.set_text("printed", f"Printed ({len(printed):,})" if printed else "Printed")
        if (left_out := len(printed) - 2 * _PRINTED_ENDS) > 0:
            printed[_PRINTED_ENDS:-_PRINTED_ENDS] = [f"… {counted(left_out, 'line')} left out …"]
        self.printed.set_lines(printed)
        self.source.set_lines(tape.source if tape else ())

    def _say(self, headline: str, detail: str, role: str = "card") -> None:
        self.headline.setText(headline[:200])
        self.detail.set_text(detail)
        self.detail.setVisible(bool(detail))
        if self.card.property("role") != role:
            styled(self.card, role)
