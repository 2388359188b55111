"""A student's code is played by the plain loops here, over the reference model."""

import json
from collections import defaultdict

import numpy as np
import pytest

from gridlab import InputError, Run, World, check, load
from gridlab.cli.main import main
from gridlab.coursework.answers import check_answer, check_frame
from tests import reference
from tests.strategies import random_world

FIGURE_4_1 = """
 0.0 -2.4 -2.9 -3.0
-2.4 -2.9 -3.0 -2.9
-2.9 -3.0 -2.9 -2.4
-3.0 -2.9 -2.4  0.0
"""
LAKE_POLICY = [0, 3, 3, 3, 0, 0, 0, 0, 3, 1, 0, 0, 0, 2, 1, 0]
MOVES = [(0, -1), (1, 0), (0, 1), (-1, 0)]


def lake(seed, **rules):
    """A random lake with walls, in which every slip changes some number."""
    random = np.random.default_rng(seed)
    grid = random.choice(list(".....H#"), (random.integers(3, 5), random.integers(3, 6)))
    grid[0, :3], grid[1, :2] = list("G.."), list(".S")
    drawn = {"gamma": random.choice([0.8, 0.9]), "success": random.choice([0.6, 0.8]), "step_reward": -0.04}
    return World.from_map(grid, {"H": {"reward": -1}}, **drawn | rules)


def student(world, sweeps, in_place=False, on_landing=True, on_leaving=False, from_the_start=False, **rules):
    """Value iteration's values and Q-values, with the given conventions."""
    rules = vars(world.rules) | rules
    rows, pays = world.rows, {"G": 1, "H": -1}
    values = np.array([[pays.get(tile, 0) * from_the_start for tile in row] for row in rows], float)

    def q(values, row, column, action):
        total, slip = 0, (1 - rules["success"]) / 2
        for turn, chance in ((0, rules["success"]), (1, slip), (-1, slip)):
            to = tuple(np.add((row, column), MOVES[(action + turn) % 4]))
            if not (0 <= to[0] < len(rows) and 0 <= to[1] < len(rows[0])) or rows[to[0]][to[1]] == "#":
                to = row, column
            reward = pays.get(rows[to[0]][to[1]], -0.04) if on_landing else -0.04
            total += chance * (reward + rules["gamma"] * values[to])
        return total

    def q_values(values, cell):
        tile = rows[cell[0]][cell[1]]
        return [
            q(values, *cell, action) if tile in ".S" else pays.get(tile, 0) * on_leaving
            for action in range(4)
        ]

    for _ in range(sweeps):
        read = values if in_place else values.copy()
        for cell in np.ndindex(values.shape):
            values[cell] = max(q_values(read, cell))
    return values, np.array([q_values(values, cell) for cell in np.ndindex(values.shape)]).reshape(
        *values.shape, 4
    )


SLIPS = [
    (None, {}),
    ("in-place", {"in_place": True}),
    ("too-few-sweeps", {"sweeps": 3}),
    ("too-few-sweeps", {"sweeps": 2, "in_place": True}),
    ("too-many-sweeps", {"sweeps": 5}),
    ("too-many-sweeps", {"sweeps": 9}),
    ("terminal-convention", {"on_landing": False, "on_leaving": True}),
    ("reward-twice", {"on_leaving": True}),
    ("reward-twice", {"on_leaving": True, "from_the_start": True}),
    ("no-discount", {"gamma": 1}),
    ("no-slipping", {"success": 1}),
]


def named(verdict):
    assert verdict.right or verdict.slip, verdict
    return verdict.slip and verdict.slip.name


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("slip", "habits"), SLIPS)
def test_each_slip_in_the_sweeps_is_named(seed, slip, habits):
    world = lake(seed)
    values, q = student(world, **{"sweeps": 4} | habits)
    for answer, kind in ((str(values.round(4)), "values"), (q, "q")):
        verdict = check_answer(world, answer, "value-iteration", sweeps=4)
        assert (named(verdict), verdict.kind) == (slip, kind)


@pytest.mark.parametrize("seed", range(4))
def test_the_same_slips_the_other_way_round(seed):
    values, _ = student(lake(seed), 4)
    assert (
        named(check_answer(lake(seed), values, "value-iteration", sweeps=4, order="in-place"))
        == "not-in-place"
    )
    paid_on_exit = lake(seed, terminal_reward="exit")
    assert named(check_answer(paid_on_exit, values, "value-iteration", sweeps=4)) == "terminal-convention"


@pytest.mark.parametrize("seed", range(4))
def test_slips_in_the_optimum(seed):
    world = lake(seed)
    values, q = student(world, 120, in_place=True)
    policy = q.argmax(axis=2)
    for answer in (values, q, policy, np.eye(4)[policy]):
        assert check_answer(world, str(answer)).right
        assert named(check_answer(world, str(answer.swapaxes(0, 1)))) == "transposed"
        assert named(check_answer(world, str(answer[::-1]))) == "upside-down"
    assert named(check_answer(world, q.reshape(-1, 4).T)) == "transposed"
    assert named(check_answer(world, student(world, 120, success=1)[0])) == "no-slipping"
    assert named(check_answer(world, student(world, 120, True, on_leaving=True)[0])) == "reward-twice"
    assert (
        "after 5 sweeps, before the values have settled"
        in check_answer(world, student(world, 5)[0]).diagnosis
    )
    for answer in (q[..., ::-1], 3 - policy):
        assert "another order: up, right, down, left" in check_answer(world, answer).diagnosis


def test_a_policy_found_without_slipping():
    assert named(check_answer(load("frozenlake-4x4"), "[1 2 1 0 1 0 1 0 2 1 1 0 0 2 2 0]")) == "no-slipping"


def test_the_book_s_rounded_table_is_right():
    verdict = check_answer(load("small-gridworld"), FIGURE_4_1, sweeps=3)
    assert str(verdict) == (
        "Your values are right, to 1 decimal, compared with Policy evaluation after 3 sweeps. "
        "The largest error is 0.0375, and the greedy policy earns −2 from the start."
    )
    assert verdict.largest_error == pytest.approx(2.4375 - 2.4)


def test_whole_numbers_pass_as_rounded_unless_they_are_a_slip():
    assert check_answer(
        load("small-gridworld"), "0 -6 -8 -9\n-6 -8 -8 -8\n-8 -8 -8 -6\n-9 -8 -6 0", sweeps=10
    ).right
    assert named(check_answer(World.from_map("S..G"), "[1. 1. 1. 0.]")) == "no-discount"
    assert not check_answer(World.from_map("S..G", {"G": {"reward": 0.3}}), "[0. 0. 0. 0.]").right


def test_a_stray_error_is_marked_and_worked_out():
    verdict = check_answer(
        load("small-gridworld"), FIGURE_4_1.replace("-2.4 -2.9 -3.0 -2.9", "-2.4 -2.8 -3.0 -2.9"), sweeps=3
    )
    assert np.argwhere(verdict.wrong).tolist() == [[1, 1]]
    assert verdict.diagnosis == "None of the usual slips gives this answer."
    assert verdict.difference == "The first wrong cell is (1, 1): you have −2.8, and it should be −2.875."
    assert verdict.arithmetic.result == -2.875


def test_any_tied_action_is_right_and_no_other():
    for action, right in enumerate([True, False, True, False]):
        verdict = check_answer(load("frozenlake-4x4"), str([*LAKE_POLICY[:6], action, *LAKE_POLICY[7:]]))
        assert (verdict.kind, verdict.right, verdict.slip) == ("policy", right, None)
    assert verdict.difference.endswith("(1, 2): you have up, and the best is left or right.")


@pytest.mark.parametrize("algorithm", [None, "value-iteration", "policy-iteration"])
def test_tied_actions_that_never_arrive_are_wrong(algorithm):
    world = World.from_map("S.G", gamma=1)
    verdict = check_answer(world, "> < G", algorithm)
    assert (verdict.right, verdict.slip, verdict.greedy_value, verdict.largest_error) == (False, None, 0, 1)
    assert "ties for best, but from there your policy earns 0, and the optimum is 1" in verdict.difference
    assert check_answer(world, "> > G", algorithm).right


def test_where_staying_pays_for_ever_a_policy_that_leaves_is_wrong():
    world = World.from_map("S.H", {"H": {"reward": -1}}, gamma=1, step_reward=0.1)
    assert check_answer(world, "< < H").right
    verdict = check_answer(world, "> > H")
    assert (verdict.right, verdict.greedy_value) == (False, pytest.approx(-0.9))
    assert verdict.to_json()["largest_error"] == "inf"


@pytest.mark.parametrize("zero", ["0", "0.0", "0.0000"])
def test_zeros_are_neither_rounded_values_nor_always_left(zero):
    pit = World.from_map("HS.G", {"H": {"reward": -10_000}, "G": {"reward": 0.3}}, terminal_reward="exit")
    assert not check_answer(pit, f"-10000 {zero} {zero} 0.3").right
    assert not check_answer(World.from_map("S..G", {"G": {"reward": 1e-6}}), f"{zero} " * 4).right
    leftward = World.from_map("G..S")
    verdict = check_answer(leftward, f"{zero} " * 4)
    assert (verdict.kind, verdict.slip.name) == ("values", "too-few-sweeps")
    assert check_answer(leftward, f"{zero} " * 4, kind="policy").right


def test_a_small_value_beside_a_large_one_keeps_its_own_scale():
    world = World.from_map("S.G..M", {"M": {"kind": "goal", "reward": 1e6}, "G": {"reward": 0.01}})
    assert check_answer(world, "0.0090 0.0100 0 900000.0000 1000000.0000 0").right
    assert check_answer(world, "0.0095 0.0100 0 900000.0000 1000000.0000 0").first == (0, 0)


def test_a_few_round_numbers_are_as_precise_as_they_are_written():
    world = World.from_map("S..G", gamma=0.99)
    assert check_answer(world, "1.0 1.0 1.0 0.0").right
    assert named(check_answer(world, "1.000 1.000 1.000 0.000")) == "no-discount"
    assert not check_answer(World.from_map("S..G"), "0.8000 0.9000 1.0000 0.0000").right
    padded = np.round(reference.optimal_values(load("frozenlake-4x4")), 2)
    assert "right, to 2 decimals" in str(check("frozenlake-4x4", " ".join(f"{x:f}" for x in padded.flat)))


def test_a_tolerance_replaces_every_allowance():
    world, rough = World.from_map("S..G"), "0.8 0.9 1.0 0"
    assert check_answer(world, rough).right
    verdict = check_answer(world, rough, tolerance=0.001)
    assert (verdict.first, verdict.slip) == ((0, 0), None) and "no room for rounding" in verdict.diagnosis
    assert "right, to within 0.2" in check_answer(world, "1 1 1 0", tolerance=0.2).summary
    assert named(check_answer(world, "1 1 1 0", tolerance=0.15)) == "no-discount"
    assert check_answer(world, [0.81, 0.9, 1, 0], tolerance=0).right
    with pytest.raises(InputError, match="tolerance must be from 0"):
        check_answer(world, rough, tolerance=-1)


def test_a_tolerance_is_what_a_policy_may_lose_in_all():
    world = World.from_map(["S.G", "..."], gamma=1, step_reward=-1)
    detour = "v > G\n> ^ ^"
    assert [check_answer(world, detour, tolerance=each).right for each in (None, 1.9, 2)] == [0, 0, 1]
    assert "right, to within 2" in check_answer(world, detour, tolerance=2).summary
    assert not check_answer(world, "< > G\n> ^ ^", tolerance=2).right


def test_the_kind_can_be_chosen():
    world = World.from_map(["S", ".", "G"])
    assert check_answer(world, "1 1 0").kind == "policy"
    assert named(check_answer(world, "1 1 0", kind="values")) == "no-discount"
    with pytest.raises(InputError, match="can be read as values, but not as a policy"):
        check_answer(world, "0.9 1 0", kind="policy")


def test_a_world_s_file_can_say_how_to_judge(tmp_path):
    (path := tmp_path / "road.gridlab").write_text('map = "S..G"\n\n[check]\ntolerance = 0.2  # generous\n')
    (answer := tmp_path / "mine.txt").write_text("0.7 0.9 1 0")
    assert "right, to within 0.2" in check(path, answer).summary
    assert not check(path, answer, tolerance=0.1).right and not check(path, answer, tolerance=None).right
    assert [main(["check", str(path), str(answer), *more]) for more in ([], ["--tolerance", "none"])] == [
        0,
        1,
    ]
    load(path, gamma=0.8).save(path)
    assert "[check]\ntolerance = 0.2  # generous" in path.read_text()
    path.write_text('map = "S..G"\n[check]\ntolerence = 1')
    with pytest.raises(InputError, match=r"\[check\].*'tolerance'"):
        check(path, answer)


def test_a_very_wrong_policy_is_still_read_as_a_policy():
    verdict = check("frozenlake-4x4", [0] * 14 + [2, 0])
    assert (verdict.kind, verdict.right) == ("policy", False)


def test_a_missing_number_is_no_small_error():
    assert check(World.from_map("S..G"), [np.nan, 0.9, 1, 0]).largest_error == np.inf


def test_check_takes_names_rules_and_python_s_own_tables(tmp_path):
    (tmp_path / "mine.csv").write_text("0.25,0.5,1,0")
    World.from_map("S..G").save(world := tmp_path / "road.gridlab")
    by_cell = {(0, np.int64(0)): 0.25, (0, 1): np.float32(0.5), (0, 2): 1}
    q = defaultdict(
        list, {0: np.array([1, 1, 2, 1]) / 8, 1: [1 / 8, 0.25, 0.5, 0.25], 2: (0.25, 0.5, 1, 0.5)}
    )
    for answer in (str(tmp_path / "mine.csv"), [0.25, 0.5, 1, None], by_cell, q, ["right"] * 3 + [""]):
        assert check(world, answer, gamma=0.5).right
    assert check("small-gridworld", FIGURE_4_1, algorithm="policy-evaluation", sweeps=3).right
    with pytest.raises(InputError, match="an answer must be"):
        check(world, 3.5)


def test_values_that_look_like_actions_are_still_values():
    verdict = check_answer(World.from_map("S.....G", gamma=1), "1 1 1 0 1 1 0")
    assert (verdict.kind, verdict.first) == ("values", (0, 3))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(25))
def test_the_reference_optimum_is_right_on_any_world_and_a_changed_one_is_not(seed):
    world = random_world(seed, largest=4)
    values = np.array(reference.optimal_values(world), float)
    assert check_answer(world, str(values.tolist())).right
    start = world.mdp.cell(world.mdp.starts[0])
    values[start] = -12345.678
    assert check_answer(world, str(values.tolist())).first == start


def test_a_frame_is_checked_where_it_stands():
    run = Run(load("small-gridworld"))
    run.step("sweep", 4)
    assert "after 3 sweeps, not 4" in check_frame(run.frame(), FIGURE_4_1).diagnosis
    run.back()
    assert check_frame(run.frame(), FIGURE_4_1).right


def test_worlds_that_are_not_painted():
    assert check_answer(load("rock-paper-scissors"), "scissors rock paper").right
    verdict = check_answer(
        load("jacks-car-rental").with_parameters(max_cars=8), np.zeros((9, 9), int) + np.eye(9, dtype=int)
    )
    assert (verdict.kind, verdict.right) == ("policy", False)


def test_the_search_can_be_cancelled():
    def cancel(share):
        if share > 0.2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        check_answer(load("small-gridworld"), FIGURE_4_1.replace("2.4", "7.7"), sweeps=3, progress=cancel)


def test_a_file_s_name_is_in_its_error(tmp_path):
    with pytest.raises(InputError, match=r"missing\.csv: can't be read"):
        check_answer(load("small-gridworld"), tmp_path / "missing.csv")


def test_the_command_s_exit_codes(tmp_path, capsys):
    (path := tmp_path / "answer.txt").write_text(FIGURE_4_1)
    command = ["check", "small-gridworld", str(path), "--algorithm", "policy-evaluation", "--sweeps"]
    assert main([*command, "3"]) == 0
    assert main([*command, "2"]) == 1
    said = capsys.readouterr().out
    assert "A sweep too many: this is the answer after 3 sweeps, not 2.\nThe largest error is 1," in said
    assert "Wrong cells (×)\n· × × ×" in said
    assert main([*command, "2", "--tolerance", "1", "--kind", "values"]) == 0
    capsys.readouterr()
    assert main([*command, "2", "--json"]) == 1
    found = json.loads(capsys.readouterr().out)
    assert (found["slip"], found["largest_error"]) == ("too-many-sweeps", 1)
    assert found["greedy_value"] == pytest.approx(-2)
    assert main(["check", "dyna-maze", str(path)]) == 2
