"""python -m tests.benchmarks [NAME ...] [--sizes N ...]

A benchmark is a module of this folder with a function `measure(sizes)` that yields rows (see harness.py).
"""

import argparse
from importlib import import_module
from pathlib import Path

from tests.benchmarks.harness import print_table


def main():
    paths = sorted(Path(__file__).parent.glob("[!_]*.py"))
    names = [path.stem for path in paths if "\ndef measure(" in path.read_text(encoding="utf-8")]
    parser = argparse.ArgumentParser("python -m tests.benchmarks")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"{', '.join(names)} (default: all)")
    parser.add_argument("--sizes", nargs="+", type=int, default=[100, 300, 1000], help="the worlds' sides")
    arguments = parser.parse_args()
    if strangers := set(arguments.names) - set(names):
        parser.error(f"no benchmark {', '.join(strangers)}; choose from {', '.join(names)}")
    for name in arguments.names or names:
        module = import_module(f"tests.benchmarks.{name}")
        print(f"\n## {name}: {module.__doc__.splitlines()[0]}\n")
        print_table(module.measure(arguments.sizes))


if __name__ == "__main__":
    main()
