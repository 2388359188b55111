"""The policy classes: softmax over preferences, and a Gaussian over headings with θ = (μ, log σ)."""

import math

import numpy as np

from gridlab.algorithms.learning.memory import Task
from gridlab.errors import InputError
from gridlab.kernels import Random, draw, inline, kernel, uniform
from gridlab.mdp import DIRECTIONS, MDP, MOVES, Floats, States

NARROWEST, WIDEST = math.log(0.2), math.log(2.5)
"""The range of log σ. Beyond it the chances hardly change, and a policy would stop learning."""
FAVOURED = 0.9
_EIGHTH = math.pi / 4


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
    return np.asarray(np.cos((np.arange(8)[:, None] + 0.5) * _EIGHTH - action_headings(mdp)).argmax(1))


@inline
def confine(task: Task, theta: Floats) -> None:
    if len(task.nearest):
        theta[1] = min(max(theta[1], NARROWEST), WIDEST)


@inline
def _softmax(task: Task, theta: Floats, state: int, chances: Floats) -> None:
    rewards = task.model.reward[task.model.table[state]]
    top, total = -np.inf, 0.0
    for action in range(len(rewards)):
        chances[action] = theta[action] if rewards[action] > -np.inf else -np.inf
        top = max(top, chances[action])
    for action in range(len(rewards)):
        chances[action] = math.exp(chances[action] - top)
        total += chances[action]
    for action in range(len(rewards)):
        chances[action] /= total


@inline
def _gaussian(task: Task, theta: Floats, chances: Floats) -> None:
    """Wrap the normal distribution round the circle, one action's arc at a time."""
    mean, spread = theta[0] % (2 * math.pi), math.exp(theta[1])
    for action in range(len(chances)):
        chances[action] = 0.0
    last, below = math.ceil((mean + 8.5 * spread) / _EIGHTH), 0.0
    for eighth in range(math.floor((mean - 8.5 * spread) / _EIGHTH), last + 1):
        if eighth == last or task.nearest[eighth & 7] != task.nearest[(eighth + 1) & 7]:
            above = 0.5 * math.erfc((mean - (eighth + 1) * _EIGHTH) / (spread * math.sqrt(2)))
            chances[task.nearest[eighth & 7]] += above - below
            below = above


@inline
def fill_chances(task: Task, theta: Floats, state: int, chances: Floats) -> None:
    if len(task.nearest):
        _gaussian(task, theta, chances)
    else:
        _softmax(task, theta, state, chances)


@inline
def act(
    task: Task, theta: Floats, state: int, random: Random, score: Floats, action: int, heading: float
) -> tuple[int, float]:
    """Draw an action and its heading, unless `action` is one already, and fill in its score, ∇ log π."""
    if len(task.nearest):
        confine(task, theta)
        spread = math.exp(theta[1])
        if action < 0:  # Box and Muller's transform
            radius = math.sqrt(-2 * math.log(1 - uniform(random)))
            heading = theta[0] + spread * radius * math.cos(2 * math.pi * uniform(random))
            action = task.nearest[math.floor(heading / _EIGHTH) & 7]
        deviation = (heading - theta[0]) / spread
        score[0], score[1] = deviation / spread, deviation * deviation - 1
    else:
        actions = task.model.reward.shape[1]
        _softmax(task, theta, state, score)
        if action < 0:
            action = draw(random, score[:actions])
        for other in range(actions):
            score[other] = (other == action) - score[other]
    return action, heading


@kernel
def _fill_policy(task: Task, thetas: Floats, states: States, policy: Floats) -> None:
    for row in range(len(states)):
        confine(task, thetas[row])
        fill_chances(task, thetas[row], states[row], policy[row])


@kernel
def _fill_score(task: Task, theta: Floats, state: int, action: int, heading: float, score: Floats) -> None:
    act(task, theta, state, task.starts.view(np.uint64), score, action, heading)  # nothing is drawn


def policy_of(task: Task, thetas: Floats, states: States) -> Floats:
    """[state, action], from each state's row of parameters."""
    policy = np.empty((len(states), task.model.reward.shape[1]))
    _fill_policy(task, np.array(thetas, order="C"), np.array(states, np.int64), policy)
    return policy


def score_of(task: Task, theta: Floats, state: int, action: int, heading: float = 0.0) -> Floats:
    score = np.empty(len(theta))
    _fill_score(task, np.array(theta), int(state), int(action), float(heading), score)
    return score


def headings_of(thetas: Floats) -> Floats:
    """[row, (mean, spread)], with the mean from −π to π."""
    mean = (thetas[:, 0] + math.pi) % (2 * math.pi) - math.pi
    return np.column_stack([mean, np.exp(thetas[:, 1].clip(NARROWEST, WIDEST))])


def softened(policy: Floats, allowed: Floats) -> Floats:
    """Where a policy never takes some actions, they share a tenth, or it could not learn to take them."""
    unused = (policy == 0) & (allowed > 0)
    others = unused.sum(1, keepdims=True)
    return np.where(others > 0, FAVOURED * policy + (1 - FAVOURED) * unused / np.maximum(others, 1), policy)


def softmax_parameters(policy: Floats) -> Floats:
    """Preferences that give these chances. That of a barred action is 0, and unused."""
    return np.log(np.where(policy > 0, policy / policy.max(1, keepdims=True), 1))


def gaussian_parameters(mdp: MDP, task: Task, policy: Floats, seed: int) -> Floats:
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
    for action, heading in enumerate(action_headings(mdp)):
        rows = np.flatnonzero(leaning & (policy.argmax(1) == action))
        trials = np.column_stack([np.full(len(spreads), heading), spreads])
        chances = policy_of(task, trials, np.zeros(len(spreads), np.int64))[:, action]
        thetas[rows, 0], thetas[rows, 1] = heading, np.interp(policy[rows, action], chances, spreads)
    return thetas


def slopes_of(task: Task, thetas: Floats, states: States) -> Floats:
    """[state, action, parameter]: ∂π / ∂θ."""
    policy = policy_of(task, thetas, states)
    if not len(task.nearest):
        return np.asarray(policy[:, :, None] * (np.eye(policy.shape[1]) - policy[:, None, :]))
    # Chance flows across each border between two actions' arcs, as fast as the density there.
    slopes, (mean, spread) = np.zeros((*policy.shape, 2)), headings_of(thetas).T
    for border in range(-32, 33):
        before, after = task.nearest[(border - 1) % 8], task.nearest[border % 8]
        if before != after:
            deviation = (border * _EIGHTH - mean) / spread
            density = np.exp(-(deviation**2) / 2) / math.sqrt(2 * math.pi)
            flow = np.column_stack([density / spread, density * deviation])
            slopes[:, after] += flow
            slopes[:, before] -= flow
    return slopes


def compatible_weights(task: Task, thetas: Floats, q: Floats, slopes: Floats) -> Floats:
    """The w for which w · ∇ log π best fits the advantages: Fisher's matrix⁻¹ × `slopes`, which is Σ ∇π q."""
    if not len(task.nearest):
        return q
    return np.column_stack([slopes[:, 0] * headings_of(thetas)[:, 1] ** 2, slopes[:, 1] / 2])
