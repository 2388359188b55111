"""`solve` on Taxi and a forest of 10,000 states, against each peer's fastest method that is as exact.

Every model is already built, and the peers' checks of their input are not timed. A method counts if all
of its values are right to six digits. Ties can keep a peer's policy iteration going, so its rounds are few.
"""

import copy
import time
import warnings
from unittest.mock import patch

import gymnasium
import numpy as np
from scipy.sparse import csr_matrix, vstack

import gridlab
from tests.benchmarks.harness import Row, timed

EPSILON = 1e-6
REPEATS = 15


def taxi():
    """pymdptoolbox's arrays, with one more state for the end."""
    table = gymnasium.make(next(name for name in gymnasium.registry if name.startswith("Taxi-"))).unwrapped.P
    end = len(table)
    P, R = np.zeros((6, end + 1, end + 1)), np.zeros((end + 1, 6))
    P[:, end, end] = 1
    for state, action in np.ndindex(end, 6):
        for chance, after, reward, terminated in table[state][action]:
            P[action, state, end if terminated else after] += chance
            R[state, action] += chance * reward
    return [*map(csr_matrix, P)], R


def forest():
    from mdptoolbox.example import forest

    return forest(10_000, is_sparse=True)


def quantecon(P, R, gamma):
    from quantecon.markov import DiscreteDP

    action, state = np.divmod(np.arange(R.size), len(R))
    problem = DiscreteDP(R.T.ravel(), vstack(P).tocsr(), gamma, state, action)
    for method in ("value_iteration", "policy_iteration", "modified_policy_iteration"):
        yield (
            method,
            lambda method=method: (
                problem.solve(
                    method, epsilon=EPSILON, max_iter=30 if method == "policy_iteration" else 10_000
                ).v
            ),
        )


def toolbox(P, R, gamma):
    from mdptoolbox import mdp

    def run(ready):
        solver = copy.copy(ready)
        solver.run()
        return np.array(solver.V)

    # Its policy iterations make dense matrices, which for the forest take minutes.
    dense = (mdp.PolicyIteration, mdp.PolicyIterationModified) if len(R) < 1000 else ()
    for method in (mdp.ValueIteration, *dense):
        keywords = {"max_iter": 20} if method is mdp.PolicyIteration else {"epsilon": EPSILON}
        with patch("mdptoolbox.util.check"), patch.object(mdp.ValueIteration, "_boundIter"):
            ready = method([each.toarray() for each in P] if method in dense else P, R, gamma, **keywords)
        yield method.__name__, lambda ready=ready: run(ready)


def measure(sizes):
    warnings.simplefilter("ignore")
    for name, (P, R), gamma in (("Taxi", taxi(), 0.99), ("forest", forest(), 0.96)):
        world = gridlab.from_arrays(P, R, gamma=gamma)
        values = gridlab.solve(world).values[0]
        for peer, methods in (("QuantEcon", quantecon), ("pymdptoolbox", toolbox)):
            times = {}
            for method, job in methods(P, R, gamma):
                exact = np.allclose(job(), values, rtol=1e-6, atol=1e-6)
                times[method] = not exact, timed(job, 5, time.process_time)[0]
            method = min(times, key=times.get)
            ours, _ = timed(lambda world=world: gridlab.solve(world).values, REPEATS, time.process_time)
            note = (
                f"{method}, which misses six digits, as all of its methods do" if times[method][0] else method
            )
            yield Row(f"{name}, γ = {gamma}, against {peer}", ours, times[method][1], 2, note)
