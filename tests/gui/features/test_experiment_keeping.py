"""Under random use of a lesson, an experiment that the user designed goes only where it is replaced."""

from itertools import count
from random import Random

import pytest

from gridlab.coursework.lessons import check_steps
from gridlab.experiments.design import Design
from gridlab.formats.world_file import parse_world, world_text
from tests.gui.driving import answer, dialog

LESSON = """
map = "H..S..G"
run = { algorithm = "sarsa", episodes = 4 }
[[steps]]
experiment = { vary = { alpha = [0.1, 0.5] }, seeds = 2 }
[[steps]]
plot = "return"
[[steps]]
"""
ACTS = "design design mistype compare add edit update save turn turn paint open_run rename undo"
PLOTS = "Experiment", "Return, smoothed"


class Teacher:
    """Each design is known by its number of seeds. An act returns the experiment that it may replace."""

    def __init__(self, user, seed):
        self.user, self.window, self.document = user, user.window, user.document
        self.lessons, self.experiments = user.window.lessons, user.window.workspace.experiments
        self.lesson, self.random, self.numbers = self.lessons.model, Random(seed), count(100)

    def settle(self):
        self.user.until(lambda: self.lessons.steps.is_ready() and self.experiments.share is None)
        self.user.wait()

    def designs(self):
        worlds = self.document.home.world, *(trial.world for trial in self.lesson.trials())
        tables = (
            *(world.experiment for world in worlds),
            *(s.get("experiment", {}) for s in self.lesson.steps),
        )
        return {table["seeds"] for table in tables if table.get("seeds", 0) >= 100}

    def design(self, values="0.3, 0.6"):
        world, number = self.document.world, next(self.numbers)
        self.experiments.start(Design(world, world.run, ({"gamma": values},), number), saved=True)
        assert number in self.designs()
        return world.experiment

    def mistype(self):
        self.design("x")

    def compare(self):
        self.experiments.start(Design.of_planning_methods(self.document.world))

    def add(self):
        self.lessons._add()
        dialog(self.window).plot.setCurrentText(self.random.choice(PLOTS))
        answer(self.window, "Add")

    def edit(self):
        if self.lesson.visit:
            self.lessons._edit()
            dialog(self.window).plot.setCurrentText(self.random.choice(PLOTS))
            answer(self.window, "OK")

    def update(self):
        step = self.lesson.steps[self.lesson.index] if self.lesson.visit else {}
        if self.lesson.visit:
            self.lessons._retake()
        return step.get("experiment")

    def save(self):
        if len(loose := self.lesson.loose_changes()) != 1:
            return None
        step = self.lesson.steps[index := self.lesson.index_of(loose[0])]
        choice = self.random.choice(["Leave Out", "Add as a New Step", f"Update Step {index + 1}"])
        self.lessons.ask_about_changes(lambda: None)
        answer(self.window, choice)
        return step.get("experiment") if "Update" in choice else None

    def turn(self):
        if self.random.random() < 0.5:
            self.lesson.go_to(self.random.randrange(len(self.lesson.steps)))
        else:
            self.lesson.show(self.random.choice([self.document.home, *self.lesson.trials()]))

    def paint(self):
        self.document.edit(self.document.world.with_rules(step_reward=-self.random.random()), "Edit")

    def open_run(self):
        if self.experiments.findings:
            self.experiments.open_run(0, 0, 0, self.window.files.after_keeping_work)

    def rename(self):
        if findings := self.experiments.findings:
            self.experiments.restyle(names={findings.curve_names[0]: str(self.random.random())})

    def undo(self):
        self.document.undo()
        self.settle()
        self.document.redo()


@pytest.mark.parametrize("seed", range(6))
def test_no_design_is_lost(start, seed):
    teacher = Teacher(start(parse_world(LESSON)), seed)
    teacher.settle()
    acts = teacher.random.choices(ACTS.split(), k=25)
    for done, act in enumerate(acts, 1):
        before, replaced = teacher.designs(), getattr(teacher, act)() or {}
        teacher.settle()
        assert before - teacher.designs() <= {replaced.get("seeds")}, acts[:done]
        assert teacher.document.modified or not teacher.document.home.world.experiment
    check_steps(parse_world(world_text(teacher.document.whole())))
