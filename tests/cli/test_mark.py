"""gridlab mark, and check with --code."""

import csv

from gridlab.cli.main import main
from tests.coursework.checking.homework import RIGHT


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return {(row["file"], row["world"]): row for row in csv.DictReader(file)}


def test_each_submission_changes_only_its_own_row(tmp_path):
    homework, folder = RIGHT["in place"], tmp_path / "class"
    (folder / "bo").mkdir(parents=True)
    (folder / "=ada.py").write_text(homework.source)
    (folder / "bo" / "hw.py").write_text(homework.program("q[a] +=", "q[a] =").source)
    (folder / "cy.py").write_text("import os\nos._exit(1)")
    (folder / "di.ipynb").write_text("not JSON")
    (folder / "ed" / "scans").mkdir(parents=True)
    (folder / "ed" / "hw.pdf").touch()
    line = [
        "mark",
        "frozenlake-4x4",
        "--gamma",
        "0.9",
        "--code",
        f"{folder}:solve",
        "-o",
        f"{tmp_path}/m.csv",
    ]
    assert main(line) == 2
    assert main([*line, "--algorithm", "value-iteration", "--alpha", "much"]) == 2
    assert main([*line, "--algorithm", "value-iteration"]) == 0
    found = {
        file: (row["right"], row["slip"], row["line"])
        for (file, _), row in rows_of(tmp_path / "m.csv").items()
    }
    assert found == {
        "'=ada.py": ("true", "", ""),
        "bo/hw.py": ("false", "last-outcome-only", str(homework.line("V[s] = max"))),
        "cy.py": ("false", "", ""),
        "di.ipynb": ("false", "", ""),
        "ed": ("", "", ""),
    }
    message = rows_of(tmp_path / "m.csv")["bo/hw.py", "frozenlake-4x4"]["message"]
    assert "Line 13 is `V[s] = max(q)`. It left" in message


def test_tables_are_marked_on_each_world_and_no_code_runs(tmp_path):
    folder = tmp_path / "class"
    folder.mkdir()
    (folder / "ada.txt").write_text(
        "0 -1 -2 -3\n-1 -2 -3 -2\n-2 -3 -2 -1\n-3 -2 -1 0"
    )  # the book's Figure 4.1
    (folder / "bo.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    assert (
        main(
            ["mark", "small-gridworld", "frozenlake-4x4", "--answers", str(folder), "-o", f"{tmp_path}/m.csv"]
        )
        == 0
    )
    rights = {key: row["right"] for key, row in rows_of(tmp_path / "m.csv").items()}
    assert rights == {("ada.txt", "small-gridworld"): "true", ("ada.txt", "frozenlake-4x4"): "false"}
    assert main(["check", "small-gridworld", str(folder / "bo.py")]) == 2
    assert not (tmp_path / "ran").exists()
