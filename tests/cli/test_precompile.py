"""What the app's child process compiles ahead of time."""

import os

import psutil
import pytest

from gridlab.algorithms.catalogue import CATALOGUE
from gridlab.cli import precompile
from gridlab.cli.main import main
from gridlab.kernels import PRECOMPILE_FLAG
from gridlab.runs.settings import resolve


def test_every_algorithm_with_a_kernel_of_its_own_is_run():
    steps = [each.args for each in precompile.exercises() if each.func is precompile._step]
    homes = set()
    for world, spec, options in steps:
        if world is steps[0][0] and "features" not in options:
            homes.add(spec.home(resolve(world, spec, **options)[1]) if callable(spec.home) else spec.home)
    assert [spec for _, spec, _ in steps[: len(CATALOGUE)]] == list(CATALOGUE.values())
    assert {home.partition(":")[2] for home in homes} >= {
        *("NStepTd", "TdLambda", "NStepSarsa", "SarsaLambda", "SampledDifferences", "QActorCritic"),
        *("AdvantageActorCritic", "CompatibleActorCritic", "AverageRewardActorCritic"),
    }


@pytest.mark.parametrize(("alive", "expected"), [(True, ["ran", "complete"]), (False, [])])
def test_it_works_only_while_the_app_lives(alive, expected, monkeypatch):
    done = []
    monkeypatch.setattr(precompile, "exercises", lambda: [lambda: done.append("ran")])
    monkeypatch.setattr(precompile, "mark_complete", lambda: done.append("complete"))
    monkeypatch.setattr(psutil.Process, "is_running", lambda process: alive)
    assert (main([PRECOMPILE_FLAG, str(os.getpid())]), done) == (0, expected)
