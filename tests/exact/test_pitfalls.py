"""Worlds on which solvers go wrong, with answers that can be worked out by hand."""

import numpy as np
import pytest
from numpy import inf, nan
from numpy.testing import assert_allclose

import gridlab
from gridlab import World
from gridlab.exact.solver import ExactSolver

pytestmark = pytest.mark.usefixtures("any_size")

ICE = {"success": 1 / 3}
PAYS_AND_COSTS = {"M": {"reward": 1}, "T": {"reward": -1}}
PORTAL = {"P": {"kind": "portal", "to": [0, 3], "reward": 4}}


def always(world, action):
    return np.eye(len(world.actions))[[world.actions.index(action)] * world.mdp.states]


def best_outcomes(world):
    solver = ExactSolver(world.mdp)
    return solver.outcomes(solver.optimum.policy(np.arange(world.mdp.states)))


OPTIMA = {
    "a toll road": ("S.G", {"G": {"reward": -1}}, {"gamma": 1, "step_reward": -1}, [[-2, -1, 0]]),
    "a free road": ("S.G", {}, {"gamma": 1}, [[1, 1, 0]]),
    "never ending is best": ("SH", {"H": {"reward": -1}}, {"gamma": 1}, [[0, 0]]),
    "a walled-in cell": ("S.G#.", {}, {"gamma": 1, "step_reward": -1}, [[0, 1, 0, nan, -inf]]),
    "a loop that pays": ("S.#G", {}, {"gamma": 1, "step_reward": 1}, [[inf, inf, nan, 0]]),
    "one cell": ("S", {}, {"gamma": 0.99, "step_reward": 1}, [[100]]),
    "not square": ("SFH FFG", {}, {}, [[0.81, 0.9, 0], [0.9, 1, 0]]),
    "no reward": ("SF FH", {}, ICE, [[0, 0], [0, 0]]),
    "staying put is landing again": ("SM", {"M": {"reward": 3}}, {"gamma": 0.5}, [[6, 6]]),
    "a jump pays only the portal's reward": ("SP#G", PORTAL, {"gamma": 0.5}, [[2, 4, nan, 0]]),
    "no future": ("S.G", {}, {"gamma": 0}, [[0, 1, 0]]),
    "a loop with no gain": (
        "ST",
        PAYS_AND_COSTS | {"S": {"reward": 1}},
        {"gamma": 1, "bump_reward": -1},
        [[-0.5, 0.5]],
    ),
    "a loop that pays on average": (
        "SM",
        {"M": {"reward": 3}},
        {"gamma": 1, "step_reward": -2, "bump_reward": -9},
        [[inf, inf]],
    ),
}


@pytest.mark.parametrize(("rows", "tiles", "rules", "values"), OPTIMA.values(), ids=OPTIMA)
def test_optimal_values(rows, tiles, rules, values):
    mdp = World.from_map(rows, tiles, **rules).mdp
    assert_allclose(mdp.value_grid(ExactSolver(mdp).optimum.values), values, 1e-9)


@pytest.mark.parametrize(
    ("rows", "gamma", "value"), [("SFF FFF FFG", 0.99, 0.905482), ("S" + "F" * 28 + "G", 0.9, 0.0002645661)]
)
def test_a_goal_across_ice(rows, gamma, value):
    optimum = ExactSolver(World.from_map(rows, gamma=gamma, **ICE).mdp).optimum
    assert optimum.values[0] == pytest.approx(value, rel=1e-6)


def test_tiny_values_are_not_ties():
    optimum = ExactSolver(World.from_map("S" + "." * 198 + "G", gamma=0.8).mdp).optimum
    assert_allclose(optimum.values[:-1], 0.8 ** np.arange(198, -1, -1), 1e-12)
    assert optimum.best(np.array([0])).tolist() == [[False, False, True, False]]


@pytest.mark.parametrize(
    "rules", [{"gamma": 1}, {"gamma": 0}, {"gamma": 0.5, "step_reward": -1}, {"gamma": 1e-6}]
)
def test_where_all_actions_tie_the_policy_goes_straight_to_the_goal(rules):
    world = World.from_map("S" + "." * 98 + "G", **rules)
    assert best_outcomes(world)[:4] == pytest.approx((1, 0, 0, 99))


@pytest.mark.parametrize("success", [1, 1 / 3])
def test_values_too_small_for_a_float_are_zero_and_the_policy_still_arrives(success):
    world = World.from_map(["S" + "." * 1500, "." * 1500 + "G"], gamma=0.6, success=success)
    assert ExactSolver(world.mdp).optimum.values[0] == 0
    assert best_outcomes(world).steps < 1.5 * 1501 / success


def test_the_policy_arrives_on_ice_where_actions_tie():
    world = gridlab.load("frozenlake-8x8", gamma=1, time_limit=0)
    outcomes = best_outcomes(world)
    assert ExactSolver(world.mdp).optimum.values[0] == pytest.approx(1)
    assert outcomes.goal == pytest.approx(1)
    assert outcomes.steps < 200


def test_equal_ways_share_the_policy():
    optimum = ExactSolver(gridlab.load("small-gridworld").mdp).optimum
    assert optimum.policy(np.array([3, 5, 6])).tolist() == [[0.5, 0.5, 0, 0], [0.5, 0, 0, 0.5], [0.25] * 4]


def test_staying_for_ever_is_unfinished():
    assert best_outcomes(World.from_map("SH", {"H": {"reward": -1}}, gamma=1)) == (0, 0, 1, inf, 0)


def test_holes_are_not_walls():
    assert best_outcomes(World.from_map("HHHHH SFFFG HHHHH", gamma=1, **ICE)).goal == pytest.approx(1 / 34)


def test_a_policy_that_never_ends():
    world = World.from_map("S.G", gamma=1, step_reward=-1)
    assert ExactSolver(world.mdp).values_of(always(world, "left")).tolist() == [-inf, -inf, 0]


def test_a_move_that_the_wind_cancels_is_a_bump():
    world = World.from_map("SW.", {"W": {"wind": [0, -1]}}, gamma=0.5, bump_reward=-2)
    assert_allclose(ExactSolver(world.mdp).values_of(always(world, "right")), [-2, -4, -4])


@pytest.mark.parametrize(("pay", "value"), [(1, 0), (1.001, inf), (0.999, -inf)])
def test_a_cell_between_a_paying_and_a_costly_loop(pay, value):
    tiles = {"M": {"reward": pay}, "T": {"reward": -1}, "S": {"success": 0}}
    world = World.from_map("MST", tiles, gamma=1, actions=["up"])
    assert ExactSolver(world.mdp).optimum.values.tolist() == [inf, value, -inf]


def test_starts_worth_both_infinities_have_a_value():
    solver = ExactSolver(World.from_map("M#T#T", PAYS_AND_COSTS, gamma=1).mdp)
    assert solver.start_value(solver.optimum.values) == -inf


def test_a_walk_against_the_drift_still_arrives():
    world = World.from_map("S" + "." * 59 + "G", {"G": {"reward": -1}}, gamma=1, step_reward=-1)
    policy = np.tile([0.9, 0, 0.1, 0], (61, 1))
    steps = sum(
        10 * (9 ** (cell + 1) - 1) // 8 for cell in range(60)
    )  # to cross each cell for the first time
    assert ExactSolver(world.mdp).values_of(policy)[0] == pytest.approx(-steps, rel=1e-12)
    assert ExactSolver(world.mdp).outcomes(policy).goal == pytest.approx(1, rel=1e-12)


def test_a_walk_too_long_for_a_float_is_no_nan():
    world = World.from_map("S" + "." * 999 + "G", gamma=1, step_reward=-1)
    assert np.isneginf(ExactSolver(world.mdp).values_of(np.tile([0.9, 0, 0.1, 0], (1001, 1)))[:-1]).all()


def test_the_faintest_chance_of_a_costly_loop_counts():
    world = World.from_map(
        ["H" * 901, "S" + "." * 899 + "T", "H" * 901], {"T": {"reward": -1, "success": 1}}, gamma=1, **ICE
    )
    assert ExactSolver(world.mdp).values_of(always(world, "right"))[901] == -inf
