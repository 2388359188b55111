import pytest

import gridlab
from gridlab.cli.main import main


@pytest.mark.parametrize("kind", ["lake", "maze", "rooms"])
def test_each_student_gets_a_solvable_world_of_their_own(kind, tmp_path):
    assert main(["new", kind, "--size", "11x13", "--seed", "1..3", "-o", f"{tmp_path}/{{seed}}.gridlab"]) == 0
    worlds = [gridlab.load(tmp_path / f"{seed}.gridlab") for seed in (1, 2, 3)]
    assert len({str(world) for world in worlds}) == 3
    assert worlds[1].behaves_like(gridlab.new(kind, (11, 13), seed=2))
    assert all(gridlab.solve(world).outcomes["goal"] > 0 for world in worlds)


def test_without_a_file_the_world_is_printed(tmp_path, capsys):
    assert main(["new", "lake", "--size", "6", "--holes", "0", "--gamma", "0.5"]) == 0
    (tmp_path / "lake.gridlab").write_text(capsys.readouterr().out, "utf-8")
    lake = gridlab.load(tmp_path / "lake.gridlab")
    assert (lake.shape, lake.rules.gamma, lake.where("hole").sum()) == ((6, 6), 0.5, 0)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("laek", "did you mean 'lake'"),
        ("lake --size 1x2x3", "6x8"),
        ("lake --size 9999", "limit"),
        ("maze --holes 0.2", "unknown option 'holes'"),
        ("lake --seed 1..3 -o a.gridlab", "{seed}"),
        ("lake --seed 3..1", "must rise"),
    ],
)
def test_bad_input_is_named(words, cause, capsys):
    assert main(["new", *words.split()]) == 2
    assert cause in capsys.readouterr().err


def test_a_class_s_worlds_can_be_marked_by_a_pattern(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "answers").mkdir()
    assert main(["new", "lake", "--size", "4", "--seed", "1..2", "-o", "lake-{seed}.gridlab"]) == 0
    assert main(["export", "lake-1.gridlab", "-o", "answers/ada.csv"]) == 0
    assert main(["mark", "lake-*.gridlab", "--answers", "answers", "-o", "marks.csv"]) == 0
    rows = (tmp_path / "marks.csv").read_text("utf-8-sig")
    assert "ada.csv,lake-1.gridlab,true" in rows and "ada.csv,lake-2.gridlab," in rows
