"""Marking a folder of programs or tables, on one or more worlds."""

import os
import re
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import CancelledError, ThreadPoolExecutor, as_completed
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from gridlab.coursework.answers import Verdict, check_answer
from gridlab.coursework.checking.options import JUDGED, check_options
from gridlab.coursework.code_answers import check_code, check_code_options
from gridlab.errors import InputError
from gridlab.formats.disk import PathName
from gridlab.formats.spreadsheet import as_text, write_csv
from gridlab.programs.program import SUFFIXES, Program, split_name
from gridlab.runs.run import Run
from gridlab.worlds.base import BaseWorld

_TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".npy", ".json", ".dat", ".out")


Progress = Callable[[float], None]
_Check = Callable[[BaseWorld, Path, Progress], Verdict]


class Mark(NamedTuple):
    """A row of the marks: one file on one world."""

    file: str
    world: str
    right: bool | None
    """None if gridlab can't tell."""
    slip: str | None
    line: int | None
    largest_error: float | None
    message: str


def mark_programs(
    worlds: Mapping[str, BaseWorld],
    folder: str | PathLike[str],
    algorithm: str,
    progress: Progress | None = None,
    **options: Any,
) -> list[Mark]:
    """Judge each script and notebook under FOLDER[:FUNCTION]. `options` are those of `check_code`."""
    path, function = split_name(folder)
    if not algorithm:
        raise InputError(f"say with --algorithm what the programs should be: {', '.join(JUDGED)}")
    for world in worlds.values():
        check_code_options(world, algorithm, options)

    def check(world: BaseWorld, file: Path, report: Progress) -> Verdict:
        return check_code(world, Program.read(file, function), algorithm, progress=report, **options)

    return _marks(worlds, path, SUFFIXES, check, progress)


def mark_answers(
    worlds: Mapping[str, BaseWorld],
    folder: PathName,
    algorithm: str | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> list[Mark]:
    """Judge each table under a folder. `options` are those of `check_answer`."""
    for world in worlds.values():  # a bad option is the grader's to mend, and no student's fault
        judging: dict[str, Any] = {name: options[name] for name in ("tolerance", "kind") if name in options}
        check_options(world, judging)
        Run(world, algorithm, **{name: value for name, value in options.items() if name not in judging})

    def check(world: BaseWorld, file: Path, report: Progress) -> Verdict:
        return check_answer(world, file, algorithm, progress=report, **options)

    return _marks(worlds, Path(folder), _TABLE_SUFFIXES, check, progress)


def _marks(
    worlds: Mapping[str, BaseWorld],
    folder: Path,
    suffixes: tuple[str, ...],
    check: _Check,
    progress: Progress | None,
) -> list[Mark]:
    files, stopping = _submissions(folder, suffixes), threading.Event()
    missing = f"There is no {', '.join(suffixes)} file in it."

    def go_on(share: float) -> None:
        if stopping.is_set():
            raise CancelledError

    def mark(file: Path, world: str) -> Mark:
        name = file.relative_to(folder).as_posix()
        if file.is_dir():
            return Mark(name, world, None, None, None, None, missing)
        try:
            verdict = check(worlds[world], file, go_on)
        except Exception as error:  # whatever one file does, the others are still marked
            cause = str(error) if isinstance(error, InputError) else f"gridlab could not mark it: {error!r}"
            right = False if isinstance(error, InputError) else None
            return Mark(name, world, right, None, None, None, cause.removeprefix(f"{file}: "))
        difference = re.sub(r"^(Line \d+): (.*)", r"\1 is `\2`.", verdict.difference)  # code has no full stop
        said = " ".join(filter(None, [verdict.summary, verdict.diagnosis, difference, verdict.measures]))
        error_size = verdict.largest_error if verdict.largest_error < float("inf") else None
        slip, line = verdict.slip.name if verdict.slip else None, verdict.to_json().get("line")
        return Mark(name, world, verdict.right, slip, line, error_size, " ".join(said.split()))

    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    with ThreadPoolExecutor(cores) as pool:  # each program runs in a process of its own
        futures = [pool.submit(mark, file, world) for file in files for world in worlds]
        try:
            for done, _ in enumerate(as_completed(futures), 1):
                if progress:
                    progress(done / len(futures))
        finally:
            stopping.set()
            pool.shutdown(cancel_futures=True)
    return [future.result() for future in futures]


def _submissions(folder: Path, suffixes: tuple[str, ...]) -> list[Path]:
    """The files of these kinds at any depth, and each student's folder that has none.

    Hidden ones, and those that tools leave behind, are left out.
    """
    if not folder.is_dir():
        raise InputError(f"{folder}: this is not a folder")
    paths = [
        path
        for path in folder.rglob("*")
        if not any(part.startswith((".", "__")) for part in path.relative_to(folder).parts)
    ]
    files = [path for path in paths if path.suffix.lower() in suffixes and path.is_file()]
    if not files:
        raise InputError(f"{folder}: there is no {', '.join(suffixes)} file in it")
    folders = {path for path in paths if path.parent == folder and path.is_dir()}
    return sorted([*files, *folders.difference(*(file.parents for file in files))])


def save_marks(marks: list[Mark], path: PathName) -> None:
    write_csv(path, [Mark._fields, *(map(_cell, mark) for mark in marks)])


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    return as_text(value) if isinstance(value, str) else value
