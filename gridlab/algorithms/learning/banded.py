"""Exact values inside a kernel, for finite differences: Gaussian elimination in a band."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import reverse_cuthill_mckee

from gridlab.kernels import inline
from gridlab.mdp import MDP, Floats, Model, States


class Band(NamedTuple):
    """An order of the states in which each one's successors are near it."""

    states: States  # [place]
    place: States  # [state], or -1
    width: int


def make_band(mdp: MDP, states: States) -> Band:
    place = np.full(mdp.states, -1)
    place[states] = np.arange(len(states))
    ahead = place[mdp.model.successor[states]]
    sources, outcomes = np.nonzero(ahead >= 0)
    targets = ahead[sources, outcomes]
    links = csr_array((np.ones(len(sources)), (sources, targets)), (len(states),) * 2)
    ordered = states[reverse_cuthill_mckee(links)]
    place[ordered] = np.arange(len(states))
    return Band(ordered, place, int(np.abs(place[states[sources]] - place[states[targets]]).max(initial=0)))


@inline
def solve(model: Model, band: Band, flow: Floats, gamma: float, rows: Floats, sums: Floats) -> None:
    """Replace both columns of `sums[place]` by their expected discounted totals, from each place.

    `flow[place, outcome]` is the policy's chance. A row of `rows` holds the discounted chances of moving
    to the places in its band, and in the middle the chance of leaving them all. Pivots are summed from
    those (Grassmann, Taksar and Heyman), so they stay accurate however rarely episodes end.
    """
    size, width = len(band.states), band.width
    for place in range(size):
        row = rows[place]
        for column in range(len(row)):
            row[column] = 0.0
        row[width] = 1 - gamma
        for outcome in range(flow.shape[1]):
            ahead = band.place[model.successor[band.states[place], outcome]]
            if ahead != place:
                row[width + (ahead - place if ahead >= 0 else 0)] += gamma * flow[place, outcome]
    for place in range(size):
        reach = min(width, size - 1 - place)
        row = rows[place, width : width + reach + 1]
        pivot = 0.0
        for column in range(len(row)):
            pivot += row[column]
        for column in range(len(row)):
            row[column] *= 1 / pivot
        sums[place, 0] /= pivot
        sums[place, 1] /= pivot
        for distance in range(1, reach + 1):
            below = rows[place + distance, width - distance :]
            share, leaving = below[0], below[distance]
            if share > 0:
                for column in range(len(row)):
                    below[column] += share * row[column]
                below[distance] = leaving + share * row[0]
                sums[place + distance, 0] += share * sums[place, 0]
                sums[place + distance, 1] += share * sums[place, 1]
    for place in range(size - 2, -1, -1):
        first, second = sums[place, 0], sums[place, 1]
        for distance in range(1, min(width, size - 1 - place) + 1):
            first += rows[place, width + distance] * sums[place + distance, 0]
            second += rows[place, width + distance] * sums[place + distance, 1]
        sums[place, 0], sums[place, 1] = first, second
