"""The manual's commands and examples work, and its links lead somewhere."""

import io
import re
import shlex
import sys
from contextlib import redirect_stdout
from dataclasses import replace
from pathlib import Path
from textwrap import dedent
from types import ModuleType

import pytest

import gridlab
from gridlab.algorithms.catalogue import CATALOGUE, OPTIONS
from gridlab.cli.arguments import COMMANDS
from gridlab.cli.main import main
from gridlab.formats.loading import BUNDLED
from gridlab.formats.world_file import parse_world
from gridlab.worlds.car_rental import CarRental
from gridlab.worlds.rules import RULE_OPTIONS
from gridlab.worlds.tiles import TILE_OPTIONS
from tests.coursework.filled_in import filled_in, saved

ROOT = Path(__file__).parents[2]
PAGES = {path.name: path for path in (ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")))}


def text_of(*names):
    return "".join(PAGES[name].read_text(encoding="utf-8") for name in names)


def blocks(name, language):
    return [dedent(block) for block in re.findall(rf"```{language}\n(.*?)```", text_of(name), re.DOTALL)]


def examples(language):
    return [pytest.param(block, id=name) for name in PAGES for block in blocks(name, language)]


@pytest.mark.parametrize("code", examples("python"))
def test_python_examples_run_even_into_a_windows_pipe(code, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with redirect_stdout(io.TextIOWrapper(io.BytesIO(), "cp1252")):
        exec(code, {})


def test_the_worked_example_is_an_algorithm(monkeypatch):
    """Where nothing slips, the rate of bad news makes no difference in the end: it finds the best way."""
    module = ModuleType("gridlab.algorithms.learning.example")
    exec(blocks("extending.md", "python")[0], vars(module))
    monkeypatch.setitem(sys.modules, module.__name__, module)
    monkeypatch.setitem(
        CATALOGUE, "example", replace(CATALOGUE["q-learning"], home="learning.example:HopefulQLearning")
    )
    run = gridlab.Run("cliff-walking", "example", episodes=2000)
    run.finish()
    assert run.result().greedy_value == -13
    assert "half of α" in str(run.algorithm.explain(36))


@pytest.mark.parametrize("text", examples("toml"))
def test_world_files_open(text):
    parse_world(text).check()


@pytest.mark.parametrize(
    "line",
    [
        line
        for name in PAGES
        for block in blocks(name, "console")
        for line in re.findall(r"^gridlab ((?:list|solve|run|compare)\b.*)", block, re.MULTILINE)
    ],
)
def test_commands_succeed(line, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    saved(tmp_path, filled_in("q_learning"), "learner.py")
    assert main(shlex.split(line, comments=True)) == 0


@pytest.mark.parametrize("name", PAGES)
def test_links_lead_somewhere(name):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text_of(name)):
        path = PAGES[name].parent / target if target else PAGES[name]
        assert path.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]


def test_every_name_is_described():
    keys = [option.name for option in (*RULE_OPTIONS, *TILE_OPTIONS, *CarRental.parameter_options)]
    flags = [f"--{name.replace('_', '-')}" for name in OPTIONS]
    assert [name for name in (*BUNDLED, *keys) if f"`{name}`" not in text_of("worlds.md")] == []
    assert [
        name for name in (*CATALOGUE, *flags) if f"`{name}`" not in text_of("planning.md", "learning.md")
    ] == []
    assert [name for name in COMMANDS if f"`gridlab {name}" not in text_of("scripting.md")] == []
