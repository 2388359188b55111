"""What can be chosen about a check. Importing this loads no numba."""

from typing import Literal, get_args

from gridlab.options import Option

AnswerKind = Literal["values", "q", "policy"]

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
