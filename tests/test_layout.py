"""Rules of the source that import-linter can't hold."""

import ast
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import gridlab

PACKAGE = Path(gridlab.__file__).parent


def test_no_two_classes_share_a_name():
    homes = defaultdict(list)
    for path in PACKAGE.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.ClassDef):
                homes[node.name].append(path.relative_to(PACKAGE).as_posix())
    assert {name: paths for name, paths in homes.items() if len(paths) > 1} == {}


def test_the_renderer_and_a_headless_export_load_no_widgets(tmp_path):
    script = """
import importlib, pkgutil, sys
import gridlab.render
from gridlab.cli.main import main
for module in pkgutil.walk_packages(gridlab.render.__path__, "gridlab.render."):
    importlib.import_module(module.name)
print(main(["export", "frozenlake-4x4", "--plot", "trace", "-o", "a.svg"]))
print({"gridlab.gui", "PySide6.QtWidgets", "pyqtgraph"} & set(sys.modules))
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout == "0\nset()\n", done.stderr
