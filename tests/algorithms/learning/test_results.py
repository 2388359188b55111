"""With default step sizes, the learners reach the textbook's numbers."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

import gridlab
from gridlab.formats.loading import BUNDLED
from gridlab.runs.frame import Place
from tests.algorithms.learning.support import POLICY_LEARNERS, SPECS, finish, go, start

ALIASED = ("short-corridor", "aliased-gridworld", "rock-paper-scissors")
SIGHTED = [
    world for world in BUNDLED if world not in ALIASED and isinstance(gridlab.load(world), gridlab.World)
]
seeds = pytest.mark.parametrize("seed", range(3))


@seeds
def test_td_reaches_figure_3_2(seed):
    figure = [
        [3.3, 8.8, 4.4, 5.3, 1.5],
        [1.5, 3.0, 2.3, 1.9, 0.5],
        [0.1, 0.7, 0.7, 0.4, -0.4],
        [-1.0, -0.4, -0.4, -0.6, -1.2],
        [-1.9, -1.3, -1.2, -1.4, -2.0],
    ]
    assert finish(start("portals-5x5", "td", seed=seed)).values == approx(np.array(figure), abs=0.2)


@seeds
def test_monte_carlo_reaches_figure_4_1(seed):
    half = [0, -14, -20, -22, -14, -18, -20, -20]
    assert finish(start("small-gridworld", "monte-carlo", seed=seed)).values.ravel() == approx(
        half + half[::-1], abs=0.3
    )


@seeds
def test_on_the_cliff_q_learning_finds_the_edge_and_sarsa_earns_more(seed):
    earned = {}
    for name in ("sarsa", "q-learning"):
        run = start("cliff-walking", name, seed=seed)
        learner, earned[name] = go(run, "episode", 5000), run.history["return"][-100:].mean()
    assert learner.values[36] == approx(-13, abs=0.01)
    assert earned["sarsa"] > earned["q-learning"] + 15


@seeds
def test_monte_carlo_control_shakes_off_its_first_returns_on_the_cliff(seed):
    assert finish(start("cliff-walking", "monte-carlo-control", seed=seed)).result().greedy_value >= -17


def test_sarsa_lambda_learns_a_whole_path_from_one_long_episode():
    run = start(
        gridlab.World.from_map(["S" + "." * 400 + "G"], gamma=0.9, actions=["right"]),
        "sarsa",
        lambda_=0.9,
        alpha=0.1,
    )
    assert go(run, "episode", 1).values[0] == approx(0.1 * 0.81**400, rel=1e-9, abs=0)


@seeds
def test_td_finds_values_that_its_features_can_hold(seed):
    run = finish(
        start("random-walk-19", "td", features="coordinates", alpha=None, steps=2_000_000, seed=seed)
    )
    assert run.values[0, 1:-1] == approx(np.arange(-9, 10) / 10, abs=0.1)


@seeds
def test_the_actor_critic_climbs_the_average_reward(seed):
    """The best round trip from portal A pays 10 in five steps."""
    run = finish(start("portals-5x5", "actor-critic", objective="average-reward", steps=3_000_000, seed=seed))
    assert "earns 2 a step" in run.reason


@seeds
def test_rollouts_reach_the_top_of_example_13_1(seed):
    run = finish(
        start("short-corridor", "finite-differences", policy="left", rollouts=10, steps=3_000_000, seed=seed)
    )
    assert run.policy[0, 0, 1] == approx(0.586, abs=0.04)


def test_cs188s_bridge_is_not_worth_crossing():
    """From either end it is best to step off at once, and one step in five falls."""
    ends = [0.9 * (0.8 * prize - 0.2 * 100) for prize in (1, 10)]
    assert gridlab.solve("bridge-grid").values[1, [1, 5]] == approx(ends)


@seeds
@pytest.mark.parametrize("name", POLICY_LEARNERS)
def test_policy_gradient_solves_the_aliased_world(name, seed):
    run = finish(start("aliased-gridworld", name, episodes=100_000, seed=seed))
    assert run.result().start_value == approx(0.775, abs=0.01)


@seeds
def test_reinforce_reaches_the_top_of_example_13_1(seed):
    run = finish(start("short-corridor", "reinforce", [1, 0], episodes=200_000, seed=seed))
    assert run.policy[0, 0, 1] == approx(0.586, abs=0.035)


@seeds
def test_reinforce_learns_to_throw_at_random(seed):
    run = finish(start("rock-paper-scissors", "reinforce", [1, 0, 0], episodes=200_000, seed=seed))
    assert run.policy[0, 0] == approx(1 / 3, abs=0.03)


@pytest.mark.parametrize("name", SPECS)
@pytest.mark.parametrize("world", SIGHTED)
def test_defaults_close_half_the_gap_within_the_budget(world, name):
    run = start(replace(gridlab.load(world), run={}), name)
    evaluates = run.algorithm.evaluates_only
    truth = finish(gridlab.Run(world, "policy-evaluation", exact=True)) if evaluates else gridlab.solve(world)

    def gap():
        return (
            np.nanmean(np.abs(run.values - truth.values))
            if evaluates
            else truth.start_value - run.result().start_value
        )

    first = gap()
    while gap() > first / 2:
        assert run.status == "running"
        run.approach(Place("step", run.position + 100_000), 60, halting=True)


@pytest.mark.parametrize("seed", range(4))
def test_traces_that_never_fade_do_not_throw_the_policy_away(seed):
    corridor = gridlab.load("short-corridor")
    run = gridlab.Run(corridor, "natural-actor-critic", policy="left", lambda_=1, steps=400_000, seed=seed)
    run.finish()
    assert run.result().start_value == pytest.approx(-11.657, abs=0.5)


def test_reinforce_by_default_never_throws_the_policy_away():
    for seed in range(200):
        run = finish(start("short-corridor", "reinforce", policy="left", episodes=3000, seed=seed))
        assert run.result().start_value > -14
