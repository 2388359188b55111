import json
import random
from contextlib import suppress

import gymnasium
import numpy as np
import pytest

from gridlab import InputError
from gridlab.formats.plain_map import read_rows

SYMBOLS = ".#SGHCF"
LAKE = ["SFHFF", "FFFHF", "HFFFG"]
MAZE = ["#####", "S...#", "#.#.#", "#...G"]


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
    "json": lambda rows: json.dumps({"4x4": rows}, indent=2),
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
        ("#####\n#S  #\n###G#", "line 2 is not a row"),
        ("SF FF\nFFFF\nFFFG", "line 1 is not a row"),
        ("XXXX\nSFFF\nFFFG", "line 1: unknown tile 'X'"),
        ("S0OO\nFFFF\nFFFG", "line 1: unknown tile '0'"),
        ("My map: SFFF\nFHFH\nFFFG", "line 1 is not a row"),
        ("Start,F,F,F\nF,F,F,F\nF,F,F,G", "line 1 is not a row"),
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
