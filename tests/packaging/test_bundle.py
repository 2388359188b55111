"""The parts of the bundle's recipe that can be tried without building it."""

import configparser
import os
import runpy
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import gridlab
from gridlab.algorithms.catalogue import CATALOGUE
from gridlab.cli.arguments import COMMANDS
from gridlab.kernels.cache import imported_by

RECIPE = Path(__file__).parents[2] / "packaging" / "bundle"


def test_modules_that_are_imported_by_name_are_collected_and_kernels_keep_their_source():
    contents = runpy.run_path(RECIPE / "contents.py")
    homes = {type(gridlab.Run("short-corridor", name).algorithm).__module__ for name in CATALOGUE}
    commands = {f"gridlab.cli.{name}" for name in COMMANDS.keys() - {"list", "run"}}
    assert homes | commands <= contents["MODULES"].keys()
    assert set().union(*map(imported_by, homes)) <= set(contents["KEPT_AS_SOURCE"])
    assert "gridlab.gui.app.window" in contents["MODULES"].keys() - contents["KEPT_AS_SOURCE"]


def test_notices_cover_what_is_bundled_and_nothing_else():
    text = runpy.run_path(RECIPE / "notices.py")["notices_for"]([np.__file__])
    assert f"numpy {np.__version__}" in text and "NumPy Developers" in text
    assert "GNU LESSER GENERAL PUBLIC LICENSE" in text and "\n  pytest" not in text
    assert "STIX Fonts Project" in text and "SIL OPEN FONT LICENSE" in text


@pytest.mark.skipif(sys.platform != "linux", reason="desktop entries are Linux's")
def test_the_desktop_entry_points_at_the_bundle_and_can_be_removed(tmp_path):
    bundle, data = tmp_path / "my apps" / "gridlab", tmp_path / "data"
    shutil.copytree(RECIPE / "linux", bundle / "desktop")
    (bundle / "desktop" / "gridlab.svg").write_text("<svg/>")
    script = shutil.copy(RECIPE / "add-to-desktop.sh", bundle)
    environment = os.environ | {"XDG_DATA_HOME": str(data)}
    subprocess.run([script], env=environment, check=True)
    entry = configparser.ConfigParser(interpolation=None)
    entry.read(data / "applications" / "gridlab.desktop")
    assert shlex.split(entry["Desktop Entry"]["Exec"]) == [str(bundle / "gridlab"), "%f"]
    assert entry["Desktop Entry"]["MimeType"].strip(";") in (data / "mime/packages/gridlab.xml").read_text()
    subprocess.run([script, "--remove"], env=environment, check=True)
    assert not list(data.rglob("gridlab.*"))
