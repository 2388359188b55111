"""Each update rule against a sum done by hand, and against the book's pseudocode on dense tables."""

import math
from itertools import pairwise, product

import numpy as np
import pytest
from pytest import approx

from gridlab import InputError, World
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
    assert {len(episode) == LIMIT for episode in episodes} == {True, False} or SPECS[name].epsilon_greedy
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


def soft(q, epsilon):
    """The mean of a row of Q under the ε-greedy policy."""
    return (1 - epsilon) * q.max() + epsilon * q.mean()


def first_table(value, *columns):
    table = np.full((15, *columns), float(value))
    table[[0, 14]] = 0
    return table


def test_monte_carlo_with_every_visit_and_an_initial_value():
    learner, episodes = played("monte-carlo", visits="every", initial_value=2)
    values = first_table(2)
    for episode in episodes:
        for (seen, *_), total in zip(episode, returns(episode, values), strict=True):
            values[seen] += ALPHA * (total - values[seen])
    assert learner.values == approx(values[SEEN], abs=1e-11)


@pytest.mark.parametrize("visits", ["first", "every"])
def test_monte_carlo_control_equals_the_book(visits):
    learner, episodes = played("monte-carlo-control", epsilon=0.9, visits=visits)
    q = np.zeros((15, 2))
    for episode in episodes:
        pairs = [step[:2] for step in episode]
        for t, total in enumerate(returns(episode, [soft(row, 0.9) for row in q])):
            if visits == "every" or pairs[t] not in pairs[:t]:
                q[pairs[t]] += ALPHA * (total - q[pairs[t]])
    assert learner.q(np.arange(15)) == approx(q[SEEN], abs=1e-11)


def test_expected_sarsa_equals_the_book_as_epsilon_decays():
    options = {"epsilon": 1, "epsilon_decay": 0.95, "epsilon_min": 0.5, "initial_value": 1}
    learner, episodes = played("expected-sarsa", **options)
    q, epsilon = first_table(1, 2), 1
    for episode in episodes:
        for t, (seen, action, reward, ahead) in enumerate(episode):
            if t == len(episode) - 1:  # past a cut, the next action would be the next episode's
                epsilon = max(0.95 * epsilon, 0.5)
            q[seen, action] += ALPHA * (reward + GAMMA * soft(q[ahead], epsilon) - q[seen, action])
    assert learner.q(np.arange(15)) == approx(q[SEEN], abs=1e-11)
    assert learner.epsilon == 0.5


def test_double_q_learning_equals_the_book():
    run, tables, tossed = start(LINE, "double-q-learning", alpha=ALPHA, epsilon=0.7), np.zeros((2, 15, 2)), []
    for _ in range(600):
        run.step("step")
        cell, to = run.algorithm.trail[-2:]
        note, seen, ahead = run.algorithm.env.notes[run.algorithm.page(cell)], SEEN[cell], SEEN[to]
        (q, other), action, best = (
            tables[:: 1 if note["table"] == 1 else -1],
            int(to > cell),
            note["next_action"],
        )
        assert note["explored"] or tables.sum(0)[seen, action] == tables.sum(0)[seen].max()
        assert q[ahead, best] == q[ahead].max()
        q[seen, action] += ALPHA * (PAYS.get(to, -0.1) + GAMMA * other[ahead, best] - q[seen, action])
        tossed.append(note["table"])
    assert run.algorithm.q(np.arange(15)) == approx(tables.mean(0)[SEEN], abs=1e-12)
    assert tossed.count(1) == approx(300, abs=40)


def n_step_targets(rewards, n):
    """For each step τ, in the book's order: its discounted rewards, γ to their number, and the last step."""
    for tau in range(len(rewards)):
        taken = rewards[tau : tau + n]
        yield tau, sum(GAMMA**k * r for k, r in enumerate(taken)), GAMMA ** len(taken), tau + len(taken) - 1


@pytest.mark.parametrize("n", [2, 5, 100])
def test_n_step_td_equals_the_book(n):
    learner, episodes = played("td", n_steps=n)
    values = np.zeros(15)
    for episode in episodes:
        ahead = {}  # the updates at an episode's end all read one estimate
        for tau, total, weight, last in n_step_targets([step[2] for step in episode], n):
            target = total + weight * ahead.setdefault(last, values[episode[last][3]])
            values[episode[tau][0]] += ALPHA * (target - values[episode[tau][0]])
    assert learner.values == approx(values[SEEN], abs=1e-11)


def test_n_step_sarsa_equals_the_book():
    learner, steps = one_episode("sarsa", epsilon=0.7, n_steps=4)
    q = np.zeros((15, 2))
    for tau, total, weight, last in n_step_targets([step[2] for step, _ in steps], 4):
        pair, ((*_, ahead), next_action) = steps[tau][0][:2], steps[last]
        q[pair] += ALPHA * (total + weight * q[ahead, next_action] - q[pair])
    assert learner.q(np.arange(15)) == approx(q[SEEN], abs=1e-12)


def test_n_steps_reach_across_the_stretches_of_an_unbroken_walk():
    """At γ = 0.001 an episode is 3 steps. The only reward is 1, for step 4."""
    world = World.from_map(["S...$"], {"$": {"reward": 1}}, gamma=0.001, actions=["right"])
    assert go(start(world, "td", alpha=1, n_steps=4), "step", 4).values[0] == approx(1e-9, rel=1e-9, abs=0)


def test_an_n_step_update_names_its_cells():
    run = start(World.from_map(["S....G"], actions=["right"]), "td", n_steps=3)
    assert go(run, "step", 2).latest_updates is None
    assert run.algorithm.after_next_update().updated == 0
    assert go(run, "step", 4).latest_updates[1:] == ([1], [2, 3, 4])
    assert go(run, "step", 5).latest_updates[1:] == ([4, 3, 2], [5])


def test_n_steps_and_lambda_exclude_each_other():
    with pytest.raises(InputError, match="only one"):
        start(LINE, "td", n_steps=2, lambda_=0.5)


@pytest.mark.parametrize("traces", ["accumulating", "replacing"])
def test_sarsa_lambda_equals_dense_traces(traces):
    learner, steps = one_episode("sarsa", epsilon=0.7, lambda_=0.8, traces=traces)
    q, z = np.zeros((2, 15, 2))
    for (seen, action, reward, ahead), next_action in steps:
        z[seen, action] = 1 if traces == "replacing" else z[seen, action] + 1
        q += ALPHA * (reward + GAMMA * q[ahead, next_action] - q[seen, action]) * z
        z *= GAMMA * 0.8
    assert learner.q(np.arange(15)) == approx(q[SEEN], abs=1e-12)


def test_the_average_reward_actor_critic_equals_the_book():
    run = start(LINE, "actor-critic", objective="average-reward", alpha=ALPHA, critic_alpha=BETA, lambda_=0.6)
    values, theta, average = np.zeros(15), np.zeros((15, 2)), 0
    for episode in range(10):
        value_trace, score_trace = np.zeros(15), np.zeros((15, 2))
        for cell, to in pairwise(go(run, "episode", episode + 1).trail.tolist()):
            seen, ahead = SEEN[cell], 6 if to in (0, 14) else SEEN[to]
            error = PAYS.get(to, -0.1) - average + values[ahead] - values[seen]
            value_trace, score_trace = 0.6 * value_trace + np.eye(15)[seen], 0.6 * score_trace
            score_trace[seen] += score(theta[seen], int(to > cell))
            average += 0.002 * error
            values += BETA * error * value_trace
            theta += ALPHA * error * score_trace
    assert run.algorithm.policy(np.arange(15)) == approx(softmax(theta)[SEEN], abs=1e-10)


def test_sampled_finite_differences_by_hand():
    """Twenty episodes take turns without and with the nudge, which can only turn a right into a left."""
    run = start(FORK, "finite-differences", rollouts=10, alpha=0.1, perturbation=2)
    plain, nudged = np.reshape(
        [2 if go(run, "episode", n + 1).focus == 2 else -1 for n in range(20)], (10, 2)
    ).T
    assert (nudged <= plain).all() and (nudged < plain).any()
    assert run.algorithm.actor.theta[1] == approx([0.1 * (nudged.mean() - plain.mean()) / 2, 0])


def test_returns_that_cancel_leave_exactly_zero():
    world, zeros = World.from_map(["HSG"], {"H": {"reward": -1}}, actions=["left", "right"]), 0
    for run, episode in product([start(world, "monte-carlo", seed=seed) for seed in range(5)], range(1, 100)):
        if 2 * go(run, "episode", episode).agent["goals"] == episode:
            zeros += 1
            assert run.values[0, 1] == 0
    assert zeros > 3


@pytest.mark.parametrize("name", ["policy-evaluation", "value-iteration", "td", "dyna-q", "actor-critic"])
def test_the_initial_value_leaves_out_terminal_states(name):
    assert start(World.from_map(["S.G"]), name, initial_value=3).values.tolist() == [[3, 3, 0]]
