"""Telling what each of a program's tables holds, and which is the main one, from names and numbers."""

import re
from collections import Counter

import numpy as np

from gridlab.mdp import ACTING, MDP, Floats
from gridlab.programs.recording import Records, Table, TableKind, numbers_after

_VALUE_WORDS = {
    "v",
    "q",
    "u",
    "j",
    "vs",
    "qs",
    "val",
    "vals",
    "value",
    "values",
    "utility",
    "utilities",
    "qtable",
}
_POLICY_WORDS = {"pi", "π", "pol", "policy", "policies", "action", "actions", "greedy"}
_OTHER_WORDS = {
    "n",
    "r",
    "count",
    "counts",
    "visits",
    "reward",
    "rewards",
    "delta",
    "diff",
    "error",
    "errors",
}


def ranked_tables(found: list[tuple[str, int, bool]], writes: Records, mdp: MDP) -> tuple[Table, ...]:
    """The tables of these (full name, width, returned), the likeliest first. Names are cut where unique."""
    short = [name.rpartition(".")[2] for name, _, _ in found]
    uses, ranked = Counter(short), []
    own = [writes[writes["table"] == index] for index in range(len(found))]
    finals = [numbers_after(each, mdp.states, width) for each, (_, width, _) in zip(own, found, strict=True)]
    results = [final for final, (_, _, returned) in zip(finals, found, strict=True) if returned]
    for index, (name, width, returned) in enumerate(found):
        words = _words(name)
        kind = _kind(words, own[index]["value"], finals[index][mdp.model.role == ACTING], len(mdp.actions))
        is_result = any(_alike(finals[index], result) for result in results)
        naming = bool(words & _VALUE_WORDS) - bool(words & _OTHER_WORDS)
        updates = np.count_nonzero(np.diff(own[index]["update"]))
        rank = (kind != "policy", naming >= 0, updates > 0, is_result, naming, updates)
        ranked.append(
            (rank, Table(index, short[index] if uses[short[index]] == 1 else name, kind, width, returned))
        )
    return tuple(table for _, table in sorted(ranked, key=lambda pair: pair[0], reverse=True))


def is_bookkeeping(table: Table) -> bool:
    """Whether its name says that it holds counts, rewards or errors, and not estimates."""
    return bool(_words(table.name) & _OTHER_WORDS and not _words(table.name) & _VALUE_WORDS)


def _words(name: str) -> set[str]:
    """The words of a variable's own name, in snake case or camel case."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name.rpartition(".")[2])
    return set(re.findall(r"[^\W\d_]+", spaced.lower()))


def _kind(words: set[str], written: Floats, final: Floats, actions: int) -> TableKind:
    """`final` has the rows of the states that act."""
    numbers: TableKind = "values" if final.shape[1] == 1 else "q"
    if words & (_VALUE_WORDS | _OTHER_WORDS):
        return numbers
    known = final[~np.isnan(final).all(axis=1)]
    if numbers == "values":
        could_be, plainly = np.isin(known, range(actions)).all(), np.isin(written, range(2, actions)).any()
    else:
        could_be = ((known >= 0) & (known <= 1) | np.isnan(known)).all()
        plainly = np.bool_(len(known) > 0 and np.allclose(np.nansum(known, axis=1), 1))
    return "policy" if could_be and (plainly or words & _POLICY_WORDS) else numbers


def _alike(table: Floats, result: Floats) -> bool:
    """Whether a table is the result, or the sweep next to it."""
    if table.shape != result.shape:
        return False
    table, result = (np.nan_to_num(each, posinf=0, neginf=0) / 2 for each in (table, result))
    return bool(abs(table - result).max() <= 0.05 * abs(result).max())
