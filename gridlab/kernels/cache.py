"""Compiled kernels on disk. A cache that is damaged, stale or can't be written costs only time.

numba's own cache misses a change to a callee in another file, and runs damaged machine code unchecked. So
this one takes its place, through numba's private `_cache`, `_reduce` and `_rebuild`, which test_cache.py
watches. It saves half a second to two seconds for each algorithm, at every launch.
"""

import hashlib
import os
import pickle
import re
import shutil
import sys
import tempfile
import time
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from llvmlite.binding import get_host_cpu_name
from numba.core.compiler import CompileResult
from numba.core.serialize import dumps
from platformdirs import user_cache_path

UNUSED_DAYS = 14
"""A compiled kernel that has not been used for this long is deleted."""
_IMPORT = re.compile(rb"^from (gridlab[\w.]*) import (?:\(([^)]*)\)|(.*))", re.MULTILINE)
_CHECKSUM_BYTES = 32
_used: set[str] = set()
"""The files that this process has asked for."""


def cache_folder() -> Path:
    return user_cache_path("gridlab") / "kernels"


def mark_complete() -> None:
    """List the kernels that this process has used, as all that need compiling ahead of time."""
    _complete_list().write_text("\n".join(sorted(_used)), "utf-8")


def is_complete() -> bool:
    """Whether all of those are on disk. Asking counts as a use of them, so that they stay."""
    try:
        listing = _complete_list()
        for name in (listing.name, *listing.read_text("utf-8").split()):
            os.utime(listing.with_name(name))
    except OSError:
        return False
    return True


def _complete_list() -> Path:
    sources = [path.read_bytes() for path in sorted(Path(__file__).parents[1].rglob("*.py"))]
    return _named("complete", hashlib.sha256(b"".join(sources)).digest(), get_host_cpu_name())


def _named(name: str, *causes: object) -> Path:
    key = repr((*causes, numba.__version__, numba.config.BOUNDSCHECK, int(numba.config.OPT), sys.version))
    return cache_folder() / f"{name}-{hashlib.sha256(key.encode()).hexdigest()[:20]}"


def keep_on_disk(dispatcher: Any) -> None:
    """A kernel that is not from its module's file, such as one in a notebook, is compiled each time."""
    function = dispatcher.py_func
    if getattr(sys.modules.get(function.__module__), "__file__", None) == function.__code__.co_filename:
        with suppress(OSError):
            dispatcher._cache = KernelCache(function.__module__, function.__name__)


class KernelCache:
    """A file for each signature of one kernel: a checksum, and then the pickled machine code."""

    def __init__(self, module: str, name: str) -> None:
        """Reads the sources on import: by the kernel's first use, an upgrade may have replaced them."""
        self._name, self._sources = name, [_source(each) for each in sorted(imported_by(module))]

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        try:
            path = self._path(signature, context.codegen())
            _used.add(path.name)
            content = path.read_bytes()
        except OSError:
            return None
        checksum, payload = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
        if checksum != hashlib.sha256(payload).digest():
            return None
        with suppress(OSError):
            path.touch()
        return CompileResult._rebuild(context, *pickle.loads(payload))

    def save_overload(self, signature: Any, compiled: Any) -> None:
        payload = dumps(compiled._reduce())
        with suppress(OSError):
            path = self._path(signature, compiled.codegen)
            path.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as file:
                file.write(hashlib.sha256(payload).digest() + payload)
            Path(file.name).replace(path)
            _delete_unused(path.parent)

    def _path(self, signature: Any, codegen: Any) -> Path:
        """Named by all that decides the machine code: sources, types, compiler and processor."""
        return _named(self._name, self._sources, str(signature), codegen.magic_tuple())


def imported_by(module: str) -> set[str]:
    """A module, and every module of gridlab that it imports, directly or not."""
    found, waiting = set[str](), [module]
    while waiting:
        if (name := waiting.pop()) not in found and name in sys.modules:
            found.add(name)
            waiting += _source(name)[1]
    return found


@cache
def _source(module: str) -> tuple[bytes, list[str]]:
    """A module's checksum, and the names that it imports from gridlab, some of which are modules."""
    text, imported = Path(str(sys.modules[module].__file__)).read_bytes(), []
    for package, *names in _IMPORT.findall(text):
        imported += [package, *(package + b"." + name for name in re.findall(rb"\w+", b"".join(names)))]
    return hashlib.sha256(text).digest(), [name.decode() for name in imported]


def _delete_unused(folder: Path) -> None:
    """Any folder in it is numba's own kind of cache, which is never read."""
    for path in folder.iterdir():
        if path.is_dir():
            shutil.rmtree(path, ignore_errors=True)
        elif time.time() - path.stat().st_mtime > UNUSED_DAYS * 86400:
            path.unlink()
