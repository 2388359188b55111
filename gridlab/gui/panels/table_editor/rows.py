"""A table world's rows as a spreadsheet. Each edit is an undo step of the document."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, QEvent, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QHeaderView, QTableView

from gridlab.errors import InputError
from gridlab.gui.model.document import Document
from gridlab.gui.widgets.basics import described, tooltip
from gridlab.gui.widgets.guard import guarded
from gridlab.gui.widgets.theme import THEME
from gridlab.render.text import font
from gridlab.render.wording import sentence
from gridlab.worlds import table_edits
from gridlab.worlds.table import TableWorld
from gridlab.worlds.transitions import COLUMNS, Row, cell_text

Index = QModelIndex | QPersistentModelIndex
Role, Key = Qt.ItemDataRole, Qt.Key
_NUMBERS = ("chance", "reward")
_NUMBER_WIDTH, _ROW_HEIGHT = 58, 23
_TOP = QModelIndex()


@guarded
class RowsModel(QAbstractTableModel):
    refused = Signal(str)

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.rows: tuple[Row, ...] = ()
        self._problems: dict[tuple[int | None, str], str] = {}

    def show(self, world: TableWorld) -> None:
        problems = {(each.row, each.column): each.message for each in world.problems}
        if len(world.rows) != len(self.rows):
            self.beginResetModel()
            self.rows, self._problems = world.rows, problems
            self.endResetModel()
        elif world.rows is not self.rows or problems != self._problems:
            self.rows, self._problems = world.rows, problems
            self.dataChanged.emit(self.index(0, 0), self.index(len(self.rows) - 1, len(COLUMNS) - 1))

    def rowCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else len(COLUMNS)

    def flags(self, index: Index) -> Qt.ItemFlag:
        return Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable | Qt.ItemFlag.ItemIsEditable

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation != Qt.Orientation.Horizontal:
            return None
        return {Role.DisplayRole: COLUMNS[section], Role.TextAlignmentRole: _alignment(section)}.get(
            Role(role)
        )

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        number, column = index.row(), index.column()
        row, problem = self.rows[number], self._problems.get((number, COLUMNS[column]))
        if role in (Role.DisplayRole, Role.EditRole):
            return cell_text(row[column])
        if role == Role.TextAlignmentRole:
            return _alignment(column)
        if problem:
            looks = {
                Role.ForegroundRole: THEME.colours.danger,
                Role.BackgroundRole: THEME.colours.danger_wash,
            }
            if role in looks:
                return QColor(looks[Role(role)])
            return tooltip(sentence(problem)) if role == Role.ToolTipRole else None
        repeats = number and column < 2 and row[: column + 1] == self.rows[number - 1][: column + 1]
        return QColor(THEME.colours.faint) if repeats and role == Role.ForegroundRole else None

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        world, column = self._document.world, COLUMNS[index.column()]
        if not isinstance(world, TableWorld) or world.rows is not self.rows or value == self.data(index):
            return False
        try:
            edited = table_edits.with_cell(world, index.row(), column, value)
        except InputError as error:
            self.refused.emit(sentence(error))
            return False
        self._document.edit(edited, f"Change {column.capitalize()}")
        return True


def _alignment(column: int) -> Qt.AlignmentFlag:
    side = Qt.AlignmentFlag.AlignRight if COLUMNS[column] in _NUMBERS else Qt.AlignmentFlag.AlignLeft
    return side | Qt.AlignmentFlag.AlignVCenter


@guarded
class RowsView(QTableView):
    """While it has the focus, plain keys type and move here, and don't go to the menus."""

    adding = Signal()
    removing = Signal()

    def __init__(self, model: RowsModel) -> None:
        super().__init__()
        described(self, "Transitions", "")
        self.setModel(model)
        self.setFont(font(12))
        self.setWordWrap(False)
        self.setShowGrid(False)
        self.setMinimumHeight(5 * _ROW_HEIGHT)
        self.setTabKeyNavigation(False)  # Tab still goes from one cell's editor to the next
        self.setStyleSheet("QLineEdit { border-radius: 0; padding: 0 1px; min-height: 0 }")
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(_ROW_HEIGHT)
        header = self.horizontalHeader()
        header.setHighlightSections(False)
        header.setStyleSheet("QHeaderView::section { padding: 3px 2px; font-size: 12px }")
        header.setDefaultSectionSize(_NUMBER_WIDTH)
        for section, name in enumerate(COLUMNS):
            mode = QHeaderView.ResizeMode.Fixed if name in _NUMBERS else QHeaderView.ResizeMode.Stretch
            header.setSectionResizeMode(section, mode)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            commands = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier
            is_command = event.modifiers() & commands or Key.Key_F3 <= event.key() <= Key.Key_F12
            if not is_command or event.matches(QKeySequence.StandardKey.SelectAll):
                event.accept()
                return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.state() == QTableView.State.EditingState:
            super().keyPressEvent(event)
        elif event.key() in (Key.Key_Delete, Key.Key_Backspace):
            self.removing.emit()
        elif event.key() == Key.Key_Insert:
            self.adding.emit()
        elif event.key() in (Key.Key_Return, Key.Key_Enter):
            self.edit(self.currentIndex())
        else:
            super().keyPressEvent(event)
