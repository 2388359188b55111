"""Under NUMBA_DISABLE_JIT=1 every algorithm runs as plain Python, to the same bits, for a debugger."""

import json
import os
import subprocess
import sys
from pathlib import Path

import gridlab
from gridlab.algorithms.catalogue import CATALOGUE
from gridlab.algorithms.learning.specs import CRITICS
from gridlab.algorithms.planning.specs import ORDERS
from gridlab.worlds.generators import GENERATORS

VARIANTS = [
    *((name, {}) for name in CATALOGUE),
    *((name, {"order": order}) for name in ("value-iteration", "policy-iteration") for order in ORDERS[1:]),
    *(("actor-critic", {"critic": critic}) for critic in list(CRITICS)[1:]),
    ("policy-iteration", {"exact": True}),
    ("td", {"lambda": 0.5}),
    ("td", {"features": "coordinates"}),
    ("sarsa", {"n_steps": 3, "epsilon_decay": 0.9}),
    ("q-learning", {"features": "tiles:2"}),
    ("finite-differences", {"rollouts": 2}),
    ("reinforce", {"baseline": True, "policy_class": "gaussian"}),
]


def answers():
    found = {
        "a large world": gridlab.solve(GENERATORS["maze"].make(rows=17, columns=17)).values.tobytes().hex()
    }
    for world in ("russell-norvig-4x3", "short-corridor"):
        for name, options in VARIANTS:
            run = gridlab.Run(world, name, measured=True, **options)
            run.step(run.spec.units[0], 300)
            arrays = run.values, run.policy, run.history
            found[f"{world} {name} {options}"] = [run.reason, *(array.tobytes().hex() for array in arrays)]
    return found


def test_plain_python_gives_the_same_bits():
    program = f"import json, runpy; print(json.dumps(runpy.run_path({__file__!r})['answers']()))"
    done = subprocess.run(
        [sys.executable, "-W", "error", "-c", program],
        env=os.environ | {"NUMBA_DISABLE_JIT": "1"},
        cwd=Path(__file__).parents[2],
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    plain = json.loads(done.stdout)
    assert [name for name, answer in answers().items() if plain[name] != answer] == []
