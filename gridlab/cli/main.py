"""The gridlab command, and its exit status. Only `check` exits with 1, and only for a wrong answer."""

import atexit
import errno
import gc
import io
import os
import sys
import traceback
from collections.abc import Sequence
from contextlib import nullcontext, suppress
from importlib import import_module
from typing import TextIO

from gridlab.collector import uncollected
from gridlab.errors import InputError
from gridlab.kernels import PRECOMPILE_FLAG

BAD_INPUT_OR_OUTPUT = 2
UNEXPECTED_ERROR = 3
INTERRUPTED = 130
BROKEN_PIPE = 141

# Each command's module is imported only when it is asked for: most need neither Qt nor numba.
_MODULES = {None: "launch", "list": "listing", "run": "solve"}
_PRINT_NOTHING = (None, "export")


def main(words: Sequence[str] | None = None) -> int:
    """Run a command line, by default the process's own, and return its exit status."""
    # The matrices here are small. On a busy machine, threads that share one take ten times as long.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("NUMBA_DISABLE_ERROR_MESSAGE_HIGHLIGHTING", "1")  # it slows all compiling by 4%
    try:
        try:
            return _run_command(sys.argv[1:] if words is None else words, owns_process=words is None)
        finally:
            _write_now(sys.stdout, "")
    except KeyboardInterrupt:
        return INTERRUPTED
    except InputError as error:
        status, message = BAD_INPUT_OR_OUTPUT, f"gridlab: {error}"
    except OSError as error:
        if _is_closed_pipe(error):  # the reader, such as `head`, has seen enough
            return BROKEN_PIPE
        status, message = BAD_INPUT_OR_OUTPUT, f"gridlab: reading or writing failed: {error}"
    except Exception:
        status, message = UNEXPECTED_ERROR, f"{traceback.format_exc()}gridlab: an unexpected error stopped it"
    with suppress(OSError):
        _write_now(sys.stderr, f"{message}\n")
    return status


def _run_command(words: Sequence[str], owns_process: bool) -> int:
    from gridlab.cli.arguments import parse  # here, so that a broken installation is reported like any error
    from gridlab.kernels.allowance import interpreting_small_calls

    if words and words[0] == PRECOMPILE_FLAG:
        return int(import_module("gridlab.cli.precompile").run(int(words[1])))
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    arguments = parse(words)
    if sys.stdout is None and arguments.command not in _PRINT_NOTHING:
        raise InputError("can't write the result: standard output is closed")
    if arguments.command and owns_process:
        atexit.register(gc.freeze)  # or Python's last collections go through all of numba's objects
    with uncollected():
        module = import_module(f"gridlab.cli.{_MODULES.get(arguments.command, arguments.command)}")
    with interpreting_small_calls() if arguments.command else nullcontext():
        status: int = module.run(arguments)
    return status


def _is_closed_pipe(error: OSError) -> bool:
    """On Windows it is EINVAL. So is a bad path there, but that error names its file."""
    on_windows = sys.platform == "win32" and error.errno == errno.EINVAL and error.filename is None
    return on_windows or isinstance(error, BrokenPipeError)


def _write_now(stream: TextIO | None, text: str) -> None:
    """Write and flush. What can't be written is discarded, or Python would fail on it again as it exits."""
    if stream is None:
        return
    try:
        print(text, end="", file=stream, flush=True)
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        raise
