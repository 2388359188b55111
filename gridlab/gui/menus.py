"""The menus, as rows. To add a command, add a row."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QApplication, QWidget

from gridlab.errors import InputError
from gridlab.formats.loading import bundled_titles
from gridlab.gui.actions import Action, Menu, Row, literal
from gridlab.gui.canvas.stage import VIEWS
from gridlab.gui.canvas.tools import TOOLS
from gridlab.gui.checking import checking_rows
from gridlab.gui.dialogs.base import Message, sentence
from gridlab.gui.dialogs.fault import about
from gridlab.gui.dialogs.help import KeysDialog, Manual
from gridlab.gui.dialogs.world import NewWorldDialog, ResizeDialog
from gridlab.gui.export.menu import export_rows
from gridlab.gui.files import note_recent, recent_paths
from gridlab.gui.panels.palette import KEYED
from gridlab.gui.settings import remember
from gridlab.gui.theme import MODES, THEME
from gridlab.mdp import DIRECTIONS
from gridlab.options import Option
from gridlab.worlds import edits
from gridlab.worlds.base import BaseWorld
from gridlab.worlds.generators import GENERATORS
from gridlab.worlds.gymnasium_code import gymnasium_code
from gridlab.worlds.world import MAX_CELLS, World

if TYPE_CHECKING:
    from gridlab.gui.window import Window

_SIZE = (
    Option("rows", "Rows", "integer", 6, "The height of the world.", 1, MAX_CELLS),
    Option("columns", "Columns", "integer", 8, "The width of the world.", 1, MAX_CELLS),
)
_ZOOM = 1.5


def all_menus(window: "Window") -> list[Menu]:
    return [
        Menu("&File", _file_rows(window)),
        Menu("&Edit", _edit_rows(window)),
        Menu("&View", _view_rows(window)),
        Menu("&Run", [*window.running.actions, None, *checking_rows(window)]),
        Menu("&Lessons", window.lessons.rows),
        Menu("&Help", _help_rows(window)),
    ]


def canvas_keys(window: "Window") -> list[Row]:
    """Commands that have a key but no place in a menu."""
    paint, canvas = window.side.paint, window.stage.canvas
    return [
        *(
            Action(f"Tile {row + 1}", partial(paint.brush_with_row, row), str(row + 1))
            for row in range(KEYED)
        ),
        *(
            Action(f"Select {name}", partial(canvas.move_selection, index), f"Alt+{name.capitalize()}")
            for index, name in enumerate(DIRECTIONS)
        ),
    ]


def _file_rows(window: "Window") -> list[Row]:
    files, document = window.files, window.workspace.document

    def new(name: str, options: tuple[Option, ...], make: Callable[..., World]) -> Callable[[], None]:
        return lambda: files.after_keeping_work(
            lambda: NewWorldDialog(window, name, options, make, document.open).open()
        )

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
        *export_rows(window),
        None,
        Action("&Quit", window.close, ("Ctrl+Q", "Ctrl+W")),
    ]


def _edit_rows(window: "Window") -> list[Row]:
    document, view = window.workspace.document, window.workspace.view
    stack, paint = document.stack, window.side.paint

    def is_painted() -> bool:
        return isinstance(document.world, World)

    def copy(describe: Callable[[BaseWorld], str], what: str) -> None:
        try:
            QApplication.clipboard().setText(describe(document.world))
            view.mention(f"Copied {what}.")
        except InputError as error:
            Message(window, "This world can't be copied in that form.", sentence(error)).open()

    tools = [
        _choice(window, "tool", tool.name, tool.name.capitalize(), tool.key, tool.tip, is_painted)
        for tool in TOOLS.values()
    ]
    return [
        Action(
            "&Undo",
            document.undo,
            "Ctrl+Z",
            enabled=lambda: document.can_undo,
            label=lambda: f"&Undo {stack.undoText()}",
        ),
        Action(
            "&Redo",
            document.redo,
            ("Ctrl+Shift+Z", "Ctrl+Y"),
            enabled=stack.canRedo,
            label=lambda: f"&Redo {stack.redoText()}",
        ),
        None,
        Action("&Copy Map", partial(copy, str, "the map"), "Ctrl+C", enabled=is_painted),
        Action("Copy as &Gymnasium Code", partial(copy, gymnasium_code, "the Gymnasium code")),
        Action(
            "&Paste Map", window.files.paste, "Ctrl+V", "Rows of tiles, as typed or as Python prints them."
        ),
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
        Action("&Title and Notes…", window.describe, "F2"),
    ]


def _view_rows(window: "Window") -> list[Row]:
    view, canvas = window.workspace.view, window.stage.canvas

    def switch(text: str, name: str, key: str, tip: str = "") -> Action:
        return Action(
            text,
            lambda: setattr(view, name, not getattr(view, name)),
            key,
            tip,
            checked=lambda: getattr(view, name),
        )

    def panel(text: str, part: QWidget) -> Action:
        return Action(text, lambda: part.setVisible(part.isHidden()), checked=lambda: not part.isHidden())

    def theme(mode: str) -> Action:
        def choose() -> None:
            THEME.set_mode(mode)
            remember("theme", mode)

        return Action(mode.capitalize(), choose, checked=lambda: THEME.mode == mode)

    return [
        *(
            _choice(window, "view", key, text, f"Ctrl+{number}", tip)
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
        *(panel(name, part) for name, part in window.panels.items()),
        Action("&Reset Layout", window.reset_layout),
        Menu("&Theme", [theme(mode) for mode in MODES]),
    ]


def _help_rows(window: "Window") -> list[Row]:
    def introduce() -> None:
        text = f"Paint a gridworld, choose an algorithm, and step through it.\n\n{about()}"
        Message(window, "gridlab", text).open()

    return [
        Action("&Manual", lambda: Manual(window).show(), "F1"),
        Action("&Keys", lambda: KeysDialog(window, window.menus).show(), ("?", "Ctrl+/")),
        Action("&About gridlab", introduce),
    ]


def _choice(
    window: "Window",
    name: str,
    value: str,
    text: str,
    key: str,
    tip: str,
    enabled: Callable[[], bool] = lambda: True,
) -> Action:
    """A row that sets an attribute of the view state, and is ticked while it holds."""
    view = window.workspace.view
    return Action(
        text, partial(setattr, view, name, value), key, tip, enabled, lambda: getattr(view, name) == value
    )
