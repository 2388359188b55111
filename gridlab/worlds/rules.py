"""The rules that hold all over a world."""

from dataclasses import dataclass

from gridlab.errors import InputError
from gridlab.mdp import DIRECTIONS
from gridlab.options import Option


@dataclass(frozen=True)
class Rules:
    gamma: float = 0.9
    success: float = 1.0
    step_reward: float = 0.0
    bump_reward: float | None = None
    terminal_reward: str = "enter"
    time_limit: int = 0
    actions: tuple[str, ...] = DIRECTIONS


GAMMA = Option("gamma", "Discount γ", "number", Rules.gamma, "What a reward one step later is worth.", 0, 1)
TIME_LIMIT = Option(
    "time_limit",
    "Time limit",
    "integer",
    Rules.time_limit,
    "Steps after which an episode is cut off, or 0 for none. It never affects values.",
    0,
    1e9,
    words={0: "none"},
)
RULE_OPTIONS = (
    GAMMA,
    Option(
        "success",
        "Move succeeds",
        "number",
        Rules.success,
        "The chance of the intended move. The two sideways moves share the rest.",
        0,
        1,
    ),
    Option(
        "step_reward",
        "Step reward",
        "number",
        Rules.step_reward,
        "Paid for landing on a tile that has no reward of its own.",
    ),
    TIME_LIMIT,
    Option(
        "bump_reward",
        "Bump reward",
        "number",
        Rules.bump_reward,
        "Paid instead when a move ends on the cell where it began.",
        unset="as any step",
    ),
    Option(
        "terminal_reward",
        "Goals pay on",
        "choice",
        Rules.terminal_reward,
        "Whether a goal or hole pays on entering it, or on one more step that leaves it.",
        choices=("enter", "exit"),
        words={"enter": "entering", "exit": "leaving"},
    ),
    Option("actions", "Actions", "subset", Rules.actions, "The moves on offer.", choices=DIRECTIONS),
)


def refuse_stray_rule(key: str) -> None:
    """Raise InputError if a key that a file has outside [rules] is a rule."""
    if any(key == option.name for option in RULE_OPTIONS):
        raise InputError(f"{key} is a rule: put it below a line [rules]")
