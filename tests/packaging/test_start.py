"""The set-up script, with the commands that it would run recorded instead."""

import importlib.util
import re
import signal
import subprocess
import tomllib
from pathlib import Path
from types import SimpleNamespace

import pytest

from gridlab.render.headless import DEBIAN_PACKAGES

ROOT = Path(__file__).parents[2]


@pytest.fixture
def start(tmp_path):
    spec = importlib.util.spec_from_file_location("start", ROOT / "packaging" / "start.py")
    start = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(start)
    start.VENV, start.PINS, start.ran = tmp_path / "venv", tmp_path / "pins", []
    start.PYTHON = start.VENV / "python"
    start.PINS.write_text("numpy==1")

    def record(*command, silently=False):
        start.ran.append(" ".join(map(str, command)))
        start.VENV.mkdir(exist_ok=True)
        start.PYTHON.touch(), (start.VENV / "pip").touch()
        return True

    start.succeeds = record
    return start


@pytest.fixture
def debian(start, monkeypatch):
    """Has all but libegl1, which was removed, and has glib under a newer name."""
    others = set(start.SYSTEM_PACKAGES.split()) - {"libegl1", "libglib2.0-0"}
    lines = ["config-files libegl1 ", "installed libglib2.0-0t64 libglib2.0-0 (= 2.80), other"]
    listing = "\n".join(lines + [f"installed {name} " for name in others])
    monkeypatch.setattr(subprocess, "run", lambda *_, **__: SimpleNamespace(stdout=listing))
    monkeypatch.setattr(start.shutil, "which", lambda name: name)
    return lambda user: monkeypatch.setattr(start.os, "geteuid", lambda: user, raising=False)


def test_packages_are_installed_only_when_something_is_new(start):
    for for_testing in (False, False, True, True, False):
        start.install_gridlab(for_testing)
    assert [command.endswith("[test,lint]") for command in start.ran if "pip install" in command] == [
        False,
        True,
    ]
    start.PINS.write_text("numpy==2")
    start.install_gridlab(False)
    assert len(start.ran) == 4  # one environment, three installations


def test_where_the_pins_do_not_fit_the_newest_wheels_are_installed(start):
    record = start.succeeds
    start.succeeds = lambda *command, **_: record(*command) and "--constraint" not in command
    start.install_gridlab(False)
    pinned, newest = start.ran[1:]
    assert "--constraint" in pinned and "--constraint" not in newest
    assert "--only-binary=:all:" in pinned and "--only-binary=:all:" in newest


@pytest.mark.parametrize("installed_before", [False, True])
def test_a_failed_installation_removes_only_an_environment_that_it_made(start, installed_before):
    record = start.succeeds
    if installed_before:
        start.install_gridlab(False)
    start.succeeds = lambda *command, **_: record(*command) and "pip" not in command
    with pytest.raises(SystemExit, match=r"for Python 3\.\d+.* pip's own reason is above"):
        start.install_gridlab(True)
    assert start.VENV.exists() == installed_before
    start.succeeds = record
    start.install_gridlab(True)
    assert "pip install" in start.ran[-1]


def test_root_installs_only_what_is_missing(start, debian):
    debian(0)
    start.install_system_packages()
    assert start.ran[-1] == "apt-get install -qq -y --no-install-recommends libegl1"


@pytest.mark.parametrize("agrees", [False, True])
def test_others_see_the_command_and_are_asked(start, debian, capsys, agrees):
    debian(1000)
    start.agrees = lambda question: agrees
    start.install_system_packages()
    assert "sudo apt-get install" in capsys.readouterr().err
    assert [command.split()[0] for command in start.ran] == ["sudo", "sudo"] * agrees


def test_on_windows_an_interrupt_is_left_to_the_app(start, monkeypatch):
    def app(command):
        signal.raise_signal(signal.SIGINT)
        return 7

    start.WINDOWS, start.install_system_packages = True, lambda: None
    monkeypatch.setattr(subprocess, "call", app)
    before = signal.getsignal(signal.SIGINT)
    try:
        assert start.main([]) == 7
    finally:
        signal.signal(signal.SIGINT, before)


def test_it_installs_all_that_the_app_asks_for(start):
    assert set(DEBIAN_PACKAGES.split()) <= set(start.SYSTEM_PACKAGES.split())


def test_every_dependency_is_pinned():
    def names(requirements):
        return {re.match(r"[\w-]*", each)[0].lower().replace("_", "-") for each in requirements}

    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    extras = project["optional-dependencies"]
    pins = (ROOT / "packaging" / "requirements.txt").read_text().splitlines()
    assert names(project["dependencies"] + extras["test"] + extras["lint"]) <= names(pins)
    assert all(re.fullmatch(r"#.*|[\w-]+==[\w.]+", pin) for pin in pins)
