"""The rules that learn values."""

from functools import partial

import jax.numpy as jnp

from tests.benchmarks.in_jax.choices import EPSILON, any_of, at_random, choose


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


def double_q(alpha, shape):
    def rule(Q, s, a, r, discount, s_then, draws):
        table, then = (draws[2] < 0.5).astype(jnp.int32), Q[s_then]
        best = any_of(then[table] == then[table].max(), draws[3])
        change = alpha * (r + discount * then[1 - table, best] - Q[s, table, a])
        a_then = choose(then.sum(0) + change * (s_then == s) * (jnp.arange(shape[1]) == a), draws)
        return Q.at[s, table, a].add(change), a_then

    return rule, jnp.zeros((shape[0], 2, shape[1])), 4


def n_step_sarsa(alpha, shape, n):
    """For γ = 1. The last n pairs wait with their rewards so far, and an empty place is past the table.

    An episode's last updates are made at once, so a pair that waits twice takes both from its old value."""

    def rule(learned, s, a, r, discount, s_then, draws):
        Q, pairs, G = learned
        pairs, G = jnp.append(pairs[1:], s * shape[1] + a), jnp.append(G[1:], 0) + r
        q_then = Q.reshape(shape)[s_then]
        a_then = choose(q_then, draws)
        due = jnp.where((jnp.arange(n) == 0) | (discount == 0), pairs, Q.size)
        Q = Q.at[due].add(alpha * (G + discount * q_then[a_then] - Q[pairs]), mode="drop")
        return (Q, jnp.where(discount == 0, Q.size, pairs), G), a_then

    return rule, (jnp.zeros(size := shape[0] * shape[1]), jnp.full(n, size), jnp.zeros(n)), 2


def n_step_td(alpha, shape, n):
    """For γ = 1. An episode's last updates are made at once, and a state that waits twice gets only one."""

    def rule(learned, s, a, r, discount, s_then, draws):
        V, states, G = learned
        states, G = jnp.append(states[1:], s), jnp.append(G[1:], 0) + r
        due = jnp.where((jnp.arange(n) == 0) | (discount == 0), states, len(V))
        V = V.at[due].set(V[states] + alpha * (G + discount * V[s_then] - V[states]), mode="drop")
        return (V, jnp.where(discount == 0, len(V), states), G), at_random(shape, draws)

    return rule, (jnp.zeros(shape[0]), jnp.full(n, shape[0]), jnp.zeros(n)), 1


def q_update(alpha, Q, s, a, r, discount, s_then):
    return Q.at[s, a].add(alpha * (r + discount * Q[s_then].max() - Q[s, a]))


def dyna_q(alpha, shape, n):
    """It plans from any pair that it has tried, which is cheaper than a state and then an action."""
    update = partial(q_update, alpha)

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


def dyna_q_plus(alpha, shape, n, kappa):
    """For γ = 1. It plans from any action of a visited state. The model holds r, γ, s′ and a step."""
    update = partial(q_update, alpha)

    def rule(learned, s, a, r, discount, s_then, draws):
        Q, known, visited, count, model, t = learned
        Q, model = (
            update(Q, s, a, r, discount, s_then),
            model.at[s, a].set(jnp.array([r, discount, s_then, t])),
        )
        visited, count = visited.at[count].set(s, mode="drop"), count + ~known[s]
        pairs = (draws[2:] * count * shape[1]).astype(jnp.int32)
        states, actions = visited[pairs // shape[1]], pairs % shape[1]
        for *pair, (paid, ahead, then, tried) in zip(states, actions, model[states, actions], strict=True):
            Q = update(Q, *pair, paid + kappa * jnp.sqrt(t - tried), ahead, then.astype(jnp.int32))
        return (Q, known.at[s].set(True), visited, count, model, t + 1), choose(Q[s_then], draws)

    staying = jnp.zeros((*shape, 4)).at[..., 1].set(1).at[..., 2].set(jnp.arange(shape[0])[:, None])
    unvisited = jnp.zeros(shape[0], bool), jnp.zeros(shape[0], jnp.int32), jnp.int32(0)
    return rule, (jnp.zeros(shape), *unvisited, staying, jnp.float32(1)), 2 + n


def linear(alpha, shape, phi, control):
    """TD(0), or SARSA for `control`. Where every state has every feature, nothing is indexed."""
    x, rows, dense = jnp.array(phi.x), jnp.array(phi.weight), phi.x.shape[1] == phi.weights

    def estimates(w, s):
        return (x[s, :, None] * (w if dense else w[rows[s]])).sum(0)

    def rule(w, s, a, r, discount, s_then, draws):
        ahead = estimates(w, s_then)
        a_then = choose(ahead, draws) if control else at_random(shape, draws)
        here, then = (a, a_then) if control else (0, 0)
        change = alpha * (r + discount * ahead[then] - estimates(w, s)[here]) * x[s]
        if dense:
            return w + change[:, None] * (jnp.arange(w.shape[1]) == here), a_then
        return w.at[rows[s], here].add(change), a_then

    return rule, jnp.zeros((phi.weights, shape[1] if control else 1)), 1 + control
