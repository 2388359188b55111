"""Programs are judged by what they write: right ones in any style pass, and wrong ones are located."""

import numpy as np
import pytest

import gridlab
from gridlab.coursework.code_answers import check_code, judge
from gridlab.programs.program import Program
from gridlab.programs.running import record
from tests.coursework.checking.homework import RIGHT, Homework, mutants

LAKE = gridlab.load("frozenlake-4x4", gamma=0.9, step_reward=-0.04, time_limit=12)


@pytest.mark.parametrize("style", RIGHT)
def test_a_right_program_is_right(style):
    verdict = check_code(LAKE, RIGHT[style].program(), RIGHT[style].algorithm)
    assert verdict.right, verdict
    assert "could not follow" not in verdict.diagnosis


@pytest.mark.parametrize(
    ("style", "old", "new", "slip", "line"),
    [
        ("in place", "p * (r + gamma * V[t])\n", "r + p * gamma * V[t]\n", "reward-unweighted", "V[s] = max"),
        ("in place", "q[a] +=", "q[a] =", "last-outcome-only", "V[s] = max"),
        ("in place", "gamma * V[t])\n", "0.93 * V[t])\n", "other-gamma", "V[s] = max"),
        ("in place", "V[s] = max(q)", "V[s] = q.mean(); delta *= V[0] > -0.1", "not-optimised", "V[s] = max"),
        ("in place", "delta < theta", "delta < 0.05", "too-few-sweeps", None),
        ("in place", "np.argmax", "np.argmin", "not-greedy", "policy = ["),
        ("dictionaries in an object", "0.9)", "0.8)", "other-gamma", "self.values = {s: max"),
        ("Q-values, backwards, coarse", "(r + gamma * ", "gamma * (r + ", "reward-discounted", "Q[s, a] ="),
        ("running sums", "gamma * V", "V", "no-discount", "new_V[s] +="),
        ("evaluate and improve", "np.argmax", "np.argmin", "not-greedy", "policy[s] = np"),
        ("Q-learning", "not terminated", "not done", "time-limit-as-terminal", "Q[s, a] +="),
        ("Q-learning", "Q[t].max()", "Q[t, b]", "sarsa-for-q-learning", "Q[s, a] +="),
        ("Q-learning", "gamma * Q", "0.7 * Q", "other-gamma", "Q[s, a] +="),
        ("Q-learning", "+= alpha *", "+=", "other-alpha", "Q[s, a] +="),
        ("Q-learning", "Q[s, a] += alpha", "Q[t, a] += alpha", "next-state-updated", "Q[s, a] +="),
        ("Q-learning", "s, a = t, b", "a = b", "state-not-advanced", "Q[s, a] +="),
        ("optimistic, by counts", "0 if terminated else ", "", "terminal-value", "Q[s, a] +="),
        ("SARSA, α by episode", "Q[t][b]", "max(Q[t])", "q-learning-for-sarsa", "Q[s][a] ="),
        ("TD with a policy to call", " - V[s])", ")", None, "V[s] +="),
    ],
)  # fmt: skip
def test_a_slip_is_named_at_its_line(style, old, new, slip, line):
    homework = RIGHT[style]
    verdict = check_code(LAKE, homework.program(old, new), homework.algorithm)
    found = verdict.right, verdict.slip and verdict.slip.name, verdict.line
    assert found == (False, slip, line and homework.line(line)), verdict


def test_the_first_wrong_write_comes_with_its_arithmetic():
    lake = gridlab.load("frozenlake-4x4")
    recording = record(lake, RIGHT["in place"].program("p * (r + gamma * V[t])\n", "r + p * gamma * V[t]\n"))
    verdict = judge(recording, "value-iteration")
    # Beside the goal, one outcome in three pays 1.
    assert (verdict.cell, recording.writes["value"][verdict.write]) == ((3, 2), 1)
    assert verdict.should == verdict.arithmetic.result == pytest.approx(1 / 3)


RUNNING_MAXIMUM = """
import numpy as np
def value_iteration(env, gamma):
    V = np.zeros(env.nS)
    for _ in range(300):
        new = np.full(env.nS, -np.inf)
        for s in range(env.nS):
            for a in range(env.nA):
                new[s] = max(new[s], sum(p * (r + gamma * V[t]) for p, t, r, _ in env.P[s][a]))
        V = new
    return V
"""


def test_a_table_that_begins_at_minus_infinity_explains_no_write():
    lake, homework = gridlab.load("frozenlake-4x4", gamma=0.9), Homework("", None, RUNNING_MAXIMUM)
    assert check_code(lake, homework.program(), "value-iteration").right
    verdict = check_code(lake, homework.program("gamma * V", "0.8 * V"), "value-iteration")
    # In the second sweep, one outcome in three leads to the cell that is worth ⅓.
    assert (verdict.slip.name, verdict.cell) == ("other-gamma", (2, 2))
    assert verdict.should == pytest.approx(0.9 / 9)


def test_a_late_slip_is_traced_in_a_second_run():
    homework = RIGHT["Q-learning"]
    program = homework.program("(not terminated)", "(not terminated and episode < 480)")
    verdict = check_code(LAKE, program, "q-learning", episodes=500)
    assert (verdict.right, verdict.line) == (False, homework.line("Q[s, a] +="))
    assert verdict.step > 2000


def test_a_learner_that_never_updates_is_not_right():
    verdict = check_code(LAKE, RIGHT["Q-learning"].program("Q[s, a] +=", "Q[s, a] +"), "q-learning")
    assert verdict.right is False and "never updated Q" in verdict.diagnosis
    unlucky = check_code(
        gridlab.load("frozenlake-8x8"), RIGHT["Q-learning"].program(), "q-learning", epsilon=0
    )
    assert unlucky.right is None and "paid a reward" in unlucky.diagnosis


def test_a_replaying_learner_is_judged_by_its_result():
    replay = """N[s, a] += 1; seen.append((s, a, r, t))
            for x, y, z, w in seen[-9:]: Q[x, y] += alpha * (z + gamma * Q[w].max() - Q[x, y])"""
    homework = RIGHT["Q-learning"]
    homework = homework._replace(source=homework.source.replace("def learn", "seen = []\ndef learn"))
    world = gridlab.load("small-gridworld", time_limit=30)
    verdict = check_code(world, homework.program("N[s, a] += 1", replay), "q-learning", episodes=300)
    assert verdict.right and "judged the result alone" in verdict.diagnosis
    short = check_code(world, homework.program("N[s, a] += 1", replay), "q-learning", episodes=2)
    assert short.right is None and "can't tell" in short.summary


def test_a_slip_that_begins_late_in_another_entry_is_not_passed_over():
    program = RIGHT["Q-learning"].program("N[s, a] += 1", "Q[0, 0] += episode == 59 and not done")
    assert not check_code(LAKE, program, "q-learning").right


@pytest.mark.parametrize(
    ("style", "old", "new"),
    [
        (
            "Q-learning",
            "import numpy as np",
            "import numpy as np, not_installed\nfrom tqdm.notebook import tqdm",
        ),
        ("Q-learning", "    for episode in range(", "    import tqdm\n    for episode in tqdm.trange("),
        (
            "Q-learning",
            "s, a = t, b",
            "s, a = t, b; import gym; trial = gym.make(''); trial.reset(); trial.step(0)",
        ),
        ("in place", "return V", "return V.round(1)"),
    ],
)
def test_a_harmless_addition_leaves_it_right(style, old, new):
    verdict = check_code(LAKE, RIGHT[style].program(old, new), RIGHT[style].algorithm)
    assert verdict.right, verdict


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("import numpy as np", "import not_installed as np", "not_installed"),
        ("import numpy as np", "open('map.txt')", "map.txt"),
        ("env, gamma", "env, mystery, gamma", "mystery"),
    ],
)
def test_what_gridlab_cannot_give_is_not_held_against_it(old, new, cause):
    verdict = check_code(LAKE, RIGHT["Q-learning"].program(old, new), "q-learning", timeout=0.5)
    assert verdict.right is None and cause in verdict.diagnosis


@pytest.mark.parametrize("done", ["terminated or truncated", "terminated"])
def test_a_learner_finishes_in_a_world_with_no_end(done):
    program = RIGHT["Q-learning"].program("terminated or truncated", done)
    assert check_code(gridlab.load("forest"), program, "q-learning", timeout=20).right


def test_a_file_of_functions_is_called_by_the_algorithms_name():
    homework = RIGHT["in place"]
    source = homework.source.replace("def solve", "def value_iteration") + "def policy_iteration(env): pass"
    assert check_code(
        LAKE, homework._replace(function=None, source=source).program(), "value-iteration"
    ).right


@pytest.mark.parametrize(("style", "line"), [("running sums", "new_V[s] +="), ("Q-learning", "Q[s, a] +=")])
def test_each_mutant_of_an_update_is_caught(style, line):
    homework = RIGHT[style]
    programs = [program for _, program in mutants(homework, [homework.line(line)])]
    assert len(programs) > 7
    assert [
        each.source for each in programs if check_code(LAKE, each, homework.algorithm).right is not False
    ] == []


@pytest.mark.parametrize("world", ["russell-norvig-4x3", "recycling-robot"])
def test_other_kinds_of_world(world):
    homework = RIGHT["in place"]
    assert check_code(gridlab.load(world, gamma=0.9), homework.program(), "value-iteration").right
    verdict = check_code(gridlab.load(world, gamma=0.9), homework.program("gamma * V[t])\n", "0.8 * V[t])\n"))
    assert (verdict.slip.name, verdict.line) == ("other-gamma", homework.line("V[s] = max"))


def test_a_function_of_this_process_is_checked():
    sweeps = 200

    def solve(P, nS, gamma):
        V = np.zeros(nS)
        for _ in range(sweeps):
            for s in P:
                V[s] = max(sum(p * (r + gamma * V[t]) for p, t, r, _ in ways) for ways in P[s].values())
        return V

    assert gridlab.check(LAKE, solve, algorithm="value-iteration").right
    sweeps = 2
    verdict = gridlab.check(LAKE, solve, algorithm="value-iteration")
    assert verdict.slip and verdict.slip.name == "too-few-sweeps", verdict


NEW_TABLE_EACH_SWEEP = """
def solve(P, nS, nA, gamma):
    V = {s: 0 for s in range(nS)}
    for _ in range(12):
        SWEEP
    return V
"""
BY_ENTRY = "new = {}\n        for s in range(nS): new[s] = BEST\n        V = new"
RENAMED = "old = V\n        V = [0] * nS\n        for s in range(nS): V[s] = BEST"
AT_ONCE = "V = {s: BEST - 0.5 for s in range(nS)}"


@pytest.mark.parametrize("world", ["frozenlake-4x4", "russell-norvig-4x3"])
@pytest.mark.parametrize(
    ("sweep", "term", "slip"),
    [
        (BY_ENTRY, "p * (r + gamma * V[t])", "too-few-sweeps"),
        (BY_ENTRY, "r + p * gamma * V[t]", "reward-unweighted"),
        (BY_ENTRY, "p * (r + 0.5 * V[t])", "other-gamma"),
        (RENAMED, "p * (r + gamma * old[t])", "too-few-sweeps"),
        (RENAMED, "p * (r + 0.5 * old[t])", "other-gamma"),
        (AT_ONCE, "p * (r + gamma * V[t])", None),
    ],
)
def test_a_new_table_for_each_sweep_is_followed(world, sweep, term, slip, tmp_path):
    best = f"max(sum({term} for p, t, r, _ in P[s][a]) for a in range(nA))"
    source = NEW_TABLE_EACH_SWEEP.replace("SWEEP", sweep).replace("BEST", best)
    verdict = check_code(gridlab.load(world), Program(tmp_path / "a.py", "solve", source), "value-iteration")
    assert verdict.right is False and (verdict.slip and verdict.slip.name) == slip
    if slip == "other-gamma" and world == "frozenlake-4x4":
        assert verdict.should == pytest.approx(0.99 / 9)  # (2, 2), in the second sweep
