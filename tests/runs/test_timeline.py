"""Single steps, batches and rewinding all reach the same bits, for every algorithm."""

from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from gridlab import InputError, Run, World, load
from gridlab.algorithms.catalogue import CATALOGUE
from gridlab.runs import checkpoints, history
from gridlab.runs.frame import END

VARIANTS = [(name, {}) for name in CATALOGUE if name != "optimum"] + [
    ("policy-iteration", {"evaluation_sweeps": 2, "order": "in-place", "policy": "random"}),
    ("policy-iteration", {"exact": True}),
    ("policy-iteration", {"theta": 0.01, "order": "prioritized"}),
    ("policy-evaluation", {"order": "trajectory"}),
    ("td", {"lambda": 0.8}),
    ("reinforce", {"baseline": True, "policy_class": "gaussian"}),
    *(("actor-critic", {"critic": critic}) for critic in ("action-value", "advantage", "compatible")),
    *(("value-iteration", {"order": order}) for order in ("in-place", "random", "prioritized", "trajectory")),
]


def fingerprint(run):
    return (
        run.position,
        run.status,
        run.counts,
        run.algorithm.clock,
        run.values.tobytes(),
        run.policy.tobytes(),
    )


@pytest.mark.parametrize("world", ["frozenlake-4x4", "russell-norvig-4x3"])
@pytest.mark.parametrize(("algorithm", "options"), VARIANTS)
def test_any_way_to_a_place_gives_the_same_bits(world, algorithm, options):
    def start(**more):
        return Run(load(world), algorithm, seed=3, **options, **more)

    single, (finest, usual, *_) = start(measured=True), CATALOGUE[algorithm].units
    seen = [fingerprint(single)]
    for _ in range(400):
        single.step(finest)
        seen.append(fingerprint(single))

    batched = start(measured=True)
    for count in (7, 1, 150, 242):
        batched.step(finest, count)
        assert fingerprint(batched) == seen[batched.position]
    assert batched.history.tobytes() == single.history.tobytes()

    rewound = start()
    rewound.step(finest, 400)
    for position in (399, 0, 123, 122, 400):
        rewound.seek(position)
        assert fingerprint(rewound) == seen[position]
    rewound.back(usual, 2)
    rewound.step(usual)
    assert fingerprint(rewound) == seen[rewound.position]
    assert len(rewound.history) == len(single.history)


@pytest.mark.parametrize(
    ("algorithm", "options"), [each for each in VARIANTS if "sweep" in CATALOGUE[each[0]].units]
)
def test_finishing_is_the_same_as_sweeping_to_the_end(algorithm, options):
    swept, finished = (Run(load("portals-5x5"), algorithm, **options) for _ in range(2))
    finished.finish()
    while swept.status == "running":
        swept.step("sweep")
    assert fingerprint(swept) == fingerprint(finished)
    finished.back("phase")
    assert finished.status == "running"
    finished.finish()
    assert fingerprint(swept) == fingerprint(finished)


def test_a_unit_that_is_under_way_counts_as_one():
    run = Run(load("small-gridworld"), "value-iteration")
    run.step("backup", 17)
    run.back("sweep")
    assert run.position == 14
    run.step("backup", 3)
    run.step("sweep")
    assert run.counts == {"backups": 28, "sweeps": 2}


def test_stepping_goes_on_past_a_count():
    run = Run(load("small-gridworld"), "policy-evaluation", sweeps=2)
    run.finish()
    run.step("sweep")
    assert (run.status, run.values[0, 1]) == ("running", -2.4375)


def test_hand_steps_rewind_like_any_other():
    run = Run(load("small-gridworld"), "policy-iteration")
    run.evaluate()
    run.improve((0, 1))
    assert run.policy[0, 1].tolist() == [1, 0, 0, 0]
    assert run.policy[1, 0].tolist() == [0.25] * 4
    run.evaluate((0, 2))
    run.evaluate((0, 1))
    assert run.values[0].tolist() == [0, -1, -2, -1]
    done = fingerprint(run)
    run.seek(0)
    run.step("phase", 4)
    assert fingerprint(run) == done
    run.finish()
    assert run.values[0].tolist() == pytest.approx([0, -1, -2, -3])


def test_a_hand_step_replaces_the_future_even_after_the_end():
    run = Run(load("small-gridworld"), "policy-evaluation")
    run.finish()
    run.improve()
    run.finish()
    assert run.values[0].tolist() == pytest.approx([0, -1, -2, -3], abs=1e-5)
    run.seek(14)
    run.improve()
    assert run.history["position"].tolist() == [0, 14, 28]


def test_reset_forgets_hand_steps():
    meddled, clean = (Run(load("frozenlake-4x4"), "policy-iteration") for _ in range(2))
    meddled.evaluate()
    meddled.improve()
    meddled.reset()
    for run in (meddled, clean):
        run.finish()
    assert fingerprint(meddled) == fingerprint(clean)
    assert meddled.history.tobytes() == clean.history.tobytes()


def test_a_hand_step_needs_a_cell_that_acts():
    with pytest.raises(InputError, match=r"\(0, 0\)"):
        Run(load("small-gridworld")).evaluate((0, 0))


def test_a_place_carries_over_to_an_edited_world():
    run = Run(World.from_map(["S...G"]), "value-iteration")
    run.step("sweep", 2)
    edited = Run(World.from_map(["S#...G"]), "value-iteration", earlier=run)
    edited.go_to(run.place)
    assert edited.counts["sweeps"] == 2
    run.finish()
    assert run.place == END


def test_continuing_starts_from_the_earlier_values():
    run = Run(World.from_map(["S..G"], gamma=0.5), "value-iteration")
    run.finish()
    edited = Run(World.from_map(["S.#G"], gamma=0.5), "value-iteration", earlier=run, continuing=True)
    assert_array_equal(edited.values, [[0.25, 0.5, np.nan, 0]])
    edited.finish()
    assert edited.values[0, :2] == pytest.approx(0, abs=1e-9)
    assert edited.counts["sweeps"] < 100


def test_a_frame_is_untouched_by_what_follows():
    run = Run(load("frozenlake-4x4"), "value-iteration", measured=True)
    run.step("sweep", 3)
    frame, values = run.frame(), run.algorithm.values.copy()
    run.finish()
    assert_array_equal(frame.algorithm.values, values)
    assert len(frame.history) == 4
    assert frame.value_range == run.frame().value_range


def test_memory_is_bounded_and_the_far_past_still_replays(monkeypatch):
    monkeypatch.setattr(history, "MOST_ROWS", 1000)
    monkeypatch.setattr(checkpoints, "MOST_CHECKPOINTS", 4)
    monkeypatch.setattr("gridlab.runs.checkpoints._LEAST_INTERVAL", -1)
    run = Run(World.from_map(["S"], gamma=1, step_reward=1), "value-iteration")
    run.step("sweep", 20_000)
    assert len(run.history) <= 1000
    assert run.history["sweeps"][[0, 1, -1]].tolist() == [0, 1, 20_000]
    run.seek(12_345)
    assert run.values[0, 0] == 12_345


def test_a_cancelled_run_can_go_on():
    def cancel(_share):
        raise KeyboardInterrupt

    run = Run(World.from_map(["S"], gamma=1 - 1e-7, step_reward=1), "value-iteration", progress=cancel)
    with pytest.raises(KeyboardInterrupt):
        run.step("sweep", 10**9)
    run.solver.progress = None
    run.seek(1)
    assert run.values[0, 0] == 1


def test_a_replay_repeats_hand_steps():
    run = Run(load("small-gridworld"), "value-iteration")
    run.evaluate()
    run.improve()
    run.step("sweep")
    again = Run.replay(run.frame())
    again.seek(run.position)
    assert fingerprint(again) == fingerprint(run)


@pytest.mark.parametrize(("algorithm", "options"), [*VARIANTS, ("policy-evaluation", {"exact": True})])
def test_the_marked_line_is_in_the_pseudocode(algorithm, options):
    run = Run(load("small-gridworld"), algorithm, **options)
    by_hand = [run.evaluate, run.improve] if run.spec.takes_hand_steps else []
    for move in [run.reset, partial(run.step, run.spec.units[0]), run.step, *by_hand, run.step, run.finish]:
        move()
        lines, marked, _ = run.algorithm.pseudocode
        assert 0 <= marked < len(lines)
