"""Reading users' files within a limit, and writing them so that a failure loses nothing."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path

from charset_normalizer import from_bytes

from gridlab.errors import InputError

PathName = str | os.PathLike[str]

MAX_FILE_BYTES = 64_000_000


def read_bytes(path: PathName, limit: int = MAX_FILE_BYTES) -> bytes:
    try:
        with Path(path).open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"can't be read: {error.strerror}") from None
    if len(data) > limit:
        raise InputError(f"the file is too large: the limit is {limit // 1_000_000} MB")
    return data


def decode(data: bytes) -> str:
    # Maps and numbers look like noise in any encoding, so the sample that is judged is kept to nothing.
    match = from_bytes(
        data,
        steps=1,
        chunk_size=1,
        threshold=100,
        cp_isolation=["utf_8", "utf_16", "utf_32", "cp1252"],
        preemptive_behaviour=False,
    ).best()
    if match is None or "\0" in (text := str(match)):
        raise InputError("this is not a text file; save it as plain text (UTF-8) or CSV")
    return text


def with_plain_newlines(text: str) -> str:
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: PathName) -> str:
    return decode(read_bytes(path))


def bundled_text(folder: str, name: str) -> str:
    """The text of a world or lesson that comes with gridlab."""
    return (files("gridlab.resources") / folder / f"{name}.gridlab").read_text(encoding="utf-8")


@contextmanager
def replacing(path: PathName) -> Iterator[Path]:
    """A temporary file to write, which then takes the place of `path` in one step, or not at all.

    The old file's permissions are kept, and a symbolic link still leads to it.
    """
    try:
        if Path(path).exists() and not Path(path).is_file():  # a pipe or a device has nothing to lose
            yield Path(path)
            return
        target = Path(os.path.realpath(path))
        if target.exists() and not os.access(target, os.W_OK):
            raise InputError(f"can't write {path}: the file is read-only")
        temporary = target.with_name(f".gridlab-{os.urandom(6).hex()}{Path(path).suffix}")
        temporary.touch(exist_ok=False)
        try:
            if target.exists():
                shutil.copymode(target, temporary)
            yield temporary
            with temporary.open("rb+") as file:
                os.fsync(file.fileno())
            try:
                temporary.replace(target)
            except PermissionError:  # as on Windows, while a spreadsheet or a PDF viewer shows the file
                raise InputError(f"can't write {path}: permission denied; is it open elsewhere?") from None
        finally:
            temporary.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"can't write {path}: {error.strerror or error}") from None
