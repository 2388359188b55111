"""The pieces that learners' explanations are made of. A `note` is one of `Env.notes`."""

import math

from gridlab.algorithms.explanation import LastLine, Term, Working
from gridlab.algorithms.learning.environment import CUT, ENDED
from gridlab.algorithms.protocol import Record
from gridlab.mdp import MDP, Floats, action_title
from gridlab.numerals import chance, number, told_apart

SHRINKING = "from ½, it shrinks with each update of that value"
"""The automatic step size of an estimate, in a few words."""
_ROUNDING = 1e-12
"""An error below this share of its terms is only what floating point leaves of 0."""


def _size_of_terms(note: Record) -> float:
    return float(abs(note["reward"]) + abs(note["ahead"]) + abs(note["before"]))


def without_rounding(note: Record) -> Record:
    """A copy of a note, in which an error that is only rounding is 0."""
    note = note.copy()
    if abs(note["error"]) < _ROUNDING * _size_of_terms(note):
        note["signal"] = 0 if note["signal"] == note["error"] else note["signal"]
        note["error"] = 0
    return note


def factor(value: float) -> str:
    """A number as it stands after an operator."""
    return f"({number(value)})" if value < 0 else number(value)


def product(*values: float) -> str:
    return " × ".join([number(values[0]), *map(factor, values[1:])])


def action_name(mdp: MDP, action: int) -> str:
    return action_title(mdp.actions[action])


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
    step = f"{action_name(mdp, note['action'])} from {left} to {reached}"
    successors = (successor,) if successor < mdp.cells else ()
    return Working("TD error", step, "δ", float(note["error"]), terms, successors=successors)


def whole_return(mdp: MDP, note: Record, visit: str, bootstraps: bool = True) -> Working:
    """G, and after a cut the estimate that stood for the rest of it."""
    G, remark = float(note["reward"]), f"from the {visit} visit, to {mdp.place_name(note['state'])}"
    if note["outcome"] != CUT:
        return Working("Return", remark, "G", G)
    if not bootstraps:
        return Working("Return", f"{remark}, up to the cut", "G", G)
    weight = mdp.gamma ** int(note["wait"])
    rest = float(weight * note["ahead"])
    terms = (
        Term("rewards", f"{note['wait']:,} of them, discounted", G - rest),
        Term(
            f"γᵏ V of {mdp.place_name(note['successor'])}, past the cut", product(weight, note["ahead"]), rest
        ),
    )
    return Working("Return", remark, "G", G, terms)


def update(title: str, remark: str, symbol: str, step: str, note: Record, now: float) -> Working:
    """An estimate, its noted `step`, and what its trace has brought it since."""
    before, change = float(note["before"]), float(note["rate"] * note["error"])
    terms = [Term("before", symbol, before), Term(step, product(note["rate"], note["error"]), change)]
    if not math.isclose(now, before + change, rel_tol=0, abs_tol=_ROUNDING * _size_of_terms(note)):
        terms.append(Term("since then", "later errors × its trace", now - before - change))
    return Working(title, remark, symbol, float(now), tuple(terms))


def automatic_remark(symbol: str, given: float | None, traced: bool = False) -> str:
    if given is not None:
        return ""
    return f"{symbol} is automatic, and {symbol} z stays below 1" if traced else f"{symbol} is automatic"


def last_line(note: Record, symbol: str) -> LastLine:
    """The noted estimate's update, as a sum."""
    before, rate, error = (float(note[field]) for field in ("before", "rate", "error"))
    was, now = told_apart(before, before + rate * error, 7)
    total, when = f"{was} + {product(rate, error)}", f"Step {note['step']:,} · was {was}"
    return LastLine(total, when, symbol, now, before + rate * error, f"step size {number(rate)}")


def sampling(mdp: MDP, action: int, chances: Floats) -> str:
    """Whether an action that was drawn from these chances explored. Empty if there was no choice."""
    if chances[action] == 1:
        return ""
    drawn = f"π drew {action_name(mdp, action)}, with chance {chance(chances[action])}"
    if chances[action] < chances.max() - 1e-12:
        return f"Explored: {drawn}."
    return f"{drawn}: no action is likelier."


def conclusion(note: Record, what: str) -> str:
    """The noted estimate, before and after its update."""
    return change(note, what, note["before"], note["before"] + note["rate"] * note["error"])


def change(note: Record, what: str, before: float, after: float) -> str:
    return f"Step {note['step']:,}: {what} {number(before)} → {number(after)}"
