"""Bellman backups in a fixed order (Sutton & Barto, sections 4.1 to 4.4)."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridlab.algorithms.planning.lanes import four_q
from gridlab.kernels import ActionSets, Random, Sizes, action_value, inline, kernel, unsigned
from gridlab.mdp import Bools, Floats, Model, States

SYNCHRONOUS, IN_PLACE, RANDOM, PRIORITIZED, TRAJECTORY = range(5)

# The columns of a sweep's measures.
DELTA, EVALUATION_GAP, GREEDY_GAP, ERROR, LARGEST = range(5)


class Tables(NamedTuple):
    """What a planner changes as it goes. An order that doesn't need an array leaves it empty."""

    values: Floats
    before: Floats  # each value before its latest backup
    target: Floats  # what a backup would make of each value, as the last sweep left them
    choice: ActionSets  # the policy: actions that share evenly, or 0 for `Plan.given`
    measures: Floats  # of the last sweep; DELTA grows during the next
    # The asynchronous orders
    visits: NDArray[np.int64]
    read: Floats  # [state, outcome]: the values that its latest backup read
    fresh: Bools  # whether that backup followed the present policy
    walk: States  # see asynchronous.py
    random: Random
    q: Floats
    priorities: Floats


class Plan(NamedTuple):
    """What a sweep is to do, and when it has settled."""

    live: States
    states: States  # those to back up
    order: int
    greedy: bool  # back up by the best action, not by the policy
    given: Floats  # [state, action]: the first policy
    lanes: Floats  # see lanes.py; empty while a value is infinite
    truth: Floats  # what the error is measured from; empty for nothing
    theta: float  # settled when Δ < theta; 0 for none
    accuracy: float  # or when the Bellman error is this share of the largest value
    peak: float  # stands in for the largest value where that is fading to 0


@inline
def share(tables: Tables, plan: Plan, state: int, action: int) -> float:
    """π(a | s), up to a factor."""
    choice = tables.choice[state]
    weight: float = plan.given[state, action] if choice == 0 else float((choice >> action) & 1)
    return weight


@inline
def look_ahead(model: Model, sizes: Sizes, tables: Tables, plan: Plan, state: int) -> tuple[float, float]:
    """The value that a backup gives, and the best action's."""
    actions, outcomes = sizes
    values, table = tables.values, model.table[state]
    in_lanes = len(actions) == 4 and len(plan.lanes) > 0
    all_q = (0.0, 0.0, 0.0, 0.0)
    if in_lanes:
        to = model.successor[state]
        all_q = four_q(plan.lanes, table, (values[to[0]], values[to[1]], values[to[2]], values[to[3]]))
    best, expected, shares = -np.inf, 0.0, 0.0
    for action in range(len(actions)):
        q = all_q[action] if in_lanes else action_value(model, values, state, action, outcomes)
        best = q if q > best else best
        if not plan.greedy:
            weight = share(tables, plan, state, action)
            expected += weight * q if in_lanes or weight > 0 else 0.0
            shares += weight
    return best if plan.greedy else expected / shares, best


@inline
def store(tables: Tables, state: int, new: float) -> float:
    """Write a backup's result, and return the change. A value marked as infinite stays."""
    old: float = tables.values[state]
    tables.before[state] = old
    if not abs(new - old) < np.inf:
        return 0.0
    tables.values[state] = new
    return new - old


@kernel
def measure(model: Model, sizes: Sizes, tables: Tables, plan: Plan) -> None:
    """Look ahead from every state. That measures the GPI trace, and is all a synchronous sweep needs."""
    evaluation_gap = greedy_gap = error = largest = 0.0
    for index in range(len(plan.live)):
        state = unsigned(plan.live[index])
        value = tables.values[state]
        new, best = look_ahead(model, sizes, tables, plan, state)
        gap = abs(new - value)
        if not gap < np.inf:  # a value marked as infinite stays, and counts for nothing
            tables.target[state] = value
            continue
        tables.target[state] = new
        evaluation_gap, largest = max(evaluation_gap, gap), max(largest, abs(value))
        if not plan.greedy and best < np.inf:
            greedy_gap = max(greedy_gap, best - new)
        if len(plan.truth) and abs(plan.truth[state]) < np.inf:
            error = max(error, abs(value - plan.truth[state]))
    tables.measures[EVALUATION_GAP], tables.measures[GREEDY_GAP] = evaluation_gap, greedy_gap
    tables.measures[ERROR] = error if len(plan.truth) else np.nan
    tables.measures[LARGEST] = largest


@inline
def close_sweep(model: Model, sizes: Sizes, tables: Tables, plan: Plan, row: Floats) -> bool:
    """Measure into `row`, and say whether the values look settled."""
    measure(model, sizes, tables, plan)
    for column in range(len(row)):
        row[column] = tables.measures[column]
    if plan.theta > 0:
        # An asynchronous sweep can miss cells, so its Δ alone proves nothing.
        return bool(row[DELTA] < plan.theta and (plan.order <= IN_PLACE or row[EVALUATION_GAP] < plan.theta))
    return bool(row[EVALUATION_GAP] <= plan.accuracy * max(row[LARGEST], plan.peak))


@kernel
def sweep_in_order(
    model: Model, sizes: Sizes, tables: Tables, plan: Plan, cursor: int, backups: int, rows: Floats, wait: int
) -> tuple[int, int, bool]:
    """Back up until `backups` are done, or a sweep looks settled after the first `wait`.

    Returns the backups done, the sweeps completed (a row of measures each), and whether it settled.
    """
    done = sweeps = 0
    while done < backups:
        end = min(len(plan.states), cursor + backups - done)
        delta = tables.measures[DELTA] if cursor else 0.0
        if plan.order == SYNCHRONOUS:
            span = slice(plan.states[cursor], plan.states[end - 1] + 1)
            before, values, target = tables.before[span], tables.values[span], tables.target[span]
            for index in range(len(values)):
                before[index], values[index] = values[index], target[index]
            delta = tables.measures[EVALUATION_GAP]
        else:
            for index in range(cursor, end):
                state = unsigned(plan.states[index])
                new = look_ahead(model, sizes, tables, plan, state)[0]
                delta = max(delta, abs(store(tables, state, new)))
        tables.measures[DELTA] = delta
        done += end - cursor
        cursor = end % len(plan.states)
        if cursor == 0:
            sweeps += 1
            if close_sweep(model, sizes, tables, plan, rows[sweeps - 1]) and sweeps > wait:
                return done, sweeps, True
    return done, sweeps, False
