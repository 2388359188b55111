"""gridlab solve and gridlab run."""

import json
from argparse import Namespace

from gridlab.cli.arguments import options_from, world_from
from gridlab.cli.progress import progress_bar
from gridlab.runs.result import Result, solve
from gridlab.runs.run import Run


def run(arguments: Namespace) -> int:
    world = world_from(arguments)
    with progress_bar(arguments.command) as progress:
        if arguments.command == "solve":
            result = solve(world, progress=progress)
        else:
            running = Run(world, arguments.algorithm, progress=progress, **options_from(arguments))
            running.finish()
            result = running.result()
        text = _text(result, arguments.json)
    print(text)
    return 0


def _text(result: Result, as_json: bool) -> str:
    return json.dumps(result.to_json(), allow_nan=False, check_circular=False) if as_json else str(result)
