"""A user's program: a script, a notebook, or a function of either. Nothing here runs it."""

import inspect
import io
import json
import linecache
import marshal
import re
from collections.abc import Callable
from dataclasses import dataclass
from os import PathLike, fspath
from pathlib import Path
from types import CodeType
from typing import Any

from gridlab.errors import InputError, within
from gridlab.formats.disk import read_text, with_plain_newlines

SUFFIXES = (".py", ".ipynb")

_MAGIC = re.compile(r"^([ \t]*)((?:%[a-zA-Z%]|!(?!=)|(?:pip|conda) install ).*|[\w.]+\?+)$", re.MULTILINE)
_TIMED = re.compile(r"^([ \t]*)%time +", re.MULTILINE)
_IMPORT = re.compile(r"^[ \t]*(?:from|import) +([\w.]+)(?: +import +(\w+))?", re.MULTILINE)
_FOREIGN_CELL = re.compile(r"\s*%%(?!time|capture|prun)")


@dataclass(frozen=True)
class Program:
    path: Path
    function: str | None
    """The function to call. With none, the file runs as a script."""
    source: str
    """The text that line numbers refer to. For a notebook, its code cells in order."""
    pickled: bytes | None = None
    """The function itself, if it was handed over in Python."""

    @classmethod
    def named(cls, name: str | PathLike[str]) -> "Program":
        """The program called FILE or FILE:FUNCTION, as it is saved now."""
        return cls.read(*split_name(name))

    @classmethod
    def read(cls, path: Path, function: str | None = None) -> "Program":
        with within(path):
            text = with_plain_newlines(read_text(path))
            source = _code_cells(text) if path.suffix.lower() == ".ipynb" else text
            return cls(path.absolute(), function, source)

    @classmethod
    def of(cls, function: Callable[..., Any]) -> "Program":
        """A function of this process, such as one that a notebook's cell defined."""
        plain = inspect.unwrap(getattr(function, "func", function))
        if not hasattr(plain, "__code__"):
            raise InputError(f"a program must be a Python function, not {function!r:.60}")
        try:
            pickled = _pickled(function)
        except Exception as error:  # each object refuses in its own way
            raise InputError(f"{plain.__name__} uses something that can't be copied: {error}") from None
        file = plain.__code__.co_filename
        return cls(Path(file), plain.__name__, "".join(linecache.getlines(file)), pickled)

    @property
    def name(self) -> str:
        return f"{self.path.name}:{self.function}" if self.function else self.path.name

    @property
    def functions(self) -> list[str]:
        """The names of the functions at its top level."""
        return list(dict.fromkeys(re.findall(r"^def +(\w+)", self.source, re.MULTILINE)))

    def helpers(self) -> dict[Path, str]:
        """The text of each file beside it that it imports, itself or through another."""
        found: dict[Path, str] = {}
        sources = [self.source]
        while sources:
            for module, name in _IMPORT.findall(sources.pop()):
                for dotted in (module, f"{module}.{name}"):
                    path = self.path.parent / f"{dotted.strip('.').replace('.', '/')}.py"
                    if path not in found and path.is_file():
                        found[path] = path.read_text("utf-8", "replace")
                        sources.append(found[path])
        return found

    def line(self, number: int) -> str:
        """The text of a line, counted from 1, or nothing if there is no such line."""
        lines = self.source.split("\n")
        return lines[number - 1].strip() if 0 < number <= len(lines) else ""


def split_name(name: str | PathLike[str]) -> tuple[Path, str | None]:
    """The path and any function of PATH[:FUNCTION]. A drive's colon is part of the path."""
    path, _, function = fspath(name).rpartition(":")
    return (Path(path), function) if path and function.isidentifier() else (Path(name), None)


def _pickled(function: Callable[..., Any]) -> bytes:
    import cloudpickle

    class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
        """Keeps the file's name in code objects, which cloudpickle drops, so that lines can be told."""

        def reducer_override(self, thing: object) -> object:
            if isinstance(thing, CodeType):
                return marshal.loads, (marshal.dumps(thing),)
            return super().reducer_override(thing)

    Pickler(file := io.BytesIO()).dump(function)
    return file.getvalue()


def _code_cells(notebook: str) -> str:
    """A notebook as one file, with IPython's own commands made harmless."""
    try:
        cells = ["".join(c["source"]) for c in json.loads(notebook)["cells"] if c["cell_type"] == "code"]
    except (ValueError, LookupError, TypeError, RecursionError):
        raise InputError("this is not a Jupyter notebook") from None
    code = "\n\n".join(cell.rstrip() for cell in cells if not _FOREIGN_CELL.match(cell))
    return _MAGIC.sub(r"\1pass  # \2", _TIMED.sub(r"\1", code)) + "\n"
