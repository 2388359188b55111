"""gridlab solve and gridlab run."""

import json
import sys
from argparse import Namespace
from collections.abc import Callable

from gridlab.cli.arguments import code_options_from, options_from, world_from
from gridlab.cli.progress import progress_bar
from gridlab.errors import InputError
from gridlab.runs.result import Result, solve
from gridlab.runs.run import Run
from gridlab.worlds.base import BaseWorld


def run(arguments: Namespace) -> int:
    world = world_from(arguments)
    with progress_bar(arguments.command) as progress:
        if arguments.command == "solve":
            result = solve(world, progress=progress)
        else:
            running = start_run(world, arguments.algorithm, arguments, progress)
            running.finish()
            result = running.result()
        text = _text(result, arguments.json)
    print(text)
    return 0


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
        print(tape.printed, end="", file=sys.stderr)
        if tape.status == "failed":
            raise InputError(f"{running.spec.name}: {tape.reason}")
    return running


def _text(result: Result, as_json: bool) -> str:
    return json.dumps(result.to_json(), allow_nan=False, check_circular=False) if as_json else str(result)
