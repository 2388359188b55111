"""The rows of the File, Edit, View and Help menus. To add a command, add a row."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QApplication, QWidget

from gridlab.formats.loading import bundled_titles
from gridlab.gui.app.files import FileCommands
from gridlab.gui.canvas.canvas import Canvas
from gridlab.gui.canvas.editable import EditableCanvas
from gridlab.gui.canvas.tools import TOOLS
from gridlab.gui.dialogs.base import MessageDialog, showing_refusal
from gridlab.gui.dialogs.error import about
from gridlab.gui.dialogs.help import KeysDialog, ManualDialog
from gridlab.gui.dialogs.world import DescribeDialog, ResizeDialog, ask_for_new_world
from gridlab.gui.model.document import Document
from gridlab.gui.model.settings import note_recent, recent_paths, remember
from gridlab.gui.model.view_state import ViewState
from gridlab.gui.model.workspace import Workspace
from gridlab.gui.panels.canvas import VIEWS
from gridlab.gui.panels.paint import PaintPanel
from gridlab.gui.panels.palette import KEYED
from gridlab.gui.widgets.menus import Action, Menu, Row, literal
from gridlab.gui.widgets.theme import MODES, THEME
from gridlab.mdp import DIRECTIONS
from gridlab.options import Option
from gridlab.worlds import edits
from gridlab.worlds.base import BaseWorld
from gridlab.worlds.generators import GENERATORS
from gridlab.worlds.gymnasium_code import gymnasium_code
from gridlab.worlds.world import MAX_CELLS, World

_SIZE = (
    Option("rows", "Rows", "integer", 6, "The height of the world.", 1, MAX_CELLS),
    Option("columns", "Columns", "integer", 8, "The width of the world.", 1, MAX_CELLS),
)
_ZOOM = 1.5


def canvas_keys(paint: PaintPanel, canvas: EditableCanvas) -> list[Row]:
    """Commands that have a key but no place in a menu."""
    rows: list[Row] = [Action("", partial(paint.brush_with_row, row), str(row + 1)) for row in range(KEYED)]
    for index, name in enumerate(DIRECTIONS):
        rows.append(Action("", partial(canvas.move_selection, index), f"Alt+{name.capitalize()}"))
    return rows


def file_rows(window: QWidget, document: Document, files: FileCommands, exports: list[Row]) -> list[Row]:
    def new(name: str, options: tuple[Option, ...], make: Callable[..., World]) -> Callable[[], None]:
        ask = partial(ask_for_new_world, window, name, options, make, document.open)
        return partial(files.after_keeping_work, ask)

    def examples() -> list[Row]:
        return [Action(literal(title), partial(files.open, name)) for name, title in bundled_titles().items()]

    def recent() -> list[Row]:
        rows = [
            Action(literal(path.name), partial(files.open, path), tip=str(path)) for path in recent_paths()
        ]
        return [
            *rows,
            None,
            Action("Clear This List", partial(note_recent, None), enabled=lambda: bool(rows)),
        ]

    generated = [
        Action(f"Random {each.label}…", new(each.label, each.options, each.make))
        for each in GENERATORS.values()
    ]
    return [
        Menu("&New", [Action("&Blank World…", new("World", _SIZE, edits.blank), "Ctrl+N"), None, *generated]),
        Action("&Open…", files.ask_to_open, "Ctrl+O", "A world file, or a plain map."),
        Menu("Open &Example", examples),
        Menu("Open &Recent", recent),
        None,
        Action("&Save", files.save, "Ctrl+S"),
        Action("Save &As…", files.save_as, "Ctrl+Shift+S"),
        None,
        *exports,
        None,
        Action("&Quit", window.close, ("Ctrl+Q", "Ctrl+W")),
    ]


def edit_rows(window: QWidget, workspace: Workspace, files: FileCommands, paint: PaintPanel) -> list[Row]:
    document, view, stack = workspace.document, workspace.view, workspace.document.stack

    def is_painted() -> bool:
        return isinstance(document.world, World)

    def copy(describe: Callable[[BaseWorld], str], what: str) -> None:
        with showing_refusal(window, "This world can't be copied in that form."):
            QApplication.clipboard().setText(describe(document.world))
            view.mention(f"Copied {what}.")

    undo_label, redo_label = lambda: f"&Undo {stack.undoText()}", lambda: f"&Redo {stack.redoText()}"
    tools = [
        replace(_choice(view, "tool", name, name.capitalize(), tool.key, tool.tip), enabled=is_painted)
        for name, tool in TOOLS.items()
    ]
    return [
        Action("&Undo", document.undo, "Ctrl+Z", enabled=lambda: document.can_undo, label=undo_label),
        Action("&Redo", document.redo, ("Ctrl+Shift+Z", "Ctrl+Y"), enabled=stack.canRedo, label=redo_label),
        None,
        Action("&Copy Map", partial(copy, str, "the map"), "Ctrl+C", enabled=is_painted),
        Action("Copy as &Gymnasium Code", partial(copy, gymnasium_code, "the Gymnasium code")),
        Action("&Paste Map", files.paste, "Ctrl+V", "Rows of tiles, as typed or as Python prints them."),
        None,
        *tools,
        None,
        Action("&New Tile…", paint.new_tile, "Ctrl+T", enabled=is_painted),
        Action(
            "&Edit Tile…",
            paint.edit_tile,
            "Ctrl+Shift+T",
            enabled=lambda: is_painted() and view.tile not in edits.ARROW_PAINTS,
        ),
        Action("Re&size…", lambda: ResizeDialog(window, document).open(), "Ctrl+R", enabled=is_painted),
        Action("&Title and Notes…", lambda: DescribeDialog(window, document).open(), "F2"),
    ]


def view_rows(
    view: ViewState, canvas: Canvas, panels: Mapping[str, QWidget], reset_layout: Callable[[], None]
) -> list[Row]:
    def switch(text: str, name: str, key: str, tip: str = "") -> Action:
        is_on = partial(getattr, view, name)
        return Action(text, lambda: setattr(view, name, not is_on()), key, tip, checked=is_on)

    def panel(text: str, part: QWidget) -> Action:
        return Action(text, lambda: part.setVisible(part.isHidden()), checked=lambda: not part.isHidden())

    def theme(mode: str) -> Action:
        def choose() -> None:
            THEME.set_mode(mode)
            remember("theme", mode)

        return Action(mode.capitalize(), choose, checked=lambda: THEME.mode == mode)

    return [
        *(
            _choice(view, "view", key, text, f"Ctrl+{number}", tip)
            for number, (key, text, tip) in enumerate(VIEWS, 1)
        ),
        None,
        switch("&Numbers", "show_numbers", "N"),
        switch("&Arrows", "show_arrows", "A"),
        switch(
            "&Greedy Arrows", "greedy_arrows", "G", "While a policy is evaluated: greedy arrows, or its own."
        ),
        None,
        Action("Zoom &In", partial(canvas.zoom, _ZOOM), ("Ctrl++", "Ctrl+=")),
        Action("Zoom &Out", partial(canvas.zoom, 1 / _ZOOM), "Ctrl+-"),
        Action("&Fit", canvas.fit, "Ctrl+0"),
        None,
        *(panel(name, part) for name, part in panels.items()),
        Action("&Reset Layout", reset_layout),
        Menu("&Theme", [theme(mode) for mode in MODES]),
    ]


def help_rows(window: QWidget, menus: Sequence[Menu]) -> list[Row]:
    def introduce() -> None:
        text = f"Paint a gridworld, choose an algorithm, and step through it.\n\n{about()}"
        MessageDialog(window, "gridlab", text).open()

    return [
        Action("&Manual", lambda: ManualDialog(window).show(), "F1"),
        Action("&Keys", lambda: KeysDialog(window, menus).show(), ("?", "Ctrl+/")),
        Action("&About gridlab", introduce),
    ]


def _choice(view: ViewState, name: str, value: str, text: str, key: str, tip: str) -> Action:
    """A row that sets an attribute of the view state, and is ticked while it holds."""
    return Action(
        text, partial(setattr, view, name, value), key, tip, checked=lambda: getattr(view, name) == value
    )
