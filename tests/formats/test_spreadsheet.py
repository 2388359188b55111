from pathlib import Path

import numpy as np
import pytest

import gridlab
from gridlab.coursework.tables import save_table
from gridlab.formats.spreadsheet import as_text, write_csv


@pytest.mark.parametrize("text", ["=1+1", " =A1", "+1", "-1+A1", "@x", "\tx"])
def test_a_formula_stays_text(text):
    assert as_text(text) == f"'{text}"


@pytest.mark.parametrize("text", ["", "-3", "a=b", "γ 0.9"])
def test_other_text_is_left_alone(text):
    assert as_text(text) == text


def test_excel_can_read_names_and_numpy_a_grid(tmp_path):
    source, path = tmp_path / "world.csv", tmp_path / "values.csv"
    source.write_text("state,action,next,chance,reward\ncafé,go,end,1,2\n", "utf-8")
    save_table(gridlab.Run(source, "optimum"), path)
    assert path.read_bytes().startswith("\ufeffstate,value\r\ncafé,2\r\n".encode())
    save_table(gridlab.Run("small-gridworld", "optimum"), path)
    assert np.loadtxt(path, delimiter=",")[0].tolist() == [0, -1, -2, -3]


def test_a_file_that_another_program_holds_is_named_and_kept(tmp_path, monkeypatch):
    def refuse(source, target):
        raise PermissionError(13, "Access is denied")

    path = tmp_path / "marks.csv"
    path.write_text("old")
    monkeypatch.setattr(Path, "replace", refuse)
    with pytest.raises(gridlab.InputError, match=r"marks\.csv.*open elsewhere"):
        write_csv(path, [["new"]])
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]
