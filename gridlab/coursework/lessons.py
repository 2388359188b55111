"""Lessons: world files with steps. Importing this loads no numba."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cache
from typing import Any

from gridlab.coursework.moments import Moment, read_moment
from gridlab.coursework.step_worlds import WORLD_KEYS, same_world, step_world, world_keys
from gridlab.errors import InputError, within
from gridlab.formats.disk import bundled_text
from gridlab.formats.toml_text import edited, read_toml
from gridlab.formats.world_file import parse_world
from gridlab.worlds.base import BaseWorld

Step = Mapping[str, Any]

LESSONS = (
    "first-tour",
    "bellman-equation",
    "rewards-and-discounting",
    "evaluating-a-policy",
    "improving-a-policy",
    "value-against-policy-iteration",
    "asynchronous-updates",
    "crossing-frozenlake",
    "monte-carlo-against-td",
    "sarsa-against-q-learning",
    "n-steps-and-dyna",
    "features",
    "random-policies",
    "policy-gradients",
    "your-own-code",
)


def load_lesson(name: str) -> BaseWorld:
    return parse_world(bundled_text("lessons", name))


@cache
def lesson_titles() -> dict[str, str]:
    return {name: read_toml(bundled_text("lessons", name))["title"] for name in LESSONS}


def next_lesson(lesson: BaseWorld) -> str | None:
    """The name of the bundled lesson that follows this one, which is known by its title."""
    following = dict(zip(lesson_titles().values(), LESSONS[1:], strict=False))
    return following.get(lesson.title)


def moment_of(lesson: BaseWorld, index: int) -> Moment:
    """The moment that the step at this index shows. An error names the step as people count it."""
    with within(f"step {index + 1}"):
        return read_moment(lesson.steps[index], lesson)


def with_plot_named(step: Step) -> Step:
    """The step, with the plot that its experiment implies written out."""
    return {"plot": "experiment", **step} if step.get("experiment") else step


def check_steps(lesson: BaseWorld) -> None:
    """Raise InputError for the first step that is wrong."""
    for index in range(len(lesson.steps)):
        moment_of(lesson, index)


def with_steps(own: BaseWorld, steps: Iterable[Step], written_for: BaseWorld) -> BaseWorld:
    """A lesson on `own`. Each step shows what it did when the file's own world was `written_for`."""
    if not (steps := tuple(steps)):
        return replace(own, steps=()) if own.steps else own
    before = replace(written_for, title=own.title, notes=own.notes, experiment=own.experiment)
    unedited = same_world(before, own)
    if unedited and before.run == own.run:
        return replace(own, steps=steps)
    return replace(own, steps=tuple(_carried_over(step, before, own, unedited) for step in steps))


def _carried_over(step: Step, before: BaseWorld, own: BaseWorld, unedited: bool) -> Step:
    """The step, with the keys that make it show on `own` the world that it showed on `before`."""
    try:
        meant = step_world(step, before)
    except InputError:
        return step  # it stays as it was typed, to be mended
    if "world" in step or (unedited and "algorithm" in step.get("run", {})):
        return step
    kept = {key: value for key, value in step.items() if key not in WORLD_KEYS}
    return edited(step, kept | world_keys(meant, own))
