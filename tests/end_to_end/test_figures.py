"""The manual's commands for the book's figures draw them, and show what the book says that they do."""

import json
import re
import shlex
from pathlib import Path

import numpy as np
import pytest

from gridlab.cli.main import main

TEXT = (Path(__file__).parents[2] / "docs" / "figures.md").read_text(encoding="utf-8")
COMMANDS = {name: line for line, name in re.findall(r"^gridlab (.*) -o (\S+)\.pdf$", TEXT, re.MULTILINE)}


@pytest.fixture
def figure(qapp, tmp_path, capsys):
    def figure(name, *changes):
        """Each setting's mean, and its curve. `changes` make the experiment smaller."""
        line = COMMANDS[name].replace(*changes) if changes else COMMANDS[name]
        assert main([*shlex.split(line), "--json", "-o", str(tmp_path / "a.svg")]) == 0
        found = json.loads(capsys.readouterr().out)
        assert "standard error" in (tmp_path / "a.svg").read_text(encoding="utf-8")
        (measure,), runs = found["measures"], found["runs"]
        return np.array([run["mean"][measure] for run in runs]), [
            np.array(run["curve"][measure]) for run in runs
        ]

    return figure


def test_td_beats_monte_carlo_on_the_walk(figure):
    means, curves = figure("example-6.2")
    assert means[:3].max() < means[3:].min() and curves[2][-1] > curves[2].min() + 0.01


def test_sarsa_earns_more_on_the_cliff(figure):
    _, curves = figure("example-6.6")
    assert [curve[200:].mean() for curve in curves] == pytest.approx([-27, -50], abs=2)


def test_only_sarsa_suffers_from_a_large_step_size(figure):
    expected, sarsa, q_learning = figure("figure-6.3", "100000", "1000")[0].reshape(3, 2, 10)
    assert (expected > sarsa).all() and sarsa[0, -1] < q_learning[0, -1] < expected[0, -1]


def test_four_steps_are_best_on_the_long_walk(figure):
    errors = figure("figure-7.2", "0..1:41", "0..1:11")[0].reshape(10, 11)
    assert np.unravel_index(errors.argmin(), errors.shape) == (2, 4)
    assert errors.min() == pytest.approx(0.265, abs=0.01)


def test_dyna_needs_about_25_and_5_and_3_episodes(figure):
    _, curves = figure("figure-8.2")
    assert [1 + np.argmax(curve < 25) for curve in curves] == pytest.approx([25, 5, 3], rel=0.2)


def test_reinforce_nears_the_best_policy_and_sooner_with_a_baseline(figure):
    means, curves = figure("figure-13.1")
    assert means[0] > means[1] > means[2] and curves[0][-300:].mean() == pytest.approx(-11.6, abs=0.5)
    _, (plain, baseline) = figure("figure-13.2")
    assert baseline[50:100].mean() > -14 and plain[50:100].mean() < -30
