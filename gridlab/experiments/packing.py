"""A learner's arrays in one buffer, so that a kernel can start it afresh by one copy."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gridlab.algorithms.learning.batch import Words
from gridlab.algorithms.learning.learner import Learner
from gridlab.algorithms.learning.linear import weights

Change = Callable[[NDArray[Any]], NDArray[Any]]


class Packed:
    """A learner whose writable arrays are made views of one buffer.

    An owner's `scratch` names those that are always written before they are read, which are left out.
    """

    def __init__(self, learner: Learner) -> None:
        sizes: list[int] = []

        def count(array: NDArray[Any]) -> NDArray[Any]:
            sizes.append(-(-array.nbytes // 8))
            return array

        _changed(learner, vars(learner), count)
        memory, ends = np.zeros(sum(sizes), np.uint64), iter(np.cumsum([0, *sizes]).tolist())

        def move(array: NDArray[Any]) -> NDArray[Any]:
            view = np.ndarray(array.shape, array.dtype, memory, 8 * next(ends))
            view[...] = array
            return view

        vars(learner).update(_changed(learner, vars(learner), move))
        self.learner, self.memory, self.fresh = learner, memory, memory.copy()

    def restart(self, stream: np.uint64) -> None:
        """Go back to before the first step, with this random state."""
        self.memory[:] = self.fresh
        self.learner.env.random[0] = stream

    def weight_places(self) -> Words:
        """Where the weights of its tables lie in the buffer."""
        arrays, first = [weights(table) for table in self.learner.tables], self.memory.ctypes.data
        places = [(each.ctypes.data - first) // 8 + np.arange(each.size) for each in arrays]
        return np.concatenate(places).astype(np.uint64)


def _changed(owner: object, parts: dict[str, Any], change: Change) -> dict[str, Any]:
    changed = dict(parts)
    for name, part in parts.items():
        if name in getattr(owner, "scratch", ()):
            continue
        if hasattr(part, "_asdict"):
            changed[name] = type(part)(**_changed(part, part._asdict(), change))
        elif isinstance(part, np.ndarray) and part.flags.writeable and part.size:
            changed[name] = change(part)
    return changed
