from dataclasses import replace

import numpy as np
import pytest

from gridlab.errors import InputError
from gridlab.worlds import edits
from gridlab.worlds.regions import FLIP_ACROSS, FLIP_DOWN, TURN, Piece, Region
from gridlab.worlds.tiles import MAX_TILES, Tile
from gridlab.worlds.world import World
from tests import reference
from tests.strategies import random_world

CHANGES = [(FLIP_ACROSS, np.fliplr), (FLIP_DOWN, np.flipud), (TURN, lambda grid: np.rot90(grid, -1))]


def with_arrow(world, cell, name):
    return edits.painted(world, edits.line(world.shape, cell, cell), name)


def arrows_of(world):
    return ["".join("<v>^."[arrow] for arrow in row) for row in world.arrows]


def symmetric_world(seed, change):
    """A random world, without the two rules that are not the same from every side."""
    world = random_world(seed, gamma=0.9)
    if len(reference.starts(world)) > 1:  # a cliff leads to the first start
        world = edits.erased(world, world.cells == [tile.symbol for tile in world.tiles].index("C"))
    if change == TURN:  # a slanting move goes across first, which matters beside a wall
        world = edits.erased(world, world.where("wall"))
    return world


@pytest.mark.parametrize(("change", "expected"), CHANGES)
@pytest.mark.parametrize("seed", range(25))
def test_a_flipped_or_turned_world_has_the_flipped_or_turned_values(seed, change, expected):
    world = symmetric_world(seed, change)
    changed = Piece.lifted(world, Region((0, 0), world.shape)).oriented(change).placed()
    values = np.array(reference.optimal_values(world), float)
    np.testing.assert_allclose(np.array(reference.optimal_values(changed), float), expected(values))


@pytest.mark.parametrize(("change", "expected"), CHANGES)
@pytest.mark.parametrize("seed", range(25))
def test_a_walled_room_that_is_moved_and_turned_keeps_its_values(seed, change, expected):
    room = symmetric_world(seed, change).with_rules(actions="left down right up")
    room = edits.erased(room, room.where("cliff"))
    world = edits.resized(room, top=1, left=1, bottom=8, right=8)
    origin = Region((1, 1), room.shape)
    piece = Piece.lifted(world, origin).oriented(change).moved(3, 2)
    walled = edits.painted(piece.placed(), ~piece.region.mask(world.shape), "#")
    values = np.array(reference.optimal_values(walled), float)[piece.region.slices]
    np.testing.assert_allclose(values, expected(np.array(reference.optimal_values(room), float)))


def test_a_turn_carries_arrows_and_gives_only_the_winds_inside_a_new_direction():
    world = World.from_map(["SW.W", "#..G"], {"W": {"wind": [-2, 0]}})
    world = with_arrow(with_arrow(world, (0, 0), "right"), (1, 2), "up")
    turned = Piece.lifted(world, Region((0, 0), (2, 2))).oriented(TURN).placed()
    assert turned.rows == ["#S.W", ".A.G"]
    assert (turned.tile_at((1, 1)).wind, turned.tile_at((0, 3)).wind) == ((0, 2), (-2, 0))
    assert arrows_of(turned) == [".v..", "..^."]


def test_winds_that_face_each_other_swap_and_make_no_new_tile():
    world = World.from_map(["SaabG"], {"a": {"wind": [0, 1]}, "b": {"wind": [0, -1]}})
    flipped = Piece.lifted(world, Region((0, 1), (1, 3))).oriented(FLIP_ACROSS).placed()
    assert (flipped.rows, flipped.tiles) == (["SabbG"], world.tiles)


def test_a_portal_outside_follows_its_moved_target_and_one_inside_keeps_its_own():
    world = World.from_map(
        ["A.B.", "S..G"], {"A": {"kind": "portal", "to": [0, 1]}, "B": {"kind": "portal", "to": [1, 0]}}
    )
    moved = Piece.lifted(world, Region((0, 1), (1, 2))).moved(1, 0).placed()
    assert moved.rows == ["A...", "S.BG"]
    assert (moved.tile_at((0, 0)).to, moved.tile_at((1, 2)).to) == ((1, 1), (1, 0))


def test_a_copied_portal_leads_into_the_copy():
    world = World.from_map(["A.S", "..G"], {"A": {"kind": "portal", "to": [0, 1], "reward": 5}})
    pasted = Piece(world, Region((0, 0), (1, 2)), world, (1, 0), is_copy=True).placed()
    assert pasted.tile_at((0, 0)).to == (0, 1)
    assert (pasted.tile_at((1, 0)).to, pasted.tile_at((1, 0)).reward) == ((1, 1), 5)


def test_pasting_into_a_smaller_world_grows_it_and_keeps_what_both_worlds_tiles_mean():
    source = World.from_map(["AG.", "..S"], {"A": {"kind": "portal", "to": [1, 2]}, "G": {"reward": 7}})
    pasted = Piece(
        source, Region((0, 0), (1, 3)), World.from_map(["S.", "G."]), (0, 1), is_copy=True
    ).placed()
    assert pasted.rows == ["AB.", "G.."]
    assert [pasted.tile_at(cell).reward for cell in ((0, 1), (1, 0))] == [7, 1]
    assert pasted.tile_at((0, 0)).to is None


def test_a_piece_stops_at_the_edge_and_four_turns_change_nothing():
    world = World.from_map(["S....", ".H#..", ".....", "....G"])
    piece = Piece.lifted(world, Region((1, 1), (1, 2)))
    assert piece.moved(-5, 9).placed().rows == ["S..H#", ".....", ".....", "....G"]
    for _ in range(4):
        piece = piece.oriented(TURN)
    assert piece.placed().rows == world.rows


def test_a_paste_past_the_limit_on_tiles_is_refused():
    source = World.from_map(["SA"], {"A": {"reward": 0.5}})
    many = tuple(Tile(chr(0x400 + each), reward=each + 1) for each in range(MAX_TILES - 7))
    full = replace(edits.blank(2, 2), tiles=edits.blank(2, 2).tiles + many)
    with pytest.raises(InputError, match="at most"):
        Piece(source, Region((0, 1), (1, 1)), full, (0, 1), is_copy=True).placed()
