"""Deciding when to look at a program's tables: after each line that may write, and at each move."""

import dis
import sys
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import CodeType, FrameType
from typing import Any, NamedTuple

from gridlab.programs.child.recorder import Recorder
from gridlab.programs.protocol import Tracing

_NAMING = {"STORE_FAST", "STORE_NAME", "STORE_GLOBAL", "STORE_DEREF"}
_CHANGING = {"STORE_SUBSCR", "STORE_SLICE", "POP_TOP"}  # the last ends a bare call, such as V.append(v)
_EXPRESSIONS = {"<listcomp>", "<dictcomp>", "<setcomp>", "<genexpr>", "<lambda>"}
_LINES_A_CHECK = 1000
_STARTER = vars(sys.modules["__main__"])  # the child's own, before a script takes that name


class OwnCode:
    """Tells the program's frames from those of libraries."""

    def __init__(self, file: str) -> None:
        self._file = Path(file)
        self._known: dict[str, bool] = {}

    def is_main_file(self, file: str) -> bool:
        return file == str(self._file) or Path(file) == self._file

    def holds(self, frame: FrameType) -> bool:
        """Whether it runs the program's file, a file beside that, or another cell of its notebook."""
        file = frame.f_code.co_filename
        if (known := self._known.get(file)) is None:
            module, path = str(frame.f_globals.get("__name__")), Path(file)
            top = Path(self._file.parent, module.partition(".")[0])
            is_beside = path.is_absolute() and (path == top.with_suffix(".py") or top in path.parents)
            is_cell = module == "__main__" and frame.f_globals is not _STARTER
            known = self._known[file] = (
                self.is_main_file(file) or is_cell or (is_beside and top.name != "gridlab")
            )
        return known

    def stack(self) -> list[FrameType]:
        """The program's running frames, the outermost first."""
        frames, frame = [], sys._getframe().f_back
        while frame:
            if self.holds(frame):
                frames.append(frame)
            frame = frame.f_back
        return frames[::-1]

    def line(self, frame: FrameType | None) -> int:
        """The line of the program's file that a frame is at, or was called from. 0 if there is none."""
        while frame and not self.is_main_file(frame.f_code.co_filename):
            frame = frame.f_back
        return (frame.f_lineno or 0) if frame else 0


class _Effects(NamedTuple):
    """What a line may do."""

    names: tuple[str, ...]
    """The variables that it assigns."""
    changes_contents: bool
    sets_attribute: bool


@cache
def _effects(code: CodeType) -> dict[int, _Effects]:
    """By line, for those that have any."""
    effects: dict[int, _Effects] = {}
    for each in dis.get_instructions(code):
        line = (each.positions and each.positions.lineno) or 0
        names, changes, sets = effects.get(line, ((), False, False))
        if each.opname in _NAMING or each.opname.startswith("STORE_FAST"):  # later Pythons fuse two into one
            names += each.argval if isinstance(each.argval, tuple) else (each.argval,)
        changes, sets = changes or each.opname in _CHANGING, sets or each.opname == "STORE_ATTR"
        if names or changes or sets:
            effects[line] = _Effects(names, changes, sets)
    return effects


class Tracer:
    def __init__(
        self,
        recorder: Recorder,
        own: OwnCode,
        tracing: Tracing,
        most_seconds: float,
        end: Callable[[], object],
    ) -> None:
        """`end` ends the program, if `tracing` says to."""
        self._recorder, self._own, self._tracing, self._end = recorder, own, tracing, end
        self._most_seconds, self._since, self._lines, self._active = most_seconds, 0.0, 0, False
        self.seconds = 0.0
        """The time spent tracing, which doesn't count against the program."""
        self.gave_up = tracing.from_step > 0

    def start(self) -> None:
        if self._recorder.steps != self._tracing.from_step:
            return
        self._active, self._since = True, time.monotonic()
        for frame in self._own.stack():
            frame.f_trace = self._on_call(frame)
        sys.settrace(self._on_call)

    def stop(self) -> None:
        self._active = False
        sys.settrace(None)

    def _on_call(self, frame: FrameType, event: str = "call", argument: object = None) -> Any:
        code, recorder = frame.f_code, self._recorder
        if code.co_name in _EXPRESSIONS or not self._own.holds(frame):
            return None
        if code not in recorder.frames:
            recorder.scan([frame])
            recorder.look(self._own.line(frame))
        elif recorder.notice(frame, code.co_varnames[: code.co_argcount]):
            recorder.look(self._own.line(frame))
        recorder.frames[code] = frame
        effects, previous = _effects(code), frame.f_lineno
        in_main_file = self._own.is_main_file(code.co_filename)

        def on_line(frame: FrameType, event: str, argument: object) -> Any:
            nonlocal previous
            if done := effects.get(previous):
                found = recorder.notice(frame, None if done.sets_attribute else done.names)
                if found or done.changes_contents:
                    recorder.look(previous if in_main_file else self._own.line(frame))
            previous, self._lines = frame.f_lineno, self._lines + 1
            if self._lines % _LINES_A_CHECK == 0:
                self._check_budget()
            return on_line

        return on_line

    def _check_budget(self) -> None:
        self.seconds = time.monotonic() - self._since
        if self._lines >= self._tracing.lines or self.seconds > self._most_seconds or self._recorder.full:
            self.gave_up = True
            self.stop()
            if self._tracing.then_stop:
                self._end()

    def before_move(self, is_reset: bool) -> None:
        self._recorder.note_rates()
        if not self._active and not self._recorder.full:
            self._recorder.look_without_tracing(sys._getframe(2), is_reset)

    def after_step(self, *transition: float) -> None:
        self._recorder.note_step(transition)
        if self._recorder.steps == self._tracing.from_step:
            self.start()
