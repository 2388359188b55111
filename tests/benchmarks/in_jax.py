"""Tabular TD learners in JAX, as fast as we could write them: `jit`, `vmap` over the seeds, and `scan`.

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


def any_of(candidates, draw):
    return jnp.argmax(jnp.cumsum(candidates) > draw * candidates.sum())


def choose(q, draws):
    return any_of((q == q.max()) | (draws[0] < EPSILON), draws[1])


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
        return V.at[s].add(alpha * (r + discount * V[s_then] - V[s])), (draws[0] * shape[1]).astype(jnp.int32)

    return rule, jnp.zeros(shape[0]), 1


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


def learner(world, algorithm, alpha, episodes, n_steps=1, planning_steps=0):
    """A function from a count of seeds to each episode's mean reward. Rewards are whole; no move slips."""
    mdp = world.mdp
    model, states = mdp.model, np.arange(mdp.states)[:, None]
    outcome = model.chance[model.table].argmax(axis=2)
    successor = jnp.array(model.successor[states, outcome], jnp.int32)
    reward = jnp.array(model.outcome_reward[model.table[states], outcome], jnp.float32)
    ends, start = jnp.array(model.role > 1), int(mdp.starts[0])
    rules = {"td": td, "double-q-learning": double_q, "dyna-q": partial(dyna_q, n=planning_steps)}
    usual = partial(n_step_sarsa, n=n_steps) if n_steps > 1 else partial(one_step, algorithm)
    rule, first, draws_a_step = rules.get(algorithm, usual)(alpha, reward.shape)

    def step(carry, draws):
        learned, s, a, episode = carry
        r, s_next = reward[s, a], successor[s, a]
        over = ends[s_next]
        s_then = jnp.where(over, start, s_next)
        learned, a_then = rule(learned, s, a, r, jnp.where(over, 0.0, mdp.gamma), s_then, draws)
        return (learned, s_then, a_then, episode + over), (episode, r)

    @partial(jax.jit, static_argnums=0)
    def run(seeds):
        def stretch(state):
            key, carry, sums = state
            key, fresh = jax.random.split(key)
            draws = jax.random.uniform(fresh, (STRETCH, seeds, draws_a_step))
            carry, (episode, r) = jax.lax.scan(jax.vmap(step), carry, draws)
            return key, carry, sums.at[episode.ravel()].add(r.ravel().astype(jnp.int32), mode="drop")

        key, other = jax.random.split(jax.random.key(0, impl="rbg"))
        actions, zeros = jax.random.randint(other, (seeds,), 0, reward.shape[1]), jnp.zeros(seeds, jnp.int32)
        learned = jax.tree.map(lambda each: jnp.broadcast_to(each, (seeds, *each.shape)), first)
        sums = jnp.zeros(episodes, jnp.int32)  # single precision would lose small rewards
        state = key, (learned, zeros + start, actions, zeros), sums
        return jax.lax.while_loop(lambda state: state[1][3].min() < episodes, stretch, state)[2] / seeds

    return lambda seeds: np.asarray(run(seeds))
