"""Each update rule against a sum done by hand, and against the book's pseudocode on dense tables."""

import math
from itertools import pairwise

import numpy as np
import pytest
from pytest import approx

from gridlab import World
from tests.algorithms.learning.support import SPECS, go, start

LEFT, RIGHT = 0, 1
ROAD = World.from_map(["S.G"], {"G": {"reward": 4}}, gamma=0.5, step_reward=2, actions=["right"])
FORK = World.from_map(["HSG"], {"H": {"reward": -1}, "G": {"reward": 2}}, actions=["left", "right"])


def after(episodes, world, name, **options):
    return go(start(world, name, **options), "episode", episodes)


@pytest.mark.parametrize(
    ("name", "options", "episodes", "values"),
    [
        ("monte-carlo", {}, 1, [4, 4]),  # G = 2 + ½ × 4
        ("monte-carlo", {"alpha": 0.25}, 2, [1.75, 1.75]),  # 1, then 1 + ¼ × 3
        ("td", {"alpha": 0.5}, 1, [1, 2]),
        ("td", {"alpha": 0.5}, 2, [2, 3]),  # 1 + ½ (2 + ½ × 2 − 1)
        ("td", {"alpha": 0.5, "alpha_decay": 0.5}, 1, [1, 1]),
        ("td", {"alpha": 0.5, "lambda": 0.5}, 1, [1.5, 2]),  # 1 + ½ × 4 × γλ
        ("sarsa", {"alpha": 0.5}, 2, [2, 3]),
        ("q-learning", {"alpha": 0.5}, 2, [2, 3]),
    ],
)
def test_values_by_hand(name, options, episodes, values):
    assert after(episodes, ROAD, name, **options).values[:2].tolist() == values


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("name", ["reinforce", "actor-critic"])
def test_one_step_of_the_policy_by_hand(name, seed):
    """Right pays 2 with score (−½, ½), and left −1 with the opposite: θ(right) − θ(left) is 2α or α."""
    learner = after(1, FORK, name, alpha=0.1, seed=seed)
    gap = 0.2 if learner.focus == 2 else 0.1
    assert learner.policy(np.array([1]))[0, RIGHT] == approx(1 / (1 + math.exp(-gap)))


def test_a_finite_difference_by_hand():
    """J = 2 − 3 π(left), and nudging θ(left) by log 3 takes π(left) from ½ to ¾."""
    learner = after(1, FORK, "finite-differences", alpha=0.1, perturbation=math.log(3))
    assert learner.actor.theta[1] == approx([0.1 * -0.75 / math.log(3), 0])


def test_a_gaussian_step_by_hand():
    run = start(FORK, "reinforce", policy_class="gaussian", alpha=0.01)
    mean, spread = run.algorithm.headings(np.array([1]))[0]
    learner = go(run, "episode", 1)
    heading = learner.env.notes[1]["heading"]
    assert learner.focus == (2 if math.cos(heading) > 0 else 0)
    step, deviation = 0.01 * (2 if learner.focus == 2 else -1), (heading - mean) / spread
    expected = [mean + step * deviation / spread, spread * math.exp(step * (deviation**2 - 1))]
    assert learner.headings(np.array([1]))[0] == approx(expected)


@pytest.mark.parametrize("name", ["monte-carlo", "td", "sarsa", "q-learning", "actor-critic"])
def test_a_time_limit_is_not_a_terminal_state(name):
    world = World.from_map(["S"], gamma=0.5, step_reward=1, time_limit=1, actions=["left"])
    rate = "critic_alpha" if name == "actor-critic" else "alpha"
    assert after(3, world, name, **{rate: 1}).values[0] == 1.75


@pytest.mark.parametrize("name", ["monte-carlo", "reinforce", "actor-critic"])
@pytest.mark.parametrize(("gamma", "steps"), [(0, 1), (0.1, 7), (0.9, 132)])
def test_where_nothing_ends_a_method_that_needs_episodes_cuts_them_when_little_is_left(name, gamma, steps):
    learner = after(2, World.from_map(["S."], gamma=gamma, actions=["right"]), name)
    assert learner.visits.tolist() == [2, 2 * steps - 2]


@pytest.mark.parametrize("name", ["td", "sarsa", "q-learning"])
def test_where_nothing_ends_a_td_learner_takes_one_unbroken_walk(name):
    learner = after(5, World.from_map(["S."], gamma=0.9, actions=["right"]), name)
    assert learner.visits.tolist() == [1, 5 * 132 - 1]


def test_traces_last_through_an_unbroken_walk():
    """At γ = 0.001 an episode is 3 steps. The only reward, 1 for step 4, reaches the start by (γλ)³."""
    world = World.from_map(["S...$"], {"$": {"reward": 1}}, gamma=0.001, actions=["right"])
    assert go(start(world, "td", alpha=1, lambda_=1), "step", 4).values[0] == approx(1e-9, rel=1e-9, abs=0)


@pytest.mark.parametrize("name", list(SPECS))
def test_a_small_discount_hides_no_goal(name):
    learner = after(1, World.from_map(["S" + "." * 40 + "G"], gamma=0.3, actions=["right"]), name)
    assert (learner.counts["steps"], learner.focus) == (41, 41)


# Without slips and walls, the agent's path shows its actions. Two cells look alike.
GAMMA, ALPHA, BETA, LIMIT = 0.9, 0.03, 0.1, 60
LINE = World.from_map(
    ["H..a..S..a....G"],
    {"a": {"alias": "a", "reward": 0.5}, "H": {"reward": -1}},
    gamma=GAMMA,
    step_reward=-0.1,
    time_limit=LIMIT,
    actions=["left", "right"],
)
SEEN = [3 if cell == 9 else cell for cell in range(15)]
PAYS = {0: -1, 3: 0.5, 9: 0.5, 14: 1}


def played(name, **options):
    """The learner after 30 episodes, and their steps: (observation, action, reward, next observation)."""
    run, episodes = start(LINE, name, alpha=ALPHA, **options), []
    for episode in range(30):
        learner = go(run, "episode", episode + 1)
        path = learner.trail.tolist()
        moves = pairwise(path)
        episodes.append([(SEEN[s], int(to > s), PAYS.get(to, -0.1), SEEN[to]) for s, to in moves])
    assert {len(episode) == LIMIT for episode in episodes} == {True, False} or name in ("sarsa", "q-learning")
    return learner, episodes


def softmax(theta):
    return np.exp(theta) / np.exp(theta).sum(-1, keepdims=True)


def score(theta, action):
    return np.eye(2)[action] - softmax(theta)


def returns(episode, values):
    total, found = values[episode[-1][3]], []
    for _, _, reward, _ in reversed(episode):
        total = reward + GAMMA * total
        found.insert(0, total)
    return found


def first_visits(episode, values):
    return {
        step[0]: total for step, total in reversed(list(zip(episode, returns(episode, values), strict=True)))
    }


def test_monte_carlo_is_first_visit():
    learner, episodes = played("monte-carlo")
    values = np.zeros(15)
    for episode in episodes:
        for seen, total in first_visits(episode, values).items():
            values[seen] += ALPHA * (total - values[seen])
    assert learner.values == approx(values[SEEN], abs=1e-11)


@pytest.mark.parametrize("lambda_", [0, 1e-9, 0.2, 0.9, 1])
def test_td_equals_dense_traces(lambda_):
    learner, episodes = played("td", lambda_=lambda_, alpha_decay=0.999)
    values, alpha = np.zeros(15), ALPHA
    for episode in episodes:
        trace = np.zeros(15)
        for seen, _, reward, ahead in episode:
            trace = GAMMA * lambda_ * trace + np.eye(15)[seen]
            values += alpha * (reward + GAMMA * values[ahead] - values[seen]) * trace
            alpha *= 0.999
    assert learner.values == approx(values[SEEN], abs=1e-10)


def test_traces_are_read_up_to_date_in_mid_episode():
    world = World.from_map(["S...G"], gamma=1, step_reward=1, actions=["right"])
    learner = go(start(world, "td", alpha=0.5, lambda_=0.5), "step", 3)
    assert learner.values.tolist() == [0.875, 0.75, 0.5, 0, 0]
    assert learner.eligibility(np.arange(4)).tolist() == [0.25, 0.5, 1, 0]


def test_q_learning_equals_the_book():
    learner, episodes = played("q-learning", epsilon=0.7)
    q = np.zeros((15, 2))
    for seen, action, reward, ahead in (step for episode in episodes for step in episode):
        q[seen, action] += ALPHA * (reward + GAMMA * q[ahead].max() - q[seen, action])
    assert learner.q(np.arange(15)) == approx(q[SEEN])


def one_episode(name, **options):
    """One long episode that ends, so that each next action shows in the path."""
    for seed in range(100):
        learner = after(1, LINE, name, alpha=ALPHA, seed=seed, **options)
        if 40 < len(path := learner.trail.tolist()) <= LIMIT:
            steps = [(SEEN[s], int(to > s), PAYS.get(to, -0.1), SEEN[to]) for s, to in pairwise(path)]
            return learner, list(zip(steps, [step[1] for step in steps[1:]] + [0], strict=True))
    raise AssertionError


def test_sarsa_equals_the_book():
    learner, steps = one_episode("sarsa", epsilon=0.7)
    q = np.zeros((15, 2))
    for (seen, action, reward, ahead), next_action in steps:
        q[seen, action] += ALPHA * (reward + GAMMA * q[ahead, next_action] - q[seen, action])
    assert learner.q(np.arange(15)) == approx(q[SEEN])


def test_the_action_value_critic_equals_the_lecture():
    learner, steps = one_episode("actor-critic", critic="action-value", lambda_=0, critic_alpha=BETA)
    q, theta = np.zeros((2, 15, 2))
    for t, ((seen, action, reward, ahead), next_action) in enumerate(steps):
        theta[seen] += ALPHA * GAMMA**t * q[seen, action] * score(theta[seen], action)
        q[seen, action] += BETA * (reward + GAMMA * q[ahead, next_action] - q[seen, action])
    assert learner.q(np.arange(15)) == approx(q[SEEN])
    assert learner.policy(np.arange(15)) == approx(softmax(theta)[SEEN], abs=1e-12)


@pytest.mark.parametrize("baseline", [False, True])
def test_reinforce_equals_the_book(baseline):
    learner, episodes = played("reinforce", baseline=baseline, critic_alpha=BETA)
    values, theta = np.zeros(15), np.zeros((15, 2))
    for episode in episodes:
        for t, ((seen, action, _, _), total) in enumerate(
            zip(episode, returns(episode, values), strict=True)
        ):
            delta = total - values[seen]
            values[seen] += baseline * BETA * delta
            theta[seen] += ALPHA * GAMMA**t * delta * score(theta[seen], action)
    assert not baseline or learner.values == approx(values[SEEN], abs=1e-11)
    assert learner.policy(np.arange(15)) == approx(softmax(theta)[SEEN], abs=1e-11)


@pytest.mark.parametrize("lambda_", [0, 0.3, 1])
@pytest.mark.parametrize("critic", ["td-error", "advantage", "compatible", "natural"])
def test_actor_critics_equal_dense_traces(critic, lambda_):
    name, choice = (
        ("natural-actor-critic", {}) if critic == "natural" else ("actor-critic", {"critic": critic})
    )
    learner, episodes = played(name, lambda_=lambda_, critic_alpha=BETA, **choice)
    values, (theta, w) = np.zeros(15), np.zeros((2, 15, 2))
    for episode in episodes:
        value_trace, (score_trace, action_trace) = np.zeros(15), np.zeros((2, 15, 2))
        for t, (seen, action, reward, ahead) in enumerate(episode):
            error, psi = reward + GAMMA * values[ahead] - values[seen], score(theta[seen], action)
            for trace in (value_trace, score_trace, action_trace):
                trace *= GAMMA * lambda_
            value_trace[seen] += 1
            score_trace[seen] += GAMMA**t * psi
            action_trace[seen, action] += 1
            if critic == "td-error":
                theta += ALPHA * error * score_trace
            elif critic == "advantage":
                advantage = w[seen, action] - values[seen]
                theta[seen] += ALPHA * GAMMA**t * advantage * psi
                w[seen, action] -= BETA * advantage
                w += BETA * error * action_trace
            else:
                advantage = w[seen] @ psi
                theta[seen] += ALPHA * GAMMA**t * (w[seen] if critic == "natural" else advantage * psi)
                w[seen] -= BETA * GAMMA**t * advantage * psi
                w += BETA * error * score_trace
            values += BETA * error * value_trace
    assert learner.values == approx(values[SEEN], abs=1e-9)
    assert learner.policy(np.arange(15)) == approx(softmax(theta)[SEEN], abs=1e-9)
