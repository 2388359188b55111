from dataclasses import replace

import pytest

from gridlab import InputError, load
from gridlab.formats.loading import load_draft
from gridlab.formats.toml_text import read_toml
from gridlab.formats.world_file import parse_world, world_text
from gridlab.worlds import table_edits as edits
from gridlab.worlds.table import TableWorld
from gridlab.worlds.transitions import Row

ROWS = (Row("old tree", "wait", "old tree", 0.25, -1.5), Row("old tree", "wait", "end", 0.75, 4))
HEADINGS = "state,action,next,chance,reward\n"
TYPED = '''# My robot
[table]
start = "high"  # full
transitions = """
# by hand
state action next chance reward
high search high 7/10 2  # lucky
high search low 3/10 2

# when low
low recharge high 1 0
"""
'''


@pytest.mark.parametrize(
    "text",
    [
        HEADINGS + "old tree,wait,old tree,0.25,-1.5\nold tree,wait,end,0.75,4",
        "\ufeffState, action and reward;;\r\n;;\r\nState;Action;Next;Chance;Reward\r\n"
        "old tree;wait;old tree;0,25;−1,5\r\nold tree ;wait;end;3/4;4\r\n;;;;\r\n",
        ',reward,Next state,state,action,probability,note\n0,"-1,5",old tree,old tree,wait,25%,"a, b"\n'
        "1,4.0,end,old tree,wait,75%,\n",
        "s\ta\ts'\tp\tr\nold tree\twait\told tree\t.25\t-1.5\nold tree\twait\tend\t.75\t+4\n",
        "| state | action | next | chance | reward |\n|---|---|---|---|---|\n"
        "| old tree | wait | old tree | 1/4 | -1.5 |\n| old tree | wait | end | 3/4 | 4 |\n",
    ],
)
def test_csv_as_it_is_saved(text, tmp_path):
    (tmp_path / "t.csv").write_bytes(text.encode())
    assert load(tmp_path / "t.csv").rows == ROWS


@pytest.mark.parametrize(
    ("text", "says"),
    [
        (HEADINGS + "a,x,a,1,0\n\na,y,b,1,0", r"line 4 \(a, y, b\): 'b' has no rows"),
        (HEADINGS + "a,x,a,03-Jan,0", "line 2.*a chance must be a number"),
        (HEADINGS + "a,x,a,0,5,2", "decimals with a point"),
        (HEADINGS + "a,x,a,1", "it has 4 cells"),
        (HEADINGS + "a,x,a,1,", "the reward is missing"),
        (HEADINGS + 'a,x,a,1,"1,000"', "could be 1000 or 1.000"),
        (HEADINGS.replace(",", ";") + "a;x;a;1,0;1.000", "ambiguous"),
        (HEADINGS, "no rows"),
        ("state,action,next,chance\n", "'reward' is missing"),
        ("state,action,next,chnace,reward\n", "did you mean 'chance'"),
        (HEADINGS + "a,x,a,1,0\n" * 1_000_001, "limit is 1,000,000"),
    ],
    ids=lambda text: text[-30:],
)
def test_bad_csv_names_the_line_and_the_cause(text, says, tmp_path):
    (tmp_path / "t.csv").write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match=says):
        load(tmp_path / "t.csv")


@pytest.mark.parametrize(
    ("old", "new", "says"),
    [
        ('start = "high"', "gamma = 1", "is a rule"),
        ("start =", "strat =", "did you mean 'start'"),
        ('"high"', "true", "start: a state is named by"),
        ("low recharge", "low go home", "row 3.*in quotes"),
        ('start = "high"', "places = {high = [1]}", "two numbers"),
        ('start = "high"', 'alike = [["high", "low"]]', "the same actions"),
    ],
)
def test_bad_keys(old, new, says):
    with pytest.raises(InputError, match=says):
        parse_world(TYPED.replace(old, new)).check()


def test_saving_keeps_comments_and_fractions():
    world = parse_world(TYPED)
    assert world_text(world) == TYPED
    assert world_text(edits.placed(world, {"low": (1, 0.5)})) == TYPED + "\n[table.places]\nlow = [1, 0.5]\n"
    edited = edits.with_row(edits.with_cell(world, 0, "reward", 5), ("low", "wait", "low", 1, 1))
    assert world_text(edited) == TYPED[: TYPED.index("state")] + (
        "state  action    next  chance  reward\n"
        "high   search    high  7/10    5  # lucky\n"
        "high   search    low   3/10    2\n"
        "\n# when low\n"
        "low    recharge  high  1       0\n"
        'low    wait      low   1       1\n"""\n'
    )
    emptied = world_text(edits.without_rows(world, range(3)))
    assert all(comment in emptied for comment in ("# by hand", "# lucky", "# when low"))


def test_a_draft_is_saved_and_opened_again(tmp_path):
    draft = edits.with_cell(load("forest"), 0, "chance", 0.5)
    draft.save(tmp_path / "draft.gridlab")
    assert load_draft(tmp_path / "draft.gridlab").rows == draft.rows


def test_any_names_come_back():
    names = [
        "a b",
        'say "hi"',
        "#1",
        "a,b",
        "x#y",
        "\\",
        '"""',
        "'''",
        "|",
        "état",
        "state",
        "-1",
        "a # b",
        "---------",
    ]
    rows = [(name, name, after, 1, 1 / 3) for name, after in zip(names, [*names[1:], "end"], strict=True)]
    world = TableWorld.from_rows(rows, start={names[0]: 0.25, names[1]: 0.75})
    world = edits.placed(world, dict.fromkeys(names, (1, 2)))
    back = parse_world(world_text(world))
    assert back.behaves_like(world) and back.places == world.places


def test_the_old_key_for_rock_paper_scissors_opens_and_stays():
    text = "format = 1\n\n[rock_paper_scissors]\n\n[rules]\ngamma = 0.5\n"
    world = parse_world(text)
    assert world.rows == load("rock-paper-scissors").rows
    assert world_text(world.with_rules(gamma=0.25)) == text.replace("0.5", "0.25")
    edited = edits.with_cell(world, 0, "reward", 7)
    assert parse_world(world_text(edited)).rows == edited.rows


@pytest.mark.parametrize(
    ("name", "changes", "version"),
    [("forest", {}, 2), ("jacks-car-rental", {"rent": 9}, 1), ("jacks-car-rental", {"free_moves": 1}, 2)],
)
def test_only_what_format_1_lacks_is_saved_as_format_2(name, changes, version):
    text = world_text(replace(load(name, **changes), source=""))
    assert text.startswith(f"format = {version}\n")
    assert ("free_moves" in text) == ("free_moves" in changes)


@pytest.mark.parametrize(
    ("changes", "version"),
    [
        ({"steps": ({"view": "q", "pins": [{"at": "end"}]},)}, 1),
        ({"check_options": {"tolerance": 0.1}}, 2),
        ({"experiment": {"seeds": 3}}, 2),
        ({"steps": ({"panels": ["plot"]},)}, 2),
        ({"steps": ({"world": "forest", "form": "list"},)}, 2),
        ({"steps": ({"pins": [{"world": "jacks-car-rental", "car_rental": {"free_moves": 1}}]},)}, 2),
    ],
)
def test_a_file_of_format_1_becomes_format_2_with_a_new_key_and_goes_back_without(changes, version):
    lake = load("frozenlake-4x4")
    text = world_text(replace(lake, **changes))
    assert read_toml(text)["format"] == version
    plain = replace(parse_world(text), steps=(), check_options={}, experiment={})
    assert read_toml(world_text(plain))["format"] == 1


def test_a_state_that_a_spreadsheet_capitalised_is_not_taken_for_another(tmp_path):
    rows = "state,action,next,chance,reward\nhigh,search,low,1,2\nHigh,wait,high,1,1\nlow,charge,high,1,0\n"
    (tmp_path / "robot.csv").write_text(rows)
    with pytest.raises(InputError, match=r"line 3 .*nothing leads to 'High'.*'high'"):
        load(tmp_path / "robot.csv")
    (tmp_path / "robot.csv").write_text(rows.replace("charge,high", "charge,High"))
    assert load(tmp_path / "robot.csv").states == ("high", "High", "low")
