"""The command line from start to end, each time in a fresh process."""

import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from gridlab.algorithms.catalogue import CATALOGUE
from tests.benchmarks.harness import Row, timed
from tests.benchmarks.workloads import lake, maze


def command(*words, repeats=1, clock=time.perf_counter, **environment):
    line = [sys.executable, "-m", "gridlab", *words]
    settings = {"stdout": subprocess.DEVNULL, "check": True, "env": os.environ | environment}
    return timed(lambda: subprocess.run(line, **settings), repeats, clock)[0]


def childrens_seconds():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def first_use(words):
    """Processor time with no kernels yet, against that of a later use."""
    with tempfile.TemporaryDirectory() as folder:
        first, later = (
            command(*words.split(), repeats=repeats, clock=childrens_seconds, XDG_CACHE_HOME=folder)
            for repeats in (1, 3)
        )
    return Row(f"first {words}", first, later, 1 / 4, f"{first / later:.1f} times a later one")


def measure(sizes):
    for words in ("list", "solve frozenlake-4x4", "run frozenlake-4x4"):
        yield Row(words, command(*words.split(), repeats=5))
    for world in ("frozenlake-4x4", "cliff-walking", "student-mdp", "jacks-car-rental"):
        yield first_use(f"solve {world}")
    for algorithm in (*CATALOGUE, "value-iteration --order prioritized"):
        yield first_use(f"run frozenlake-4x4 --algorithm {algorithm}")
    with tempfile.TemporaryDirectory() as folder:
        for make in (lake, maze):
            path = Path(folder, "world.gridlab")
            make(30).save(path)
            command("solve", path)  # compiles
            make(max(sizes)).save(path)
            for flags in ("", " --json"):
                yield Row(
                    f"solve {make.__name__} {max(sizes)}²{flags}", command("solve", path, *flags.split())
                )
