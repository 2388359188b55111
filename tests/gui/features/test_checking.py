from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtWidgets import QApplication

import gridlab
from tests.gui.driving import answer, choose, dialog, pick_file, press

# The small gridworld's first sweep, updated in place, and the end of Figure 4.1.
IN_PLACE = "0 -1 -1.25 -1.31\n-1 -1.5 -1.69 -1.75\n-1.25 -1.69 -1.84 -1.9\n-1.31 -1.75 -1.9 0"
FINAL = [[0, -14, -20, -22], [-14, -18, -20, -20], [-20, -20, -18, -14], [-22, -20, -14, 0]]


@pytest.fixture
def window(launch):
    return launch(gridlab.load("small-gridworld"))


@pytest.fixture
def says(qtbot, window):
    press(window, "Ctrl+K")
    check = dialog(window)
    return lambda words: qtbot.waitUntil(lambda: words in check.summary.text(), timeout=60_000)


def paste(window, text):
    QApplication.clipboard().setText(text)
    dialog(window).box.paste()


def test_a_slip_is_named_and_its_cells_are_marked_until_the_dialog_closes(window, says):
    view, check = window.workspace.view, dialog(window)
    window.workspace.playback.step()
    paste(window, IN_PLACE)
    says("wrong in 12 of 16 cells")
    assert not check.isModal() and "in place" in check.diagnosis.text()
    assert view.marked == set(range(16)) - {0, 1, 4, 15} and view.selected == (0, 2)
    assert "you have −1.25" in check.difference.text() and check.arithmetic.explanation.result == -1
    answer(window, "Close")
    assert not view.marked
    press(window, "Ctrl+K")
    assert dialog(window).box.toPlainText() == IN_PLACE


def test_a_run_that_has_not_begun_is_finished_and_the_verdict_follows_the_run(window, says):
    paste(window, str(FINAL))
    says("are right")
    assert window.workspace.playback.frame.ending and not window.workspace.view.marked
    window.workspace.playback.seek(14)
    says("after 1 sweep")
    assert len(window.workspace.view.marked) == 14
    window.workspace.document.open(gridlab.load("frozenlake-4x4"))
    assert not window.workspace.view.marked and not dialog(window).summary.text()


def test_the_options_start_as_the_world_has_them_and_an_edit_checks_again(window, says):
    document, check = window.workspace.document, dialog(window)
    document.open(replace(gridlab.load("small-gridworld"), check_options={"tolerance": 0.5}))
    paste(window, str(FINAL).replace("-18", "-18.4"))
    says("right, to within 0.5")
    assert "largest error is 0.4," in check.measures.text()
    for typed, verdict in (("0.1", "wrong in 2 of"), ("lots", "can't be checked"), ("", "wrong in")):
        check.form.fields["tolerance"].box.setText(typed)
        answer(window, "Check")
        says(verdict)


def test_a_learner_is_not_run_first(window, says):
    window.workspace.document.open(replace(gridlab.load("small-gridworld"), run={"algorithm": "td"}))
    paste(window, str(FINAL).replace("-18", "-18.4"))
    says("are right")
    assert "5% of the true values' range" in dialog(window).diagnosis.text()
    assert window.workspace.playback.frame.position == 0


def test_a_file(window, says, tmp_path):
    np.save(tmp_path / "mine.npy", FINAL)
    answer(window, "Open File…")
    pick_file(window, tmp_path / "mine.npy")
    says("are right")


def test_long_text_is_checked_without_being_shown(window, says):
    paste(window, str(FINAL) + " " * 60_000)
    says("are right")
    assert not dialog(window).box.toPlainText()


def test_an_unreadable_answer_says_why(window, says):
    paste(window, "1 2 3")
    says("can't be read")
    assert "16" in dialog(window).diagnosis.text()


def test_copy_as_gymnasium_code(launch):
    window = launch(gridlab.load("frozenlake-4x4"))
    choose(window, "Edit", "Copy as Gymnasium")
    names = {}
    exec(QApplication.clipboard().text(), names)
    assert b"".join(names["env"].unwrapped.desc.flat) == b"SFFFFHFHFFFHHFFG"
    window = launch(gridlab.load("portals-5x5"))
    choose(window, "Edit", "Copy as Gymnasium")
    assert "portal" in dialog(window).words.text()
