import numpy as np
import pytest
from scipy.stats import poisson

from gridlab import InputError, load


def optimal_values(mdp):
    values = np.zeros(mdp.states)
    for _ in range(160):
        values = (mdp.model.reward + mdp.gamma * mdp.model.chance @ values).max(axis=1)
    return values.reshape(mdp.shape)


def test_the_optimum_spans_the_values_of_the_textbook_problem():
    values = optimal_values(load("jacks-car-rental").mdp)
    assert (values[0, 0], values[20, 20]) == pytest.approx((421.41, 636.99), abs=0.005)


def test_a_day_equals_a_plain_enumeration():
    world = load("jacks-car-rental").with_parameters(max_cars=4, max_moved=2, rent=7, returns_second=1.5)
    model, state, action = world.mdp.model, world.mdp.state((3, 4)), world.actions.index("1")
    evenings, income = np.zeros((2, 5)), -2.0
    for site, (cars, requests, returns) in enumerate([(2, 3, 3), (4, 4, 1.5)]):  # the moved car vanishes
        for asked, back in np.ndindex(40, 40):
            chance = poisson.pmf(asked, requests) * poisson.pmf(back, returns)
            evenings[site, min(max(cars - asked, 0) + back, 4)] += chance
            income += chance * 7 * min(asked, cars)
    assert model.chance[state, action] == pytest.approx(np.outer(*evenings).ravel())
    assert model.action_reward[state, action] == pytest.approx(income)


def test_no_more_cars_move_than_a_site_has():
    mdp = load("jacks-car-rental").mdp
    assert np.array(mdp.actions)[mdp.allowed()[mdp.state((1, 2))]].tolist() == ["-2", "-1", "0", "1"]
    assert mdp.model.chance.sum(axis=2) == pytest.approx(mdp.allowed().astype(float), abs=1e-14)


def test_the_model_is_kept_small():
    with pytest.raises(InputError, match="max_cars must be from 1 to 25"):
        load("jacks-car-rental").with_parameters(max_cars=1000)


@pytest.mark.parametrize(
    ("cars", "moved", "extra"),
    [
        ((5, 5), "1", 2),
        ((5, 5), "3", 2),
        ((5, 5), "-1", 0),
        ((11, 9), "0", -4),
        ((11, 9), "1", 2),
        ((13, 9), "2", -6),
    ],
)
def test_exercise_4_7_has_a_free_move_and_a_cost_of_parking(cars, moved, extra):
    usual = load("jacks-car-rental").with_parameters(max_cars=13, max_moved=3)
    at = usual.mdp.state(cars), usual.actions.index(moved)
    exercise = usual.with_parameters(free_moves=1, parking_cost=4)
    assert exercise.mdp.model.reward[at] - usual.mdp.model.reward[at] == pytest.approx(extra)
