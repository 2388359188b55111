"""Random numbers for kernels, from a stream that a checkpoint can copy."""

import numpy as np
from numpy.typing import NDArray

from gridlab.kernels.jit import inline, unsigned
from gridlab.mdp import Floats

Random = NDArray[np.uint64]
"""The state of a stream."""


def seeded(seed: int) -> Random:
    return np.random.SeedSequence(seed).generate_state(1, np.uint64).astype(np.uint64)


def seeded_each(seeds: NDArray[np.uint32]) -> NDArray[np.uint64]:
    """`seeded` for many seeds at once. One by one, each takes longer than a short run does.

    This is the hash that numpy's SeedSequence uses, from Melissa O'Neill's `seed_seq_fe`.
    """
    stirring, drawing = _keys(0x43B0D7E5, 0x931E8875, 16), _keys(0x8B51F9DD, 0x58F38DED, 2)
    pool = _hashed(np.array([[1], [0], [0], [0]], np.uint32) * seeds, stirring[:5])
    for source in range(4):
        others, keys = np.arange(4) != source, stirring[4 + 3 * source :][:4]
        mixed = 0xCA01F9DD * pool[others] - 0x4973F715 * _hashed(pool[source], keys)
        pool[others] = mixed ^ (mixed >> 16)
    low, high = _hashed(pool[:2], drawing).astype(np.uint64)
    return np.asarray(low | (high << 32))


def _keys(first: int, factor: int, count: int) -> NDArray[np.uint32]:
    return np.cumprod([first, *[factor] * count], dtype=np.uint32)[:, None]


def _hashed(words: NDArray[np.uint32], keys: NDArray[np.uint32]) -> NDArray[np.uint32]:
    """[row, seed]: each row is hashed by one key and the next."""
    words = (words ^ keys[:-1]) * keys[1:]
    return np.asarray(words ^ (words >> 16))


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
    """An index, drawn by its chance."""
    return index_at(uniform(random), chances)


@inline
def index_at(mark: float, chances: Floats) -> int:
    """The index whose share of the total holds the mark, and never one whose chance is 0.

    Among a few chances it takes no branch that a processor could not predict.
    """
    passed, chosen = 0.0, 0
    for index in range(len(chances) - 1):
        passed += chances[index]
        chosen += passed <= mark
        if index > 3 and passed > mark:
            break
    while chances[unsigned(chosen)] == 0 and chosen:  # rounding left the total short of the mark
        chosen -= 1
    return chosen
