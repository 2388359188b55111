"""One synchronous sweep through Run, history included, against QuantEcon's Bellman operator."""

import numpy as np
from quantecon.markov import DiscreteDP
from scipy import sparse

from gridlab import Run
from tests.benchmarks import workloads
from tests.benchmarks.harness import Row, timed


def measure(sizes):
    for side in sizes:
        for make in (workloads.lake, workloads.maze):
            world, sweeps = make(side), 100
            run = Run(world, "value-iteration")
            run.step("sweep", 20)
            ours, _ = timed(lambda run=run, sweeps=sweeps: run.step("sweep", sweeps), 3)
            assert run.counts["sweeps"] == 20 + 3 * sweeps

            matrix, rewards = workloads.sparse_form(world.mdp)
            states, actions = np.divmod(np.arange(len(rewards)), 4)
            matrix = sparse.csr_matrix(matrix, copy=True)
            peer = DiscreteDP(rewards, matrix, world.mdp.gamma, states, actions)
            values = run.algorithm.values[world.mdp.live]
            theirs, answer = timed(lambda peer=peer, values=values: peer.bellman_operator(values), 31)
            run.step("sweep")
            np.testing.assert_allclose(run.algorithm.values[world.mdp.live], answer, rtol=1e-12)
            yield Row(f"{make.__name__} {side}²", ours / sweeps, theirs, 4)
