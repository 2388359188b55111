"""The command line from start to end, each time in a fresh process."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.benchmarks.harness import Row, timed
from tests.benchmarks.workloads import lake, maze


def command(*words, repeats=1, **environment):
    line = [sys.executable, "-m", "gridlab", *words]
    settings = {"stdout": subprocess.DEVNULL, "check": True, "env": os.environ | environment}
    return timed(lambda: subprocess.run(line, **settings), repeats)[0]


def measure(sizes):
    for words in ("list", "solve frozenlake-4x4", "run frozenlake-4x4"):
        yield Row(words, command(*words.split(), repeats=5))
    with tempfile.TemporaryDirectory() as folder:
        cold = command("run", "frozenlake-4x4", XDG_CACHE_HOME=folder)
        yield Row("run frozenlake-4x4, the first time ever", cold, note="it compiles the kernels")
        for make in (lake, maze):
            path = Path(folder, "world.gridlab")
            make(30).save(path)
            command("solve", path)  # compiles
            make(max(sizes)).save(path)
            for flags in ("", " --json"):
                yield Row(
                    f"solve {make.__name__} {max(sizes)}²{flags}", command("solve", path, *flags.split())
                )
