"""What keeps a learner from the optimum: its own exploring, and cells that look alike to it."""

from dataclasses import replace

import numpy as np

from gridlab.exact.solver import ExactSolver
from gridlab.kernels.bellman import evenly, q_table
from gridlab.mdp import MDP, Floats
from gridlab.models import SparseModel, dense_model, sparse_model


def exploring(mdp: MDP, epsilon: float) -> MDP:
    """The world as an ε-greedy agent meets it: with chance ε, a random action stands in for its own."""
    model, allowed = mdp.model, np.isfinite(mdp.model.reward)
    shares = evenly(allowed)
    mean_reward = (shares * model.action_reward).sum(axis=1, keepdims=True)
    reward = (1 - epsilon) * model.action_reward + epsilon * mean_reward
    if isinstance(model, SparseModel):
        return replace(mdp, model=_with_random_moves(model, shares, epsilon, reward))
    chance = (1 - epsilon) * model.chance + epsilon * np.einsum("ta,tao->to", shares, model.chance)[:, None]
    parts = (model.successor, model.table, chance, reward, model.outcome_reward, model.role)
    return replace(mdp, model=dense_model(*parts, model.gamma, allowed))


def _with_random_moves(model: SparseModel, shares: Floats, epsilon: float, reward: Floats) -> SparseModel:
    """Each action keeps its own moves, and gains a copy of all of its state's."""
    pairs = np.unique(model.pair)
    states = pairs // shares.shape[1]
    copies = model.only(states)
    pair = np.append(model.pair, pairs[copies.source])
    chance = np.append((1 - epsilon) * model.chance, epsilon * copies.move_chances(shares[states]))
    order = np.argsort(pair, kind="stable")
    order = order[chance[order] > 0]
    successor = np.append(model.successor, copies.successor)[order]
    paid = np.append(model.outcome_reward, copies.outcome_reward)[order]
    return sparse_model(pair[order], successor, chance[order], reward, paid, model.role, model.gamma)


def best_with_aliases(solver: ExactSolver) -> float:
    """The best start value found for a softmax policy of what the learner sees, by its exact gradient."""
    from scipy.optimize import minimize
    from scipy.special import softmax

    mdp, seen = solver.mdp, solver.mdp.observation
    shape = int(seen.max()) + 1, len(mdp.actions)

    def loss(preferences: Floats) -> tuple[float, Floats]:
        policy = softmax(preferences.reshape(shape), axis=1)[seen]
        values, gradient = solver.values_of(policy), np.zeros(shape)
        with np.errstate(all="ignore"):
            advantages = q_table(mdp, values, np.arange(mdp.states)) - values[:, None]
            rises = solver.occupancy(policy, mdp.gamma)[:, None] * policy * advantages
        np.add.at(gradient, seen, np.where(np.isfinite(rises), rises, 0))
        return -solver.start_value(values), -gradient.ravel()

    starts = np.random.default_rng(0).normal(0, 0.5, (3, shape[0] * shape[1]))
    bounds = [(-10, 10)] * starts.shape[1]
    with np.errstate(all="ignore"):
        best = max(-float(minimize(loss, start, jac=True, bounds=bounds).fun) for start in starts)
    return best if np.isfinite(best) else solver.start_value(solver.optimum.values)
