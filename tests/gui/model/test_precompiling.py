"""The child process that compiles ahead of time. A script that idles stands in for it."""

import sys
import time

import numba
import psutil
import pytest

from gridlab.gui.model import precompiling
from gridlab.gui.model.jobs import Job
from gridlab.kernels import PRECOMPILE_FLAG, cache


@pytest.fixture
def children(tmp_path, monkeypatch):
    started, start = [], psutil.Popen.__init__

    def idle(child, words, **settings):
        assert words[-2:] == [PRECOMPILE_FLAG, str(psutil.Process().pid)]
        start(child, [sys.executable, "-c", "import time; time.sleep(60)"], **settings)
        started.append(child)

    monkeypatch.setattr(cache, "user_cache_path", lambda _: tmp_path / "cache")
    monkeypatch.setattr(cache, "_used", set())
    monkeypatch.setattr(psutil.Popen, "__init__", idle)
    return started


def ended(job):
    job.stop()
    job.join()


def test_apps_take_turns_with_an_idle_child_that_ends_with_them(children, qtbot):
    lowest = getattr(psutil, "IDLE_PRIORITY_CLASS", 19)
    first = Job(precompiling.precompile)
    qtbot.waitUntil(lambda: len(children) == 1 and children[0].nice() == lowest)
    second = Job(precompiling.precompile)
    time.sleep(0.3)
    assert len(children) == 1
    ended(first)
    assert not children[0].is_running()
    qtbot.waitUntil(lambda: len(children) == 2)
    ended(second)
    assert not children[1].is_running()


def test_a_complete_cache_needs_no_child(children):
    cache.cache_folder().mkdir(parents=True)
    cache.mark_complete()
    Job(precompiling.precompile).result()
    assert not children


def test_a_cache_that_cannot_be_written_gets_no_child(children, tmp_path):
    (tmp_path / "cache").write_text("a file is in the way")
    Job(precompiling.precompile).join()
    assert not children


def test_an_app_that_runs_as_plain_python_starts_no_child(children, monkeypatch):
    monkeypatch.setattr(numba.config, "DISABLE_JIT", 1)
    ended(Job(precompiling.precompile))
    assert not children
