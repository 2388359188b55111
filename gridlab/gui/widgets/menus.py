"""Menus as rows of data."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QWidget

from gridlab.render.keys import native_keys, with_second_key


@dataclass(frozen=True)
class Action:
    text: str
    run: Callable[[], object]
    keys: str | tuple[str, ...] = ()
    tip: str = ""
    enabled: Callable[[], bool] = lambda: True
    checked: Callable[[], bool] | None = None
    """For a row that shows a tick: whether it does."""
    label: Callable[[], str] | None = None
    """For a row whose text changes: the text."""

    @property
    def shortcuts(self) -> list[QKeySequence]:
        keys = (self.keys,) if isinstance(self.keys, str) else self.keys
        return [QKeySequence(each) for key in keys for each in with_second_key(key)]


@dataclass(frozen=True)
class Menu:
    text: str
    rows: "Sequence[Row] | Callable[[], Sequence[Row]]"
    """The rows, or a function that is asked each time that the menu opens. Its rows can't have keys."""


Row = Action | Menu | None
"""None is a separator."""


def _fill_menu(menu: QMenu, rows: Sequence[Row]) -> None:
    """Add rows. Each is asked for its state as the menu opens or its key is pressed."""
    menu.setToolTipsVisible(True)
    for row in rows:
        if row is None:
            menu.addSeparator()
        elif isinstance(row, Action):
            menu.addAction(_MenuItem(row, menu))
        else:
            menu.addMenu(make_menu(row, menu))


def make_menu(row: Menu, parent: QWidget) -> QMenu:
    menu, rows = QMenu(row.text, parent), row.rows
    if not callable(rows):
        _fill_menu(menu, rows)
        return menu

    def refill() -> None:
        menu.clear()
        _fill_menu(menu, rows())
        for item in menu.findChildren(_MenuItem):
            item.refresh()

    menu.aboutToShow.connect(refill)
    return menu


def keyed(rows: Sequence[Row]) -> Iterator[Action]:
    """The actions that have keys, those of submenus too."""
    for row in rows:
        if isinstance(row, Action) and row.keys:
            yield row
        elif isinstance(row, Menu) and not callable(row.rows):
            yield from keyed(row.rows)


def literal(text: str) -> str:
    """A user's text for a menu or a button, where & would mark a key."""
    return text.replace("&", "&&")


class _MenuItem(QAction):
    def __init__(self, row: Action, menu: QMenu) -> None:
        super().__init__(row.text, menu)
        self._row = row
        self.setShortcuts(row.shortcuts)
        self.setToolTip(native_keys(row.tip))
        self.setCheckable(row.checked is not None)
        self.triggered.connect(self._run)
        menu.aboutToShow.connect(self.refresh)
        menu.aboutToHide.connect(self._listen_for_keys)

    def refresh(self) -> None:
        self.setEnabled(self._row.enabled())
        if self._row.checked:
            self.setChecked(self._row.checked())
        if self._row.label:
            self.setText(self._row.label())

    def _listen_for_keys(self) -> None:
        self.setEnabled(True)

    def _run(self) -> None:
        if self._row.enabled():
            self._row.run()
