"""What the app does for each system's habits, and from one launch to the next."""

import json
import subprocess
import sys

import pytest

import gridlab
from tests.gui.driving import press

LAUNCH = """
import json, sys
from PySide6.QtCore import QCoreApplication, QEventLoop, QSettings
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication
from gridlab.cli.main import main
from gridlab.gui.app import session
class Loop(QEventLoop):
    def exec(self):
        for path in json.loads(sys.argv[2]):
            QCoreApplication.sendEvent(QCoreApplication.instance(), QFileOpenEvent(path))
        assert not QApplication.activeModalWidget()
        print(session.windows[0].workspace.document.world.shape)
        session.windows[0].close()
session.QEventLoop = Loop
QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, sys.argv[1])
sys.exit(main(sys.argv[3:]))
"""


@pytest.fixture
def shape_opened(tmp_path):
    """Opens the app with a command line, sends it files as macOS does, and gives the shape of its world."""

    def shape_opened(*words, offered=(), piped=""):
        command = [sys.executable, "-c", LAUNCH, str(tmp_path), json.dumps(offered), *words]
        done = subprocess.run(command, input=piped, capture_output=True, text=True, timeout=120)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    return shape_opened


def test_a_file_from_the_dock_opens_and_is_there_at_the_next_launch(shape_opened, tmp_path):
    gridlab.load("cliff-walking").save(path := tmp_path / "cliff.gridlab")
    assert shape_opened(offered=[str(path)]) == "(4, 12)"
    assert shape_opened() == "(4, 12)"
    path.write_text('map = "S.G"\n[[steps]]\nrules = { gamma = 5 }')
    assert shape_opened() == "(1, 3)"
    path.write_text("map = [")
    assert shape_opened() == "(4, 4)"


def test_a_word_of_the_command_line_is_not_opened_as_a_file(shape_opened):
    assert shape_opened("cliff-walking", offered=["cliff-walking"]) == "(4, 12)"


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no /dev/stdin")
def test_a_pipe_is_not_reopened(shape_opened):
    assert shape_opened("/dev/stdin", piped="S.G") == "(1, 3)"
    assert shape_opened(piped="S..G") == "(4, 4)"


def test_the_second_keys_finish_and_reset(start, qtbot):
    window = start("small-gridworld").window
    playback = window.workspace.playback
    press(window, "Ctrl+Right")
    qtbot.waitUntil(lambda: playback.idle and playback.frame.ending is not None, timeout=60_000)
    press(window, "Ctrl+Left")
    qtbot.waitUntil(lambda: playback.idle and playback.frame.position == 0)
