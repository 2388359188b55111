"""Tabular TD learners in JAX, as fast as we could write them: `jit`, `vmap` over the seeds, and `scan`.

Random numbers are made for a stretch of steps at a time, and a finished episode begins the next at once, so
no seed waits for another. It stops after the stretch in which the last seed is done.
"""

from functools import partial

import jax
import jax.numpy as jnp
import numpy as np

STRETCH = 64


def learner(world, algorithm, alpha, epsilon, episodes):
    """A function from a count of seeds to each episode's mean reward. Rewards are whole; no move slips."""
    mdp = world.mdp
    model, states = mdp.model, np.arange(mdp.states)[:, None]
    outcome = model.chance[model.table].argmax(axis=2)
    successor = jnp.array(model.successor[states, outcome], jnp.int32)
    reward = jnp.array(model.outcome_reward[model.table[states], outcome], jnp.float32)
    ends, start = jnp.array(model.role > 1), int(mdp.starts[0])

    def choose(q, draws):
        candidates = (q == q.max()) | (draws[0] < epsilon)
        return jnp.argmax(jnp.cumsum(candidates) > draws[1] * candidates.sum())

    def step(carry, draws):
        Q, s, a, episode = carry
        r, s_next = reward[s, a], successor[s, a]
        over = ends[s_next]
        s_then = jnp.where(over, start, s_next)
        q_then = Q[s_then]
        if algorithm == "sarsa":
            a_then = choose(q_then, draws)
            ahead = q_then[a_then]
        elif algorithm == "expected-sarsa":
            ahead = (1 - epsilon) * q_then.max() + epsilon * q_then.mean()
        else:
            ahead = q_then.max()
        change = alpha * (r + jnp.where(over, 0, mdp.gamma * ahead) - Q[s, a])
        if algorithm != "sarsa":
            a_then = choose(q_then + change * (s_then == s) * (jnp.arange(len(q_then)) == a), draws)
        return (Q.at[s, a].add(change), s_then, a_then, episode + over), (episode, r)

    @partial(jax.jit, static_argnums=0)
    def run(seeds):
        def stretch(state):
            key, carry, sums = state
            key, fresh = jax.random.split(key)
            draws = jax.random.uniform(fresh, (STRETCH, seeds, 2))
            carry, (episode, r) = jax.lax.scan(jax.vmap(step), carry, draws)
            return key, carry, sums.at[episode.ravel()].add(r.ravel().astype(jnp.int32), mode="drop")

        key, first = jax.random.split(jax.random.key(0, impl="rbg"))
        actions, zeros = jax.random.randint(first, (seeds,), 0, reward.shape[1]), jnp.zeros(seeds, jnp.int32)
        carry = jnp.zeros((seeds, *reward.shape)), zeros + start, actions, zeros
        state = key, carry, jnp.zeros(episodes, jnp.int32)  # single precision would lose small rewards
        return jax.lax.while_loop(lambda state: state[1][3].min() < episodes, stretch, state)[2] / seeds

    return lambda seeds: np.asarray(run(seeds))
