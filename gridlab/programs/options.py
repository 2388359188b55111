"""What can be chosen about a run of a program."""

from dataclasses import replace

from gridlab.algorithms.shared_options import EPISODES, SEED
from gridlab.options import Option

_OWN = "the program's"

TIMEOUT = Option(
    "timeout", "Time allowed", "number", 60.0, "Stop the program after this many seconds.", 0.1, 86_400
)
TABLE = Option(
    "table", "Table", "text", None, "The variable to follow, where several could be it.", unset="automatic"
)
PROGRAM_OPTIONS = (
    Option("theta", "Stop at Δ < θ", "number", None, "The function's θ.", low=1e-300, unset=_OWN),
    Option("alpha", "Step size α", "number", None, "The function's α.", 0, 1e9, unset=_OWN),
    Option("epsilon", "Exploration ε", "number", None, "The function's ε.", 0, 1, unset=_OWN),
    replace(EPISODES, help="The function's count of episodes.", unset=_OWN),
    SEED,
    TIMEOUT,
)
