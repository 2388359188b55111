"""γ = 1, ties and tiny values."""

import numpy as np
import pytest
from numpy import inf, nan
from numpy.testing import assert_allclose, assert_array_equal

from gridlab import Run, World, load, solve
from gridlab.worlds.generators import GENERATORS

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
    assert run.ending.marked.tolist() == [0, 1]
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


def test_only_a_sweep_that_changes_nothing_shows_that_the_values_have_settled():
    """The cliff's furthest cell is 14 steps from the goal."""
    run = finished(load("cliff-walking"), "value-iteration")
    assert run.history["delta"][1:].tolist() == [1] * 14 + [0]
    assert any("changes by over 1e−12 of its size" in line for line in run.algorithm.pseudocode.lines)


def test_where_theta_leaves_a_gap_the_reason_gives_it():
    # After five sweeps the value is 2 − ½⁴, and it tends to 2.
    run = finished(World.from_map(["S"], gamma=0.5, step_reward=1), "value-iteration", theta=0.1)
    assert "gap of 0.0625: (0, 0) has 1.938, but is worth 2." in run.reason
    assert run.result().error == 0.0625


def test_two_numbers_that_are_said_to_differ_look_different():
    run = finished(World.from_map(["S"], gamma=0.5, step_reward=1), "value-iteration", theta=2e-5)
    assert "has 1.99998, but is worth 2." in run.reason


def test_a_slow_evaluation_with_theta_is_not_cut_short():
    # Δ is 0.999 to the power of the sweeps before, which is below 0.01 after 4,603 of them.
    world = World.from_map(["S"], gamma=0.999, step_reward=1)
    assert finished(world, "policy-iteration", theta=0.01).counts["sweeps"] == 4604


@pytest.mark.parametrize("algorithm", ["value-iteration", "policy-iteration", "policy-evaluation"])
def test_a_diverging_run_records_an_infinite_error(algorithm):
    run = finished(World.from_map(["S.G#."], gamma=1, step_reward=-1), algorithm, measured=True)
    assert run.status == "diverged"
    assert (run.history["error"] == inf).all()


@pytest.mark.parametrize(
    ("algorithm", "options"),
    [("optimum", {}), ("value-iteration", {}), ("policy-iteration", {"exact": True})],
)
def test_where_values_are_infinite_the_best_actions_keep_the_best_reward_per_step(algorithm, options):
    """Russell & Norvig, Figure 17.2: when living pays, no best action risks an exit."""
    best = finished(load("russell-norvig-4x3", step_reward=0.1), algorithm, **options).result().best_actions
    assert (best[0][2], best[1][2], best[2][3]) == (["left"], ["left"], ["down"])
    pump = finished(World.from_map(["S..$"], {"$": {"reward": 1}}, gamma=1), algorithm, **options)
    assert pump.result().best_actions[0] == [["right"]] * 3 + [["down", "right", "up"]]


def test_walled_in_cells_of_a_large_world_prefer_the_cheaper_steps():
    rows = ["S" + "." * 19] + ["." * 20] * 16 + ["." * 19 + "G", "#" * 20, "..c" + "#" * 17]
    world = World.from_map(rows, {"c": {"reward": -0.5}}, gamma=1, step_reward=-1)
    assert finished(world, "optimum").result().best_actions[19][:3] == [
        ["right"],
        ["right"],
        ["down", "right", "up"],
    ]


def test_exact_policy_iteration_finds_the_way_past_a_trap():
    """Every first value is −∞, and so is that of a policy that tries all actions."""
    trap = {"T": {"kind": "portal", "to": [0, 5], "reward": -1}, "G": {"reward": -1}}
    run = finished(
        World.from_map(["TS.G#."], trap, gamma=1, step_reward=-1), "policy-iteration", exact=True, policy="up"
    )
    assert_array_equal(run.values, [[-inf, -2, -1, 0, nan, -inf]])


@pytest.mark.parametrize("kind", GENERATORS)
@pytest.mark.parametrize("shape", [(41, 41), (3, 100)])
def test_default_policy_iteration_solves_generated_worlds(kind, shape):
    run = finished(GENERATORS[kind].make(rows=shape[0], columns=shape[1]), "policy-iteration")
    assert run.status == "converged"
    assert_allclose(run.values, solve(run.world).values, rtol=1e-6)


def test_trajectories_name_the_cell_that_they_neglect():
    """Once the near goal's value has come to the start, the agent never again tries the other way."""
    world = World.from_map(["gS.G"], {"g": {"kind": "goal", "reward": 1}, "G": {"reward": 10}}, gamma=0.5)
    run = finished(world, "value-iteration", order="trajectory")
    assert (run.status, run.algorithm.visits[2]) == ("stuck", 0)
    assert "avoids, so it is never put right: (0, 2) has 0, but is worth 10." in run.reason


def test_truncated_trajectories_do_not_blame_a_cell_that_is_often_visited():
    run = finished(load("cliff-walking"), "policy-iteration", order="trajectory", evaluation_sweeps=3)
    assert run.status == "stopped"
    assert "policy keeps changing" in run.reason


@pytest.mark.parametrize("algorithm", ["value-iteration", "policy-iteration", "policy-evaluation"])
@pytest.mark.parametrize("order", [*ORDERS, "trajectory"])
def test_a_planner_ends_without_the_truth(algorithm, order, monkeypatch):
    monkeypatch.setattr("gridlab.exact.chain.Chain.__init__", None)
    planner = Run(load("russell-norvig-4x3"), algorithm, order=order).algorithm
    while not planner.stopped:
        planner.advance(10**6, 100)
    assert 10 < planner.counts["sweeps"] < 10_000


def test_policy_iteration_diverges_only_once_its_own_policy_does():
    """The first policy's values rise too, but it soon takes an exit."""
    run = finished(load("russell-norvig-4x3", step_reward=0.1), "policy-iteration")
    assert run.status == "diverged"
    assert run.solver.outcomes(run.algorithm.whole_policy()).unfinished == 1
    assert [each.title for each in run.frame().explain(2).workings if each.used] == ["← left"]


def test_policy_iteration_is_not_credited_with_a_policy_that_it_has_not_found():
    """Every policy is worth −∞, but the first one bumps, which costs twice as much as a step."""
    world = World.from_map(["S..", "..."], gamma=1, step_reward=-1, bump_reward=-2)
    run = finished(world, "policy-iteration")
    assert run.status == "diverged"
    left, _, _, up = run.algorithm.whole_policy()[0]
    assert left == up == 0


def test_trajectories_in_the_best_paying_loop_are_not_stuck():
    run = finished(
        World.from_map(["S..", "..G"], gamma=1, step_reward=1), "value-iteration", order="trajectory"
    )
    assert (run.status, run.values[0, 0]) == ("diverged", inf)


@pytest.mark.filterwarnings("error")
def test_infinities_of_both_signs_are_measured_without_a_warning():
    world = World.from_map(["a#b"], {"a": {"reward": 1}, "b": {"reward": -1}}, gamma=1)
    run = finished(world, "policy-evaluation", exact=True, measured=True)
    assert_array_equal(run.values, [[inf, nan, -inf]])


def test_values_that_only_creep_towards_infinity_are_not_said_to_swing():
    """The loop at `a` pays so little that the one at `b`, which is free, looks better for a long time."""
    world = World.from_map(["b..a"], {"a": {"reward": 1e-7}, "b": {"reward": 0}}, gamma=1, step_reward=-1)
    run = finished(world, "value-iteration")
    assert run.status == "stopped"
    assert "still changing" in run.reason
