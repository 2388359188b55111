import math

import numpy as np
import pytest
from pytest import approx
from scipy.stats import norm

from gridlab import InputError, TableWorld, World
from gridlab.algorithms.learning.policies import distribution, fill_score, policy_of, slopes_of
from gridlab.algorithms.learning.softmax import Memos
from tests.algorithms.learning.support import go, numerical_gradient, start

HERE = np.array([0])


def nearest(policy_class="softmax"):
    return start("frozenlake-4x4", "reinforce", policy_class=policy_class).algorithm.actor.nearest


def score_of(nearest, theta, action, heading):
    score = np.empty(len(theta))
    fill_score(nearest, distribution(nearest, theta, Memos.of(1, len(theta)), 0), action, heading, score)
    return score


@pytest.mark.parametrize("action", range(4))
def test_the_softmax_score_is_the_slope_of_the_log_chance(action):
    theta = np.array([0.3, -1, 2, 0.5])
    slope = numerical_gradient(lambda at: at[action] - np.log(np.exp(at).sum()), theta)
    assert score_of(nearest(), theta, action, 0.0) == approx(slope, abs=1e-8)


@pytest.mark.parametrize("heading", [-2, 0.1, 5])
def test_the_gaussian_score_is_the_slope_of_the_log_density(heading):
    theta = np.array([0.7, -0.4])
    slope = numerical_gradient(lambda at: norm.logpdf(heading, at[0], math.exp(at[1])), theta)
    assert score_of(nearest(policy_class="gaussian"), theta, 0, float(heading)) == approx(slope, abs=1e-6)


@pytest.mark.parametrize(
    ("policy_class", "theta"),
    [("softmax", [0.3, -1, 2, 0.5]), ("gaussian", [-7, 0.8]), ("gaussian", [2, -1])],
)
def test_slopes_of_the_chances(policy_class, theta):
    lake, theta = nearest(policy_class=policy_class), np.array(theta, float)
    for action, slope in enumerate(slopes_of(lake, theta[None])[0]):
        expected = numerical_gradient(lambda at, action=action: policy_of(lake, at[None])[0, action], theta)
        assert slope == approx(expected, abs=1e-8)


@pytest.mark.parametrize(("mean", "spread"), [(0, 0.3), (math.pi / 2, 1), (-20, 2.4)])
def test_gaussian_chances_are_those_of_the_nearest_move(mean, spread):
    turns = 2 * math.pi * np.arange(-20, 20)
    arcs = [turns + math.radians(degrees) for degrees in (180, 270, 0, 90)]  # left, down, right, up
    expected = [
        np.diff(norm.cdf([arc - math.pi / 4, arc + math.pi / 4], mean, spread), axis=0).sum() for arc in arcs
    ]
    theta = np.array([[mean, math.log(spread)]])
    assert policy_of(nearest(policy_class="gaussian"), theta)[0] == approx(expected, abs=1e-14)


@pytest.mark.parametrize(
    "actions", [["left", "down", "right", "up"], ["left", "up", "right"], ["down", "right"]]
)
@pytest.mark.parametrize("policy_class", ["softmax", "gaussian"])
def test_the_agent_moves_by_the_chances_that_are_shown(policy_class, actions):
    pays = {"left": 1, "down": 10, "right": 100, "up": 1000}
    tiles = {name[0].upper(): {"kind": "goal", "reward": reward} for name, reward in pays.items()}
    world = World.from_map(["#U#", "LSR", "#D#"], tiles, actions=actions)
    first = np.arange(1, len(actions) + 1) ** 2
    run = start(world, "reinforce", first / first.sum(), policy_class=policy_class, alpha=0)
    ends = []
    for episode in range(4000):
        learner = go(run, "episode", episode + 1)
        ends.append({3: "left", 7: "down", 5: "right", 1: "up"}[learner.focus])
    shares = [ends.count(action) / len(ends) for action in world.actions]
    assert shares == approx(learner.policy(np.array([4]))[0], abs=0.03)


@pytest.mark.parametrize("policy_class", ["softmax", "gaussian"])
@pytest.mark.parametrize(("world", "first"), [("short-corridor", [1, 0]), ("frozenlake-4x4", [0, 1, 0, 0])])
def test_a_deterministic_first_policy_is_softened(world, first, policy_class):
    chances = start(world, "reinforce", first, policy_class=policy_class).algorithm.policy(HERE)[0]
    assert chances @ first == approx(0.9, abs=1e-6)
    assert chances.sum() == approx(1)


def test_a_gaussian_needs_directions():
    with pytest.raises(InputError, match="not directions"):
        start("rock-paper-scissors", "actor-critic", policy_class="gaussian")


def test_a_gaussian_needs_every_action_in_every_state():
    rows = [("a", "right", "b", 1, -1), ("b", "left", "a", 1, -1), ("b", "right", "end", 1, 1)]
    with pytest.raises(InputError, match="some states here lack one"):
        start(TableWorld.from_rows(rows), "reinforce", policy_class="gaussian")


def test_epsilon_greedy_splits_ties_and_breaks_them_at_random():
    world = World.from_map(["HSH"], actions=["left", "right"])
    run, ends = start(world, "q-learning", epsilon=0), []
    for episode in range(400):
        learner = go(run, "episode", episode + 1)
        ends.append(learner.focus)
    assert 160 < ends.count(0) < 240
    assert learner.policy(np.array([1])).tolist() == [[0.5, 0.5]]
