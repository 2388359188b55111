import re
from pathlib import Path

import pytest

from gridlab.worlds.car_rental import CarRental
from gridlab.worlds.file import parse_world
from gridlab.worlds.loading import BUNDLED
from gridlab.worlds.rules import RULE_OPTIONS
from gridlab.worlds.tiles import TILE_OPTIONS


def page(name):
    return (Path(__file__).parents[2] / "docs" / name).read_text(encoding="utf-8")


@pytest.mark.parametrize("name", ["worlds.md", "checking.md"])
def test_the_examples_work(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples = re.findall(r"```(python|toml)\n(.*?)```", page(name), re.DOTALL)
    assert examples
    for language, example in examples:
        if language == "python":
            exec(example, {})
        else:
            parse_world(example).check()


def test_every_world_and_key_is_described():
    keys = [option.name for option in (*RULE_OPTIONS, *TILE_OPTIONS, *CarRental.parameter_options)]
    assert [name for name in (*BUNDLED, *keys) if f"`{name}`" not in page("worlds.md")] == []
