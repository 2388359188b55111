import csv

import numpy as np
import pytest

from gridlab import InputError, Run, World, load
from gridlab.coursework.answers import check_answer
from gridlab.coursework.tables import save_table


@pytest.fixture
def run():
    run = Run(World.from_map("#S.G", gamma=0.5), "value-iteration")
    run.step("sweep", 2)
    return run


def written(run, path, table=None):
    save_table(run, path, table)
    return path.read_text().splitlines()


def test_csv_tables(run, tmp_path):
    path = tmp_path / "table.csv"
    assert written(run, path) == [",0.5,1,0"]
    assert written(run, path, "q")[:3] == [
        "row,column,left,down,right,up",
        "0,0,,,,",
        "0,1,0.25,0.25,0.5,0.25",
    ]
    assert written(run, path, "policy")[2] == "0,1,0,0,1,0"


def test_the_trace_goes_as_far_as_the_run_stands(run, tmp_path):
    run.back()
    trace = list(csv.DictReader(written(run, tmp_path / "trace.csv", "trace")))
    assert [(row["sweeps"], row["delta"], row["kind"]) for row in trace] == [
        ("0", "", "both"),
        ("1", "1", "both"),
    ]


def test_an_archive_holds_every_table_without_pickles(run, tmp_path):
    save_table(run.frame(), tmp_path / "all.NPZ")
    with np.load(tmp_path / "all.NPZ") as tables:
        assert np.array_equal(tables["values"], [[np.nan, 0.5, 1, 0]], equal_nan=True)
        assert tables["q"][0, 2].tolist() == [0.25, 0.5, 1, 0.5]
        assert tables["actions"][tables["policy"][0, 1].argmax()] == "right"
        assert tables["trace"]["sweeps"].tolist() == [0, 1, 2]


WALLED = World.from_map(["####", "#S.#", "#.G#", "####"], success=0.8)


@pytest.mark.parametrize("table", ["values", "q", "policy"])
@pytest.mark.parametrize(
    "world",
    [
        WALLED,
        load("short-corridor"),
        load("jacks-car-rental").with_parameters(max_cars=4),
        load("russell-norvig-4x3"),
    ],
    ids=lambda world: world.title,
)
def test_an_exported_table_is_a_right_answer(world, table, tmp_path):
    save_table(Run(world, "optimum"), tmp_path / "table.csv", table)
    verdict = check_answer(world, tmp_path / "table.csv")
    assert (verdict.kind, verdict.right) == (table, True)


def test_a_learner_s_trace(tmp_path):
    run = Run(load("frozenlake-4x4"), "q-learning", episodes=5)
    run.finish()
    assert list(csv.DictReader(written(run, tmp_path / "trace.csv", "trace")))[-1]["episodes"] == "5"


def test_cancelling_or_a_bad_request_leaves_the_old_file(run, tmp_path):
    (path := tmp_path / "table.csv").write_text("old")
    with pytest.raises(ZeroDivisionError):
        save_table(run, path, progress=lambda share: 1 / 0)
    with pytest.raises(InputError, match="did you mean 'values'"):
        save_table(run, path, "value")
    with pytest.raises(InputError, match=r"\.csv or \.npz"):
        save_table(run, tmp_path / "table.xlsx")
    assert [(each, each.read_text()) for each in tmp_path.iterdir()] == [(path, "old")]
