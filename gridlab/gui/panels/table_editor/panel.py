"""The table beside the diagram: its rows, what is wrong with them, and the selected state's settings."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QModelIndex, QTimer
from PySide6.QtWidgets import QWidget

from gridlab.errors import InputError
from gridlab.gui.model.workspace import Workspace
from gridlab.gui.panels.table_editor.rows import RowsModel, RowsView
from gridlab.gui.widgets.basics import Section, button, label, rule, styled, vbox
from gridlab.gui.widgets.form import OptionForm
from gridlab.gui.widgets.guard import guarded
from gridlab.mdp import END, GOAL, HOLE
from gridlab.numerals import counted
from gridlab.options import Option
from gridlab.render.wording import one_line, sentence
from gridlab.worlds import table_edits
from gridlab.worlds.table import TableWorld
from gridlab.worlds.transitions import END_NAME

_ENDS = {"no": None, "yes": END, "as a goal": GOAL, "as a hole": HOLE}
_STATE_OPTIONS = (
    Option("name", "Name", "text", "", "Renames it in every row."),
    Option("start", "Chance to start here", "number", 0.0, "The other starts share the rest.", 0, 1),
    Option("ends", "Ends the episode", "choice", "no", "Such a state has no rows.", choices=(*_ENDS,)),
)
_HINT = "A row is one outcome of an action. Type a new name to make a state, and “end” to end the episode."
_FIELD_WIDTH = 128


@guarded
class TableEditor(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._document, self._view = workspace.document, workspace.view
        self.model = RowsModel(self._document)
        self.rows = RowsView(self.model)
        self.message = label(role="muted", wrap=True)
        self.add = button("Add row", "Add a row below the current one (Insert)", self.add_row, role="link")
        self.remove = button("Remove", "Remove the selected rows (Delete)", self.remove_rows, role="link")
        self._table = Section("Transitions", (14, 8, 14, 8))
        for each in (self.add, self.remove):
            self._table.header.addWidget(each)
        self._table.header.setSpacing(10)
        self._table.body.addWidget(self.rows, 1)
        self._table.body.addWidget(self.message)
        self._state, self.form = Section("State", (14, 8, 14, 8)), OptionForm(_STATE_OPTIONS, _FIELD_WIDTH)
        tip = "Remove this state, its rows, and those that lead to it"
        self.delete = button("Delete", tip, self._delete_state, role="link")
        self._state.header.addWidget(self.delete)
        self._state.heading.setMinimumWidth(60)
        self._state.body.addWidget(self.form)
        vbox((self._table, 1), rule(), self._state, rule(), on=self, spacing=0)
        self.rows.adding.connect(self.add_row)
        self.rows.removing.connect(self.remove_rows)
        self.rows.selectionModel().currentChanged.connect(self._follow_current)
        self.model.refused.connect(partial(self._say, role="danger"))
        self.form.edited.connect(self._set)
        self._document.changed.connect(self._refresh)
        self._document.opened.connect(self._start_afresh)
        self._view.changed.connect(self._follow_view)

    @property
    def _world(self) -> TableWorld | None:
        world = self._document.world
        return world if isinstance(world, TableWorld) and self.isVisible() else None

    @property
    def _selected(self) -> str | None:
        world, cell = self._world, self._view.selected
        return world.states[cell[1]] if world and cell and cell[1] < len(world.states) else None

    # Editing

    def add_row(self) -> None:
        if world := self._world:
            current = self.rows.currentIndex().row()
            at = current + 1 if current >= 0 else len(world.rows)
            if self._edit(partial(table_edits.with_row, at=at), "Add Row"):
                self.rows.setCurrentIndex(self.model.index(at, 0))
                self.rows.setFocus()

    def remove_rows(self) -> None:
        spans = self.rows.selectionModel().selection()
        numbers = {row for span in spans for row in range(span.top(), span.bottom() + 1)}  # type: ignore[attr-defined]
        if numbers:
            text = "Remove Row" if len(numbers) == 1 else "Remove Rows"
            self._edit(lambda world: table_edits.without_rows(world, numbers), text)

    def _delete_state(self) -> None:
        if name := self._selected:
            self._edit(lambda world: table_edits.without_state(world, name), "Delete State")

    def _set(self, option: str, value: Any) -> None:
        if not (name := self._selected):
            return
        if option == "name":
            edit, text = lambda world: table_edits.renamed(world, name, value), "Rename State"
        elif option == "start":
            edit, text = lambda world: _with_start_chance(world, name, value), "Change Start"
        else:
            edit, text = lambda world: table_edits.with_end(world, name, _ENDS[value]), "Change End"
        if self._edit(edit, text) and (world := self._world):
            state = world.index.get(value.strip() if option == "name" else name)
            self._view.selected = None if state is None else (0, state)
        self._show_state()

    def _edit(self, edit: Callable[[TableWorld], TableWorld], text: str) -> bool:
        """Make an edit, or say why not."""
        if not (world := self._world):
            return False
        try:
            self._document.edit(edit(world), text)
        except InputError as error:
            self._say(sentence(error), "danger")
            return False
        return True

    # Following

    def showEvent(self, event: object) -> None:
        self._refresh()
        self._follow_view("selected")
        # Only later will it have its size.
        QTimer.singleShot(0, self, lambda: self.rows.scrollTo(self.rows.currentIndex()))

    def _start_afresh(self) -> None:
        self.rows.reset()
        self.rows.scrollToTop()
        self._refresh()

    def _refresh(self) -> None:
        if not (world := self._world):
            return
        current, count = self.rows.currentIndex(), len(self.model.rows)
        row, column = current.row(), current.column()
        self.model.show(world)
        if row >= 0 and count != len(world.rows):
            self.rows.setCurrentIndex(self.model.index(min(row, len(world.rows) - 1), column))
        self._table.heading.setText(f"Transitions · {counted(len(world.rows), 'row')}")
        self._show_problem()
        self._show_state()

    def _show_problem(self) -> None:
        """The current row's problem, or else the first."""
        if world := self._world:
            row = self.rows.currentIndex().row()
            self.remove.setEnabled(row >= 0)
            if problem := min(world.problems, key=lambda each: each.row != row, default=None):
                self._say(sentence(problem.message), "danger")
            else:
                self._say(_HINT, "muted")

    def _say(self, text: str, role: str) -> None:
        styled(self.message, role).setText(text[:400])

    def _show_state(self) -> None:
        world, name = self._world, self._selected
        self._state.heading.setText(f"State {one_line(name)[:30]}" if name else "Select a state to change it")
        for part in (self.form, self.delete):
            part.setEnabled(name is not None)
        if world and name:
            ends = next(word for word, role in _ENDS.items() if role == world.ends.get(name))
            self.form.set_values({"name": name, "start": world.starts.get(name, 0.0), "ends": ends})
            self.form.fields["ends"].setEnabled(name != END_NAME)
        else:
            self.form.set_values({})

    def _follow_current(self, current: QModelIndex) -> None:
        if (world := self._world) and current.isValid() and world.rows is self.model.rows:
            self._view.selected = 0, world.index[world.rows[current.row()].state]
        self._show_problem()

    def _follow_view(self, name: str) -> None:
        if name != "selected" or not (world := self._world):
            return
        self._show_state()
        current, state = self.rows.currentIndex().row(), self._selected
        if state and world.rows is self.model.rows and (current < 0 or world.rows[current].state != state):
            first = next((index for index, row in enumerate(world.rows) if row.state == state), -1)
            self.rows.setCurrentIndex(self.model.index(first, 0))


def _with_start_chance(world: TableWorld, name: str, chance: float) -> TableWorld:
    """The world with this chance of starting in a state. The other starts keep their proportions."""
    others = {each: share for each, share in world.starts.items() if each != name and share > 0}
    if chance < 1 and not others:
        raise InputError("this is the only start: first give another state a chance to start")
    rest = {each: round(share / sum(others.values()) * (1 - chance), 15) for each, share in others.items()}
    return table_edits.with_start(
        world, {each: share for each, share in (rest | {name: chance}).items() if share}
    )
