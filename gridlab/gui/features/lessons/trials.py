"""Trials: the worlds that the user changed on a lesson's steps. They are kept beside the settings."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from gridlab.coursework.lessons import Step
from gridlab.errors import InputError
from gridlab.formats.disk import read_text, replacing
from gridlab.formats.world_file import SUFFIX, parse_world, world_text
from gridlab.gui.model import settings
from gridlab.gui.model.jobs import Job
from gridlab.worlds.base import BaseWorld


class TrialStore(QObject):
    """The open lesson's trials, each in a world file that is named after the title and the step."""

    failed = Signal(str)
    """A trial could not be written, for this reason."""

    def __init__(self) -> None:
        super().__init__()
        self.is_failing = False
        """Whether the latest trial could not be written."""
        self._folder = settings.folder() / "tried"
        self._held: dict[Path, BaseWorld] = {}
        self.writing: Job[None] | None = None

    def read(self, title: str, steps: Sequence[Step]) -> Iterator[tuple[int, BaseWorld]]:
        """The trials of earlier sittings, each with the index of its step."""
        if self.writing:
            self.writing.join()
        self._held = {}
        paths = sorted(self._folder.glob(f"[!.]*{SUFFIX}"))
        indexes = {_name(title, step): index for index, step in enumerate(steps)} if paths else {}
        for path in paths:
            if (index := indexes.get(path.stem.partition("-")[0])) is not None:
                with suppress(InputError):  # damaged
                    self._held[path] = parse_world(read_text(path))
                    yield index, self._held[path]

    def keep(self, title: str, trials: Sequence[tuple[Step, BaseWorld]]) -> None:
        """Hold these trials and no others. The files are written in a job."""
        before, self._held, counts = self._held, {}, Counter[str]()
        for step, world in trials:
            counts[name := _name(title, step)] += 1
            self._held[self._folder / f"{name}-{counts[name]:04}{SUFFIX}"] = world
        new = {path: world for path, world in self._held.items() if before.get(path) is not world}
        gone, earlier = before.keys() - self._held.keys(), self.writing

        def write(_: object) -> None:
            if earlier:
                earlier.join()
            for path, world in new.items():
                try:
                    path.parent.mkdir(parents=True, exist_ok=True)
                    with replacing(path) as temporary:
                        temporary.write_text(world_text(world), "utf-8")
                    self.is_failing = False
                except (OSError, InputError) as error:
                    self.is_failing = True
                    self.failed.emit(getattr(error, "strerror", None) or str(error))
            for path in gone:
                with suppress(OSError):
                    path.unlink()

        if new or gone:
            self.writing = Job(write)


def _name(title: str, step: Step) -> str:
    from hashlib import blake2s  # loads OpenSSL, which a launch does not need

    described = json.dumps([title, step], sort_keys=True, default=str)
    return blake2s(described.encode(), digest_size=10).hexdigest()
