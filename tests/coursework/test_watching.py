"""A user's program in a Run."""

import json

import numpy as np
import pytest

import gridlab
from gridlab.cli.main import main
from gridlab.coursework.guessing import with_function
from gridlab.coursework.watching import watched
from gridlab.programs.program import Program
from tests.coursework.filled_in import ANSWERS, UNWEIGHTED, filled_in, saved


def watch(folder, text, world="frozenlake-4x4", algorithm=None, **options):
    return gridlab.Run(world, algorithm, code=saved(folder, text), measured=True, **options)


@pytest.mark.parametrize("name", ANSWERS)
def test_a_starter_is_right_once_it_is_filled_in_and_rewinds(name, tmp_path):
    run = watch(tmp_path, filled_in(name), "russell-norvig-4x3", episodes=40)
    tape = run.spec.tape
    assert (tape.judged_as, tape.assessment.right) == (name.replace("_", "-"), True), tape.assessment
    run.step(count=2)
    early = run.q
    run.finish()
    assert run.status == "finished"
    if name.endswith("iteration"):
        assert run.values[0, :3] == pytest.approx([0.812, 0.868, 0.918], abs=5e-4)  # Russell & Norvig
    for state in range(run.world.mdp.states):
        assert str(run.algorithm.explain(state))
    run.reset()
    run.step(count=2)
    assert np.array_equal(run.q, early, equal_nan=True)


def test_its_sweeps_are_those_of_value_iteration_in_place(tmp_path):
    mine = watch(tmp_path, filled_in("value_iteration"))
    ours = gridlab.Run("frozenlake-4x4", "value-iteration", order="in-place", measured=True)
    for _ in range(8):
        mine.step(), ours.step()
        assert mine.values == pytest.approx(ours.values)
    for column in ("delta", "error", "backups"):
        assert mine.history[column][1:] == pytest.approx(ours.history[column][1:])
    assert mine.algorithm.explain(14).result == pytest.approx(ours.values[3, 2])


def test_the_first_wrong_update_has_its_line_its_cell_and_its_number(tmp_path):
    run = watch(tmp_path, filled_in("value_iteration", UNWEIGHTED), "frozenlake-8x8", timeout=5)
    assessment = run.spec.tape.assessment
    assert run.spec.tape.source[assessment.line - 1].strip() == "V[s] = q.max()"
    run.seek(assessment.position)
    assert (run.values[6, 7], run.algorithm.correction) == (1, (55, "not 0.333"))
    assert run.algorithm.explain(55).result == pytest.approx(1 / 3)
    assert "cell (6, 7)" in assessment.headline


def test_a_learner_runs_until_it_falls_and_its_update_is_worked_out(tmp_path):
    run = watch(tmp_path, filled_in("q_learning"), "cliff-walking", episodes=3)
    moves = run.spec.tape.moves
    assert run.until("fall") and run.position == np.argmax(moves["reward"] == -100) + 1
    explanation = run.algorithm.explain(run.algorithm.updated)
    assert "α = 0.5" in explanation.last_line.remark and explanation.result <= -50
    assert run.until("episode") and run.until("cell", (3, 0)) and run.until("policy")
    run.finish()
    assert run.history["returns"][-1] == moves["reward"].sum()  # γ = 1


def test_a_function_with_two_arrays_and_a_running_sum_gives_figure_4_1():
    def evaluate(env, policy):
        V = np.zeros(env.nS)
        for _ in range(3):
            old = V.copy()
            for s in range(env.nS):
                V[s] = 0
                for a in range(env.nA):
                    V[s] += policy[s][a] * sum(p * (r + old[t]) for p, t, r, _ in env.P[s][a])
        return V

    run = gridlab.Run("small-gridworld", code=evaluate, table="V")
    run.step("sweep", 2)
    assert run.values[0] == pytest.approx([0, -1.75, -2, -2]) and run.position == 28
    assert run.algorithm.explain(1).result == -1.75


@pytest.mark.parametrize("number", ["float('nan')", "float('inf')", "-1e308", "(-1) ** s * float('inf')"])
def test_wild_numbers_can_be_shown(number, tmp_path):
    run = watch(tmp_path, f"V = [0.0] * 16\nfor s in range(16):\n    V[s] = {number}\n")
    run.finish()
    assert not run.spec.tape.assessment.right
    assert run.frame() and str(run) and str(run.algorithm.explain(4))


@pytest.mark.parametrize(
    ("source", "function"),
    [
        ("def best(): pass\ndef solve(): best()\ndef show(): solve()", "show"),
        ("def value_iteration(): pass\ndef plot(): pass", "value_iteration"),
        ("def policy_iteration(): policy_eval()\ndef policy_eval(): pass", "policy_iteration"),
        ("def f(): pass\nif __name__ == '__main__': f()", None),
        ("def f(): pass\nfor s in range(3): pass", None),
        ("def f(:", None),
    ],
)
def test_the_function_to_call_is_guessed(source, function, tmp_path):
    assert with_function(Program(tmp_path / "a.py", None, source), None).function == function


def test_sarsa_is_known_by_what_it_does_and_monte_carlo_is_not_judged(tmp_path):
    sarsa = """
import gymnasium as gym, numpy as np
env, Q = gym.make("CliffWalking-v1"), np.zeros((48, 4))
(s, _), a = env.reset(), 3
for _ in range(600):
    t, r, ended, _, _ = env.step(a)
    b = np.random.randint(4)
    Q[s, a] += 0.5 * (r + Q[t, b] - Q[s, a])
    s, a = (env.reset()[0] if ended else t), b
"""
    tape = watch(tmp_path, sarsa, "cliff-walking").spec.tape
    assert (tape.judged_as, tape.assessment.right) == ("sarsa", True)
    run = gridlab.Run("cliff-walking", code=saved(tmp_path, sarsa, "monte_carlo.py"))
    assert run.spec.tape.assessment.right is None


def test_the_commands_run_and_export_it(tmp_path, capsys, qapp):
    code = str(saved(tmp_path, f"print('hello')\n{filled_in('value_iteration')}"))
    assert main(["run", "frozenlake-4x4", "--code", f"{code}:value_iteration", "--json"]) == 0
    output = capsys.readouterr()
    assert json.loads(output.out)["values"][0][0] == pytest.approx(0.542026, abs=1e-6)
    assert output.err == "hello\n"
    strip = tmp_path / "strip.svg"
    assert main(["export", "frozenlake-4x4", "--code", code, "--strip", "1,end", "-o", str(strip)]) == 0
    assert "0.333" in strip.read_text("utf-8")


def test_a_crash_and_a_stray_option_are_bad_input(tmp_path, capsys):
    code = str(saved(tmp_path, "V = [0.0] * 16\nV[16] = 1\n"))
    assert main(["run", "frozenlake-4x4", "--code", code]) == 2
    assert "IndexError" in capsys.readouterr().err
    assert main(["run", "frozenlake-4x4", "--timeout", "3"]) == 2
    assert "--code" in capsys.readouterr().err


def test_a_world_file_can_not_name_a_program(tmp_path, capsys):
    code = saved(tmp_path, f"open({str(tmp_path / 'ran')!r}, 'w')")
    world = tmp_path / "a.gridlab"
    world.write_text(f"format = 1\nmap = 'S.G'\n[run]\ncode = '{code}'\n", "utf-8")
    assert main(["run", str(world)]) == 2
    assert "unknown option 'code'" in capsys.readouterr().err and not (tmp_path / "ran").exists()


TWO_ARRAYS = """
import numpy as np
def value_iteration(P, nS, nA, gamma):
    V, new = np.zeros(nS), np.zeros(nS)
    for _ in range(SWEEPS):
        CLEAR
        for s in range(nS):
            new[s] = max(sum(p * (r + gamma * V[t]) for p, t, r, _ in P[s][a]) for a in range(nA))
        KEEP
    return V
"""


@pytest.mark.parametrize(
    ("clear", "keep"),
    [
        ("new = np.zeros(nS)", "V = new"),
        ("new = [0] * nS", "V = new"),
        ("new = {}", "V = new"),
        ("new = np.empty(nS)", "V = new.copy()"),
        ("new.fill(0)", "V[:] = new"),
        ("new = V.copy()", "V = new"),
    ],
)
@pytest.mark.parametrize("world", ["frozenlake-4x4", "russell-norvig-4x3"])
def test_clearing_the_new_array_is_no_sweep(clear, keep, world, tmp_path):
    source = TWO_ARRAYS.replace("CLEAR", clear).replace("KEEP", keep).replace("SWEEPS", "12")
    mine, ours = watch(tmp_path, source, world), gridlab.Run(world, "value-iteration")
    for _ in range(12):
        mine.step(), ours.step()
        assert mine.values == pytest.approx(ours.values, nan_ok=True)
        state = mine.algorithm.updated
        assert mine.algorithm.explain(state).result == pytest.approx(ours.algorithm.values[state])
    assert mine.status == "finished" and mine.spec.tape.reference[0] == "value iteration"


def test_a_wrong_write_to_the_new_array_shows_in_its_cell(tmp_path):
    source = """
import numpy as np
def value_iteration(P, nS, nA, gamma):
    V = np.zeros(nS)
    for _ in range(20):
        new = np.zeros(nS)
        for s in range(nS):
            new[s] = max(sum(r + p * gamma * V[t] for p, t, r, _ in P[s][a]) for a in range(nA))
        V = new
    return V
"""
    run = watch(tmp_path, source)
    run.seek(run.spec.tape.assessment.position)
    assert run.algorithm.values[14] == 1  # the goal's reward, without its chance of 1/3


def test_a_preview_that_ends_within_a_sweep_keeps_the_last_ones_values(tmp_path):
    source = TWO_ARRAYS.replace("CLEAR", "new = np.zeros(nS)").replace("KEEP", "V = new")
    tape = watched(
        gridlab.load("frozenlake-8x8"), saved(tmp_path, source.replace("SWEEPS", "999")), preview=True
    ).tape
    assert tape.is_partial and (tape.table.numbers > 0).all()


def test_an_evaluation_that_starts_afresh_shows_its_zeros(tmp_path):
    source = (
        filled_in("value_iteration")
        + "\n\nimport gymnasium\nfor _ in range(2):\n    value_iteration(gymnasium.make(''), 0.99)\n"
    )
    tape = watch(tmp_path, source, table="V").spec.tape
    assert (tape.table.numbers == 0).sum() == 11  # the lake's cells of ice
    assert tape.reference[0] == "value iteration, in place"


NOTING_ACTIONS = """
import numpy as np
def value_iteration(P, nS, nA, gamma):
    V, policy = np.zeros(nS), np.zeros(nS, int)
    for _ in range(12):
        new = NEW
        for s in range(nS):
            q = [sum(p * (r + gamma * V[t]) for p, t, r, _ in P[s][a]) for a in range(nA)]
            new[s] = max(q)
            policy[s] = np.argmax(q)
        V = new
    return V, policy
"""


@pytest.mark.parametrize("ahead", ["gamma * V[t]", "V[t]"])
def test_a_preview_that_ends_within_a_sweep_is_judged_by_its_updates(ahead, tmp_path):
    source = NOTING_ACTIONS.replace("NEW", "np.zeros(nS)").replace("12", "999").replace("gamma * V[t]", ahead)
    tape = watched(gridlab.load("frozenlake-8x8"), saved(tmp_path, source), preview=True).tape
    assert tape.is_partial and tape.assessment.line == (None if "gamma" in ahead else 9)


@pytest.mark.parametrize(("new", "order"), [("np.zeros(nS)", "synchronous"), ("V", "in-place")])
def test_actions_that_value_iteration_notes_are_no_sweep(new, order, tmp_path):
    mine = watch(tmp_path, NOTING_ACTIONS.replace("NEW", new), "frozenlake-4x4")
    ours = gridlab.Run("frozenlake-4x4", "value-iteration", order=order)
    for _ in range(12):
        mine.step(), ours.step()
        assert mine.values == pytest.approx(ours.values)
    assert mine.reason == "Finished after 12 sweeps."
