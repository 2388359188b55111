"""A file's comments stay with what they describe, whatever is done to a lesson's steps."""

import random
import re
from dataclasses import replace

import pytest

from gridlab.coursework.lessons import with_steps
from gridlab.formats.toml_text import edited
from gridlab.formats.world_file import parse_world, world_text
from gridlab.worlds import edits

HEAD = '''# For week 3
map = """
S.#
#.G
"""

# The rules
[rules]
gamma = 0.9  # patient
'''
HEADING, FOOT = "\n# ---- The lesson ----\n", "\n# The end\n"
A = """
# a: above
[[steps]]  # a: header
title = "Alpha"
# a: inside
text = "Watch the start."  # a: beside
at = "end"
# a: below
"""
B = '''
# b: above
# b: above too
[[steps]]
title = "Beta"
text = """
[[steps]]
# not a comment"""
at = "sweep 2"  # b: beside

# b: its rules
[steps.rules]
gamma = 0.5
'''
C = """
# c: above
[[steps]]
title = "Gamma"
text = "Compare two runs."
cell = [  # c: in a list
  0, 1,
]

# c: first pin
[[steps.pins]]
label = "one"

# c: second pin
[[steps.pins]]
label = "two"
"""
BLOCKS = (A, B, C)


def lesson(*blocks):
    return HEAD + HEADING + "".join(blocks) + FOOT


WORLD = parse_world(lesson(*BLOCKS))


def saved(*steps):
    return world_text(replace(WORLD, steps=steps))


@pytest.mark.parametrize("order", ["", "0", "1", "2", "01", "02", "12", "10", "21", "102", "201", "210"])
def test_steps_move_and_go_with_their_own_comments_only(order):
    steps = (WORLD.steps[int(index)] for index in order)
    assert saved(*steps) == lesson(*(BLOCKS[int(index)] for index in order))


def test_a_new_step_takes_no_comment():
    a, b, c = WORLD.steps
    new = '\n[[steps]]\ntitle = "New"\nat = "end"\n'
    assert saved(a, {"title": "New", "at": "end"}, b, c) == lesson(A, new, B, C)
    assert saved(b, c, {"title": "New", "text": "Last."}).count("# a:") == 0
    assert saved({"title": "New", "at": "end"}, a, b, c) == lesson(new, A, B, C)


def test_a_step_that_is_rewritten_and_moved_keeps_its_comments():
    a, b, c = WORLD.steps
    assert '# b: above too\n[[steps]]\ntitle = "Other"' in saved(edited(b, {"title": "Other"}), c, a)


def test_a_step_that_takes_the_place_of_a_like_one_takes_none_of_its_comments():
    a, b, c = WORLD.steps
    assert "# a:" not in saved({**a, "at": "sweep 1"}, b, c)


def test_steps_that_are_equal_or_trade_their_words_keep_their_own_comments():
    one, two = (f'\n# {name}\n[[steps]]\nat = "end"\n' for name in ("one", "two"))
    world = parse_world(HEAD + one + two)
    assert world_text(replace(world, steps=world.steps[::-1])) == HEAD + two + one
    assert world_text(replace(world, steps=world.steps[1:])) == HEAD + two
    a, b, c = WORLD.steps
    text = saved(a | {"title": "Beta"}, b | {"title": "Alpha"}, c)
    assert text == lesson(A.replace("Alpha", "Beta"), B.replace("Beta", "Alpha"), C)


def test_a_step_of_only_words_can_be_reworded_and_moved():
    world = parse_world(HEAD + '\n# mine\n[[steps]]\ntext = "One"\n' + A)
    text = world_text(replace(world, steps=(world.steps[1], edited(world.steps[0], {"text": "Uno"}))))
    assert text == HEAD + A + '\n# mine\n[[steps]]\ntext = "Uno"\n'


def test_pins_keep_their_comments():
    a, b, c = WORLD.steps
    first_pin = '\n# c: first pin\n[[steps.pins]]\nlabel = "one"\n'
    assert saved(a, b, c | {"pins": c["pins"][1:]}) == lesson(A, B, C.replace(first_pin, ""))


def test_a_deleted_tile_leaves_the_next_tables_comment():
    world = parse_world(HEAD + "\n# Unused\n[tiles.A]\nreward = 2\n" + A)
    assert world_text(edits.without_tile(world, "A")) == HEAD + A


def test_new_keys_and_tables_do_not_part_a_comment_from_its_step():
    world = replace(parse_world(HEAD + A), title="Mine", run={"seed": 1}).with_rules(success=0.5)
    assert A in world_text(world) and "# The rules\n[rules]" in world_text(world)


def test_steps_that_stand_apart_in_the_file_keep_their_comments():
    run = "\n# How to run\n[run]\nseed = 1\n"
    world = parse_world(HEAD + A + run + B)
    text = world_text(replace(world, steps=world.steps[::-1]))
    assert text.index(B) < text.index(A) and run in text


def test_comments_in_a_list_of_steps_are_kept():
    world = parse_world('map = "SG"\nsteps = [\n  { text = "a" },  # first\n  { text = "b" },  # second\n]')
    text = world_text(replace(world, steps=world.steps[::-1]))
    assert "# first" in text and "# second" in text


@pytest.mark.parametrize("seed", range(60))
def test_comments_follow_their_steps_through_the_windows_edits(seed):
    dice, steps = random.Random(seed), dict(zip("abc", WORLD.steps, strict=True))
    for name in dice.sample("abc", dice.randint(0, 3)):
        words = {key: steps[name][key] for key in ("title", "text")}
        reworded = steps[name] | {dice.choice(["title", "text"]): f"Reworded {name}"}
        retaken = words | {"at": "sweep 1", "rules": {"success": 0.5}}
        steps[name] = edited(steps[name], dice.choice([reworded, retaken, words]))
    steps |= {name: {"title": f"New {name}", "at": "end"} for name in "xy"[: dice.randint(0, 2)]}
    names = dice.sample(list(steps), len(steps))
    if len(steps) == 3:
        names = names[: dice.randint(1, 3)]
    own = dice.choice([WORLD, edits.resized(WORLD, right=1).with_rules(gamma=0.7)])
    text = world_text(with_steps(own, [steps[name] for name in names], WORLD))

    assert text.startswith("# For week 3\nmap") and text.endswith(FOOT)
    blocks = re.split(r"(?m)^(?=(?:# .*\n)*\[\[steps\]\].*\ntitle)(?<=\n\n)", text)
    assert blocks[0].endswith(HEADING + "\n")
    for name, block in zip(names, blocks[1:], strict=True):
        assert set(re.findall(r"# (\w):", block)) <= {name}
        typed = dict(zip("abc", BLOCKS, strict=True)).get(name, "")
        for comment in re.findall(r"# \w: .*", typed):
            assert comment in block or "pin" in comment or "its rules" in comment
