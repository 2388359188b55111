"""Labels, buttons and sections in the app's look. A `role` picks a rule of resources/style.qss."""

from collections.abc import Callable
from html import escape
from typing import TypeVar

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QFrame, QHBoxLayout, QLabel, QPushButton, QScrollArea, QVBoxLayout, QWidget

from gridlab.gui.theme import set_icon

Widget = TypeVar("Widget", bound=QWidget)


def styled(widget: Widget, role: str) -> Widget:
    widget.setProperty("role", role)
    widget.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
    if widget.testAttribute(Qt.WidgetAttribute.WA_WState_Polished):
        widget.style().polish(widget)
    return widget


def described(widget: Widget, name: str, tip: str) -> Widget:
    """Give a control its accessible name and its tooltip, which stays plain text."""
    widget.setAccessibleName(name)
    widget.setAccessibleDescription(tip)
    widget.setToolTip(tooltip(tip))
    return widget


def tooltip(text: str) -> str:
    wrapping = "pre-wrap" if len(text) > 70 else "pre"
    return f"<p style='white-space: {wrapping}'>{escape(text)}</p>" if text else ""


def label(text: str = "", role: str = "", *, wrap: bool = False) -> QLabel:
    """Plain text, whatever it holds. Roles: heading, title, muted, danger."""
    made = styled(QLabel(), role)
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setText(text)
    made.setWordWrap(wrap)
    return made


def button(text: str, tip: str, run: Callable[[], object], *, role: str = "", icon: str = "") -> QPushButton:
    """A click leaves the focus where it is, so that Space still plays. Roles: primary, link, quiet."""
    made = described(styled(QPushButton(text), role), text or tip, tip)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    made.setAutoDefault(False)
    made.clicked.connect(lambda: run())
    if icon:
        made.setIconSize(QSize(14, 14))
        set_icon(made, icon)
    return made


def rule(*, vertical: bool = False) -> QFrame:
    """A hairline between sections."""
    line = styled(QFrame(), "rule")
    (line.setFixedWidth if vertical else line.setFixedHeight)(1)
    return line


def stacked(*parts: QWidget, stretch: QWidget | None = None, role: str = "panel") -> QWidget:
    """Parts one above another with hairlines between. Spare height goes to `stretch`."""
    stack = styled(QWidget(), role)
    layout = QVBoxLayout(stack)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(0)
    for index, part in enumerate(parts):
        if index:
            layout.addWidget(rule())
        layout.addWidget(part, int(part is stretch))
    if stretch is None:
        layout.addStretch(1)
    return stack


def scrolling(content: QWidget) -> QScrollArea:
    """Scrolls up and down when the window is too low for it."""
    area = QScrollArea()
    area.setWidgetResizable(True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setWidget(content)
    return area


class Section(QWidget):
    """A heading over a column. Add to `body`, or to the right of the heading in `header`."""

    def __init__(self, title: str) -> None:
        super().__init__()
        self.setAccessibleName(title)
        self.heading = label(title, "heading")
        self.header = QHBoxLayout()
        self.header.addWidget(self.heading, 1)
        self.body = QVBoxLayout(self)
        self.body.setContentsMargins(14, 10, 14, 10)
        self.body.setSpacing(6)
        self.body.addLayout(self.header)
