"""Every algorithm, by name. To add one, write an Algorithm and list its Entry."""

from gridlab.algorithms.learning.entries import LEARNERS
from gridlab.algorithms.planning.entries import PLANNERS
from gridlab.algorithms.protocol import Entry
from gridlab.errors import unknown

CATALOGUE = {entry.name: entry for entry in (*PLANNERS, *LEARNERS)}
DEFAULT = "policy-iteration"
OPTIONS = {option.name: option for entry in reversed(CATALOGUE.values()) for option in entry.options}
"""Every option that some algorithm takes."""


def entry_named(name: object) -> Entry:
    key = str(name).strip().lower().replace("_", "-").replace(" ", "-")
    if key not in CATALOGUE:
        raise unknown("algorithm", name, CATALOGUE)
    return CATALOGUE[key]
