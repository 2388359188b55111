"""Run until, against making the updates one by one and looking after each."""

import numpy as np
import pytest

import gridlab
from gridlab.mdp import ACTING

LAKE, CLIFF = "frozenlake-4x4", "cliff-walking"
PLANNERS = [
    (LAKE, "value-iteration", {"sweeps": 40}),
    ("small-gridworld", "value-iteration", {"order": "in-place"}),
    (LAKE, "value-iteration", {"order": "random", "sweeps": 15}),
    (LAKE, "value-iteration", {"order": "random", "sweeps": 120, "seed": 1}),
    (LAKE, "value-iteration", {"order": "trajectory", "sweeps": 150}),
    (LAKE, "policy-iteration", {"evaluation_sweeps": 5, "sweeps": 40}),
    (LAKE, "policy-iteration", {"exact": True}),
]
LEARNERS = [
    (CLIFF, "q-learning", {"alpha": 1, "steps": 1200}),
    (LAKE, "sarsa", {"alpha": 0.5, "steps": 1500}),
    (LAKE, "reinforce", {"steps": 1000}),
]
MANY_TIES = [
    ("frozenlake-8x8", "value-iteration", {"order": "trajectory", "sweeps": 200}),
    ("gamblers-problem", "value-iteration", {"order": "random", "sweeps": 10}),
]
PREDICTORS = [(LAKE, "td", {"lambda_": 0.9, "steps": 1500}), (LAKE, "monte-carlo", {"steps": 1500})]


def stops(run, event, cell=None):
    found = []
    while not run.ending and run.until(event, cell):
        found.append(run.position)
    return found


def changes(run, reading):
    found, before = [], reading(run.algorithm)
    while run.status == "running":
        run.step(run.spec.units[0])
        if (now := reading(run.algorithm)) != before:
            found.append(run.position)
        before = now
    assert found
    return found


@pytest.mark.parametrize(("world", "name", "options"), PLANNERS + LEARNERS + MANY_TIES)
def test_it_stops_at_every_change_of_the_policy(world, name, options):
    first, second = (gridlab.Run(world, name, **options) for _ in range(2))
    acting = np.flatnonzero(first.world.mdp.model.role == ACTING)
    assert stops(first, "policy") == changes(second, lambda algorithm: algorithm.policy(acting).tolist())


@pytest.mark.parametrize(("world", "name", "options"), PLANNERS + LEARNERS + PREDICTORS)
def test_it_stops_at_every_change_of_a_cell(world, name, options):
    first, second = (gridlab.Run(world, name, **options) for _ in range(2))
    here = np.array([first.world.mdp.state((2, 1))])

    def numbers(algorithm):
        if name == "reinforce":
            return algorithm.policy(here).tolist()
        return algorithm.values[here].tolist() if algorithm.q(here) is None else algorithm.q(here).tolist()

    assert stops(first, "cell", (2, 1)) == changes(second, numbers)


@pytest.mark.parametrize("terminal_reward", ["enter", "exit"])
@pytest.mark.parametrize("kind", ["cliff", "hole"])
def test_it_stops_at_every_fall(kind, terminal_reward):
    world = gridlab.World.from_map(["...", "SXG"], {"X": {"kind": kind}}, terminal_reward=terminal_reward)
    first, second, falls = gridlab.Run(world, "td", steps=400), gridlab.Run(world, "td"), []
    for position in range(1, 401):
        second.step("step")
        agent = second.algorithm.agent
        if (agent["left"], world.actions[agent["action"]]) in [(1, "down"), (3, "right")]:
            falls.append(position)
    assert falls and stops(first, "fall") == falls


def test_it_finishes_the_sweep_and_goes_past_a_count():
    run = gridlab.Run(LAKE, "value-iteration", sweeps=1)
    run.step("backup", 3)
    assert run.until("sweep") and (run.position, run.status) == (11, "stopped")
    assert run.until("sweep") and run.position == 22


def test_what_never_happens_leaves_the_run_at_its_end():
    run = gridlab.Run(gridlab.World.from_map(["SG#."]), "value-iteration")
    assert not run.until("cell", (0, 3)) and run.status == "converged"


def test_a_run_that_cannot_end_is_ended():
    run = gridlab.Run("small-gridworld", "policy-evaluation", policy="up")
    assert run.until("cell", (1, 0))
    assert not run.until("cell", (1, 0)) and run.status == "diverged"


@pytest.mark.parametrize(
    ("world", "name", "event", "cell", "why"),
    [
        (LAKE, "value-iteration", "fall", None, "no agent"),
        ("small-gridworld", "sarsa", "fall", None, "never falls"),
        (LAKE, "td", "policy", None, "only evaluates"),
        (LAKE, "sarsa", "cell", (1, 1), "takes no action"),
        (LAKE, "sarsa", "cell", None, "a cell is"),
        (LAKE, "sarsa", "sweep", None, "unknown event"),
    ],
)
def test_what_cannot_happen_is_refused_at_once(world, name, event, cell, why):
    run = gridlab.Run(world, name)
    with pytest.raises(gridlab.InputError, match=why):
        run.until(event, cell)
    assert run.position == 0
