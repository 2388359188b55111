"""The pieces that learners' explanations are made of. A `note` is one of `Env.notes`."""

import math
from typing import cast

from gridlab.algorithms.explanation import LastLine, Term, Working
from gridlab.algorithms.learning.environment import CUT, ENDED
from gridlab.algorithms.learning.linear import ROUNDING, Estimates, Linear
from gridlab.algorithms.protocol import Record
from gridlab.mdp import MDP, Floats
from gridlab.numerals import chance, counted, number, told_apart


def _size_of_terms(note: Record) -> float:
    return float(abs(note["reward"]) + abs(note["ahead"]) + abs(note["before"]))


def without_rounding(note: Record) -> Record:
    """A copy of a note, in which an error that is only rounding is 0."""
    note = note.copy()
    if abs(note["error"]) < ROUNDING * _size_of_terms(note):
        note["signal"] = 0 if note["signal"] == note["error"] else note["signal"]
        note["error"] = 0
    return note


def _after(note: Record) -> float:
    """The noted estimate after its update."""
    step = float(note["rate"] * note["error"])
    return 0.0 if abs(note["before"] + step) < ROUNDING * abs(step) else float(note["before"] + step)


def factor(value: float) -> str:
    """A number as it stands after an operator."""
    return f"({number(value)})" if value < 0 else number(value)


def product(*values: float) -> str:
    return " × ".join([number(values[0]), *map(factor, values[1:])])


def td_error(mdp: MDP, note: Record, ahead: str, here: str) -> Working:
    """δ = r + γ × the estimate that is called `ahead` − the one called `here`."""
    successor = int(note["successor"])
    label = {ENDED: "the episode ended", CUT: f"γ {ahead}, past the cut"}.get(
        int(note["outcome"]), f"γ {ahead}"
    )
    terms = (
        Term("reward", "r", float(note["reward"])),
        Term(label, product(mdp.gamma, note["ahead"]), float(mdp.gamma * note["ahead"])),
        Term(f"−{here}", f"−{factor(note['before'])}", -float(note["before"])),
    )
    left, reached = mdp.place_name(note["state"]), mdp.place_name(successor)
    step = f"{mdp.action_title(note['action'])} from {left} to {reached}"
    successors = (successor,) if successor < mdp.cells else ()
    return Working("TD error", step, "δ", float(note["error"]), terms, successors=successors)


def whole_return(mdp: MDP, note: Record, visit: str, rest: str) -> Working:
    """G, and after a cut the estimate called `rest` that stood for what was left, if there is one."""
    G, remark = float(note["reward"]), f"from the {visit} visit, to {mdp.place_name(note['state'])}"
    if note["outcome"] != CUT:
        return Working("Return", remark, "G", G)
    if not rest:
        return Working("Return", f"{remark}, up to the cut", "G", G)
    label = f"γᵏ {rest} of {mdp.place_name(note['successor'])}, past the cut"
    return Working("Return", remark, "G", G, _rewards_and_rest(mdp, note, label))


def n_step_return(mdp: MDP, note: Record, rest: str) -> Working:
    """G, from some rewards and the estimate called `rest`."""
    successor, steps = int(note["successor"]), counted(note["wait"], "step")
    left, reached = mdp.place_name(note["state"]), mdp.place_name(successor)
    label = "the episode ended" if note["outcome"] == ENDED else f"γⁿ {rest} at {reached}"
    terms, successors = _rewards_and_rest(mdp, note, label), (successor,) if successor < mdp.cells else ()
    remark = f"{steps}, from {left} to {reached}"
    return Working("Return", remark, "G", float(note["reward"]), terms, successors=successors)


def _rewards_and_rest(mdp: MDP, note: Record, label: str) -> tuple[Term, Term]:
    weight = mdp.gamma ** int(note["wait"])
    rest = float(weight * note["ahead"])
    rewards = float(note["reward"] - rest)
    return (
        Term(
            "rewards",
            f"{note['wait']:,} of them, discounted",
            rewards if abs(rewards) > ROUNDING * abs(rest) else 0,
        ),
        Term(label, product(weight, note["ahead"]), rest),
    )


def weighted_sum(
    symbol: str, remark: str, table: Linear, s: int, column: int, names: tuple[str, ...]
) -> Working:
    """An estimate as it now is, feature by feature."""
    w, x = table.w[table.phi.weight[s], column], table.phi.x[s]
    terms = tuple(map(Term, names, map(product, w, x), (w * x + 0.0).tolist()))
    title = f"Features of {symbol.partition('(')[0]}"
    return Working(title, remark, symbol, float(cast(Estimates, table)[s, column]), terms)


def update(title: str, remark: str, symbol: str, step: str, note: Record, now: float) -> Working:
    """An estimate, its noted `step`, and what a trace or shared weights have brought it since."""
    before, change = float(note["before"]), float(note["rate"] * note["error"])
    terms = [Term("before", symbol, before), Term(step, product(note["rate"], note["error"]), change)]
    if not math.isclose(now, before + change, rel_tol=0, abs_tol=ROUNDING * _size_of_terms(note)):
        terms.append(Term("since then", "errors elsewhere", now - before - change))
    return Working(title, remark, symbol, float(now), tuple(terms))


def automatic_remark(symbol: str, given: float | None, traced: bool = False) -> str:
    if given is not None:
        return ""
    return f"{symbol} is automatic, and {symbol} z stays below 1" if traced else f"{symbol} is automatic"


def last_line(note: Record, symbol: str) -> LastLine:
    """The noted estimate's update, as a sum."""
    before, rate, error = (float(note[field]) for field in ("before", "rate", "error"))
    was, now = told_apart(before, _after(note), 7)
    total, when = f"{was} + {product(rate, error)}", f"Step {note['step']:,} · was {was}"
    return LastLine(total, when, symbol, now, _after(note), f"step size {number(rate)}")


def sampling(mdp: MDP, action: int, chances: Floats) -> str:
    """Whether an action that was drawn from these chances explored. Empty if there was no choice."""
    if chances[action] == 1:
        return ""
    drawn = f"π drew {mdp.action_title(action)}, with chance {chance(chances[action])}"
    if chances[action] < chances.max() - 1e-12:
        return f"Explored: {drawn}."
    return f"{drawn}: no action is likelier."


def conclusion(note: Record, what: str) -> str:
    """The noted estimate, before and after its update."""
    return change(note, what, note["before"], _after(note))


def change(note: Record, what: str, before: float, after: float) -> str:
    return f"Step {note['step']:,}: {what} {number(before)} → {number(after)}"
