"""What can be chosen about a check. Importing this loads no numba."""

from collections.abc import Mapping
from typing import Any, Literal, get_args

from gridlab.errors import within
from gridlab.options import Option, defaults, parse_options
from gridlab.worlds.base import BaseWorld

AnswerKind = Literal["values", "q", "policy"]

JUDGED = {
    "policy-evaluation": "policy evaluation",
    "value-iteration": "value iteration",
    "policy-iteration": "policy iteration",
    "td": "TD(0)",
    "sarsa": "SARSA",
    "expected-sarsa": "Expected SARSA",
    "q-learning": "Q-learning",
}
"""The algorithms that a program can be judged as, and their names in a sentence."""

CHECK_OPTIONS = (
    Option(
        "tolerance",
        "Tolerance",
        "number",
        None,
        "How far a number may be off, or how much a policy may lose. "
        "It replaces the allowances for rounding, stopping and learning.",
        low=0,
        unset="automatic",
    ),
    Option(
        "kind",
        "Read as",
        "choice",
        None,
        "What the table holds, where its numbers could be more than one thing.",
        choices=get_args(AnswerKind),
        unset="automatic",
    ),
)


def check_options(world: BaseWorld, given: Mapping[str, object]) -> dict[str, Any]:
    """Each of CHECK_OPTIONS: as given, or else as the world's file has it."""
    with within("[check]"):
        saved = parse_options(CHECK_OPTIONS, world.check_options, "option")
    return defaults(CHECK_OPTIONS) | saved | parse_options(CHECK_OPTIONS, given, "option")
