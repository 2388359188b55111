"""Guessing which function of a program to call, and which algorithm it is meant to be."""

import ast
import re

from gridlab.coursework.code_answers import likely_algorithm
from gridlab.programs.program import Program
from gridlab.programs.recording import Recording, Table

_JUDGED = re.compile(r"policy ?iter|value ?iter|eval|sarsa|q ?learn|\btd")
_UNJUDGED = re.compile(r"monte|\bmc\b|dyna|double|reinforce|actor|lambda|trace|\bn ?step")
"""Words that name algorithms: those that gridlab can judge, and learners that it can't."""


def likely_function(program: Program) -> str | None:
    """In a file that only defines functions, one named after an algorithm, or the last that none uses."""
    try:
        statements = ast.parse(program.source).body
    except (SyntaxError, ValueError, RecursionError):
        return None
    functions = {each.name: each for each in statements if isinstance(each, ast.FunctionDef)}
    own = {each.name for each in statements if isinstance(each, ast.FunctionDef | ast.ClassDef)}
    rest = [each for each in statements if not isinstance(each, ast.FunctionDef | ast.ClassDef)]
    for node in (node for each in rest for node in ast.walk(each)):
        if isinstance(node, ast.For | ast.While) or (isinstance(node, ast.Name) and node.id in own):
            return None
    used = {
        node.id
        for name, function in functions.items()
        for node in ast.walk(function)
        if isinstance(node, ast.Name) and node.id != name
    }

    def promise(name: str) -> tuple[bool, bool]:
        return bool(_JUDGED.search(_words(name)) or _UNJUDGED.search(_words(name))), name not in used

    return max(reversed(functions), key=promise, default=None)


def likely_algorithms(recording: Recording, table: Table | None) -> list[str]:
    """The likeliest and, unless its names say that, the others of its kind. Empty if it can't be judged."""
    program, likeliest = recording.program, likely_algorithm(recording)
    names, learns = _words(f"{program.function} {program.path.stem}"), len(recording.transitions) > 0
    is_named = bool(_JUDGED.search(names))
    if learns and (_UNJUDGED.search(names) or not (is_named or _updates_as_it_goes(recording, table))):
        return []
    kinds = (
        ("q-learning", "sarsa", "expected-sarsa"),
        ("value-iteration", "policy-iteration", "policy-evaluation"),
    )
    others = () if is_named else next((kind for kind in kinds if likeliest in kind), ())
    return list(dict.fromkeys([likeliest, *others]))


def _updates_as_it_goes(recording: Recording, table: Table | None) -> bool:
    """Whether most steps change at most one number, as a one-step method's do."""
    steps = recording.writes["step"][recording.writes_to(table)].tolist() if table else []
    steps = [step for step in steps if step]
    return len(set(steps)) >= 0.7 * len(steps)


def _words(name: str) -> str:
    return " ".join(re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))
