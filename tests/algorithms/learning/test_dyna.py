"""Dyna against a replay by hand, and on the book's changing mazes."""

import math

import numpy as np
import pytest
from pytest import approx

from gridlab import Run, World
from gridlab.runs.learner_referee import Budget
from tests.algorithms.learning.support import finish, go, start


@pytest.mark.parametrize("kappa", [0, 0.01])
def test_dyna_equals_the_book(kappa):
    world = World.from_map(["S..", ".#G"], gamma=0.9, step_reward=-0.1, time_limit=9)
    run = start(world, "dyna-q", alpha=0.3, planning_steps=3, kappa=kappa)
    q, model, tried, untried = np.zeros((6, 4)), {}, {}, 0
    for backup in range(800):
        run.step("backup")
        state, now = run.algorithm.updated, backup // 4 + 1
        action, bonus = run.algorithm.env.notes[state]["action"], 0
        if backup % 4 == 0:
            ((_, successor, reward, _),) = world.mdp.transitions(state, action)
            model[state, action], tried[state, action] = (reward, successor), now
        else:
            assert any(state == visited for visited, _ in model)
            untried += (state, action) not in model
            reward, successor = model.get((state, action), (0, state))
            bonus = kappa * math.sqrt(now - tried.get((state, action), 0))
        q[state, action] += 0.3 * (reward + bonus + 0.9 * q[successor].max() - q[state, action])
        terms = run.algorithm.explain(state).workings[0]
        assert sum(term.value for term in terms.terms) == approx(terms.value, abs=1e-11)
    assert run.algorithm.q(np.arange(6)) == approx(q, abs=1e-12)
    assert bool(untried) == bool(kappa)


def test_a_step_is_complete_once_its_planning_is():
    run = start(World.from_map(["SG"], actions=["right"]), "dyna-q", planning_steps=2, episodes=1)
    run.step("backup", 2)
    assert (run.algorithm.clock, run.status) == ({"backup": 2, "step": 0.5, "episode": 0.5}, "running")
    assert run.algorithm.latest_updates == ("planned", [0], [1])
    assert finish(run).counts == {"episodes": 1, "steps": 1, "backups": 3}
    assert run.history["position"].tolist() == [0, 3]


def test_on_slippery_ground_the_model_draws_by_its_counts():
    """The last outcome alone would leave Q swinging between 0 and 1."""
    world = World.from_map([".G.", "HSH"], gamma=1, success=0.7, actions=["up"])
    learner = go(start(world, "dyna-q", alpha=0.01, planning_steps=1000), "step", 1500)
    assert learner.values[4] == approx(0.7, abs=0.1)


def maze(wall):
    return World.from_map(["........G", ".........", ".........", wall, ".........", "...S....."], gamma=0.95)


def goals_after_the_change(before, after, kappa, steps, seed):
    options = {"alpha": 1, "planning_steps": 50, "kappa": kappa, "seed": seed}
    run = start(maze(before), "dyna-q", **options)
    go(run, "step", steps)
    run = Run(maze(after), "dyna-q", earlier=run, continuing=True, **options)
    half = go(run, "step", 2000).counts["episodes"]
    return go(run, "step", 3000).counts["episodes"] - half


def test_only_dyna_q_plus_takes_the_shortcut():
    """Example 8.3. The long way is 16 steps, so no more than 63 fit in a thousand."""
    for seed in range(3):
        assert goals_after_the_change(".########", ".#######.", 0, 3000, seed) <= 63
        assert goals_after_the_change(".########", ".#######.", 0.001, 3000, seed) > 70


def test_dyna_q_plus_finds_the_way_round_a_new_wall():
    """Example 8.2."""
    for seed in range(3):
        assert goals_after_the_change("########.", ".########", 0.001, 1000, seed) > 35


@pytest.mark.parametrize("name", ["dyna-q", "sarsa", "double-q-learning"])
def test_continuing_keeps_q_even_through_two_edits(name):
    run = start(World.from_map(["S..G"]), name)
    before = go(run, "episode", 20).q(np.arange(3))
    for rows in (["S#.G"], ["S..G"]):
        run = Run(World.from_map(rows), name, earlier=run, continuing=True)
        assert run.algorithm.q(np.arange(3)).tolist() == before.tolist()
        assert run.algorithm.values[1] == 0 or "#" not in rows[0]
    assert run.algorithm.config.earlier.config.earlier is None


def test_planning_does_not_spread_the_luck_of_rarely_tried_stakes():
    """Example 4.3: bold play wins from half the goal with the chance of heads."""
    result = finish(Run("gamblers-problem", "dyna-q", steps=400_000)).result()
    assert (result.values[0, 50], result.greedy_value) == approx((0.4, 0.4), abs=0.03)


def test_with_no_way_to_the_goal_planning_counts_towards_giving_up():
    run = start(World.from_map(["S#G"], actions=["right"]), "dyna-q", planning_steps=999, episodes=5)
    assert Budget.of(run.algorithm).cuts == 1
