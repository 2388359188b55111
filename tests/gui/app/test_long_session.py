"""However long the window is used, it keeps no more than a fixed amount."""

import gc
from collections import Counter

from PySide6.QtCore import QObject

from gridlab.runs.checkpoints import MOST_CHECKPOINTS
from gridlab.runs.frame import Place
from gridlab.runs.history import MOST_ROWS

HEAVY = ("Frame", "Run", "ExactSolver", "MDP", "World", "Job", "Chart")


def census(user):
    user.wait()
    gc.collect()
    kinds = Counter(type(each).__name__ for each in gc.get_objects())
    return Counter({name: kinds[name] for name in HEAVY}, widgets=len(user.window.findChildren(QObject)))


def test_steps_and_edits_leave_nothing_behind(start):
    user = start("frozenlake-8x8", algorithm="value-iteration")
    user.view.selected = (6, 6)

    def work(rounds):
        for _ in range(rounds):
            user.press("Right", "Right")
            user.edit(gamma=0.9)
            user.press("Left")
            user.press("Ctrl+Z")
        return census(user)

    early, late = work(3), work(25)
    assert early["Frame"] and early["Run"]
    assert max((late - early).values(), default=0) <= 4, late - early  # a job or two may be under way


def test_an_hour_of_episodes_fits_in_the_history_and_the_checkpoints(start):
    user = start(algorithm="q-learning", episodes=10**9)
    before = census(user)
    user.playback.go_to(Place("episode", 30 * 3600))  # as a held key makes them
    after = census(user)
    assert user.frame.algorithm.counts["episodes"] == 108_000 > MOST_ROWS >= len(user.frame.history)
    copies = sum(type(each) is type(user.frame.algorithm) for each in gc.get_objects())
    assert copies <= MOST_CHECKPOINTS + after["Frame"] + 1
    assert max((after - before).values(), default=0) <= 4, after - before
