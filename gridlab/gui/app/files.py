"""Opening and saving, without ever losing work."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QMimeData
from PySide6.QtWidgets import QApplication, QWidget

from gridlab.errors import InputError
from gridlab.formats.loading import is_world_text, load_draft, plain_map_world
from gridlab.formats.plain_map import read_rows
from gridlab.formats.world_file import SUFFIX, is_world_path, parse_world, save_world
from gridlab.gui.dialogs.base import MessageDialog, Then, showing_refusal
from gridlab.gui.dialogs.files import ask_to_open, ask_to_save, is_bundled, offered_file
from gridlab.gui.dialogs.waiting import wait_for
from gridlab.gui.model.document import Document, disk_stamp
from gridlab.gui.model.jobs import Cancelled, T
from gridlab.gui.model.settings import note_recent
from gridlab.render.wording import sentence
from gridlab.worlds import edits
from gridlab.worlds.world import World

_OPENABLE = f"Worlds and maps (*{SUFFIX} *.txt *.csv *.tsv *.map)"


class FileCommands:
    """Opens and saves. Questions don't block, so what should follow one is handed over as `then`."""

    def __init__(self, window: QWidget, document: Document) -> None:
        self._window, self._document = window, document
        self.before_writing: Callable[[Then], object] = lambda write: write()
        """A hook that may ask what the file should hold, and then calls its argument to write it."""

    def after_keeping_work(self, then: Then) -> None:
        self._document.settle()
        if not self._document.modified:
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

        def read() -> None:
            try:
                world = self._reading(partial(load_draft, path or source), "Opening…")
            except Cancelled:
                return
            except InputError as error:
                MessageDialog(self._window, "This file can't be opened.", str(error)).open()
                return
            self._document.open(world, path)
            if path:
                note_recent(path)

        self.after_keeping_work(read)

    def paste(self) -> None:
        self.take(QApplication.clipboard().mimeData() or QMimeData())

    def take(self, data: QMimeData) -> None:
        """Take in what was pasted or dropped. A plain map keeps the open world's rules and tiles."""
        if path := offered_file(data):
            self.open(path)
            return
        text, world = data.text(), self._document.world
        with showing_refusal(self._window, "This text can't be read as a map."):
            if is_world_text(text) or not isinstance(world, World):
                read = parse_world if is_world_text(text) else plain_map_world
                whole = self._reading(partial(read, text))
                self.after_keeping_work(partial(self._document.open, whole, unsaved=True))
            else:
                symbols = [tile.symbol for tile in world.tiles]
                rows = self._reading(partial(read_rows, text, symbols))
                self._document.edit(edits.with_map(world, rows), "Paste Map")

    def _reading(self, read: Callable[[], T], words: str = "Reading…") -> T:
        return wait_for(self._window, words, read, cancellable=True)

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
