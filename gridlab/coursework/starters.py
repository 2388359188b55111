"""The short programs that a student fills in."""

from importlib.resources import files

STARTERS = {
    "policy_evaluation": "Policy Evaluation",
    "value_iteration": "Value Iteration",
    "policy_iteration": "Policy Iteration",
    "q_learning": "Q-learning",
}


def starter_text(name: str) -> str:
    return (files("gridlab.resources") / "starters" / f"{name}.txt").read_text(encoding="utf-8")


def first_blank(source: str) -> int | None:
    """The first line to fill in, counted from 1, if this is a starter that has not been changed."""
    lines = source.splitlines()
    if all(lines != starter_text(name).splitlines() for name in STARTERS):
        return None
    return next(number for number, line in enumerate(lines, 1) if "# FILL IN" in line)
