"""The app's memory, each time in a fresh process. It needs a display, or QT_QPA_PLATFORM=offscreen."""

import math
import tempfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from multiprocessing import get_context

from tests.benchmarks.harness import Row, megabytes

AN_HOUR = 30 * 3600
"""The steps that a key makes if it is held for an hour."""


def measure(sizes):
    for job in (after_many_sweeps, in_a_long_session):
        with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(1, get_context("spawn")) as process:
            yield process.submit(job, folder).result()


def after_many_sweeps(folder):
    """On open ice, so slippery that value iteration is far from done by then."""
    from gridlab.runs.frame import Place
    from gridlab.worlds.generators import GENERATORS
    from tests.benchmarks.seat import Seat

    seat = Seat(folder)
    ice = GENERATORS["lake"].make(rows=1000, columns=1000, holes=0)
    ice = ice.with_rules(gamma=0.9999, step_reward=-1, success=0.18)
    seat.document.open(replace(ice, run={"algorithm": "value-iteration"}))
    for sweep in (10_000, 5_000):
        seat.playback.go_to(Place("sweep", sweep))
        seat.settle()
        assert seat.playback.frame.algorithm.counts["sweeps"] == sweep, seat.window.transport.status.text
    seat.leave()
    return Row("peak at 1000², 10,000 sweeps and a rewind", megabytes("VmHWM"), 1000, 1, unit="MB")


def in_a_long_session(folder, seconds=20):
    """Flat out, until the history is full and then for as long again."""
    from tests.benchmarks.seat import Seat

    seat = Seat(folder)
    seat.open_lake(8, algorithm="q-learning", episodes=10**12)
    seat.playback.set_speed(math.inf)
    seat.playback.play()
    seat.wait(seconds * 0.6)
    before, start = megabytes("VmRSS"), seat.playback.frame.position
    seat.wait(seconds * 0.4)
    after, steps = megabytes("VmRSS"), seat.playback.frame.position - start
    seat.leave()
    note = f"{steps:,} more steps: {steps / AN_HOUR:,.0f} hours of a held key"
    return Row("a learner in play, against itself earlier", after, before, 0.95, note, "MB")
