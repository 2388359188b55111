import os
import subprocess
import sys
import threading

import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAction
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox, QLineEdit, QSlider

from gridlab.errors import InputError
from gridlab.formats.loading import load
from gridlab.gui.app import display
from gridlab.gui.app.session import windows
from gridlab.gui.app.start import main
from gridlab.gui.dialogs.error import ErrorDialog, reporting_errors
from gridlab.gui.features.lessons.step_bar import StepBar
from gridlab.gui.model import settings
from gridlab.gui.panels.settings import SettingsPanel
from gridlab.gui.widgets.theme import THEME
from gridlab.render.colours import DARK, LIGHT
from tests.gui.driving import LEFT, choose, dialog, press

only_linux = pytest.mark.skipif(sys.platform != "linux", reason="X11 and its libraries")


def test_main_shows_the_world_until_its_window_closes(launch):
    titles = []

    def look_and_close():
        titles.append(windows[-1].windowTitle())
        windows[-1].close()

    QTimer.singleShot(0, look_and_close)
    assert main(load("dyna-maze")) == 0
    assert titles == ["Dyna maze[*] – gridlab"]


def test_the_window_is_made_without_numba_or_scipy(tmp_path):
    code = (
        "import sys; from PySide6.QtWidgets import QApplication; application = QApplication([]);"
        "from gridlab.gui.app.session import open_window; window = open_window(); window.grab();"
        "print({'numba', 'scipy'} & set(sys.modules)); window.close()"
    )
    environment = os.environ | {"XDG_CONFIG_HOME": str(tmp_path)}
    done = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "set()\n")


@only_linux
@pytest.mark.parametrize(("platform", "words"), [("", "no display"), ("xbc", "no platform 'xbc'")])
def test_without_a_display_there_is_a_message_and_no_abort(platform, words):
    environment = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
    environment["QT_QPA_PLATFORM"] = platform
    done = subprocess.run([sys.executable, "-m", "gridlab"], env=environment, capture_output=True, text=True)
    assert done.returncode == 2
    assert words in done.stderr and "Traceback" not in done.stderr


@only_linux
def test_a_missing_library_is_named_with_the_way_to_get_it(monkeypatch):
    def refuse(_):
        raise OSError("libxcb-cursor.so.0: cannot open shared object file")

    monkeypatch.setattr("ctypes.CDLL", refuse)
    with pytest.raises(InputError, match=r"libxcb-cursor\.so\.0.*apt install"):
        display.check_display()


def test_the_layout_and_theme_are_remembered_and_the_hint_shows_once(launch):
    first = launch()
    assert "Space" in first.canvas_panel.banner.words.text()
    choose(first, "View", "Plots")
    choose(first, "View", "Theme", "Dark")
    first.close()
    THEME.set_mode("light")
    second = launch()
    assert second.plots.isHidden() and THEME.colours is DARK
    assert second.canvas_panel.banner.isHidden()
    assert second.canvas_panel.grab().toImage().pixelColor(2, 2).name() == DARK.canvas
    choose(second, "View", "Theme", "Light")
    assert THEME.colours is LIGHT


def test_damaged_settings_do_not_stop_the_start(launch):
    settings.folder().mkdir(parents=True)
    junk = b"[General]\ngeometry=@ByteArray(\\x1\\xd9)\nacross=7\n"
    junk += b"down=@Variant(\\0\ntheme=a, b\nrecent=@Size(1 2)\n\xff\x00["
    (settings.folder() / "gridlab.ini").write_bytes(junk)
    window = launch()
    assert window.canvas.isVisible() and window.paint.isVisible()


def test_no_two_commands_share_a_key(window):
    keys = [key.toString() for action in window.findChildren(QAction) for key in action.shortcuts()]
    assert len(keys) > 50
    assert [key for key in keys if keys.count(key) > 1] == []


def test_controls_have_names_and_tooltips_and_tab_reaches_them(window):
    kinds = (QAbstractButton, QLineEdit, QComboBox, QSlider)
    controls = [
        each
        for part in (window.paint, window.canvas_panel.header, window.side.settings.world)
        for kind in kinds
        for each in part.findChildren(kind)
    ]
    assert [each for each in controls if not (each.accessibleName() and each.toolTip())] == []
    reached = set()
    for _ in range(150):
        press(window, "Tab")
        reached.add(window.focusWidget())
    assert {each for each in controls if each.isVisible()} <= reached


def test_hidden_panels_are_made_when_they_are_first_shown(window):
    assert not (window.findChild(SettingsPanel) or window.findChild(StepBar) or window.algorithm.form.fields)
    press(window, "Ctrl+5")
    assert window.findChild(SettingsPanel).world.isVisible()
    window.lessons.open("first-tour")
    assert window.findChild(StepBar).isVisible()


def test_space_presses_a_button_that_was_reached_with_tab(window):
    window.paint.tools.buttons["brush"].setFocus()
    press(window, "Tab")
    press(window, "Space")
    assert window.workspace.view.tool == "line"
    assert not window.workspace.playback.playing


def test_help_lists_the_keys_and_opens_the_manual(window):
    choose(window, "Help", "Keys")
    assert all(words in dialog(window).page.toPlainText() for words in ("Space", "Ctrl+Z", "Right-click"))
    dialog(window).close()
    press(window, "F1")
    assert "Painting" in dialog(window).page.toPlainText()


def test_faults_on_both_threads_share_one_dialog_with_details_to_copy(window, qtbot):
    def fail(words):
        raise RuntimeError(words)

    def shown():
        return [each for each in QApplication.topLevelWidgets() if isinstance(each, ErrorDialog)]

    with reporting_errors():
        thread = threading.Thread(target=fail, args=["on a thread"])
        thread.start()
        thread.join()
        for _ in range(3):
            QTimer.singleShot(0, lambda: fail("in a slot"))
        qtbot.waitUntil(lambda: bool(shown()) and "in a slot" in shown()[0].details.toPlainText())
    (fault,) = shown()
    QTest.mouseClick(fault.copy, LEFT)
    details = QApplication.clipboard().text()
    assert details.count("RuntimeError: on a thread") == details.count("RuntimeError: in a slot") == 1
    assert fault.windowModality() == Qt.WindowModality.NonModal
    fault.close()
