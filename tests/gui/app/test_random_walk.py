"""Thousands of a user's actions, in any order and at any moment. pytest-qt fails on any exception.

GRIDLAB_WALKS=20 takes that many different walks.
"""

import os
import random

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog

from gridlab.coursework.lessons import LESSONS
from gridlab.formats.loading import BUNDLED
from gridlab.formats.world_table import world_table
from gridlab.gui.features.checking import CheckDialog
from gridlab.gui.panels.tile_settings import TileSettingsPanel
from gridlab.worlds.world import World
from tests.coursework.filled_in import filled_in, saved
from tests.gui.driving import (
    LEFT,
    MIDDLE,
    PLAIN,
    RIGHT,
    SHIFT,
    answer,
    choose,
    dialog,
    pick_file,
    press,
    surface,
    turn_wheel,
    type_into,
    world_of,
)

KEYS = [
    *"VBLRF12345678NAGEIUP",
    *("Space", "Left", "Right", "Home", "End", "Return", "Esc", "Shift+E", "Shift+P", "W"),
    *("Alt+Down", "Alt+Right", "Ctrl+Z", "Ctrl+Y", "Ctrl+=", "Ctrl+-", "Ctrl+0"),
    *"SSXO9",
    *("Delete", "Ctrl+A", "Ctrl+C", "Ctrl+X", "Shift+H", "Shift+V", "Shift+R"),
    *("Shift+Left", "Shift+Down", "Ctrl+5"),
    *("Q", "Shift+Space", "Shift+K"),
    *("Ctrl+1", "Ctrl+2", "Ctrl+3", "Ctrl+4"),
    *(
        "PgDown",
        "PgDown",
        "PgUp",
        "Backspace",
        "Ctrl+Shift+PgUp",
        "Ctrl+Shift+PgDown",
        "D",
        "Up",
        "Shift+I",
        "]",
    ),
]
ALGORITHMS = [
    "policy-evaluation",
    "policy-iteration",
    "value-iteration",
    "optimum",
    "td",
    "q-learning",
    "actor-critic",
]
TABLES = ["recycling-robot", "student-mdp", "gamblers-problem", "rock-paper-scissors"]
TYPED = ["0", "1", "1/2", "-3", "end", "low", "<b>", ""]
ANSWERS = ["0 0 0 0\n" * 4, "[[1, 2], [3]]", "> > v\n^ < G", "", "nonsense"]


class RandomUser:
    def __init__(self, window, seed, qtbot, folder):
        self.window, self.random, self.qtbot, self.folder = window, random.Random(seed), qtbot, folder
        self.playback = window.workspace.playback
        self.first = self.contents()

    def contents(self):
        table = world_table(self.window.workspace.document.home.world)
        return {key: value for key, value in table.items() if key != "run"}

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
        self.drag(self.random.choice(list(self.window.canvas_panel.header.rules.sliders.values())).slider)

    def scrub(self):
        self.drag(self.window.transport.timeline)

    def take_an_arrow(self):
        if self.window.paint.isVisible():
            QTest.mouseClick(self.random.choice(list(self.window.paint.arrows.buttons.values())), LEFT)

    def resize(self):
        if isinstance(world_of(self.window), World):
            choose(self.window, "Edit", "Resize")
            type_into(
                self.random.choice(list(dialog(self.window).sides.values())), str(self.random.randint(-2, 3))
            )
            answer(self.window, self.random.choice(["Resize", "Resize", "Cancel"]))
            if QApplication.activeModalWidget():
                answer(self.window, "Cancel")

    def drag_an_edge(self):
        if self.window.canvas.table:
            return
        press(self.window, "Ctrl+5")
        canvas = surface(self.window)
        corner = self.window.canvas.panes()[0].grid.shown.bottomRight().toPoint() + QPoint(4, 4)
        QTest.mousePress(canvas, LEFT, PLAIN, corner)
        QTest.mouseMove(canvas, corner + QPoint(*(self.random.randint(-90, 70) for _ in "xy")))
        if self.random.random() < 0.2:
            self.key()
        QTest.mouseRelease(canvas, LEFT, PLAIN, corner)

    def paste(self):
        if isinstance(world_of(self.window), World):  # any other world would be closed for the map
            press(self.window, "Ctrl+V")

    def change_rows(self):
        row = self.random.choice(self.window.canvas.selection.line_rows())
        if row.enabled():
            row.run()

    def change_a_tile(self):
        press(self.window, "Ctrl+5")
        panel = self.window.findChild(TileSettingsPanel)
        buttons = [panel.more, panel.duplicate, panel.delete, *panel.form.heading.buttons.values()]
        if shown := [each for each in (*buttons, panel.form.aim) if each.isVisible()]:
            self.random.choice(shown).click()

    def add_a_tile(self):
        if isinstance(world_of(self.window), World):
            choose(self.window, "Edit", "New Tile")
            QTest.keyClicks(dialog(self.window).form.fields["kind"].control, self.random.choice("pcg"))
            answer(self.window, "Add")

    def open_a_table(self):
        self.window.files.open(self.random.choice(TABLES))
        if QApplication.activeModalWidget():
            answer(self.window, "Don't Save")
        self.first = self.contents()

    def drag_a_state(self):
        if table := self.window.canvas.table:
            self.random.choice(list(self.window.canvas_panel.forms.buttons.values())).click()
            if centres := getattr(sheet := table.picture(), "centres", None):
                canvas = surface(self.window)
                QTest.mousePress(canvas, LEFT, PLAIN, sheet.in_room(self.random.choice(centres)).toPoint())
                QTest.mouseMove(canvas, self.point(canvas))
                if self.random.random() < 0.3:
                    self.key()
                QTest.mouseRelease(canvas, LEFT, PLAIN, self.point(canvas))

    def edit_the_table(self):
        self.window.workspace.view.show_settings = bool(self.window.canvas.table)
        if self.window.side.shows_table and (editor := self.window.side.settings.editor).isVisible():
            index = editor.model.index(self.random.randrange(8), self.random.randrange(5))
            editor.rows.setCurrentIndex(index)
            if index.isValid() and self.random.random() < 0.5:
                editor.model.setData(index, self.random.choice(TYPED))
            else:
                self.random.choice([editor.add, editor.add, editor.remove, editor.delete]).click()
            field = self.random.choice(list(editor.form.fields.values()))
            if field.isEnabled() and self.random.random() < 0.3:
                QTest.keyClicks(field.control, self.random.choice([*TYPED, "y"]))
                QTest.keyClick(field.control, Qt.Key.Key_Return)

    def switch_algorithm(self):
        self.playback.watch(None)
        self.window.workspace.document.set_run({"algorithm": self.random.choice(ALGORITHMS)})

    def watch_a_program(self):
        name = self.random.choice(["value_iteration", "q_learning"])
        self.window.programs.watch(saved(self.folder, filled_in(name, *self.random.choice([(), ["r"]]))))
        self.qtbot.waitUntil(lambda: self.playback.idle, timeout=60_000)

    def close_and_think_again(self):
        if self.window.isWindowModified():
            self.window.close()
            answer(self.window, "Cancel")

    def open_another(self):
        if self.random.random() < 0.5:
            self.window.files.open(self.random.choice(BUNDLED))
        else:
            self.window.lessons.open(self.random.choice(LESSONS))
        if QApplication.activeModalWidget():
            answer(self.window, "Don't Save")
        self.first = self.contents()

    def present_or_leave(self):
        press(self.window, "F5")
        self.random.choice(self.window.presentation.rows()[:4]).run()

    def add_a_step(self):
        choose(self.window, "Lessons", "Add This Moment")
        self.playback.cancel()
        self.qtbot.waitUntil(lambda: bool(QApplication.activeModalWidget()), timeout=120_000)
        if words := getattr(dialog(self.window), "text", None):
            words.setPlainText("A step")
            answer(self.window, "Add")

    def export(self):
        choose(self.window, "File", "Export")
        export = dialog(self.window)
        QTest.keyClick(export.subjects, Qt.Key.Key_Home)
        for _ in range(self.random.randrange(export.subjects.count())):
            QTest.keyClick(export.subjects, Qt.Key.Key_Down)
        self.random.choice(list(export.formats.buttons.values())).click()
        answer(self.window, self.random.choice(["Save…", "Cancel"]))
        if dialog(self.window) is not export and QApplication.activeModalWidget():
            pick_file(self.window, self.folder / f"export{self.random.randrange(10**9)}")

    def check_an_answer(self):
        choose(self.window, "Run", "Check")
        check = self.window.findChild(CheckDialog)
        check.box.setPlainText(self.random.choice(ANSWERS))
        check.check()

    def study(self):
        press(self.window, self.random.choice(["T", "Ctrl+G", "Ctrl+M"]))

    def run_until(self):
        self.random.choice(self.window.transport.until.menu().actions()).trigger()

    def run_episodes(self):
        self.window.policy_stats.sample.click()

    def put_a_pin_beside(self):
        if pins := self.window.workspace.comparisons.pins:
            self.window.workspace.comparisons.toggle_beside(self.random.choice(pins))

    def choose_a_plot(self):
        plots = self.window.plots
        if offered := plots.offered():
            plots.choose(self.random.choice(plots.panes), self.random.choice(offered))

    def zoom_a_plot(self):
        """With the wheel, a drag or a row of its menu, and then read it out."""
        if panes := [pane for pane in self.window.plots.panes if pane.isVisible()]:
            pane, random = self.random.choice(panes), self.random
            start, end = (
                QPoint(random.randrange(pane.width()), random.randrange(pane.height())) for _ in "ab"
            )
            turn_wheel(pane.viewport(), start, random.randint(-9, 30))
            button = random.choice([LEFT, MIDDLE])
            QTest.mousePress(pane.viewport(), button, pos=start)
            QTest.mouseMove(pane.viewport(), end)
            QTest.mouseRelease(pane.viewport(), button, pos=end)
            if (row := random.choice(pane.axis_rows())).enabled():
                row.run()
            QTest.mouseMove(pane.viewport(), start)

    def close_a_dialog(self):
        if shown := [each for each in self.window.findChildren(QDialog) if each.isVisible()]:
            self.random.choice(shown).reject()

    def linger(self):
        """So that frames and the results of jobs arrive between the other actions."""
        QTest.qWait(20)

    def dismiss_messages(self):
        QApplication.processEvents()
        while message := QApplication.activeModalWidget():
            message.reject()
            QApplication.processEvents()

    def undo_everything(self):
        document = self.window.workspace.document
        while document.can_undo:
            document.undo()
        assert self.contents() == self.first
        assert not self.window.isWindowModified()


@pytest.mark.parametrize("seed", range(int(os.environ.get("GRIDLAB_WALKS", 1))))
def test_a_random_walk_raises_nothing_and_undoes_to_the_first_world(window, seed, qtbot, tmp_path):
    QApplication.clipboard().clear()  # a world that another test left there would be opened by a paste
    walker = RandomUser(window, seed, qtbot, tmp_path)
    weights = {
        walker.key: 100,
        walker.drag: 30,
        walker.slide: 4,
        walker.scrub: 4,
        walker.take_an_arrow: 3,
        walker.switch_algorithm: 3,
        walker.watch_a_program: 0.3,
        walker.resize: 2,
        walker.drag_an_edge: 2,
        walker.change_rows: 3,
        walker.paste: 3,
        walker.change_a_tile: 3,
        walker.add_a_tile: 1,
        walker.open_a_table: 1,
        walker.drag_a_state: 8,
        walker.edit_the_table: 8,
        walker.close_and_think_again: 1,
        walker.open_another: 2,
        walker.present_or_leave: 1,
        walker.add_a_step: 1,
        walker.export: 1,
        walker.check_an_answer: 1,
        walker.study: 1,
        walker.run_episodes: 1,
        walker.run_until: 2,
        walker.put_a_pin_beside: 2,
        walker.choose_a_plot: 2,
        walker.zoom_a_plot: 2,
        walker.close_a_dialog: 4,
        walker.linger: 8,
        walker.undo_everything: 1,
    }
    for act in walker.random.choices(list(weights), list(weights.values()), k=2000):
        act()
        walker.dismiss_messages()
    walker.undo_everything()
