"""A long, measured run of value iteration in a fresh process: its peak memory, and going back in it."""

from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

from gridlab import Run
from tests.benchmarks.harness import Row, megabytes, timed
from tests.benchmarks.workloads import maze

SWEEPS = 10_000


def measure(sizes):
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        yield from process.submit(long_run, max(sizes)).result()


def long_run(side):
    run = Run(maze(side), "value-iteration", measured=True)
    run.warm_up()
    rows = [Row(f"{SWEEPS:,} sweeps, maze {side}²", timed(lambda: run.step("sweep", SWEEPS))[0])]
    assert run.counts["sweeps"] == SWEEPS
    end = run.position
    rows.append(Row("back by one sweep", timed(run.back, 5)[0], note="median of 5"))
    seeks = sorted(timed(lambda tenth=tenth: run.seek(end * tenth // 10))[0] for tenth in range(9, 0, -1))
    rows.append(Row("seek back to each tenth", seeks[4], note=f"median; slowest {seeks[-1]:.2f} s"))
    return [*rows, Row("peak memory", megabytes("VmHWM"), 1000, 1, unit="MB")]
