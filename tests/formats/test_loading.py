import subprocess
import sys

import gymnasium
import pytest

from gridlab import InputError, World, load
from gridlab.errors import UnknownSymbolsError
from gridlab.formats.loading import BUNDLED, bundled_titles
from gridlab.worlds.rules import Rules


def test_every_bundled_world_has_a_title_and_a_note():
    assert list(bundled_titles()) == list(BUNDLED)
    assert all(
        load(name).title == title != "" and load(name).notes for name, title in bundled_titles().items()
    )


def test_a_plain_map_gets_frozen_lake_rules_unless_overridden(tmp_path):
    (tmp_path / "lake.txt").write_text("SF\nHG")
    assert load(tmp_path / "lake.txt", gamma=1).rules == Rules(gamma=1, success=1 / 3, time_limit=100)


@pytest.mark.parametrize(
    ("name", "meant"),
    [("FrozenLake", "frozenlake-4x4"), ("clif-walking", "cliff-walking"), ("mine", "mine.gridlab")],
)
def test_a_near_name_is_suggested(name, meant, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.gridlab").touch()
    with pytest.raises(InputError, match=f"{name}: there is no such .*did you mean '{meant}'"):
        load(name)


def test_a_files_unknown_symbols_can_be_listed_and_then_named(tmp_path):
    (path := tmp_path / "maze.txt").write_text("Sxw\nw G")
    with pytest.raises(UnknownSymbolsError, match=r"maze\.txt: line 1: .*--tiles") as refusal:
        load(path)
    assert refusal.value.symbols == ("x", "w")
    assert load(path, tiles={"x": "H", "w": "#"}).rows == ["SH#", "#.G"]


def test_what_is_not_a_text_file_is_refused(tmp_path):
    (tmp_path / "lake.xlsx").write_bytes(b"PK\3\4\0\0SFFG")
    with pytest.raises(InputError, match="not a text file"):
        load(tmp_path / "lake.xlsx")
    with pytest.raises(InputError, match="can't be read"):
        load(tmp_path)


def test_from_map_takes_what_gymnasium_holds():
    desc = gymnasium.make("FrozenLake-v1").unwrapped.desc
    for form in (desc, desc.tolist(), desc.astype(str), [row.tobytes() for row in desc]):
        assert World.from_map(form).rows == ["SFFF", "FHFH", "FFFH", "HFFG"]


def test_worlds_print_as_grids():
    assert str(load("russell-norvig-4x3")) == "...G\n.#.H\nS..."
    assert repr(World.from_map(["S.", "HG"], success=0.8)) == "World: 2×2, gamma = 0.9, success = 0.8\nS.\nHG"
    assert len(repr(World.from_map(["." * 1000] * 1000))) < 5000


def test_opening_a_world_loads_nothing_slow():
    code = (
        "import sys, gridlab, gridlab.formats.number_tables.policies, gridlab.worlds.gymnasium_code;"
        "gridlab.load('jacks-car-rental'); gridlab.load('dyna-maze');"
        "print(*{'numba', 'scipy', 'gymnasium', 'tomlkit'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""
