"""Slow opening, pasting and generating can be given up, and leave the open world as it was."""

import threading
from functools import partial

import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QProgressBar

from gridlab.formats.loading import load
from gridlab.gui.app import files
from gridlab.gui.dialogs import waiting
from gridlab.gui.dialogs.world import ask_for_new_world
from gridlab.gui.model.settings import recent_paths
from gridlab.worlds.generators import GENERATORS
from tests.gui.driving import answer, click, dialog, press, world_of


@pytest.fixture
def held(monkeypatch):
    """Work that lasts until it is released, and then gives another world."""
    release = threading.Event()
    monkeypatch.setattr(waiting, "_PATIENT_SECONDS", 0)

    def work(*_, **__):
        assert release.wait(60)
        return load("small-gridworld")

    work.release = release.set
    yield work
    release.set()


def once_it_waits(window, act):
    def look():
        if (notice := QApplication.activeModalWidget()) and notice.findChild(QProgressBar):
            timer.stop()
            act()

    timer = QTimer(window, interval=5, timeout=look)
    timer.start()


def escape():
    QTest.keyClick(QApplication.activeModalWidget(), Qt.Key.Key_Escape)


def test_giving_up_an_opening_keeps_the_unsaved_work(window, held, monkeypatch, tmp_path):
    monkeypatch.setattr(files, "load_draft", held)
    press(window, "5")
    click(window, (0, 2))
    window.files.open(tmp_path / "vast.gridlab")
    once_it_waits(window, partial(answer, window, "Cancel"))
    answer(window, "Don't Save")
    assert world_of(window).rows[0] == "SFHF" and window.isWindowModified()
    assert not dialog(window) and not recent_paths()


def test_escape_gives_up_a_paste(window, held, monkeypatch):
    monkeypatch.setattr(files, "plain_map_world", held)
    QApplication.clipboard().setText("S.G")
    once_it_waits(window, escape)
    window.files.paste()
    assert world_of(window).shape == (4, 4) and not window.isWindowModified() and not dialog(window)


def test_giving_up_a_new_world_leaves_its_form_open(window, held):
    made = []
    ask_for_new_world(window, "Maze", GENERATORS["maze"].options, held, made.append)
    form = dialog(window)
    once_it_waits(window, escape)
    answer(window, "Create")
    assert not made and dialog(window) is form
    once_it_waits(window, held.release)
    answer(window, "Create")
    assert len(made) == 1 and not dialog(window)
