"""The compiled forms give the plain forms' bits. These fail if numba or llvmlite changes its internals."""

import numba
import numpy as np

from gridlab import load
from gridlab.kernels.simd import four_q, lanes_of, trailing_zeros


def test_four_q_is_the_bellman_look_ahead():
    model, ahead = load("russell-norvig-4x3", gamma=0.9).mdp.model, (0.3, -1.7, 1e-5, 22.0)
    compiled, lanes = numba.njit(lambda lanes, table, ahead: four_q(lanes, table, ahead)), lanes_of(model)
    for table in range(len(lanes)):
        assert compiled(lanes, table, ahead) == four_q(lanes, table, ahead)
        np.testing.assert_allclose(
            four_q(lanes, table, ahead), model.reward[table] + 0.9 * model.chance[table] @ ahead
        )


def test_trailing_zeros():
    compiled = numba.njit(lambda bits: trailing_zeros(bits))
    for bits, zeros in ((1, 0), (0b101000, 3), (2**63, 63)):
        assert compiled(np.uint64(bits)) == trailing_zeros(np.uint64(bits)) == zeros
