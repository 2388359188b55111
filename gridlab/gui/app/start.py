"""Starting the app. Qt is imported only once it is known to work here."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from gridlab.errors import InputError, UnknownSymbolsError
from gridlab.gui.app.display import check_display
from gridlab.gui.model.interpreter import importing
from gridlab.render.headless import check_libraries
from gridlab.worlds.base import BaseWorld

if TYPE_CHECKING:
    from gridlab.gui.model.watched_code import WatchedCode


def main(world: BaseWorld | None = None, path: Path | None = None, code: "WatchedCode | None" = None) -> int:
    """Show a world, which came from `path` if that is given, until its window is closed.

    Any `code` is watched on it. Where Qt's event loop already runs, as in a notebook, it returns at once.
    Raises InputError if no window can open here.
    """
    _start_qt()
    with importing():
        from gridlab.gui.app.session import run_session
    run_session(world, path, code)
    return 0


def last_file() -> str:
    """The file that was open when the app was last closed, if any."""
    check_libraries()
    from gridlab.gui.model.settings import recall

    return recall("last_file", "")


def read_asking(read: Callable[[dict[str, str]], BaseWorld]) -> BaseWorld:
    """Read a world, with a dialog for any unknown symbols. If it gets no answer, their error stands."""
    try:
        return read({})
    except UnknownSymbolsError as error:
        try:
            _start_qt()
        except InputError:
            raise error from None
        from gridlab.gui.app.session import ask_about_symbols

        if world := ask_about_symbols(error, read):
            return world
        raise


def _start_qt() -> None:
    check_libraries()
    from gridlab.gui.app.application import Application

    if not Application.instance():
        check_display()
        Application(["gridlab"]).setDesktopFileName("gridlab")
