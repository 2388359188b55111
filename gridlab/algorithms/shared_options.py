"""Options that planners and learners both take."""

from gridlab.options import Option

SEED = Option("seed", "Seed", "integer", 0, "The same seed gives the same run.", 0, 2**32 - 1)
POLICY = Option(
    "policy",
    "First policy",
    "text",
    "uniform",
    "uniform, random (deterministic, seeded), painted, an action's name, chances such as 0.2,0.8, or a file.",
    choices=("uniform", "random", "painted"),
    phrase="first policy: {}",
)
INITIAL_VALUE = Option(
    "initial_value",
    "Initial value",
    "number",
    0.0,
    "The first estimate of every value. Terminal states stay 0.",
)
EPISODES = Option(
    "episodes", "Episodes", "integer", None, "Stop after this many episodes.", 0, unset="automatic"
)
