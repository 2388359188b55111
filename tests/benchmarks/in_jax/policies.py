"""The rules that learn a softmax policy."""

import jax
import jax.numpy as jnp

from tests.benchmarks.in_jax.choices import by_softmax, hashed

STAND_STILL = -1
LONGEST_EPISODE = 256
AVERAGING = 0.002


def score(theta, a):
    return (jnp.arange(len(theta)) == a) - jax.nn.softmax(theta)


def reinforce(alpha, shape, beta):
    """For γ = 1. After an episode a seed stands still, while its steps update θ one by one.

    With no `beta` there is no baseline."""

    def rule(learned, s, a, r, discount, s_then, draws):
        theta, V, episode, length, t, G = learned
        acted = a != STAND_STILL
        episode = episode.at[length].set(jnp.array([s, a, r], jnp.int8), mode="drop")
        length, G = length + acted, G + acted * r
        learning = ~acted | (discount == 0)
        s_t, a_t, r_t = episode[t].astype(jnp.int32)
        delta = learning * (G - V[s_t] if beta else G)
        V = V.at[s_t].add(beta * delta) if beta else V
        theta = theta.at[s_t].add(alpha * delta * score(theta[s_t], a_t))
        t, G = t + learning, G - learning * r_t
        more = t < length
        a_then = jnp.where(learning & more, STAND_STILL, by_softmax(theta[s_then], draws))
        return (theta, V, episode, length * more, t * more, G * more), a_then

    empty = jnp.zeros((LONGEST_EPISODE, 3), jnp.int8), jnp.int32(0), jnp.int32(0), jnp.float32(0)
    return rule, (jnp.zeros(shape), jnp.zeros(shape[0]) if beta else None, *empty), 1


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


def traced_actor_critic(alpha, shape, beta, decay, averaging):
    """For γ = 1. With `averaging` it climbs the average reward, and looks ahead to the start."""

    def rule(learned, s, a, r, discount, s_then, draws):
        theta, V, z_theta, z, average = learned
        delta = r - average + V[s_then] - V[s] if averaging else r + discount * V[s_then] - V[s]
        z_theta, z = z_theta.at[s].add(score(theta[s], a)), z.at[s].add(1)
        theta, V, fade = theta + alpha * delta * z_theta, V + beta * delta * z, discount * decay
        learned = theta, V, fade * z_theta, fade * z, average + AVERAGING * delta
        return learned, by_softmax(theta[s_then], draws)

    return rule, (jnp.zeros(shape), jnp.zeros(shape[0])) * 2 + (jnp.float32(0),), 1


def q_actor_critic(alpha, shape, beta):
    """For γ = 1, with no traces."""

    def rule(learned, s, a, r, discount, s_then, draws):
        theta, Q = learned
        a_then = by_softmax(theta[s_then], draws)
        theta = theta.at[s].add(alpha * Q[s, a] * score(theta[s], a))
        return (theta, Q.at[s, a].add(beta * (r + discount * Q[s_then, a_then] - Q[s, a]))), a_then

    return rule, (jnp.zeros(shape),) * 2, 1


def advantage_actor_critic(alpha, shape, beta, compatible):
    """For γ = 1, with no traces. The advantage is w(s, a) − V(s), or w(s) · score if it is `compatible`."""

    def rule(learned, s, a, r, discount, s_then, draws):
        theta, V, w = learned
        delta, slope = r + discount * V[s_then] - V[s], score(theta[s], a)
        advantage = (w[s] * slope).sum() if compatible else w[s, a] - V[s]
        change, error = alpha * advantage * slope, beta * (delta - advantage)
        a_then = by_softmax(theta[s_then] + change * (s_then == s), draws)
        w = w.at[s].add(error * slope) if compatible else w.at[s, a].add(error)
        return (theta.at[s].add(change), V.at[s].add(beta * delta), w), a_then

    return rule, (jnp.zeros(shape), jnp.zeros(shape[0]), jnp.zeros(shape)), 1


def natural_actor_critic(alpha, shape, beta):
    """For γ = 1, with no traces."""

    def rule(learned, s, a, r, discount, s_then, draws):
        theta, V, w = learned
        delta, slope, change = r + discount * V[s_then] - V[s], score(theta[s], a), alpha * w[s]
        a_then = by_softmax(theta[s_then] + change * (s_then == s), draws)
        w = w.at[s].add(beta * (delta - (w[s] * slope).sum()) * slope)
        return (theta.at[s].add(change), V.at[s].add(beta * delta), w), a_then

    return rule, (jnp.zeros(shape), jnp.zeros(shape[0]), jnp.zeros(shape)), 1


def sampled_differences(alpha, shape, epsilon, N, turns):
    """For γ = 1. A pair's luck comes from hashes of the same counts. `turns` are the rows of θ that act."""
    turns, columns = jnp.array(turns), jnp.arange(shape[1])

    def rule(learned, s, a, r, discount, s_then, draws):
        theta, rise, episodes, luck, t = learned
        over, turn = discount == 0, episodes // (2 * N) % (len(turns) * shape[1])
        row, unit = turns[turn // shape[1]] if len(turns) > 1 else 0, columns == turn % shape[1]
        rise, episodes = rise + jnp.where(episodes % 2, r, -r), episodes + over
        done = over & (episodes % (2 * N) == 0)
        change = done * unit * alpha * rise / (N * epsilon)
        theta = theta.at[row].add(change) if len(turns) > 1 else theta + change
        luck += jnp.uint32(LONGEST_EPISODE) * (over & (episodes % 2 == 0))
        t, nudge = jnp.where(over, 0, t + 1), epsilon * (episodes % 2) * unit
        here = theta[s_then] + nudge * (s_then == row) if len(turns) > 1 else theta + nudge
        return (theta, rise * ~done, episodes, luck, t), by_softmax(here, [hashed(luck + t)])

    def first(luck):
        theta = jnp.zeros(shape if len(turns) > 1 else shape[1])
        return theta, jnp.float32(0), jnp.int32(0), luck, jnp.uint32(0)

    return rule, first, 0


def paired_slip(learned):
    """For `sampled_differences`: the number that decides this step's slip."""
    *_, luck, t = learned
    return hashed(~(luck + t))


def exact_differences(alpha, shape, epsilon, turns, episodes, start_value):
    """No episode changes θ, so its whole path is worked out once, for all seeds."""

    def turn(theta, number):
        at = jnp.array(turns)[number // shape[1] % len(turns)], number % shape[1]
        rise = start_value(jax.nn.softmax(theta.at[at].add(epsilon))) - start_value(
            pi := jax.nn.softmax(theta)
        )
        return theta.at[at].add(alpha * rise / epsilon), pi.cumsum(1)[:, :-1]

    below = jax.lax.scan(turn, jnp.zeros(shape), jnp.arange(episodes))[1]

    def rule(episode, s, a, r, discount, s_then, draws):
        episode += discount == 0
        return episode, (below[episode, s_then] <= draws[0]).sum(dtype=jnp.int32)

    return rule, jnp.int32(0), 1
