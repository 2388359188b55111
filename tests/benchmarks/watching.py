"""Watching a program in the window. It needs a display, or QT_QPA_PLATFORM=offscreen."""

import tempfile
from pathlib import Path

import gridlab
from tests.benchmarks.harness import Row, timed
from tests.coursework.filled_in import filled_in, saved

PROGRAMS = {
    "value_iteration": "frozenlake-8x8",
    "policy_iteration": "frozenlake-8x8",
    "q_learning": "cliff-walking",
}
PATIENCE = 2.0


def measure(sizes):
    from tests.benchmarks.seat import Seat

    with tempfile.TemporaryDirectory() as folder:
        seat = Seat(folder)
        for name, world in PROGRAMS.items():
            seat.document.open(gridlab.load(world))
            seat.window.programs.watch(saved(Path(folder), filled_in(name)))
            seat.settle()
            yield from saving(seat, Path(folder), name)
        seat.leave()


def saving(seat, folder, name):
    playback, before = seat.playback, seat.playback.frame.spec

    def save():
        saved(folder, filled_in(name) + "# changed\n")
        seat.wait_until(lambda: playback.frame.spec is not before)

    first = timed(save)[0]
    yield Row(f"from saving to its first update, {name}", first, PATIENCE, 1)
    stall, rest = seat.longest_stall(lambda: None)
    yield Row(
        "to the whole run and its verdict", first + rest, note=f"the longest stall is {stall * 1000:.0f} ms"
    )
