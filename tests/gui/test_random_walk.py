"""Thousands of a user's actions, in any order and at any moment. pytest-qt fails on any exception."""

import random

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from gridlab.worlds.file import world_table
from gridlab.worlds.loading import BUNDLED
from gridlab.worlds.world import World
from tests.gui.driving import (
    LEFT,
    MIDDLE,
    PLAIN,
    RIGHT,
    SHIFT,
    answer,
    dialog,
    press,
    surface,
    type_into,
    world_of,
)

KEYS = [
    *"VBLRF12345678NAGEIUP",
    *("Space", "Left", "Right", "Home", "End", "Return", "Esc", "Shift+E", "Shift+P", "W"),
    *("Alt+Down", "Alt+Right", "Ctrl+Z", "Ctrl+Y", "Ctrl+=", "Ctrl+-", "Ctrl+0"),
    *("Ctrl+1", "Ctrl+2", "Ctrl+3", "Ctrl+4"),
]
ALGORITHMS = ["policy-evaluation", "policy-iteration", "value-iteration", "td", "q-learning", "actor-critic"]


class Walker:
    def __init__(self, window, seed):
        self.window, self.random = window, random.Random(seed)
        self.first = self.contents()

    def contents(self):
        return {key: value for key, value in world_table(world_of(self.window)).items() if key != "run"}

    def point(self, widget):
        return QPoint(self.random.randrange(1, widget.width()), self.random.randrange(1, widget.height()))

    def key(self):
        press(self.window, self.random.choice(KEYS))

    def drag(self, widget=None):
        widget = widget or surface(self.window)
        button = self.random.choice([LEFT, LEFT, LEFT, RIGHT, MIDDLE])
        QTest.mousePress(widget, button, self.random.choice([PLAIN, PLAIN, SHIFT]), self.point(widget))
        for _ in range(self.random.randrange(3)):
            QTest.mouseMove(widget, self.point(widget))
            if self.random.random() < 0.2:
                self.key()
        QTest.mouseRelease(widget, button, PLAIN, self.point(widget))

    def slide(self):
        self.drag(self.random.choice(list(self.window.side.rules.sliders.values())).slider)

    def scrub(self):
        self.drag(self.window.running.transport.timeline)

    def take_an_arrow(self):
        if self.window.side.paint.isVisible():
            QTest.mouseClick(self.random.choice(list(self.window.side.paint.arrows.buttons.values())), LEFT)

    def resize(self):
        if isinstance(world_of(self.window), World):
            press(self.window, "Ctrl+R")
            type_into(
                self.random.choice(list(dialog(self.window).sides.values())), str(self.random.randint(-2, 3))
            )
            answer(self.window, self.random.choice(["Resize", "Resize", "Cancel"]))
            if dialog(self.window):
                answer(self.window, "Cancel")

    def add_a_tile(self):
        if isinstance(world_of(self.window), World):
            press(self.window, "Ctrl+T")
            QTest.keyClicks(dialog(self.window).form.fields["kind"].control, self.random.choice("pcg"))
            answer(self.window, "Add")

    def switch_algorithm(self):
        self.window.workspace.document.set_run({"algorithm": self.random.choice(ALGORITHMS)})

    def close_and_think_again(self):
        if self.window.isWindowModified():
            self.window.close()
            answer(self.window, "Cancel")

    def open_another(self):
        self.window.files.open(self.random.choice(BUNDLED))
        if dialog(self.window):
            answer(self.window, "Don't Save")
        self.first = self.contents()

    def undo_everything(self):
        document = self.window.workspace.document
        while document.can_undo:
            document.undo()
        assert self.contents() == self.first
        assert not self.window.isWindowModified()


@pytest.mark.parametrize("seed", [0])
def test_a_random_walk_raises_nothing_and_undoes_to_the_first_world(window, seed):
    walker = Walker(window, seed)
    weights = {
        walker.key: 100,
        walker.drag: 30,
        walker.slide: 4,
        walker.scrub: 4,
        walker.take_an_arrow: 3,
        walker.switch_algorithm: 3,
        walker.resize: 2,
        walker.add_a_tile: 1,
        walker.close_and_think_again: 1,
        walker.open_another: 1,
        walker.undo_everything: 1,
    }
    for act in walker.random.choices(list(weights), list(weights.values()), k=2000):
        act()
        QApplication.processEvents()
    walker.undo_everything()
