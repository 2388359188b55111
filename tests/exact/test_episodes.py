import numpy as np
import pytest

import gridlab
from gridlab import World
from gridlab.exact import episodes
from gridlab.exact.solver import ExactSolver
from tests import reference
from tests.benchmarks.workloads import maze
from tests.strategies import random_policy, random_world


def stepped(world, policy):
    """Follow the chance of every cell, step by step, by the reference's rules."""
    starts = reference.starts(world)
    here, steps, reward = dict.fromkeys(starts, 1 / len(starts)), 0, 0
    ways = {
        cell: [reference.transitions(world, cell, name) for name in world.actions]
        for cell in np.ndindex(world.shape)
    }
    ended = {"goal": 0, "hole": 0}
    for _ in range(world.rules.time_limit):
        steps, before, here = steps + sum(here.values()), here, {}
        for cell, chance in before.items():
            for share, results in zip(policy[world.mdp.state(cell)], ways[cell], strict=True):
                for slip, ahead, paid in results:
                    flow = chance * share * float(slip)
                    reward += flow * float(paid)
                    if ahead in ended or not ways[ahead][0]:
                        ended[ahead if ahead in ended else world.tile_at(ahead).kind] += flow
                    else:
                        here[ahead] = here.get(ahead, 0) + flow
    return ended["goal"], ended["hole"], sum(here.values()), steps, reward


def test_within_a_time_limit(any_size):
    for seed in range(80):
        world = random_world(seed, time_limit=[1, 2, 7, 20][seed % 4])
        policy = random_policy(world.mdp, seed)
        assert ExactSolver(world.mdp).outcomes(policy) == pytest.approx(stepped(world, policy)), seed


@pytest.fixture(params=["doubling", "projecting"])
def short_cut(request, monkeypatch):
    monkeypatch.setattr(episodes, "_STEPPING", 1e4)
    if request.param == "projecting":
        monkeypatch.setattr(episodes, "_DENSE", 0)


def test_no_limit_is_like_a_very_long_one(any_size, short_cut):
    sure_moves = [(560, 9), (699, 9), (758, 9), (791, 9), (949, 13)]  # their chains lack eigenvectors
    for seed, largest in [(seed, 5) for seed in range(80)] + sure_moves:
        worlds = [random_world(seed, largest, time_limit=limit) for limit in (0, 10**9)]
        free, limited = (ExactSolver(world.mdp).outcomes(random_policy(world.mdp, seed)) for world in worlds)
        assert limited[:3] == pytest.approx(free[:3], abs=1e-9), seed
        if free.steps < np.inf:
            assert limited[3:] == pytest.approx(free[3:]), seed
        else:
            assert limited.steps == pytest.approx(free.unfinished * 1e9, rel=1e-4), seed


@pytest.mark.parametrize(("limit", "wins"), [(0, 14 / 17), (100, 0.740165), (10**9, 14 / 17)])
def test_the_slippery_lake_at_its_best(limit, wins):
    solver = ExactSolver(gridlab.load("frozenlake-4x4", time_limit=limit).mdp)
    assert solver.outcomes(solver.optimum.policy(np.arange(16))).goal == pytest.approx(wins, abs=1e-6)


def test_a_long_random_walk_is_followed_without_factors(monkeypatch):
    monkeypatch.setattr("gridlab.exact.elimination.factor", None)
    left, right = 300, 700  # the gambler's ruin: steps from the hole and from the goal
    mdp = World.from_map("H" + "." * (left - 1) + "S" + "." * (right - 1) + "G").mdp
    found = ExactSolver(mdp).outcomes(np.tile([0.5, 0, 0.5, 0], (mdp.states, 1)))
    assert found == pytest.approx((0.3, 0.7, 0, left * right, 0.3), rel=1e-12)


def test_short_cuts_agree_with_stepping(short_cut, monkeypatch):
    mdp = maze(30).with_rules(time_limit=5000).mdp
    policy = np.full((mdp.states, 4), 0.25)
    quick = ExactSolver(mdp).outcomes(policy)
    monkeypatch.setattr(episodes, "_STEPPING", 1e9)
    assert 0.1 < quick.goal < 0.9
    assert quick == pytest.approx(ExactSolver(mdp).outcomes(policy), rel=1e-7)


@pytest.mark.parametrize(("limit", "goal"), [(1999, 0), (2000, 1)])
def test_arriving_on_the_last_step(limit, goal, short_cut):
    mdp = World.from_map("S" + "." * 1999 + "G", time_limit=limit).mdp
    assert ExactSolver(mdp).outcomes(np.eye(4)[[2] * 2001]) == pytest.approx((goal, 0, 1 - goal, limit, goal))


def test_a_billion_steps_round_a_loop():
    tiles = {"P": {"kind": "portal", "to": [0, 0], "reward": 600}}
    mdp = World.from_map("S" + "." * 598 + "P", tiles, time_limit=10**9).mdp
    assert ExactSolver(mdp).outcomes(np.eye(4)[[2] * 600]) == pytest.approx((0, 0, 1, 1e9, 1e9), rel=2e-6)
