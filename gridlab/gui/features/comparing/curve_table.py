"""What the tables of pinned runs and of findings share. The first column names a curve, and can hide it."""

from collections.abc import Callable
from itertools import product
from typing import Any, NamedTuple

from PySide6.QtCore import QAbstractTableModel, QEvent, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QColor, QIcon, QImage, QKeyEvent, QKeySequence, QPixmap
from PySide6.QtWidgets import QHeaderView, QTableView

from gridlab.gui.widgets.basics import described, tooltip
from gridlab.gui.widgets.guard import guarded
from gridlab.render.keys import with_second_key

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
ROW_HEIGHT = 24
_TEXT_COLUMNS = 2
_MEASURED_ROWS = 16
"""A column fits this many rows, in sight and nearby."""


class CurveRow(NamedTuple):
    cells: list[str]
    name: str
    """The curve's name, as it is edited."""
    colour: str
    """Empty for a row that has no curve."""
    shown: bool
    dashed: bool = False


@guarded
class CurveRows(QAbstractTableModel):
    """Rows are made only when they come into sight."""

    renamed = Signal(int, str)
    """The user has typed a name for this row. An empty one brings back the usual name."""
    toggled = Signal(int, bool)

    def __init__(self) -> None:
        super().__init__()
        self._headings: list[str] = []
        self._count = 0
        self._make: Callable[[int], CurveRow] | None = None
        self._made: dict[int, CurveRow] = {}

    def fill(self, headings: list[str], count: int, make: Callable[[int], CurveRow] | None) -> None:
        """The selection stays if the table keeps its shape."""
        if reshaped := (headings, count) != (self._headings, self._count):
            self.beginResetModel()
        self._headings, self._count, self._make, self._made = headings, count, make, {}
        if reshaped:
            self.endResetModel()
        elif count:  # as a range, which leaves alone a name that is being typed
            self.dataChanged.emit(self.index(0, 0), self.index(count - 1, len(headings) - 1))

    def row(self, place: int) -> CurveRow:
        assert self._make
        if place not in self._made:
            self._made[place] = self._make(place)
        return self._made[place]

    def rowCount(self, parent: Index | None = None) -> int:
        return self._count

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self._headings)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Horizontal and section < len(self._headings):
            return {
                Role.DisplayRole: self._headings[section],
                Role.TextAlignmentRole: _alignment(section),
            }.get(Role(role))
        return None

    def flags(self, index: Index) -> Qt.ItemFlag:
        usual = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
        return (
            usual
            if index.column() or not self.row(index.row()).colour
            else usual | Qt.ItemFlag.ItemIsEditable | Qt.ItemFlag.ItemIsUserCheckable
        )

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        row, column = self.row(index.row()), index.column()
        match role, column:
            case Role.DisplayRole, _:
                return row.cells[column]
            case Role.TextAlignmentRole, _:
                return _alignment(column)
            case Role.EditRole, 0:
                return row.name
            case Role.ToolTipRole, 0 if row.colour:
                return tooltip(f"{row.cells[0][:300]}\nThe tick shows its curve, and the F2 key renames it.")
            case Role.CheckStateRole, 0 if row.colour:
                return Qt.CheckState.Checked if row.shown else Qt.CheckState.Unchecked
            case Role.DecorationRole, 0 if row.colour:
                return _swatch(row.colour, row.dashed)
        return None

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        if role == Role.CheckStateRole:
            self.toggled.emit(index.row(), Qt.CheckState(value) == Qt.CheckState.Checked)
        elif value != self.row(index.row()).name:
            self.renamed.emit(index.row(), " ".join(str(value).split()))
        return True


@guarded
class CurveTable(QTableView):
    def __init__(self, name: str) -> None:
        super().__init__()
        described(self, name, "")
        self.rows = CurveRows()
        self.setModel(self.rows)
        self.setEditTriggers(QTableView.EditTrigger.NoEditTriggers)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setTabKeyNavigation(False)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setStyleSheet("QTableView { outline: none; margin: 0; padding: 6px 10px }")
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(ROW_HEIGHT)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setResizeContentsPrecision(_MEASURED_ROWS)
        self.verticalScrollBar().valueChanged.connect(self._fit_columns)

    @property
    def chosen(self) -> int | None:
        return next((index.row() for index in self.selectionModel().selectedRows()), None)

    def fill(
        self, headings: list[str], count: int, make: Callable[[int], CurveRow] | None, most: int
    ) -> None:
        """Show these rows, and be as high as `most` of them at most."""
        self.rows.fill(headings, count, make)
        header = self.horizontalHeader()
        if headings:
            header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.setFixedHeight(ROW_HEIGHT * min(count, most) + header.sizeHint().height() + 14)
        self._fit_columns()

    def _fit_columns(self) -> None:
        for column in range(1, self.rows.columnCount()):
            heading = self.horizontalHeader().sectionSizeHint(column)
            self.setColumnWidth(column, max(self.sizeHintForColumn(column) + 10, heading))

    def event(self, event: QEvent) -> bool:
        """Here F2 renames on every system, and is not the window's key for the world's title."""
        keys = map(QKeySequence, with_second_key("F2"))
        if not (isinstance(event, QKeyEvent) and QKeySequence(event.keyCombination()) in keys):
            return super().event(event)
        if event.type() == QEvent.Type.KeyPress:
            self.rename()
        event.accept()
        return True

    def rename(self) -> None:
        if self.chosen is not None and self.rows.row(self.chosen).colour:
            self.setCurrentIndex(index := self.rows.index(self.chosen, 0))
            self.edit(index)


def _alignment(column: int) -> Qt.AlignmentFlag:
    side = Qt.AlignmentFlag.AlignLeft if column < _TEXT_COLUMNS else Qt.AlignmentFlag.AlignRight
    return Qt.AlignmentFlag.AlignVCenter | side


def _swatch(colour: str, dashed: bool) -> QIcon:
    image = QImage(16, 4, QImage.Format.Format_ARGB32)
    image.fill(QColor(colour))
    for x, y in product(range(6, 10) if dashed else (), range(4)):
        image.setPixel(x, y, 0)
    icon = QIcon(pixmap := QPixmap.fromImage(image))
    icon.addPixmap(pixmap, QIcon.Mode.Selected)
    return icon
