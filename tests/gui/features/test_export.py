import sys

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QFileDialog

import gridlab
from gridlab.gui.widgets.theme import THEME
from gridlab.render.export.animation import pacing, save_animation
from gridlab.render.grid.scene import Scene
from tests.gui.driving import answer, dialog, pick_file, press, type_into
from tests.render.export.test_command import numbers, texts

has_links = pytest.mark.skipif(sys.platform == "win32", reason="Wine makes no symbolic links")


@pytest.fixture
def settle(qtbot):
    def settle(window):
        playback = window.workspace.playback
        qtbot.waitUntil(lambda: playback.idle and not playback.has_jobs, timeout=60_000)

    return settle


@pytest.fixture
def window(launch, settle):
    window = launch(gridlab.load("small-gridworld"))
    settle(window)
    press(window, "Right", "Right")
    settle(window)
    return window


def opened_on(window, subject, suffix=None):
    press(window, "Ctrl+E")
    export = dialog(window)
    export.subjects.setCurrentItem(export.subjects.findItems(subject, Qt.MatchFlag.MatchStartsWith)[0])
    if suffix:
        export.formats.buttons[suffix].click()
    return export


@pytest.fixture
def save(window, settle):
    def save(path):
        answer(window, "Save…")
        pick_file(window, path)
        settle(window)
        return path

    return save


def test_it_saves_the_moment_that_the_window_shows(window, save, tmp_path, qtbot):
    export = opened_on(window, "Canvas", ".svg")
    qtbot.waitUntil(lambda: not export.preview.pixmap().isNull(), timeout=20_000)
    type_into(export.form.fields["title"], "<b>Mine</b>")
    path = save(tmp_path / "a.svg")
    assert set(numbers(path)) == {-1.75, -2} and "<b>Mine</b>" in texts(path)
    assert window.workspace.view.notice == "Exported a.svg." and not dialog(window)
    assert opened_on(window, "Canvas").formats.current == ".svg"


def test_a_worksheet_has_no_values_and_a_strip_leaves_the_layout_view(window, save, tmp_path):
    opened_on(window, "Worksheet", ".svg")
    path = save(tmp_path / "a.svg")
    assert not numbers(path) and "Goal: pays −1, ends the episode" in texts(path)
    window.workspace.view.view = "layout"
    opened_on(window, "Strip", ".svg")
    assert -1.75 in numbers(save(tmp_path / "b.svg"))


def test_every_subject_has_a_preview(window, qtbot):
    export = opened_on(window, "Canvas")
    for row in range(export.subjects.count()):
        if export.subjects.item(row).flags():
            export.preview.clear()
            export.subjects.setCurrentRow(row)
            export.resize(export.width() + 1, export.height())
            words = export.subject.words
            qtbot.waitUntil(
                lambda words=words: (
                    export.preview.text() == words if words else not export.preview.pixmap().isNull()
                ),
                timeout=20_000,
            )


def test_a_strip_replays_steps_taken_by_hand(window, save, settle, tmp_path):
    press(window, "I", "E")
    settle(window)
    shown = window.workspace.playback.frame
    export = opened_on(window, "Strip", ".svg")
    type_into(export.form.fields["strip"], "3")
    # Greedy for sweep 2, the cell (0, 2) goes left: −1 + −1.75. The random policy would give −2.94.
    assert -2.75 in numbers(save(tmp_path / "a.svg"))
    assert window.workspace.playback.frame.position == shown.position


def test_a_bad_strip_keeps_the_dialog_open(window):
    export = opened_on(window, "Strip")
    type_into(export.form.fields["strip"], "1, two")
    answer(window, "Save…")
    assert dialog(window) is export and "'two'" in export.preview.text()


def test_tables_and_animations(window, save, tmp_path):
    opened_on(window, "Values")
    assert np.loadtxt(save(tmp_path / "a.csv"), delimiter=",")[0].tolist() == [0, -1.75, -2, -2]
    opened_on(window, "Animation")
    save(tmp_path / "figure-4.1")
    assert Image.open(tmp_path / "figure-4.1.gif").n_frames > 30


@has_links
def test_a_file_that_cant_be_written_is_reported(window, save, tmp_path):
    (tmp_path / "a.png").symlink_to(tmp_path / "gone" / "a.png")
    opened_on(window, "Canvas")
    save(tmp_path / "a.png")
    assert dialog(window).heading.text() == "Nothing was exported."


def test_a_copy_is_light_even_from_a_dark_window(window, settle):
    THEME.set_mode("dark")
    try:
        press(window, "Ctrl+Shift+C")
        settle(window)
    finally:
        THEME.set_mode("system")
    image = QApplication.clipboard().image()
    QApplication.clipboard().clear()
    assert image.width() > 800 and image.pixelColor(0, 0).name() == "#ffffff"


def test_a_cancelled_animation_leaves_the_old_file(qapp, tmp_path):
    def cancel(share):
        if share > 0.5:
            raise KeyboardInterrupt

    (path := tmp_path / "a.gif").write_text("old")
    run = gridlab.Run(gridlab.load("frozenlake-4x4"), measured=True)
    with pytest.raises(KeyboardInterrupt):
        save_animation(run, Scene(run.world), "", path, cancel)
    assert list(tmp_path.iterdir()) == [path] and path.read_text() == "old"


def test_pacing_shows_every_improvement_and_the_first_sweeps():
    run = gridlab.Run(gridlab.load("frozenlake-8x8"), policy="down")
    run.finish()
    positions = [place.count for place, _ in pacing(run.frame())]
    assert positions == sorted(set(positions)) and len(positions) < 100 < run.counts["sweeps"]
    assert set(run.history["position"][run.history["kind"] == 1]) <= set(positions)
    assert positions[:4] == [0, 53, 106, 159]  # the lake has 53 cells to back up


def test_a_zoomed_canvas_is_saved_as_it_is_seen(window, save, tmp_path):
    window.canvas.zoom(10)
    opened_on(window, "Canvas", ".svg")
    path = save(tmp_path / "a.svg")
    assert texts(path).count("−2") == 4 and not numbers(path)  # only the middle cells
    assert "clip-path" in path.read_text("utf-8")


@pytest.mark.parametrize(("name", "what"), [("lake", "world"), ("link", "world"), ("mine", "policy")])
@has_links
def test_an_export_never_writes_over_its_input(window, settle, tmp_path, name, what):
    lake, mine = tmp_path / "lake.csv", tmp_path / "mine.csv"
    lake.write_text("S,F\nH,G\n")
    mine.write_text("2,1\n0,0\n")
    (tmp_path / "link.csv").symlink_to(lake)
    window.files.open(lake)
    window.workspace.document.set_run({"policy": str(mine)})
    settle(window)
    opened_on(window, "Values")
    answer(window, "Save…")
    dialog(window).setOption(QFileDialog.Option.DontConfirmOverwrite)  # as if the user agreed
    pick_file(window, tmp_path / f"{name}.csv")
    settle(window)
    assert f"the {what} is read from that file" in dialog(window).words.text()
    assert (lake.read_text(), mine.read_text()) == ("S,F\nH,G\n", "2,1\n0,0\n")
