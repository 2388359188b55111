"""Reading and writing steps."""

import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from gridlab import Run, World, load
from gridlab.coursework.lessons import LESSONS, check_steps, load_lesson, moment_of, with_steps
from gridlab.coursework.moments import Moment, moment_keys, play, read_moment, route_to
from gridlab.coursework.step_worlds import same_world, step_world, world_keys
from gridlab.errors import InputError
from gridlab.formats.loading import BUNDLED
from gridlab.formats.world_file import parse_world, world_text
from gridlab.runs.settings import resolve
from gridlab.worlds import edits
from gridlab.worlds.table_edits import with_row

OWN = World.from_map(["S..", "..G"], gamma=0.8, bump_reward=-1)
LESSON = 'map = """\nS..\n..G\n"""\n[[steps]]\ntext = "Fine."\n[[steps]]\n'


def with_hole(world, cell=(0, 1)):
    return edits.painted(world, edits.line(world.shape, cell, cell), "H")


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ("titel = 'x'", "unknown key 'titel'; did you mean 'title'"),
        ("gamma = 1", "write gamma as rules = "),
        ("text = [1]", "text must be text"),
        ("world = 'frozenlake'", "unknown bundled world 'frozenlake'; did you mean"),
        ("world = { rules = { gamma = 1 } }", "world: there is no map"),
        ("rules = { gamma = 2 }", "rules: gamma must be from 0 to 1"),
        ("run = 'td'", "run must be a table"),
        ("run = { algorithm = 'tdd' }", "unknown algorithm 'tdd'"),
        ("map = 'SX'", "X"),
        ("map = '##'", "nowhere to start"),
        ("paint = { H = [0, 1] }", "paint: H must be a list of cells"),
        ("paint = { H = [[5, 1]] }", r"paint: the cell \(5, 1\) is off the 2×3 map"),
        ("cell = [-1, 0]", "off the 2×3 map"),
        ("at = 'episode 3'", "at: for policy-iteration, write .*'sweep 3'"),
        ("at = 3", "at: for policy-iteration"),
        ("at = 'sweep 1.5'", "whole number"),
        ("at = ['end', 'improve']", "nothing can come after 'end'"),
        ("at = 'improve (1, 2)'", r"\(1, 2\) takes no action"),
        ("plot = 'gradients'", "policy-iteration has no plot 'gradients'"),
        ("step_by = 'episode'", "unknown step_by"),
        ("pins = ['td']", "each pin must be a table"),
        ("pins = [{}, { seeds = 0 }]", "pin 2: seeds must be from 1"),
        ("pins = [{ map = 'SG', beside = true }]", "pin 1: only a world of the same size"),
    ],
)
def test_a_bad_step_is_named(step, message):
    with pytest.raises(InputError, match=f"^step 2: .*{message}"):
        check_steps(parse_world(LESSON + step))


def test_a_step_changes_only_what_it_names():
    world = step_world(
        {"paint": {"H": [[0, 1]]}, "rules": {"success": "1/2"}, "tiles": {"G": {"reward": 5}}}, OWN
    )
    assert world.rows == ["SH.", "..G"] and world.tile_at((1, 2)).reward == 5
    assert (world.rules.gamma, world.rules.success, world.rules.bump_reward) == (0.8, 0.5, -1)


def test_options_add_to_the_run_and_an_algorithm_replaces_it():
    own = replace(OWN, run={"algorithm": "td", "alpha": 0.1})
    assert step_world({"run": {"seed": 1}}, own).run == {"algorithm": "td", "alpha": 0.1, "seed": 1}
    assert step_world({"run": {"algorithm": "sarsa"}}, own).run == {"algorithm": "sarsa"}


@pytest.mark.parametrize(
    ("world", "keys"),
    [
        (OWN, {}),
        (with_hole(OWN), {"paint": {"H": [[0, 1]]}}),
        (OWN.with_rules(gamma=0.9), {"rules": {"gamma": 0.9}}),
        (World.from_map(["SG"]), {"world": {"map": "SG\n"}}),
        (edits.resized(OWN, right=1), {"map": "S...\n..G.\n"}),
        (load("bridge-grid").with_rules(gamma=0.5), {"world": "bridge-grid", "rules": {"gamma": 0.5}}),
        (load("cliff-walking"), {"world": "cliff-walking", "run": dict(load("cliff-walking").run)}),
        (
            load("jacks-car-rental").with_parameters(rent=7),
            {"world": "jacks-car-rental", "car_rental": {"rent": 7}},
        ),
    ],
)
def test_a_world_is_written_briefly(world, keys):
    assert world_keys(world, OWN) == keys


@pytest.mark.parametrize("own", BUNDLED)
def test_any_world_can_be_a_step_of_any_other(own):
    own = load(own)
    worlds = [replace(load(name), title=own.title, notes=own.notes) for name in BUNDLED]
    lesson = parse_world(world_text(replace(own, steps=tuple(world_keys(each, own) for each in worlds))))
    for index, world in enumerate(worlds):
        shown = moment_of(lesson, index).world
        assert same_world(shown, world) and resolve(shown) == resolve(world)


@pytest.mark.parametrize(
    ("run", "moves", "at"),
    [
        ({}, [("step", "backup", 7)], "backup 7"),
        ({}, [("finish",)], "end"),
        (
            {},
            [("step", "sweep", 2), ("improve",), ("evaluate", (0, 1)), ("step", "sweep", 3)],
            ["sweep 2", "improve", "evaluate (0, 1)", "sweep 7"],
        ),
        ({}, [("evaluate",), ("improve",), ("back",)], "evaluate"),
        ({"algorithm": "td", "episodes": 5}, [("finish",), ("step", "episode", 5)], "episode 10"),
    ],
)
def test_a_place_is_written_and_reached_again(run, moves, at):
    first = Run(replace(OWN, run=run))
    for name, *arguments in moves:
        getattr(first, name)(*arguments)
    keys = moment_keys(Moment(first.world, route_to(first.frame())), OWN)
    assert keys["at"] == at
    moment = read_moment(keys, OWN)
    again = play(moment.world, moment.route)
    assert again.position == first.position
    np.testing.assert_array_equal(again.values, first.values)
    np.testing.assert_array_equal(again.policy, first.policy)


@pytest.mark.parametrize("name", LESSONS)
def test_editing_the_files_world_leaves_every_step_as_it_was(name):
    before = load_lesson(name)
    is_painted = isinstance(before, World)
    changed = with_hole(edits.resized(before, bottom=1)) if is_painted else with_row(before)
    edited = replace(changed.with_rules(gamma=0.1), run={"algorithm": "td"})
    after = parse_world(world_text(with_steps(edited, before.steps, before)))
    assert after.rows == edited.rows
    for index, step in enumerate(before.steps):
        old, new = moment_of(before, index), moment_of(after, index)
        assert same_world(old.world, new.world) and after.steps[index]["text"] == step["text"]
        assert moment_keys(old, before) == moment_keys(new, before)


def test_an_untouched_lesson_is_saved_as_it_was_typed():
    lesson = load_lesson("first-tour")
    assert world_text(with_steps(lesson, lesson.steps, lesson)) == lesson.source


def test_opening_a_lesson_loads_no_numba():
    code = (
        "import sys; from gridlab.coursework.lessons import *; "
        "[check_steps(load_lesson(name)) for name in LESSONS]; assert 'numba' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_the_manuals_example_plays_and_its_list_is_whole():
    page = (Path(__file__).parents[2] / "docs" / "lessons.md").read_text("utf-8")
    lesson = parse_world(page.split("```toml\n")[1].split("```")[0])
    moments = [moment_of(lesson, index) for index in range(3)]
    first, icy, by_hand = (play(moment.world, moment.route) for moment in moments)
    assert first.values[0].tolist() == [0, 0.9, 1, 0] and "By hand" in by_hand.reason
    assert play(moments[1].pins[0].world, moments[1].pins[0].route).counts["backups"] > icy.counts["backups"]
    assert all(f"| `{name}` |" in page for name in LESSONS)
