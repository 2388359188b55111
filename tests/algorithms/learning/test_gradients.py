import numpy as np
import pytest
from pytest import approx

from gridlab import InputError, World
from gridlab.algorithms.learning.exact_gradient import ExactPolicy
from gridlab.algorithms.learning.gradients import compare_gradients
from gridlab.algorithms.learning.settled_critics import SettledCritic
from tests.algorithms.learning.support import go, numerical_gradient, start

LOPSIDED = World.from_map(
    ["Sa.a", "H.aG"], {"a": {"alias": "a"}, "H": {"reward": -1}}, gamma=0.8, success=0.8, step_reward=-0.1
)


def by_label(comparison):
    return {estimator.label: estimator for estimator in comparison.estimators}


@pytest.mark.parametrize("policy_class", ["softmax", "gaussian"])
@pytest.mark.parametrize("world", ["short-corridor", "russell-norvig-4x3", LOPSIDED])
def test_the_exact_gradient_is_the_slope_of_the_start_value(world, policy_class):
    run = start(world, "reinforce", policy_class=policy_class)
    thetas = np.random.default_rng(0).uniform(0, 0.8, run.algorithm.actor.theta.shape)

    def truth(at):
        return ExactPolicy(run.solver, run.algorithm.actor.nearest, at)

    slope = numerical_gradient(lambda at: truth(at).start_value, thetas)
    assert truth(thetas).gradient() == approx(slope, rel=1e-5, abs=1e-7)


def test_with_features_the_exact_gradient_is_by_weight():
    run = start(LOPSIDED, "reinforce", features="coordinates")
    theta, nearest = run.algorithm.actor.theta, run.algorithm.actor.nearest
    w = np.random.default_rng(0).uniform(0, 0.8, theta.w.shape)
    slope = numerical_gradient(
        lambda at: ExactPolicy(run.solver, nearest, theta._replace(w=at)).start_value, w
    )
    assert ExactPolicy(run.solver, nearest, theta._replace(w=w)).gradient() == approx(
        slope, rel=1e-5, abs=1e-7
    )


@pytest.mark.parametrize(("critic", "field"), [("td-error", "values"), ("action-value", "sarsa_q")])
def test_a_real_linear_critic_settles_where_it_is_said_to(critic, field):
    options = {"critic": critic, "lambda": 0, "alpha": 0, "critic_alpha": 0.0002, "features": "coordinates"}
    run = start(World.from_map(["S..", "H.G"], {"H": {"reward": -1}}, gamma=1), "actor-critic", **options)
    learner = go(run, "step", 3_000_000)
    settled = SettledCritic.of(ExactPolicy(run.solver, learner.actor.nearest, learner.actor.theta), 0)
    assert learner.critic.table[np.arange(6)] == approx(getattr(settled, field), abs=0.05)


@pytest.mark.parametrize("options", [{}, {"policy_class": "gaussian"}, {"features": "coordinates"}])
def test_each_estimators_mean_is_what_it_is_said_to_tend_to(options):
    learner = go(start(LOPSIDED, "actor-critic", **options), "episode", 20)
    comparison = compare_gradients(learner, 40_000)
    for estimator in comparison.estimators:
        error = np.sqrt(estimator.variance / comparison.episodes)
        assert np.linalg.norm(estimator.mean - estimator.expected) < 3 * error, estimator.label
        assert estimator.samples.mean(0) == approx(estimator.centre, abs=4 * error)
    estimators = by_label(comparison)
    for label in ("REINFORCE", "REINFORCE with a baseline", "Compatible critic, λ = 1"):
        assert estimators[label].expected == approx(comparison.exact)
        assert estimators[label].bias == 0
    assert estimators["TD-error critic, λ = 0"].bias > estimators["TD-error critic, λ = 0.9"].bias > 0
    assert not comparison.flat


def test_the_lectures_claims_on_the_short_corridor():
    """J = −2 (2 − p) / (p (1 − p)), so at p = 0.8 dJ/dp = −43.75, and dp/dθ(right) = 0.16."""
    comparison = compare_gradients(start("short-corridor", "reinforce", [0.2, 0.8]).algorithm, 20_000)
    estimators = by_label(comparison)
    assert comparison.exact[0] == approx([7, -7])
    assert comparison.flat
    plain, baseline = estimators["REINFORCE"], estimators["REINFORCE with a baseline"]
    assert plain.mean[0] == approx([7, -7], abs=0.8)
    assert baseline.mean[0] == approx([7, -7], abs=0.5)
    assert baseline.variance < plain.variance / 2
    assert plain.variance == approx(plain.samples[:, 0].var(ddof=1))
    assert estimators["Compatible critic, λ = 1"].mean[0] == approx([7, -7], abs=0.2)
    assert estimators["Compatible critic, λ = 0"].mean[0, 1] > 2
    assert estimators["Compatible critic, λ = 0"].wrong_way
    assert not plain.wrong_way
    odds = 4 * np.exp([-0.25, 0.25])  # of going right, with θ(left) or θ(right) nudged
    p = odds / (1 + odds)
    assert estimators["Finite differences, ε = 0.25"].expected[0] == approx(
        (15 - 2 * (2 - p) / (p * (1 - p))) / 0.25
    )


@pytest.mark.parametrize(("lambda_", "sign"), [(0, 1), (1, -1)])
def test_the_real_compatible_critic_settles_on_the_same_side(lambda_, sign):
    options = {"critic": "compatible", "lambda": lambda_, "alpha": 0, "critic_alpha": 0.0002}
    left, right = go(
        start("short-corridor", "actor-critic", [0.2, 0.8], **options), "episode", 50_000
    ).fit.table[0]
    # Fisher's matrix is p (1 − p) for each of the 15 steps of an episode.
    assert 15 * 0.16 * (right - left) == approx(3 if sign > 0 else -7, rel=0.3)


def test_reinforce_itself_steps_along_the_gradient_on_average():
    run = start("short-corridor", "reinforce", [0.2, 0.8], alpha=1e-9)
    before = run.algorithm.actor.theta[0].copy()
    assert (go(run, "episode", 100_000).actor.theta[0] - before) / 1e-4 == approx([7, -7], abs=0.4)


def test_without_aliases_no_critic_is_biased():
    comparison = compare_gradients(start("frozenlake-4x4", "reinforce").algorithm, 10)
    assert [estimator.bias for estimator in comparison.estimators[:-1]] == [0] * 8


def test_it_reports_progress_and_leaves_the_learner_alone():
    learner, shares = start("short-corridor", "reinforce").algorithm, []
    before = [array.tobytes() for array in learner.arrays()]
    compare_gradients(learner, 5000, progress=shares.append)
    assert shares == sorted(shares)
    assert 0 < shares[-2] < shares[-1] == 1
    assert [array.tobytes() for array in learner.arrays()] == before


def test_refusals():
    with pytest.raises(InputError, match="never end"):
        compare_gradients(start(World.from_map(["S#G"], gamma=1, step_reward=-1), "reinforce").algorithm)
    with pytest.raises(InputError, match="policy learner"):
        compare_gradients(start("short-corridor", "sarsa").algorithm)
