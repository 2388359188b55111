import json
import random
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gridlab import InputError, World, load
from gridlab.formats.loading import BUNDLED, load_draft
from gridlab.formats.world_file import parse_world, world_text
from gridlab.formats.world_table import MAX_STEPS
from gridlab.worlds import edits
from gridlab.worlds.rules import Rules
from gridlab.worlds.tiles import Tile
from tests.strategies import random_world

EVERY_KEY = Path(__file__).with_name("every-key-format-1.gridlab")
TYPED = EVERY_KEY.read_text(encoding="utf-8")


def contents(world):
    painted = ()
    if isinstance(world, World):
        painted = world.rows, set(world.tiles), None if world.arrows is None else world.arrows.tolist()
    return (
        type(world),
        world.title,
        world.notes,
        world.rules,
        world.run,
        world.steps,
        world.parameters,
        painted,
    )


def test_format_1_means_what_it_always_did():
    world = load(EVERY_KEY)
    assert (world.title, world.notes) == ("Every key", 'Two lines,\nwith a "quotation" and a γ.')
    assert world.rows == ["S.wA", "#rCK", "HF.G"]
    assert world.arrows.tolist() == [[2, 1, 0, -1], [-1, 3, -1, -1], [-1, 2, 2, -1]]
    assert world.rules == Rules(0.95, 2 / 3, -0.04, -1, "exit", 50)
    assert {
        Tile("w", name="Breeze", colour="#56b4e9", wind=(1, 0), success=1),
        Tile("r", reversed=True, alias="grey"),
        Tile("A", "portal", reward=2, to=(2, 2)),
        Tile("K", "cliff", to=(0, 1)),
        Tile("H", "hole", reward=-1),
    } < set(world.tiles)
    assert world.run == {"algorithm": "value-iteration", "order": "in-place"}
    assert world.steps == (
        {"text": "First.", "cell": [0, 1]},
        {"text": "Second.", "map": "S.\n.G\n", "rules": {"gamma": 1}},
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("name", ["LAKE.GRIDLAB", "lake.gridlab.txt"])
def test_a_file_means_the_same_however_it_was_saved(tmp_path, encoding, newline, name):
    (tmp_path / name).write_text(TYPED, encoding, newline=newline)
    assert contents(load(tmp_path / name)) == contents(load(EVERY_KEY))


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_short_title_keeps_its_letters(tmp_path, encoding):
    (tmp_path / "a.gridlab").write_text("title = \"Café 4×4\"\nmap = '''\n#.#.##..#\n'''", encoding)
    assert load(tmp_path / "a.gridlab").title == "Café 4×4"


@pytest.mark.parametrize("typed", ['"S. .G"', '["S.", ".G"]', '[["S", "."], [".", "G"]]', '"s .\\n\\n. g"'])
def test_other_ways_to_type_a_map(typed):
    assert parse_world(f"map = {typed}").rows == ["S.", ".G"]


@pytest.mark.parametrize(
    ("typed", "rows"),
    [
        ("S  #\n ##G", ["S..#", ".##G"]),
        ("S#\n  #G", ["S#", "#G"]),
        ("S  # H\n#  H G", ["S#H", "#HG"]),
        ("S  H\n H G", ["SH", "HG"]),
        ("S#  #G", ["S#", "#G"]),
        ("\n  ####\n  #S #\n  ####\n  ", ["####", "#S.#", "####"]),
        ("S..\n    ..G", ["S..", "..G"]),
        ("S . .\n. .  G", ["S..", "..G"]),
        ("S  . .\n.  . G", ["S..", "..G"]),
        ("S..\n. . G", ["S..", "..G"]),
        ("SH HG", ["SH", "HG"]),
    ],
)
def test_spaces_in_a_files_map_are_floor_unless_they_only_lay_it_out(typed, rows):
    assert parse_world(f"map = '''{typed}'''").rows == rows


@pytest.mark.parametrize("seed", range(20))
def test_format_1_takes_any_indentation_and_spacing_for_layout(seed):
    dice = random.Random(seed)
    for symbols in ("S.#G", "SHG", "FH"):
        rows = ["".join(dice.choices(symbols, k=4)) for _ in range(3)]
        gaps = [dice.choice([[""], [" "], [" ", "  ", "\t"]]) for _ in rows]
        lines = [
            " " * dice.randint(0, 3) + "".join(cell + dice.choice(gap) for cell in row)
            for row, gap in zip(rows, gaps, strict=True)
        ]
        for typed in (lines, "\n".join(lines)):
            assert parse_world(f"map = {json.dumps(typed)}").rows == rows


def test_a_file_can_say_what_foreign_symbols_stand_for_and_still_be_edited():
    world = parse_world('map = "SwHx"\n[tiles]\nw = "#"\nH = "floor"\nx = 5  # the way out')
    assert world.rows[0][:3] == "S#." and world.tile_at((0, 3)).reward == 5
    holed = edits.painted(world, edits.line(world.shape, (0, 1), (0, 1)), "H")
    for edited in (holed, world.with_rules(gamma=1)):
        assert contents(parse_world(world_text(edited))) == contents(edited)


@pytest.mark.parametrize("text", [TYPED, TYPED.replace("\n", "\r\n")])
def test_a_change_touches_only_its_own_line(text):
    world = parse_world(text)
    assert world_text(world) == text
    assert world_text(world.with_rules(success=0.5)) == text.replace('"2/3"', "0.5")
    assert world_text(world.with_rules(gamma=0.9)) == text.replace("0.95", "0.9")


def test_comments_move_with_their_steps():
    world = parse_world(TYPED)
    first, second = world.steps
    text = world_text(replace(world, steps=(second, {"text": "New."}, first)))
    assert (
        text.index('"Second."  # on another map') < text.index("New.") < text.index('"First."  # the opening')
    )
    assert '"Again."  # the opening' in world_text(replace(world, steps=(first | {"text": "Again."}, second)))


@pytest.mark.parametrize(
    "layout",
    [
        'map = "SAG"\nrules = { gamma = 0.5 }\ntiles = { A = { reward = 2 } }',
        'map = "SAG"\nrules.gamma = 0.5\ntiles.A.reward = 2',
        'map = "SAG"\nsteps = [{ text = "a" }]\n[tiles.A]\n[rules]\nstep-reward = 3\n[tiles.B]\nreward = 1',
        'map = "SAG"\n[tiles.A]\n[rules]',
    ],
)
def test_any_layout_takes_a_change_and_keeps_its_comment(layout):
    world = parse_world(f"# mine\n{layout}").with_rules(success=0.7, step_reward=-1)
    tiles = (*world.tiles, Tile("Z", wind=(0, 1)))
    world = replace(world, title="New", tiles=tiles, run={"seed": 1}, steps=({"rules": {"gamma": 1}},))
    text = world_text(world)
    assert "# mine" in text
    assert contents(parse_world(text)) == contents(world)


TEXT = st.text(st.sampled_from("ab \n\r\t\"'\\#\x1b\x7f[]=γ湖\u2028"), max_size=12)
TEXTS = TEXT | TEXT.map(lambda text: text * 40)
VALUES = st.recursive(
    TEXTS | st.booleans() | st.integers(-9, 9) | st.floats(allow_nan=False),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["a", "b.c", "map"]), inner),
    max_leaves=4,
)
TABLES = st.dictionaries(st.sampled_from(["text", "rules", "map"]), VALUES)


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(
    st.integers(0, 999),
    TEXTS,
    TABLES,
    st.lists(TABLES, max_size=3),
    st.sampled_from("\"'\\[█é"),
    st.booleans(),
)
def test_saving_and_opening_keeps_everything(seed, title, run, steps, symbol, typed):
    world, random = random_world(seed, largest=25), np.random.default_rng(seed)
    world = replace(
        world,
        title=title,
        notes=title[::-1],
        run=run,
        steps=tuple(steps),
        tiles=(*world.tiles, Tile(symbol, name=title)),
        cells=np.where(random.random(world.shape) < 0.3, len(world.tiles), world.cells).astype(np.uint8),
        arrows=random.integers(-1, 4, world.shape, np.int8) if seed % 2 else None,
        source=TYPED * typed,
    )
    assert contents(parse_world(world_text(world))) == contents(world)


@pytest.mark.parametrize("name", BUNDLED)
def test_bundled_worlds_survive_being_written_afresh(name, tmp_path):
    world = load(name, gamma=0.5)
    replace(world, source="").save(tmp_path / "a.gridlab")
    assert contents(load(tmp_path / "a.gridlab")) == contents(world)


def test_car_rental_keeps_its_numbers():
    world = load("jacks-car-rental").with_parameters(max_cars=8, rent=7.5)
    assert contents(parse_world(world_text(world))) == contents(world)


def test_a_built_in_reward_can_be_taken_away():
    world = World.from_map("SG", {"G": {"reward": None}})
    assert parse_world(world_text(world)).tile_at((0, 1)).reward is None


@pytest.mark.parametrize(("rows", "cause"), [("#G", "nowhere to start"), ("SA", "portal 'A' leads nowhere")])
def test_unfinished_work_can_be_saved_and_reopened_but_not_run(tmp_path, rows, cause):
    path = tmp_path / "draft.gridlab"
    World.draft(rows, {"A": {"kind": "portal"}}).save(path)
    assert load_draft(path).rows == [rows]
    with pytest.raises(InputError, match=cause):
        load(path)


def test_a_plain_map_is_never_overwritten(tmp_path):
    (path := tmp_path / "lake.txt").write_text("SG")
    with pytest.raises(InputError, match=r"must end in \.gridlab"):
        load(path).save(path)
    assert path.read_text() == "SG"


def test_what_could_not_be_opened_again_is_not_saved(tmp_path):
    with pytest.raises(InputError, match="at most 500 steps"):
        replace(load(EVERY_KEY), steps=({"a": 1},) * (MAX_STEPS + 1)).save(tmp_path / "a.gridlab")
    assert not list(tmp_path.iterdir())


MAP = 'map = "S.G"\n'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (MAP + "[rules", "line 2, .* not valid TOML"),
        ('map = """\n' + "S....G\n" * 50 + '"""\n[rules]\nsuccess = 1/3', 'line 54.*in quotes, as "1/3"'),
        ('map = """\n' + "S....G\n" * 50, "line 51.*Unterminated"),
        (MAP + "[rules]\ngamma = 0,9", "line 3.*with a point"),
        ("map = “S.G”", "straight quotes"),
        ("SFF\nFFG", 'line 1.*map = """'),
        (MAP + "format = 3\nteleports = 1", "format 3, from a newer gridlab"),
        (MAP + "titel = 'a'", "unknown key 'titel'; did you mean 'title'"),
        (MAP + "gamma = 1", r"below a line \[rules\]"),
        ("[rules]\n" + MAP, "there is no map"),
        (MAP + "[rules]\nself = 1", "unknown rule 'self'"),
        (MAP + "[rules]\ngamma = nan", r"\[rules\]: gamma must be a finite number"),
        (MAP + "rules = 3", "rules must be a table"),
        (MAP + "run = 'td'", "run must be a table"),
        (MAP + "steps = [1]", "each step must be a table"),
        (MAP + "[tiles]\nA = [1]", "tiles: 'A' can't stand for"),
        (MAP + "[tiles.AB]", "one visible character"),
        (MAP + "[tiles.A]\nwind = [0, 101]", "tile 'A': wind must be from -100 to 100"),
        (MAP + "policy = '<>'", "policy: it has 1×2 cells, but the map has 1×3"),
        (MAP + "policy = '<x>'", "policy: unknown arrow 'x' at row 0, column 1"),
        (MAP + "[car_rental]", "can't also have map"),
        ("[car_rental]\ncars = 3", r"\[car_rental\]: unknown parameter 'cars'"),
        ("map = 5", "must be rows of text"),
        ("map = [[1]]", r"unknown tile '1' at row 0, column 0.*\[tiles.X\]"),
        ("map = [1]", "must be rows of text"),
        ("map = ''", "empty"),
        ("map = ['S  #', ' # G']", "spaces may be floor or layout"),
        ('map = "S..\\n.G\\n..."', "row 1 has 2 cells, but row 0 has 3"),
        ('map = "#S  #\\n#.G#"', "row 1 has 4 cells, but row 0 has 5 .spaces count"),
        (MAP + "title = " + "9" * 5000, "too large"),
        (MAP + "title = 0x" + "f" * 5000, "too large"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_broken_file_is_refused_with_cause_and_place(text, message):
    with pytest.raises(InputError, match=message):
        parse_world(text)


PAST_THE_LIMITS = r"""
import pathlib, resource, sys
from gridlab import InputError, load
with open("/proc/self/statm") as sizes:
    cap = int(sizes.read().split()[0]) * resource.getpagesize() + 600_000_000
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
start = 'map = "SG"\n'
for name, text, cause in [
    ("a.gridlab", lambda: "map = '''\n" + ("." * 2001 + "\n") * 2000 + "'''", "4,000,000 cells"),
    ("a.gridlab", lambda: "map = '''" + ".\n" * 20_000_000 + "'''", "4,000,000 cells"),
    ("a.gridlab", lambda: "map = '''" + ".. " * 20_000_000 + "'''", "4,000,000 cells"),
    ("a.gridlab", lambda: " " * 64_000_001, "64 MB"),
    ("a.gridlab", lambda: start + "a = " + "[" * 100_000, "nested too deeply"),
    ("a.gridlab", lambda: start + "a." * 100_000 + "a = 1", "nested too deeply"),
    ("a.gridlab", lambda: start + "a = [" + '"",' * 10_000_000, "too much text"),
    ("a.gridlab", lambda: start + "[[steps]]\n" * 501, "500 steps"),
    ("a.gridlab", lambda: start + "".join(f'[tiles."{chr(0x4E00 + n)}"]\n' for n in range(300)), "250 tiles"),
    ("a.txt", lambda: ("F" * 2001 + "\n") * 2000, "4,000,000 cells"),
    ("a.txt", lambda: "F," * 30_000_000, "4,000,000 cells"),
    ("a.txt", lambda: "x\n" * 30_000_000, "100,000 lines"),
    ("a.txt", lambda: "xy " * 20_000_000, "4,000,000 cells"),
    ("a.txt", lambda: "['x']" * 5_000_000, "100,000"),
]:
    path = pathlib.Path(sys.argv[1], name)
    path.write_text(text(), "utf-8")
    try:
        load(path)
        sys.exit(f"not refused: {cause}")
    except InputError as error:
        assert cause in str(error), error
    path.unlink()
"""


@pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's resource limits")
def test_input_past_a_limit_is_refused_under_a_cap_on_memory_and_time(tmp_path):
    done = subprocess.run([sys.executable, "-c", PAST_THE_LIMITS, tmp_path], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-1000:]


def test_the_largest_world_saves_and_opens(tmp_path):
    world = World(cells=np.random.default_rng(0).integers(0, 7, (2000, 2000), np.uint8))
    world.save(tmp_path / "large.gridlab")
    assert np.array_equal(load(tmp_path / "large.gridlab").cells, world.cells)


@pytest.mark.parametrize(
    ("step", "version"),
    [
        ({"rules": {"gamma": 0.5}}, 1),
        ({"world": "jacks-car-rental", "car_rental": {"free_moves": 1}}, 2),
        ({"pins": [{"world": {"gambler": {}}}]}, 2),
    ],
)
def test_the_format_is_2_wherever_a_step_needs_it(step, version):
    lesson = replace(World.from_map(["SG"]), steps=(step,))
    assert world_text(lesson).startswith(f"format = {version}\n")
