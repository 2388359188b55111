"""Following, exploring, making, saving and presenting lessons, with the mouse and the keys."""

import random
import re
import threading

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from gridlab import World, load
from gridlab.coursework.lessons import LESSONS, check_steps, load_lesson, moment_of
from gridlab.coursework.moments import play
from gridlab.coursework.step_worlds import same_world
from gridlab.gui.features.lessons import prose_view
from gridlab.gui.model import settings
from gridlab.render.tex import typeset_tex
from tests.gui.driving import LEFT, answer, choose, click, dialog, pick_file, press, world_of

TYPED = '''# Mine
map = """
S..
..G
"""

[[steps]]  # the opening
text = "One"
at = "sweep 2"

[[steps]]
text = "Two"
rules = { gamma = 0.5 }
cell = [0, 1]
'''


@pytest.fixture
def arrived(qtbot):
    def arrived(window):
        playback = window.workspace.playback
        qtbot.waitUntil(
            lambda: playback.idle and not playback.has_jobs and window.lessons.bar.text.is_ready,
            timeout=120_000,
        )
        return playback.frame

    return arrived


@pytest.fixture
def path(tmp_path):
    (tmp_path / "mine.gridlab").write_text(TYPED)
    return tmp_path / "mine.gridlab"


@pytest.fixture
def lesson(launch, path, arrived):
    window = launch(load(path), path)
    arrived(window)
    return window


def paint_hole(window, cell=(1, 0)):
    press(window, "5")
    click(window, cell)


def text_of(window):
    return window.lessons.bar.text.text()


def texts(window):
    return [step.get("text") for step in window.lessons.model.steps]


def add_step(window, arrived, text):
    press(window, "Ctrl+L")
    arrived(window)
    dialog(window).text.setPlainText(text)
    answer(window, "Add")
    return arrived(window)


@pytest.mark.parametrize("name", LESSONS)
def test_every_step_of_a_bundled_lesson_shows_its_moment(window, arrived, name):
    window.resize(1280, 720)
    choose(window, "Lessons", "Open a Lesson", f"{LESSONS.index(name) + 1}.")
    lesson, workspace, bar = load_lesson(name), window.workspace, window.lessons.bar
    for index, step in enumerate(lesson.steps):
        frame, moment = arrived(window), moment_of(lesson, index)
        expected = play(moment.world, moment.route)
        assert (frame.position, workspace.playback.problem) == (expected.position, "")
        np.testing.assert_array_equal(frame.values, expected.frame().values)
        assert text_of(window).split() == step["text"].split()
        assert (workspace.view.selected, workspace.view.view) == (moment.cell, moment.view)
        assert len(window.workspace.comparisons.pins) == len(moment.pins)
        assert bool(workspace.view.beside) == any(pin.beside for pin in moment.pins)
        assert window.canvas_panel.isVisible() == (moment.plot != "gradients")
        assert moment.plot in (None, "gradients", *(pane.key for pane in window.plots.panes))
        assert window.size().toTuple() == (1280, 720) and bar.text.height() <= bar.text.parent().height()
        press(window, "PgDown")
    assert not workspace.document.modified and not dialog(window)
    assert window.windowTitle().startswith(lesson.title)


def test_a_world_without_steps_has_no_bar(window):
    press(window, "PgDown", "PgUp", "Backspace")
    assert not window.lessons.bar.isVisible() and world_of(window).title == "FrozenLake 4×4"


def test_one_can_explore_and_come_back_and_nothing_is_lost(lesson, arrived):
    press(lesson, "Right", "Right")
    paint_hole(lesson)
    explored = arrived(lesson)
    press(lesson, "PgDown")
    assert (world_of(lesson).rows, world_of(lesson).rules.gamma) == (["S..", "..G"], 0.5)
    press(lesson, "PgUp")
    assert world_of(lesson).rows == ["S..", "..G"] and arrived(lesson).place == ("sweep", 2)
    QTest.mouseClick(lesson.lessons.bar.link, LEFT)
    assert world_of(lesson).rows == ["S..", "H.G"] and arrived(lesson).place == explored.place == ("sweep", 4)
    press(lesson, "Backspace")
    assert world_of(lesson).rows == ["S..", "..G"] and not lesson.workspace.document.modified


def test_undo_goes_back_to_the_step_that_was_painted_on(lesson):
    paint_hole(lesson)
    press(lesson, "PgDown", "Ctrl+Z")
    assert (text_of(lesson), world_of(lesson).rows) == ("One", ["S..", "..G"])
    assert not lesson.workspace.document.modified
    press(lesson, "PgDown", "Ctrl+Y")
    assert (text_of(lesson), world_of(lesson).rows) == ("One", ["S..", "H.G"])


def test_saving_from_any_step_leaves_the_file_as_typed(lesson, path):
    press(lesson, "PgDown", "Ctrl+S")
    assert path.read_text() == TYPED and not dialog(lesson)


@pytest.mark.parametrize(
    ("choice", "last_rows"),
    [
        ("Add as a New Step", ["..G", "H.G", "..G"]),
        ("Update Step 1", ["H.G", "..G"]),
        ("Leave Out", ["..G"] * 2),
    ],
)
def test_saving_asks_about_changes_made_on_a_step(lesson, path, choice, last_rows):
    paint_hole(lesson)
    press(lesson, "PgDown", "Ctrl+S")
    answer(lesson, "Cancel")
    assert path.read_text() == TYPED
    press(lesson, "Ctrl+S")
    answer(lesson, choice)
    saved = load(path)
    assert [moment_of(saved, index).world.rows[-1] for index in range(len(saved.steps))] == last_rows
    assert saved.rows == ["S..", "..G"] and not lesson.workspace.document.modified
    press(lesson, "Ctrl+S")
    assert not dialog(lesson)


def test_the_files_own_world_is_saved_and_its_steps_stay(lesson, path):
    choose(lesson, "Lessons", "Go to", "The File's Own World")
    paint_hole(lesson)
    press(lesson, "PgDown", "Ctrl+S")
    saved = load(path)
    assert saved.rows == ["S..", "H.G"] and "# the opening" in path.read_text()
    assert [moment_of(saved, index).world.rows for index in (0, 1)] == [["S..", "..G"]] * 2


def test_a_trial_that_cannot_be_written_says_so_at_once(lesson, qtbot):
    settings.folder().mkdir(parents=True, exist_ok=True)
    (settings.folder() / "tried").write_text("a file, where the folder would go")
    paint_hole(lesson)
    qtbot.waitUntil(lambda: lesson.workspace.view.notice.startswith("Save to keep these changes"))
    assert world_of(lesson).rows == ["S..", "H.G"]
    lesson.close()
    assert lesson.isVisible() and dialog(lesson).heading.text().startswith("Save the changes")
    answer(lesson, "Don't Save")
    assert not lesson.isVisible()


def test_a_step_that_stops_a_learner_is_not_covered_by_a_notice(launch, path, arrived):
    path.write_text(
        'map = "S.G"\n[[steps]]\n[[steps]]\nworld = "short-corridor"\nat = "end"\n'
        'run = { algorithm = "reinforce", episodes = 5 }'
    )
    window = launch(load(path), path)
    arrived(window)
    press(window, "PgDown")
    assert len(arrived(window).ending.reason) > 85 and window.workspace.view.notice == ""


def test_leaving_a_presentation_while_it_looks_ahead_drops_the_question(lesson, arrived, qtbot):
    press(lesson, "PgDown", "F5")
    arrived(lesson)
    lesson.presentation.inspector.prediction._look_ahead()
    lesson.presentation.leave()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    qtbot.waitUntil(lambda: not lesson.workspace.playback.has_jobs)
    assert lesson.workspace.view.selected == (0, 1)


def test_trying_things_asks_nothing_and_they_are_there_next_time(lesson, launch, path, arrived):
    paint_hole(lesson)
    press(lesson, "PgDown")
    assert "“Show your changes” on step 1" in lesson.workspace.view.notice
    lesson.workspace.document.edit(world_of(lesson).with_rules(gamma=0.25), "Change γ")
    lesson.lessons.model.store.writing.join()
    assert lesson.close() and path.read_text() == TYPED

    again = launch(load(path), path)
    assert world_of(again).rows == ["S..", "..G"] and again.lessons.bar.link.text() == "Show your changes"
    QTest.mouseClick(again.lessons.bar.link, LEFT)
    assert world_of(again).rows == ["S..", "H.G"] and arrived(again).place == ("sweep", 2)
    choose(again, "Lessons", "Discard Your Changes")
    assert world_of(again).rows == ["S..", "..G"]
    choose(again, "Lessons", "Go to", "Your Changes to Step 2")
    assert world_of(again).rules.gamma == 0.25
    press(again, "Ctrl+S")
    assert not dialog(again) and path.read_text() == TYPED
    again.files.open(path)
    assert [again.lessons.model.index_of(each) for each in again.lessons.model.trials()] == [1]


def test_a_change_to_the_file_is_unsaved_work_among_trials_too(lesson):
    paint_hole(lesson)
    choose(lesson, "Lessons", "Go to", "The File's Own World")
    paint_hole(lesson)
    assert lesson.isWindowModified()
    press(lesson, "PgDown")
    paint_hole(lesson, (0, 1))
    press(lesson, "Ctrl+Q")
    assert "Save the changes" in dialog(lesson).heading.text()
    answer(lesson, "Cancel")
    press(lesson, "Ctrl+Z", "Ctrl+Z")
    assert not lesson.isWindowModified()


def test_the_first_hint_offers_the_tour(window, launch):
    link = window.canvas_panel.banner.link
    assert link.isVisible() and link.text() == "Take the tour"
    QTest.mouseClick(link, LEFT)
    assert window.windowTitle().startswith("A first tour") and not link.isVisible()
    assert not launch().canvas_panel.banner.link.isVisible()


def test_the_last_step_offers_the_next_lesson_without_a_question(window, arrived):
    window.lessons.open("first-tour")
    bar = window.lessons.bar
    assert not bar.onward.isVisible()
    press(window, *["PgDown"] * 10)
    paint_hole(window)
    QTest.mouseClick(bar.onward, LEFT)
    assert not dialog(window) and window.windowTitle().startswith("From three circles")
    assert "when you open that lesson again" in window.workspace.view.notice
    window.lessons.open("first-tour")
    press(window, *["PgDown"] * 10)
    QTest.mouseClick(bar.link, LEFT)
    assert world_of(window).rows[1] == "H##.."
    window.lessons.open(LESSONS[-1])
    press(window, *["PgDown"] * 10)
    assert not bar.onward.isVisible()


def test_tex_is_previewed_typeset_off_the_windows_thread_and_saved(lesson, path, arrived, qtbot, monkeypatch):
    threads, text = set(), r"- one \(\gamma^2\)" + "\n" + r"- two \(\frac{1}\)"

    def watched(source):
        threads.add(threading.current_thread())
        return typeset_tex(source)

    monkeypatch.setattr(prose_view, "typeset_tex", watched)
    press(lesson, "Ctrl+Shift+L")
    editing = dialog(lesson)
    editing.text.setPlainText(text)
    qtbot.waitUntil(lambda: editing.preview.is_ready)
    assert len(editing.preview.prose.formulas) == 1
    editing.panels["rules"].click()
    answer(lesson, "OK")
    arrived(lesson)
    prose = lesson.lessons.bar.text.prose
    assert (len(prose.bullets), len(prose.formulas), prose.words[1]) == (2, 1, r"two \(\frac{1}\)")
    assert threads and threading.main_thread() not in threads
    press(lesson, "Ctrl+S")
    assert text in path.read_text() and load(path).steps[0]["panels"] == ["plot", "rules"]


def test_the_lesson_is_exported_from_the_window(lesson, arrived, tmp_path):
    choose(lesson, "File", "Export Lesson")
    pick_file(lesson, tmp_path / "slides")
    arrived(lesson)
    assert len(re.findall(rb"/Type /Page\b", (tmp_path / "slides.pdf").read_bytes())) == 2


def show(window, name):
    next(row for row in window.presentation.rows() if row and row.text == name).run()
    QApplication.processEvents()


def test_presenting_shows_the_arithmetic_of_a_steps_cell_and_what_the_presenter_adds(lesson, arrived):
    shown = lesson.presentation
    press(lesson, "F5")
    assert not shown.side and not shown.rules.isVisible()
    show(lesson, "Rules")
    press(lesson, "PgDown")
    arrived(lesson)
    assert shown.side.isVisible() and shown.inspector.state == 1 and shown.rules.isVisible()
    slider = shown.rules.sliders["gamma"].slider
    middle = slider.rect().center()
    QTest.mousePress(slider, LEFT, Qt.KeyboardModifier.NoModifier, middle)
    QTest.mouseMove(slider, middle + QPoint(30, 0))
    QTest.mouseRelease(slider, LEFT, Qt.KeyboardModifier.NoModifier, middle + QPoint(30, 0))
    assert world_of(lesson).rules.gamma > 0.5 and lesson.lessons.bar.link.isVisible()
    arithmetic = shown.inspector.arithmetic
    assert arithmetic.cards and not arithmetic.pseudocode.lines
    show(lesson, "Pseudocode")
    show(lesson, "Inspector")
    assert arithmetic.pseudocode.lines and not arithmetic.cards
    show(lesson, "Pseudocode")
    assert not shown.side
    press(lesson, "Backspace")
    assert shown.side and world_of(lesson).rules.gamma == 0.5
    press(lesson, "Esc", "Right")
    assert not shown.side and lesson.lessons.bar.isVisible()


def test_making_saving_and_reopening_a_lesson(launch, arrived, tmp_path):
    window = launch(World.from_map(["S..", "..G"]))
    paint_hole(window)
    arrived(window)
    press(window, "V", "Right", "Right", "I", "Ctrl+2")
    click(window, (0, 1))
    first = add_step(window, arrived, "<b>First</b> & “so”")
    assert window.lessons.bar.text.prose.words == ["<b>First</b> & “so”"]
    press(window, "End")
    arrived(window)
    press(window, "P")
    paint_hole(window, (0, 2))
    second = add_step(window, arrived, "Second")
    press(window, "Ctrl+S")
    pick_file(window, tmp_path / "made.gridlab")
    assert not dialog(window) and not window.workspace.document.modified

    again = launch(load(tmp_path / "made.gridlab"))
    assert again.workspace.document.home.world.rows == ["S..", "H.G"]
    assert text_of(again) == "<b>First</b> & “so”"
    assert (again.workspace.view.view, again.workspace.view.selected) == ("q", (0, 1))
    assert arrived(again).algorithm.describe() == first.algorithm.describe()
    assert "By hand" in first.algorithm.describe()
    press(again, "PgDown")
    np.testing.assert_array_equal(arrived(again).values, second.values)
    assert [pin.frame.world.rows for pin in again.workspace.comparisons.pins] == [["S..", "H.G"]]


def test_steps_are_edited_moved_and_deleted_and_all_is_undone(lesson):
    press(lesson, "Ctrl+Shift+L")
    dialog(lesson).text.setPlainText("Uno")
    answer(lesson, "OK")
    press(lesson, "Ctrl+Shift+PgDown")
    assert (texts(lesson), text_of(lesson)) == (["Two", "Uno"], "Uno")
    choose(lesson, "Lessons", "Delete")
    assert (texts(lesson), world_of(lesson).rules.gamma) == (["Two"], 0.5)
    choose(lesson, "Lessons", "Delete")
    assert not lesson.lessons.bar.isVisible() and world_of(lesson).rules.gamma == 0.9
    press(lesson, *["Ctrl+Z"] * 4)
    assert (texts(lesson), text_of(lesson)) == (["One", "Two"], "One")
    assert not lesson.workspace.document.modified


def test_a_world_that_cannot_run_is_no_step(launch, arrived):
    window = launch(World.draft(["##"]))
    press(window, "Ctrl+L")
    arrived(window)
    assert "nowhere to start" in dialog(window).words.text()


def test_a_bad_step_is_named_on_opening_and_kept_on_saving(window, path, arrived):
    path.write_text(typed := TYPED.replace("gamma = 0.5", "gamma = 5"))
    window.files.open(path)
    arrived(window)
    assert dialog(window).words.text().startswith("Step 2: rules: gamma must be from 0 to 1")
    answer(window, "OK")
    press(window, "PgDown", "Ctrl+S")
    assert text_of(window).startswith("Step 2 can't be shown") and path.read_text() == typed


def test_presenting_hides_the_rest_and_keeps_the_keys(lesson, arrived):
    size, shown = lesson.size(), lesson.presentation
    press(lesson, "F5", "Right")
    assert lesson.isFullScreen() and arrived(lesson).place == ("sweep", 3)
    assert all(part.isVisible() for part in (lesson.canvas, lesson.lessons.bar, shown.plots, shown.transport))
    assert not any(part.isVisible() for part in (*lesson.panels.values(), lesson.menuBar()))
    press(lesson, "PgDown")
    assert text_of(lesson) == "Two"
    press(lesson, "Esc")
    assert not lesson.isFullScreen() and lesson.size() == size and lesson.canvas.type_scale == 1
    assert all(part.isVisible() for part in (lesson.paint, lesson.inspector, lesson.menuBar(), lesson.canvas))
    press(lesson, "PgUp", "F5", "F5")
    assert text_of(lesson) == "One" and not lesson.isFullScreen()


def test_any_world_can_be_presented_and_closed_from_there(launch, arrived):
    window = launch()
    press(window, "F5", "End")
    assert arrived(window).ending and not window.lessons.bar.isVisible()
    press(window, "Ctrl+Q")
    again = launch()
    assert not again.isFullScreen() and not any(part.isHidden() for part in again.panels.values())


def test_a_random_walk_always_saves_whole_and_can_be_undone(lesson, path, arrived):
    chance, book, document = random.Random(0), lesson.lessons.model, lesson.workspace.document
    for turn in range(150):
        match chance.randrange(7):
            case 0:
                paint_hole(lesson, (chance.randrange(2), chance.randrange(1, 3)))
            case 1:
                document.edit(world_of(lesson).with_rules(gamma=chance.random()), "Change γ")
            case 2 if turn % 2:
                add_step(lesson, arrived, str(turn))
            case 2 if book.visit:
                book.delete()
            case 3:
                book.show(document.home)
            case _:
                keys = ["PgUp", "PgDown", "Ctrl+Z", "Ctrl+Y", "Ctrl+Shift+PgUp", "Right", "E", "Backspace"]
                press(lesson, chance.choice(keys))
        whole = document.whole()
        check_steps(whole)
        assert same_world(whole, document.home.world)
    while document.can_undo:
        press(lesson, "Ctrl+Z")
    press(lesson, "Ctrl+S")
    assert path.read_text() == TYPED


def test_presenting_again_on_a_larger_screen_has_larger_type(lesson, arrived, monkeypatch):
    shown = lesson.presentation
    press(lesson, "F5")
    small = shown.transport.height(), lesson.lessons.bar.text.prose.height
    press(lesson, "Esc")
    monkeypatch.setattr(shown, "_scale", lambda: 2.0)
    press(lesson, "F5")
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    press(lesson, "PgDown", "End")
    arrived(lesson)
    assert shown.transport.height() > small[0] and lesson.lessons.bar.text.prose.height > small[1]
    assert shown.transport.status.text.startswith("Converged")


def test_a_step_that_is_reworded_updated_and_moved_keeps_its_comments(lesson, path, arrived):
    model = lesson.lessons.model
    model.reword({"title": "Other", "text": "Words"}, None)
    model.retake(model.visit)
    model.move(1)
    arrived(lesson)
    press(lesson, "Ctrl+S")
    first, second = path.read_text().split("[[steps]]")[1:]
    assert "#" not in first and second.startswith("  # the opening") and "Words" in second
