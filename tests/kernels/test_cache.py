"""The kernel cache costs only time, whatever is wrong with it. These also watch the hooks into numba."""

import importlib
import os
import subprocess
import sys
import time

import numpy as np
import pytest

import gridlab.algorithms.learning.q_learning  # noqa: F401
from gridlab.kernels import cache
from gridlab.kernels.jit import kernel


def total(numbers):
    found = 0.0
    for number in numbers:
        found += number
    return found


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "user_cache_path", lambda _: tmp_path)
    return tmp_path / "kernels"


def was_cached():
    """Run the kernel as a new process would."""
    compiled = kernel(total)
    assert compiled(np.arange(5.0)) == 10
    return bool(compiled._cache_hits)


def test_a_kernel_is_compiled_once(folder):
    assert [was_cached(), was_cached()] == [False, True]
    assert len(list(folder.iterdir())) == 1


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[: len(data) // 2],
        lambda data: data[:900] + bytes(50 * [0xCC]) + data[950:],
    ],
)
def test_a_damaged_file_is_replaced(folder, damage):
    was_cached()
    (path,) = folder.iterdir()
    path.write_bytes(damage(path.read_bytes()))
    assert [was_cached(), was_cached()] == [False, True]


def test_a_cache_that_cannot_be_written_is_done_without(folder):
    folder.write_text("a file is in the way")
    assert [was_cached(), was_cached()] == [False, False]


def test_the_name_covers_every_source_that_is_compiled_in(folder, monkeypatch):
    covered = cache.imported_by("gridlab.algorithms.learning.q_learning")
    assert {"gridlab.mdp", "gridlab.kernels.sampling", "gridlab.algorithms.learning.environment"} <= covered
    was_cached()
    unchanged = cache._source
    monkeypatch.setattr(
        cache, "_source", lambda name: (b"edited", []) if name == "gridlab.kernels.jit" else unchanged(name)
    )
    assert not was_cached()


def test_a_process_that_outlives_an_upgrade_leaves_no_stale_kernel(folder, tmp_path, monkeypatch):
    path = tmp_path / "upgraded.py"
    source = "from gridlab.kernels.jit import kernel\n@kernel\ndef version(): return {}\n"
    monkeypatch.syspath_prepend(tmp_path)
    path.write_text(source.format(1))
    old = importlib.import_module("upgraded")
    path.write_text(source.format(22))
    assert old.version() == 1
    del sys.modules["upgraded"]
    cache._source.cache_clear()  # as in a new process
    assert importlib.import_module("upgraded").version() == 22


def test_old_caches_go_away(folder):
    (folder / "0badf00d").mkdir(parents=True)
    for name, days in (("0badf00d/kernel.nbi", 0), ("unused", cache.UNUSED_DAYS + 1), ("recent", 1)):
        (folder / name).write_text("")
        os.utime(folder / name, (time.time() - days * 86400,) * 2)
    was_cached()
    assert sorted(path.name.split("-")[0] for path in folder.iterdir()) == ["recent", "total"]


def test_the_cache_is_complete_until_a_listed_kernel_goes(folder, monkeypatch):
    monkeypatch.setattr(cache, "_used", set())
    was_cached()
    assert not cache.is_complete()
    cache.mark_complete()
    (path,) = folder.glob("total-*")
    os.utime(path, (0, 0))
    assert cache.is_complete() and time.time() - path.stat().st_mtime < 3600
    path.unlink()
    assert not cache.is_complete()


@pytest.mark.parametrize(("setting", "value"), [("BOUNDSCHECK", 1), ("OPT", 1)])
def test_kernels_for_other_numba_settings_do_not_count(folder, monkeypatch, setting, value):
    monkeypatch.setattr(cache, "_used", set())
    was_cached()
    cache.mark_complete()
    monkeypatch.setattr(cache.numba.config, setting, type(cache.numba.config.OPT)(value))
    assert not cache.is_complete()
    assert not was_cached()


BUNDLED = """
import pathlib, sys
folder, sys.executable, sys.frozen = pathlib.Path(sys.argv[1]), sys.argv[2], True
from gridlab.kernels import cache
cache.user_cache_path = lambda _: folder
for module in sys.argv[3:]:
    __import__(module)
import numpy as np
from gridlab.algorithms.learning.gradients import _sum_ahead as kernel
kernel(np.ones(2), np.zeros(2, np.int64), 0.5)
print(bool(kernel._cache_hits))
"""


def test_the_bundles_two_programs_share_their_kernels(tmp_path):
    """numba's own cache stamps a frozen program's kernels with its executable's time and size."""
    app, commands = tmp_path / "gridlab.exe", tmp_path / "gridlab-cli.exe"
    app.write_text("one size")
    commands.write_text("and another")

    def found(*words):
        return subprocess.check_output([sys.executable, "-c", BUNDLED, tmp_path, *words], text=True).strip()

    assert [found(app, "gridlab.cli.precompile"), found(commands)] == ["False", "True"]
    assert len(list((tmp_path / "kernels").iterdir())) == 1


def test_a_kernel_counts_no_references():
    """Without the private option `_nrt`, numba would let a kernel allocate."""
    with pytest.raises(Exception, match="NRT required"):
        kernel(lambda size: np.zeros(size).sum())(3)
