"""The pieces that learners' explanations are made of."""

from gridlab.algorithms.explanation import Term, Working
from gridlab.algorithms.learning.agent import CUT, ENDED
from gridlab.algorithms.learning.memory import Record
from gridlab.mdp import MDP, action_title
from gridlab.numerals import number


def factor(value: float) -> str:
    """A number as it stands after an operator."""
    return f"({number(value)})" if value < 0 else number(value)


def product(*values: float) -> str:
    return " × ".join([number(values[0]), *map(factor, values[1:])])


def action_name(mdp: MDP, action: int) -> str:
    return action_title(mdp.actions[action])


def place(mdp: MDP, state: int) -> str:
    return str(mdp.cell(state)) if state < mdp.cells else "the end"


def td_error(mdp: MDP, note: Record, ahead: str, here: str, estimate: float) -> Working:
    """δ = r + γ × the estimate `ahead` − the one `here`."""
    successor = int(note["successor"])
    if note["outcome"] == ENDED:
        ahead = "the episode ended"
    elif note["outcome"] == CUT:
        ahead += ", at the cut"
    terms = (
        Term("reward", "r", float(note["reward"])),
        Term(ahead, product(mdp.gamma, note["ahead"]), float(mdp.gamma * note["ahead"])),
        Term(here, f"−{factor(estimate)}", -float(estimate)),
    )
    step = f"{action_name(mdp, note['action'])} from {place(mdp, note['state'])} to {place(mdp, successor)}"
    error = float(note["reward"] + mdp.gamma * note["ahead"] - estimate)
    return Working("TD error", step, "δ", error, terms, successors=(successor,) * (successor < mdp.cells))


def first_return(mdp: MDP, note: Record) -> Working:
    remark = f"from the first visit, to {place(mdp, note['state'])}"
    return Working(
        "Return", remark + ", up to a cut" * bool(note["outcome"] == CUT), "G", float(note["signal"])
    )


def update(title: str, remark: str, symbol: str, before: float, *steps: Term, since: float = 0.0) -> Working:
    """A weight, its steps, and what its trace has brought it since."""
    later = [Term("since then", "later errors × its trace", float(since))] if since else []
    terms = (Term("before", symbol, float(before)), *steps, *later)
    total = 0.0
    for term in terms:  # in the kernel's order, which sum() does not keep to the last bit
        total += term.value
    return Working(title, remark, symbol, total, terms)


def traced_step(symbol: str, rate: float, trace: float, error: float, traced: bool) -> Term:
    """Step size × trace × δ. The kernels fold some step sizes into the trace, so the two show as one."""
    label = f"({symbol} z) δ" if traced else f"{symbol} δ"
    return Term(label, product(rate * trace, error), float(trace * (rate * error)))


def change(note: Record, what: str, before: float, after: float) -> str:
    return f"Step {note['step']:,}: {what} {number(before)} → {number(after)}"
