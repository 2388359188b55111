"""Help: the keys and the manual."""

from collections.abc import Iterable, Sequence
from html import escape
from importlib.resources import files
from itertools import product
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import (
    QColor,
    QDesktopServices,
    QKeySequence,
    QTextCursor,
    QTextDocument,
    QTextFrameFormat,
    QTextTable,
)
from PySide6.QtWidgets import QTextBrowser, QWidget

from gridlab.gui.dialogs.base import Dialog, Role
from gridlab.gui.widgets.basics import described, hbox, plain_list
from gridlab.gui.widgets.menus import Action, Menu, keyed
from gridlab.gui.widgets.theme import THEME
from gridlab.render.keys import native_keys

FIRST_PAGE = "app.md"
_ON_THE_CANVAS = (
    ("Take up a tile", "1 to 9"),
    ("Move the selected cell", "Alt+arrows"),
    ("Paint the selected cell", "Enter"),
    ("Move the selected region", "Shift+arrows"),
    ("Paint a line from the last cell", "Shift+click, Shift+Enter"),
    ("Pick the tile under the pointer", "Right-click"),
    ("Zoom", "Wheel, pinch"),
    ("Pan", "Middle-drag, two fingers"),
    ("Cancel, or select nothing", "Esc"),
)


class KeysDialog(Dialog):
    """The list of keys. It is made from the menus, so that it can't fall behind them."""

    def __init__(self, parent: QWidget, menus: Sequence[Menu]) -> None:
        super().__init__(parent, "Keys", 600)
        groups = {"On the canvas": [(what, native_keys(keys)) for what, keys in _ON_THE_CANVAS]}
        for menu in menus:
            groups[_plain(menu.text)] = [_key_row(action) for action in keyed([menu])]
        columns: list[list[str]] = [[], [], []]
        for title, rows in sorted(groups.items(), key=lambda group: -len(group[1])):
            if rows:
                min(columns, key=len).extend(_table_rows(title, rows))
        cells = "".join(
            f"<td width='33%'><table width='100%'>{''.join(rows)}</table></td>" for rows in columns
        )
        self.page = described(QTextBrowser(), "Keys", "")
        self.page.setHtml(f"<table width='100%' cellpadding='12'><tr>{cells}</tr></table>")
        self.body.addWidget(self.page)
        self.add_button("Close", Role.AcceptRole)
        self.resize(1080, 620)


def _plain(text: str) -> str:
    return text.replace("&", "").removesuffix("…")


def _key_row(action: Action) -> tuple[str, str]:
    return _plain(action.text), action.shortcuts[0].toString(QKeySequence.SequenceFormat.NativeText)


def _table_rows(title: str, rows: Iterable[tuple[str, str]]) -> list[str]:
    keys = f"align='right' style='color: {THEME.colours.accent}; white-space: pre'"
    lines = [f"<tr><td>{escape(name)}</td><td {keys}>{escape(key)}</td></tr>" for name, key in rows]
    return [f"<tr><td colspan='2'><b>{escape(title)}</b></td></tr>", *lines, "<tr><td></td></tr>"]


class ManualDialog(Dialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "gridlab manual", 640)
        folder = Path(str(files("gridlab.docs")))
        self._paths = sorted(folder.glob("*.md"), key=lambda path: (path.name != FIRST_PAGE, path.name))
        self.contents = plain_list("Pages", 210)
        self.contents.setWordWrap(True)
        self.contents.addItems(
            [path.read_text("utf-8").partition("\n")[0].lstrip("# ") for path in self._paths]
        )
        self.page = described(QTextBrowser(), "Page", "")
        self.page.setOpenLinks(False)
        self.page.setSearchPaths([str(folder)])
        self.page.document().setDocumentMargin(22)
        self.page.anchorClicked.connect(self._follow)
        self.contents.currentRowChanged.connect(self._turn_to)
        self.contents.setCurrentRow(0)
        self.body.addLayout(hbox(self.contents, (self.page, 1)))
        self.add_button("Close", Role.RejectRole)
        self.resize(1040, 660)

    def _turn_to(self, row: int) -> None:
        self.page.setMarkdown(self._paths[row].read_text("utf-8"))
        _loosen(self.page.document())

    def _follow(self, link: QUrl) -> None:
        names = [path.name for path in self._paths]
        if link.scheme() in ("http", "https"):
            QDesktopServices.openUrl(link)
            return
        if link.fileName() in names:
            self.contents.setCurrentRow(names.index(link.fileName()))
        block = self.page.document().begin()
        while block.isValid() and link.hasFragment():
            if (
                block.blockFormat().headingLevel()
                and block.text().lower().replace(" ", "-") == link.fragment()
            ):
                top = self.page.document().documentLayout().blockBoundingRect(block).top()
                self.page.verticalScrollBar().setValue(round(top))
                return
            block = block.next()


def _loosen(document: QTextDocument) -> None:
    """Space out the paragraphs and rule the tables, which Qt's Markdown leaves tight and bare."""
    block = document.begin()
    while block.isValid():
        cursor, spaced = QTextCursor(block), block.blockFormat()
        if not cursor.currentTable() and not spaced.nonBreakableLines():
            spaced.setTopMargin(22 if spaced.headingLevel() > 1 else 4 if block.textList() else 10)
            spaced.setBottomMargin(4 if block.textList() else 10)
            cursor.setBlockFormat(spaced)
        block = block.next()
    for table in document.rootFrame().childFrames():
        if isinstance(table, QTextTable):
            plain = table.format()
            plain.setBorder(0)
            plain.setCellPadding(5)
            table.setFormat(plain)
            for row, column in product(range(table.rows()), range(table.columns())):
                ruled = table.cellAt(row, column).format().toTableCellFormat()
                ruled.setBottomBorder(1)
                ruled.setBottomBorderStyle(QTextFrameFormat.BorderStyle.BorderStyle_Solid)
                ruled.setBottomBorderBrush(QColor(THEME.colours.line))
                table.cellAt(row, column).setFormat(ruled)
