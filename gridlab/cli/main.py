"""The gridlab command."""

import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from gridlab.cli.arguments import parse
from gridlab.errors import InputError

# Each command's module is imported only when it is asked for: most need neither Qt nor numba.
_MODULES = {None: "launch", "list": "listing", "run": "solve"}


def main(words: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        arguments = parse(sys.argv[1:] if words is None else words)
        status: int = import_module(f"gridlab.cli.{_MODULES.get(arguments.command, arguments.command)}").run(
            arguments
        )
    except InputError as error:
        print(f"gridlab: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    return status
