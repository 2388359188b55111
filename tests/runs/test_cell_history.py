import numpy as np
import pytest

import gridlab
from gridlab.runs.cell_history import CellReplay

RUNS = [
    ("policy-iteration", {}),
    ("policy-iteration", {"exact": True}),
    ("value-iteration", {"order": "trajectory", "sweeps": 40}),
    ("q-learning", {"episodes": 60}),
    ("reinforce", {"episodes": 20}),
]


def history_of(run, replay=None):
    return (replay or CellReplay()).history(run.frame(), 14, lambda share: None)


@pytest.mark.parametrize(("algorithm", "options"), RUNS)
def test_a_cells_history_is_what_the_run_showed_however_it_was_followed(algorithm, options):
    run, replay = gridlab.Run("frozenlake-4x4", algorithm, measured=True, **options), CellReplay()
    for count in (1, 5, -3, 7):
        run.step(None, count)
        history_of(run, replay)
    run.finish()
    followed, late = history_of(run, replay), history_of(run)
    assert np.array_equal(followed.positions, late.positions) and np.array_equal(followed.values, late.values)
    assert late.positions[-1] > 0.99 * run.position
    for position, value in list(zip(late.positions, late.of(14), strict=True))[::7]:
        run.seek(int(position))
        assert run.values[3, 2] == value


def test_a_hand_step_replaces_the_history_that_followed():
    run, replay = gridlab.Run("frozenlake-4x4", "policy-iteration", measured=True), CellReplay()
    run.step(None, 9)
    history_of(run, replay)
    run.back(None, 8)
    run.improve()
    run.evaluate()
    assert history_of(run, replay).of(14) == pytest.approx([0, 1 / 4, 1 / 4, 1 / 3 + 0.99 / 12])


def test_a_long_run_has_few_samples():
    run = gridlab.Run(
        gridlab.World.from_map(["S" + "." * 14], gamma=0.9999, step_reward=1),
        "value-iteration",
        measured=True,
        sweeps=20_000,
    )
    run.finish()
    assert run.counts["sweeps"] == 20_000 and len(history_of(run).positions) < 800


def test_a_cancelled_replay_goes_on_where_it_stopped():
    run, replay = gridlab.Run("frozenlake-4x4", "value-iteration", measured=True), CellReplay()
    run.step(None, 30)

    def give_up(share):
        if 0.5 < share < 1:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        replay.history(run.frame(), 14, give_up)
    assert np.array_equal(history_of(run, replay).values, history_of(run).values)
