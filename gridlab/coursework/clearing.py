"""Leaving out of a recording the writes that only make room for a sweep, as `V_new = np.zeros(n)` does."""

from dataclasses import replace

import numpy as np

from gridlab.mdp import Bools, States
from gridlab.programs.recording import Recording, Records, Table

_NO_TABLE = -1


def without_clearing(recording: Recording, table: Table | None) -> Recording:
    """The recording as if each sweep wrote over the last one's numbers. All writes keep their indices."""
    if table is None or len(recording.transitions):
        return recording
    own = recording.writes_to(table)
    writes = recording.writes.copy()
    writes["table"][own[_clearing(writes[own], recording.complete)]] = _NO_TABLE
    return replace(recording, writes=writes)


def written_at_once(writes: Records) -> Bools:
    """[write]: whether its line writes several states in one update, there or at another time."""
    several = (np.diff(writes["update"]) == 0) & (np.diff(writes["state"]) != 0)
    return np.isin(writes["line"], writes["line"][1:][several])


def _clearing(writes: Records, is_complete: bool) -> States:
    """Which of a table's writes clear it.

    Their line writes several states at once, and one sweep writes over them before that line comes again.
    A table that is cleared for many sweeps, as for each evaluation of policy iteration, really starts afresh.
    """
    lines, states = writes["line"], writes["state"]
    is_new_update = np.diff(writes["update"], prepend=-1) != 0
    at_once = written_at_once(writes)
    entries = states.astype(np.int64) * (writes["action"].max(initial=0) + 1) + writes["action"]
    starts = np.flatnonzero(at_once & is_new_update)[1:]  # the first is the table's creation
    last_traced, found = np.flatnonzero(lines).max(initial=0), list[States]()
    for stretch in np.split(np.arange(len(writes)), starts)[1:]:
        cleared, sweep = stretch[at_once[stretch]], stretch[~at_once[stretch]]
        visited = states[sweep][np.diff(states[sweep], prepend=-1) != 0]
        if found and not is_complete and last_traced in stretch:  # the rest of its sweep is not recorded
            found.append(cleared)
        elif len(sweep) and len(np.unique(visited)) == len(visited):
            found.append(cleared[np.isin(entries[cleared], entries[sweep])])
    return np.concatenate([np.zeros(0, np.int64), *found])
