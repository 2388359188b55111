"""The child process, and its limits. They guard against accidents, and are not a sandbox."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import psutil

from gridlab.programs import CHILD_FLAG
from gridlab.programs.protocol import OUTPUT, REPORT

MOST_MEMORY = 2_000_000_000
MOST_OUTPUT = 50_000_000

_POLL = 0.005  # seconds
_POLLS_A_CENSUS = 40  # listing a process's children reads every process of the machine
_ENVIRONMENT = {
    "MPLBACKEND": "Agg",
    "SDL_VIDEODRIVER": "dummy",
    "PYTHONHASHSEED": "0",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
}


def run_child(folder: Path, seconds: float, progress: Callable[[float], None]) -> str | None:
    """Run the job in `folder`. Returns why it left no report, if so. No process of it outlives the call."""
    start = [CHILD_FLAG] if getattr(sys, "frozen", False) else ["-P", "-m", "gridlab.programs.child"]
    work = folder / "work"
    work.mkdir()
    with (folder / OUTPUT).open("ab") as output:
        child = psutil.Popen(
            [sys.executable, *start, str(folder)],
            cwd=work,
            env=os.environ | _ENVIRONMENT,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        family: set[psutil.Process] = {child}
        try:
            return _supervise(child, family, folder, seconds, progress, output.fileno())
        finally:
            for process in family | _descendants(child):
                with suppress(psutil.Error):
                    process.kill()
            child.wait()


def _supervise(
    child: psutil.Popen,
    family: set[psutil.Process],
    folder: Path,
    seconds: float,
    progress: Callable[[float], None],
    output: int,
) -> str | None:
    """Wait for the report. The child then idles, so that its own children can still be found."""
    started, polls = time.monotonic(), 0
    while not (folder / REPORT).exists():
        elapsed, polls = time.monotonic() - started, polls + 1
        progress(elapsed / (elapsed + 3))
        if polls % _POLLS_A_CENSUS == 0:
            family |= _descendants(child)
        if (status := child.poll()) is not None:
            return f"It ended Python itself, with status {status}."
        if elapsed > seconds:
            return "It ran out of time, and had to be killed."
        if sum(map(_memory, family)) > MOST_MEMORY:
            return f"It used more than {MOST_MEMORY / 1e9:g} GB of memory, and was stopped."
        if os.fstat(output).st_size > MOST_OUTPUT:
            return f"It printed more than {MOST_OUTPUT / 1e6:g} MB, and was stopped."
        time.sleep(_POLL)
    return None


def _descendants(process: psutil.Process) -> set[psutil.Process]:
    try:
        return set(process.children(recursive=True))
    except psutil.Error:
        return set()


def _memory(process: psutil.Process) -> int:
    try:
        return int(process.memory_info().rss)
    except psutil.Error:
        return 0
