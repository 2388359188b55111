"""Tabular learners in JAX, as fast as we could write them: `jit`, `vmap` over the seeds, and `scan`.

Random numbers are made for a stretch of steps at a time, and a finished episode begins the next at once, so
no seed waits for another. It stops after the stretch in which the last seed is done.

Each rule takes what it has learned, a step and its random numbers, and returns that and the next action.
"""

from functools import partial

import jax
import jax.numpy as jnp
import numpy as np

STRETCH = 64
EPSILON = 0.1
STAND_STILL = -1
LONGEST_EPISODE = 256


def any_of(candidates, draw):
    return jnp.argmax(jnp.cumsum(candidates) > draw * candidates.sum())


def choose(q, draws):
    return any_of((q == q.max()) | (draws[0] < EPSILON), draws[1])


def at_random(shape, draws):
    return (draws[0] * shape[1]).astype(jnp.int32)


def by_softmax(theta, draws):
    weights = jnp.cumsum(jnp.exp(theta - theta.max()))
    return (weights[:-1] <= draws[0] * weights[-1]).sum(dtype=jnp.int32)


def score(theta, a):
    return (jnp.arange(len(theta)) == a) - jax.nn.softmax(theta)


def one_step(algorithm, alpha, shape):
    def rule(Q, s, a, r, discount, s_then, draws):
        q_then = Q[s_then]
        if algorithm == "sarsa":
            a_then = choose(q_then, draws)
            ahead = q_then[a_then]
        elif algorithm == "expected-sarsa":
            ahead = (1 - EPSILON) * q_then.max() + EPSILON * q_then.mean()
        else:
            ahead = q_then.max()
        change = alpha * (r + discount * ahead - Q[s, a])
        if algorithm != "sarsa":
            a_then = choose(q_then + change * (s_then == s) * (jnp.arange(len(q_then)) == a), draws)
        return Q.at[s, a].add(change), a_then

    return rule, jnp.zeros(shape), 2


def td(alpha, shape):
    def rule(V, s, a, r, discount, s_then, draws):
        return V.at[s].add(alpha * (r + discount * V[s_then] - V[s])), at_random(shape, draws)

    return rule, jnp.zeros(shape[0]), 1


def with_traces(alpha, shape, decay, control):
    """TD(λ), or SARSA(λ) for `control`."""

    def rule(learned, s, a, r, discount, s_then, draws):
        w, z = learned
        a_then = choose(w[s_then], draws) if control else at_random(shape, draws)
        here, then = ((s, a), (s_then, a_then)) if control else (s, s_then)
        z = z.at[here].add(1)
        return (w + alpha * (r + discount * w[then] - w[here]) * z, discount * decay * z), a_then

    return rule, (jnp.zeros(shape if control else shape[0]),) * 2, 1 + control


def monte_carlo(alpha, shape, control):
    """First visits. Each return grows as its rewards arrive, at a `worth` that is discounted at each step."""

    def rule(learned, s, a, r, discount, s_then, draws):
        w, worth, G = learned
        here = (s, a) if control else s
        worth = worth.at[here].set(jnp.where(worth[here] > 0, worth[here], 1))
        G = G + worth * r
        w = jnp.where((discount == 0) & (worth > 0), w + alpha * (G - w), w)
        a_then = choose(w[s_then], draws) if control else at_random(shape, draws)
        return (w, discount * worth, G * (discount > 0)), a_then

    return rule, (jnp.zeros(shape if control else shape[0]),) * 3, 1 + control


def reinforce(alpha, shape):
    """For γ = 1. After an episode a seed stands still, while its steps update θ one by one."""

    def rule(learned, s, a, r, discount, s_then, draws):
        theta, episode, length, t, G = learned
        acted = a != STAND_STILL
        episode = episode.at[length].set(jnp.array([s, a, r], jnp.int8), mode="drop")
        length, G = length + acted, G + acted * r
        learning = ~acted | (discount == 0)
        s_t, a_t, r_t = episode[t].astype(jnp.int32)
        theta = theta.at[s_t].add(learning * alpha * G * score(theta[s_t], a_t))
        t, G = t + learning, G - learning * r_t
        more = t < length
        a_then = jnp.where(learning & more, STAND_STILL, by_softmax(theta[s_then], draws))
        return (theta, episode, length * more, t * more, G * more), a_then

    empty = jnp.zeros((LONGEST_EPISODE, 3), jnp.int8), jnp.int32(0), jnp.int32(0), jnp.float32(0)
    return rule, (jnp.zeros(shape), *empty), 1


def reinforce_at_once(alpha, shape):
    """A cheaper rule than the book's: one update for a whole episode, as Σ r × the scores so far."""

    def rule(learned, s, a, r, discount, s_then, draws):
        theta, scores, gradient = learned
        scores = scores.at[s].add(score(theta[s], a))
        gradient = gradient + r * scores
        theta = theta + alpha * (1 - discount) * gradient
        return (theta, discount * scores, discount * gradient), by_softmax(theta[s_then], draws)

    return rule, (jnp.zeros(shape),) * 3, 1


def actor_critic(alpha, shape, beta):
    """For γ = 1, with no traces."""

    def rule(learned, s, a, r, discount, s_then, draws):
        theta, V = learned
        delta = r + discount * V[s_then] - V[s]
        change = alpha * delta * score(theta[s], a)
        a_then = by_softmax(theta[s_then] + change * (s_then == s), draws)
        return (theta.at[s].add(change), V.at[s].add(beta * delta)), a_then

    return rule, (jnp.zeros(shape), jnp.zeros(shape[0])), 1


def natural_actor_critic(alpha, shape, beta):
    """For γ = 1, with no traces."""

    def rule(learned, s, a, r, discount, s_then, draws):
        theta, V, w = learned
        delta, slope, change = r + discount * V[s_then] - V[s], score(theta[s], a), alpha * w[s]
        a_then = by_softmax(theta[s_then] + change * (s_then == s), draws)
        w = w.at[s].add(beta * (delta - (w[s] * slope).sum()) * slope)
        return (theta.at[s].add(change), V.at[s].add(beta * delta), w), a_then

    return rule, (jnp.zeros(shape), jnp.zeros(shape[0]), jnp.zeros(shape)), 1


def hashed(count):
    """A number in [0, 1), by MurmurHash3's last mixing step."""
    for shift, factor in ((16, 0x85EBCA6B), (13, 0xC2B2AE35), (16, 1)):
        count = (count ^ (count >> shift)) * jnp.uint32(factor)
    return (count >> 8) * 2.0**-24


def finite_differences(alpha, shape, epsilon, N):
    """For γ = 1, one observation and no slipping. A pair's numbers are hashes of the same counts."""

    def rule(learned, s, a, r, discount, s_then, draws):
        theta, rise, episodes, luck, t = learned
        over, parameters = discount == 0, jnp.arange(len(theta))
        rise += jnp.where(episodes % 2, r, -r)
        turn, episodes = episodes // (2 * N) % len(theta), episodes + over
        done = over & (episodes % (2 * N) == 0)
        theta += done * (parameters == turn) * alpha * rise / (N * epsilon)
        luck += jnp.uint32(LONGEST_EPISODE) * (over & (episodes % 2 == 0))
        t = jnp.where(over, 0, t + 1)
        a_then = by_softmax(theta + epsilon * (episodes % 2) * (parameters == turn), [hashed(luck + t)])
        return (theta, rise * ~done, episodes, luck, t), a_then

    def first(luck):
        return jnp.zeros(shape[1]), jnp.float32(0), jnp.int32(0), luck, jnp.uint32(0)

    return rule, first, 0


def double_q(alpha, shape):
    def rule(Q, s, a, r, discount, s_then, draws):
        table, then = (draws[2] < 0.5).astype(jnp.int32), Q[s_then]
        best = any_of(then[table] == then[table].max(), draws[3])
        change = alpha * (r + discount * then[1 - table, best] - Q[s, table, a])
        a_then = choose(then.sum(0) + change * (s_then == s) * (jnp.arange(shape[1]) == a), draws)
        return Q.at[s, table, a].add(change), a_then

    return rule, jnp.zeros((shape[0], 2, shape[1])), 4


def n_step_sarsa(alpha, shape, n):
    """For γ = 1. The last n pairs wait with their rewards so far, and an empty place is past the table."""

    def rule(learned, s, a, r, discount, s_then, draws):
        Q, pairs, G = learned
        pairs, G = jnp.append(pairs[1:], s * shape[1] + a), jnp.append(G[1:], 0) + r
        q_then = Q.reshape(shape)[s_then]
        a_then = choose(q_then, draws)
        due = jnp.where((jnp.arange(n) == 0) | (discount == 0), pairs, Q.size)
        Q = Q.at[due].add(alpha * (G + discount * q_then[a_then] - Q[pairs]), mode="drop")
        return (Q, jnp.where(discount == 0, Q.size, pairs), G), a_then

    return rule, (jnp.zeros(size := shape[0] * shape[1]), jnp.full(n, size), jnp.zeros(n)), 2


def dyna_q(alpha, shape, n):
    """It plans from any pair that it has tried, which is cheaper than a state and then an action."""

    def update(Q, s, a, r, discount, s_then):
        return Q.at[s, a].add(alpha * (r + discount * Q[s_then].max() - Q[s, a]))

    def rule(learned, s, a, r, discount, s_then, draws):
        Q, known, model, count = learned
        Q, place = update(Q, s, a, r, discount, s_then), jnp.where(known[s, a], len(model), count)
        model = model.at[place].set(jnp.array([s, a, r, discount, s_then]), mode="drop")
        known, count = known.at[s, a].set(True), count + (place == count)
        for step in model[(draws[2:] * count).astype(jnp.int32)]:
            whole = step.astype(jnp.int32)
            Q = update(Q, whole[0], whole[1], step[2], step[3], whole[4])
        return (Q, known, model, count), choose(Q[s_then], draws)

    first = jnp.zeros(shape), jnp.zeros(shape, bool), jnp.zeros((shape[0] * shape[1], 5)), jnp.int32(0)
    return rule, first, 2 + n


def rule_for(algorithm, options):
    if options.get("n_steps", 1) > 1:
        return partial(n_step_sarsa, n=options["n_steps"])
    if options.get("lambda"):
        return partial(with_traces, decay=options["lambda"], control=algorithm == "sarsa")
    return {
        "td": td,
        "double-q-learning": double_q,
        "dyna-q": partial(dyna_q, n=options.get("planning_steps")),
        "monte-carlo": partial(monte_carlo, control=False),
        "monte-carlo-control": partial(monte_carlo, control=True),
        "reinforce": reinforce_at_once if options.get("at_once") else reinforce,
        "actor-critic": partial(actor_critic, beta=options.get("critic_alpha")),
        "natural-actor-critic": partial(natural_actor_critic, beta=options.get("critic_alpha")),
        "finite-differences": partial(
            finite_differences, epsilon=options.get("perturbation"), N=options.get("rollouts")
        ),
    }.get(algorithm, partial(one_step, algorithm))


def learner(world, algorithm, alpha, episodes, **options):
    """A function from a count of seeds to each episode's mean reward.

    For whole rewards, and no time limit."""
    mdp = world.mdp
    model, states = mdp.model, np.arange(mdp.states)[:, None]
    chance, paid = model.chance[model.table], model.outcome_reward[model.table]
    slips = not len(model.certain)
    # With no slipping, an action indexes its one outcome directly.
    outcomes = np.arange(chance.shape[2]) if slips else chance.argmax(axis=2)
    successor = jnp.array(model.successor[states, outcomes], jnp.int32)
    reward, below = jnp.array(paid[states, outcomes], jnp.float32), jnp.array(chance.cumsum(axis=2)[..., :-1])
    ends, start, actions = jnp.array(model.role > 1), int(mdp.starts[0]), len(mdp.actions)
    rule, first, draws_a_step = rule_for(algorithm, options)(alpha, (mdp.observations, actions))

    def seen(s):
        return s if mdp.alias is None else jnp.array(mdp.observation, jnp.int32)[s]

    def step(carry, draws):
        learned, s, a, episode = carry
        outcome = (below[s, a] <= draws[-1]).sum() if slips else a
        r, s_next = reward[s, outcome], successor[s, outcome]
        if algorithm == "reinforce":
            r, s_next = jnp.where(a == STAND_STILL, 0, r), jnp.where(a == STAND_STILL, s, s_next)
        over = ends[s_next]
        s_then, discount = jnp.where(over, start, s_next), jnp.where(over, 0.0, mdp.gamma)
        learned, a_then = rule(learned, seen(s), a, r, discount, seen(s_then), draws[:draws_a_step])
        return (learned, s_then, a_then, episode + over), (episode, r)

    @partial(jax.jit, static_argnums=0)
    def run(seeds):
        def stretch(state):
            key, carry, sums = state
            key, fresh = jax.random.split(key)
            draws = jax.random.uniform(fresh, (STRETCH, seeds, draws_a_step + slips))
            carry, (episode, r) = jax.lax.scan(jax.vmap(step), carry, draws)
            return key, carry, sums.at[episode.ravel()].add(r.ravel().astype(jnp.int32), mode="drop")

        key, other = jax.random.split(jax.random.key(0, impl="rbg"))
        a, zeros = jax.random.randint(other, (seeds,), 0, actions), jnp.zeros(seeds, jnp.int32)
        learned = jax.vmap(first if callable(first) else lambda _: first)(jax.random.bits(other, (seeds,)))
        sums = jnp.zeros(episodes, jnp.int32)  # single precision would lose small rewards
        state = key, (learned, zeros + start, a, zeros), sums
        return jax.lax.while_loop(lambda state: state[1][3].min() < episodes, stretch, state)[2] / seeds

    return lambda seeds: np.asarray(run(seeds))
