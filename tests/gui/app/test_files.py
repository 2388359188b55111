import errno
from importlib.resources import files
from pathlib import Path

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QFileDialog

from gridlab.formats.loading import load
from tests.gui.driving import (
    LEFT,
    PLAIN,
    answer,
    choose,
    click,
    dialog,
    pick_file,
    press,
    type_into,
    world_of,
)

LAKE = ["SFFF", "FHFH", "FFFH", "HFFG"]
HOLED = ["SFHF", *LAKE[1:]]


def paint_a_hole(window):
    press(window, "5")
    click(window, (0, 2))


@pytest.fixture
def path(tmp_path):
    load("frozenlake-4x4").save(tmp_path / "lake.gridlab")
    return tmp_path / "lake.gridlab"


def test_paint_save_and_reopen(window, tmp_path):
    paint_a_hole(window)
    press(window, "Ctrl+S")
    pick_file(window, tmp_path / "mine")
    assert not window.isWindowModified()
    choose(window, "File", "Open Example", "Cliff")
    assert world_of(window).shape == (4, 12)
    choose(window, "File", "Open Recent", "mine.gridlab")
    assert world_of(window).rows == HOLED
    assert world_of(window).rules.success == 1 / 3


def test_unsaved_work_is_asked_about(launch, path):
    window = launch(load(path), path)
    paint_a_hole(window)
    choose(window, "File", "Open Example", "Cliff")
    answer(window, "Cancel")
    assert world_of(window).rows == HOLED
    window.close()
    assert window.isVisible()
    answer(window, "Save")
    assert not window.isVisible()
    assert load(path).rows == HOLED


def test_work_can_be_thrown_away(launch, path):
    window = launch(load(path), path)
    paint_a_hole(window)
    choose(window, "File", "New", "Random Maze")
    answer(window, "Don't Save")
    type_into(dialog(window).form.fields["rows"], "9")
    answer(window, "Create")
    assert world_of(window).shape == (9, 15)
    assert window.workspace.document.path is None
    assert load(path).rows == LAKE


def test_choosing_an_algorithm_is_saved_but_is_not_unsaved_work(launch, path):
    window = launch(load(path), path)
    window.workspace.document.set_run({"algorithm": "value-iteration"})
    assert not window.isWindowModified()
    press(window, "Ctrl+S")
    assert load(path).run == {"algorithm": "value-iteration"}


def test_a_plain_map_is_never_written_over(window, tmp_path):
    plain = tmp_path / "map.txt"
    plain.write_text("S F F\nF H G\n")
    press(window, "Ctrl+O")
    pick_file(window, plain)
    paint_a_hole(window)
    press(window, "Ctrl+S")
    pick_file(window, tmp_path / "map.gridlab")
    assert plain.read_text() == "S F F\nF H G\n"
    assert load(tmp_path / "map.gridlab").rows == ["SFH", "FHG"]
    assert load(tmp_path / "map.gridlab").rules.time_limit == 100


def test_a_bundled_file_is_never_written_over(launch):
    bundled = Path(str(files("gridlab.resources") / "worlds" / "frozenlake-4x4.gridlab"))
    window = launch(load(bundled), bundled)
    press(window, "Ctrl+S")
    assert isinstance(dialog(window), QFileDialog)


def test_a_full_disk_leaves_the_old_file_whole_and_the_work_open(launch, path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    window = launch(load(path), path)
    paint_a_hole(window)
    monkeypatch.setattr("os.fsync", full)
    window.close()
    answer(window, "Save")
    assert "No space left" in dialog(window).words.text()
    assert window.isVisible() and window.isWindowModified()
    assert load(path).rows == LAKE


def test_saving_over_a_file_that_changed_asks_first(launch, path):
    window = launch(load(path), path)
    paint_a_hole(window)
    path.write_text('map = "SG"')
    press(window, "Ctrl+S")
    assert load(path).rows == ["SG"]
    answer(window, "Overwrite")
    assert load(path).rows == HOLED
    press(window, "Ctrl+S")
    assert dialog(window) is None


def test_a_broken_file_is_named_and_the_open_world_stays(window, tmp_path):
    (tmp_path / "typo.txt").write_text("SFFF\nFFG\nFFFF\n")
    window.files.open(tmp_path / "typo.txt")
    assert "typo.txt" in dialog(window).words.text() and "line 2" in dialog(window).words.text()
    assert world_of(window).rows == LAKE


def test_a_pasted_map_keeps_the_rules_and_can_be_undone(launch):
    window = launch(load("portals-5x5"))
    QApplication.clipboard().setText('["S.", ".G"]')
    press(window, "Ctrl+V")
    assert world_of(window).rows == ["S.", ".G"]
    assert world_of(window).rules.bump_reward == -1
    press(window, "Ctrl+Z", "Ctrl+C")
    assert QApplication.clipboard().text().split() == [".A.B.", *["....."] * 4]


def test_a_pasted_world_file_brings_its_rules(window):
    QApplication.clipboard().setText('map = """\nS.G\n"""\n[rules]\ngamma = 0.5\n')
    press(window, "Ctrl+V")
    assert (world_of(window).rows, world_of(window).rules.gamma) == (["S.G"], 0.5)
    assert window.isWindowModified()


def test_a_file_dropped_on_the_canvas_opens(window, tmp_path):
    (tmp_path / "map.csv").write_text("S,F\nH,G\n")
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(tmp_path / "map.csv"))])
    point = window.canvas_panel.mapTo(window, window.canvas_panel.rect().center())
    QApplication.sendEvent(
        window.windowHandle(), QDragEnterEvent(point, Qt.DropAction.CopyAction, data, LEFT, PLAIN)
    )
    QApplication.sendEvent(
        window.windowHandle(), QDropEvent(QPointF(point), Qt.DropAction.CopyAction, data, LEFT, PLAIN)
    )
    QApplication.processEvents()
    assert world_of(window).rows == ["SF", "HG"]
