"""What was typed on a command line, as the worlds and options that the rest of gridlab takes."""

from argparse import Namespace
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from gridlab.algorithms.catalogue import OPTIONS
from gridlab.coursework.checking.options import CHECK_OPTIONS
from gridlab.errors import InputError
from gridlab.formats.loading import load
from gridlab.options import Option
from gridlab.programs.options import TABLE, TIMEOUT
from gridlab.worlds.base import BaseWorld
from gridlab.worlds.parameters import PARAMETER_OPTIONS
from gridlab.worlds.rules import RULE_OPTIONS

OR = "--or"
CODE_TABLE = replace(TABLE, name="code_table")
"""A program's `table`, under a name that leaves --table to `export`."""


def flag_of(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def typed(arguments: Namespace, options: Iterable[Option]) -> dict[str, Any]:
    """The text of each of these options that was typed."""
    values = {option.name: getattr(arguments, option.name, None) for option in options}
    return {name: value for name, value in values.items() if value is not None}


def rules_from(arguments: Namespace) -> dict[str, Any]:
    return typed(arguments, (*RULE_OPTIONS, *PARAMETER_OPTIONS))


def tiles_from(arguments: Namespace) -> str:
    """All that was typed after --tiles, which may be given more than once."""
    return ",".join(arguments.tiles or [])


def world_from(arguments: Namespace) -> BaseWorld:
    return load(arguments.world, tiles_from(arguments), **rules_from(arguments))


def options_from(arguments: Namespace) -> dict[str, Any]:
    """The algorithm's options that were typed."""
    return typed(arguments, OPTIONS.values())


def code_options_from(arguments: Namespace, **more: object) -> dict[str, Any]:
    """The options that are only for a program, with any `more` that are so in this command."""
    given = typed(arguments, (TIMEOUT, CODE_TABLE)) | more
    if given and arguments.code is None:
        raise InputError(f"{flag_of(next(iter(given)))} is for a program, and there is no --code")
    return {name.removeprefix("code_"): value for name, value in given.items()}


def judging_options_from(arguments: Namespace) -> dict[str, Any]:
    """All options that were typed for `check` or `mark`."""
    return options_from(arguments) | typed(arguments, CHECK_OPTIONS) | code_options_from(arguments)


def check_output(path: Path, suffixes: Sequence[str]) -> None:
    """Refuse before any long work a file that could not be written."""
    if path.suffix.lower() not in suffixes:
        raise InputError(f"{path}: the extension decides the format, and must be one of {' '.join(suffixes)}")
    if not path.parent.is_dir():
        raise InputError(f"can't write {path}: there is no folder {path.parent}")
