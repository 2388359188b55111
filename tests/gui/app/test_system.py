"""What the app does for each system's habits, and from one launch to the next."""

import subprocess
import sys

import gridlab
from tests.gui.driving import press

LAUNCH = """
import sys
from PySide6.QtCore import QCoreApplication, QEventLoop, QSettings
from PySide6.QtGui import QFileOpenEvent
from gridlab.cli.main import main
from gridlab.gui.app import session
class Loop(QEventLoop):
    def exec(self):
        for path in sys.argv[2:]:
            QCoreApplication.sendEvent(QCoreApplication.instance(), QFileOpenEvent(path))
        print(session.windows[0].workspace.document.world.shape)
        session.windows[0].close()
session.QEventLoop = Loop
QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, sys.argv[1])
sys.exit(main([]))
"""


def test_a_file_from_the_dock_opens_and_is_there_at_the_next_launch(tmp_path):
    def launch(*offered):
        command = [sys.executable, "-c", LAUNCH, str(tmp_path), *offered]
        done = subprocess.run(command, capture_output=True, text=True, timeout=120)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    gridlab.load("cliff-walking").save(path := tmp_path / "cliff.gridlab")
    assert launch(str(path)) == "(4, 12)"
    assert launch() == "(4, 12)"
    path.write_text("map = [")
    assert launch() == "(4, 4)"


def test_the_second_keys_finish_and_reset(start, qtbot):
    window = start("small-gridworld").window
    playback = window.workspace.playback
    press(window, "Ctrl+Right")
    qtbot.waitUntil(lambda: playback.idle and playback.frame.ending is not None, timeout=60_000)
    press(window, "Ctrl+Left")
    qtbot.waitUntil(lambda: playback.idle and playback.frame.position == 0)
