"""A policy's exact objective from inside a kernel, for finite differences: Gaussian elimination in a band.

`objective_of` gives the same numbers, and scales to a million cells. But finite differences needs two for
each of 100,000 episodes, and on a world of five cells this second elimination is 200 times as quick.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import reverse_cuthill_mckee

from gridlab.exact.objectives import LONG_RUN
from gridlab.kernels.jit import inline, subroutine
from gridlab.kernels.moves import first_move, moves_from, outcomes_of
from gridlab.mdp import MDP, Floats, Model, States, frozen


class BandOrder(NamedTuple):
    """An order of the live states in which each one's successors are near it."""

    states: States  # [place]
    place: States  # [state], or -1
    width: int

    @classmethod
    def of(cls, mdp: MDP) -> "BandOrder":
        states, place = mdp.live, np.full(mdp.states, -1)
        place[states] = np.arange(len(states))
        model, live = mdp.model, place >= 0
        sources, targets = (
            place[ends] for ends in model.edges(live[model.successor] & model.at_source(live))
        )
        links = csr_array((np.ones(len(sources)), (sources, targets)), (len(states),) * 2)
        ordered = states[reverse_cuthill_mckee(links)]
        place[ordered] = np.arange(len(states))
        width = int(np.abs(place[states[sources]] - place[states[targets]]).max(initial=0))
        return cls(frozen(ordered), frozen(place), width)

    @property
    def cost(self) -> int:
        """The operations of one solve."""
        return len(self.states) * ((self.width + 1) ** 2 + 100)


class BandedObjective(NamedTuple):
    """One of the objectives of `objective_of`, and room to work it out."""

    model: Model
    starts: States
    weights: Floats  # of the starts
    band: BandOrder
    discounted: bool  # whether it is made of values, not of rewards
    averaged: bool  # whether it is over all states, not from the start
    flow: Floats  # each move's chance under the policy
    rows: Floats
    sums: Floats  # [place, 2]

    @classmethod
    def of(cls, mdp: MDP, band: BandOrder, objective: str) -> "BandedObjective":
        flow = np.empty(mdp.model.successor.size)
        rows, sums = (np.empty((len(band.states), width)) for width in (2 * band.width + 1, 2))
        kind = objective != "average-reward", objective != "start-value"
        return cls(
            mdp.model, frozen(mdp.starts), frozen(mdp.start[mdp.starts]), band, *kind, flow, rows, sums
        )


@subroutine
def exact_objective(objective: BandedObjective, policy: Floats) -> float:
    """J of a policy, [state, action]. An average is the total of the rewards or values, per step."""
    model, band, flow, sums = objective.model, objective.band, objective.flow, objective.sums
    for place, state in enumerate(band.states):
        table, sums[place, 0] = model.table[state], 0.0
        for move in moves_from(model, state):
            flow[move] = 0.0
        for action in range(policy.shape[1]):
            if policy[state, action] > 0:
                sums[place, 0] += policy[state, action] * model.reward[table, action]
                chances, first = outcomes_of(model, state, action)[1], first_move(model, state, action)
                for outcome in range(len(chances)):
                    flow[first + outcome] += policy[state, action] * chances[outcome]
    for wanted, gamma in (
        (objective.discounted, min(model.gamma, 1 - 1e-15)),
        (objective.averaged, LONG_RUN),
    ):
        if wanted:
            _solve(model, band, flow, gamma, objective.rows, sums)
    total = steps = 0.0
    for index, start in enumerate(objective.starts):
        total += objective.weights[index] * sums[band.place[start], 0]
        steps += objective.weights[index] * sums[band.place[start], 1]
    return total / steps if objective.averaged else total


@inline
def _solve(model: Model, band: BandOrder, flow: Floats, gamma: float, rows: Floats, sums: Floats) -> None:
    """Make `sums[place]` the expected discounted totals from each place: of its first column, and of 1.

    A row of `rows` holds the discounted chances of moving to the places in its band, and in the middle the
    chance of leaving them all. Pivots are summed from those (Grassmann, Taksar and Heyman), so they stay
    accurate however rarely episodes end.
    """
    size, width = len(band.states), band.width
    for place in range(size):
        row = rows[place]
        for column in range(len(row)):
            row[column] = 0.0
        row[width], sums[place, 1] = 1 - gamma, 1.0
        for move in moves_from(model, band.states[place]):
            ahead = band.place[model.successor.flat[move]]
            if ahead != place:
                row[width + (ahead - place if ahead >= 0 else 0)] += gamma * flow[move]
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
