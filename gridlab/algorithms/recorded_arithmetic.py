"""The arithmetic behind a number that a user's program wrote, worked out again from its tape."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from gridlab.algorithms.explanation import Explanation, LastLine, Term, Working
from gridlab.algorithms.learning.workings import factor, product
from gridlab.algorithms.planning.arithmetic import explain_backup
from gridlab.algorithms.tape import Tape
from gridlab.mdp import EXIT, MDP, Floats, States
from gridlab.numerals import number, told_apart

AHEAD = {"td": "V(s′)", "sarsa": "Q(s′, a′)", "expected-sarsa": "Σ π Q(s′, ·)", "q-learning": "max Q(s′, ·)"}
"""The estimate in the target of each learner that a program can be judged as."""


def values_of(tape: Tape, mdp: MDP, rows: Floats, states: States) -> Floats:
    """[state]: the values that these states' rows of the table stand for."""
    if not tape.holds_q:
        return rows[:, 0]
    if tape.evaluates_only and tape.policy:
        chances = tape.policy.first[states]
        return np.asarray((np.where(chances > 0, rows, 0) * chances).sum(axis=1))
    return np.asarray(np.where(mdp.allowed(states), rows, -np.inf).max(axis=1))


def _values_at(tape: Tape, mdp: MDP, states: States, position: int) -> Floats:
    rows = np.array([tape.table.row_at(state, position) for state in states])
    return np.where(mdp.model.role[states] <= EXIT, values_of(tape, mdp, rows, states), 0)


def explain_write(tape: Tape, mdp: MDP, state: int, position: int) -> Explanation:
    """A planner's latest change to a state, as the backup that gives it, or else as the usual backup."""
    changed, successors = tape.table.last_changed(state, position), mdp.successors(state).astype(np.int64)
    at = changed or position + 1
    old, policies = (
        float(_values_at(tape, mdp, np.array([state]), at - 1)[0]),
        list(_policies(tape, state, at - 1)),
    )
    in_place = _values_at(tape, mdp, successors, at - 1)
    if not changed:
        return explain_backup(mdp, state, in_place, policies[0], old, "Not changed yet; a backup gives")
    written = float(_values_at(tape, mdp, np.array([state]), at)[0])
    who = f"Line {line}" if (line := tape.line_at(at)) else "It"
    before_sweep = _values_at(tape, mdp, successors, tape.end_of(tape.rounds_at(at - 1)))
    for read in (in_place, before_sweep):
        for policy in policies:
            backup = explain_backup(mdp, state, read, policy, old, f"{who} wrote it", made=True)
            if math.isclose(backup.result or 0, written, rel_tol=1e-6):
                return backup
    return explain_backup(
        mdp, state, in_place, policies[0], old, f"{who} wrote {number(written)}; a backup gives"
    )


def _policies(tape: Tape, state: int, position: int) -> Iterator[Floats | None]:
    """What a backup of a state may have followed, the likeliest first. None is the best action."""
    own = tape.policy.row_at(state, position) if tape.policy else np.zeros(1)
    if own.any() and tape.judged_as != "value-iteration":
        yield own / own.sum()
    if not tape.evaluates_only or not own.any():
        yield None


def explain_step(tape: Tape, mdp: MDP, state: int, position: int) -> Explanation:
    """A learner's latest step from a state, and what it then did to that estimate."""
    assert tape.moves is not None
    steps = np.flatnonzero(tape.states[:position] == state)
    if not len(steps):
        return Explanation("", (), mdp.worded("The agent has not left this cell yet."))
    index = int(steps[-1])
    move, symbol = tape.moves[index], "Q(s, a)" if tape.holds_q else "V(s)"
    column = int(move["action"]) if tape.holds_q else 0
    old, new = (float(tape.table.row_at(state, at)[column]) for at in (index, index + 1))
    was, now = told_apart(old, new, 7)
    conclusion = f"Step {index + 1:,}: {symbol} {was} → {now}"
    if (ahead := _ahead(tape, index)) is None:
        return Explanation(
            "", (), f"{_move_words(mdp, move)}, for a reward of {number(move['reward'])}. {conclusion}"
        )
    arithmetic = explain_td_error(mdp, tape.judged_as or "", move, old, ahead)
    error = arithmetic.workings[0].value
    rate = (new - old) / error if abs(error) > 1e-9 * abs(old) else float(move["alpha"])
    alpha = "α" if math.isnan(rate) else number(rate)
    remark = "" if math.isnan(rate) else f"the change implies α = {alpha}"
    line = LastLine(
        f"{was} + {alpha} × {factor(error)}", f"Step {index + 1:,} · was {was}", symbol, now, new, remark
    )
    return replace(arithmetic, conclusion=conclusion, result=new, last_line=line)


def explain_td_error(mdp: MDP, algorithm: str, move: np.void, old: float, ahead: float) -> Explanation:
    """The TD error of a recorded transition, from the estimates before and after it."""
    name, symbol = AHEAD[algorithm], "V(s)" if algorithm == "td" else "Q(s, a)"
    reward, successor = float(move["reward"]), int(move["successor"])
    label = f"γ {name}, past the cut" if move["truncated"] else f"γ {name}"
    terms = (
        Term("reward", "r", reward),
        Term(
            "the episode ended" if move["terminated"] else label, product(mdp.gamma, ahead), mdp.gamma * ahead
        ),
        Term(f"−{symbol}", f"−{factor(old)}", -old),
    )
    error, read = reward + mdp.gamma * ahead - old, (successor,) if successor < mdp.cells else ()
    working = Working("TD error", _move_words(mdp, move), "δ", error, terms, successors=read)
    return Explanation(f"{symbol} ← {symbol} + α [r + γ {name} − {symbol}]", (working,), "")


def _move_words(mdp: MDP, move: np.void) -> str:
    left, reached = (mdp.place_name(int(move[field])) for field in ("state", "successor"))
    return f"{mdp.action_title(int(move['action']))} from {left} to {reached}"


def _ahead(tape: Tape, index: int) -> float | None:
    """The estimate that the step at this index should look ahead to. None if the tape can't tell."""
    assert tape.moves is not None
    move = tape.moves[index]
    if tape.judged_as not in AHEAD or tape.holds_q == (tape.judged_as == "td"):
        return None
    row = tape.table.row_at(int(move["successor"]), index)
    if move["terminated"]:
        return 0.0
    if tape.judged_as == "sarsa":
        goes_on = tape.rounds_at(index + 1) == tape.rounds_at(index)
        return float(row[tape.moves["action"][index + 1]]) if goes_on else None
    epsilon = move["epsilon"] if tape.judged_as == "expected-sarsa" else 0
    return (
        None if math.isnan(epsilon) else float((1 - epsilon) * row.max() + (epsilon and epsilon * row.mean()))
    )
