"""Many seeds of one rule.

Random numbers are made for a stretch of steps at a time, and a finished episode begins the next at once, so
no seed waits for another. It stops after the stretch in which the last seed is done.
"""

from functools import partial

import jax
import jax.numpy as jnp
import numpy as np

from gridlab.algorithms.learning.features import make_features
from tests.benchmarks.in_jax import policies, values

STRETCH = 64


def value_rule(mdp, algorithm, options):
    control = algorithm not in ("td", "monte-carlo")
    if "features" in options:
        return partial(values.linear, phi=make_features(mdp, options["features"])[0], control=control)
    if options.get("n_steps", 1) > 1:
        return partial(values.n_step_sarsa if control else values.n_step_td, n=options["n_steps"])
    if options.get("lambda"):
        return partial(values.with_traces, decay=options["lambda"], control=control)
    if options.get("kappa"):
        return partial(values.dyna_q_plus, n=options["planning_steps"], kappa=options["kappa"])
    if algorithm.startswith("monte-carlo"):
        return partial(values.monte_carlo, control=control)
    return {
        "td": values.td,
        "double-q-learning": values.double_q,
        "dyna-q": partial(values.dyna_q, n=options.get("planning_steps")),
    }.get(algorithm, partial(values.one_step, algorithm))


def critic_rule(options):
    if options["lambda"]:
        return partial(
            policies.traced_actor_critic, decay=options["lambda"], averaging="objective" in options
        )
    return {
        "td-error": policies.actor_critic,
        "action-value": policies.q_actor_critic,
        "advantage": partial(policies.advantage_actor_critic, compatible=False),
        "compatible": partial(policies.advantage_actor_critic, compatible=True),
    }[options.get("critic", "td-error")]


def start_value(mdp):
    """A function from a policy, [observation, action], to the value of the start."""
    model, live = mdp.model, mdp.live
    goes = model.successor[live][..., None] == live
    P, R = np.einsum("sao,sot->sat", model.chance[model.table[live]], goes), model.reward[model.table[live]]

    def value(policy):
        pi = policy[mdp.observation[live]]
        flow = jnp.eye(len(live)) - mdp.gamma * (pi[..., None] * P).sum(1)
        return jnp.linalg.solve(flow, (pi * R).sum(1)) @ mdp.start[live]

    return value


def rule_for(mdp, algorithm, episodes, options):
    beta = options.get("critic_alpha")
    if algorithm == "finite-differences":
        nudges = {"epsilon": options["perturbation"], "turns": np.unique(mdp.observation[mdp.live])}
        if "rollouts" in options:
            return partial(policies.sampled_differences, N=options["rollouts"], **nudges)
        return partial(policies.exact_differences, episodes=episodes, start_value=start_value(mdp), **nudges)
    if algorithm == "reinforce":
        return policies.reinforce_at_once if options["at_once"] else partial(policies.reinforce, beta=beta)
    if algorithm.endswith("actor-critic"):
        natural = algorithm == "natural-actor-critic"
        return partial(policies.natural_actor_critic if natural else critic_rule(options), beta=beta)
    return value_rule(mdp, algorithm, options)


def learner(world, algorithm, alpha, episodes, **options):
    """A function from a count of seeds to each episode's mean reward, and each seed's first table.

    For whole rewards, and no time limit."""
    mdp = world.mdp
    model, states = mdp.model, np.arange(mdp.states)[:, None]
    chance, paid = model.chance[model.table], model.outcome_reward[model.table]
    slips = model.outcome_counts().max() > 1
    # With no slipping, an action indexes its one outcome directly.
    outcomes = np.arange(chance.shape[2]) if slips else chance.argmax(axis=2)
    successor = jnp.array(model.successor[states, outcomes], jnp.int32)
    reward, below = jnp.array(paid[states, outcomes], jnp.float32), jnp.array(chance.cumsum(axis=2)[..., :-1])
    ends, start, actions = jnp.array(model.role > 1), int(mdp.starts[0]), len(mdp.actions)

    def seen(s):
        return s if mdp.alias is None else jnp.array(mdp.observation, jnp.int32)[s]

    def slip(learned, draws):
        return policies.paired_slip(learned) if "rollouts" in options else draws[-1]

    def step(rule, carry, draws):
        learned, s, a, episode = carry
        outcome = (below[s, a] <= slip(learned, draws)).sum() if slips else a
        r, s_next = reward[s, outcome], successor[s, outcome]
        if algorithm == "reinforce":
            r, s_next = (
                jnp.where(a == policies.STAND_STILL, 0, r),
                jnp.where(a == policies.STAND_STILL, s, s_next),
            )
        over = ends[s_next]
        s_then, discount = jnp.where(over, start, s_next), jnp.where(over, 0.0, mdp.gamma)
        learned, a_then = rule(learned, seen(s), a, r, discount, seen(s_then), draws[: len(draws) - slips])
        return (learned, s_then, a_then, episode + over), (episode, r)

    @partial(jax.jit, static_argnums=0)
    def run(seeds, alpha):
        rule, first, draws_a_step = rule_for(mdp, algorithm, episodes, options)(
            alpha, (mdp.observations, actions)
        )

        def stretch(state):
            key, carry, sums = state
            key, fresh = jax.random.split(key)
            draws = jax.random.uniform(fresh, (STRETCH, seeds, draws_a_step + slips))
            carry, (episode, r) = jax.lax.scan(jax.vmap(partial(step, rule)), carry, draws)
            return key, carry, sums.at[episode.ravel()].add(r.ravel().astype(jnp.int32), mode="drop")

        key, other = jax.random.split(jax.random.key(0, impl="rbg"))
        a, zeros = jax.random.randint(other, (seeds,), 0, actions), jnp.zeros(seeds, jnp.int32)
        learned = jax.vmap(first if callable(first) else lambda _: first)(jax.random.bits(other, (seeds,)))
        sums = jnp.zeros(episodes, jnp.int32)  # single precision would lose small rewards
        state = key, (learned, zeros + start, a, zeros), sums
        _, carry, sums = jax.lax.while_loop(lambda state: state[1][3].min() < episodes, stretch, state)
        return sums / seeds, jax.tree.leaves(carry[0])[0]

    return lambda seeds: [*map(np.asarray, run(seeds, alpha))]
