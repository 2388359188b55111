"""The time to paint one frame of a table, and to follow one move of a dragged state."""

import time
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage, QPainter

from gridlab import Run, from_gymnasium, load
from gridlab.render.drawing import draw_scene, with_history
from gridlab.render.grid.scene import ListOrder, Scene
from gridlab.render.headless import start_drawing
from gridlab.render.table.diagram.places import places_in
from gridlab.render.table.forms import form_of
from gridlab.worlds.table import TableWorld
from gridlab.worlds.table_edits import as_table, placed
from tests.tables import TAXI

ROOM = QRectF(0, 0, 720, 570)


def forest(size):
    rows = []
    for age in range(size):
        rows += [
            (age, "wait", min(age + 1, size - 1), 0.9, 0),
            (age, "wait", 0, 0.1, 0),
            (age, "cut", 0, 1, 1),
        ]
    return TableWorld.from_rows(rows)


def milliseconds(scenes):
    image, times = QImage(ROOM.size().toSize(), QImage.Format.Format_ARGB32_Premultiplied), []
    for scene in scenes:
        with QPainter(image) as painter:
            began = time.process_time()
            draw_scene(painter, ROOM, scene)
            times.append(time.process_time() - began)
    return 1000 * np.median(times)


def dragged(scene):
    world, places = scene.world, places_in(scene.world)
    for step in range(9):
        moved = {name: (at.real, at.imag) for name, at in zip(world.states, places, strict=True)}
        moved[world.states[0]] = places[0].real + 0.02 * step, places[0].imag
        yield replace(scene, world=placed(world, moved), fitted_places=places)


def main():
    start_drawing()
    worlds = {
        "student": load("student-mdp"),
        "FrozenLake as a table": as_table(load("frozenlake-4x4")),
        "gambler": load("gamblers-problem"),
        "Taxi": from_gymnasium(TAXI),
        "forest of 10,000": forest(10_000),
    }
    for name, world in worlds.items():
        run = Run(world, "value-iteration", measured=True)
        run.step("sweep", 5)
        scene = with_history(Scene(world, run.frame(), listed=ListOrder("Value")))
        drag = f", a drag {milliseconds(dragged(scene)):.0f} ms" if form_of(scene) == "diagram" else ""
        print(f"{name}: a frame {milliseconds([scene] * 20):.1f} ms{drag}")


if __name__ == "__main__":
    main()
