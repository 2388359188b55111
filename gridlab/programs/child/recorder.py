"""Finding a program's tables among its variables, and noting each number that changes in them."""

import math
import struct
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from types import CodeType, FrameType, ModuleType
from typing import Any

import gymnasium
import numpy as np

from gridlab.mdp import MDP, Floats
from gridlab.programs.child.parameters import meaning_of
from gridlab.programs.child.tables import CONTAINERS, NUMBERS, TableReader, entry_of
from gridlab.programs.protocol import MOST_TABLES, MOST_TRANSITIONS, MOST_WRITES, TRANSITION, WRITE

_pack_write = struct.Struct("<iiii8sii").pack
_pack_transition = struct.Struct("<iidi??idd").pack
_pack_number = struct.Struct("<d").pack
_pack_rates = struct.Struct("<dd").pack
_DOUBLE, _BITS = np.dtype(np.float64), np.dtype(np.int64)
_SETTINGS = ("gamma", "theta", "alpha", "epsilon")
_PLAIN = {int, float, bool, str, tuple, type(None), np.float64, np.int64, np.bool_}
_NEVER_HOLD_TABLES = (ModuleType, gymnasium.Env, gymnasium.Space)
_DEPTH = 2  # of objects within objects
_STEPS_A_SCAN = 256
_REGULAR = 100
"""After so many updates of a step's own entry and no other, only that is read within an episode."""

Scope = FrameType | dict[str, Any]
"""Where a variable lives: a function's frame, or the dictionary of a module or an object."""


def _value(scope: Scope, name: str) -> Any:
    return (scope if isinstance(scope, dict) else scope.f_locals).get(name)


@cache
def _unreadable(code: CodeType) -> set[str]:
    """The variables of comprehensions that an inner scope also uses. Reading one can crash Python 3.13.0."""
    return set(code.co_cellvars) & set(code.co_varnames[code.co_argcount + code.co_kwonlyargcount :])


def _names(frame: FrameType) -> list[str]:
    code = frame.f_code
    if _unreadable(code):  # listing them would read them
        return list(dict.fromkeys((*code.co_varnames, *code.co_cellvars, *code.co_freevars)))
    return list(frame.f_locals)


@dataclass(eq=False, slots=True)
class _Variable:
    """A variable that holds a table, or may come to."""

    scope: Scope
    name: str
    content: Any
    seen: bytes = b""
    """Its numbers when it was last read."""
    log: "_Log | None" = None
    shape: tuple[int, ...] | None = None
    """The shape in which its own bytes are those numbers."""


@dataclass(eq=False, slots=True)
class _Log:
    """A table that has been written to the recording."""

    id: int
    width: int
    numbers: bytearray
    regular: int = 0
    """The updates in a row that changed only the last step's entry."""
    returned: bool = False


class Recorder:
    def __init__(self, mdp: MDP, stack: Callable[[], list[FrameType]]) -> None:
        """`stack` gives the program's running frames, the outermost first."""
        self._reader, self._stack = TableReader(mdp), stack
        self._variables: dict[str, _Variable] = {}
        self._logs: dict[tuple[str, int], _Log] = {}
        self._rates: dict[str, tuple[Scope, str]] = {}
        self._caller: FrameType | None = None
        self._updates, self._rates_due = 0, False
        self._last_move = 0, 0
        self.frames: dict[object, FrameType] = {}
        """The latest frame of each function, whose variables outlive the call."""
        self.writes, self.transitions, self.steps = bytearray(), bytearray(), 0
        self.settings: dict[str, float] = {}
        self.full = False

    def notice(self, frame: FrameType, names: Iterable[str] | None = None) -> bool:
        """Watch these variables of a frame, or all. Returns whether any could hold a table."""
        found, local, unreadable = False, frame.f_locals, _unreadable(frame.f_code)
        for name in _names(frame) if names is None else names:
            if name in unreadable:
                continue
            is_local = name in local and local is not frame.f_globals
            value = local[name] if is_local else frame.f_globals.get(name)
            if type(value) not in _PLAIN or meaning_of(name) in _SETTINGS:
                owner, scope = (frame.f_code.co_name, frame) if is_local else ("", frame.f_globals)
                found |= self._consider(owner, scope, name, value, _DEPTH)
        return found

    def _consider(self, owner: str, scope: Scope, name: str, value: Any, depth: int) -> bool:
        if isinstance(value, CONTAINERS):
            label = f"{owner}.{name}".lstrip(".")
            if variable := self._variables.get(label):
                variable.scope, variable.content = scope, value
            elif name.startswith("__") or any(each.content is value for each in self._variables.values()):
                return False
            else:
                self._variables[label] = _Variable(scope, name, value)
            return True
        if isinstance(value, NUMBERS):
            if (meaning := meaning_of(name)) in _SETTINGS and -1e300 < value < 1e300:
                self.settings[meaning], self._rates[meaning] = float(value), (scope, name)
            return False
        if not depth or callable(value) or isinstance(value, _NEVER_HOLD_TABLES):
            return False
        fields = vars(value) if type(value).__dictoffset__ else {}
        kind = type(value).__name__
        found = [self._consider(kind, fields, key, each, depth - 1) for key, each in list(fields.items())]
        return any(found)

    def look(self, line: int) -> None:
        """Note what has changed in each table since the last look."""
        for label, variable in [] if self.full else list(self._variables.items()):
            self._look_at(label, variable, line)

    def _look_at(self, label: str, variable: _Variable, line: int) -> None:
        content = variable.content
        if variable.log and type(content) is np.ndarray and content.dtype is _DOUBLE:
            # The usual table needs no reading, which halves the cost of watching it.
            if (seen := content.tobytes()) == variable.seen:
                return
            if content.shape == variable.shape:
                variable.seen = seen
                self._note(variable.log, seen, line)
                return
        if (numbers := self._reader.read(content)) is None:
            if not self._reader.may_grow_into_table(content):
                del self._variables[label]
        elif (seen := numbers.tobytes()) != variable.seen and (log := self._log(label, numbers)):
            is_plain = type(content) is np.ndarray and content.tobytes() == seen
            variable.seen, variable.log = seen, log
            variable.shape = content.shape if is_plain and len(content) != log.width else None
            self._note(log, seen, line)

    def _log(self, label: str, numbers: Floats) -> _Log | None:
        key = label, numbers.shape[1]
        if key not in self._logs and (len(self._logs) < MOST_TABLES or label.startswith("result")):
            self._logs[key] = _Log(len(self._logs), key[1], bytearray(np.full(numbers.size, np.nan).data))
        return self._logs.get(key)

    def _note(self, log: _Log, numbers: bytes, line: int) -> None:
        """Note the numbers that differ from the table's last, compared as bits so that nan equals nan."""
        if numbers == log.numbers:
            return
        changed = (np.frombuffer(numbers, _BITS) != np.frombuffer(log.numbers, _BITS)).nonzero()[0].tolist()
        state, action = self._last_move
        log.regular = log.regular + 1 if changed == [state * log.width + action % log.width] else 0
        log.numbers[:], self._updates = numbers, self._updates + 1
        for entry in changed:
            state, action = divmod(entry, log.width)
            value = numbers[8 * entry : 8 * entry + 8]
            self.writes += _pack_write(self._updates, log.id, state, action, value, line, self.steps)
        self.full = self.full or len(self.writes) > MOST_WRITES * WRITE.itemsize

    def look_without_tracing(self, caller: FrameType, is_reset: bool) -> None:
        """A look from within the environment, which must find the variables for itself."""
        if is_scan := caller is not self._caller or self.steps < 8 or self.steps % _STEPS_A_SCAN == 0:
            self._caller = caller
            self.scan(self._stack())
        for label, variable in list(self._variables.items()):
            before, variable.content = variable.content, _value(variable.scope, variable.name)
            if is_scan or is_reset or variable.content is not before or not self._note_own_entry(variable):
                self._look_at(label, variable, 0)

    def _note_own_entry(self, variable: _Variable) -> bool:
        """Note any change to the last step's entry. Returns whether that is enough."""
        log, (state, action) = variable.log, self._last_move
        if not log or log.regular < _REGULAR:
            return False
        if (number := entry_of(variable.content, state, action if log.width > 1 else None)) is None:
            return False
        action %= log.width
        value, at = _pack_number(number), 8 * (state * log.width + action)
        if value != log.numbers[at : at + 8]:
            log.numbers[at : at + 8], variable.seen, self._updates = value, b"", self._updates + 1
            self.writes += _pack_write(self._updates, log.id, state, action, value, 0, self.steps)
        return True

    def scan(self, frames: Iterable[FrameType]) -> None:
        """Watch all that these frames can see."""
        for frame in frames:
            self.frames[frame.f_code] = frame
            self.notice(frame, [name for name in frame.f_code.co_names if name in frame.f_globals])
            self.notice(frame)

    def note_rates(self) -> None:
        """Give the last transition the α and ε that the program has now, just after its update."""
        if self._rates_due and not self.full:
            self.transitions[-16:] = _pack_rates(self._rate("alpha"), self._rate("epsilon"))
        self._rates_due = False

    def _rate(self, meaning: str) -> Any:
        place = self._rates.get(meaning)
        return value if place and isinstance(value := _value(*place), NUMBERS) else math.nan

    def note_step(self, transition: tuple[Any, ...]) -> None:
        """`transition` is a TRANSITION's fields up to its episode."""
        self.full = self.full or len(self.transitions) >= MOST_TRANSITIONS * TRANSITION.itemsize
        if not self.full:
            self.transitions += _pack_transition(*transition, math.nan, math.nan)
            self.steps, self._rates_due, self._last_move = self.steps + 1, True, transition[:2]

    def finish(self, result: object) -> None:
        """Take a last look, even if the recording is full, and mark the tables that were returned."""
        self.note_rates()
        was_full, self.full = self.full, False
        self.steps += was_full
        for frame in list(self.frames.values()):
            arguments = frame.f_code.co_varnames[: frame.f_code.co_argcount]  # stale copies, by now
            self.notice(frame, [name for name in _names(frame) if name not in arguments])
        for variable in self._variables.values():
            variable.content = _value(variable.scope, variable.name)
        self.look(0)
        for name, content in self._parts("result", result, _DEPTH):
            if (numbers := self._reader.read(content)) is not None:
                holders = (label for label, each in self._variables.items() if each.content is content)
                label = next((each for each in holders if (each, numbers.shape[1]) in self._logs), name)
                if log := self._log(label, numbers):
                    self._note(log, numbers.tobytes(), 0)
                    log.returned = True
        self.full = was_full

    def _parts(self, name: str, result: Any, depth: int) -> Iterable[tuple[str, Any]]:
        """What was returned, or the things in it."""
        if not depth or self._reader.read(result) is not None:
            return [(name, result)]
        if isinstance(result, tuple | list) and len(result) < 10:
            result = dict(enumerate(result))
        if not isinstance(result, Mapping) or len(result) >= 10:
            return []
        return [
            part for key, each in result.items() for part in self._parts(f"{name}[{key!r}]", each, depth - 1)
        ]

    def listing(self) -> list[tuple[str, bool, bool]]:
        """Each table's name, whether it has a number for each action, and whether it was returned."""
        return [(label, width > 1, log.returned) for (label, width), log in list(self._logs.items())]
