"""Who can reach whom, and the few names that the solvers share."""

from collections.abc import Callable

import numpy as np

from gridlab.kernels.jit import lazy_kernel
from gridlab.mdp import MDP, Bools, States

Progress = Callable[[float], None]
"""Told the share of the work that is done. It may raise, to cancel."""

FAR = 2**40
"""The distance where there is no way."""
UNDERFLOW = 1e-300
"""Smaller values count as 0. Soon after it, floats lose their digits and stop shrinking."""


def steps_from(mdp: MDP, possible: Bools, origins: Bools) -> States:
    """The fewest steps from any origin to each state, by the moves that are `possible`."""
    sources, targets = mdp.model.edges(possible)
    return distances(sources, targets, origins)


def steps_to(mdp: MDP, possible: Bools, destinations: Bools) -> States:
    """The fewest steps from each state to any destination."""
    sources, targets = mdp.model.edges(possible)
    return distances(targets, sources, destinations)


def distances(sources: States, targets: States, origins: Bools) -> States:
    """The fewest edges from any origin to each state."""
    distance = np.where(origins, 0, FAR)
    latest = np.full(len(origins), -1)
    _search(sources, targets, distance, latest, np.empty_like(sources), np.empty_like(latest))
    return distance


@lazy_kernel
def _search(
    sources: States, targets: States, distance: States, latest: States, previous: States, queue: States
) -> None:
    """Breadth first. Each state's edges form a linked list, through `latest` and `previous`."""
    for edge in range(len(sources)):
        previous[edge], latest[sources[edge]] = latest[sources[edge]], edge
    head = tail = 0
    for state in range(len(distance)):
        if distance[state] == 0:
            queue[tail] = state
            tail += 1
    while head < tail:
        state = queue[head]
        head += 1
        edge = latest[state]
        while edge >= 0:
            if distance[targets[edge]] == FAR:
                distance[targets[edge]], queue[tail] = distance[state] + 1, targets[edge]
                tail += 1
            edge = previous[edge]
