import numpy as np
import pytest

from gridlab.errors import InputError
from gridlab.worlds import edits
from gridlab.worlds.tiles import Tile, Wind
from gridlab.worlds.world import World


@pytest.mark.parametrize("end", [(0, 0), (9, 3), (2, 9), (9, 9), (0, 7), (5, 0)])
def test_a_line_joins_its_ends_without_gaps(end):
    start = (4, 4)
    cells = np.argwhere(edits.line((10, 10), start, end))
    assert len(cells) == max(abs(end[0] - 4), abs(end[1] - 4)) + 1
    assert {start, end} <= set(map(tuple, cells))
    neighbours = (np.abs(cells[:, None] - cells).max(axis=2) == 1).sum(axis=1)
    assert sorted(neighbours) == [1, 1] + [2] * (len(cells) - 2)


def test_shapes_are_cut_at_the_edge_and_never_wrap():
    assert np.argwhere(edits.line((2, 3), (0, -4), (0, 1))).tolist() == [[0, 0], [0, 1]]
    assert np.argwhere(edits.rectangle((3, 3), (1, 1), (-5, 9))).tolist() == [[0, 1], [0, 2], [1, 1], [1, 2]]
    assert not edits.rectangle((3, 3), (-2, -2), (-5, -9)).any()


def test_fill_stops_at_corners_and_takes_both_spellings_of_floor():
    world = World.from_map([".F#.", "F#..", "#..."])
    assert edits.painted(world, edits.flood(world, (0, 0)), "H").rows == ["HH#.", "H#..", "#..."]


def test_a_lake_written_with_f_stays_so():
    lake = World.from_map(["SH", "FG"])
    assert edits.painted(lake, edits.line((2, 2), (0, 1), (0, 1)), ".").rows == ["SF", "FG"]
    assert edits.resized(lake, right=1).rows == ["SHF", "FGF"]


def test_arrows_go_only_where_an_action_is_chosen_and_vanish_when_erased():
    world = World.from_map(["S#.G"])
    everywhere = np.ones((1, 4), bool)
    drawn = edits.painted(world, everywhere, "right")
    assert drawn.arrows.tolist() == [[2, -1, 2, -1]]
    assert edits.painted(drawn, everywhere, "no arrow").arrows is None


def test_resizing_moves_cells_targets_and_arrows_together():
    world = World.from_map(["SA.", "..G"], {"A": {"kind": "portal", "to": [1, 1]}})
    world = edits.painted(world, edits.line((2, 3), (1, 1), (1, 1)), "up")
    moved = edits.resized(world, top=1, left=-1, right=2)
    assert moved.rows == ["....", "A...", ".G.."]
    assert edits.tile_named(moved, "A").to == (2, 0)
    assert np.argwhere(moved.arrows == 3).tolist() == [[2, 0]]
    assert edits.tile_named(edits.resized(world, bottom=-1), "A").to is None
    assert edits.resized(world, left=-5, right=4).rows == ["..", ".."]


@pytest.mark.parametrize(
    ("sides", "words"), [({"top": -1}, "at least one"), ({"top": 9999, "left": 9999}, "limit")]
)
def test_impossible_sizes_are_refused(sides, words):
    with pytest.raises(InputError, match=words):
        edits.resized(World.from_map(["SG"]), **sides)


def test_deleting_a_tile_leaves_floor_and_the_other_tiles():
    world = World.from_map(["abS"], {"a": {"reward": 1}, "b": {"reward": 2}})
    assert edits.without_tile(world, "a").rows == [".bS"]
    with pytest.raises(InputError, match="taken"):
        edits.with_tile(world, Tile("b"), "a")


def test_an_outline_is_hollow_and_open_where_it_leaves_the_map():
    world = World.from_map(["...."] * 4)
    drawn = [edits.painted(world, edits.outline((4, 4), (3, 2), end), "#").rows for end in ((0, 0), (1, -3))]
    assert drawn == [["###.", "#.#.", "#.#.", "###."], ["....", "###.", "..#.", "###."]]


def test_inserting_and_deleting_lines_moves_targets_and_arrows():
    world = World.from_map(["SA.", "#.G"], {"A": {"kind": "portal", "to": [1, 1]}})
    world = edits.painted(world, edits.line((2, 3), (1, 1), (1, 1)), "up")
    taller, narrower = edits.spliced(world, 0, 1, 2), edits.spliced(world, 1, 0, -1)
    assert (taller.rows, edits.tile_named(taller, "A").to) == (["SA.", "...", "...", "#.G"], (3, 1))
    assert np.argwhere(taller.arrows == 3).tolist() == [[3, 1]]
    assert (narrower.rows, edits.tile_named(narrower, "A").to) == (["A.", ".G"], (1, 0))
    lower = edits.spliced(world, 0, 1, -1)
    assert (lower.rows, edits.tile_named(lower, "A").to, lower.arrows) == (["SA."], None, None)
    with pytest.raises(InputError, match="at least one"):
        edits.spliced(world, 0, 0, -2)


def test_a_stock_tile_joins_the_world_when_it_is_painted_under_a_free_symbol():
    world = World.from_map(["SW.G"], {"W": {"kind": "wall"}})
    wind, portal, coin = edits.palette_tiles(world)[-3:]
    assert (wind.wind, portal.kind, coin.reward) == ((-1, 0), "portal", 0.1)
    windy = edits.painted(world, edits.line((1, 4), (0, 2), (0, 2)), wind.symbol)
    assert (windy.rows, windy.tiles) == (["SWAG"], (*world.tiles, wind))
    assert edits.palette_tiles(windy) == edits.palette_tiles(world)


@pytest.mark.parametrize(
    ("vector", "wind"), [((-1, 0), ("up", 1, 0)), ((0, 3), ("right", 3, 0)), ((-2, 1), ("up", 2, 1))]
)
def test_a_wind_is_a_direction_and_a_strength(vector, wind):
    assert (Wind.of(vector), Wind(*wind).vector) == (wind, vector)
