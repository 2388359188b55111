"""From an edited World to its optimal values, given the last answer, against our own solve from scratch."""

import statistics
from dataclasses import replace

import numpy as np

from gridlab.exact.solver import ExactSolver
from tests.benchmarks.harness import Row, timed
from tests.benchmarks.solve import solved, worst_error
from tests.benchmarks.workloads import lake, maze

STROKES = 41


def measure(sizes):
    solved(lake(30))
    for side in sizes:
        for make, kind in ((lake, "hole"), (maze, "wall")):
            yield from edit(f"{make.__name__} {side}²", make(side, "off centre"), kind)


def edit(what, world, kind):
    scratch, _ = timed(lambda: solved(world) and None, repeats=3)
    random, solver, seconds = np.random.default_rng(0), solved(world), []
    for _ in range(STROKES):
        cells = world.cells.copy()
        cells[tuple(random.choice(np.argwhere(world.where("floor"))))] = [t.kind for t in world.tiles].index(
            kind
        )
        world = replace(world, cells=cells)
        took, solver = again(world, solver)
        seconds.append(took)
    difference = worst_error(solver.optimum.values, solved(world).optimum.values)
    note = f"slowest of {STROKES}: {max(seconds) * 1e3:.0f} ms; differs from scratch by {difference:.0e}"
    yield Row(f"{what}, one {kind}", statistics.median(seconds), scratch, 20 * (world.shape[0] >= 1000), note)
    yield Row(
        f"{what}, γ dragged", again(world.with_rules(gamma=world.rules.gamma - 1e-4), solver)[0], scratch
    )


def again(world, earlier):
    def job():
        solver = ExactSolver(world.mdp, earlier)
        _ = solver.optimum.values
        return solver

    return timed(job)
