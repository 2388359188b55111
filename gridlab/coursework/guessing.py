"""Guessing which function of a program to call, and which algorithm it is meant to be."""

import ast
import re
from dataclasses import replace

from gridlab.algorithms.recorded_arithmetic import AHEAD
from gridlab.programs.program import Program
from gridlab.programs.recording import Recording, Table

_JUDGED = re.compile(r"policy ?iter|value ?iter|eval|sarsa|q ?learn|\btd")
_UNJUDGED = re.compile(r"monte|\bmc\b|dyna|double|reinforce|actor|lambda|trace|\bn ?step")
"""Words that name algorithms: those that gridlab can judge, and learners that it can't."""
_NAMED = {
    "expected": "expected-sarsa",
    "sarsa": "sarsa",
    "policyiter": "policy-iteration",
    "valueiter": "value-iteration",
    "qlearn": "q-learning",
    "eval": "policy-evaluation",
}


def with_function(program: Program, algorithm: str | None) -> Program:
    """The program, with the function to call if none was named and it is no script."""
    return program if program.function else replace(program, function=_likely_function(program, algorithm))


def _likely_function(program: Program, algorithm: str | None) -> str | None:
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

    def promise(name: str) -> tuple[bool, ...]:
        is_named = bool(_JUDGED.search(_words(name)) or _UNJUDGED.search(_words(name)))
        return _named(name)[:1] == [algorithm], is_named, name not in used

    return max(reversed(functions), key=promise, default=None)


def likely_algorithm(recording: Recording) -> str:
    """A guess, from the program's name, its tables, and whether it learns as it moves."""
    program, main = recording.program, recording.table()
    named = [*_named(program.function or ""), *_named(program.path.stem)]
    steps = recording.writes["step"][recording.writes_to(main)] if main else ()
    if main and len(set(steps)) > 2:
        return "td" if main.width == 1 else next((each for each in named if each in AHEAD), "q-learning")
    if main and main.width > 1 and len(recording.transitions):
        return "q-learning"
    policies = [each for each in recording.tables if each.kind == "policy"]
    if recording.policy is not None and not any(each.returned for each in policies):
        named.append("policy-evaluation")
    if sum("eval" in name or "improve" in name for name in program.functions) and policies:
        named.append("policy-iteration")
    return next((each for each in named if each not in AHEAD), "value-iteration")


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


def _named(name: str) -> list[str]:
    """The algorithms that a name suggests, the likeliest first."""
    letters = _words(name).replace(" ", "")
    return [algorithm for word, algorithm in _NAMED.items() if word in letters]


def _words(name: str) -> str:
    return " ".join(re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))
