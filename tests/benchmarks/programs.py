"""Users' programs: how soon they show, what checking and marking cost, and how large a recording gets."""

import tempfile
from pathlib import Path

import gridlab
from gridlab.coursework.code_answers import check_code
from gridlab.coursework.marking import mark_programs
from gridlab.programs.protocol import PREVIEW, Tracing
from gridlab.programs.running import record
from tests.benchmarks.harness import Row, timed
from tests.coursework.checking.homework import RIGHT, mutants


def alone(world, homework, **options):
    """The seconds that a function takes in this process, with nothing watching."""
    names = {}
    exec(homework.source, names)
    return timed(lambda: names[homework.function](world.to_gymnasium(), world.mdp.gamma, **options))[0]


def measure(sizes):
    lake = gridlab.load("frozenlake-8x8", step_reward=-0.01)
    planner, learner = RIGHT["in place"], RIGHT["Q-learning"]
    start_up = timed(lambda: record(lake, planner._replace(function=None, source="").program()), 5)[0]
    yield Row("start-up of an empty program", start_up)
    for homework, options in ((planner, {}), (learner, {"episodes": 3000})):
        program, name = homework.program(), homework.algorithm
        preview = timed(lambda: record(lake, program, options, tracing=PREVIEW), 3)[0]  # noqa: B023
        yield Row(f"first updates of {name}", preview, 2, 1, "against 2 s")
        checking, verdict = timed(lambda: check_code(lake, program, name, **options), 3)  # noqa: B023
        assert verdict.right
        allowed = 3 * alone(lake, homework, **options) + start_up
        yield Row(
            f"checking a right {name}", checking, allowed, 1, "against 3 times its own time, and start-up"
        )

    small = gridlab.load("frozenlake-4x4")
    wrong = [each.source for _, each in mutants(planner, [planner.line("q[a] +=")])]
    wrong = [each.replace("while True:", "for _ in range(500):") for each in wrong]
    with tempfile.TemporaryDirectory() as folder:
        for student in range(200):
            source = planner.source if student % 3 else wrong[student // 3 % len(wrong)]
            Path(folder, f"{student}.py").write_text(source)
        marking = timed(lambda: mark_programs({"lake": small}, f"{folder}:solve", "value-iteration"))[0]
    yield Row("marking 200 submissions", marking, 60, 1, "a third of them wrong")

    long = record(
        gridlab.load("cliff-walking"),
        learner.program("alpha *", "1e-4 *"),
        {"episodes": 10**9},
        tracing=Tracing(0),
    )
    size = (long.writes.nbytes + long.transitions.nbytes) / 1e6
    yield Row("recording of an endless learner", size, 400, 1, f"{len(long.transitions):,} steps", "MB")
