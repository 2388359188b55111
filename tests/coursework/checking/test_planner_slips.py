"""Slips in the backup, each made in a student's plain loop, and answers that only resemble a slip."""

import numpy as np
import pytest

from gridlab import World, check, load
from tests import reference
from tests.coursework.checking.students import grid, model, q_grid, sweep

LAKE = load("frozenlake-4x4")
WORLDS = pytest.mark.parametrize(
    "world", [LAKE, load("russell-norvig-4x3", gamma=0.9)], ids=lambda world: world.title
)


def last_outcome(ways, values, gamma):
    return sum(p * (r + gamma * values.get(ahead, 0)) for p, ahead, r in ways[-1:])


def unweighted(ways, values, gamma):
    return sum(r + p * gamma * values.get(ahead, 0) for p, ahead, r in ways)


def slip_of(*question, **options):
    verdict = check(*question, **options)
    assert not verdict.right
    return verdict.slip and verdict.slip.name


@WORLDS
@pytest.mark.parametrize("merged", [False, True], ids=["gymnasium", "merged"])
@pytest.mark.parametrize(
    ("slip", "habit"), [("last-outcome-only", last_outcome), ("reward-unweighted", unweighted)]
)
def test_slips_over_outcomes(world, merged, slip, habit):
    loop = {"P": model(world, merged), "over_outcomes": habit}
    for theta, decimals in ((1e-10, 3), (1e-4, 8)):
        assert slip_of(world, grid(world, sweep(world, theta, in_place=True, **loop)).round(decimals)) == slip
    for order in ("synchronous", "in-place"):
        values = sweep(world, sweeps=5, in_place=order == "in-place", **loop)
        assert slip_of(world, grid(world, values), "value-iteration", sweeps=5, order=order) == slip
    evaluated = sweep(world, 1e-10, over_actions=np.mean, **loop)
    assert slip_of(world, grid(world, evaluated), "policy-evaluation") == slip


@pytest.mark.parametrize(("name", "decimals"), [("frozenlake-4x4", 6), ("frozenlake-8x8", 2)])
def test_a_discounted_reward(name, decimals):
    def discounted(ways, values, gamma):
        return sum(p * gamma * (r + values.get(ahead, 0)) for p, ahead, r in ways)

    world = load(name)
    values = sweep(world, 1e-9, in_place=True, over_outcomes=discounted)
    assert slip_of(world, grid(world, values).round(decimals)) == "reward-discounted"


def test_one_sweep_is_not_called_a_discount_of_0():
    world = load("small-gridworld")
    assert "after 1 sweep," in check(world, grid(world, sweep(world, sweeps=1))).diagnosis


def test_a_slip_that_other_causes_would_give_too_is_named_with_that_doubt():
    never_up = np.nan_to_num(reference.optimal_q(LAKE)).argmax(axis=2)
    never_up[0, 2] = 0
    assert "other slips can give the same policy" in check(LAKE, never_up).diagnosis
    assert "give more digits" in check(World.from_map("S..G", gamma=0.99), [1, 1, 1, 0]).diagnosis
    assert "give more digits" not in check(World.from_map("S..G", gamma=0.5), [1, 1, 1, 0]).diagnosis


def test_the_merged_listing_is_our_environment_s():
    ours, theirs = LAKE.to_gymnasium().P, model(LAKE, merged=True)
    for action in range(4):
        assert [way[1] for way in ours[0][action]] == [4 * r + c for _, (r, c), _ in theirs[0, 0][action]]


@WORLDS
@pytest.mark.parametrize(("gamma", "theta"), [(0.95, 1e-3), (0.8, 1e-10), (0.37, 1e-10), (0.9875, 1e-10)])
def test_another_gamma_is_given(world, gamma, theta):
    other = world.with_rules(gamma=gamma)
    values, evaluated = sweep(other, theta), sweep(other, theta, over_actions=np.mean)
    for verdict in (
        check(world, grid(world, values).round(6)),
        check(world, q_grid(other, values).round(6)),
        check(world, grid(world, evaluated).round(6), "policy-evaluation"),
    ):
        assert verdict.slip.name == "other-gamma" and f"γ = {gamma}, not" in verdict.diagnosis


def test_another_gamma_in_a_policy_or_after_a_few_sweeps():
    hasty = LAKE.with_rules(gamma=0.9)
    assert slip_of(LAKE, np.nan_to_num(reference.optimal_q(hasty)).argmax(axis=2)) == "other-gamma"
    assert slip_of(LAKE, grid(LAKE, sweep(hasty, sweeps=4)), "value-iteration", sweeps=4) == "other-gamma"


@WORLDS
def test_the_largest_term_for_their_sum(world):
    def largest_term(q):
        return max(0.25 * each for each in q)

    for sweeps in (8, None):
        values = sweep(world, 1e-12, sweeps or 1000, over_actions=largest_term)
        assert slip_of(world, grid(world, values), "policy-evaluation", sweeps=sweeps) == "max-for-sum"


@WORLDS
def test_a_fixed_policy_s_values_for_the_optimum(world):
    uniform = sweep(world, 1e-6, over_actions=np.mean)
    for table in (grid(world, uniform), q_grid(world, uniform).round(4)):
        assert "values of the uniform random policy" in check(world, table).diagnosis
    downward = np.broadcast_to(np.eye(4)[1], (*world.shape, 4))
    assert slip_of(world, reference.policy_values(world, downward), "policy-iteration") == "not-optimised"


def test_terminal_cells_are_blamed_on_the_convention_only_if_they_follow_the_other():
    world = World.from_map("S..G")
    assert slip_of(world, "0.81 0.9 1 1") == "terminal-convention"
    assert slip_of(world.with_rules(terminal_reward="exit"), "0.729 0.81 0.9 0") == "terminal-convention"
    verdict = check(world, "0.81 0.9 1 7.5")
    assert (verdict.slip, verdict.diagnosis) == (None, "Only terminal cells differ.")


def test_a_policy_that_would_be_wrong_without_a_discount_too_is_not_blamed_on_that():
    assert slip_of(World.from_map(["S..", "..G"]), "< < <\n< < G") is None


def test_a_usual_action_order_is_not_called_transposed_and_a_legend_is_never_doubted():
    clockwise = "[[0 3 3 3]\n [0 3 2 2]\n [0 1 2 2]\n [1 1 1 0]]"
    assert slip_of("small-gridworld", clockwise) == "action-order"
    assert check("small-gridworld", f"0=up, 1=right, 2=down, 3=left\n{clockwise}").right
    assert slip_of("small-gridworld", f"0=up, 1=down, 2=left, 3=right\n{clockwise}") is None


@pytest.mark.parametrize("seed", range(5))
def test_noise_is_no_slip(seed):
    random = np.random.default_rng(seed)
    noisy = reference.optimal_values(LAKE) * random.uniform(0.9, 1.1, (4, 4))
    assert slip_of(LAKE, noisy.round(2 + seed)) is None
