"""A tape in a Run. It is two sweeps of value iteration, by hand, with the second number wrong."""

import numpy as np

from gridlab import Run, World
from gridlab.algorithms.protocol import AlgorithmSpec
from gridlab.algorithms.tape import Assessment, TableHistory, Tape

WORLD = World.from_map("S.G", gamma=0.5, success=1)


def recorded():
    states = np.array([1, 0, 0])
    tape = Tape(
        source=("for s in states:", "    V[s] = backup(s)"),
        printed="",
        options={},
        judged_as="value-iteration",
        functions=(),
        tables=("V",),
        table=TableHistory("V", np.zeros((3, 1)), np.array([1, 2, 3]), states, np.array([1, 0.25, 0.5])),
        policy=None,
        evaluates_only=False,
        lines=np.array([2, 2, 2]),
        states=states,
        moves=None,
        returns=np.zeros(1),
        round_ends=np.array([2, 3]),
        status="finished",
        reason="Finished.",
        assessment=Assessment(False, "Wrong.", line=2, position=2, state=0, correction="not 0.5"),
    )
    return Run(WORLD, AlgorithmSpec("mine", "Mine", "", (), "", tape.units, tape=tape), measured=True)


def test_it_steps_both_ways_and_is_measured():
    run = recorded()
    run.finish()
    assert (run.status, run.counts) == ("finished", {"updates": 3, "sweeps": 2})
    assert run.history["error"].tolist() == [1, 0.25, 0]
    assert run.history["delta"][1:].tolist() == [1, 0.25]
    assert run.algorithm.explain(0).last_line.before == "Line 2 wrote it · was 0.25"
    run.back("sweep")
    assert (run.values.tolist(), run.algorithm.correction) == ([[0.25, 1, 0]], (0, "not 0.5"))
    assert run.algorithm.explain(0).last_line.before == "Line 2 wrote 0.25; a backup gives"


def test_it_runs_until_a_cell_changes():
    run = recorded()
    assert [(run.until("cell", (0, 0)), run.position) for _ in range(3)] == [(True, 2), (True, 3), (False, 3)]
