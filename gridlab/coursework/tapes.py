"""From a recording's writes to the timeline that a run replays: its updates or steps, and its rounds."""

from typing import NamedTuple

import numpy as np

from gridlab.algorithms.tape import TableHistory
from gridlab.mdp import Floats, States, frozen
from gridlab.programs.recording import Recording, Records, Table

_HUGE = 1e260
"""Larger numbers are shown as infinite, as the exact solver's are."""


class TapeLayout(NamedTuple):
    """The fields are a Tape's, but for `positions`."""

    positions: States
    """[write]: the first position that shows it. 0 for what a table starts with."""
    lines: States
    states: States
    round_ends: States


def learner_layout(recording: Recording, table: Table | None) -> TapeLayout:
    """A position is a step, with all that was written before the next."""
    moves, positions = recording.transitions, recording.writes["step"].astype(np.int64)
    positions = positions.clip(0, len(moves))
    lines, own = np.zeros(len(moves) + 1, np.int64), _writes_of(recording, table)
    lines[positions[own]] = recording.writes["line"][own]
    lines[0] = 0
    lines = lines[np.maximum.accumulate(np.where(lines > 0, np.arange(len(lines)), 0))]
    ends = np.append(np.flatnonzero(np.diff(moves["episode"])) + 1, len(moves))
    return TapeLayout(positions, lines[1:], moves["state"].astype(np.int64), ends)


def planner_layout(
    recording: Recording,
    table: Table | None,
    policy: Table | None,
    mistake: int | None,
    algorithm: str | None,
) -> TapeLayout:
    """A position is an update: the writes in a row to one state, such as a running sum's, up to a mistake."""
    writes = recording.writes
    changes = [_changes_of(recording, each) for each in (table, policy)]
    shown = np.union1d(*changes)
    sweeps = np.searchsorted(recording.sweep_starts(table), shown, "right") if table else np.zeros(len(shown))
    # An improvement, which comes after a sweep's last value, is a round of its own.
    last_values = np.full(int(sweeps.max(initial=0)) + 1, -1)
    np.maximum.at(last_values, sweeps[np.isin(shown, changes[0])].astype(np.int64), changes[0])
    last_value = last_values[sweeps.astype(np.int64)]
    updates = writes["update"][shown]
    with_value = np.isin(updates, writes["update"][changes[0]])
    improves = (shown > last_value) & ~with_value
    states, rounds = writes["state"][shown].astype(np.int64), 2 * sweeps + improves
    if algorithm == "value-iteration":  # which notes an action just after its value, or for the next sweep
        ends_sweep = (shown == last_value + 1) & (states == writes["state"][last_value])
        rounds = sweeps + (improves & ~ends_sweep)
    is_last = np.append((np.diff(states) != 0) | (np.diff(rounds) != 0), True)[: len(shown)] | (
        shown == mistake
    )
    places = np.cumsum(is_last) - is_last + 1
    # Any other write shows with the next that is shown, and the rest at the end.
    positions = np.append(places, is_last.sum())[np.searchsorted(shown, np.arange(len(writes)))]
    positions[: shown[0] if len(shown) else len(writes)] = 0
    ends = places[np.append(np.diff(rounds) != 0, True)[: len(shown)]]
    return TapeLayout(positions, writes["line"][shown[is_last]].astype(np.int64), states[is_last], ends)


def _writes_of(recording: Recording, table: Table | None) -> States:
    return recording.writes_to(table) if table else np.zeros(0, np.int64)


def _changes_of(recording: Recording, table: Table | None) -> States:
    """The indices of a table's writes after its creation."""
    own = _writes_of(recording, table)
    updates = recording.writes["update"][own]
    return own[updates > updates[:1]] if len(own) else own


def number_history(recording: Recording, table: Table | None, positions: States) -> TableHistory:
    """A missing number is shown as 0, and one that goes missing stays as it was."""
    own = _writes_of(recording, table)
    own = own[~np.isnan(recording.writes["value"][own])]
    writes, width = recording.writes[own], table.width if table else 1
    numbers = np.where(abs(writes["value"]) > _HUGE, np.copysign(np.inf, writes["value"]), writes["value"])
    first = np.zeros((recording.world.mdp.states, width))
    return _history(table.name if table else "", first, positions[own], _entries(writes, width), numbers)


def policy_history(recording: Recording, table: Table, positions: States, from_start: bool) -> TableHistory:
    """As each action's chance. Unless `from_start`, what it is created with shows only once it is changed."""
    mdp, own, changes = recording.world.mdp, recording.writes_to(table), _changes_of(recording, table)
    writes, at, actions = recording.writes[own], positions[own], len(mdp.actions)
    if not from_start:
        at = np.maximum(at, positions[changes[0]] if len(changes) else positions.max(initial=0))
    if table.width == 1:
        entries = (writes["state"][:, None].astype(np.int64) * actions + np.arange(actions)).ravel()
        at, chances = at.repeat(actions), (writes["value"][:, None] == np.arange(actions)).ravel() * 1.0
    else:
        entries, chances = _entries(writes, actions), np.nan_to_num(writes["value"]).clip(0, 1)
    chances = np.where(mdp.allowed().ravel()[entries], chances, 0)
    return _history(table.name, np.zeros((mdp.states, actions)), at, entries, chances)


def fixed_history(policy: Floats) -> TableHistory:
    nothing = np.zeros(0, np.int64)
    return TableHistory("", frozen(policy), nothing, nothing, np.zeros(0))


def _entries(writes: Records, width: int) -> States:
    return np.asarray(writes["state"].astype(np.int64) * width + writes["action"])


def _history(name: str, first: Floats, positions: States, entries: States, numbers: Floats) -> TableHistory:
    start = np.searchsorted(positions, 0, "right")
    first.put(entries[:start], numbers[:start])
    return TableHistory(name, frozen(first), positions[start:], entries[start:], numbers[start:])
