"""The real window, offscreen, with settings of its own. pytest-qt fails a test on any exception in a slot."""

import os
import threading
from dataclasses import replace

os.environ["QT_QPA_PLATFORM"] = "offscreen"

import pytest
from PySide6.QtCore import QEvent, QSettings

import gridlab
from gridlab.gui.app.session import open_window, windows
from tests.gui.user import User


@pytest.fixture(autouse=True)
def private_settings(tmp_path):
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path / "settings"))


@pytest.fixture
def launch(qtbot, qapp, private_settings):
    """Opens windows as the app does. At the end they are closed, and must leave no thread behind."""
    threads = set(threading.enumerate())

    def launch(world=None, path=None):
        window = open_window(world, path)
        window.activateWindow()
        qtbot.waitUntil(lambda: window.isActiveWindow() or qapp.activeModalWidget() is not None)
        return window

    yield launch
    for window in list(windows):
        window.workspace.document.settle()
        window.workspace.document.mark_saved(window.workspace.document.path)
        window.close()
    qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    for thread in set(threading.enumerate()) - threads:
        thread.join(30)  # it may be compiling a kernel
        assert not thread.is_alive(), f"{thread.name} outlived the window"


@pytest.fixture
def window(launch):
    return launch()


@pytest.fixture
def start(qtbot, launch):
    def start(world="frozenlake-4x4", **run):
        world = gridlab.load(world) if isinstance(world, str) else world
        user = User(qtbot, launch(replace(world, run=run) if run else world))
        user.window.resize(1280, 720)
        user.wait()
        return user

    return start
