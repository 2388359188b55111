"""Random worlds against the reference solver, and the solver's own promises."""

import gc
import weakref
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from numpy.testing import assert_allclose

import gridlab
from gridlab import World
from gridlab.exact import fronts, optimum
from gridlab.exact.solver import ExactSolver
from gridlab.worlds.generators import GENERATORS
from gridlab.worlds.table_edits import as_table
from tests import reference
from tests.benchmarks.workloads import assorted, lake, maze, spiral
from tests.strategies import random_policy, random_world

LOOP_WITH_NO_GAIN = 3317, 1  # rounding there looks like an improvement, again and again
CASES = [*((seed, None) for seed in range(120)), *((seed, 1) for seed in range(200, 280)), LOOP_WITH_NO_GAIN]
CASES += [(seed, gamma) for seed in range(300, 320) for gamma in (0.999999, 1 - 1e-12)]


@cache
def solved(seed, gamma):
    world = random_world(seed) if gamma is None else random_world(seed, gamma=gamma)
    return world, reference.optimal_values(world)


def whole_policy(solver):
    return solver.optimum.policy(np.arange(solver.mdp.states))


def test_the_optimum_is_right_and_its_policy_earns_it(any_size):
    for case in CASES:
        world, truth = solved(*case)
        mdp, solver = world.mdp, ExactSolver(world.mdp)
        assert_allclose(mdp.value_grid(solver.optimum.values), truth, 1e-8, 1e-11, err_msg=str(case))
        earned = reference.policy_values(world, mdp.action_grid(whole_policy(solver)))
        assert_allclose(earned, truth, 1e-8, 1e-11, err_msg=str(case))


def test_any_policy_has_its_exact_values(any_size):
    for case in CASES:
        world, _ = solved(*case)
        mdp, policy = world.mdp, random_policy(world.mdp, case[0])
        truth = reference.policy_values(world, mdp.action_grid(policy))
        policy[np.setdiff1d(np.arange(mdp.states), mdp.live)] = np.nan
        assert_allclose(
            mdp.value_grid(ExactSolver(mdp).values_of(policy)), truth, 1e-9, 1e-11, err_msg=str(case)
        )


def test_true_ties_show_and_false_ones_do_not(any_size):
    for case in CASES[:200]:
        world, truth = solved(*case)
        q = reference.optimal_q(world)
        best = world.mdp.action_grid(ExactSolver(world.mdp).optimum.best(np.arange(world.mdp.states)), False)
        acting = best.any(axis=2) & np.isfinite(truth)
        assert (best[acting] == np.isclose(q, truth[..., None], 1e-9, 0)[acting]).all(), case


@pytest.mark.parametrize(
    "rules", [{"success": 0.6, "gamma": 0.99}, {"success": 0.8, "step_reward": -1, "gamma": 1}]
)
def test_ties_between_two_long_ways_round_show(rules):
    grid = np.full((151, 151), ".")
    grid[20:130, 20:131], grid[-1, 75] = "#", "G"
    mdp = World.from_map(["".join(row) for row in grid], **rules).mdp
    best = mdp.action_grid(ExactSolver(mdp).optimum.best(np.arange(mdp.states)), False)
    assert (best[:20, 75, 0] == best[:20, 75, 2]).all()
    assert best[:20, 75, 0].any()


@pytest.mark.parametrize("name", assorted(0))
def test_assorted_worlds_meet_the_bellman_equation_and_earn_their_values(name):
    mdp = assorted(45)[name]().mdp
    solver = ExactSolver(mdp)
    values, model = solver.optimum.values, mdp.model
    assert_allclose(solver.values_of(whole_policy(solver)), values, 1e-7, 1e-9)
    ahead = np.nan_to_num(values, posinf=1e200, neginf=-1e200)[model.successor]
    q = model.reward[model.table] + mdp.gamma * np.einsum("sao,so->sa", model.chance[model.table], ahead)
    finite = mdp.live[np.isfinite(values[mdp.live])]
    assert_allclose(q.max(axis=1)[finite], values[finite], 1e-11, 1e-12)


@pytest.mark.parametrize("gamma", [1, 0.999999])
def test_a_slippery_lake_with_hardly_any_discount(gamma):
    world = GENERATORS["lake"].make(rows=17, columns=17, seed=3).with_rules(gamma=gamma)
    assert_allclose(
        world.mdp.value_grid(ExactSolver(world.mdp).optimum.values), reference.optimal_values(world), 1e-8
    )


@pytest.mark.parametrize("terminal_reward", ["enter", "exit"])
def test_a_lake_that_is_safe_nearly_everywhere_needs_no_last_rounds(terminal_reward, monkeypatch):
    monkeypatch.setattr(optimum, "policy_iteration", None)
    world = lake(18, seed=2).with_rules(gamma=1, terminal_reward=terminal_reward)
    solver, truth = ExactSolver(world.mdp), reference.optimal_values(world)
    assert ((truth > 0) & (truth < 0.99)).any()
    assert_allclose(world.mdp.value_grid(solver.optimum.values), truth, 1e-10)
    assert_allclose(solver.values_of(whole_policy(solver)), solver.optimum.values, 1e-8)


def test_a_loop_that_pays_keeps_no_rare_way_out():
    world = random_world(133, 40, gamma=1)  # a policy that does is worth 10²⁷
    solver = ExactSolver(world.mdp)
    assert np.median(solver.optimum.values[world.mdp.live]) == np.inf  # as the reference finds, in 15 s
    assert_allclose(solver.values_of(whole_policy(solver)), solver.optimum.values, 1e-8, 1e-11)


def test_a_grid_as_a_table_is_cut_as_a_grid(monkeypatch):
    world = lake(80).with_rules(gamma=1)
    table = as_table(world).mdp
    monkeypatch.setattr(fronts, "_MOST_FACTORS", 30 * table.states)  # row by row takes over 80 for each
    values = [mdp.start_value(ExactSolver(mdp).values_of(mdp.uniform_policy())) for mdp in (table, world.mdp)]
    assert values[0] == pytest.approx(values[1], rel=1e-10, abs=0)


@pytest.mark.parametrize(("gamma", "step"), [(1, -1), (1, 0), (0.9, 0)])
def test_a_spiral(gamma, step):
    world = spiral(101, gamma=gamma, step_reward=step)
    steps = np.count_nonzero(~world.where("wall")) - 1
    assert steps > 5000
    assert ExactSolver(world.mdp).optimum.values[0] == pytest.approx(
        gamma ** (steps - 1) + step * (steps - 1), rel=1e-9, abs=0
    )


@pytest.mark.parametrize("gamma", [0.9, 0.999, 1])
@pytest.mark.parametrize("make", [lake, maze])
def test_after_edits_the_answer_is_that_from_scratch(make, gamma):
    random, world = np.random.default_rng(1), make(30, "middle").with_rules(gamma=gamma)
    solver = ExactSolver(world.mdp)
    for edit in range(16):
        cells = world.cells.copy()
        cells[tuple(random.integers(30, size=2))] = random.choice([0, 0, 1, 1, 3, 4])
        world = replace(world, cells=cells) if edit % 5 < 4 else world.with_rules(success=random.random())
        solver = ExactSolver(world.mdp, solver)
        assert_allclose(solver.optimum.values, ExactSolver(world.mdp).optimum.values, 1e-8)


def test_a_cell_that_is_cut_off_is_worth_exactly_nothing():
    world = lake(120).with_rules(gamma=0.9)
    earlier = ExactSolver(world.mdp)
    assert earlier.optimum.values[60 * 120 + 60] > 0
    cells = world.cells.copy()
    cells[59:62, 59:62], cells[60, 60] = 1, 0
    assert ExactSolver(replace(world, cells=cells).mdp, earlier).optimum.values[60 * 120 + 60] == 0


def test_an_earlier_yardstick_is_let_go():
    gc.disable()
    try:
        earlier = ExactSolver(maze(30).mdp)
        later, gone = ExactSolver(maze(30, seed=1).mdp, earlier), weakref.ref(earlier.optimum)
        del earlier
        assert gone() is None
        assert later.optimum.values.min() < 0
    finally:
        gc.enable()


@pytest.mark.parametrize("gamma", [0.99, 1])
def test_cancelling_leaves_it_usable(gamma):
    def cancel(share):
        assert 0 <= share <= 1
        raise InterruptedError

    mdp = lake(30).with_rules(gamma=gamma).mdp
    solver = ExactSolver(mdp, progress=cancel)
    with pytest.raises(InterruptedError):
        _ = solver.optimum
    solver.progress = None
    assert (solver.optimum.values == ExactSolver(mdp).optimum.values).all()


def test_an_answer_that_would_exhaust_memory_is_refused(monkeypatch):
    monkeypatch.setattr(fronts, "_MOST_FACTORS", 1000)
    with pytest.raises(gridlab.InputError, match="GB of memory"):
        ExactSolver(lake(30).mdp).values_of(np.full((900, 4), 0.25))


def test_car_rental_with_its_barred_actions():
    mdp = gridlab.load("jacks-car-rental").mdp
    solver = ExactSolver(mdp)
    values, policy = solver.optimum.values, whole_policy(solver)
    assert (values.min(), values.max()) == pytest.approx((421.41, 636.99), abs=0.005)
    assert not policy[~mdp.allowed()].any()
    assert_allclose(solver.values_of(policy), values, 1e-10)
    assert np.isposinf(ExactSolver(gridlab.load("jacks-car-rental", gamma=1).mdp).optimum.values).all()


def test_reach_and_occupancy(any_size):
    solver = ExactSolver(World.from_map([".S.G."]).mdp)
    right, left = np.eye(4)[[2] * 5], np.eye(4)[[0] * 5]
    assert solver.reachable(right).tolist() == [False, True, True, True, False]
    assert_allclose(solver.occupancy(right, 0.5), [0, 1, 0.5, 0, 0])
    assert_allclose(solver.occupancy(left, 0.75), [3, 1, 0, 0, 0])
    assert_allclose(solver.occupancy(left, 1), [np.inf, 1, 0, 0, 0])


def test_where_values_are_infinite_any_best_actions_earn_the_best_reward_per_step(any_size):
    checked = 0
    for seed in range(100, 200):
        world = random_world(seed, gamma=1)
        mdp, solver = world.mdp, ExactSolver(world.mdp)
        if np.isinf(solver.optimum.values).any():
            best = solver.optimum.best(np.arange(mdp.states))
            gain = solver.chain(best / best.sum(axis=1, keepdims=True).clip(min=1)).gain
            np.testing.assert_allclose(mdp.value_grid(gain), reference.optimal_gains(world), atol=1e-9)
            checked += 1
    assert checked > 20
