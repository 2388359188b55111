"""A spare copy of unsaved work, offered back after a crash.

Each window has a copy, under a lock that names its process. A copy whose lock is free has lost its window.
"""

import json
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from uuid import uuid4

from PySide6.QtCore import QLockFile, QObject, QTimer

from gridlab.errors import InputError
from gridlab.formats.disk import replacing
from gridlab.formats.world_file import parse_world, world_text
from gridlab.gui import settings
from gridlab.gui.document import Document
from gridlab.worlds.base import BaseWorld

DELAY_MS = 700


def _folder() -> Path:
    return settings.folder() / "unsaved"


def _lock_for(copy: Path) -> QLockFile:
    lock = QLockFile(str(copy.with_suffix(".lock")))
    lock.setStaleLockTime(0)  # only the end of its process frees it, never age
    return lock


class SpareCopy(QObject):
    """Keeps up with a document, writing on a thread of its own."""

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._document = document
        self._copy = _folder() / f"{uuid4().hex}.json"
        self._lock = _lock_for(self._copy)
        self._writer = ThreadPoolExecutor(1, "spare copy")
        self._closed = False
        self._timer = QTimer(self, singleShot=True, interval=DELAY_MS)
        self._timer.timeout.connect(self.update)
        for signal in (document.changed, document.run_changed, document.status_changed):
            signal.connect(self._schedule)

    def update(self) -> Future[bool]:
        """The result is whether there is a copy now."""
        document = self._document
        if not document.modified:
            return self._writer.submit(self._remove)
        facts = {"name": document.name, "path": str(document.path or ""), "stamp": document.stamp}
        return self._writer.submit(lambda: self._write(document.whole(), facts))

    def close(self) -> None:
        """The window is closing as the user wished, so nothing is left to offer back."""
        self._closed = True
        self._timer.stop()
        self._writer.shutdown(cancel_futures=True)
        self._remove()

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
    """Held by this process until it is released or discarded."""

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
