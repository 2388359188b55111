import numpy as np

from gridlab.kernels.sampling import seeded_each


def test_many_seeds_get_the_states_that_numpy_gives_each():
    seeds = np.append([0, 1, 2, 2**31, 2**32 - 1], np.random.default_rng(0).integers(2**32, size=200))
    expected = [np.random.SeedSequence(seed).generate_state(1, np.uint64)[0] for seed in seeds]
    assert seeded_each(seeds.astype(np.uint32)).tolist() == expected
