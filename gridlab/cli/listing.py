"""gridlab list."""

import json
from argparse import Namespace

from gridlab.algorithms.catalogue import CATALOGUE
from gridlab.coursework.lessons import lesson_titles
from gridlab.formats.loading import bundled_titles


def run(arguments: Namespace) -> int:
    groups = {
        "worlds": bundled_titles(),
        "lessons": lesson_titles(),
        "algorithms": {name: spec.summary for name, spec in CATALOGUE.items()},
    }
    if arguments.json:
        print(json.dumps(groups))
    else:
        for title, group in groups.items():
            print(title.capitalize(), *(f"  {name:32}{text}" for name, text in group.items()), sep="\n")
    return 0
