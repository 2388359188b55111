import subprocess
import sys

from gridlab.gui.app.recovery import find_lost_work
from gridlab.gui.app.session import windows
from gridlab.gui.model import settings
from tests.gui.driving import answer, click, dialog, press, world_of

TWO_WINDOWS_ARE_KILLED = """
import os, sys
from PySide6.QtCore import QSettings
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from gridlab.gui.model import settings
from gridlab.gui.app.session import open_window

application = QApplication([])
QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, sys.argv[1])
for gamma in (0.25, 0.75):
    document = open_window().workspace.document
    document.edit(document.world.with_rules(gamma=gamma), "Change")
while len(list(settings.folder().glob("unsaved/[!.]*.json"))) < 2:
    QTest.qWait(50)
os._exit(9)
"""


def test_the_work_of_two_killed_windows_is_offered_until_it_is_restored(launch):
    killed = subprocess.run(
        [sys.executable, "-c", TWO_WINDOWS_ARE_KILLED, settings.folder().parent], timeout=120
    )
    assert killed.returncode == 9
    answer(launch(), "Later")
    answer(launch(), "Restore")
    restored = [window for window in windows if window.isWindowModified()]
    assert sorted(world_of(window).rules.gamma for window in restored) == [0.25, 0.75]
    assert find_lost_work() == []
    assert len(list(settings.folder().glob("unsaved/*.json"))) == 2


def test_an_open_windows_work_is_not_offered_and_closing_leaves_nothing(launch):
    first = launch()
    press(first, "2")
    click(first, (0, 1))
    assert first.autosave.update().result()
    assert dialog(launch()) is None
    first.close()
    answer(first, "Don't Save")
    assert list(settings.folder().glob("unsaved/*")) == []


def test_a_damaged_copy_does_not_stop_the_start(launch):
    (settings.folder() / "unsaved").mkdir(parents=True)
    (settings.folder() / "unsaved" / "cut.json").write_text('{"name": "La')
    assert dialog(launch()) is None
