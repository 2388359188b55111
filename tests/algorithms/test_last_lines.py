"""What the inspector is told about the update that was just made."""

import numpy as np
import pytest

import gridlab


def marked(run):
    lines, current, _ = run.algorithm.pseudocode
    return lines[current].strip()


def test_the_marked_line_is_the_one_that_acted():
    run = gridlab.Run("small-gridworld", "value-iteration")
    run.step("sweep")
    assert marked(run) == "v(s) ← the largest q(s, a)"
    run.improve()
    assert marked(run) == "by hand: π(s) ← the actions with the largest q"
    run = gridlab.Run("small-gridworld", "policy-iteration")
    run.step("phase")
    assert marked(run).startswith("until")
    run.step("backup")
    assert marked(run).startswith("π(s) ←")


def test_a_synchronous_sweep_tells_what_it_wrote_over():
    run, states = gridlab.Run("small-gridworld", "policy-evaluation"), np.arange(5)
    run.step("sweep", 2)
    assert run.algorithm.earlier_values(states) is None
    run.step("backup", 2)
    assert run.algorithm.earlier_values(states) == pytest.approx(
        [np.nan, -1.75, -2, np.nan, np.nan], nan_ok=True
    )


@pytest.mark.parametrize("name", ["q-learning", "sarsa"])
def test_a_step_says_whether_it_explored(name):
    run, explored = gridlab.Run("cliff-walking", name, epsilon=0.3, alpha=0.5), 0
    for _ in range(600):
        before = run.algorithm.Q.copy()
        run.step("step")
        learner = run.algorithm
        said = learner.explain(learner.updated).choice.startswith("Explored")
        assert (
            name == "sarsa"
            or said
            or before[learner.updated, learner.agent["action"]] == before[learner.updated].max()
        )
        explored += said
    assert explored == pytest.approx(180, abs=35)


def test_sarsa_tells_of_the_action_that_it_took_and_not_of_the_next():
    run = gridlab.Run(gridlab.World.from_map(["S..G"]), "sarsa", epsilon=0.2, alpha=0.01)
    run.step("episode", 3000)  # by now only moving right is greedy
    for _ in range(200):
        run.step("step")
        learner = run.algorithm
        assert learner.agent["action"] == 2 or learner.explain(learner.updated).choice.startswith("Explored")


def test_an_error_that_is_only_rounding_is_zero():
    run = gridlab.Run("cliff-walking", "q-learning", alpha=0.1)
    run.step("episode", 20_000)
    errors = run.algorithm.env.notes["error"]
    rounded = np.flatnonzero((errors != 0) & (np.abs(errors) < 1e-13))
    assert len(rounded) and all(run.algorithm.explain(state).workings[0].value == 0 for state in rounded)


@pytest.mark.parametrize("rules", [{}, {"time_limit": 5000}, {"terminal_reward": "exit"}])
def test_the_printed_chances_tell_goals_apart(rules):
    world = gridlab.World.from_map(["GS.B"], {"B": {"kind": "goal", "reward": 10}}, **rules)
    result = gridlab.Run(world, "policy-evaluation").result()
    assert "goal 100.00% (33.33% paying 10, 66.67% paying 1)" in str(result)  # a gambler's ruin
    assert list(result.outcomes) == ["goal", "hole", "unfinished"]
