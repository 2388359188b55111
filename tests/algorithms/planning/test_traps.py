"""γ = 1, ties and tiny values."""

import numpy as np
import pytest
from numpy import inf, nan
from numpy.testing import assert_allclose, assert_array_equal

from gridlab import Run, World, load

ORDERS = ["synchronous", "in-place", "random", "prioritized"]
TOLL_ROAD = World.from_map(["S.G"], {"G": {"reward": -1}}, gamma=1, step_reward=-1)


def finished(world, algorithm, **options):
    run = Run(world, algorithm, **options)
    run.finish()
    return run


def test_stepping_shows_values_running_away_and_finishing_marks_them():
    run = Run(TOLL_ROAD, "policy-evaluation", policy="left")
    run.step("sweep", 500)
    assert (run.status, run.values.tolist()) == ("running", [[-500, -500, 0]])
    run.finish()
    assert (run.status, run.values.tolist()) == ("diverged", [[-inf, -inf, 0]])
    assert "for ever" in run.reason
    assert run.algorithm.ending.marked.tolist() == [0, 1]
    run.back("sweep")
    assert np.isfinite(run.values).all()


def test_a_count_of_sweeps_is_honoured_while_values_run_away():
    assert finished(TOLL_ROAD, "policy-evaluation", policy="left", sweeps=300).values[0, 0] == -300


@pytest.mark.parametrize("options", [{}, {"exact": True}, {"evaluation_sweeps": 2}, {"theta": 1e-4}])
@pytest.mark.parametrize("success", [1, 0.5])
def test_policy_iteration_recovers_from_a_policy_that_never_ends(options, success):
    world = World.from_map(["S...G"], {"G": {"reward": -1}}, gamma=1, step_reward=-1, success=success)
    run = finished(world, "policy-iteration", policy="left", **options)
    assert run.status == "converged"
    assert_allclose(run.values, np.array([[-4, -3, -2, -1, 0]]) / success, atol=1e-3)


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize("algorithm", ["value-iteration", "policy-iteration"])
def test_a_walled_in_cell_spoils_no_other(algorithm, order):
    run = finished(World.from_map(["S.G#."], gamma=1, step_reward=-1), algorithm, order=order)
    assert run.status == "diverged"
    assert_allclose(run.values, [[0, 1, 0, nan, -inf]], atol=1e-5)


def test_a_loop_that_pays_less_than_theta_still_diverges():
    run = finished(World.from_map(["S.#G"], gamma=1, step_reward=1e-9), "value-iteration", theta=1e-3)
    assert run.status == "diverged"
    assert_array_equal(run.values, [[inf, inf, nan, 0]])


@pytest.mark.parametrize("algorithm", ["value-iteration", "policy-iteration"])
def test_the_policy_arrives_where_every_action_ties(algorithm):
    run = finished(load("frozenlake-8x8", gamma=1, time_limit=0), algorithm)
    assert run.result().outcomes["goal"] == pytest.approx(1)


@pytest.mark.parametrize("options", [{}, {"exact": True}])
def test_a_run_that_settles_on_wrong_values_is_stuck(options):
    world = World.from_map(["SH"], {"H": {"reward": -1}}, gamma=1)
    run = finished(world, "policy-iteration", policy="right", **options)
    assert (run.status, run.values[0, 0]) == ("stuck", -1)
    assert "(0, 0) has −1, but is worth 0" in run.reason


def test_values_that_swing_for_ever_are_stuck():
    tiles = {
        "A": {"kind": "portal", "to": [0, 1], "reward": 1},
        "B": {"kind": "portal", "to": [0, 0], "reward": -1},
    }
    assert finished(World.from_map(["AB"], tiles, gamma=1), "value-iteration").status == "stuck"


@pytest.mark.parametrize(
    ("algorithm", "options"), [("value-iteration", {}), ("policy-iteration", {"evaluation_sweeps": 1})]
)
def test_a_run_that_would_take_an_age_stops_and_says_so(algorithm, options):
    run = finished(World.from_map(["S"], gamma=1 - 1e-10, step_reward=1), algorithm, **options)
    assert run.status == "stopped"
    assert "still changing" in run.reason


@pytest.mark.parametrize("order", ORDERS)
def test_tied_policies_do_not_alternate(order):
    world = World.from_map(["SFF", "FFF", "FFG"], gamma=0.99, success=1 / 3)
    run = finished(world, "policy-iteration", policy="left", order=order)
    assert run.status == "converged"
    assert run.result().best_actions[0][0] == ["down", "right"]


@pytest.mark.parametrize("algorithm", ["value-iteration", "policy-iteration"])
def test_tiny_values_are_not_ties(algorithm):
    result = finished(World.from_map(["S" + "." * 198 + "G"], gamma=0.8), algorithm).result()
    assert result.best_actions[0][:199] == [["right"]] * 199


def test_values_converge_even_when_the_policy_cannot_change():
    run = finished(World.from_map(["S"], gamma=0.99, step_reward=1), "value-iteration")
    assert run.values[0, 0] == pytest.approx(100, rel=1e-6)


def test_theta_is_the_books_rule():
    # Δ is 0.5 to the power of the sweeps before, so it first falls below 0.1 in the fifth.
    run = finished(World.from_map(["S"], gamma=0.5, step_reward=1), "value-iteration", theta=0.1)
    assert (run.counts["sweeps"], run.values[0, 0]) == (5, 1.9375)


def test_values_that_fade_to_zero_do_not_keep_the_policy_changing():
    rows = ["SFFFFF", "FFFFFF", "FFFHFF", "FFFFFF", "FHFFFF", "FFFFFF"]
    world = World.from_map(rows, {"H": {"reward": -1}}, gamma=0.99, success=1 / 3)
    run = finished(world, "policy-iteration", order="in-place")
    assert run.status == "converged"
    assert run.result().outcomes["hole"] == 0
    assert run.counts["improvements"] < 20
