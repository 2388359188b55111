"""Watching a program in the window."""

import psutil
import pytest

import gridlab
from gridlab.formats.world_file import world_text
from tests.coursework.filled_in import UNWEIGHTED, filled_in, saved
from tests.gui.driving import answer, choose, click, dialog, pick_file

ENDLESS = """
import subprocess, sys, threading
subprocess.Popen([sys.executable, "-c", "import time; time.sleep(99)"])
threading.Event().wait(99)
"""


def watch(user, path):
    choose(user.window, "Run", "Your Own Code", "Watch")
    pick_file(user.window, path)
    user.window.activateWindow()
    user.until(user.window.isActiveWindow)
    return user.window.programs.panel


def settle(user, headline):
    """Wait for a verdict on the whole program."""
    panel = user.window.programs.panel
    user.until(lambda: headline in panel.headline.text() and not user.frame.spec.tape.is_partial)
    user.wait()


def test_a_starter_is_filled_in_broken_and_mended(start, tmp_path):
    user = start()
    choose(user.window, "File", "New", "Value Iteration")
    pick_file(user.window, tmp_path / "mine.py")
    user.wait()
    panel = user.window.programs.panel
    user.until(lambda: "FILL IN" in panel.source.toPlainText())
    user.until(lambda: panel.headline.text() == "Line 15 is yours to fill in.")
    assert panel.source.line == 15
    assert user.window.algorithm.list.currentText() == "mine.py: value_iteration"

    saved(tmp_path, filled_in("value_iteration", UNWEIGHTED).replace("while True", "for _ in range(9)"))
    settle(user, "wrote 1")
    user.click(panel.go)
    user.until(lambda: not panel.go.isVisible())
    assert user.frame.values[14] == 1 and (panel.source.line, panel.source.is_wrong) == (17, True)
    user.until(lambda: user.window.inspector.arithmetic.explanation.result == pytest.approx(1 / 3))

    saved(tmp_path, filled_in("value_iteration"))
    settle(user, "right")
    assert user.frame.position == 1 and user.frame.values[14] == pytest.approx(1 / 3)


def test_saving_a_file_that_it_imports_runs_it_again(start, tmp_path):
    user, helper = start("small-gridworld"), tmp_path / "helper.py"
    helper.write_text("print('first')")
    panel = watch(user, saved(tmp_path, "import helper"))
    user.until(lambda: panel.printed.toPlainText() == "first")
    helper.write_text("print('and second')")
    user.until(lambda: panel.printed.toPlainText() == "and second")


def test_painting_returns_to_the_same_place_and_opening_runs_nothing(start, tmp_path):
    user, log = start("small-gridworld", algorithm="value-iteration"), tmp_path / "log"
    watch(user, saved(tmp_path, f"open({str(log)!r}, 'a').write('.')\n{filled_in('value_iteration')}"))
    user.wait()
    user.press("Right", "Right", "P", "2")
    click(user.window, (0, 1))
    user.wait()
    assert (user.sweeps, user.frame.values[2], log.read_text()) == (2, -2, "..")
    assert "mine" not in world_text(user.document.whole())

    user.document.open(gridlab.load("dyna-maze"))
    user.wait()
    assert user.frame.spec.tape is None and log.read_text() == ".."
    assert not user.window.programs.panel.source.isVisible()
    user.choose(user.window.algorithm.list, "mine.py: value_iteration")
    assert user.frame.spec.tape.assessment.right


def test_a_crash_shows_its_line_and_a_learner_keeps_its_place(start, tmp_path):
    user, learner = start("cliff-walking"), filled_in("q_learning").replace("=500", "=4")
    panel = watch(user, saved(tmp_path, learner))
    user.wait()
    user.press("Right", "Right")
    saved(tmp_path, "print('so far')\nno_such_thing()\n")
    user.until(lambda: panel.source.line == 2 and panel.source.is_wrong)
    assert "no_such_thing" in panel.detail.words.text() and panel.printed.toPlainText().startswith("so far")
    saved(tmp_path, learner)
    settle(user, "right")
    assert user.frame.algorithm.counts["episodes"] == 2


def test_a_wrong_q_is_shown_in_the_q_view_with_its_action(start, tmp_path):
    user = start("cliff-walking")
    learner = filled_in("q_learning", "r + Q[s_next].min()").replace("=500", "=2")
    watch(user, saved(tmp_path, learner, "q_learning.py"))
    settle(user, "wrote")
    user.press("Shift+K")
    move = user.frame.spec.tape.moves[user.frame.position - 1]
    state, words = user.frame.algorithm.correction
    assert (user.view.view, state) == ("q", move["state"])
    assert f"{user.frame.mdp.actions[move['action']]} not" in words


def test_the_function_and_what_to_judge_it_as_are_chosen(start, tmp_path):
    user = start("russell-norvig-4x3")
    watch(user, saved(tmp_path, filled_in("policy_evaluation") + filled_in("value_iteration")))
    user.wait()
    algorithm = user.window.algorithm
    user.click(algorithm.more)
    user.choose(algorithm.form.fields["function"].list, "“policy_evaluation”")
    assert user.frame.spec.tape.assessment.right and user.frame.algorithm.evaluates_only
    user.choose(algorithm.form.fields["algorithm"].list, "Value iteration")
    assert user.frame.spec.tape.assessment.right is False


@pytest.mark.parametrize("way_out", ["cancel", "close"])
def test_an_endless_program_is_stopped_and_leaves_no_process(start, tmp_path, way_out):
    user, before = start(), set(psutil.Process().children(recursive=True))
    user.window.files.open(saved(tmp_path, ENDLESS))
    assert "Run mine.py?" in dialog(user.window).heading.text() and user.playback.code is None
    answer(user.window, "Run")
    user.until(lambda: user.playback.wait and len(set(psutil.Process().children(True)) - before) == 2)
    family = set(psutil.Process().children(recursive=True)) - before
    if way_out == "cancel":
        user.click(user.window.transport.cancel)
        user.until(lambda: user.window.programs.panel.headline.text() == "It was stopped.")
    else:
        user.window.close()

    def is_gone(process):
        try:
            return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:  # it went between the two questions
            return True

    user.qtbot.waitUntil(lambda: all(map(is_gone, family)))


def test_a_lesson_puts_a_pinned_program_aside(start, tmp_path):
    user = start()
    watch(user, saved(tmp_path, filled_in("value_iteration")))
    settle(user, "right")
    user.press("End", "P")
    comparisons = user.window.workspace.comparisons
    assert len(comparisons.pins) == 1
    user.window.lessons.open("first-tour")
    user.until(lambda: not comparisons.pins)
    assert "Yours wait" in user.view.notice
