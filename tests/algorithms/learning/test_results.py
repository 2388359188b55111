"""With default step sizes, the learners reach the textbook's numbers."""

import numpy as np
import pytest
from pytest import approx

import gridlab
from gridlab.formats.loading import BUNDLED
from tests.algorithms.learning.support import ENTRIES, finish, go, start, start_value

POLICY_LEARNERS = list(ENTRIES)[4:]
ALIASED = ("short-corridor", "aliased-gridworld", "rock-paper-scissors")
SIGHTED = [world for world in BUNDLED if world not in (*ALIASED, "jacks-car-rental")]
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
    assert finish(start("portals-5x5", "td", seed=seed)).values == approx(np.ravel(figure), abs=0.2)


@seeds
def test_monte_carlo_reaches_figure_4_1(seed):
    half = [0, -14, -20, -22, -14, -18, -20, -20]
    assert finish(start("small-gridworld", "monte-carlo", seed=seed)).values == approx(
        half + half[::-1], abs=0.3
    )


@seeds
def test_on_the_cliff_q_learning_finds_the_edge_and_sarsa_earns_more(seed):
    earned = {}
    for name in ("sarsa", "q-learning"):
        learner = start("cliff-walking", name, seed=seed)
        earned[name] = go(learner, "episode", 5000)["return"][-100:].mean()
    assert learner.values[36] == approx(-13, abs=0.01)
    assert earned["sarsa"] > earned["q-learning"] + 15


@seeds
@pytest.mark.parametrize("name", POLICY_LEARNERS)
def test_policy_gradient_solves_the_aliased_world(name, seed):
    learner = finish(start("aliased-gridworld", name, episodes=100_000, seed=seed))
    assert start_value(learner) == approx(0.775, abs=0.01)


@seeds
def test_reinforce_reaches_the_top_of_example_13_1(seed):
    learner = finish(start("short-corridor", "reinforce", [1, 0], episodes=200_000, seed=seed))
    assert learner.policy(np.array([0]))[0, 1] == approx(0.586, abs=0.035)


@seeds
def test_reinforce_learns_to_throw_at_random(seed):
    learner = finish(start("rock-paper-scissors", "reinforce", [1, 0, 0], episodes=200_000, seed=seed))
    assert learner.policy(np.array([0]))[0] == approx(1 / 3, abs=0.03)


@pytest.mark.parametrize("name", ENTRIES)
@pytest.mark.parametrize("world", SIGHTED)
def test_defaults_close_half_the_gap_within_the_budget(world, name):
    learner = start(world, name)

    def gap():
        if learner.evaluates_only:
            return np.abs(learner.values - learner.exact_values).mean()
        return learner.best_objective().value - start_value(learner)

    first = gap()
    while gap() > first / 2:
        assert learner.ending is None
        learner.advance("step", np.inf, 100_000)


@pytest.mark.parametrize("seed", range(4))
def test_traces_that_never_fade_do_not_throw_the_policy_away(seed):
    corridor = gridlab.load("short-corridor")
    run = gridlab.Run(corridor, "natural-actor-critic", policy="left", lambda_=1, steps=400_000, seed=seed)
    run.finish()
    assert run.result().start_value == pytest.approx(-11.657, abs=0.5)
