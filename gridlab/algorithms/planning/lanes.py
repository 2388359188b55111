"""A grid's four q side by side in one vector register, which more than doubles a sweep's speed."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from gridlab.mdp import Floats, Model

Four = tuple[float, float, float, float]
NO_LANES = np.empty((0, 0, 0))


def lanes_of(model: Model) -> Floats:
    """[table, row, action]: the expected rewards, then γ × the chances of each outcome."""
    if model.chance.shape[1:] != (4, 4):
        return NO_LANES
    return np.concatenate(
        [model.reward[:, None], model.gamma * model.chance.transpose(0, 2, 1)], axis=1
    ).copy()


def _four_q(_typing: Any, lanes: Any, table: Any, values: Any) -> tuple[Any, Any]:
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

    return types.UniTuple(types.float64, 4)(lanes, types.int64, values), generate


four_q = cast(Callable[[Floats, int, Four], Four], intrinsic(_four_q))
"""Each action's q, from `lanes_of`, a state's table and its successors' finite values. Kernels inline it."""
