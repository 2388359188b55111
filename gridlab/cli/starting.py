"""Starting the run that `run` or `export` asks for."""

import sys
from argparse import Namespace
from collections.abc import Callable

from gridlab.cli.given import code_options_from, options_from
from gridlab.errors import InputError
from gridlab.runs.run import Run
from gridlab.worlds.base import BaseWorld


def start_run(
    world: BaseWorld,
    algorithm: str | None,
    arguments: Namespace,
    progress: Callable[[float], None],
    measured: bool = False,
) -> Run:
    """The run that was asked for. A program prints to standard error, and is bad input if it fails."""
    options = options_from(arguments) | code_options_from(arguments)
    running = Run(world, algorithm, code=arguments.code, measured=measured, progress=progress, **options)
    if tape := running.spec.tape:
        if sys.stderr:
            sys.stderr.write(tape.printed)
        if tape.status == "failed":
            raise InputError(f"{running.spec.name}: {tape.reason}")
    return running
