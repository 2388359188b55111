"""The whole window at 1920×1080: frames and stalls. It needs a display, or QT_QPA_PLATFORM=offscreen."""

import itertools
import math
import tempfile
from functools import partial
from pathlib import Path

from tests.benchmarks.harness import Row, timed

CELL_SIZES = (None, 1, 8, 20, 34, 64, 200)
LONG_RUN = {"algorithm": "value-iteration", "theta": 1e-300}
PATIENCE = 0.1


def measure(sizes):
    from tests.benchmarks.seat import Seat

    with tempfile.TemporaryDirectory() as folder:
        seat = Seat(folder)
        items = an_item_for_each_cell(seat.canvas.size())
        for side in (8, *sizes):
            yield from playing(seat, side, items)
        yield from learning(seat, min(sizes))
        for side in sizes:
            yield painting_live(seat, side)
        yield from stalls(seat, max(sizes), Path(folder))
        seat.leave()


def rate_in_play(seat, speed):
    seat.playback.set_speed(speed)
    seat.playback.play()
    seat.wait(0.2)
    rate = seat.frame_rate()
    seat.playback.pause()
    seat.settle()
    return rate


def playing(seat, side, items):
    from gridlab.render.grid.scene import Camera

    seat.open_lake(side, **LONG_RUN)
    seat.window.workspace.view.selected = (side - 2, side - 2)
    yield Row(f"playing 100 sweeps a second, {side}²", rate_in_play(seat, 100), unit="fps")
    frames = {}
    for size in CELL_SIZES:
        seat.canvas.camera = size and Camera(size, side, side)
        frames[size] = timed(seat.canvas.viewport().repaint, 15)[0]
    size = max(frames, key=frames.get)
    note = f"cells of {size} pixels" if size else "fitted"
    yield Row(f"a frame at the slowest zoom, {side}²", frames[size], items, 10, note)


def learning(seat, side):
    for algorithm in ("td", "q-learning", "actor-critic"):
        seat.open_lake(side, algorithm=algorithm, episodes=10**9)
        yield Row(f"{algorithm} flat out, {side}²", rate_in_play(seat, math.inf), unit="fps")


def painting_live(seat, side):
    """Walls are drawn across the world, by a mouse that reports 125 times a second."""
    from PySide6.QtCore import QPoint, Qt, QTimer
    from PySide6.QtTest import QTest

    from tests.gui.driving import LEFT, PLAIN, spot, surface

    seat.open_lake(side, algorithm="optimum")
    seat.window.workspace.hold("#")
    start, canvas = spot(seat.window, (side // 2, side // 10)), surface(seat.window)
    pace = max(2, seat.canvas.panes()[0].grid.size)  # a new cell each time
    points = (
        start + QPoint(round(abs((n * pace + 400) % 800 - 400)), round(n * pace / 16))
        for n in itertools.count()
    )
    mouse = QTimer(interval=8, timerType=Qt.TimerType.PreciseTimer)
    mouse.timeout.connect(lambda: QTest.mouseMove(canvas, next(points)))
    QTest.mousePress(canvas, LEFT, PLAIN, start)
    mouse.start()
    rate = seat.frame_rate(2)
    mouse.stop()
    QTest.mouseRelease(canvas, LEFT, PLAIN, next(points))
    seat.settle()
    return Row(f"the optimum following a stroke, {side}²", rate, unit="fps")


def stalls(seat, side, folder):
    from gridlab.gui.features.export.exporter import Exporter
    from gridlab.runs.frame import Place
    from gridlab.worlds.edits import resized
    from tests.gui.driving import click, press

    window, exporter, path = (
        seat.window,
        Exporter(seat.window, seat.window.workspace, seat.canvas, seat.window.plots),
        folder / "lake.gridlab",
    )

    def export(name):
        exporter.save(exporter.picture(exporter.shown()), folder / name)

    def zoom():
        for key in ["Ctrl+="] * 12 + ["Ctrl+0"]:
            press(window, key)
            seat.wait(0.01)

    seat.open_lake(side, **LONG_RUN)
    seat.document.mark_saved(path)
    jobs = {
        "play": partial(rate_in_play, seat, math.inf),
        "seek far back": partial(seat.playback.go_to, Place("sweep", 37)),
        "zoom": zoom,
        "paint": lambda: (press(window, "2"), click(window, (side // 2, side // 2))),
        "take up the fill": lambda: (press(window, "F"), seat.wait(0.4)),
        "fill": partial(click, window, (side // 2 + 9, side // 2)),
        "undo": partial(press, window, "Ctrl+Z"),
        "resize": lambda: seat.document.edit(resized(seat.document.world, top=5), "Resize"),
        "save": window.files.save,
        "export a PNG": partial(export, "lake.png"),
        "export an SVG": partial(export, "lake.svg"),
        "export a table": lambda: exporter.save(exporter.picture({"table": None}), folder / "lake.csv"),
        "open": partial(window.files.open, path),
    }
    for name, job in jobs.items():
        stall, seconds = seat.longest_stall(job)
        assert not seat.application.activeModalWidget(), f"{name} was refused"
        yield Row(f"longest stall: {name}, {side}²", stall, PATIENCE, 1, f"all done in {seconds:.1f} s")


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
