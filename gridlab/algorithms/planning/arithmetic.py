"""The arithmetic of one backup or improvement, in the words and symbols of the book."""

import math
from collections.abc import Mapping

from gridlab.algorithms.explanation import Explanation, LastLine, Term, Working
from gridlab.mdp import END, EXIT, GOAL, HOLE, MDP, VOID, Bools, Floats, action_name
from gridlab.numerals import chance, number, told_apart

EXPECTATION = "v(s) ← Σ π(a|s) Σ p(s′|s,a) [r + γ v(s′)]"
OPTIMALITY = "v(s) ← maxₐ Σ p(s′|s,a) [r + γ v(s′)]"
GREEDY = "π(s) ← argmaxₐ Σ p(s′|s,a) [r + γ v(s′)]"
_MOST_TERMS = 8
_MOST_LISTED = 12

Read = Floats
"""The value that was read for each of `MDP.successors`."""


def explain_idle(mdp: MDP, state: int) -> Explanation:
    """A state that is never backed up."""
    worthless = f"was paid on {'arrival' if mdp.names else 'landing'}, so the {mdp.noun} itself is worth 0."
    why = {
        GOAL: f"The episode ends here. The reward {worthless}",
        **dict.fromkeys((HOLE, END), f"The episode ends here. Any reward {worthless}"),
        VOID: "The agent never stands here, so the cell has no value.",
    }
    return Explanation("", (), why[int(mdp.model.role[state])])


def explain_backup(
    mdp: MDP,
    state: int,
    read: Read,
    policy: Floats | None,
    old: float,
    when: str,
    best: Bools | None = None,
    *,
    made: bool = False,
) -> Explanation:
    """A backup by the policy, or with none by the best action. `best` tells infinite q apart.

    One that was not `made` is only what a backup would give.
    """
    sums = _action_sums(mdp, state, read)
    if policy is None:
        new = max(each.value for each in sums.values())
        used = {action: math.isclose(each.value, new, rel_tol=1e-9) for action, each in sums.items()}
        used = used if best is None else {action: bool(best[action]) for action in sums}
        remarks = {action: "best" if wins else "" for action, wins in used.items()}
        total = f"max({_listed(sums)})"
    else:
        used = {action: bool(policy[action] > 0) for action in sums}
        new = sum(float(policy[action]) * each.value for action, each in sums.items() if used[action])
        remarks = {action: f"π = {chance(policy[action])}" for action in sums}
        sums = {action: each._replace(chance=chance(policy[action])) for action, each in sums.items()}
        total = " + ".join(f"{each.chance}({number(each.value)})" for a, each in sums.items() if used[a])
    equation = EXPECTATION if policy is not None else OPTIMALITY
    workings = _marked(mdp, state, sums, remarks, used)
    if math.isinf(new):
        conclusion = f"The episode can go on for ever from here, and its rewards add up to {number(new)}."
        return Explanation(equation, workings, conclusion, new)
    before, after = told_apart(old, new, 7)
    total = total if len(workings) > 1 else number(new)
    line = LastLine(total, f"{when} · was {before}" if made else when, "v(s)", after, new, _discount(mdp))
    return Explanation(equation, workings, f"{when}: {before} → {after}", new, line)


def explain_improvement(
    mdp: MDP, state: int, read: Read, best: Bools, old: Floats, new: Floats
) -> Explanation:
    sums = _action_sums(mdp, state, read)
    top = max(each.value for each in sums.values())
    remarks = {
        action: ("tied" if best.sum() > 1 else "wins")
        if best[action]
        else "less in the long run"
        if math.isinf(each.value) and each.value == top
        else f"{number(top - each.value, 2)} less"
        for action, each in sums.items()
    }
    winners = _names(mdp, new > 0)
    if (old == new).all():
        conclusion = f"Kept {winners}: no other action is better."
    elif math.isinf(top):
        conclusion = f"The largest q is {number(top)}, so the reward per step decides. Changed to {winners}."
    else:
        why = "tie for the largest q, and share evenly" if best.sum() > 1 else "has the largest q"
        conclusion = f"Changed from {_names(mdp, old > 0)} to {winners}, which {why}."
    used = {action: bool(best[action]) for action in sums}
    before, remark = f"was {_names(mdp, old > 0)}", conclusion if math.isinf(top) else _discount(mdp)
    line = LastLine(f"argmax({_listed(sums)})", before, "π(s)", winners, remark=remark)
    return Explanation(GREEDY, _marked(mdp, state, sums, remarks, used), conclusion, last_line=line)


def _listed(sums: Mapping[int, Working]) -> str:
    """The actions' values. Of very many, only the largest."""
    values = [each.value for each in sums.values()]
    if len(values) <= _MOST_LISTED:
        return ", ".join(map(number, values))
    largest = sorted(values, reverse=True)[: _MOST_LISTED // 3]
    return f"{', '.join(map(number, largest))}, and {len(values) - len(largest)} no larger"


def _discount(mdp: MDP) -> str:
    return f"γ = {number(mdp.gamma, 6)}"


def _names(mdp: MDP, chosen: Bools) -> str:
    if chosen.all() and len(chosen) > 1:
        return "all actions"
    names = [action_name(name) for name, taken in zip(mdp.actions, chosen, strict=True) if taken]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def _marked(
    mdp: MDP, state: int, sums: Mapping[int, Working], remarks: Mapping[int, str], used: Mapping[int, bool]
) -> tuple[Working, ...]:
    if mdp.model.role[state] == EXIT:
        return (sums[0]._replace(title="exit", chance=""),)
    return tuple(each._replace(remark=remarks[action], used=used[action]) for action, each in sums.items())


def _action_sums(mdp: MDP, state: int, read: Read) -> dict[int, Working]:
    allowed = mdp.allowed(slice(state, state + 1))[0]
    ahead = dict(zip(mdp.successors(state).tolist(), read.tolist(), strict=True))
    return {
        action: _action_sum(mdp, state, action, ahead) for action in range(len(allowed)) if allowed[action]
    }


def _action_sum(mdp: MDP, state: int, action: int, read: Mapping[int, float]) -> Working:
    """Each outcome as chance × (reward + γ × value). Of many, only the largest stand alone."""
    parts = [
        (way.chance * (way.reward + mdp.gamma * read[way.successor]), way)
        for way in mdp.transitions(state, action)
    ]
    if len(parts) > _MOST_TERMS:
        parts.sort(key=lambda part: -abs(part[0]))
    shown, rest = parts[:_MOST_TERMS], parts[_MOST_TERMS:]
    gamma = number(mdp.gamma, 6)
    terms = [
        Term(
            f"to {mdp.place_name(way.successor)}",
            f"{chance(way.chance)} × ({number(way.reward)} + {gamma} × {number(read[way.successor])})",
            value,
            (
                mdp.place_name(way.successor),
                chance(way.chance),
                number(way.reward),
                number(read[way.successor]),
            ),
        )
        for value, way in shown
    ]
    if rest:
        more, together = f"{len(rest)} more", chance(sum(way.chance for _, way in rest))
        terms.append(
            Term(
                more, f"chance {together} in all", sum(value for value, _ in rest), (more, together, "…", "…")
            )
        )
    q = sum(term.value for term in terms)
    return Working(
        mdp.action_title(action),
        "",
        "q",
        -math.inf if math.isnan(q) else q,
        tuple(terms),
        successors=tuple(way.successor for _, way in shown if way.successor < mdp.cells),
    )
