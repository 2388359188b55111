"""The program that the user chose to watch. It is no part of the world, so no file can name it."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from gridlab.algorithms.protocol import AlgorithmSpec
from gridlab.algorithms.shared_options import POLICY
from gridlab.algorithms.tape import Tape
from gridlab.coursework.checking.options import JUDGED
from gridlab.gui.model.document import disk_stamp
from gridlab.gui.model.jobs import OnProgress
from gridlab.options import Option
from gridlab.programs.options import PROGRAM_OPTIONS, TABLE
from gridlab.worlds.base import BaseWorld

_FUNCTION = Option(
    "function",
    "Function",
    "text",
    None,
    "The function to call.",
    words={"": "none: run the file"},
    unset="automatic",
)
_ALGORITHM = Option(
    "algorithm",
    "Judge as",
    "choice",
    None,
    "The algorithm that it is meant to be.",
    choices=(*JUDGED, "nothing"),
    words=JUDGED,
    unset="automatic",
)


class WatchedCode:
    """One version of a program's file, with the keywords for `watched` and its latest recording."""

    def __init__(self, path: Path, options: Mapping[str, Any] | None = None) -> None:
        self.path, self.options = path.absolute(), dict(options or {})
        self._stamps = {self.path: disk_stamp(self.path)}
        self._latest: tuple[BaseWorld, AlgorithmSpec] | None = None

    def was_saved(self) -> bool:
        """Whether the file, or one beside it that it imports, has changed since."""
        return any(disk_stamp(path) not in (None, stamp) for path, stamp in self._stamps.items())

    def renewed(self) -> "WatchedCode":
        """The same choice, to be run afresh."""
        return WatchedCode(self.path, self.options)

    def recorded(self, world: BaseWorld) -> AlgorithmSpec | None:
        """The latest recording, if it holds for this world."""
        if (latest := self._latest) is None or not latest[0].behaves_like(world):
            return None
        before, now = (getattr(each, "arrows", None) for each in (latest[0], world))
        return None if self.options.get("policy") == "painted" and before is not now else latest[1]

    def record(self, world: BaseWorld, progress: OnProgress, whole: bool = False) -> AlgorithmSpec:
        """Run the program: all of it, or for long enough to show its beginning."""
        from gridlab.coursework.watching import watched  # loads numba
        from gridlab.programs.program import Program

        program = Program.read(self.path)
        self._stamps = {path: disk_stamp(path) for path in program.helpers()} | self._stamps
        spec = watched(world, program, progress=progress, preview=not whole, **self.options)
        self._latest = world, spec
        return spec


def code_options(tape: Tape | None) -> tuple[Option, ...]:
    """The options of a form for a program, with the functions and tables that it turned out to have."""
    if tape is None:
        return replace(_FUNCTION, choices=("",)), _ALGORITHM, TABLE, POLICY, *PROGRAM_OPTIONS
    unused = ("alpha", "epsilon", "episodes") if tape.moves is None else ("theta",)
    return (
        replace(
            _FUNCTION, choices=(*tape.functions, ""), words=_verbatim(tape.functions) | {**_FUNCTION.words}
        ),
        _ALGORITHM,
        replace(TABLE, choices=tape.tables, words=_verbatim(tape.tables)),
        replace(POLICY, label="Policy", phrase=""),
        *(option for option in PROGRAM_OPTIONS if option.name not in unused),
    )


def _verbatim(names: tuple[str, ...]) -> dict[str, str]:
    """A form gives each choice a capital, which would change a name. In quotes it has none."""
    return {name: f"“{name}”" for name in names}
