"""Opening and saving, without ever losing work."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QMimeData
from PySide6.QtWidgets import QApplication, QWidget

from gridlab.errors import InputError
from gridlab.formats.disk import with_plain_newlines
from gridlab.formats.loading import is_world_text, load_draft
from gridlab.formats.plain_map import plain_map_world
from gridlab.formats.table_keys import csv_world
from gridlab.formats.transition_text import has_headings
from gridlab.formats.world_file import SUFFIX, is_world_path, parse_world, save_world
from gridlab.gui.dialogs.base import MessageDialog, Then
from gridlab.gui.dialogs.files import ask_to_open, ask_to_save, is_bundled, offered_file
from gridlab.gui.dialogs.symbols import MapReader, SymbolsDialog, symbols_to_ask
from gridlab.gui.dialogs.waiting import wait_for
from gridlab.gui.model.document import Document, disk_stamp
from gridlab.gui.model.jobs import Cancelled
from gridlab.gui.model.settings import note_recent
from gridlab.render.table.forms import laid_out
from gridlab.render.wording import sentence
from gridlab.worlds.base import BaseWorld
from gridlab.worlds.tiles import BUILT_IN, Tile
from gridlab.worlds.world import World

_OPENABLE = f"Worlds and maps (*{SUFFIX} *.txt *.csv *.tsv *.map)"


class FileCommands:
    """Opens and saves. Questions don't block, so what should follow one is handed over as `then`."""

    def __init__(self, window: QWidget, document: Document) -> None:
        self._window, self._document = window, document
        self.before_writing: Callable[[Then], object] = lambda write: write()
        """A hook that may ask what the file should hold, and then calls its argument to write it."""
        self.watch: Callable[[Path], object] = lambda path: None
        """A hook that runs a program, once the user has agreed to that."""
        self.would_lose_more: Callable[[], bool] = lambda: False
        """A hook for work that is not the file's, but that only a save can keep."""

    def has_unsaved_work(self) -> bool:
        return self._document.modified or self.would_lose_more()

    def after_keeping_work(self, then: Then) -> None:
        self._document.settle()
        if not self.has_unsaved_work():
            then()
            return
        answers: dict[str, Then] = {"Save": partial(self.save, then), "Don't Save": then}
        heading = f"Save the changes to “{self._document.name}”?"
        MessageDialog(self._window, heading, "If you don't, they will be lost.", answers).open()

    # Opening

    def ask_to_open(self) -> None:
        ask_to_open(self._window, self._document.path, "Open", _OPENABLE, self.open)

    def open(self, source: Path | str) -> None:
        """Open a file, or a bundled world by its name."""
        path = source.absolute() if isinstance(source, Path) else None

        if path and path.suffix.lower() in (".py", ".ipynb"):
            text = "It is a program, and can do all that you can do on this computer."
            MessageDialog(self._window, f"Run {path.name}?", text, {"Run": partial(self.watch, path)}).open()
            return

        def show(world: BaseWorld) -> None:
            self._document.open(world, path)
            if path:
                note_recent(path)

        read = partial(load_draft, path or source)
        self.after_keeping_work(partial(self._read, read, show, "This file can't be opened.", str))

    def paste(self) -> None:
        self.take(QApplication.clipboard().mimeData() or QMimeData())

    def take(self, data: QMimeData) -> None:
        """Take in what was pasted or dropped. A plain map keeps the open world's rules and tiles."""
        text, world, refusal = data.text(), self._document.world, "This text can't be read as a map."

        def show(whole: BaseWorld) -> None:
            self.after_keeping_work(partial(self._document.open, whole, unsaved=True))

        if path := offered_file(data):
            self.open(path)
        elif is_world_text(text):
            self._read(lambda _: parse_world(text), show, refusal)
        elif has_headings(rows := with_plain_newlines(text)):
            self._read(lambda _: csv_world(rows), show, "This text can't be read as a table.")
        elif isinstance(world, World):
            edit = partial(self._document.edit, text="Paste Map")
            self._read(partial(plain_map_world, text, into=world), edit, refusal, tiles=world.tiles)
        else:
            self._read(partial(plain_map_world, text), show, refusal)

    def _read(
        self,
        read: MapReader,
        use: Callable[[BaseWorld], object],
        refusal: str,
        wording: Callable[[InputError], str] = sentence,
        tiles: Sequence[Tile] = BUILT_IN,
    ) -> None:
        """Read a world and `use` it, after asking which of `tiles` any unknown symbols stand for."""
        try:
            world = wait_for(self._window, "Reading…", lambda: laid_out(read({})), cancellable=True)
        except Cancelled:
            pass
        except InputError as error:
            if symbols := symbols_to_ask(error):
                SymbolsDialog(self._window, symbols, read, use, tiles).open()
            else:
                MessageDialog(self._window, refusal, wording(error)).open()
        else:
            use(world)

    # Saving

    def save(self, then: Then = lambda: None) -> None:
        self._window.setFocus()  # a number that is being typed counts
        path = self._document.path
        if not path or not is_world_path(path) or is_bundled(path):
            self.save_as(then)
        elif disk_stamp(path) in (None, self._document.stamp):
            self._write(path, then)
        else:
            answers = {"Save As…": partial(self.save_as, then), "Overwrite": partial(self._write, path, then)}
            text = "Something else has changed it since it was opened. Overwriting it loses those changes."
            MessageDialog(self._window, f"{path.name} has changed on disk.", text, answers).open()

    def save_as(self, then: Then = lambda: None) -> None:
        path, name, write = self._document.path, self._document.stem + SUFFIX, partial(self._write, then=then)
        ask_to_save(self._window, path, "Save As", "gridlab worlds", name, [SUFFIX], write)

    def _write(self, path: Path, then: Then) -> None:
        if is_bundled(path):
            text = "This folder is gridlab's own. Choose another."
            MessageDialog(self._window, "The world was not saved.", text).open()
        else:
            self.before_writing(partial(self._write_now, path, then))

    def _write_now(self, path: Path, then: Then) -> None:
        self._document.settle()
        try:
            wait_for(self._window, "Saving…", lambda: save_world(self._document.whole(), path))
        except InputError as error:
            text = f"{sentence(error)}\n\nYour work is still open."
            answers = {"Save As…": partial(self.save_as, then)}
            MessageDialog(self._window, "The world was not saved.", text, answers).open()
            return
        self._document.mark_saved(path)
        note_recent(path)
        then()
