import json
import subprocess
import sys
from dataclasses import replace

import pytest

from gridlab import World
from gridlab.algorithms.catalogue import CATALOGUE
from gridlab.cli.main import main
from gridlab.formats.loading import BUNDLED


@pytest.fixture
def answer(capsys):
    def run(line):
        assert main([*line.split(), "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return run


def test_list_names_worlds_and_algorithms(answer):
    listed = answer("list")
    assert list(listed["worlds"]) == list(BUNDLED)
    assert list(listed["algorithms"]) == list(CATALOGUE)


def test_json_spells_out_walls_terminals_and_infinity(answer, tmp_path):
    path = tmp_path / "walled-in.gridlab"
    path.write_text('map = "S.G#."')
    solved = answer(f"solve {path} --gamma 1 --step-reward -1")
    assert solved["values"] == [[0, 1, 0, None, "-inf"]]
    assert solved["best_actions"][0][:4] == [["right"], ["right"], [], []]
    assert solved["policy"][0][:4] == [[0, 0, 1, 0], [0, 0, 1, 0], None, None]
    assert solved["outcomes"] == {"goal": 1, "hole": 0, "unfinished": 0}
    assert (solved["start_value"], solved["status"]) == (0, "converged")


def test_rules_take_fractions_and_negative_exponents(answer):
    solved = answer("solve small-gridworld --success 2/2 --step-reward -1e-1 --actions left,up")
    assert solved["actions"] == ["left", "up"]
    assert solved["values"][0][2] == pytest.approx(-1.1)


def test_tiles_say_what_a_maps_symbols_stand_for(answer, tmp_path, capsys):
    (path := tmp_path / "maze.txt").write_text("S-wG\n----")
    assert main(["solve", str(path)]) == 2
    assert '--tiles "-=.,w=#"' in capsys.readouterr().err
    for tiles in ("--tiles -=.,w=#", "--tiles w=wall --tiles=-=floor"):
        solved = answer(f"solve {path} {tiles} --success 1 --gamma 0.5")
        assert solved["values"][0] == [pytest.approx(1 / 16), pytest.approx(1 / 8), None, 0]


def test_the_files_run_table_gives_defaults(answer, tmp_path):
    path = tmp_path / "road.gridlab"
    path.write_text('map = "S..G"\n[run]\nalgorithm = "value-iteration"\nsweeps = 1\n')
    assert answer(f"run {path}")["values"] == [[0, 0, 1, 0]]
    assert answer(f"run {path} --sweeps 2")["values"] == [[0, 0.9, 1, 0]]
    assert answer(f"run {path} --algorithm policy-iteration")["status"] == "converged"


def test_a_policy_can_come_from_a_file(answer, tmp_path):
    (tmp_path / "road.txt").write_text("SFG")
    (tmp_path / "policy.txt").write_text("[2, 2, 0]")
    line = f"run {tmp_path}/road.txt --success 1 --algorithm policy-evaluation --policy {tmp_path}/policy.txt"
    assert answer(line)["values"] == [[0.99, 1, 0]]


def test_a_policy_can_be_chances_for_every_cell(answer):
    # On the short corridor, the start is worth (2p − 4) / (p (1 − p)) when right has the chance p.
    evaluated = answer("run short-corridor --algorithm policy-evaluation --policy 0.2,4/5")
    assert evaluated["start_value"] == pytest.approx(-15)


def test_a_policy_file_travels_with_its_world(answer, tmp_path):
    (tmp_path / "course").mkdir()
    (tmp_path / "course" / "policy.txt").write_text("[2, 2, 0]")
    run = {"algorithm": "policy-evaluation", "policy": str(tmp_path / "course" / "policy.txt")}
    replace(World.from_map(["S.G"]), run=run).save(tmp_path / "course" / "road.gridlab")
    (tmp_path / "course").rename(tmp_path / "student")
    assert answer(f"run {tmp_path}/student/road.gridlab")["values"] == [[0.9, 1, 0]]


def test_compare_races_the_planners(answer):
    standings = answer("compare frozenlake-4x4")
    assert {line["status"] for line in standings.values()} == {"converged"}
    assert max(line["error"] for line in standings.values()) < 1e-6
    assert standings["Value iteration, in place"]["backups"] < standings["Value iteration"]["backups"]


def test_grids_are_readable(capsys):
    main(["solve", "russell-norvig-4x3"])
    lines = [line.split() for line in capsys.readouterr().out.splitlines()]
    assert ["0.7616", "#", "0.6603", "−1"] in lines
    assert ["↑", "#", "↑", "H"] in lines


@pytest.mark.parametrize(
    ("line", "says"),
    [
        ("sovle frozenlake-4x4", "did you mean 'solve'"),
        ("run short-corridor --policy 0.5,0.8", "adding up to 1"),
        ("solve frozenlake", "frozenlake-"),
        ("solve frozenlake-4x4 --gamma 2", "gamma must be from 0 to 1"),
        ("solve frozenlake-4x4 --tiles w=#", "--tiles is for plain maps"),
        ("solve frozenlake-4x4 --gama 1", "--gama"),
        ("run frozenlake-4x4 --algorithm value-iteraton", "did you mean 'value-iteration'"),
        ("run frozenlake-4x4 --algorithm value-iteration --epsilon 0.1", "no option 'epsilon'"),
        ("run frozenlake-4x4 --algorithm value-iteration --episodes 5", "trajectory"),
        ("run frozenlake-4x4 --policy lfet", "did you mean 'left'"),
        ("run frozenlake-4x4 --exact --evaluation-sweeps 2", "choose one"),
        ("run frozenlake-4x4 --sweeps 1.5", "whole number"),
    ],
)
def test_bad_input_gets_one_message(capsys, line, says):
    assert main(line.split()) == 2
    printed = capsys.readouterr()
    assert says in printed.err
    assert (printed.out, printed.err.count("\n")) == ("", 1)


def test_the_api_loads_no_qt_and_the_parser_no_numba():
    script = """
import sys, gridlab, gridlab.cli.main
world = gridlab.load("frozenlake-4x4")
assert not {"numba", "scipy"} & set(sys.modules)
gridlab.solve(world)
assert "PySide6" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize("command", ["list", "solve small-gridworld"])
def test_a_command_loads_only_what_it_uses(command):
    unused = {"tqdm", "gridlab.runs.run"} | ({"numba"} if command == "list" else {"gridlab.render"})
    code = f"import sys; from gridlab.cli.main import main; main(); print({unused} & sys.modules.keys())"
    done = subprocess.run([sys.executable, "-c", code, *command.split()], capture_output=True)
    assert done.stdout.splitlines()[-1] == b"set()"
