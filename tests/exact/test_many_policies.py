"""Many policies' values at once, against the solver's for each."""

import numpy as np
import pytest

import gridlab
from gridlab.exact.many_policies import ManyPolicies
from gridlab.exact.solver import ExactSolver
from gridlab.kernels.bellman import evenly

LOOPS = gridlab.World.from_map(
    ["S.a.b", "..b.G"], {"a": {"kind": "floor", "reward": 1}, "b": {"kind": "floor", "reward": -1}}, gamma=1
)
LARGE = gridlab.World.from_map(["S" + "." * 300 + "G"], gamma=0.99)


@pytest.mark.parametrize(
    "world",
    ["cliff-walking", "russell-norvig-4x3", "portals-5x5", "student-mdp", "random-walk-5", LOOPS, LARGE],
)
def test_each_is_the_solvers(world):
    mdp = (gridlab.load(world) if isinstance(world, str) else world).mdp
    lots = np.random.default_rng(0).integers(1, 5, (40, *mdp.allowed().shape)) * mdp.allowed()
    policies = np.stack([evenly(each == each.max(axis=1, keepdims=True)) for each in lots])[[0, *range(40)]]
    solver = ExactSolver(mdp)
    expected = np.array([solver.values_of(policy) for policy in policies])
    assert ManyPolicies(solver).values(policies) == pytest.approx(expected, rel=1e-9, abs=1e-12)
