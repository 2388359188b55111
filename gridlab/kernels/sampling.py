"""Random numbers for kernels, from a stream that a checkpoint can copy."""

import numpy as np
from numpy.typing import NDArray

from gridlab.kernels.jit import inline
from gridlab.mdp import Floats

Random = NDArray[np.uint64]
"""The state of a stream."""


def seeded(seed: int) -> Random:
    return np.random.SeedSequence(seed).generate_state(1, np.uint64).astype(np.uint64)


@inline
def uniform(random: Random) -> float:
    """The next number in [0, 1), by Steele, Lea and Flood's SplitMix64."""
    random[0] += np.uint64(0x9E3779B97F4A7C15)
    bits = random[0]
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return float((bits ^ (bits >> np.uint64(31))) >> np.uint64(11)) * 2.0**-53


@inline
def draw(random: Random, chances: Floats) -> int:
    """An index, drawn by its chance, and never one whose chance is 0.

    Among a few chances it takes no branch, which a processor could not predict.
    """
    left, chosen = uniform(random), 0
    for index in range(len(chances)):
        chosen += (index - chosen) * ((left >= 0) & (chances[index] > 0))
        left -= chances[index]
        if index > 3 and left < 0:
            break
    return chosen
