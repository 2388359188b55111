"""Tables from Sutton & Barto (2nd edition), Russell & Norvig, and Berkeley's CS188, to the digits printed."""

import numpy as np
import pytest
from numpy import nan
from numpy.testing import assert_allclose

import gridlab

FIGURE_4_1 = {
    1: [[0, -1, -1, -1], [-1, -1, -1, -1], [-1, -1, -1, -1], [-1, -1, -1, 0]],
    2: [[0, -1.7, -2, -2], [-1.7, -2, -2, -2], [-2, -2, -2, -1.7], [-2, -2, -1.7, 0]],
    3: [[0, -2.4, -2.9, -3], [-2.4, -2.9, -3, -2.9], [-2.9, -3, -2.9, -2.4], [-3, -2.9, -2.4, 0]],
    10: [[0, -6.1, -8.4, -9], [-6.1, -7.7, -8.4, -8.4], [-8.4, -8.4, -7.7, -6.1], [-9, -8.4, -6.1, 0]],
    None: [[0, -14, -20, -22], [-14, -18, -20, -20], [-20, -20, -18, -14], [-22, -20, -14, 0]],
}
FIGURE_3_2 = [
    [3.3, 8.8, 4.4, 5.3, 1.5],
    [1.5, 3.0, 2.3, 1.9, 0.5],
    [0.1, 0.7, 0.7, 0.4, -0.4],
    [-1.0, -0.4, -0.4, -0.6, -1.2],
    [-1.9, -1.3, -1.2, -1.4, -2.0],
]
FIGURE_3_5 = [
    [22.0, 24.4, 22.0, 19.4, 17.5],
    [19.8, 22.0, 19.8, 17.8, 16.0],
    [17.8, 19.8, 17.8, 16.0, 14.4],
    [16.0, 17.8, 16.0, 14.4, 13.0],
    [14.4, 16.0, 14.4, 13.0, 11.7],
]
OPTIMIZERS = [
    ("optimum", {}),
    ("policy-iteration", {}),
    ("policy-iteration", {"exact": True}),
    ("policy-iteration", {"evaluation_sweeps": 3, "policy": "random"}),
    *(
        ("value-iteration", {"order": order})
        for order in ("synchronous", "in-place", "random", "prioritized")
    ),
]


def finished(world, algorithm, **options):
    run = gridlab.Run(gridlab.load(world) if isinstance(world, str) else world, algorithm, **options)
    run.finish()
    return run.result()


@pytest.mark.parametrize("sweeps", FIGURE_4_1)
def test_figure_4_1(sweeps):
    result = finished("small-gridworld", "policy-evaluation", sweeps=sweeps)
    assert_allclose(result.values, FIGURE_4_1[sweeps], atol=0.0501)
    assert result.status == ("stopped" if sweeps else "converged")


def test_figure_4_1_is_greedy_optimal_from_the_third_sweep():
    optimal = gridlab.solve(gridlab.load("small-gridworld")).best
    greedy = {
        sweeps: finished("small-gridworld", "policy-evaluation", sweeps=sweeps).best for sweeps in (2, 3)
    }
    assert not (greedy[2] <= optimal).all()
    assert (greedy[3] <= optimal).all()


def test_one_sweep_in_place_reads_this_sweeps_values():
    values = finished("small-gridworld", "policy-evaluation", order="in-place", sweeps=1).values
    assert values[:2].tolist() == [[0, -1, -1.25, -1.3125], [-1, -1.5, -1.6875, -1.75]]


@pytest.mark.parametrize("options", [{}, {"exact": True}, {"order": "in-place"}, {"theta": 1e-4}])
def test_figure_3_2(options):
    assert_allclose(finished("portals-5x5", "policy-evaluation", **options).values, FIGURE_3_2, atol=0.0501)


@pytest.mark.parametrize(("algorithm", "options"), OPTIMIZERS)
def test_figure_3_5_with_its_ties(algorithm, options):
    result = finished("portals-5x5", algorithm, **options)
    assert_allclose(result.values, FIGURE_3_5, atol=0.0501)
    assert result.best_actions[0][1] == ["left", "down", "right", "up"]
    assert [row[0] for row in result.best_actions[1:]] == [["right", "up"]] * 4
    assert [row[4] for row in result.best_actions[2:]] == [["left", "up"]] * 3


@pytest.mark.parametrize(
    ("rules", "table", "within"),
    [
        ({}, [[0.812, 0.868, 0.918, 1], [0.762, nan, 0.660, -1], [0.705, 0.655, 0.611, 0.388]], 5.01e-4),
        (
            {"terminal_reward": "enter"},
            [[0.8516, 0.9078, 0.9578, 0], [0.8016, nan, 0.7003, 0], [0.7453, 0.6953, 0.6514, 0.4279]],
            1e-4,
        ),
        (
            {"gamma": 0.9, "step_reward": 0},
            [[0.64, 0.74, 0.85, 1], [0.57, nan, 0.57, -1], [0.49, 0.43, 0.48, 0.28]],
            5.01e-3,
        ),
    ],
    ids=["3rd edition", "4th edition", "CS188"],
)
@pytest.mark.parametrize(("algorithm", "options"), OPTIMIZERS)
def test_the_4x3_world(rules, table, within, algorithm, options):
    result = finished(gridlab.load("russell-norvig-4x3", **rules), algorithm, **options)
    assert_allclose(result.values, table, atol=within)
    assert result.status == "converged"


@pytest.mark.parametrize(
    ("name", "start_value"), [("cliff-walking", -13), ("windy-gridworld", -15), ("dyna-maze", 0.95**13)]
)
def test_shortest_paths(name, start_value):
    assert gridlab.solve(gridlab.load(name)).start_value == pytest.approx(start_value)
    assert finished(name, "value-iteration").start_value == pytest.approx(start_value)


def test_frozenlake_is_won_14_times_in_17():
    assert finished("frozenlake-4x4", "value-iteration").outcomes["goal"] == pytest.approx(0.7402, abs=1e-4)
    unlimited = gridlab.load("frozenlake-4x4", time_limit=0)
    assert finished(unlimited, "policy-iteration").outcomes["goal"] == pytest.approx(14 / 17)


def test_figure_4_2():
    result = finished("jacks-car-rental", "policy-iteration", policy="0")
    moved = result.best.argmax(axis=2) - 5
    assert result.counts["improvements"] == 4
    assert (np.nanmin(result.values), np.nanmax(result.values)) == pytest.approx((421.41, 636.99), abs=0.01)
    assert (moved[20, 0], moved[0, 20], moved[10, 10], moved[20, 20]) == (5, -4, 0, 0)
