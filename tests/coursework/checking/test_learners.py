"""Against a learner, an answer is judged by what it has learned."""

import numpy as np
import pytest

from gridlab import Run, World, check, load
from gridlab.coursework.answers import check_frame
from tests import reference
from tests.coursework.checking.students import grid, q_grid, sweep

LAKE, CLIFF = load("frozenlake-4x4"), load("cliff-walking")
FIGURE_4_1 = np.array([[0, -14, -20, -22], [-14, -18, -20, -20], [-20, -20, -18, -14], [-22, -20, -14, 0]])


def along_row(row):
    """A policy for the cliff: up to this row, along it, and down at the far side."""
    policy = np.where(np.arange(4)[:, None] > row, 3, 2).repeat(12, axis=1)
    policy[:, -1] = 1
    return policy


def exploring(q):
    return 0.9 * max(q, default=0) + 0.1 * np.mean(q)


@pytest.mark.parametrize("algorithm", ["td", "monte-carlo"])
def test_values_may_be_off_by_a_twentieth_of_their_range(algorithm):
    values = FIGURE_4_1 + np.random.default_rng(0).uniform(-1.05, 1.05, (4, 4)) * (FIGURE_4_1 != 0)
    verdict = check("small-gridworld", values, algorithm)
    assert verdict.right and verdict.largest_error == pytest.approx(abs(values - FIGURE_4_1).max())
    assert not check("small-gridworld", values, algorithm, tolerance=0.5).right
    values[2, 1] = -21.15
    verdict = check("small-gridworld", values, algorithm)
    assert np.argwhere(verdict.wrong).tolist() == [[2, 1]] and "off by 1.1, which is 5%" in verdict.diagnosis
    assert verdict.arithmetic.result == pytest.approx(-20)


def test_cells_that_no_episode_visits_are_not_judged():
    assert check(World.from_map("..S.G"), "0 0 0.88 1.01 0", "td", policy="right").right


def test_a_pit_that_is_never_entered_sets_no_scale():
    world = World.from_map("HS..G", {"H": {"reward": -10_000}}, terminal_reward="exit")
    assert check(world, "-10000 0.72 0.82 0.89 1", "q-learning").right
    assert not check(world, "-10000 0.1 0.2 0.3 1", "q-learning").right


def test_a_q_table_is_right_if_its_greedy_policy_comes_within_two_percent():
    q = np.nan_to_num(reference.optimal_q(LAKE))
    verdict = check(LAKE, 0.5 * q, "q-learning")
    assert verdict.right and verdict.greedy_value == pytest.approx(0.542026, abs=1e-6)
    assert verdict.largest_error == pytest.approx(0.5 * q.max())
    rights = set()
    for *cell, action in np.argwhere(q > 0):
        changed = q.copy()
        changed[*cell, action] = 1
        earned = reference.policy_values(LAKE, np.eye(4)[changed.argmax(axis=2)])[0, 0]
        for answer in (changed, changed.argmax(axis=2)):
            verdict = check(LAKE, answer, "q-learning")
            assert verdict.right == (earned >= 0.98 * 0.542026)
            assert verdict.greedy_value == pytest.approx(earned, abs=1e-9)
        assert verdict.right or verdict.first == tuple(cell)
        rights.add((verdict.right, earned < 0.542))
    assert rights == {(True, False), (True, True), (False, True)}


def test_where_the_optimum_is_0_the_share_is_of_the_largest_value():
    world = World.from_map(["S.G", "..."], {"G": {"reward": 1}}, gamma=1, step_reward=-1)
    assert reference.optimal_values(world)[0, 0] == 0
    assert check(world, "> > G\n< < <", "q-learning").right
    assert not check(world, "v > G\n> ^ ^", "q-learning").right


@pytest.mark.parametrize(("row", "earned"), [(2, -13), (1, -15), (0, -17)])
def test_the_safe_paths_are_right_for_sarsa_alone(row, earned):
    verdict = check(CLIFF, along_row(row), "sarsa")
    assert verdict.right and verdict.greedy_value == pytest.approx(earned)
    assert check(CLIFF, along_row(row), "q-learning").right == (row == 2)
    assert check(CLIFF, along_row(row), "sarsa", epsilon=0).right == (row == 2)


def test_a_route_that_is_the_optimal_one_is_not_called_safe():
    assert "2% of the optimum, −15." in check("windy-gridworld", [1] * 70, "sarsa").diagnosis


def test_a_needless_detour_is_wrong_for_sarsa_too():
    policy = along_row(0)
    policy[0, 4], policy[1, 4] = 1, 2
    assert check(CLIFF, policy, "sarsa").greedy_value == pytest.approx(-19)
    assert not check(CLIFF, policy, "sarsa").right


def test_sarsa_s_own_values():
    values = sweep(CLIFF, 1e-6, over_actions=exploring)
    assert check(CLIFF, grid(CLIFF, values), "sarsa").right
    assert not check(CLIFF, grid(CLIFF, values), "q-learning").right
    assert check(CLIFF, q_grid(CLIFF, values), "sarsa").right
    assert check(CLIFF, q_grid(CLIFF, values), "q-learning").slip.name == "sarsa-for-q-learning"
    assert check(CLIFF, 5 * np.eye(4)[along_row(0)], "q-learning").slip is None


def test_an_epsilon_greedy_policy_is_judged_by_its_greedy_one():
    verdict = check(CLIFF, 0.9 * np.eye(4)[along_row(2)] + 0.025, "q-learning")
    assert (verdict.kind, verdict.right, verdict.greedy_value) == ("policy", True, pytest.approx(-13))


@pytest.mark.parametrize("first", [0, 5])
def test_an_unlearned_table_is_wrong_where_any_walk_arrives(first):
    assert not check(World.from_map("S..G", gamma=1), np.full((4, 4), first), "q-learning", kind="q").right


def test_only_visited_states_need_be_in_a_dictionary():
    route = {(3, 0): "up", (2, 11): "down"} | {(2, column): "right" for column in range(11)}
    assert check(CLIFF, route, "q-learning").right
    assert not check(CLIFF, route).right


def test_a_learned_table_in_another_order_of_actions():
    assert check(CLIFF, 3 - along_row(2), "q-learning").slip.name == "action-order"


@pytest.mark.parametrize(("right", "passes"), [(0.59, True), (0.55, True), (0.45, False), (0.95, False)])
def test_where_cells_look_alike_the_best_is_a_random_policy(right, passes):
    """Example 13.1: with a chance p of going right, the start is worth −2 (2 − p) / (p (1 − p))."""
    verdict = check("short-corridor", [[1 - right, right]] * 4, "reinforce")
    assert verdict.greedy_value == pytest.approx(-2 * (2 - right) / (right * (1 - right)))
    assert verdict.right == passes


def test_the_learner_s_own_run_does_not_matter():
    run = Run(CLIFF, "q-learning")
    run.step("episode", 2)
    assert check_frame(run.frame(), along_row(2)).right
    assert not check_frame(run.frame(), run.frame().q(np.arange(48))).right
