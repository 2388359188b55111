"""gridlab [WORLD]: open the app."""

from argparse import Namespace
from pathlib import Path

from gridlab.cli.arguments import rules_from
from gridlab.gui.app import main
from gridlab.worlds.loading import BUNDLED, load_draft


def run(arguments: Namespace) -> int:
    name = arguments.world or BUNDLED[0]
    world = load_draft(name).with_rules(**rules_from(arguments))
    return main(world, None if name in BUNDLED else Path(name))
