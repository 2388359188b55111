import json
import random
import re
from contextlib import suppress

import gymnasium
import numpy as np
import pytest

import gridlab
from gridlab import InputError, World
from gridlab.errors import UnknownSymbolsError
from gridlab.formats.plain_map import plain_map_world

SYMBOLS = ".#SGHCF"
LAKE = ["SFHFF", "FFFHF", "HFFFG"]
MAZE = ["#####", "S...#", "#.#.#", "#...G"]


def read_rows(text, symbols):
    """The rows of the map, as pasted into a world with these symbols."""
    own = World.from_map(["SG"], {symbol: {} for symbol in symbols if symbol not in SYMBOLS})
    return plain_map_world(text, into=own).rows


def lines(rows, form="{}", between="", joint="\n"):
    return joint.join(form.format(between.join(row), number=number) for number, row in enumerate(rows))


def cells(rows):
    return np.asarray(rows, dtype="c")


FORMS = {
    "clean": lines,
    "lower case": lambda rows: lines(rows).lower(),
    "spaced": lambda rows: lines(rows, "  {} ", " "),
    "no-break spaces": lambda rows: lines(rows, between="\xa0"),
    "commas": lambda rows: lines(rows, between=", ") + "\n,,,,",
    "semicolons": lambda rows: "sep=;\r\n" + lines(rows, '"{}"', '";"', "\r\n"),
    "tabs with a margin": lambda rows: lines(rows, "\t{}\t", "\t"),
    "offset in a sheet": lambda rows: "My lake,,,,,,\n,,,,,,\n" + lines(rows, ",{},", ","),
    "pandas csv": lambda rows: ",0,1,2,3,4\n" + lines(rows, "{number},{}", ","),
    "pandas print": lambda rows: "   0  1  2  3  4\n" + lines(rows, "{number}  {}", "  "),
    "labelled rows": lambda rows: lines(rows, "Row {number}: {}"),
    "labelled and spaced": lambda rows: lines(rows, "row {number} | {}", " "),
    "labelled lists": lambda rows: "\n".join(f"Row {n}: {list(row)}" for n, row in enumerate(rows)),
    "labelled by y": lambda rows: lines(rows, "y={number}  {}", " "),
    "labelled in brackets": lambda rows: lines(rows, "{number}) {}"),
    "numbered upwards": lambda rows: "\n".join(f"{len(rows) - n} {row}" for n, row in enumerate(rows)),
    "numbered by state": lambda rows: "\n".join(f"{5 * n:2}  {row}" for n, row in enumerate(rows)),
    "rules of dashes": lambda rows: f"Lake\n-----\n{lines(rows)}\n=====",
    "lists of strings' letters": lambda rows: "grid = [" + lines(rows, 'list("{}"),') + "]",
    "split strings": lambda rows: "grid = [" + lines(rows, '"{}".split(),', " ") + "]",
    "markdown table": lambda rows: (
        "| | 0 | 1 | 2 | 3 | 4 |\n|---|---|\n" + lines(rows, "| {number} | {} |", " | ")
    ),
    "bracketed cells": lambda rows: lines(rows, "[{}]", "]["),
    "size above": lambda rows: f"{len(rows)} 5\n" + lines(rows),
    "underlined title": lambda rows: "The frozen lake\n===============\n" + lines(rows),
    "list in a note": lambda rows: lines(rows) + "\nactions = ['left', 'right']\nholes = [(0, 2), (1, 3)]",
    "other lists": lambda rows: f"names = ['left', 'right']\nstart = [0, 0]\ndesc = {rows}",
    "tuples of cells": lambda rows: str([tuple(row) for row in rows]),
    "joined strings": lambda rows: "MAP = " + lines(rows, '"{}\\n"', " ", " \\\n      "),
    "capitals beside": lambda rows: lines(rows, "| {} |    S = Start", " | "),
    "boxed": lambda rows: lines(rows, "+---+---+\n| {} |", " | ") + "\n+---+---+",
    "box drawing": lambda rows: "┌─────┐\n" + lines(rows, "│{}│") + "\n└─────┘",
    "markdown": lambda rows: f"# The lake\n\n```text\n{lines(rows)}\n```\nIt is slippery.",
    "title and blank rows": lambda rows: "Fig. 3: a lake\n\n" + lines(rows, joint="\n\n"),
    "title as wide as the map": lambda rows: "Water\n" + lines(rows),
    "legend beside": lambda rows: lines(rows, "{}   (S: start, safe)"),
    "legend below": lambda rows: lines(rows) + "\n\nS = start\nG: goal",
    "comments": lambda rows: lines(rows, "{}  # row {number}"),
    "word processor": lambda rows: lines(rows, "“{}”,").replace("...", "…"),
    "one line": lambda rows: lines(rows, joint=" "),
    "slashes": lambda rows: lines(rows, joint="/"),
    "escaped": lambda rows: repr(lines(rows)),
    "triple quotes": lambda rows: f'lake = """{lines(rows)}"""',
    "list": lambda rows: f"desc = {rows}",
    "tuple": lambda rows: f"desc = {tuple(rows)}",
    "json": lambda rows: json.dumps({"4x4": rows}, indent=2, ensure_ascii=False),
    "subscript": lambda rows: f"MAPS['mine'] = {rows}",
    "commented list": lambda rows: "[  # it's mine\n" + lines(rows, '  "{}",  # [{number}]') + "\n]",
    "call": lambda rows: f'env = gym.make("FrozenLake-v1", desc={rows}, render_mode="ansi")',
    "nested": lambda rows: str([list(row) for row in rows]),
    "a list on each line": lambda rows: "\n".join(str(list(row)) for row in rows),
    "unquoted": lambda rows: f"[{lines(rows, '[{}]', ', ', ', ')}]",
    "unquoted words": lambda rows: f"[{lines(rows, joint=', ')}]",
    "numpy print": lambda rows: str(cells(rows)),
    "numpy wrapped": lambda rows: np.array2string(cells(rows), max_line_width=14),
    "numpy repr": lambda rows: "Out[3]: " + repr(cells(rows)),
    "numpy strings": lambda rows: str(np.array(rows)),
    "numpy scalars": lambda rows: str([list(row) for row in cells(rows).astype(str)]),
}


@pytest.mark.parametrize("rows", [LAKE, MAZE], ids=["lake", "maze"])
@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_clean_rows(form, rows):
    assert read_rows(FORMS[form](rows), SYMBOLS) == rows


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("row", range(3))
def test_a_typo_is_never_taken_for_a_title_or_for_ice(form, row):
    rows = [line[:2] + "Q" + line[3:] if index == row else line for index, line in enumerate(LAKE)]
    with pytest.raises(InputError, match=f"(?i)unknown tile 'Q' at row {row}, column 2"):
        read_rows(FORMS[form](rows), SYMBOLS)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("row", range(3))
def test_a_short_row_is_named(form, row):
    if "numpy" not in form:  # it pads the row
        with pytest.raises(InputError, match=f"row {row} has 4 cells"):
            read_rows(
                FORMS[form]([line[: 4 if index == row else 5] for index, line in enumerate(LAKE)]), SYMBOLS
            )


def test_gymnasium_s_rendering():
    env = gymnasium.make("FrozenLake-v1", desc=LAKE, render_mode="ansi")
    env.reset(seed=0)
    env.step(1)
    for text in (env.render(), repr(env.render()), env.render().replace("\x1b", "")):
        assert read_rows(text, SYMBOLS) == LAKE
    with pytest.raises(InputError, match="a second map"):
        read_rows(env.render() * 2, SYMBOLS)


@pytest.mark.parametrize("rows", [["S"], ["S.G"], ["S", ".", "G"], ["...", "S.G"]])
def test_thin_maps(rows):
    for form in ("clean", "spaced", "commas", "nested"):
        assert read_rows(FORMS[form](rows), SYMBOLS) == rows


def test_a_world_s_own_symbols_are_never_punctuation():
    assert read_rows("1 , a\n| s 2", SYMBOLS + "12,|a") == ["1,a", "|S2"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (" \n\n", "empty"),
        ("Dear reader,\nnothing to view", "found no map"),
        (str(cells(["F" * 40] * 40)), "abbreviated"),
        (np.array2string(np.array(["SFFG"] * 9), threshold=5), "abbreviated"),
        (np.array2string(cells(["SFFG"] * 9), threshold=5), "abbreviated"),
        ("S F ... F F\nF F ... F G", "line 1: .*abbreviated"),
        (str(cells(LAKE))[:-12], "brackets don't match"),
        (str({"a": LAKE, "b": MAZE}), "a second map"),
        ("['S', 'F', 'F', 'G']", "where the rows end"),
        ("S,,F\nF,,G", "line 1: row 0, column 1 is empty"),
        (",F,F\nS,G,", "line 1: row 0, column 0 is empty"),
        ("#####\n#S  #\n##G#", "line 3: row 2 has 4 cells, but row 0 has 5"),
        ("S  #\n #", "line 2: row 1 has 2 cells"),
        ("S  #\n\n## G\n#   ", "line 2: row 1 has 0 cells"),
        ("| S |   |\n|---|---|\n|   |   |\n|   | G |", "line 3 is blank"),
        ("S . . .\n. . .\n. . . G", "line 2: row 1 has 3 cells, but row 0 has 4$"),
        ("_ _ _\nS C C G", "line 1: unknown tile '_'"),
        ("----\nSCCG", "line 1: unknown tile '-'"),
        ("SCCG\n\n\n____", "line 4: unknown tile '_' at row 1"),
        ("Xooo\nSFFG", r"unknown tile 'X' at row 0, column 0 \(also 'o'\)"),
        ("..Axo\nSFFFG", "unknown tile 'A'"),
        ("o=ooo\nSFFFG", "unknown tile 'o'"),
        ("--  # row 0\nSG  # row 1", "unknown tile '-'"),
        ("[[S, ., 2], [., ., G]]", "unknown tile '2'"),
        ("[[], []]", "found no map"),
        ("____\nS..G", "line 1: unknown tile '_'"),
        ("  x\n#S #\n# G#", "line 1: unknown tile 'x'"),
        ("xxx\nSFFG", "line 1: unknown tile 'x'"),
        ("[SFF, FHF,\n FFG]", "line 1: unknown tile 'SFF'"),
        ("['SFF', 'FFF'] + ['FFG']", "worked out by code"),
        ("[['S', 'F'], ['F', 'F'], last]", "worked out by code"),
        ("  1 2\nA S .\nB . G", "unknown tile 'A'"),
        ("S #\n # G", "row 1 has 4 cells, but row 0 has 3 .spaces count"),
        ("wall,wall\nS,G", "unknown tile 'wall'"),
        ("1 . .\nS . G", "unknown tile '1' at row 0, column 0"),
        ("+--+--+\n|S    |\n+  +--+\n|    G|\n+--+--+", "line 3: a wall must fill a cell.*--tiles"),
        ("[['S', 0, 0], [0, 1, 'G']]", "unknown tile '0'"),
        ("[['S', '1'], [' ', '2']]", "unknown tile '1'"),
        ("[[' ']*3,\n ['S', ' ', 1]]", "line 1: .*worked out by code"),
        ("[[0]*3, [0]*3]", "worked out by code"),
        ("['SFF',\n middle,\n 'FFG']", "line 2: .*worked out by code"),
        ("[['S', 'F'], middle, ['F', 'G']]", "worked out by code"),
        ("['SFF', 'FFG'", "brackets don't match"),
        ("[[0, 0], [1, 1], [0", "brackets don't match"),
        ("0 0\n1 0\n\n0 1\n0 0", "line 4: a second map"),
        ("['SFF', 'FFF',\n 'FFF', 'FQG']", "line 2: unknown tile 'Q' at row 3, column 1"),
        ("A lake\n'SFF\\nFQG'", "line 2: unknown tile 'Q' at row 1"),
        ("[['S', ''], ['.', 'G']]", "row 0, column 1 is empty"),
        ("SF FF\nFFFF\nFFFG", "line 1: row 0 has 5 cells"),
        ("XXXX\nSFFF\nFFFG", "line 1: unknown tile 'X'"),
        ("S0OO\nFFFF\nFFFG", "line 1: unknown tile '0'"),
        ("My map: SFFF\nFHFH\nFFFG", "line 1 is not a row"),
        ("Start,F,F,F\nF,F,F,F\nF,F,F,G", "line 1: unknown tile 'Start'"),
        ("SFFF\nFFFF\nFFFG the way out", "line 3 is not a row"),
        ("SFF\nand then\nFFG", "line 2 is not a row"),
    ],
    ids=lambda value: value[:20],
)
def test_what_is_ambiguous_or_broken_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        read_rows(text, SYMBOLS)


def test_damaged_text_gives_a_map_or_a_message():
    dice, texts = random.Random(0), [form(LAKE) for form in FORMS.values()]
    for _ in range(3000):
        text = dice.choice(texts)
        for _ in range(dice.randint(1, 3)):
            at = dice.randrange(len(text) + 1)
            text = (
                text[:at]
                + dice.choice(["", *"[]()'\",;|#\n\t\0 .=/1Sß"])
                + text[at + dice.choice([0, 1, 9, 99]) :]
            )
        with suppress(InputError):
            rows = read_rows(text, SYMBOLS)
            assert len(set(map(len, rows))) == 1 and set("".join(rows)) <= set(SYMBOLS)


def random_rows(seed, floor):
    dice = random.Random(seed)
    height, width = dice.randint(2, 12), dice.randint(4, 7)
    rows = ["".join(dice.choices(f"{floor * 4}#H", k=width)) for _ in range(height)]
    rows[dice.randrange(height)] = floor * width
    rows[dice.randrange(height)] = "S#".ljust(width - 1, floor) + "G"
    return rows


@pytest.mark.parametrize(
    "form",
    [
        lambda rows: lines(rows, "{}\n", joint=""),
        lambda rows: "My maze\n" + lines(rows, "    {}"),
        lambda rows: lines(rows, '"{}",'),
        lambda rows: lines(rows, "|{}|"),
        lambda rows: lines(rows, between=","),
        *map(
            FORMS.get, ["boxed", "list", "json", "nested", "numpy print", "numpy strings", "bracketed cells"]
        ),
    ],
)
def test_no_space_that_is_floor_is_lost(form):
    for seed in range(60):
        rows = random_rows(seed, " ")
        assert read_rows(form(rows), SYMBOLS) == [row.replace(" ", ".") for row in rows], form(rows)


@pytest.mark.parametrize(
    ("given", "rows"),
    [
        (["S  #", " # G"], ["S..#", ".#.G"]),
        ([" S#", " #G"], [".S#", ".#G"]),
        (["S G", "# #"], ["SG", "##"]),
        (["S G", "#  "], ["S.G", "#.."]),
        (["    ", "SCCG"], ["....", "SCCG"]),
        (["S ", "G "], ["S.", "G."]),
        (["S G", "   ", "# #"], ["S.G", "...", "#.#"]),
        (["SH", "  HG"], ["SH", "HG"]),
        (["S H", "  H G"], ["SH", "HG"]),
    ],
)
def test_spaces_in_strings(given, rows):
    assert plain_map_world(repr(given)).rows == World.from_map(given).rows == rows


@pytest.mark.parametrize(
    ("form", "foreign"),
    [
        (form, foreign)
        for form in FORMS
        for foreign in ("_w", "01", "-x", "o*", "·█", "⬜⬛")
        if foreign.isascii() or "numpy" not in form  # its cells are bytes
        if foreign != "01" or not re.search("numbered|pandas|markdown table", form)  # labels might be cells
        if form != "rules of dashes"  # until the floor is known, they may be rows
    ],
)
def test_foreign_symbols_are_asked_for_and_then_read(form, foreign):
    rows = [".....", "S.#..", "..##G", "....."]
    text = FORMS[form]([row.translate(str.maketrans(".#", foreign)) for row in rows])
    with pytest.raises(UnknownSymbolsError) as refusal:
        plain_map_world(text)
    assert refusal.value.symbols == tuple(foreign)
    assert plain_map_world(text, dict(zip(foreign, ".#", strict=True))).rows == rows


@pytest.mark.parametrize("form", FORMS)
def test_a_map_is_read_whole_or_not_at_all(form):
    dice = random.Random(form)
    for seed in range(40):
        rows, floor, wall = random_rows(seed, "."), dice.choice("._o0"), dice.choice("#wX1%")
        text = FORMS[form]([row.translate(str.maketrans(".#", floor + wall)) for row in rows])
        for tiles in ({}, {floor: "."}, {wall: "#"}, {floor: ".", wall: "#"}):
            with suppress(InputError):
                assert plain_map_world(text, tiles).rows == rows, (text, tiles)


def test_a_maze_of_lines_is_read_with_the_tiles_that_its_message_offers():
    world = plain_map_world("+--+\n|S |\n+ -+\n| G|\n+--+", "+=#,-=#,|=#")
    assert world.rows == ["####", "#S.#", "#.##", "#.G#", "####"]


GRID = np.array([[0, 0, 10], [-1, 0, -1], [0, 0, 0]])


@pytest.mark.parametrize(
    "text",
    [
        str(GRID),
        repr(GRID / 1),
        f"start = [0, 0]\nmaze = np.array({GRID.tolist()})  # 0 is free",
        "{{0, 0, 10}, {-1, 0, -1}, {0, 0, 0}};",
        "[0 0 10; -1 0 -1; 0 0 0]",
        "0 0 10\n-1 0 -1\n0 0 0",
        "Row 0: 0 0 10\nRow 1: -1 0 -1\nRow 2: 0 0 0",
        "\n".join(" ".join(f"{cell:.18e}" for cell in row) for row in GRID),
        "[[0, 0, +10], [-1, 0, -1], [0, 0, 0]]",
        "Maze 3\n0;0;10\n-1;0;-1\n0;0;0",
    ],
)
def test_a_grid_of_numbers_needs_its_tiles_named(text):
    with pytest.raises(UnknownSymbolsError) as refusal:
        plain_map_world(text)
    assert refusal.value.symbols == ("0", "10", "-1")
    assert plain_map_world(text, "0=.,10=goal,-1=#").rows == ["..G", "#.#", "..."]


def test_tiles_can_give_our_own_symbols_other_meanings():
    assert plain_map_world("S.H\n,=F", "F=G, H=#, ,=., ==C").rows == ["S.#", ".CG"]
    assert World.from_map(GRID, tiles={0: ".", -1: "#", 10: "G"}).rows == ["..G", "#.#", "..."]
    assert World.from_map(["Swa"], tiles={"a": {"reward": 2}, "w": "a"}).rows == ["Saa"]


@pytest.mark.parametrize(
    ("tiles", "message"),
    [
        ("w", "pairs such as"),
        ("w=#,x", "pairs such as"),
        ("w=Z", "can't stand for 'Z'"),
        ("w=#,w=.", "two meanings"),
        (["w"], "must look like"),
    ],
)
def test_bad_tiles_are_refused(tiles, message):
    with pytest.raises(InputError, match=message):
        plain_map_world("SwG", tiles)


def test_numbers_among_quoted_tiles_are_exits_under_cs188s_rules():
    # Russell & Norvig's 4×3 world, whose values CS188's slides give for noise 0.2 and discount 0.9.
    grid = "[['.', ' ', ' ', +1],\n [' ', '#', ' ', -1.0],\n ['S', ' ', ' ', ' ']]"
    values = gridlab.solve(plain_map_world(grid)).values
    published = [[0.64, 0.74, 0.85, 1], [0.57, np.nan, 0.57, -1], [0.49, 0.43, 0.48, 0.28]]
    np.testing.assert_allclose(values, published, atol=0.005)


def test_a_row_of_only_numbers_is_a_row():
    grid = [[3, "S", " "], [-7, -7, 0]]
    for world in (plain_map_world(str(grid)), plain_map_world(f"{grid[0]}\n{grid[1]}"), World.from_map(grid)):
        paid = [(tile.kind, tile.reward) for tile in map(world.tile_at, [(0, 0), (1, 0), (1, 1), (1, 2)])]
        assert paid == [("goal", 3), ("hole", -7), ("hole", -7), ("hole", 0)]


def test_a_map_that_is_pasted_into_a_world_keeps_its_rules_and_tiles():
    own = World.from_map(["SA"], {"A": {"reward": 2}}, gamma=0.5)
    pasted = plain_map_world("[['S', 'A', 9], [' ', 'w', ' ']]", {"w": "A"}, into=own)
    assert (pasted.rules, pasted.tiles[:-1], pasted.rows) == (own.rules, own.tiles, ["SAB", ".A."])
    assert plain_map_world("[['S', ' ', 9]]", into=pasted).tiles == pasted.tiles


def test_a_pasted_w_is_not_taken_for_the_open_worlds_wind():
    windy = World.from_map(["SW"], {"W": {"wind": [-1, 0]}})
    with pytest.raises(InputError, match="unknown tile 'w'"):
        plain_map_world("S.w\n..G", into=windy)
    assert plain_map_world("s.W\n..g", into=windy).rows == ["S.W", "..G"]


@pytest.mark.parametrize("actions", [[], [0, 1], [0, *[1] * 11, 2]], ids=["start", "on the way", "arrived"])
def test_gymnasium_s_rendering_of_the_cliff_is_that_world(actions):
    env = gymnasium.make("CliffWalking-v1", render_mode="ansi")
    env.reset(seed=0)
    for action in actions:
        env.step(action)
    assert plain_map_world(env.render()).behaves_like(gridlab.load("cliff-walking"))
    with pytest.raises(InputError, match="a second map"):
        plain_map_world(env.render() * 2)
