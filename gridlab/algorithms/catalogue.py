"""Every algorithm, by name. To add one, write an Algorithm and list its AlgorithmSpec."""

from gridlab.algorithms.learning.specs import LEARNERS
from gridlab.algorithms.planning.specs import PLANNERS
from gridlab.algorithms.protocol import AlgorithmSpec
from gridlab.errors import unknown

CATALOGUE = {spec.name: spec for spec in (*PLANNERS, *LEARNERS)}
DEFAULT = "policy-iteration"
OPTIONS = {option.name: option for spec in reversed(CATALOGUE.values()) for option in spec.options}
"""Every option that some algorithm takes."""


def spec_named(name: object) -> AlgorithmSpec:
    key = str(name).strip().lower().replace("_", "-").replace(" ", "-")
    if key not in CATALOGUE:
        raise unknown("algorithm", name, CATALOGUE)
    return CATALOGUE[key]
