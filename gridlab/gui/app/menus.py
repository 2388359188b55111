"""The rows of the File, View and Help menus. To add a command, add a row."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from PySide6.QtWidgets import QWidget

from gridlab.formats.loading import bundled_titles
from gridlab.gui.app.files import FileCommands
from gridlab.gui.canvas.canvas import Canvas
from gridlab.gui.dialogs.base import MessageDialog
from gridlab.gui.dialogs.error import about
from gridlab.gui.dialogs.help import KeysDialog, ManualDialog
from gridlab.gui.dialogs.world import ask_for_new_world
from gridlab.gui.model.settings import note_recent, recent_paths, remember
from gridlab.gui.model.view_state import ViewState
from gridlab.gui.model.workspace import Workspace
from gridlab.gui.panels.header import SETTINGS_TIP, VIEWS
from gridlab.gui.panels.world import SIZE
from gridlab.gui.widgets.menus import Action, Menu, Row, literal
from gridlab.gui.widgets.theme import MODES, THEME
from gridlab.options import Option
from gridlab.worlds import edits
from gridlab.worlds.generators import GENERATORS
from gridlab.worlds.world import World

_ZOOM = 1.5


def file_rows(
    window: QWidget, workspace: Workspace, files: FileCommands, starters: list[Row], exports: list[Row]
) -> list[Row]:
    def new(name: str, options: tuple[Option, ...], make: Callable[..., World]) -> Callable[[], None]:
        ask = partial(ask_for_new_world, window, name, options, make, workspace.open_new)
        return partial(files.after_keeping_work, ask)

    def new_table() -> None:
        from gridlab.worlds.table_edits import blank_table

        workspace.open_new(blank_table())

    def import_environment() -> None:
        from gridlab.gui.dialogs.importing import ask_to_import

        ask_to_import(window, workspace.document.open)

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
    blank = [
        Action("&Blank World…", new("World", SIZE, edits.blank), "Ctrl+N"),
        Action(
            "&Table", partial(files.after_keeping_work, new_table), tip="Any finite MDP, as its transitions."
        ),
    ]
    importing = partial(files.after_keeping_work, import_environment)
    return [
        Menu("&New", [*blank, None, *generated, None, *starters]),
        Action("&Open…", files.ask_to_open, "Ctrl+O", "A world file, a plain map, or a CSV of transitions."),
        Action(
            "&Import from Gymnasium…", importing, tip="An installed environment with env.P, such as Taxi."
        ),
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


def view_rows(
    view: ViewState, canvas: Canvas, panels: Mapping[str, QWidget], reset_panels: Callable[[], None]
) -> list[Row]:
    def switch(text: str, name: str, key: str | tuple[()], tip: str = "") -> Action:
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
        *(choice_row(view, "view", name, text, key, tip) for key, (name, text, tip) in VIEWS.items()),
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
        switch("World and Tile &Settings", "show_settings", (), SETTINGS_TIP),
        Action("&Reset Panels", reset_panels),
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


def choice_row(view: ViewState, name: str, value: str, text: str, key: str, tip: str) -> Action:
    """A row that sets an attribute of the view state, and is ticked while it holds."""
    return Action(
        text, partial(setattr, view, name, value), key, tip, checked=lambda: getattr(view, name) == value
    )
