"""A spare copy of unsaved work, offered back after a crash.

Each window has a copy, under a lock that names its process. A copy whose lock is free has lost its window.
"""

import json
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from uuid import uuid4

from PySide6.QtCore import QLockFile, QObject, QTimer

from gridlab.errors import InputError
from gridlab.formats.disk import replacing
from gridlab.formats.world_file import parse_world, world_text
from gridlab.gui.model import settings
from gridlab.gui.model.document import Document
from gridlab.gui.model.jobs import Job
from gridlab.worlds.base import BaseWorld

DELAY_MS = 700


def _folder() -> Path:
    return settings.folder() / "unsaved"


def _lock_for(copy: Path) -> QLockFile:
    lock = QLockFile(str(copy.with_suffix(".lock")))
    lock.setStaleLockTime(0)  # only the end of its process frees it, never age
    return lock


class Autosave(QObject):
    """Keeps a spare copy of a document, which it writes in a job."""

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._document = document
        self._copy = _folder() / f"{uuid4().hex}.json"
        self._lock = _lock_for(self._copy)
        self._writing: Job[bool] | None = None
        self._closed = False
        self._timer = QTimer(self, singleShot=True, interval=DELAY_MS)
        self._timer.timeout.connect(self._update_when_free)
        for signal in (document.changed, document.run_changed, document.status_changed):
            signal.connect(self._schedule)

    def update(self) -> Job[bool]:
        """Write or remove the copy. The job's result is whether there is one now."""
        document, modified = self._document, self._document.modified
        self._finish_writing()
        facts = {"name": document.name, "path": str(document.path or ""), "stamp": document.stamp}
        self._writing = Job(lambda _: self._write(document.whole(), facts) if modified else self._remove())
        return self._writing

    def close(self) -> None:
        """Remove the copy, as the window is closing at the user's wish."""
        self._closed = True
        self._timer.stop()
        self._finish_writing()
        self._remove()

    def _finish_writing(self) -> None:
        if self._writing:
            self._writing.join()

    def _update_when_free(self) -> None:
        if self._writing and self._writing.is_alive():
            self._schedule()
        else:
            self.update()

    def _schedule(self) -> None:
        if not self._closed and not self._timer.isActive():
            self._timer.start()

    def _write(self, world: BaseWorld, facts: dict[str, str | None]) -> bool:
        with suppress(OSError, InputError):  # the work itself is safe, and saving it reports its own errors
            self._copy.parent.mkdir(parents=True, exist_ok=True)
            if self._lock.isLocked() or self._lock.tryLock(0):
                with replacing(self._copy) as temporary:
                    temporary.write_text(json.dumps({**facts, "text": world_text(world)}), "utf-8")
                return True
        return False

    def _remove(self) -> bool:
        with suppress(OSError):
            self._copy.unlink()
        self._lock.unlock()
        return False


@dataclass
class LostWork:
    """A copy that has lost its window. This process holds it until it is released or discarded."""

    name: str
    path: Path | None
    stamp: str | None
    world: BaseWorld
    _copy: Path
    _lock: QLockFile

    def restore(self, document: Document) -> None:
        document.open(self.world, self.path, unsaved=True)
        document.stamp = self.stamp

    def discard(self) -> None:
        with suppress(OSError):
            self._copy.unlink()
        self.release()

    def release(self) -> None:
        self._lock.unlock()


def find_lost_work() -> list[LostWork]:
    found = []
    for copy in sorted(_folder().glob("[!.]*.json")):
        if (lock := _lock_for(copy)).tryLock(0):
            try:
                facts = json.loads(copy.read_text("utf-8"))
                path = Path(facts["path"]) if facts["path"] else None
                found.append(
                    LostWork(str(facts["name"]), path, facts["stamp"], parse_world(facts["text"]), copy, lock)
                )
            except (OSError, ValueError, LookupError, TypeError, AttributeError):  # damaged
                lock.unlock()
    return found
