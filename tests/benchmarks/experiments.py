"""Experiments against JAX, and every learner through the API, the command line and the window."""

import tempfile
import time
from dataclasses import replace
from functools import partial
from statistics import median

import gridlab
from gridlab.algorithms.catalogue import CATALOGUE
from gridlab.experiments.api import design_of
from tests.benchmarks import in_jax
from tests.benchmarks.commands import command
from tests.benchmarks.harness import Row, timed
from tests.benchmarks.seat import Seat

SHAPES = {
    "100 seeds × 500": (100, 500),
    "1,000 seeds × 500": (1000, 500),
    "10,000 seeds × 10": (10_000, 10),
    "4 seeds × 50,000": (4, 50_000),
}
"""Seeds and episodes: an assignment's size, the book's, many short runs, and few long ones."""
ROUNDS_SECONDS = 4
LAKE_SHAPES = {"5,000 seeds × 20": (5000, 20), "2 seeds × 50,000": (2, 50_000)}
PEERS = {
    "q-learning": ("cliff-walking", {}),
    "sarsa": ("cliff-walking", {}),
    "expected-sarsa": ("cliff-walking", {}),
    "double-q-learning": ("cliff-walking", {"alpha": 0.1}),
    "4-step sarsa": ("cliff-walking", {"algorithm": "sarsa", "alpha": 0.1, "n_steps": 4}),
    "dyna-q": ("cliff-walking", {"planning_steps": 5}),
    "sarsa(λ)": ("cliff-walking", {"algorithm": "sarsa", "alpha": 0.1, "lambda": 0.8}),
    "actor-critic": ("cliff-walking", {"alpha": 0.02, "critic_alpha": 0.2, "lambda": 0}),
    "natural-actor-critic": ("cliff-walking", {"alpha": 0.002, "critic_alpha": 0.2, "lambda": 0}),
    "td": ("random-walk-19", {"n_steps": 1}),
    "td(λ)": ("random-walk-19", {"algorithm": "td", "alpha": 0.1, "n_steps": 1, "lambda": 0.8}),
    "monte-carlo": ("random-walk-19", {"alpha": 0.1}),
    "q-learning, slipping": ("frozenlake-8x8", {"algorithm": "q-learning"}),
    "monte-carlo-control": ("frozenlake-4x4", {"alpha": 0.1}),
    "finite-differences": ("short-corridor", {"alpha": 0.005, "perturbation": 0.25, "rollouts": 5}),
    "reinforce": ("short-corridor", {"alpha": 2**-13}),
    "reinforce, at once in JAX": ("short-corridor", {"algorithm": "reinforce", "alpha": 2**-13}),
}
"""The learners that JAX has too, each with its world and its options."""
LEARNERS = [name for name, spec in CATALOGUE.items() if spec.learns]


def medians(rounds):
    return map(median, zip(*rounds, strict=True))


def against_jax(peers=PEERS):
    for name, (source, own) in peers.items():
        world = gridlab.load(source).with_rules(time_limit=0)
        for label, (seeds, episodes) in SHAPES.items():
            options = {"algorithm": name, "alpha": 0.5, "episodes": episodes} | own
            ours = partial(gridlab.experiment, world, None, seeds, "reward", **options)
            theirs = partial(in_jax.learner(world, at_once="at once" in name, **options), seeds)
            found, curve = ours().runs[0], theirs()  # both compile
            if seeds >= 1000:  # a few seeds' standard error misses the rare one that sticks to a long route
                mean, error = found["mean"]["reward"], found["mean_se"]["reward"]
                assert abs(curve.mean() - mean) < 8 * error + 0.01 * abs(mean), (name, curve.mean(), mean)
            rounds = []
            while len(rounds) < 3 or sum(map(sum, rounds)) < ROUNDS_SECONDS:
                first = (len(rounds) + 1) * seeds  # other seeds each time, so that seeding is counted
                rounds.append((timed(partial(ours, seed=first))[0], timed(theirs)[0]))
            yield Row(f"{name}, {label}", *medians(rounds), 2, "against JAX")


def in_the_window(seat, begin, is_done):
    began = time.perf_counter()
    begin()
    seat.wait_until(is_done)
    return time.perf_counter() - began


def every_learner(seat):
    lake, experiments = gridlab.load("frozenlake-4x4"), seat.window.workspace.experiments
    seat.document.open(lake)
    seat.window.comparing.experiment.show()
    for name in LEARNERS:
        gridlab.experiment(lake, None, 1, "reward", algorithm=name, episodes=1)  # compiles
        launch = command(*f"experiment frozenlake-4x4 --algorithm {name} --episodes 1 --seeds 1".split())
        for label, (seeds, episodes) in LAKE_SHAPES.items():
            asked, options = (lake, None, seeds, "reward,steps"), {"algorithm": name, "episodes": episodes}
            seconds, found = timed(partial(gridlab.experiment, *asked, **options))
            steps = found.runs[0]["mean"]["steps"] * seeds * episodes
            words = f"--algorithm {name} --episodes {episodes} --seeds {seeds} --measure reward,steps"
            typed = command("experiment", "frozenlake-4x4", *words.split())
            begin = partial(experiments.start, design_of(*asked, **options))
            shown = in_the_window(seat, begin, lambda: experiments.share is None)
            note = f"{seconds / steps * 1e9:.0f} ns a step; command {typed:.2f} s ({launch:.2f} s to start)"
            yield Row(f"{name}, {label}", seconds, note=f"{note}; window {shown:.2f} s")
    seat.window.comparing.experiment.hide()


def finishing(seat):
    maze = gridlab.new("maze")
    for name in LEARNERS:

        def finish(name=name):
            run = gridlab.Run(maze, name)
            run.finish()
            return run.reason

        def finish_in_the_window(name=name):
            seat.document.open(replace(maze, run={"algorithm": name}))
            seat.settle()
            shown = in_the_window(seat, seat.playback.finish, lambda: seat.playback.idle)
            seat.settle()
            return shown

        gridlab.Run(maze, name, measured=True).step()  # compiles
        rounds = [(finish_in_the_window(), timed(finish)[0]) for _ in range(5)]
        yield Row(f"Finish in the window: {name}, maze", *medians(rounds), 0.5, "against the API")


def walks(seat):
    vary = {"n_steps": [2**power for power in range(10)], "alpha": "0..1:41"}
    gridlab.experiment("random-walk-19", vary, 1, "rms")
    experiments, asked = seat.window.workspace.experiments, ("random-walk-19", vary, 100, "rms")
    seat.window.comparing.experiment.show()
    shown = in_the_window(
        seat, partial(experiments.start, design_of(*asked)), lambda: experiments.share is None
    )
    seconds = timed(partial(gridlab.experiment, *asked))[0]
    yield Row("Figure 7.2: 410 settings × 100 seeds, rms", seconds, note=f"window {shown:.2f} s")


def measure(sizes):
    yield from against_jax()
    with tempfile.TemporaryDirectory() as folder:
        seat = Seat(folder)
        yield from walks(seat)
        yield from every_learner(seat)
        yield from finishing(seat)
        seat.leave()
