"""Light or dark: the colours in force, the style sheet and icons."""

from dataclasses import asdict
from functools import cache
from importlib.resources import files
from pathlib import Path
from string import Template

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QIcon, QPalette, QPixmap
from PySide6.QtWidgets import QAbstractButton, QApplication

from gridlab.render.colours import DARK, LIGHT, Colours
from gridlab.render.text import font

MODES = ("system", "light", "dark")
ICONS = Path(str(files("gridlab.resources") / "icons"))

_PALETTE_ROLES = {
    "panel": ("Window", "AlternateBase"),
    "field": ("Base", "Button", "ToolTipBase"),
    "text": ("WindowText", "Text", "ButtonText", "ToolTipText"),
    "faint": ("PlaceholderText",),
    "line": ("Mid", "Midlight", "Dark"),
    "accent": ("Highlight", "Link", "LinkVisited", "Accent"),
    "on_accent": ("HighlightedText",),
}


class Theme(QObject):
    """The colours in force. Widgets read `colours` as they paint, or listen to `changed`."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.mode = "system"
        self.colours = LIGHT
        self._application: QApplication | None = None

    def set_mode(self, mode: str) -> None:
        self.mode = mode if mode in MODES else "system"
        self._apply()

    def _apply(self) -> None:
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        system_is_dark = application.styleHints().colorScheme() == Qt.ColorScheme.Dark
        colours = DARK if self.mode == "dark" or (self.mode == "system" and system_is_dark) else LIGHT
        if application is not self._application:
            self._application = application
            application.setStyle("Fusion")
            application.setFont(font())
            application.styleHints().colorSchemeChanged.connect(self._apply)
        elif colours is self.colours:
            return
        self.colours = colours
        application.setPalette(_palette(colours))
        sheet = Template((ICONS.parent / "style.qss").read_text(encoding="utf-8"))
        application.setStyleSheet(sheet.substitute(asdict(colours), icons=ICONS.as_posix()))
        for widget in application.allWidgets():
            if isinstance(widget, QAbstractButton) and widget.property("glyph"):
                set_icon(widget, widget.property("glyph"))
        self.changed.emit()


THEME = Theme()


def set_icon(button: QAbstractButton, name: str) -> None:
    """Give a button one of resources/icons, in a colour that follows the theme."""
    colours = THEME.colours
    button.setProperty("glyph", name)
    picture = QIcon(
        _tinted(name, colours.on_accent if button.property("role") == "primary" else colours.text)
    )
    picture.addPixmap(_tinted(name, colours.faint), QIcon.Mode.Disabled)
    if button.property("role") != "primary":
        picture.addPixmap(_tinted(name, colours.accent), QIcon.Mode.Normal, QIcon.State.On)
    button.setIcon(picture)


@cache
def _tinted(name: str, colour: str) -> QPixmap:
    pixmap = QPixmap()
    pixmap.loadFromData((ICONS / f"{name}.svg").read_bytes().replace(b"currentColor", colour.encode()))
    return pixmap


def _palette(colours: Colours) -> QPalette:
    palette = QPalette(QColor(colours.field), QColor(colours.panel))
    for colour, roles in _PALETTE_ROLES.items():
        for role in roles:
            palette.setColor(QPalette.ColorRole[role], QColor(getattr(colours, colour)))
    for role in _PALETTE_ROLES["text"]:
        palette.setColor(QPalette.ColorGroup.Disabled, QPalette.ColorRole[role], QColor(colours.faint))
    return palette
