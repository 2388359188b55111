"""Where each critic would settle if the policy held still. States count by their discounted visits."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import block_array, csr_array, diags_array, eye_array, kron
from scipy.sparse.linalg import splu, spsolve

from gridlab.algorithms.learning.exact_gradient import ExactPolicy
from gridlab.algorithms.learning.features import Features
from gridlab.algorithms.learning.policies import compatible_weights
from gridlab.errors import InputError
from gridlab.exact.linear import sparse
from gridlab.mdp import Floats

MOST_WEIGHTS = 1000
MOST_ENTRIES = 20_000_000
"""With features, the most weights of a policy, and the most states × weights."""


class SettledCritic(NamedTuple):
    """The estimates of the critics with one λ. The tables have a row for each observation."""

    values: Floats
    q: Floats  # the advantage critic's
    sarsa_q: Floats  # the action-value critic's, for λ = 0
    weights: Floats  # the compatible critic's
    expected: dict[str, Floats]  # by judgement: the mean of the gradient's estimates

    @classmethod
    def of(cls, truth: ExactPolicy, lambda_: float) -> "SettledCritic":
        return _with_table(truth, lambda_) if truth.phi is None else _with_features(truth, truth.phi, lambda_)


def _moves_and_rewards(truth: ExactPolicy) -> tuple[csr_array, Floats]:
    """γ P and r, for the policy, over the states that it visits."""
    mdp, states = truth.mdp, truth.states
    moves = mdp.gamma * sparse(mdp, mdp.model.move_chances(truth.policy))[states][:, states]
    return moves, (truth.policy[states] * truth.q(np.zeros(mdp.states))).sum(1)


def _look_ahead(truth: ExactPolicy, by_visited_state: Floats) -> Floats:
    values = np.zeros(truth.mdp.states)
    values[truth.states] = by_visited_state
    return truth.q(values)


def _with_table(truth: ExactPolicy, lambda_: float) -> SettledCritic:
    q = _aliased_q(truth, lambda_)
    pooled, values = (
        truth.pooled(q),
        truth.pooled((truth.policy[truth.states] * q).sum(1, keepdims=True))[:, 0],
    )
    slopes = truth.pooled(np.einsum("sap,sa->sp", truth.slopes, q))
    weights = compatible_weights(truth.nearest, truth.thetas, pooled, slopes)
    return SettledCritic(values, pooled, pooled, weights, _means(truth, q, q, q))


def _aliased_q(truth: ExactPolicy, lambda_: float) -> Floats:
    """[state, action]: the mean λ-return. Without aliases, that is the true q."""
    shared, states = np.flatnonzero(np.bincount(truth.seen)[truth.seen] > 1), len(truth.states)
    if lambda_ == 1 or not len(shared):
        return truth.q(truth.values)
    # The unknowns are each state's λ-return, and each alias's estimate, which is the mean of its states'.
    aliases, alias = np.unique(truth.seen[shared], return_inverse=True)
    members = csr_array((np.ones(len(shared)), (shared, alias)), (states, len(aliases)))
    shares = truth.visits[shared] / np.bincount(alias, truth.visits[shared])[alias]
    means = csr_array((shares, (alias, shared)), (len(aliases), states + len(aliases)))
    own = diags_array(1 - (1 - lambda_) * members.sum(axis=1))
    mixing = block_array([[own, (1 - lambda_) * members]], format="csr")
    moves, rewards = _moves_and_rewards(truth)
    system = (eye_array(mixing.shape[1]) - block_array([[moves @ mixing], [means]])).tocsc()
    return _look_ahead(truth, np.asarray(mixing @ spsolve(system, np.pad(rewards, (0, len(aliases))))))


def _with_features(truth: ExactPolicy, phi: Features, lambda_: float) -> SettledCritic:
    """Each critic's weights make its errors orthogonal to its features (Sutton & Barto, 9.4)."""
    policy, (count, actions) = truth.policy[truth.states], truth.shape
    if count * actions > MOST_WEIGHTS or count * actions * len(policy) > MOST_ENTRIES:
        raise InputError(f"these features give the policy too many weights to compare, {count * actions:,}")
    everywhere = phi.matrix()
    X, (moves, rewards) = everywhere[truth.seen], _moves_and_rewards(truth)

    # A state's λ-return is G = r + γ P [(1 − λ) X w + λ G], which is linear in w.
    solve = splu((eye_array(len(rewards)) - lambda_ * moves).tocsc()).solve
    G_at_zero, G_slopes = solve(rewards), solve((1 - lambda_) * (moves @ X).toarray())
    weighted = X.T @ diags_array(truth.visits)
    w = _solved(weighted @ (X.toarray() - G_slopes), weighted @ G_at_zero)
    q = _look_ahead(truth, (1 - lambda_) * (X @ w) + lambda_ * (G_at_zero + G_slopes @ w))

    # From here on, a row is a state and an action, and a column a weight and an action.
    pairs, owners = kron(X, eye_array(actions), format="csr"), np.arange(policy.size) // actions
    mean_pairs = csr_array((policy.ravel(), (owners, np.arange(policy.size)))) @ pairs
    scores, shares = pairs - mean_pairs[owners], diags_array((truth.visits[:, None] * policy).ravel())
    weighted, paid = pairs.T @ shares, truth.q(np.zeros(truth.mdp.states))
    gram = (weighted @ pairs).toarray()
    ahead = np.array(
        [weighted @ (_look_ahead(truth, each) - paid).ravel() for each in mean_pairs.T.toarray()]
    )
    solutions = (
        _solved(gram, weighted @ q.ravel()),
        _solved(gram - ahead.T, weighted @ paid.ravel()),
        _solved((scores.T @ shares @ scores).toarray(), truth.gradient(q).ravel()),
    )
    fitted, sarsa, compatible = (everywhere @ each.reshape(count, actions) for each in solutions)
    expected = _means(truth, q, fitted[truth.seen], sarsa[truth.seen])
    return SettledCritic(everywhere @ w, fitted, sarsa, compatible, expected)


def _solved(matrix: Floats, right: Floats) -> Floats:
    """A solution, of which there are many if features depend on each other or are never met."""
    return np.asarray(np.linalg.lstsq(matrix, right, rcond=1e-13)[0], np.float64)


def _means(truth: ExactPolicy, returns: Floats, fitted: Floats, sarsa: Floats) -> dict[str, Floats]:
    """Each judgement's mean estimate, from what it takes the action values [state, action] to be."""
    by_returns = dict.fromkeys(("return", "td-error", "compatible"), truth.gradient(returns))
    return by_returns | {"advantage": truth.gradient(fitted), "action-value": truth.gradient(sarsa)}
