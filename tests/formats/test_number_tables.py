import io
import json
import random
import re
from contextlib import suppress

import numpy as np
import pytest

from gridlab import InputError, World, load
from gridlab.formats.number_tables import parse_table, read_table
from gridlab.formats.policy_file import read_policy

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
    ],
)
def test_the_precision_is_that_of_the_whole_table(mdp, text, slack):
    assert parse_table(text, mdp).slack.ravel() == pytest.approx(slack)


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
        assert (table.numbers.ravel(), table.decimals) == (pytest.approx(VALUES.ravel()), 2)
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
        ("{0: 0.5, 1: 0.25}", "dictionary"),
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
        [form(table) for form in FORMS.values() for table in (VALUES, Q)] + POLICIES,
    )
    pieces = ["", *"[]()'\",;|#\n\t\0 .-/1e←²٣", "e999", "e-999", "nan", "inf", "left"]
    for _ in range(3000):
        text = dice.choice(texts)
        for _ in range(dice.randint(1, 3)):
            at = dice.randrange(len(text) + 1)
            text = text[:at] + dice.choice(pieces) + text[at + dice.choice([0, 1, 9, 999]) :]
        with suppress(InputError):
            assert parse_table(text, mdp).numbers.shape in [(6, 1), (6, 4)]
