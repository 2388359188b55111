"""Sweeps that stop at an ordinary θ are right, and those that stop sooner are not."""

import numpy as np
import pytest

from gridlab import World, check, load
from tests import reference
from tests.coursework.checking.students import grid, policy_iteration, q_grid, sweep

LAKE = load("frozenlake-4x4")


@pytest.mark.parametrize("theta", [1e-3, 1e-4])
@pytest.mark.parametrize("in_place", [False, True])
@pytest.mark.parametrize("algorithm", [None, "value-iteration", "policy-iteration"])
@pytest.mark.parametrize("world", [LAKE, LAKE.with_rules(gamma=1)], ids=["discounted", "undiscounted"])
def test_value_iteration_may_stop_at_an_ordinary_theta(world, algorithm, in_place, theta):
    values = sweep(world, theta, in_place=in_place)
    verdict = check(world, grid(world, values), algorithm)
    assert (verdict.right, verdict.theta) == (True, theta)
    gap = abs(grid(world, values) - reference.optimal_values(world)).max()
    assert verdict.largest_error == pytest.approx(gap, rel=0.01)
    assert ("in-place" if in_place else "synchronous") in verdict.diagnosis
    for rounded in (grid(world, values).round(2), q_grid(world, values).round(3)):
        assert check(world, rounded, algorithm).right


def test_the_verdict_gives_what_the_greedy_policy_loses():
    world = World.from_map("S" + "." * 12 + "G", gamma=0.5)
    verdict = check(world, grid(world, sweep(world, 1e-3)))
    assert verdict.right and "stops at θ = 0.001, after 11 sweeps" in verdict.diagnosis
    assert verdict.largest_error == pytest.approx(0.5**11)
    # The start sees only zeros, so it splits evenly, and moves on one time in four.
    assert verdict.greedy_value == pytest.approx(0.5**12 * 0.25 / (1 - 0.75 * 0.5))
    assert "less than the optimum" in verdict.measures


def test_a_coarse_theta_is_too_few_sweeps_unless_it_was_asked_for():
    values = grid(LAKE, sweep(LAKE, 0.01))
    assert check(LAKE, values).slip.name == "too-few-sweeps"
    assert check(LAKE, values, "value-iteration", theta=0.01).right
    in_place, finer = (grid(LAKE, each) for each in (sweep(LAKE, 0.01, in_place=True), sweep(LAKE, 1e-3)))
    assert check(LAKE, in_place, "value-iteration", theta=0.01).slip.name == "in-place"
    assert check(LAKE, finer, "value-iteration", theta=0.01).slip.name == "too-many-sweeps"


def test_a_fine_theta_that_was_asked_for_holds():
    verdicts = [
        check(LAKE, grid(LAKE, sweep(LAKE, each)), "value-iteration", theta=1e-5) for each in (1e-3, 1e-9)
    ]
    assert (verdicts[0].slip.name, verdicts[1].right) == ("too-few-sweeps", True)


@pytest.mark.parametrize("pit", [0, -10_000])
def test_theta_is_scaled_down_with_the_rewards(pit):
    world = World.from_map(["S...#H", "...G##"], {"G": {"reward": 0.001}, "H": {"reward": pit}}, success=0.6)
    world = world.with_rules(terminal_reward="exit")
    assert check(world, grid(world, sweep(world, 1e-4))).slip.name == "too-few-sweeps"
    assert check(world, grid(world, sweep(world, 1e-6))).right


def test_evaluation_may_stop_at_theta_too():
    world = load("small-gridworld")
    values = grid(world, sweep(world, 1e-3, in_place=True, over_actions=np.mean))
    assert check(world, values, "policy-evaluation").theta == 1e-3


@pytest.mark.parametrize("theta", [1e-3, 1e-5])
def test_other_methods_orders_and_starts_may_stop_there_too(theta):
    for values in (
        policy_iteration(LAKE, theta),
        policy_iteration(LAKE, theta, warm=False, in_place=False),
        sweep(LAKE, theta, in_place=True, backward=True),
        sweep(LAKE, theta, values=dict.fromkeys(np.ndindex(4, 4), 1.0)),
    ):
        assert check(LAKE, grid(LAKE, values)).right and check(LAKE, q_grid(LAKE, values).round(4)).right


def test_other_methods_are_right_at_two_decimals_too():
    lake = load("frozenlake-8x8")
    assert check(lake, grid(lake, sweep(lake, 1e-3, in_place=True, backward=True)).round(2)).right
    assert check(LAKE, grid(LAKE, policy_iteration(LAKE, 1e-3)).round(2)).right


@pytest.mark.parametrize("strays", [[(0, 1)], [(0, 1), (2, 2)], [(0, 0), (1, 2), (3, 1)]])
@pytest.mark.parametrize("error", [-0.001, 0.001, 0.002])
def test_a_few_cells_that_are_off_in_the_last_digit_did_not_stop_at_theta(strays, error):
    values = reference.optimal_values(LAKE).round(3)
    for cell in strays:
        values[cell] += error
    assert np.argwhere(check(LAKE, values.round(3)).wrong).tolist() == [list(cell) for cell in strays]


def test_what_only_looks_settled_is_wrong():
    stray = reference.optimal_values(LAKE)
    stray[0, 1] += 2e-4
    assert check(LAKE, stray).first == (0, 1)
    toll = LAKE.with_rules(step_reward=-1e-4)
    assert not check(toll, reference.optimal_values(LAKE)).right
    assert not check(World.from_map("S..G", gamma=1), "1.5 1.5 1.5 0").right  # a backup changes nothing


def test_a_tolerance_leaves_no_room_for_theta():
    verdict = check(LAKE, grid(LAKE, sweep(LAKE, 1e-3)), tolerance=1e-4)
    assert not verdict.right and "θ = 0.001" in verdict.diagnosis
