"""An error in a method that Qt calls is reported, and the app goes on."""

import importlib
import inspect
import os
import pkgutil
import subprocess
import sys

import pytest
from PySide6.QtCore import QObject
from PySide6.QtWidgets import QGraphicsItem

import gridlab.gui

BREAKS_THE_WINDOW = """
import sys
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication
import gridlab
from gridlab.gui.app.session import windows

def fail(*_, **__):
    raise RuntimeError("broken on purpose")

def break_it():
    window = windows[0]
    playback = window.workspace.playback
    if playback.idle and not window.plots.isVisible():
        playback.step()
    if not playback.idle:
        return QTimer.singleShot(20, break_it)
    for name, module in list(sys.modules.items()):
        for broken in sys.argv[1:] if name.startswith(("gridlab.gui", "gridlab.render")) else ():
            if hasattr(module, broken):
                setattr(module, broken, fail)
    window.comparing.gradients.show()
    window.resize(1200, 700)
    window.repaint()
    QTimer.singleShot(50, report)

def report():
    print([each.details.toPlainText() for each in application.topLevelWidgets() if hasattr(each, "details")])
    application.closeAllWindows()

application = QApplication([])
QTimer.singleShot(0, break_it)
gridlab.show()
"""


@pytest.mark.parametrize(
    ("broken", "places"),
    [
        ("QPainter", "timeline status_line gradients explanation_view elided"),
        ("write", "canvas chart_view palette"),
        ("QSize", "grid_area"),
    ],
)
def test_errors_in_painting_and_sizing_reach_the_error_dialog(tmp_path, broken, places):
    command = [sys.executable, "-c", BREAKS_THE_WINDOW, broken]
    environment = os.environ | {"XDG_CONFIG_HOME": str(tmp_path)}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=60)
    assert done.returncode == 0, done.stderr[-2000:]
    assert [place for place in places.split() if f"{place}.py" not in done.stdout] == []


def test_every_method_that_overrides_one_of_qts_is_guarded():
    overrides = {}
    for found in pkgutil.walk_packages(gridlab.gui.__path__, "gridlab.gui."):
        for _, kind in inspect.getmembers(importlib.import_module(found.name), inspect.isclass):
            if kind.__module__ == found.name and issubclass(kind, QObject | QGraphicsItem):
                qt = next(base for base in kind.__mro__ if base.__module__.startswith("PySide6"))
                for name, method in vars(kind).items():
                    if inspect.isfunction(method) and name[0] != "_" and hasattr(qt, name):
                        overrides[f"{kind.__name__}.{name}"] = hasattr(method, "__wrapped__")
    assert "Timeline.paintEvent" in overrides
    assert [name for name, is_guarded in overrides.items() if not is_guarded] == []
