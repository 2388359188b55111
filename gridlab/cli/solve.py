"""gridlab solve and gridlab run."""

import json
from argparse import Namespace

from gridlab.cli.given import world_from
from gridlab.cli.progress import progress_bar
from gridlab.collector import uncollected
from gridlab.runs.result import Result, solve


def run(arguments: Namespace) -> int:
    world = world_from(arguments)
    with progress_bar(arguments.command) as progress:
        if arguments.command == "solve":
            result = solve(world, progress=progress)
        else:
            from gridlab.cli.starting import start_run  # loads every kind of algorithm

            running = start_run(world, arguments.algorithm, arguments, progress)
            running.finish()
            result = running.result()
        text = _text(result, arguments.json)
    print(text)
    return 0


@uncollected()
def _text(result: Result, as_json: bool) -> str:
    return json.dumps(result.to_json(), allow_nan=False, check_circular=False) if as_json else str(result)
