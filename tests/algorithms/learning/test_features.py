"""Linear features: the families, and each rule against the book's on dense vectors."""

from itertools import pairwise

import numpy as np
import pytest
from pytest import approx

from gridlab import InputError, World
from gridlab.algorithms.learning.features import make_features
from tests.algorithms.learning.support import finish, go, start

ALPHA, BETA, GAMMA = 0.02, 0.05, 0.9
LINE = World.from_map(["H...S...G"], {"H": {"reward": -1}}, gamma=GAMMA, actions=["left", "right"])
PHI = np.array([[1, column / 8] if 0 < column < 8 else [0, 0] for column in range(9)])
PAYS = {0: -1, 8: 1}


def dense(rows, choice, tiles=None):
    mdp = World.from_map(rows, tiles or {}).mdp
    phi, _ = make_features(mdp, choice)
    table = np.zeros((mdp.observations, phi.weights))
    np.put_along_axis(table, phi.weight, phi.x, 1)
    return table[mdp.observation]


def test_the_families():
    assert dense(["S..", "...", "..G"], "blocks:2").argmax(1)[:8].tolist() == [0, 0, 1, 0, 0, 1, 2, 2]
    assert dense(["S..", "..G"], "coordinates")[[1, 3, 5]].tolist() == [[1, 0, 0.5], [1, 1, 0], [0, 0, 0]]
    assert dense(["S.#", ".CG"], "walls")[1].tolist() == [1, 0, 0, 1, 1]  # left, down, right, up
    tiles = dense(["S......."], "tiles:4")
    assert (tiles @ tiles[3]).tolist() == [1, 2, 3, 4, 3, 2, 1, 0]
    alike = dense(["Sa.a"], "coordinates", {"a": {"alias": "a"}})
    assert alike[1].tolist() == alike[3].tolist()


@pytest.mark.parametrize(
    ("world", "options", "words"),
    [
        ("dyna-maze", {"features": "blocks"}, "needs a size"),
        ("dyna-maze", {"features": "tiles:0"}, "needs a size"),
        ("dyna-maze", {"features": "wall"}, "walls"),
        ("jacks-car-rental", {"features": "walls"}, "painted world"),
        ("dyna-maze", {"features": "walls", "policy_class": "gaussian"}, "use softmax"),
    ],
)
def test_refusals(world, options, words):
    with pytest.raises(InputError, match=words):
        start(world, "reinforce", **options)


def played(name, **options):
    """The learner after 20 episodes, and their steps: (cell, action, reward, next cell)."""
    run, episodes = start(LINE, name, alpha=ALPHA, features="coordinates", **options), []
    for episode in range(20):
        path = go(run, "episode", episode + 1).trail.tolist()
        episodes.append([(s, int(to > s), PAYS.get(to, 0), to) for s, to in pairwise(path)])
    return run.algorithm, episodes


@pytest.mark.parametrize("lambda_", [0, 0.7])
def test_semi_gradient_td(lambda_):
    (learner, episodes), w = played("td", lambda_=lambda_, initial_value=0.5), np.array([0.5, 0])
    for episode in episodes:
        z = np.zeros(2)
        for s, _, r, to in episode:
            z = GAMMA * lambda_ * z + PHI[s]
            w += ALPHA * (r + GAMMA * PHI[to] @ w - PHI[s] @ w) * z
    assert learner.values == approx(PHI @ w, abs=1e-10)


def test_gradient_monte_carlo():
    (learner, episodes), w = played("monte-carlo", visits="every"), np.zeros(2)
    for episode in episodes:
        for t, (s, *_) in enumerate(episode):
            w += ALPHA * (GAMMA ** (len(episode) - 1 - t) * episode[-1][2] - PHI[s] @ w) * PHI[s]
    assert learner.values == approx(PHI @ w, abs=1e-12)


@pytest.mark.parametrize("name", ["q-learning", "sarsa"])
def test_semi_gradient_control(name):
    (learner, episodes), w = played(name, epsilon=0.8), np.zeros((2, 2))
    for episode in episodes:
        for (s, a, r, to), following in zip(episode, [*episode[1:], (0, 0)], strict=True):
            ahead = (PHI[to] @ w).max() if name == "q-learning" else (PHI[to] @ w)[following[1]]
            w[:, a] += ALPHA * (r + GAMMA * ahead - (PHI[s] @ w)[a]) * PHI[s]
    assert learner.q(np.arange(9)) == approx(PHI @ w, abs=1e-12)


def softmax(preferences):
    return np.exp(preferences) / np.exp(preferences).sum(-1, keepdims=True)


@pytest.mark.parametrize("lambda_", [0, 0.5])
@pytest.mark.parametrize("critic", ["td-error", "compatible", "natural"])
def test_a_linear_softmax_and_its_critics(critic, lambda_):
    name, choice = (
        ("natural-actor-critic", {}) if critic == "natural" else ("actor-critic", {"critic": critic})
    )
    learner, episodes = played(name, critic_alpha=BETA, lambda_=lambda_, **choice)
    v, (theta, w) = np.zeros(2), np.zeros((2, 2, 2))
    for episode in episodes:
        z, z_theta = np.zeros(2), np.zeros((2, 2))
        for t, (s, a, r, to) in enumerate(episode):
            delta, score = (
                r + GAMMA * PHI[to] @ v - PHI[s] @ v,
                np.outer(PHI[s], np.eye(2)[a] - softmax(PHI[s] @ theta)),
            )
            z, z_theta = GAMMA * lambda_ * z + PHI[s], GAMMA * lambda_ * z_theta + GAMMA**t * score
            advantage = (w * score).sum()
            steps = {
                "td-error": delta * z_theta,
                "compatible": GAMMA**t * advantage * score,
                "natural": GAMMA**t * w,
            }
            theta += ALPHA * steps[critic]
            w += BETA * (delta * z_theta - GAMMA**t * advantage * score)
            v += BETA * delta * z
    assert learner.values == approx(PHI @ v, abs=1e-10)
    assert learner.whole_policy() == approx(softmax(PHI @ theta), abs=1e-10)
    chances = [term.value for term in learner.explain(s).workings[-3].terms]
    assert chances == approx(softmax(PHI[s] @ theta), abs=1e-10)
    workings = {each.title: each for each in learner.explain(s).workings}
    assert sum(term.value for term in workings["Critic"].terms) == approx(PHI[s] @ v, abs=1e-10)
    if critic != "td-error":
        assert [term.value for term in workings["Weights"].terms] == approx(PHI[s] @ w, abs=1e-10)


@pytest.mark.parametrize("name", ["td", "q-learning", "actor-critic"])
def test_blocks_of_one_cell_are_the_table(name):
    rates = {"alpha": 0.25} | ({"critic_alpha": 0.25} if name == "actor-critic" else {})
    table, blocks = (
        go(start("russell-norvig-4x3", name, features=each, **rates), "step", 500)
        for each in ("table", "blocks:1")
    )
    assert blocks.values == approx(table.values, abs=1e-12)


def test_the_inspector_adds_up_the_weights():
    learner = go(start(LINE, "td", alpha=0.5, features="coordinates"), "episode", 1)
    state, pay = learner.updated, PAYS[learner.focus]
    explanation = learner.explain(state)
    x = state / 8
    assert [term.value for term in explanation.workings[-1].terms] == approx(
        [0.5 * pay, 0, 0.5 * pay * x * x]
    )
    assert explanation.last_line.value == approx(learner.values[state])


def test_the_cells_that_share_a_weight():
    learner = start(World.from_map(["S.....G"]), "td", features="tiles:2").algorithm
    assert learner.sharing(2, np.arange(7)).tolist() == [0, 0.5, 1, 0.5, 0, 0, 0]


def test_barred_actions_stay_barred():
    learner = go(start("jacks-car-rental", "q-learning", features="tiles:4", initial_value=5), "step", 500)
    assert np.array_equal(learner.q(learner.mdp.live) > -np.inf, learner.mdp.allowed())


@pytest.mark.parametrize(("name", "options"), [("td", {}), ("monte-carlo", {"visits": "every"})])
def test_divergence_is_reported_with_finite_numbers(name, options):
    run = finish(start("small-gridworld", name, features="coordinates", alpha=3, **options))
    assert run.status == "diverged"
    assert np.isfinite(run.values).all()
