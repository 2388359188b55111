import os
import subprocess
import sys
import threading

import numba
import pytest

from gridlab.gui.model.interpreter import load_numba
from gridlab.gui.model.jobs import COMPILING, Cancelled, Job


def test_a_job_says_that_it_compiles_and_can_stop_before_that_is_done():
    def probe():
        raise NotImplementedError

    @numba.extending.overload(probe)
    def in_the_middle_of_compiling():
        said.append(threading.current_thread().wait.words)
        threading.current_thread().stop()
        return lambda: 1

    load_numba()
    said, kernel = [], numba.njit(lambda: probe())
    with pytest.raises(Cancelled):
        Job(lambda progress: kernel(), "Working").result()
    assert said[0] == COMPILING and not kernel.signatures


HOST = """
import gc, sys
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication
import gridlab
from gridlab.cli.main import main
from gridlab.gui.app.session import windows

def state():
    frozen = tuple(all(each is not mine for each in gc.get_objects()) for mine in (early, late))
    return sys.getswitchinterval(), gc.isenabled(), gc.get_threshold(), frozen

def close_when(ready):
    def look():
        if windows and ready():
            during.append(state())
            windows[0].close()
    pulse.timeout.connect(look)

def running():
    return windows[0].workspace.playback.frame

application, early, during = QApplication([]), [], []
pulse = QTimer(interval=1)
pulse.start()
sys.setswitchinterval(0.02)
gc.set_threshold(900, 11, 12)
gc.freeze()
late = []
before = state()
"""


def in_a_host(folder, code):
    environment = os.environ | {"XDG_CONFIG_HOME": str(folder)}
    command = [sys.executable, "-c", HOST + code]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stdout) == (0, "True\n"), done.stderr


@pytest.mark.parametrize(
    "setting",
    [
        "close_when(running)",
        "close_when(running); gc.disable(); before = state()",
        "close_when(lambda: 'numba' in sys.modules)  # while it is loading",
    ],
)
def test_show_leaves_its_host_as_it_was(tmp_path, setting):
    in_a_host(tmp_path, f"{setting}\ngridlab.show()\nprint(state() == before and during[0][0] < 0.001)")


def test_show_changes_nothing_inside_the_hosts_own_event_loop(tmp_path):
    code = "close_when(running); QTimer.singleShot(0, gridlab.show); application.exec()"
    in_a_host(tmp_path, f"{code}\nprint(during[0] == state() == before)")


def test_the_command_freezes_what_it_has_loaded(tmp_path):
    in_a_host(tmp_path, "close_when(running); main([]); print(during[0][3] == (True, True) != before[3])")
