"""The planners, as the catalogue lists them."""

from dataclasses import replace

from gridlab.algorithms.protocol import AlgorithmSpec
from gridlab.algorithms.shared_options import EPISODES, INITIAL_VALUE, POLICY, SEED
from gridlab.options import Option

UNITS = ("backup", "sweep", "phase")
ORDERS = ("synchronous", "in-place", "random", "prioritized", "trajectory")

_SWEEPING = (
    Option(
        "order",
        "Update order",
        "choice",
        "synchronous",
        "Which cell is backed up next: all from the old values, row by row, any at random, "
        "the one with the largest Bellman error, or the one that the agent stands on.",
        choices=ORDERS,
        phrase="{} updates",
    ),
    Option(
        "theta",
        "Stop at Δ < θ",
        "number",
        None,
        "Stop once a sweep changes no value by this much. "
        "Without it, once no value changes by more than a billionth of its own size, or less as γ nears 1.",
        low=1e-300,
        unset="automatic",
    ),
    INITIAL_VALUE,
)
_COUNTS = (
    SEED,
    Option(
        "sweeps", "Stop after sweeps", "integer", None, "Stop after this many sweeps.", 0, unset="no limit"
    ),
    replace(EPISODES, label="Stop after episodes", unset="no limit", needs=("order", "trajectory")),
)
_EXACT = Option(
    "exact",
    "Linear solve",
    "switch",
    False,
    "Evaluate by solving the linear equations at once.",
    excludes="evaluation_sweeps",
)
_EVALUATION_SWEEPS = Option(
    "evaluation_sweeps",
    "Sweeps per evaluation",
    "integer",
    None,
    "Improve after this many sweeps, whether or not the values have settled.",
    low=1,
    unset="until settled",
    excludes="exact",
)

PLANNERS = (
    AlgorithmSpec(
        "policy-evaluation",
        "Policy evaluation",
        "The values of one fixed policy.",
        (replace(POLICY, label="Policy", phrase="policy: {}"), *_SWEEPING, _EXACT, *_COUNTS),
        "planning.policy_evaluation:PolicyEvaluation",
        UNITS,
        takes_hand_steps=True,
    ),
    AlgorithmSpec(
        "policy-iteration",
        "Policy iteration",
        "Evaluate the policy, make it greedy, and repeat until it stays the same.",
        (_EVALUATION_SWEEPS, POLICY, *_SWEEPING, _EXACT, *_COUNTS),
        "planning.policy_iteration:PolicyIteration",
        UNITS,
        takes_hand_steps=True,
    ),
    AlgorithmSpec(
        "value-iteration",
        "Value iteration",
        "Give each cell the value of its best action, sweep after sweep.",
        (*_SWEEPING, *_COUNTS),
        "planning.value_iteration:ValueIteration",
        UNITS,
        takes_hand_steps=True,
    ),
    AlgorithmSpec(
        "optimum",
        "Optimum (live)",
        "The exact answer, which follows every edit.",
        (),
        "",  # runs/live_optimum.py: no algorithm may know the optimum
        UNITS,
        takes_steps=False,
    ),
)
