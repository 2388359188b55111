"""What an experiment can measure after each episode, or for a planner after each sweep."""

from typing import NamedTuple

from gridlab.options import Option


class Measure(NamedTuple):
    label: str
    title: str
    """The heading of its chart."""
    help: str
    exact: bool = True
    """Whether it needs the true model. For a planner, a measure of episodes is their exact expectation."""


MEASURES = {
    "reward": Measure("Reward", "Reward per episode", "The plain sum of an episode's rewards.", False),
    "return": Measure("Return", "Return per episode", "The discounted sum of an episode's rewards.", False),
    "steps": Measure("Steps", "Steps per episode", "An episode's length.", False),
    "rms": Measure("RMS error", "RMS error", "The root mean square distance from the true values."),
    "error": Measure("Largest error", "Largest error", "The largest distance from the true values."),
    "start_value": Measure("Start value", "Exact start value", "The value of the policy that is followed."),
    "greedy_value": Measure("Greedy value", "Exact greedy value", "The same for the best-looking actions."),
    "objective": Measure("Objective", "Exact objective", "A learner's chosen objective, without exploring."),
    "improvements": Measure("Improvements", "Improvements", "Policy iteration's, so far.", False),
    "sweeps": Measure("Sweeps", "Sweeps", "A planner's, so far.", False),
    "backups": Measure("Backups", "Backups", "Updates so far. A learner makes one for each step.", False),
    "seconds": Measure("Seconds", "Seconds", "A run's time so far.", False),
}
OF_EPISODES = ("reward", "return", "steps")
ERRORS = ("rms", "error")
COSTS = ("improvements", "sweeps", "backups", "seconds")

MEASURE = Option(
    "measure",
    "Measure",
    "text",
    None,
    f"What to measure: one or more of {', '.join(MEASURES)}. Without it, what suits the algorithms.",
    unset="automatic",
)
