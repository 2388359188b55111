import io
import json
import random
import re
from collections import defaultdict
from contextlib import suppress
from pprint import pformat

import numpy as np
import pytest

from gridlab import InputError, World, load
from gridlab.formats.number_tables.policies import read_policy
from gridlab.formats.number_tables.reading import parse_table, read_table

VALUES = np.array([[0.5, -1.25, 1234.5], [0.0, 10.0, -0.07]])
Q = np.arange(24).reshape(6, 4) / 4


@pytest.fixture(scope="module")
def mdp():
    return World.from_map(["S..", "..."]).mdp


def rows(table, between, number="{:g}", line="{}"):
    return "\n".join(
        line.format(between.join(map(number.format, row)), at=at) for at, row in enumerate(table)
    )


def saved(array, save=np.save, **options):
    file = io.BytesIO()
    save(file, array, **options)
    return file.getvalue()


FORMS = {
    "print": str,
    "repr": lambda table: f"Out[4]: V = {table.astype(np.float32)!r}",
    "wrapped": lambda table: np.array2string(table, max_line_width=20, suppress_small=True),
    "flat": lambda table: str(table.ravel()),
    "list": lambda table: str(table.tolist()),
    "tuple": lambda table: str(tuple(table.ravel().tolist())),
    "numpy scalars": lambda table: str(list(table.ravel())),
    "list of arrays": lambda table: str(list(table)),
    "tensor": lambda table: f"tensor({table.tolist()}, dtype=torch.float64)",
    "json": lambda table: json.dumps({"values": table.tolist()}, indent=1),
    "savetxt": lambda table: saved(table, np.savetxt, header="after 3 sweeps").decode(),
    "titled": lambda table: f"Values after 3 sweeps:\n\n{rows(table, '  ')}\nThat took 2 seconds.",
    "csv": lambda table: rows(table, ","),
    "csv in a sheet": lambda table: "My table,,,,\r\n,,,,\r\n" + rows(table, ",", line=",{},"),
    "semicolons": lambda table: "sep=;\n" + rows(table, ";").replace(".", ","),
    "quoted decimal commas": lambda table: rows(table, "|", '"{:g}"').replace(".", ",").replace("|", ","),
    "spaced decimal commas": lambda table: rows(table, " ").replace(".", ","),
    "thousands": lambda table: rows(table, "\t", "{:,.2f}"),
    "thousands abroad": lambda table: rows(table, ";", "{:,.2f}").translate(str.maketrans(",.", ".,")),
    "accounting": lambda table: re.sub(r"-([\d.]+)", r"(\1)", rows(table, ",")),
    "true minus": lambda table: rows(table, " ").replace("-", "−"),
    "markdown": lambda table: rows(table, " | ", line="| {} |\n|---|---|"),
    "tuple of scalars": lambda table: str(tuple(table.ravel())),
    "labelled": lambda table: f"gamma: 0.9\n{rows(table, ' ', line='Row {at}: {}')}\nSweep 3: 0.1",
    "labelled lists": lambda table: rows(table, ", ", line="V[{at}] = [{}]"),
    "labelled, decimal commas": lambda table: rows(table, " ", line="s{at} -> {}").replace(".", ","),
    "labelled csv": lambda table: rows(table, ",", line="s{at},{}"),
    "labelled markdown": lambda table: rows(table, " | ", line="| row {at} | {} |"),
    "numbered": lambda table: rows(table, "\t", line="{at}\t{}"),
    "dictionary": lambda table: f"V = {dict(enumerate(table))}",
    "json dictionary": lambda table: json.dumps({"V": dict(enumerate(table.tolist()))}, indent=1),
    "pandas csv": lambda table: (
        rows([range(table.shape[1])], ",", line=",{}\n") + rows(table, ",", line="{at},{}")
    ),
    "pandas print": lambda table: (
        rows([range(table.shape[1])], " ", line="  {}\n") + rows(table, " ", line="{at} {}")
    ),
}


@pytest.mark.parametrize("table", [VALUES, Q], ids=["values", "q"])
@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_numbers(mdp, form, table):
    assert parse_table(FORMS[form](table), mdp).numbers == pytest.approx(table.reshape(6, -1))


CELLS, ACTIONS = list(np.ndindex(2, 3)), ("left", "down", "right", "up")
BY_STATE = {
    "states": lambda items: str(dict(items)),
    "shuffled": lambda items: str({np.int64(state): entry for state, entry in reversed(items)}),
    "from 1": lambda items: str({state + 1: entry for state, entry in items}),
    "cells": lambda items: str({CELLS[state]: entry for state, entry in items}),
    "cells from 1": lambda items: str({tuple(np.add(CELLS[state], 1)): entry for state, entry in items}),
    "defaultdict": lambda items: repr(defaultdict(lambda: 0, items)),
    "pprint": lambda items: pformat(dict(items), width=20),
    "json": lambda items: json.dumps({str(CELLS[state]): entry.tolist() for state, entry in items}),
    "lines": lambda items: "\n".join(f"State {state}: {entry}" for state, entry in reversed(items)),
    "v": lambda items: "\n".join(f"state={state}, v = {entry}" for state, entry in items),
    "cell lines": lambda items: "\n".join(f"V{CELLS[state]} = {entry}" for state, entry in items),
    "bare cells": lambda items: "\n".join(f"{CELLS[state]} {entry}" for state, entry in items),
    "series": lambda items: "".join(f"{state}    {entry}\n" for state, entry in items) + "dtype: float64",
}


@pytest.mark.parametrize("table", [VALUES.ravel(), Q], ids=["values", "q"])
@pytest.mark.parametrize("form", BY_STATE)
def test_entries_that_name_their_states(mdp, form, table):
    numbers = parse_table(BY_STATE[form](list(enumerate(table))), mdp).numbers
    assert numbers.tolist() == table.reshape(6, -1).tolist()


def test_q_values_that_name_their_actions(mdp):
    items = [(state, action, Q[state, action]) for state in range(6) for action in (3, 1, 0, 2)]
    nested = {state: dict(zip(ACTIONS[::-1], Q[state, ::-1], strict=True)) for state in range(6)}
    for text in (
        str({(state, action): q for state, action, q in items}),
        str({(CELLS[state], ACTIONS[action]): q for state, action, q in items}),
        str({(*CELLS[state], action): q for state, action, q in items}),
        str(nested),
        json.dumps(nested, indent=2),
        str({state: defaultdict(float, enumerate(Q[state])) for state in range(6)}),
        "\n".join(f"Q(s={state}, a={ACTIONS[action]}) = {q}" for state, action, q in items),
        "\n".join(f"state {s}: up={q[3]}, down={q[1]}, left={q[0]}, right={q[2]}" for s, q in enumerate(Q)),
        "state,action,q\n" + "\n".join(f"{state},{ACTIONS[action]},{q}" for state, action, q in items),
        "state,up,right,down,left\n,$,$,$,$\n" + rows(Q[:, ::-1], ",", line="{at}.0,{}"),
        "state up right down left\n" + rows(Q[:, ::-1], " ", line="s{at}: [{}]"),
        "state,up,right,down,left\n-,-,-,-,-\n" + rows(Q[:, ::-1], ",", line="{at},{}"),
        "state,q_up,q_right,q_down,q_left\n" + rows(Q[:, ::-1], ",", line="{at},{}"),
    ):
        assert parse_table(text, mdp).numbers.tolist() == Q.tolist(), text


def test_states_that_a_dictionary_leaves_out_are_blank(mdp):
    numbers = parse_table("{4: 0.5, 1: -2, 2: None}", mdp).numbers.ravel()
    assert np.array_equal(numbers, [np.nan, -2, np.nan, np.nan, 0.5, np.nan], equal_nan=True)


@pytest.mark.parametrize(
    "form", [str, lambda table: str(dict(enumerate(table))), lambda table: rows(table, ",")]
)
@pytest.mark.parametrize("width", [1, 4])
def test_the_states_that_exits_lead_to_may_be_listed(form, width):
    world = load("russell-norvig-4x3")
    table = np.arange(14.0 * width).reshape(world.to_gymnasium().observation_space.n, width) / 4
    assert parse_table(form(table), world.mdp).numbers.tolist() == table[:12].tolist()


@pytest.mark.parametrize(
    "legend",
    [
        "Policy (0=up, 1=right, 2=down, 3=left):",
        "# 0: Up; 1: Right; 2: Down; 3: Left",
        "0 = up\n1 = right\n2 = down\n3 = left",
        "LEFT=3 DOWN=2 RIGHT=1 UP=0",
        "up (0), right (1), down (2) and left (3)",
        "0 -> ↑, 1 -> →, 2 -> ↓, 3 -> ←",
        "0-N 1-E 2-S 3-W",
        "{0: 'U', 1: 'R', 2: 'D', 3: 'L'}",
        "actions = ['up', 'right', 'down', 'left']",
        "up right down left",
    ],
)
@pytest.mark.parametrize("form", ["print", "csv", "dictionary", "labelled"])
def test_a_legend_sets_the_order_of_the_actions(mdp, legend, form):
    policy = np.array([[2, 1, 0], [3, 0, 1]])
    for layout in ("{}\n{}", "{1}\n\n{0}"):
        table = parse_table(layout.format(legend, FORMS[form](3 - policy)), mdp)
        assert table.as_policy(mdp).argmax(axis=1).tolist() == policy.ravel().tolist()
        assert parse_table(layout.format(legend, FORMS[form](Q[:, ::-1])), mdp).numbers.tolist() == Q.tolist()


def test_a_policy_s_first_cells_are_no_legend():
    mdp = World.from_map(["S.H.", "....", "...G"]).mdp
    names = ["up", "right", None, *["down"] * 8, None]
    assert parse_table(str(dict(enumerate(names))), mdp).numbers[:2].argmax(axis=1).tolist() == [3, 2]


@pytest.mark.parametrize("heading", ["", "value\n"])
@pytest.mark.parametrize("mark", ".,")
def test_one_column(mdp, heading, mark):
    text = heading + rows(VALUES.reshape(-1, 1), "").replace(".", mark)
    assert parse_table(text, mdp).numbers.ravel().tolist() == VALUES.ravel().tolist()


def test_q_by_row_and_column_or_under_headings_in_any_order(mdp):
    assert parse_table(str(Q.reshape(2, 3, 4)), mdp).numbers.tolist() == Q.tolist()
    for heading in ("state,up,right,down,left\n", ",↑,→,↓,←\n"):
        assert (
            parse_table(heading + rows(Q[:, ::-1], ",", line="{at},{}"), mdp).numbers.tolist() == Q.tolist()
        )


def test_headings_pick_the_columns_and_the_order_of_the_rows(mdp):
    lines = rows(Q, ",", line="fine,{},{at}").split("\n")
    text = "\n".join(["note,left,down,right,up,state", *reversed(lines)])
    assert parse_table(text, mdp).numbers.tolist() == Q.tolist()
    by_state = "state,value\n" + rows(VALUES.reshape(-1, 1), "", line="{at},{}")
    assert parse_table(by_state, mdp).numbers.ravel().tolist() == VALUES.ravel().tolist()


@pytest.mark.parametrize(
    ("text", "slack"),
    [
        ("[0. -2.44 -3. 1.5 7. 1.]", [0.005] * 6),
        ("0.0123 -14 2.44 1 1 120", [5e-5, 0.05, 0.005, 0.005, 0.005, 0.5]),
        ("1.50e-07 2.00e+00 0 0 0 0", [5e-10, 0.005, 5e-10, 5e-10, 5e-10, 5e-10]),
        ("5.420000000000000373e-01 4.989999999999999991e-01 0 0 0 0", [5e-4] * 6),
        ("5.419999957084655762e-01 9.999999776482582092e-03 0 0 0 0", [5e-4] * 6),
    ],
)
def test_the_precision_is_that_of_the_whole_table(mdp, text, slack):
    table = parse_table(text, mdp)
    assert table.precision.slack(table.numbers).ravel() == pytest.approx(slack)


@pytest.mark.parametrize(
    "text", ["1,,-inf\n4,5,6", "1 # -∞\n4 5 6", "[1, None, '-inf', 4, 5, 6]", "1 -inf 4 5 6"]
)
def test_walls_may_be_blank_or_left_out(text):
    numbers = parse_table(text, World.from_map(["S#.", "..."]).mdp).numbers.ravel()
    assert np.array_equal(numbers, [1, np.nan, -np.inf, 4, 5, 6], equal_nan=True)


def test_npy_files(mdp, tmp_path):
    path = tmp_path / "answer.npy"
    for array in (VALUES, np.asfortranarray(VALUES), VALUES.astype(">f4")):
        path.write_bytes(saved(array))
        table = read_table(path, mdp)
        assert (table.numbers.ravel(), table.precision.decimals) == (pytest.approx(VALUES.ravel()), 2)
    for data, cause in [
        (saved(VALUES.astype(object)), "pickled"),
        (saved(VALUES)[:-3], "cut short"),
        (saved(VALUES).replace(b"(2, 3), }" + b" " * 11, b"(2, 300000000000), }"), "cut short"),
        (saved(VALUES * 1j), "real numbers"),
        (saved(VALUES, np.savez), "archive"),
    ]:
        path.write_bytes(data)
        with pytest.raises(InputError, match=cause):
            read_table(path, mdp)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("[]", "empty"),
        ("no idea", "found no numbers"),
        (str(np.zeros(2000)), "abbreviated"),
        (str(np.zeros((2000, 2))), "abbreviated"),
        ("[[1 2 3]\n [4 5", "brackets don't match"),
        ("1 2 3\n4 O.5 6", "line 2: 'o.5' is not"),
        ("1 2 3\n4 5", "line 2 has 2 entries, but line 1 has 3"),
        ("1 2 3 4 5", "5 entries, but the world has 2×3 cells"),
        ("a 0.5(left) b 0.25(up)", "line 1: 'a' is not"),
        ("{0: 0.5, 1: 0.25", "braces don't match"),
        ("{0: 0.5, 9: 0.25}", "no state 9; they go from 0 to 5"),
        ("{(0, 0): 0.5, (2, 1): 0.25}", r"no cell \(2, 1\); cells are \(row, column\)"),
        ("{0: 0.5, 0: 0.25}", "0 is given twice"),
        ("{0: 0.5, (0, 1): 0.25}", "a label must be"),
        ("{0: 0.5,\n1: oops}", "line 2: 'oops' is not"),
        ("{0: [1, 2], 1: [3, 4]}", "a state has 2 entries; give 1, or 4"),
        ("{(0, 0, 7): 1, (0, 0, 1): 1}", "no action 7"),
        ("{0: 0.5}\n{0: 2}", "second dictionary"),
        ("state,up,right,down,left,note\n" + rows(Q, ",", line="s{at},{}"), "'s0' is not"),
        ("s0: 1\ns1: 2\ns2: 3 4", "line 3 has 2 entries"),
        ("0 1 2\n1 3 4\n2 5 6\n3 7 8", "4×3 entries"),
        (f"0=up, 1=right\n{Q}", "the legend must give a number to each"),
        ("[__import__('os').getcwd()]", "is not one of"),
        ("1/0 2 3 4 5 6", "'1/0' is not"),
        ("1 " * 1_000_000, "too long"),
    ],
    ids=lambda value: value[:20],
)
def test_a_broken_table_is_refused(mdp, text, message):
    with pytest.raises(InputError, match=message):
        parse_table(text, mdp)


POLICIES = [
    "[2 1 0 3 0 0]",
    "[[2. 1. 0.]\n [3. 0. 0.]]",
    "right down left\nup G wall",
    "[['Right', 'Down', 'Left'], ['Up', '', ' ']]",
    "→↓←\n↑G#",
    "> v <\n^ . .",
    "R,D,L\nU,,",
    "east south west north - -",
    str(np.eye(4)[[2, 1, 0, 3, 0, 0]]),
    "2 1 0 3",
    "{0: 'right', 1: 'down', 2: 'left', 3: 'up'}",
    "{(0, 0): ['R'], (0, 1): {'D'}, (0, 2): 'L', (1, 0): '↑', (1, 1): None}",
    "{0: {'right': 1.0}, 1: {'down': 1.0}, 2: {'left': 1.0, 'up': 0.0}, 3: {'up': 1.0}}",
    "state 0 → right\nstate 1 → down\nstate 2 → left\nstate 3 → up",
    "row 0: → ↓ ←\nrow 1: ↑ G #",
    "state,action\n3,up\n2,left\n1,down\n0,right",
    "1=up, 2=right, 3=down, 4=left\n2 3 4\n1 0 0",
]


@pytest.mark.parametrize("text", POLICIES)
def test_a_policy_however_it_is_written(tmp_path, text):
    (tmp_path / "policy").write_text(text, "utf-8")
    policy = read_policy(tmp_path / "policy", World.from_map(["S..", ".G#"]).mdp)
    assert policy[:4].tolist() == np.eye(4)[[2, 1, 0, 3]].tolist()


@pytest.mark.parametrize("text", ["←↓→ ↑ G", "left/down/right, up, ", "0.33 0.33 0.33 0\n0 0 0 1\n0 0 0 0"])
def test_a_policy_that_splits_its_chances(tmp_path, text):
    (tmp_path / "policy").write_text(text, "utf-8")
    policy = read_policy(tmp_path / "policy", World.from_map("S.G").mdp)
    assert policy[:2] == pytest.approx(np.array([[1 / 3, 1 / 3, 1 / 3, 0], [0, 0, 0, 1]]))


def test_car_rental_s_actions_are_read_by_name(tmp_path):
    mdp = load("jacks-car-rental").with_parameters(max_cars=1, max_moved=1).mdp
    (tmp_path / "policy").write_text("0 -1\n1 0")
    assert read_policy(tmp_path / "policy", mdp).argmax(axis=1).tolist() == [1, 0, 2, 1]
    (tmp_path / "policy").write_text("1 0\n1 0")
    with pytest.raises(InputError, match=r"cell \(0, 0\) takes an action that is not allowed"):
        read_policy(tmp_path / "policy", mdp)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0 1 2\n3 4 0", "not a policy"),
        ("< < <\n< . <", r"cell \(1, 1\) has no action"),
        ("0 1\n2 3\n0 1", "3×2"),
    ],
)
def test_what_is_no_policy_for_this_world_is_refused(mdp, tmp_path, text, message):
    (tmp_path / "policy").write_text(text)
    with pytest.raises(InputError, match=f"policy: .*{message}"):
        read_policy(tmp_path / "policy", mdp)


@pytest.mark.filterwarnings("error")
def test_damaged_text_gives_a_table_or_a_message(mdp):
    dice, texts = (
        random.Random(0),
        [form(table) for form in FORMS.values() for table in (VALUES, Q)]
        + [form(list(enumerate(Q))) for form in BY_STATE.values()]
        + POLICIES,
    )
    pieces = ["", *"{}:=[]()'\",;|#\n\t\0 .-/1e←²٣", "e999", "e-999", "nan", "inf", "left"]
    for _ in range(3000):
        text = dice.choice(texts)
        for _ in range(dice.randint(1, 3)):
            at = dice.randrange(len(text) + 1)
            text = text[:at] + dice.choice(pieces) + text[at + dice.choice([0, 1, 9, 999]) :]
        with suppress(InputError):
            assert parse_table(text, mdp).numbers.shape in [(6, 1), (6, 4)]
