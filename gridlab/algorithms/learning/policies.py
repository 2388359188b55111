"""The policy classes: softmax over preferences, and a Gaussian over headings with θ = (μ, log σ).

`nearest` tells them apart. For a Gaussian it is the action that each eighth of the circle takes, and for a
softmax it is empty.
"""

import math

import numpy as np

from gridlab.algorithms.learning.softmax import Memos, draw_by_odds, fill_odds, odds_of, softmax_score
from gridlab.errors import InputError
from gridlab.kernels.jit import inline, lazy_kernel
from gridlab.kernels.sampling import Random, uniform
from gridlab.mdp import DIRECTIONS, MDP, MOVES, Floats, States, frozen

NARROWEST, WIDEST = math.log(0.2), math.log(2.5)
"""The range of log σ. Beyond it the chances hardly change, and a policy would stop learning."""
FAVOURED = 0.9
"""The share of the chance that a softened first policy leaves to the actions that it names."""
SOFTMAX: States = frozen(np.empty(0, np.int64))
_EIGHTH = math.pi / 4

Distribution = tuple[Floats, float]
"""π at one observation: a softmax's odds and their total, or a Gaussian's θ and 1."""


def action_headings(mdp: MDP) -> Floats:
    """Radians anticlockwise from right."""
    if not set(mdp.actions) <= set(DIRECTIONS):
        raise InputError(
            "policy_class gaussian draws a heading, and this world's actions are not directions; use softmax"
        )
    moves = np.array([MOVES[DIRECTIONS.index(action)] for action in mdp.actions])
    return np.asarray(np.arctan2(-moves[:, 0], moves[:, 1]))


def nearest_actions(mdp: MDP) -> States:
    """For each eighth of the circle, the nearest move on offer."""
    headings = action_headings(mdp)
    if not mdp.allowed(mdp.live).all():
        raise InputError(
            "policy_class gaussian may draw any action, and some states here lack one; use softmax"
        )
    return frozen(np.cos((np.arange(8)[:, None] + 0.5) * _EIGHTH - headings).argmax(1))


@inline
def confine(nearest: States, theta: Floats) -> None:
    """Clip a Gaussian's log σ to its range."""
    if len(nearest):
        theta[1] = min(max(theta[1], NARROWEST), WIDEST)


@inline
def _gaussian(nearest: States, theta: Floats, chances: Floats) -> None:
    """Wrap the normal distribution round the circle, one action's arc at a time."""
    mean, spread = theta[0] % (2 * math.pi), math.exp(theta[1])
    chances[:] = 0.0
    last, below = math.ceil((mean + 8.5 * spread) / _EIGHTH), 0.0
    for eighth in range(math.floor((mean - 8.5 * spread) / _EIGHTH), last + 1):
        if eighth == last or nearest[eighth & 7] != nearest[(eighth + 1) & 7]:
            above = 0.5 * math.erfc((mean - (eighth + 1) * _EIGHTH) / (spread * math.sqrt(2)))
            chances[nearest[eighth & 7]] += above - below
            below = above


@inline
def fill_chances(nearest: States, theta: Floats, chances: Floats) -> None:
    if len(nearest):
        _gaussian(nearest, theta, chances)
    else:
        total = fill_odds(theta, chances)
        for action in range(len(chances)):
            chances[action] /= total


@inline
def distribution(nearest: States, theta: Floats, memos: Memos, page: int) -> Distribution:
    """What is drawn from at θ."""
    return (theta, 1.0) if len(nearest) else odds_of(theta, memos, page)


@inline
def sample(nearest: States, pi: Distribution, random: Random) -> tuple[int, float]:
    """Draw an action and its heading."""
    if not len(nearest):
        return draw_by_odds(random, pi[0], pi[1]), 0.0
    theta, radius = pi[0], math.sqrt(-2 * math.log(1 - uniform(random)))  # Box and Muller's transform
    heading = theta[0] + math.exp(theta[1]) * radius * math.cos(2 * math.pi * uniform(random))
    return nearest[math.floor(heading / _EIGHTH) & 7], heading


@inline
def fill_score(nearest: States, pi: Distribution, action: int, heading: float, score: Floats) -> None:
    """∇ log π of an action, or for a Gaussian of a heading."""
    if len(nearest):
        _gaussian_score(pi[0], heading, score)
    else:
        softmax_score(pi[0], pi[1], action, score)


@inline
def _gaussian_score(theta: Floats, heading: float, score: Floats) -> None:
    spread = math.exp(theta[1])
    deviation = (heading - theta[0]) / spread
    score[0], score[1] = deviation / spread, deviation * deviation - 1


@lazy_kernel
def _fill_policy(nearest: States, thetas: Floats, policy: Floats) -> None:
    for row in range(len(thetas)):
        fill_chances(nearest, thetas[row], policy[row])


def policy_of(nearest: States, thetas: Floats) -> Floats:
    """[row, action], from rows of parameters."""
    policy = np.empty((len(thetas), nearest.max() + 1 if len(nearest) else thetas.shape[1]))
    _fill_policy(nearest, np.array(thetas, order="C"), policy)
    return policy


def headings_of(thetas: Floats) -> Floats:
    """[row, (mean, spread)], with the mean from −π to π."""
    mean = (thetas[:, 0] + math.pi) % (2 * math.pi) - math.pi
    return np.column_stack([mean, np.exp(thetas[:, 1])])


def softened(policy: Floats, allowed: Floats) -> Floats:
    """Where a policy never takes some actions, they share a tenth, or it could not learn to take them."""
    unused = (policy == 0) & (allowed > 0)
    others = unused.sum(1, keepdims=True)
    return np.where(others > 0, FAVOURED * policy + (1 - FAVOURED) * unused / np.maximum(others, 1), policy)


def softmax_parameters(policy: Floats) -> Floats:
    """Preferences that give these chances. That of a barred action is -inf."""
    with np.errstate(divide="ignore"):
        return np.asarray(np.log(policy / policy.max(1, keepdims=True)))


def gaussian_parameters(mdp: MDP, policy: Floats, seed: int) -> Floats:
    """Head for the likeliest action, with the spread that gives its chance.

    No Gaussian is uniform: in place of that stands a wide one with a random heading.
    """
    thetas = np.column_stack(
        [
            np.random.default_rng(seed).uniform(-math.pi, math.pi, len(policy)),
            np.full(len(policy), math.log(2)),
        ]
    )
    spreads, leaning = np.linspace(WIDEST, NARROWEST, 2000), np.ptp(policy, axis=1) > 1e-9
    nearest = nearest_actions(mdp)
    for action, heading in enumerate(action_headings(mdp)):
        rows = np.flatnonzero(leaning & (policy.argmax(1) == action))
        trials = np.column_stack([np.full(len(spreads), heading), spreads])
        chances = policy_of(nearest, trials)[:, action]
        thetas[rows, 0], thetas[rows, 1] = heading, np.interp(policy[rows, action], chances, spreads)
    return thetas


def slopes_of(nearest: States, thetas: Floats) -> Floats:
    """[row, action, parameter]: ∂π / ∂θ."""
    policy = policy_of(nearest, thetas)
    if not len(nearest):
        return np.asarray(policy[:, :, None] * (np.eye(policy.shape[1]) - policy[:, None, :]))
    # Chance flows across each border between two actions' arcs, as fast as the density there.
    slopes, (mean, spread) = np.zeros((*policy.shape, 2)), headings_of(thetas).T
    for border in range(-32, 33):
        before, after = nearest[(border - 1) % 8], nearest[border % 8]
        if before != after:
            deviation = (border * _EIGHTH - mean) / spread
            density = np.exp(-(deviation**2) / 2) / math.sqrt(2 * math.pi)
            flow = np.column_stack([density / spread, density * deviation])
            slopes[:, after] += flow
            slopes[:, before] -= flow
    return slopes


def compatible_weights(nearest: States, thetas: Floats, q: Floats, slopes: Floats) -> Floats:
    """The w for which w · ∇ log π best fits the advantages: Fisher's matrix⁻¹ × `slopes`, which is Σ ∇π q."""
    if not len(nearest):
        return q
    return np.column_stack([slopes[:, 0] * headings_of(thetas)[:, 1] ** 2, slopes[:, 1] / 2])
