"""The planners against the independent solver, on seeded worlds with every tile and rule."""

import re

import numpy as np
import pytest
from numpy.testing import assert_allclose

import gridlab
from tests import reference
from tests.algorithms.planning.plain_loops import PlainPlanner
from tests.strategies import random_world

SEEDS = range(40)
SWEEPING = ("synchronous", "in-place", "random", "prioritized")


def assert_close(values, expected, where=True):
    largest = np.abs(expected[np.isfinite(expected)]).max(initial=0)
    mask = np.broadcast_to(where, values.shape)
    assert_allclose(values[mask], expected[mask], rtol=0, atol=2e-6 * largest + 1e-9)


def assert_really_stuck(world, run, truth, policy=None):
    """The book's own sweeps, from these values, don't come to the true ones either."""
    assert world.rules.gamma == 1
    plain, finite = PlainPlanner(world, run.values), np.isfinite(truth)
    distances = []
    for _ in range(300):
        plain.sweep(policy, in_place=run.options["order"] != "synchronous")
        distances.append(np.abs(plain.grid() - np.where(finite, truth, 0))[finite].max())
    assert max(distances[-20:]) > 0.2 * np.abs(run.values - np.where(finite, truth, 0))[finite].max() > 0


def optimizers(seed):
    order = SWEEPING[seed % 4]
    yield "value-iteration", {"order": order}
    yield "policy-iteration", {"order": order, "policy": ("uniform", "random")[seed // 4 % 2]}
    yield "policy-iteration", {"evaluation_sweeps": 1 + seed % 5, "policy": "random"}
    yield "policy-iteration", {"exact": True, "policy": "random"}


@pytest.mark.parametrize("seed", SEEDS)
def test_runs_end_at_the_optimum_or_say_why_not(seed):
    world = random_world(seed)
    optimum = reference.optimal_values(world)
    for algorithm, options in optimizers(seed):
        run = gridlab.Run(world, algorithm, seed=seed, **options)
        run.finish()
        if run.status == "stuck":
            assert_really_stuck(world, run, optimum)
            continue
        assert run.status == ("diverged" if np.isinf(optimum).any() else "converged"), options
        assert_close(run.values, optimum)
        assert_close(reference.policy_values(world, run.policy), optimum, np.isfinite(optimum))


@pytest.mark.parametrize("seed", SEEDS)
def test_evaluation_ends_at_the_policys_values(seed):
    world = random_world(seed)
    policy = ("uniform", "random")[seed // 4 % 2]
    run = gridlab.Run(world, "policy-evaluation", policy=policy, order=SWEEPING[seed % 4], seed=seed)
    run.finish()
    truth = reference.policy_values(world, run.policy)
    if run.status == "stuck":
        assert_really_stuck(world, run, truth, run.policy)
    else:
        assert run.status == ("diverged" if np.isinf(truth).any() else "converged")
        assert_close(run.values, truth)


@pytest.mark.parametrize("seed", range(60))
@pytest.mark.parametrize("algorithm", ["policy-evaluation", "value-iteration", "policy-iteration"])
def test_with_theta_every_sweep_is_the_books_and_so_is_the_last(algorithm, seed):
    world = random_world(seed, largest=4, **({"gamma": 1} if seed % 2 else {}))
    in_place, theta = seed // 2 % 2 == 1, (0.13, 1.3e-2, 1.3e-4)[seed % 3]
    run = gridlab.Run(world, algorithm, order="in-place" if in_place else "synchronous", theta=theta)
    plain = PlainPlanner(world)
    for passes, _ in enumerate(plain.passes(algorithm, theta, in_place)):
        assert run.status == "running"
        run.step("sweep")
        assert_allclose(world.mdp.value_grid(run.algorithm.values), plain.grid(), rtol=1e-10, atol=1e-12)
        if passes == 400:  # the book's loop may never end
            return
    assert run.status != "running"
    assert run.counts["sweeps"] == plain.sweeps


@pytest.mark.parametrize("seed", SEEDS)
def test_trajectories_that_converge_earn_the_optimum_from_the_start(seed):
    world = random_world(seed)
    run = gridlab.Run(world, "value-iteration", order="trajectory", seed=seed)
    run.finish()
    assert run.status != "running"
    if run.status == "converged":
        optimum, starts = reference.optimal_values(world), world.start_cells()
        assert_close(run.values, optimum, starts)
        assert_close(reference.policy_values(world, run.policy), optimum, starts)
    elif run.status == "stuck":  # the cell that it names is wrong, and by the numbers that it gives
        optimum = reference.optimal_values(world)
        for row, column, *said in re.findall(r"\((\d+), (\d+)\) has (\S+), but is worth (\S+)\.", run.reason):
            has, worth = (float(text.replace("−", "-").replace("∞", "inf")) for text in said)
            assert has != worth
            assert (has, worth) == pytest.approx(
                [grid[int(row), int(column)] for grid in (run.values, optimum)], rel=1e-3
            )


@pytest.mark.parametrize("seed", SEEDS)
def test_an_improvement_makes_no_cell_worse(seed):
    world = random_world(seed)
    run = gridlab.Run(world, "policy-iteration", policy="random", exact=seed % 2 == 0, seed=seed)
    earned = reference.policy_values(world, run.policy)
    while run.status == "running":
        run.step("phase", 2)
        earlier, earned = earned, reference.policy_values(world, run.policy)
        assert not (earned < earlier - 1e-5 * np.abs(earlier[np.isfinite(earlier)]).max(initial=1)).any()


@pytest.mark.parametrize("seed", SEEDS)
def test_the_inspectors_sum_is_the_stored_number(seed):
    world = random_world(seed)
    algorithm = ("policy-evaluation", "value-iteration", "policy-iteration")[seed % 3]
    run = gridlab.Run(world, algorithm, order=(*SWEEPING, "trajectory")[seed % 5], seed=seed)
    checked = 0
    for backups in np.random.default_rng(seed).integers(1, 2 * world.mdp.cells, 8):
        run.step("backup", int(backups))
        for state in world.mdp.live.tolist():
            explanation = run.algorithm.explain(state)
            if explanation.result is not None and "would" not in explanation.conclusion:
                assert explanation.result == pytest.approx(run.algorithm.values[state], rel=1e-12, abs=1e-12)
                checked += 1
    assert checked or algorithm == "policy-iteration"
