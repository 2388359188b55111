import numpy as np
import pytest

from gridlab import InputError, load, solve
from gridlab.mdp import END, GOAL
from gridlab.worlds import table_edits as edits
from gridlab.worlds.table import TableWorld
from gridlab.worlds.transitions import MAX_TRANSITIONS, Row, cell_text, parse_cell


def test_states_and_actions_are_numbered_as_they_appear():
    rows = [("b", "y", "won", 1, 0), ("a", "x", "end", 1, 0), ("b", "x", "a", 1, 0)]
    world = TableWorld.from_rows(rows, terminal="won")
    assert (world.states, world.actions) == (("b", "a", "won", "end"), ("y", "x"))
    assert world.mdp.allowed()[:2].tolist() == [[True, True], [False, True]]
    assert world.mdp.starts.tolist() == [0]


def test_the_robot_solves_its_bellman_equations():
    # Searching when high and recharging when low: v = 2 + 0.9 (0.7 v + 0.3 × 0.9 v).
    high = 2 / (1 - 0.63 - 0.243)
    result = solve("recycling-robot")
    assert result.values[0] == pytest.approx([high, 0.9 * high])
    assert result.best_actions == [[["search"], ["recharge"]]]
    assert result.to_json()["states"] == ["high", "low"]
    assert "low    14.17  recharge" in str(result)


@pytest.mark.parametrize(
    ("name", "values"), [("student-mdp", [6, 6, 8, 10, 0]), ("forest", [26.244, 29.484, 33.484])]
)
def test_published_values(name, values):
    assert solve(name).values[0] == pytest.approx(values)


def test_the_gambler_has_fifty_stakes_and_exact_ties():
    result = solve("gamblers-problem")
    assert result.values[0, [25, 50, 75]] == pytest.approx([0.4**2, 0.4, 0.4 + 0.6 * 0.4])
    assert [result.best_actions[0][capital] for capital in (50, 51)] == [["50"], ["1", "49"]]
    assert result.outcomes == pytest.approx({"goal": 0.4, "hole": 0.6, "unfinished": 0})


def test_with_a_kind_coin_the_gambler_is_timid():
    ruin = (1 - (0.45 / 0.55) ** np.arange(20)) / (1 - (0.45 / 0.55) ** 20)
    result = solve(load("gamblers-problem", heads=0.55, goal=20))
    assert result.values[0, :20] == pytest.approx(ruin)
    assert result.best_actions[0][1:20] == [["1"]] * 19


def test_starts_have_their_own_chances():
    rows = [("a", "go", "end", 1, 1), ("b", "go", "end", 1, 5)]
    world = TableWorld.from_rows(rows, start={"b": "1/4", "a": 0.75})
    assert solve(world).start_value == 2
    env = world.to_gymnasium()
    assert np.mean([env.reset(seed=seed)[0] for seed in range(400)]) == pytest.approx(0.25, abs=0.08)


def test_a_draft_lists_its_problems_by_row():
    draft = edits.with_cell(edits.with_cell(load("recycling-robot"), 0, "chance", "60%"), 6, "next", "hihg")
    assert [problem[:2] for problem in draft.problems] == [(0, "chance"), (1, "chance"), (6, "next")]
    assert "did you mean 'high'" in draft.problems[2].message
    with pytest.raises(InputError, match=r"row 1 .*'search' in 'high' add up to 0\.9"):
        draft.mdp  # noqa: B018


@pytest.mark.parametrize(
    ("rows", "keys", "says"),
    [
        ([], {}, "no rows"),
        ([("a", "x", "a", 1)], {}, "row 1: a row is"),
        ([("a", "x", "a", 1.5, 0)], {}, "from 0 to 1"),
        ([("a", "x", "a", 1, "nan")], {}, "finite"),
        ([("a", " ", "a", 1, 0)], {}, "an action needs a name"),
        ([("a", "x", "a", 1, 0)], {"terminal": "a"}, "can't have rows"),
        ([("a", "x", "end", 1, 0)], {"start": "end"}, "can't start"),
        ([("a", "x", "a", 1, 0)], {"start": "b"}, "start: 'b' has no rows"),
        ([("a", "x", "a", 1, 0)], {"start": {"a": 0.5}}, "add up to 0.5"),
        ([("a", "x", "a", 0.333, 0)] * 3, {}, "1/3"),
        ([(n, n, 0, 1, 0) for n in range(4000)], {}, "limit is 10,000,000"),
        ([("a", "x", "a", 1, 0)] * (MAX_TRANSITIONS + 1), {}, "limit is 1,000,000"),
    ],
)
def test_bad_tables_are_refused(rows, keys, says):
    with pytest.raises(InputError, match=says):
        TableWorld.from_rows(rows, **keys)


@pytest.mark.parametrize(("typed", "value"), [("0,7", 0.7), ("7/10", 0.7), ("70 %", 0.7), ("0,5%", 0.005)])
def test_chances_as_typed(typed, value):
    assert parse_cell("chance", typed) == value


def test_cells_are_written_as_typed():
    assert list(map(cell_text, (1 / 3, -2.0, 0.7, 0.1 + 0.2))) == ["1/3", "-2", "0.7", "0.30000000000000004"]


def test_a_new_row_makes_up_the_missing_chance():
    short = edits.without_rows(load("recycling-robot"), [1])
    mended = edits.with_row(short, at=1)
    assert (mended.rows[1], mended.problems) == (Row("high", "search", "high", 0.3, 0), ())
    assert edits.with_row(mended).rows[-1] == Row("low", "action-1", "low", 1, 0)


def test_a_state_takes_its_place_and_its_start_with_it():
    world = edits.placed(edits.placed(load("student-mdp"), None), {"class-1": (1, 2)})
    assert world.behaves_like(load("student-mdp"))
    renamed = edits.renamed(edits.renamed(world, "class-1", "first"), "asleep", "bed")
    assert (renamed.places, renamed.starts, renamed.ends) == ({"first": (1, 2)}, {"first": 1}, {"bed": END})
    assert solve(renamed).start_value == pytest.approx(6)
    gone = edits.without_state(renamed, "first")
    assert "first" not in gone.states and not gone.places and not gone.start
    assert edits.with_end(renamed, "bed", GOAL).ends == {"bed": GOAL}
    with pytest.raises(InputError, match="already"):
        edits.renamed(world, "class-1", "class-2")


def test_editing_the_gambler_gives_a_plain_table():
    gambler = load("gamblers-problem")
    edited = edits.with_cell(gambler, 0, "reward", 3)
    assert type(edited) is TableWorld and edited.states == gambler.states
    assert edits.with_cell(gambler, 0, "reward", 0) is gambler


@pytest.mark.parametrize("name", ["frozenlake-4x4", "russell-norvig-4x3", "cliff-walking", "short-corridor"])
def test_a_painted_world_as_a_table_is_the_same_mdp(name):
    world = load(name)
    table, painted = edits.as_table(world), solve(world)
    listed = solve(table)
    for state, (column, row) in table.places.items():
        assert listed.values[0, table.index[state]] == pytest.approx(painted.values[int(row), int(column)])
    assert listed.outcomes == pytest.approx(painted.outcomes)
    assert table.mdp.states - table.mdp.observations == world.mdp.states - world.mdp.observations
