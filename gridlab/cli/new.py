"""gridlab new."""

from argparse import Namespace

from gridlab.algorithms.shared_options import SEED
from gridlab.cli.given import rules_from, typed
from gridlab.cli.progress import progress_bar
from gridlab.errors import InputError
from gridlab.formats.world_file import world_text
from gridlab.worlds.generators import GENERATOR_OPTIONS, new

_MOST_WORLDS = 10_000


def run(arguments: Namespace) -> int:
    options = typed(arguments, GENERATOR_OPTIONS.values()) | rules_from(arguments)
    seeds, output = _seeds(options.pop("seed", "0")), arguments.output
    if len(seeds) > 1 and "{seed}" not in (output or ""):
        raise InputError("several seeds need a name for each file, as in -o lake-{seed}.gridlab")
    with progress_bar("new") as progress:
        for index, seed in enumerate(seeds):
            world = new(arguments.kind, arguments.size, seed=seed, **options)
            if output:
                world.save(output.replace("{seed}", str(seed)))
            else:
                print(world_text(world), end="")
            progress((index + 1) / len(seeds))
    return 0


def _seeds(text: str) -> range:
    """One seed, or with '1..30' all from the first to the last."""
    ends = [SEED.parse(end) for end in text.split("..", 1)]
    if not 0 <= ends[-1] - ends[0] < _MOST_WORLDS:
        raise InputError(f"a range of seeds must rise, and hold at most {_MOST_WORLDS:,}, not {text!r}")
    return range(ends[0], ends[-1] + 1)
