"""The two processor instructions that numba does not use by itself, each beside its meaning in plain Python.

They reach into numba's and llvmlite's internals, and test_simd.py holds them to the plain forms.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.cpython.unsafe import numbers
from numba.extending import intrinsic

from gridlab.kernels.jit import compiled_as
from gridlab.mdp import Floats, Model

Four = tuple[float, float, float, float]


def lanes_of(model: Model) -> Floats:
    """[table, row, action] for `four_q`: the expected rewards, and then γ × the chances of each outcome.

    The model has four outcomes. With fewer than four actions, the last is repeated.
    """
    rows = np.concatenate([model.reward[:, None], model.gamma * model.chance.transpose(0, 2, 1)], axis=1)
    return np.ascontiguousarray(rows[:, :, np.arange(4).clip(max=rows.shape[2] - 1)])


@intrinsic  # type: ignore[untyped-decorator]
def _four_q(_typing: Any, lanes: Any, table: Any, ahead: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector, lane, index = ir.VectorType(ir.DoubleType(), 4), ir.IntType(32), ir.IntType(64)
        start = context.make_array(lanes)(context, builder, arguments[0]).data
        rows = builder.gep(builder.bitcast(start, vector.as_pointer()), [builder.mul(arguments[1], index(5))])
        q = builder.load(rows, align=8)
        for row, value in enumerate(cgutils.unpack_tuple(builder, arguments[2]), start=1):
            alone = builder.insert_element(vector(None), value, lane(0))
            spread = builder.shuffle_vector(alone, alone, ir.VectorType(lane, 4)(None))
            q = builder.fadd(q, builder.fmul(builder.load(builder.gep(rows, [index(row)]), align=8), spread))
        parts = [builder.extract_element(q, lane(action)) for action in range(4)]
        return context.make_tuple(builder, signature.return_type, parts)

    return types.UniTuple(types.float64, 4)(lanes, types.int64, ahead), generate


@compiled_as(lambda lanes, table, ahead: lambda lanes, table, ahead: _four_q(lanes, table, ahead))
def four_q(lanes: Floats, table: int, ahead: Four) -> Four:
    """A grid cell's four q, from its four successors' finite values. One vector doubles a sweep's speed."""
    q = lanes[table, 0]
    for outcome, value in enumerate(ahead):
        q = q + lanes[table, 1 + outcome] * value
    return q[0], q[1], q[2], q[3]


@compiled_as(lambda bits: lambda bits: numbers.trailing_zeros(bits))
def trailing_zeros(bits: np.uint64) -> np.uint64:
    """The place of the lowest bit that is set."""
    return np.uint64((int(bits) & -int(bits)).bit_length() - 1)
