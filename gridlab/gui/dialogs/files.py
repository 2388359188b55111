"""Choosing a file to open or to write."""

from collections.abc import Callable, Sequence
from functools import partial
from importlib.resources import files
from pathlib import Path

from PySide6.QtCore import QMimeData
from PySide6.QtWidgets import QFileDialog, QWidget

from gridlab.gui.dialogs.base import MessageDialog
from gridlab.gui.model.document import disk_stamp
from gridlab.gui.model.settings import recent_paths


def offered_file(data: QMimeData) -> Path | None:
    return next((Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()), None)


def is_bundled(path: Path) -> bool:
    return path.resolve().is_relative_to(Path(str(files("gridlab.resources"))).resolve())


def ask_to_open(
    parent: QWidget, near: Path | None, title: str, kind: str, use: Callable[[Path], object]
) -> None:
    """Ask for a file of a `kind` such as 'Tables (*.csv)', starting beside `near` or a recent file."""
    chooser = _chooser(parent, near, title, use)
    chooser.setFileMode(QFileDialog.FileMode.ExistingFile)
    chooser.setNameFilters([kind, "All files (*)"])
    chooser.open()


def ask_for_program(parent: QWidget, near: Path | None, use: Callable[[Path], object]) -> None:
    ask_to_open(parent, near, "Run a Program", "Python files and notebooks (*.py *.ipynb)", use)


def ask_to_save(
    parent: QWidget,
    near: Path | None,
    title: str,
    kind: str,
    name: str,
    suffixes: Sequence[str],
    use: Callable[[Path], object],
) -> None:
    """Ask where to write `name`. A typed extension that is not one of `suffixes` is only part of the name."""
    suffix = Path(name).suffix

    def complete(chosen: Path) -> None:
        path = chosen if chosen.suffix.lower() in suffixes else chosen.with_name(chosen.name + suffix)
        if path != chosen and disk_stamp(path):  # the chooser asked about another name
            answers = {"Replace": partial(use, path)}
            MessageDialog(parent, f"{path.name} already exists.", "Replace it?", answers).open()
        else:
            use(path)

    chooser = _chooser(parent, near, title, complete)
    chooser.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    chooser.setNameFilter(f"{kind} (*{suffix})")
    chooser.setDefaultSuffix(suffix)
    chooser.selectFile(name)
    chooser.open()


def _chooser(parent: QWidget, near: Path | None, title: str, use: Callable[[Path], object]) -> QFileDialog:
    nearby = [path for path in (near, *recent_paths()) if path and not is_bundled(path)]
    chooser = QFileDialog(parent, title, str(nearby[0].parent) if nearby else "")
    chooser.finished.connect(chooser.deleteLater)  # on closing is too soon: `use` may run an event loop
    chooser.accepted.connect(lambda: use(Path(chooser.selectedFiles()[0])))
    return chooser
