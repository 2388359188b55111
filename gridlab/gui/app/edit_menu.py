"""The rows of the Edit menu, and the canvas's keys."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QApplication, QWidget

from gridlab.gui.app.files import FileCommands
from gridlab.gui.app.menus import choice_row
from gridlab.gui.canvas.editable import EditableCanvas
from gridlab.gui.canvas.tools import TOOLS
from gridlab.gui.dialogs.base import showing_refusal
from gridlab.gui.dialogs.waiting import wait_for
from gridlab.gui.dialogs.world import DescribeDialog, ResizeDialog
from gridlab.gui.model.workspace import Workspace
from gridlab.gui.panels.paint import PaintPanel
from gridlab.gui.panels.palette import KEYED
from gridlab.gui.widgets.menus import Action, Menu, Row
from gridlab.mdp import DIRECTIONS, MOVES
from gridlab.render.table.forms import laid_out
from gridlab.worlds import edits
from gridlab.worlds.base import BaseWorld
from gridlab.worlds.gymnasium_code import gymnasium_code
from gridlab.worlds.table import TableWorld
from gridlab.worlds.world import World


def canvas_keys(paint: PaintPanel, canvas: EditableCanvas) -> list[Row]:
    """Commands that have a key but no place in a menu."""
    rows: list[Row] = [Action("", partial(paint.brush_with_row, row), str(row + 1)) for row in range(KEYED)]
    for index, name in enumerate(DIRECTIONS):
        rows.append(Action("", partial(canvas.move_selection, index), f"Alt+{name.capitalize()}"))
        rows.append(Action("", partial(canvas.selection.nudge, *MOVES[index]), f"Shift+{name.capitalize()}"))
    return rows


def edit_rows(
    window: QWidget, workspace: Workspace, files: FileCommands, paint: PaintPanel, canvas: EditableCanvas
) -> list[Row]:
    selection = canvas.selection
    document, view, stack = workspace.document, workspace.view, workspace.document.stack

    def is_painted() -> bool:
        return isinstance(document.world, World)

    def copy(describe: Callable[[BaseWorld], str], what: str) -> None:
        with showing_refusal(window, "This world can't be copied in that form."):
            QApplication.clipboard().setText(describe(document.world))
            selection.forget_copied()
            view.mention(f"Copied {what}.")

    def copy_cells() -> None:
        if view.region:
            selection.copy()
        else:
            copy(str, "the map")

    def paste() -> None:
        if selection.can_paste():
            selection.paste(canvas.pointer)
        else:
            files.paste()

    def show_as_table() -> None:
        from gridlab.worlds.table_edits import as_table

        world = document.world
        with showing_refusal(window, "This world can't be shown as a table."):
            table = wait_for(window, "Making the table…", lambda: as_table(world), cancellable=True)
            files.after_keeping_work(partial(workspace.open_new, table, unsaved=True))

    def lay_out_afresh() -> None:
        if isinstance(world := document.world, TableWorld):
            unplaced = wait_for(window, "Laying out…", partial(laid_out, replace(world, places={})))
            document.edit(unplaced, "Lay Out")

    def has_places() -> bool:
        return isinstance(document.world, TableWorld) and bool(document.world.places)

    def copy_label() -> str:
        return "&Copy" if view.region else "&Copy Map"

    def paste_label() -> str:
        return "&Paste" if selection.can_paste() else "&Paste Map"

    undo_label, redo_label = lambda: f"&Undo {stack.undoText()}", lambda: f"&Redo {stack.redoText()}"
    tools = [
        replace(choice_row(view, "tool", name, name.capitalize(), tool.key, tool.tip), enabled=is_painted)
        for name, tool in TOOLS.items()
    ]
    return [
        Action("&Undo", selection.undo, "Ctrl+Z", enabled=lambda: document.can_undo, label=undo_label),
        Action("&Redo", selection.redo, ("Ctrl+Shift+Z", "Ctrl+Y"), enabled=stack.canRedo, label=redo_label),
        None,
        Action("Cu&t", selection.cut, "Ctrl+X", enabled=selection.exists),
        Action("&Copy Map", copy_cells, "Ctrl+C", enabled=is_painted, label=copy_label),
        Action("Copy as &Gymnasium Code", partial(copy, gymnasium_code, "the Gymnasium code")),
        Action("&Paste Map", paste, "Ctrl+V", "Copied cells, or a whole map as text.", label=paste_label),
        Action("Clear", selection.clear, "Delete", "Leave bare floor.", enabled=selection.exists),
        Action("Select &All", selection.select_all, "Ctrl+A", enabled=is_painted),
        None,
        *selection.orientation_rows(),
        Menu("R&ows and Columns", selection.line_rows()),
        Action("Re&size…", lambda: ResizeDialog(window, document).open(), "Ctrl+R", enabled=is_painted),
        None,
        Menu("Too&ls", tools),
        Action("&New Tile…", paint.new_tile, "Ctrl+T", enabled=is_painted),
        Action(
            "&Edit Tile…",
            paint.edit_tile,
            "Ctrl+Shift+T",
            enabled=lambda: is_painted() and view.tile not in edits.ARROW_PAINTS,
        ),
        None,
        Action(
            "Show as a Ta&ble", show_as_table, tip="A new world: this one's transitions.", enabled=is_painted
        ),
        Action(
            "Lay Out the &Diagram Afresh",
            lay_out_afresh,
            tip="Forget the states' places.",
            enabled=has_places,
        ),
        Action("T&itle and Notes…", lambda: DescribeDialog(window, document).open(), "F2"),
    ]
