"""Experiments against JAX, and every learner through the API, the command line and the window."""

import tempfile
import time
from dataclasses import replace
from functools import partial
from statistics import median

import numpy as np

import gridlab
from gridlab.algorithms.catalogue import CATALOGUE
from gridlab.algorithms.learning.features import make_features
from gridlab.experiments.api import design_of
from tests.benchmarks.commands import command
from tests.benchmarks.harness import Row, timed
from tests.benchmarks.in_jax.learner import learner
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
CRITIC = {"alpha": 0.02, "critic_alpha": 0.2, "lambda": 0}
TRACED_CRITIC = {"alpha": 0.002, "critic_alpha": 0.02, "lambda": 0.9}
NUDGES = {"alpha": 0.005, "perturbation": 0.25}
PEERS = {
    "q-learning": ("cliff-walking", {}),
    "q-learning, slipping": ("frozenlake-8x8", {}),
    "sarsa": ("cliff-walking", {}),
    "sarsa, 4 steps": ("cliff-walking", {"alpha": 0.1, "n_steps": 4}),
    "sarsa, traces": ("cliff-walking", {"alpha": 0.1, "lambda": 0.8}),
    "sarsa, tiles": ("cliff-walking", {"alpha": 0.1, "features": "tiles:2"}),
    "expected-sarsa": ("cliff-walking", {}),
    "double-q-learning": ("cliff-walking", {"alpha": 0.1}),
    "dyna-q": ("cliff-walking", {"planning_steps": 5}),
    "dyna-q, plus": ("cliff-walking", {"planning_steps": 5, "kappa": 0.001}),
    "monte-carlo-control": ("frozenlake-4x4", {"alpha": 0.1}),
    "td": ("random-walk-19", {"n_steps": 1}),
    "td, 4 steps": ("random-walk-19", {"alpha": 0.1, "n_steps": 4}),
    "td, traces": ("random-walk-19", {"alpha": 0.1, "n_steps": 1, "lambda": 0.8}),
    "td, coordinates": ("random-walk-19", {"alpha": 0.01, "n_steps": 1, "features": "coordinates"}),
    "monte-carlo": ("random-walk-19", {"alpha": 0.1}),
    "actor-critic": ("cliff-walking", CRITIC),
    "actor-critic, traces": ("cliff-walking", TRACED_CRITIC),
    "actor-critic, average reward": (
        "frozenlake-4x4",
        TRACED_CRITIC | {"alpha": 0.5, "objective": "average-reward"},
    ),
    "actor-critic, action value": ("frozenlake-4x4", CRITIC | {"alpha": 2, "critic": "action-value"}),
    "actor-critic, advantage": ("cliff-walking", CRITIC | {"critic": "advantage"}),
    "actor-critic, compatible": ("cliff-walking", CRITIC | {"critic": "compatible"}),
    "natural-actor-critic": ("cliff-walking", CRITIC | {"alpha": 0.002}),
    "reinforce": ("short-corridor", {"alpha": 2**-13}),
    "reinforce, baseline": ("short-corridor", {"alpha": 2**-11, "baseline": True, "critic_alpha": 2**-6}),
    "reinforce, at once in JAX": ("short-corridor", {"alpha": 2**-13}),
    "finite-differences, rollouts": ("short-corridor", NUDGES | {"rollouts": 5}),
    "finite-differences, rollouts and a table": ("frozenlake-4x4", NUDGES | {"rollouts": 5}),
    "finite-differences, exact": ("frozenlake-4x4", NUDGES | {"alpha": 20}),
}
"""An algorithm and after a comma its variant, with a world and options."""
LEARNERS = [name for name, spec in CATALOGUE.items() if spec.learns]


def medians(rounds):
    return map(median, zip(*rounds, strict=True))


def peer_world(source, algorithm):
    """With no time limit, and for a policy gradient no discount, which JAX's rules leave out."""
    world = gridlab.load(source).with_rules(time_limit=0)
    return world.with_rules(gamma=1) if CATALOGUE[algorithm].has_gradient else world


def assert_both_learn_alike(world, options, curve, tables):
    """By the mean reward, or for a fixed policy by the error that is left.

    That error is looser, since JAX's seeds stop in the middle of an episode."""
    mdp, acts = world.mdp, options["algorithm"] not in ("td", "monte-carlo")
    part, measure, theirs = "mean", "reward", curve.mean()
    if not acts:
        if "features" in options:
            tables = tables[..., 0] @ make_features(mdp, options["features"])[0].matrix().T
        truth = gridlab.Run(world, "policy-evaluation", exact=True)
        truth.finish()
        gaps = (tables - truth.values.ravel())[:, mdp.live]
        part, measure, theirs = "last", "rms", np.sqrt((gaps**2).mean(axis=1)).mean()
    (found,) = gridlab.experiment(world, None, len(tables), measure, **options).runs
    ours, error = found[part][measure], found[f"{part}_se"][measure]
    assert abs(theirs - ours) < (6 * error if acts else 0.15 * ours), (options, theirs, ours)


def against_jax(peers=PEERS):
    for name, (source, own) in peers.items():
        algorithm = name.partition(",")[0]
        world = peer_world(source, algorithm)
        for label, (seeds, episodes) in SHAPES.items():
            options = {"algorithm": algorithm, "alpha": 0.5, "episodes": episodes} | own
            ours = partial(gridlab.experiment, world, None, seeds, "reward", **options)
            theirs = partial(learner(world, at_once="at once" in name, **options), seeds)
            found, (curve, tables) = ours().runs[0], theirs()  # both compile
            if seeds >= 1000:  # a few seeds' standard error misses the rare one that sticks to a long route
                mean, error = found["mean"]["reward"], found["mean_se"]["reward"]
                assert abs(curve.mean() - mean) < 8 * error + 0.01 * abs(mean), (name, curve.mean(), mean)
            if (seeds, episodes) == (1000, 500):
                assert_both_learn_alike(world, options, curve, tables)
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
