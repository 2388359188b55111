"""The command line from start to end, each time in a fresh process."""

import os
import resource
import subprocess
import sys
import tempfile
import time
from contextlib import chdir
from pathlib import Path

from gridlab.algorithms.catalogue import CATALOGUE
from gridlab.algorithms.learning.specs import CRITICS
from gridlab.algorithms.planning.specs import ORDERS
from tests.benchmarks.harness import Row, timed
from tests.benchmarks.workloads import lake, maze

VARIATIONS = [
    *(f"{name} --order {order}" for name in ("value-iteration", "policy-iteration") for order in ORDERS[1:]),
    *(f"actor-critic --critic {critic}" for critic in list(CRITICS)[1:]),
    "policy-iteration --exact",
    "td --lambda 0.5",
    "sarsa --n-steps 4",
    "sarsa --lambda 0.5 --features tiles:2",
    "q-learning --features tiles:2",
    "reinforce --policy-class gaussian",
    "finite-differences --rollouts 2",
]
FIRST_USES = [
    *(f"solve {world}" for world in ("frozenlake-4x4", "cliff-walking", "student-mdp", "jacks-car-rental")),
    "solve frozenlake-8x8 --gamma 1",
    "solve gamblers-problem",
    *(f"run frozenlake-4x4 --algorithm {algorithm}" for algorithm in (*CATALOGUE, *VARIATIONS)),
    *(
        f"run {world} --algorithm {algorithm}"
        for world in ("cliff-walking", "gamblers-problem")  # γ = 1, and a table
        for algorithm in ("value-iteration", "policy-iteration", "q-learning")
    ),
    "experiment cliff-walking --vary algorithm=sarsa,q-learning",
    "experiment frozenlake-4x4 --vary gamma=0.9,0.99 --algorithm value-iteration",
    "export frozenlake-4x4 -o figure.png",
    "export cliff-walking --algorithm sarsa --plot curve -o figure.png",
]


def command(*words, repeats=1, clock=time.perf_counter, **environment):
    line = [sys.executable, "-m", "gridlab", *words]
    settings = {"stdout": subprocess.DEVNULL, "check": True, "env": os.environ | environment}
    return timed(lambda: subprocess.run(line, **settings), repeats, clock)[0]


def childrens_seconds():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def first_use(words):
    """Processor time with no kernels yet, against that of a later use."""
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        first, later = (
            command(
                *words.split(), repeats=repeats, clock=childrens_seconds, XDG_CACHE_HOME=f"{folder}/cache"
            )
            for repeats in (1, 3)
        )
    return Row(f"first {words}", first, later, 1 / 4, f"{first / later:.1f} times a later one")


def measure(sizes):
    for words in ("list", "solve frozenlake-4x4", "run frozenlake-4x4"):
        yield Row(words, command(*words.split(), repeats=5))
    yield from map(first_use, FIRST_USES)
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
