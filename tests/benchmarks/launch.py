"""Launching the app. It needs a display, or QT_QPA_PLATFORM=offscreen."""

import json
import os
import subprocess
import sys
import tempfile
import time
from statistics import median

from tests.benchmarks.harness import Row, timed

BARE = """
import os, pyqtgraph
class Bare(pyqtgraph.PlotWidget):
    def paintEvent(self, event):
        super().paintEvent(event)
        os._exit(0)
application = pyqtgraph.mkQApp()
window = Bare()
window.show()
application.exec()
"""
OURS = """
import os
from PySide6 import QtCore
from gridlab.cli.main import main
class Loop(QtCore.QEventLoop):
    def exec(self):
        from gridlab.gui.canvas import canvas
        draw = canvas.draw_scene
        canvas.draw_scene = lambda *scene: (draw(*scene), os._exit(0))
        super().exec()
QtCore.QEventLoop = Loop
main()
"""
FIRST_STEP = """
import json, os, time
from PySide6 import QtCore
from gridlab.cli.main import main
class Loop(QtCore.QEventLoop):
    def exec(self):
        from gridlab.gui.app.session import windows
        playback, status = windows[0].workspace.playback, windows[0].transport.status
        beats, said = [], []
        def beat():
            beats.append(time.time())
            said.append(status.text)
            if playback.frame and playback.frame.position:
                stall = max(map(float.__sub__, beats[1:], beats))
                print(json.dumps([beats[-1], stall, max(said, key=said.count)]), flush=True)
                os._exit(0)
        pulse = QtCore.QTimer(interval=5, timeout=beat)
        pulse.start()
        playback.step()
        super().exec()
QtCore.QEventLoop = Loop
main()
"""


def measure(sizes):
    """With Python's bytecode cached, as it is after installing."""
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | {
            "XDG_CONFIG_HOME": folder,
            "PYTHONPYCACHEPREFIX": folder,
            "PYTHONDONTWRITEBYTECODE": "",
        }

        def run(code, kernels="kernels"):
            cache = {"XDG_CACHE_HOME": f"{folder}/{kernels}"}
            return subprocess.check_output([sys.executable, "-c", code], env=environment | cache)

        def seconds(code):
            return timed(lambda: run(code))[0]

        def first_step(kernels):
            began = time.time()
            ended, stall, said = json.loads(run(FIRST_STEP, kernels))
            return ended - began, stall, said

        first_step("kernels")
        ours, bare = map(median, zip(*[(seconds(OURS), seconds(BARE)) for _ in range(6)][1:], strict=True))
        yield Row("launch to the first frame, against a bare window", ours, bare, 1 / 1.5)
        warm = sorted(first_step("kernels") for _ in range(3))[1]
        for name, (wait, stall, said), limit in (
            ("warm", warm, 1),
            ("no kernels yet", first_step("none"), 4),
        ):
            yield Row(f"launch to the first step, {name}", wait, limit, 1, f"it says “{said}”")
            yield Row("  longest stall meanwhile", stall, 0.1, 1)
