"""Opening and saving, without ever losing work."""

import re
from collections.abc import Callable
from functools import partial
from importlib.resources import files
from pathlib import Path

from PySide6.QtCore import QMimeData, Qt
from PySide6.QtWidgets import QApplication, QFileDialog, QWidget

from gridlab.errors import InputError
from gridlab.formats.loading import is_world_text, load_draft, plain_map_world
from gridlab.formats.plain_map import read_rows
from gridlab.formats.world_file import SUFFIX, is_world_path, parse_world, save_world
from gridlab.gui.background import Outcome, wait_for
from gridlab.gui.dialogs.base import Message, sentence
from gridlab.gui.document import Document, disk_stamp
from gridlab.gui.running.tasks import Cancelled
from gridlab.gui.settings import recall, remember
from gridlab.worlds import edits
from gridlab.worlds.world import World

_MOST_RECENT = 10
Then = Callable[[], object]


def recent_paths() -> list[Path]:
    return [Path(line) for line in recall("recent", "").split("\n") if line]


def note_recent(path: Path | None) -> None:
    """Put a file first among the recent ones. None forgets them all."""
    paths = list(dict.fromkeys([path, *recent_paths()])) if path else []
    remember("recent", "\n".join(map(str, paths[:_MOST_RECENT])))


def offered_file(data: QMimeData) -> Path | None:
    return next((Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()), None)


class Files:
    """Questions don't block, so what should follow one is handed over as `then`."""

    def __init__(self, window: QWidget, document: Document) -> None:
        self._window, self._document = window, document
        self.before_writing: Callable[[Then], object] = lambda write: write()
        """May first ask what the file should hold."""

    @property
    def stem(self) -> str:
        """A name for files that are made from the world."""
        if self._document.path:
            return self._document.path.stem
        return "-".join(re.findall(r"\w+", self._document.name[:60].lower().replace("×", "x"))) or "world"

    def after_keeping_work(self, then: Then) -> None:
        self._document.settle()
        if not self._document.modified:
            then()
            return
        answers: dict[str, Then] = {"Save": partial(self.save, then), "Don't Save": then}
        heading = f"Save the changes to “{self._document.name}”?"
        Message(self._window, heading, "If you don't, they will be lost.", answers).open()

    # Opening

    def ask_to_open(self) -> None:
        dialog = self.chooser("Open", self.open)
        dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
        dialog.setNameFilters([f"Worlds and maps (*{SUFFIX} *.txt *.csv *.tsv *.map)", "All files (*)"])
        dialog.open()

    def open(self, source: Path | str) -> None:
        """A file, or the name of a bundled world."""
        path = source.absolute() if isinstance(source, Path) else None

        def read() -> None:
            try:
                world = self._reading(partial(load_draft, path or source), "Opening…")
            except Cancelled:
                return
            except InputError as error:
                Message(self._window, "This file can't be opened.", str(error)).open()
                return
            self._document.open(world, path)
            if path:
                note_recent(path)

        self.after_keeping_work(read)

    def paste(self) -> None:
        self.take(QApplication.clipboard().mimeData() or QMimeData())

    def take(self, data: QMimeData) -> None:
        """What was pasted or dropped. A plain map keeps the open world's rules and tiles."""
        if path := offered_file(data):
            self.open(path)
            return
        text, world = data.text(), self._document.world
        try:
            if is_world_text(text) or not isinstance(world, World):
                read = parse_world if is_world_text(text) else plain_map_world
                whole = self._reading(partial(read, text))
                self.after_keeping_work(partial(self._document.open, whole, unsaved=True))
            else:
                symbols = [tile.symbol for tile in world.tiles]
                rows = self._reading(partial(read_rows, text, symbols))
                self._document.edit(edits.with_map(world, rows), "Paste Map")
        except Cancelled:
            pass
        except InputError as error:
            Message(self._window, "This text can't be read as a map.", sentence(error)).open()

    def _reading(self, read: Callable[[], Outcome], words: str = "Reading…") -> Outcome:
        return wait_for(self._window, words, read, cancellable=True)

    # Saving

    def save(self, then: Then = lambda: None) -> None:
        self._window.setFocus()  # a number that is being typed counts
        path = self._document.path
        if not path or not is_world_path(path) or _is_bundled(path):
            self.save_as(then)
        elif disk_stamp(path) in (None, self._document.stamp):
            self._write(path, then)
        else:
            answers = {"Save As…": partial(self.save_as, then), "Overwrite": partial(self._write, path, then)}
            text = "Something else has changed it since it was opened. Overwriting it loses those changes."
            Message(self._window, f"{path.name} has changed on disk.", text, answers).open()

    def save_as(self, then: Then = lambda: None) -> None:
        dialog = self.chooser("Save As", partial(self._save_under, then=then))
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setNameFilter(f"gridlab worlds (*{SUFFIX})")
        dialog.setDefaultSuffix(SUFFIX)
        dialog.selectFile(self.stem + SUFFIX)
        dialog.open()

    def _save_under(self, chosen: Path, then: Then) -> None:
        path = chosen if is_world_path(chosen) else chosen.with_name(chosen.name + SUFFIX)
        if _is_bundled(path):
            Message(
                self._window, "The world was not saved.", "This folder is gridlab's own. Choose another."
            ).open()
        elif path != chosen and disk_stamp(path):  # the chooser asked about another name
            answers = {"Replace": partial(self._write, path, then)}
            Message(self._window, f"{path.name} already exists.", "Replace it?", answers).open()
        else:
            self._write(path, then)

    def _write(self, path: Path, then: Then) -> None:
        self.before_writing(partial(self._write_now, path, then))

    def _write_now(self, path: Path, then: Then) -> None:
        self._document.settle()
        try:
            wait_for(self._window, "Saving…", lambda: save_world(self._document.whole(), path))
        except InputError as error:
            text = f"{sentence(error)}\n\nYour work is still open."
            Message(
                self._window, "The world was not saved.", text, {"Save As…": partial(self.save_as, then)}
            ).open()
            return
        self._document.mark_saved(path)
        note_recent(path)
        then()

    def chooser(self, title: str, use: Callable[[Path], object]) -> QFileDialog:
        nearby = [path for path in (self._document.path, *recent_paths()) if path and not _is_bundled(path)]
        dialog = QFileDialog(self._window, title, str(nearby[0].parent) if nearby else "")
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.accepted.connect(lambda: use(Path(dialog.selectedFiles()[0])))
        return dialog


def _is_bundled(path: Path) -> bool:
    return path.resolve().is_relative_to(Path(str(files("gridlab.resources"))).resolve())
