"""The window: launch, frames and edits. It needs a display, or QT_QPA_PLATFORM=offscreen."""

import os
import subprocess
import sys
import tempfile
from dataclasses import replace
from functools import partial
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
CELL_SIZES = (None, 1, 8, 20, 34, 64, 200)


def measure(sizes):
    with tempfile.TemporaryDirectory() as folder:
        yield launch(folder)
        yield from in_the_window(folder, sizes)


def launch(folder):
    """With Python's bytecode cached, as it is after installing."""
    environment = os.environ | {
        "XDG_CONFIG_HOME": folder,
        "PYTHONPYCACHEPREFIX": folder,
        "PYTHONDONTWRITEBYTECODE": "",
    }

    def seconds(code):
        return timed(lambda: subprocess.run([sys.executable, "-c", code], env=environment, check=True))[0]

    ours, bare = map(median, zip(*[(seconds(OURS), seconds(BARE)) for _ in range(8)][1:], strict=True))
    return Row("launch to the first frame, against a bare window", ours, bare, 1 / 1.5)


def in_the_window(folder, sizes):
    from PySide6.QtCore import QSettings
    from PySide6.QtTest import QTest
    from PySide6.QtWidgets import QApplication

    from gridlab.gui.canvas.scene import Camera
    from gridlab.gui.session import open_window
    from gridlab.runs.frame import Place
    from gridlab.worlds.edits import resized
    from gridlab.worlds.generators import GENERATORS
    from tests.gui.driving import click, press

    _application = QApplication.instance() or QApplication([])
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
    window = open_window()
    window.resize(1920, 1080)
    document, playback, canvas = window.workspace.document, window.workspace.playback, window.stage.canvas

    def settle():
        QTest.qWait(50)
        while not playback.idle:
            QTest.qWait(20)

    def shown(job):
        seconds = timed(lambda: (job(), canvas.viewport().repaint()))[0]
        settle()
        return seconds

    settle()
    items = an_item_for_each_cell(canvas.size())
    for side in sizes:
        lake = GENERATORS["lake"].make(rows=side, columns=side, holes=0.05)
        document.open(replace(lake, run={"algorithm": "value-iteration"}))
        playback.go_to(Place("sweep", 100))
        settle()
        frames = []
        for size in CELL_SIZES:
            canvas.camera = size and Camera(size, side, side)
            frames.append(timed(canvas.viewport().repaint, 15)[0])
        yield Row(f"a frame at the slowest zoom, {side}²", max(frames), items, 10)
        canvas.fit()
        edits = {}
        for name, key in (("paint", "2"), ("fill", "F")):
            press(window, key)
            QTest.qWait(400)
            edits[name] = shown(partial(click, window, (side // 2 + len(edits) * 9, side // 2)))
        edits["undo"] = shown(partial(press, window, "Ctrl+Z"))
        edits["resize"] = shown(lambda: document.edit(resized(document.world, top=5), "Resize"))
        yield from (Row(f"{name} and redraw, {side}²", seconds) for name, seconds in edits.items())
    document.stack.setClean()
    window.close()


def an_item_for_each_cell(size, side=32):
    """A frame drawn in the usual way: an item for each cell, its number and its arrow."""
    import pyqtgraph
    from PySide6.QtGui import QColor
    from PySide6.QtTest import QTest
    from PySide6.QtWidgets import QGraphicsRectItem

    plot, cells = pyqtgraph.PlotWidget(), []
    for state in range(side * side):
        row, column = divmod(state, side)
        cells.append(
            (QGraphicsRectItem(column, row, 1, 1), pyqtgraph.TextItem(), pyqtgraph.ArrowItem(headLen=6))
        )
        for item in cells[-1]:
            plot.addItem(item)
        for item in cells[-1][1:]:
            item.setPos(column + 0.5, row + 0.5)
    plot.resize(size)
    plot.show()
    QTest.qWait(100)
    ticks = iter(range(100))

    def frame():
        tick = next(ticks)
        for state, (box, number, arrow) in enumerate(cells):
            box.setBrush(QColor((state + tick) % 256, 160, 200))
            number.setText(f"{(state + tick) / 2000:.3f}")
            arrow.setRotation(90 * tick)
        plot.viewport().repaint()

    seconds = timed(frame, 5)[0]
    plot.close()
    return seconds
