import numpy as np
import pytest
from scipy import ndimage

from gridlab import InputError
from gridlab.worlds.generators import GENERATORS

SHAPES = [(1, 3), (3, 1), (2, 3), (1, 40), (8, 8), (15, 15), (20, 33), (101, 64)]


@pytest.mark.parametrize("name", GENERATORS)
@pytest.mark.parametrize(("rows", "columns"), SHAPES)
def test_a_path_joins_start_and_goal(name, rows, columns):
    for seed in range(5):
        world = GENERATORS[name].make(rows=rows, columns=columns, seed=seed)
        regions, _ = ndimage.label(~world.where("wall", "hole"))
        assert world.shape == (rows, columns)
        assert regions[world.where("start")].item() == regions[world.where("goal")].item() > 0


@pytest.mark.parametrize("name", GENERATORS)
def test_the_seed_decides_the_world(name):
    make = GENERATORS[name].make
    assert make(seed=1).rows == make(seed=1).rows != make(seed=2).rows


def test_a_maze_is_a_tree():
    free = ~GENERATORS["maze"].make(rows=31, columns=45).where("wall")
    joins = (free[1:] & free[:-1]).sum() + (free[:, 1:] & free[:, :-1]).sum()
    assert ndimage.label(free)[1] == 1
    assert joins == free.sum() - 1


def test_with_every_door_open_each_wall_between_rooms_has_one():
    world = GENERATORS["rooms"].make(rows=11, columns=17, room=5, loops=1)
    assert np.count_nonzero(~world.where("wall")) == 6 * 25 + 7


def test_a_lake_has_its_share_of_holes():
    world = GENERATORS["lake"].make(rows=200, columns=200, holes=0.3)
    assert world.where("hole").mean() == pytest.approx(0.3, abs=0.015)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"rows": 3000, "columns": 3000}, "limit"),
        ({"rows": 1, "columns": 1}, "too small"),
        ({"sed": 1}, "seed"),
    ],
)
def test_bad_options_are_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        GENERATORS["maze"].make(**options)
