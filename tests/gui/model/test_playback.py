"""Moving a run with the keys and the mouse, and editing under it."""

import math
import threading
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt

import gridlab
from gridlab.errors import InputError
from gridlab.gui.model.run_driver import RunDriver
from gridlab.runs.frame import Place
from gridlab.runs.gpi_trace import compressed

SLOW = gridlab.World.from_map(["S" + "." * 39] + ["." * 40] * 39, gamma=0.999999, step_reward=1)


def test_the_colour_scale_at_a_place_does_not_depend_on_what_was_drawn_on_the_way():
    def scale(drawn_at):
        driver = RunDriver(lambda words: None)
        driver.load(replace(gridlab.load("random-walk-5"), run={"algorithm": "td", "initial_value": 5}))
        driver.work()
        driver.go_to(Place("episode", 20))
        for episode in drawn_at:
            driver.run.go_to(Place("episode", episode))
            driver.frame()
        while not driver.rest:
            driver.work()
        return driver.frame().value_range

    assert scale(range(20)) == scale([]) == (0, 2)


def test_steps_go_forward_and_back(start):
    user = start(algorithm="value-iteration")
    user.press("Right")
    assert user.frame.values[14] == pytest.approx(1 / 3)
    user.press("Right", "Right", "Right", "Left")
    assert user.sweeps == 3
    assert user.status.startswith("Sweep 3")
    user.click(user.window.transport.units.buttons["backup"])
    user.click(user.window.transport.step)
    assert user.frame.position == 3 * 11 + 1
    user.press("Home")
    assert (user.frame.position, user.frame.reached) == (0, 4 * 11)


def test_space_plays_to_the_answer_and_then_again(start):
    user = start()
    user.choose(user.window.transport.speed, "1,000 / s")
    positions = set()
    user.playback.frame_changed.connect(lambda: positions.add(user.frame.position))
    user.press("Space")
    assert user.status.startswith("Converged") and len(positions) > 3
    assert user.frame.values[0] == pytest.approx(0.5420, abs=1e-4)
    user.choose(user.window.transport.speed, "1 / s")
    user.press("Space", "Space")
    assert user.sweeps <= 1 and not user.playback.playing


@pytest.mark.parametrize("speed", [10_000, math.inf])
def test_play_halts_at_a_count_and_goes_on_past_it(start, speed):
    user = start(algorithm="value-iteration", sweeps=37)
    user.playback.set_speed(speed)
    user.press("Space")
    assert (user.sweeps, user.status) == (37, "Stopped after 37 sweeps.")
    user.press("Space")
    assert user.sweeps == 74
    user.press("Right")
    assert user.sweeps == 75


def test_the_timeline_and_the_trace_seek(start):
    user = start()
    user.press("End")
    end, timeline = user.frame.position, user.window.transport.timeline
    user.click(timeline)
    assert 0 < user.frame.position < end and user.frame.place.unit == "sweep"
    trace = user.window.plots.panes[0]
    user.until(lambda: any(curve.ink == "evaluation_faded" for curve in trace.chart.curves))
    improved = trace.drawing.point(compressed(1.5), 0)
    user.click(trace.viewport(), QPoint(round(improved.real), 80))
    assert user.status.startswith("Round 1 · improved")
    user.click(timeline, QPoint(timeline.width() - 1, 10))
    user.edit(gamma=0.995)
    user.wait()
    assert user.status.startswith("Converged") and user.frame.position > end


def test_an_edit_returns_to_the_same_step_without_showing_the_start(start):
    user = start(algorithm="value-iteration")
    user.press("Right", "Right")
    shown = []
    user.playback.frame_changed.connect(lambda: shown.append(user.sweeps))
    for gamma in (0.9, 0.7, 0.5):
        user.edit(gamma=gamma)
        user.wait()
    assert set(shown) == {2}
    assert user.frame.values[14] == pytest.approx(1 / 3 + 0.5 / 9)


def test_the_step_survives_an_edit_that_ends_sooner(start):
    user = start(algorithm="value-iteration")
    user.playback.go_to(Place("sweep", 50))
    user.wait()
    user.edit(gamma=0)
    user.wait()
    assert user.sweeps < 5
    user.press("Ctrl+Z")
    assert user.sweeps == 50


def test_painting_while_playing_solves_the_new_lake(start):
    user = start()
    user.playback.set_speed(30)
    user.press("Space", wait=False)
    user.until(lambda: user.frame.position)
    user.view.selected = (2, 2)
    user.press("5", "Return", wait=False)
    user.until(lambda: user.frame.world is user.document.world)
    assert user.playback.playing and user.document.world.rows[2] == "FFHH"
    user.press("End")
    assert user.frame.values == pytest.approx(gridlab.solve(user.document.world).values.ravel(), abs=1e-5)


def test_a_new_title_leaves_the_run_alone(start):
    user = start()
    user.press("End", "Home")
    reached = user.frame.reached
    user.document.edit(replace(user.document.world, title="Mine"), "Title")
    user.wait()
    assert (user.frame.reached, user.frame.world.title) == (reached, "Mine")


def test_continuing_keeps_the_values_until_a_reset(start):
    user = start(algorithm="value-iteration")
    user.press("End")
    values = user.frame.values
    user.click(user.window.algorithm.more)
    user.click(user.window.algorithm.continuing, QPoint(8, 8))
    user.edit(gamma=0.5)
    user.wait()
    assert user.frame.position == 0 and np.array_equal(user.frame.values, values)
    user.press("Home")
    assert not user.frame.values.any()


def test_hand_steps_go_on_the_timeline(start):
    user = start()
    user.press("E", "E", "I")
    assert user.frame.history["kind"][1:].tolist() == [0, 0, 1]
    user.view.selected = (3, 2)
    user.press("Shift+E")
    assert user.frame.position == 3 * 11 + 1
    user.view.selected = (1, 1)
    user.press("Shift+I")
    assert "(1, 1) takes no action" in user.status
    user.press("Left")
    assert user.status.startswith("By hand · improved")


def test_the_panel_saves_the_algorithm_and_its_options(start):
    user = start()
    panel = user.window.algorithm
    user.press("End")
    user.choose(panel.list, "Policy evaluation")
    assert user.frame.position == 0
    user.click(panel.more)
    user.choose(panel.form.fields["policy"].list, "Always down")
    assert user.document.world.run == {"algorithm": "policy-evaluation", "policy": "down"}
    assert user.frame.policy(np.array([0])).tolist() == [[0, 1, 0, 0]]
    user.choose(panel.list, "Q-learning")
    user.press("Right")
    assert list(user.window.transport.units.buttons) == ["step", "episode"]
    assert user.frame.algorithm.counts["episodes"] == 1


def test_a_bad_option_is_explained_and_can_be_mended(start):
    user = start(algorithm="policy-iteration", policy="sideways")
    assert user.frame is None and "sideways" in user.status
    user.press("Space", "Right", "E", "W", "P")
    assert "sideways" in user.status
    user.click(user.window.algorithm.more)
    user.choose(user.window.algorithm.form.fields["policy"].list, "Uniform")
    assert user.status == "Ready"


def test_a_runaway_is_explained_in_full(start):
    user = start("small-gridworld", algorithm="policy-evaluation", policy="up")
    user.press("End")
    assert user.status.startswith("Diverged") and "for ever" in user.view.notice
    user.press("Home")
    assert user.view.notice == ""


def test_long_work_says_so_and_can_be_cancelled(start):
    user = start(SLOW, algorithm="value-iteration", sweeps=10**9)
    user.press("End", wait=False)
    user.until(lambda: user.status == "Finishing…" and user.frame.position)
    user.click(user.window.transport.cancel)
    assert user.status.startswith("Sweep") and not user.window.transport.cancel.isVisible()


def test_closing_in_the_middle_of_a_run_ends_its_threads(start):
    before = set(threading.enumerate())
    user = start(SLOW, algorithm="value-iteration", sweeps=10**9)
    user.press("End", "Ctrl+M", wait=False)
    user.until(lambda: user.frame.position)
    assert user.window.close()
    user.until(lambda: set(threading.enumerate()) <= before)


def test_commands_arrive_in_order_in_a_world_that_was_just_opened(start):
    user, arrived = start(), []
    user.document.open(gridlab.load("small-gridworld"))
    assert user.frame is None
    user.playback.go_to(Place("sweep", 2))
    user.playback.step()
    user.playback.when_idle(lambda: arrived.append(user.frame.values[1]))
    user.wait()
    assert arrived == [-2.4375]  # Figure 4.1 of Sutton & Barto shows -2.4


def test_jobs_deliver_fail_and_are_cancelled(start):
    user, results = start(), []

    def refuse(progress):
        raise InputError("no such thing")

    def spin(progress):
        while True:
            progress(0.5)

    user.playback.start_job(lambda progress: threading.current_thread(), results.append)
    user.playback.start_job(refuse, results.append)
    user.playback.start_job(spin, results.append, "Spinning")
    user.until(lambda: user.status == "Spinning…")
    user.qtbot.mouseClick(user.window.transport.cancel, Qt.MouseButton.LeftButton)
    user.wait()
    assert len(results) == 1 and results[0] is not threading.main_thread()
    assert user.view.notice == "No such thing."
