"""Backups in orders that are not sweeps (Sutton & Barto, sections 4.5, 8.4 and 8.7)."""

from typing import NamedTuple

import numpy as np

from gridlab.algorithms.planning.sweeps import (
    DELTA,
    PRIORITIZED,
    RANDOM,
    TRAJECTORY,
    Plan,
    Tables,
    close_sweep,
    look_ahead,
    share,
    store,
)
from gridlab.kernels import TIE, Sizes, action_value, best_actions, draw, inline, kernel, uniform, unsigned
from gridlab.mdp import EXIT, MDP, Floats, Model, States

# The places in `Tables.walk`. The trail of the latest states follows them, as a ring.
LAST, AGENT, EPISODES, EPISODE_STEPS, TRAIL = range(5)
TRAIL_LENGTH = 32
NOWHERE = -1
_ONE = unsigned(1)


class Links(NamedTuple):
    """Where episodes start, and for each state the outcomes that lead to it."""

    starts: States
    first: States  # [state]: where its run of `incoming` begins
    incoming: States  # predecessor × outcomes + outcome

    @classmethod
    def of(cls, mdp: MDP, order: int) -> "Links":
        if order != PRIORITIZED:
            return cls(mdp.starts, np.empty(0, np.int64), np.empty(0, np.int64))
        successors = mdp.model.successor.ravel()
        first = np.concatenate([[0], np.bincount(successors, minlength=mdp.states).cumsum()])
        return cls(mdp.starts, first, np.argsort(successors, kind="stable"))


@inline
def _prioritize(model: Model, sizes: Sizes, tables: Tables, plan: Plan, state: int) -> None:
    """Enter a state's Bellman error in the tree, each of whose nodes holds the larger of its children."""
    best, expected, shares = -np.inf, 0.0, 0.0
    for action in range(len(sizes[0])):
        q = tables.q[state, action]
        best = q if q > best else best
        if not plan.greedy:
            weight = share(tables, plan, state, action)
            expected += weight * q if weight > 0 else 0.0
            shares += weight
    error = abs((best if plan.greedy else expected / shares) - tables.values[state])
    rounding = 1e-14 * abs(tables.values[state])  # chasing that would starve cells whose values are tiny
    tree = tables.priorities
    node = unsigned(len(tree) // 2) + state
    top = error if model.role[state] <= EXIT and rounding < error < np.inf else 0.0
    while node and tree[node] != top:
        tree[node] = top
        top = max(top, tree[node ^ _ONE])
        node >>= _ONE


@inline
def _refresh(model: Model, sizes: Sizes, tables: Tables, plan: Plan, state: int) -> None:
    for action in range(len(sizes[0])):
        tables.q[state, action] = action_value(model, tables.values, state, action, sizes[1])
    _prioritize(model, sizes, tables, plan, state)


@inline
def _most_urgent(tree: Floats) -> int:
    node = _ONE
    while node < unsigned(len(tree) // 2):
        node <<= _ONE
        node += unsigned(tree[node] < tree[node + _ONE])
    return int(np.int64(node)) - len(tree) // 2


@inline
def _tell_predecessors(
    model: Model, sizes: Sizes, tables: Tables, plan: Plan, links: Links, state: int, change: float
) -> None:
    outcomes = unsigned(len(sizes[1]))
    for index in range(links.first[state], links.first[state + _ONE]):
        link = unsigned(links.incoming[index])
        earlier, outcome = link // outcomes, link % outcomes
        if earlier != state:
            for action in range(len(sizes[0])):
                tables.q[earlier, action] += (
                    model.gamma * model.chance[model.table[earlier], action, outcome] * change
                )
            _prioritize(model, sizes, tables, plan, earlier)


@inline
def _move_on(model: Model, sizes: Sizes, tables: Tables, plan: Plan, state: int) -> None:
    """Take one step of the episode, breaking ties at random. One that wanders too long starts afresh."""
    tied = best_actions(model, sizes, tables.values, state, TIE) if plan.greedy else 0
    chosen, shares = 0, 0.0
    for action in range(model.chance.shape[1]):
        weight = float((tied >> action) & 1) if plan.greedy else share(tables, plan, state, action)
        shares += weight
        if weight > 0 and uniform(tables.random) * shares < weight:
            chosen = action
    walk = tables.walk
    walk[AGENT] = model.successor[state, draw(tables.random, model.chance[model.table[state], chosen])]
    walk[TRAIL + walk[EPISODE_STEPS] % TRAIL_LENGTH] = state
    walk[EPISODE_STEPS] += 1
    if model.role[walk[AGENT]] > EXIT or walk[EPISODE_STEPS] >= max(100, 4 * len(plan.states)):
        walk[AGENT] = NOWHERE
        walk[EPISODES] += 1


@kernel
def sweep_asynchronously(
    model: Model,
    sizes: Sizes,
    tables: Tables,
    plan: Plan,
    cursor: int,
    backups: int,
    rows: Floats,
    wait: int,
    links: Links,
    last_episode: int,
) -> tuple[int, int, bool]:
    """As `sweep_in_order`, but it also stops when `last_episode` ends. Any other order goes row by row."""
    walk, sweeps = tables.walk, 0
    for done in range(1, backups + 1):
        if cursor == 0:
            tables.measures[DELTA] = 0.0
            if plan.order == PRIORITIZED:
                for each in plan.states:
                    _refresh(model, sizes, tables, plan, unsigned(each))

        if plan.order == RANDOM:
            picked = plan.states[int(uniform(tables.random) * len(plan.states))]
        elif plan.order == PRIORITIZED and tables.priorities[1] > 0:
            picked = _most_urgent(tables.priorities)
        elif plan.order == TRAJECTORY:
            if walk[AGENT] == NOWHERE:
                walk[AGENT] = links.starts[int(uniform(tables.random) * len(links.starts))]
                walk[EPISODE_STEPS] = 0
            picked = walk[AGENT]
        else:
            picked = plan.states[cursor]

        state = unsigned(picked)
        for outcome in range(len(sizes[1])):
            tables.read[state, outcome] = tables.values[model.successor[state, outcome]]
        change = store(tables, state, look_ahead(model, sizes, tables, plan, state)[0])
        tables.measures[DELTA] = max(tables.measures[DELTA], abs(change))
        tables.visits[state] += 1
        tables.fresh[state] = True
        walk[LAST] = state
        if plan.order == PRIORITIZED:
            _refresh(model, sizes, tables, plan, state)
            _tell_predecessors(model, sizes, tables, plan, links, state, change)
        elif plan.order == TRAJECTORY:
            _move_on(model, sizes, tables, plan, state)

        cursor = cursor + 1 if cursor + 1 < len(plan.states) else 0
        if cursor == 0:
            sweeps += 1
            if close_sweep(model, sizes, tables, plan, rows[sweeps - 1]) and sweeps > wait:
                return done, sweeps, True
        if walk[EPISODES] == last_episode:
            return done, sweeps, False
    return backups, sweeps, False
