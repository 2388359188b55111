"""The dialog that asks what a map's unknown symbols stand for."""

import os
import subprocess
import sys

import pytest
from PySide6.QtCore import QMimeData, QTimer, QUrl
from PySide6.QtWidgets import QApplication

from gridlab.cli import launch as launch_command
from gridlab.cli.main import main
from gridlab.formats.loading import load
from gridlab.gui.dialogs.base import MessageDialog
from gridlab.gui.model.settings import recent_paths
from tests.gui.driving import answer, dialog, pick_file, press, world_of

MAZE = "Sw0\n00G\n"


@pytest.fixture
def maze(tmp_path):
    (tmp_path / "maze.txt").write_text(MAZE)
    return tmp_path / "maze.txt"


def say(asking, answers):
    for symbol, text in answers.items():
        choices = asking.lists[symbol]
        assert choices.findText(text) >= 0
        choices.setCurrentIndex(choices.findText(text))


def paste(window, text):
    QApplication.clipboard().setText(text)
    press(window, "Ctrl+V")
    return dialog(window)


def test_the_preview_follows_the_answers_and_nothing_is_guessed(window, maze):
    press(window, "Ctrl+O")
    pick_file(window, maze)
    asking = dialog(window)
    assert list(asking.lists) == ["w", "0"] and asking.preview.scene.marked == {1}
    say(asking, {"w": "Wall"})
    assert asking.preview.scene.marked == {2, 3, 4} and not asking.confirm.isEnabled()
    say(asking, {"0": "Hole"})
    assert asking.preview.scene.world.rows == ["S#H", "HHG"] and not asking.preview.scene.marked
    say(asking, {"0": "Floor"})
    answer(window, "Use This Map")
    assert world_of(window).rows == ["S#.", "..G"]
    assert window.workspace.document.path == maze and recent_paths() == [maze]


def test_cancelling_a_dropped_map_keeps_the_open_world(window, maze):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(maze))])
    window.files.take(data)
    say(dialog(window), {"w": "Wall", "0": "Floor"})
    answer(window, "Cancel")
    assert world_of(window).shape == (4, 4) and not recent_paths()


def test_a_pasted_map_can_use_the_worlds_own_tiles_and_be_undone(launch):
    window = launch(load("portals-5x5"))
    asking = paste(window, "o*o\nooo")
    say(asking, {"o": "Floor"})
    asking.lists["*"].setCurrentIndex(asking.lists["*"].findData("A"))
    answer(window, "Use This Map")
    assert world_of(window).rows == [".A.", "..."] and world_of(window).rules.bump_reward == -1
    press(window, "Ctrl+Z")
    assert world_of(window).shape == (5, 5)


def test_a_number_can_be_an_exit_that_pays_it(window):
    say(paste(window, "S 0 9\n0 0 -5"), {"0": "Floor", "9": "Exit +9", "-5": "Exit −5"})
    answer(window, "Use This Map")
    assert [world_of(window).tile_at((row, 2)).reward for row in (0, 1)] == [9, -5]


def test_a_cs188_grid_is_pasted_without_a_question(window):
    tiles = world_of(window).tiles
    assert paste(window, "[[' ',' ',' ',+1], [' ','#',' ',-1], ['S',' ',' ',' ']]") is None
    assert [world_of(window).tile_at((row, 3)).reward for row in (0, 1)] == [1, -1]
    press(window, "Ctrl+Z")
    assert world_of(window).tiles == tiles


def test_a_map_that_is_also_ragged_says_so_and_cannot_be_used(window):
    asking = paste(window, "Swww\nwwG\nwwww")
    say(asking, {"w": "Floor"})
    assert "line 2" in asking.problem.text() and not asking.confirm.isEnabled()


def test_text_with_very_many_symbols_is_refused(window):
    letters = "".join(map(chr, range(0x430, 0x450)))
    assert isinstance(paste(window, f"S{letters}\n{letters}G"), MessageDialog)


@pytest.fixture
def launched(qapp, monkeypatch):
    """The worlds that the command would show."""
    worlds = []
    monkeypatch.setattr(launch_command, "claim_process", lambda: None)
    monkeypatch.setattr(launch_command, "main", lambda world, *_: worlds.append(world) or 0)
    return worlds


def test_the_command_takes_tiles(launched, maze):
    assert main([str(maze), "--tiles", "w=#,0=."]) == 0
    assert launched[0].rows == ["S#.", "..G"]


def test_the_command_asks_for_what_tiles_leaves_out_and_keeps_its_rules(launched, maze):
    def reply():
        if not (asking := QApplication.activeModalWidget()):
            QTimer.singleShot(5, reply)
            return
        asked.extend(asking.lists)
        say(asking, {"0": "Floor"})
        asking.confirm.click()

    asked = []
    QTimer.singleShot(0, reply)
    assert main([str(maze), "--tiles", "w=#", "--gamma", "0.5"]) == 0
    assert (asked, launched[0].rows, launched[0].rules.gamma) == (["0"], ["S#.", "..G"], 0.5)


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere there is always a display")
def test_without_a_display_the_command_names_the_symbols(maze):
    hidden = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    environment = {name: value for name, value in os.environ.items() if name not in hidden}
    command = [sys.executable, "-m", "gridlab", str(maze)]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=60)
    assert done.returncode == 2 and "--tiles" in done.stderr
