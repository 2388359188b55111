"""A program runs unchanged in a child process, within limits, and its writes are recorded."""

import json
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest

import gridlab
from gridlab.programs import process
from gridlab.programs.program import Program
from gridlab.programs.running import record

LAKE = gridlab.load("frozenlake-4x4")


@pytest.fixture
def run(tmp_path):
    def run(source, name="mine.py", progress=None, **options):
        (tmp_path / name.partition(":")[0]).write_text(source, "utf-8")
        return record(LAKE, Program.named(f"{tmp_path / name}"), options, progress=progress)

    return run


def test_each_write_has_its_line_state_and_number(run):
    recording = run(
        "V = [0.0] * 16\nfor sweep in (1, 2):\n    for s in (3, 5):\n        V[s] += s\nprint('γ')"
    )
    writes, table = recording.writes[16:], recording.table("V")
    assert writes[["line", "state", "value"]].tolist() == [(4, 3, 3), (4, 5, 5), (4, 3, 6), (4, 5, 10)]
    assert recording.sweep_starts(table).tolist() == [16, 18]
    assert recording.numbers(table)[[3, 5], 0].tolist() == [6, 10]
    assert recording.printed == "γ\n" and recording.traced


def test_parameters_are_filled_by_name(run):
    source = "def f(nS, discount_factor=0.1, lr=0.3, n_eps=7):\n    print(nS, discount_factor, lr, n_eps)"
    assert run(source, "mine.py:f", episodes=9).printed == "16 0.99 0.3 9\n"
    assert "'mystery'" in run("def f(mystery): pass", "mine.py:f").failure.message


def test_a_notebook_imports_the_file_beside_it(run, tmp_path):
    (tmp_path / "helper.py").write_text("def fill(V):\n    V[2] = 7.5\n")
    code = ["%matplotlib inline\n!pip install gym", "import helper\nV = [0.0] * 16\nhelper.fill(V)"]
    cells = [{"cell_type": "markdown", "source": "Hi"}, *({"cell_type": "code", "source": c} for c in code)]
    recording = run(json.dumps({"cells": cells}), "mine.ipynb")
    write = recording.writes[-1]
    assert (recording.program.line(write["line"]), write["value"]) == ("helper.fill(V)", 7.5)
    assert not (tmp_path / "__pycache__").exists()


def test_the_seed_decides_every_generator(run):
    source = """import random, numpy as np, gymnasium as gym
env = gym.make("Any-v0")
print(random.random(), np.random.rand(), np.random.default_rng().random(), env.np_random.random())"""
    first, again, other = (run(source, seed=seed).printed.split() for seed in (1, 1, 2))
    assert first == again and len(first) == 4 and not set(first) & set(other)


@pytest.mark.parametrize(
    ("source", "words", "line"),
    [
        ("x = 1\nx = = 2", "SyntaxError", 2),
        ("import sys\nsys.exit(3)", "SystemExit", 2),
        ("import os\nos._exit(0)", "ended Python", None),
        ("while True: print('x' * 10_000)", "printed more", None),
        ("kept = b'x' * 400_000_000\nwhile True: pass", "memory", None),
    ],
)
def test_a_failure_is_reported(run, monkeypatch, source, words, line):
    monkeypatch.setattr(process, "MOST_MEMORY", 300_000_000)
    monkeypatch.setattr(process, "MOST_OUTPUT", 1_000_000)
    recording = run(source)
    assert words in recording.failure.message and recording.failure.line == line
    assert len(recording.printed) < 500_000


def test_time_runs_out_and_the_programs_own_children_end_too(run):
    source = """import subprocess, sys
print(subprocess.Popen([sys.executable, "-c", "import time; time.sleep(30)"]).pid)
while True: pass"""
    recording = run(source, timeout=0.5)
    assert "still running" in recording.failure.message
    with suppress(psutil.NoSuchProcess):  # it may be gone at any of these questions
        left = psutil.wait_procs([psutil.Process(int(recording.printed))], 0.5)[1]
        assert all(each.status() == psutil.STATUS_ZOMBIE for each in left)


def test_progress_can_stop_it(run):
    before = set(psutil.Process().children())

    def stop(share):
        if share > 0.05:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run("while True: pass", progress=stop)
    assert set(psutil.Process().children()) <= before


def test_the_child_loads_nothing_slow():
    probe = "import sys, gridlab.programs.child.main; print({'numba', 'scipy', 'PySide6'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", probe], text=True).strip() == "set()"
