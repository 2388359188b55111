"""Labels, buttons and layouts in the app's look. A `role` picks a rule of resources/style.qss."""

from collections.abc import Callable, Sequence
from functools import partial
from html import escape
from typing import TypeVar

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QLabel,
    QLayout,
    QListWidget,
    QPushButton,
    QScrollArea,
    QWidget,
)

from gridlab.gui.widgets.theme import set_icon
from gridlab.render.keys import native_keys

Widget = TypeVar("Widget", bound=QWidget)
Part = QWidget | QLayout | tuple[QWidget | QLayout, int] | int | None
"""What a box holds: a widget or layout, one with its stretch, a gap in pixels, or None for spare room."""


def _box(
    direction: QBoxLayout.Direction,
    *parts: Part,
    on: QWidget | None = None,
    margins: Sequence[int] = (0, 0, 0, 0),
    spacing: int = -1,
) -> QBoxLayout:
    """A row or a column of parts, as the layout of `on` if that is given. A spacing of -1 is Qt's usual."""
    box = QBoxLayout(direction, on)
    box.setContentsMargins(*margins)
    box.setSpacing(spacing)
    for part in parts:
        item, stretch = part if isinstance(part, tuple) else (part, 0)
        if isinstance(item, QWidget):
            box.addWidget(item, stretch)
        elif isinstance(item, QLayout):
            box.addLayout(item, stretch)
        elif item is None:
            box.addStretch(1)
        else:
            box.addSpacing(item)
    return box


hbox = partial(_box, QBoxLayout.Direction.LeftToRight)
vbox = partial(_box, QBoxLayout.Direction.TopToBottom)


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
    return f"<p style='white-space: {wrapping}'>{escape(native_keys(text))}</p>" if text else ""


def label(text: str = "", role: str = "", *, wrap: bool = False) -> QLabel:
    """A label of plain text, whatever it holds. Roles: heading, title, muted, danger."""
    made = styled(QLabel(), role)
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setText(text)
    made.setWordWrap(wrap)
    return made


def button(
    text: str, tip: str, run: Callable[[], object] = lambda: None, *, role: str = "", icon: str = ""
) -> QPushButton:
    """A button that a click doesn't focus, so that Space still plays. Roles: primary, link, quiet."""
    made = described(styled(QPushButton(text), role), text or tip, tip)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    made.setAutoDefault(False)
    made.clicked.connect(lambda: run())
    if icon:
        made.setIconSize(QSize(14, 14))
        set_icon(made, icon)
    return made


def plain_list(name: str, width: int) -> QListWidget:
    made = described(styled(QListWidget(), "plain"), name, "")
    made.setFixedWidth(width)
    made.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    return made


def rule(*, upright: bool = False) -> QFrame:
    """A hairline between sections."""
    line = styled(QFrame(), "rule")
    if upright:
        line.setFixedWidth(1)
    else:
        line.setFixedHeight(1)
    return line


def stacked(*parts: QWidget, stretch: QWidget) -> QWidget:
    """Parts one above another with hairlines between. Spare height goes to `stretch`."""
    ruled = [each for part in parts for each in (rule(), (part, 1) if part is stretch else part)]
    vbox(*ruled[1:], on=(stack := styled(QWidget(), "panel")), spacing=0)
    return stack


def scrolling(content: QWidget) -> QScrollArea:
    """An area that scrolls up and down when it is too low for its content."""
    area = QScrollArea()
    area.setWidgetResizable(True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setWidget(content)
    return area


class Section(QWidget):
    """A heading over a column. Add to `body`, or to the right of the heading in `header`."""

    def __init__(self, title: str, margins: Sequence[int] = (14, 10, 14, 10), spacing: int = 6) -> None:
        super().__init__()
        self.setAccessibleName(title)
        self.heading = label(title, "heading")
        self.header = hbox((self.heading, 1))
        self.body = vbox(self.header, on=self, margins=margins, spacing=spacing)
