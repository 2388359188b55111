import itertools
import math

import numpy as np
import pytest
from pytest import approx

from gridlab import InputError, World
from gridlab.algorithms.learning.curve import objective_curve
from gridlab.algorithms.learning.specs import OBJECTIVES
from gridlab.exact.objectives import objective_of
from tests.algorithms.learning.support import finish, go, start
from tests.strategies import random_world


def opening_objective(world, objective, chances=None):
    return start(world, "td", chances, measured=True, objective=objective).history["objective"][0]


@pytest.mark.parametrize(
    ("objective", "value"), [("start-value", 4), ("average-value", 4), ("average-reward", 3)]
)
def test_objectives_of_an_episodic_world(objective, value):
    road = World.from_map(["S.G"], {"G": {"reward": 4}}, gamma=0.5, step_reward=2, actions=["right"])
    assert opening_objective(road, objective) == approx(value)


def test_objectives_of_blind_rock_paper_scissors():
    a_round = -0.5 * (0.2**2 + 0.3**2 + 0.1**2)
    chances = [0.5, 0.3, 0.2]
    assert opening_objective("rock-paper-scissors", "average-reward", chances) == approx(a_round)
    assert opening_objective("rock-paper-scissors", "average-value", chances) == approx(a_round / (1 - 0.9))


@pytest.mark.parametrize("objective", OBJECTIVES)
@pytest.mark.parametrize("seed", range(12))
def test_finite_differences_perturbs_the_objective_that_is_plotted(seed, objective):
    world = random_world(seed, gamma=0.9, time_limit=5)
    run = start(world, "finite-differences", objective=objective)
    plotted = objective_of(run.solver, objective, go(run, "episode", 30).whole_policy())
    notes = go(run, "episode", 31).env.notes
    assert notes[notes["step"].argmax()]["before"] == approx(plotted, rel=1e-6, abs=1e-9)


def test_finite_differences_climbs_the_average_reward():
    """The best round trip from portal A pays 10 in five steps."""
    run = finish(start("portals-5x5", "finite-differences", objective="average-reward"))
    assert objective_of(run.solver, "average-reward", run.algorithm.whole_policy()) == approx(2, abs=0.01)


def test_no_deterministic_policy_does_well_on_the_aliased_world():
    run = start("aliased-gridworld", "td")
    mdp, found = run.world.mdp, []
    for first, grey, middle, last in itertools.product(np.eye(4), repeat=4):
        policy = np.resize([first, grey, middle, grey, last], (mdp.states, 4))
        found.append(objective_of(run.solver, "start-value", policy))
    assert max(found) == approx(0.542)


def test_the_curve_of_the_short_corridor_is_the_books():
    curve = objective_curve(start("short-corridor", "reinforce", [0.95, 0.05]).algorithm, 1, 1)
    p = curve.chances[1:-1]
    assert curve.values[1:-1] == approx(-2 * (2 - p) / (p * (1 - p)))
    assert curve.values[0] == curve.values[-1] == -math.inf
    assert curve.top == approx((2 - math.sqrt(2), -11.657), abs=5e-4)
    assert curve.here == approx((0.05, -82.1), abs=0.01)
    assert curve.view == approx((-82.1, -11.657), abs=0.01)
    assert curve.states.tolist() == [0, 1, 2]


def test_the_curve_can_be_cancelled_and_needs_a_choice():
    def cancel(_share):
        raise KeyboardInterrupt

    learner = start("frozenlake-4x4", "sarsa").algorithm
    with pytest.raises(KeyboardInterrupt):
        objective_curve(learner, 0, 0, progress=cancel)
    with pytest.raises(InputError, match=r"\(1, 1\) has no choice"):
        objective_curve(learner, 5, 0)
