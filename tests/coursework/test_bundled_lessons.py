"""Plays every step of every bundled lesson, and holds its text to the run.

Each step has a function that asserts what the text claims in words, and returns every number that the text
quotes, in order. A quoted number must be the true one, rounded to the digits that it shows.
"""

import itertools
import re
from functools import cache, cached_property

import numpy as np
import pytest

from gridlab import Run, experiment, solve
from gridlab.algorithms.learning.curve import objective_curve
from gridlab.algorithms.learning.gradients import compare_gradients
from gridlab.coursework.lessons import LESSONS, lesson_titles, load_lesson, moment_of
from gridlab.coursework.moments import over_seeds, play
from gridlab.render.prose import tex_in
from gridlab.render.tex import typeset_tex
from gridlab.worlds.edits import tile_named
from tests.coursework.filled_in import UNWEIGHTED, filled_in

LEFT, DOWN, RIGHT, UP = range(4)
NAMES = r"Figure \d\.\d|TD\(0\)|Press 2 for walls or 5 for holes"
NUMBER = r"(about )?(−?\d+(?:,\d{3})*)(?:\.(\d+))?(%?)"


class Played:
    def __init__(self, name, number):
        lesson = load_lesson(name)
        self.name, self.text = name, " ".join(lesson.steps[number - 1]["text"].split())
        self.moment = moment_of(lesson, number - 1)
        self.world, self.rules, self.cell = self.moment.world, self.moment.world.rules, self.moment.cell
        self.run = play(self.world, self.moment.route)
        self.v, self.policy, self.counts = self.run.values, self.run.policy, self.run.counts
        self.start = self.run.result().start_value

    def step(self, number):
        return played(self.name, number)

    def reward(self, symbol):
        return tile_named(self.world, symbol).reward

    def q(self, cell):
        return self.run.frame().q(np.array([self.world.mdp.state(cell)]))[0]

    def moves(self, cell):
        return set(np.flatnonzero(self.run.frame().arrows(np.array([self.world.mdp.state(cell)]))[0]))

    def pin(self, index):
        return play(self.moment.pins[index].world, self.moment.pins[index].route)

    def band(self, index, episodes):
        """The mean objective of a pin's seeds, and the width of its band."""
        found = over_seeds(self.pin(index).frame(), self.moment.pins[index].seeds, lambda share: None)
        objective = found.estimates["objective"]
        width = 2 * objective.curve_se * np.sqrt(found.seeds)
        return np.interp(episodes, found.at, objective.curve), np.interp(episodes, found.at, width)

    def after(self, unit=None, count=None):
        run = Run(self.world)
        run.step(unit, count) if unit else run.finish()
        return run

    def risks(self, cell):
        """[action]: the chance of falling into a hole at once."""
        holes, table = self.world.where("hole").ravel(), self.world.to_gymnasium().P
        moves = table[self.world.mdp.state(cell)].values()
        return np.array([sum(chance for chance, to, *_ in outcomes if holes[to]) for outcomes in moves])

    @cached_property
    def found(self):
        """The experiment's runs, by their labels."""
        return {run["label"]: run for run in experiment(self.world).runs}

    def curves(self, measure):
        return [run["curve"][measure] for run in self.found.values()]

    def means(self, measure, curves):
        """[curve, setting on the x axis]."""
        return np.reshape([run["mean"][measure] for run in self.found.values()], (curves, -1))

    @cached_property
    def best(self):
        return solve(self.world)

    @cached_property
    def outcomes(self):
        return self.run.result().outcomes

    @cached_property
    def gradients(self):
        return compare_gradients(self.run.algorithm)

    def estimator(self, label):
        return next(each for each in self.gradients.estimators if each.label == label)

    def changes(self):
        return self.run.history["changed"][self.run.history["changed"] > 0]

    def greedy_is_optimal(self, run):
        ours, best = run.result().best_actions, self.best.best_actions
        return all(
            set(a) <= set(b) for rows in zip(ours, best, strict=True) for a, b in zip(*rows, strict=True)
        )


played = cache(Played)


def bellman_equation():
    good, worn, broken = range(3)
    ride, mend = range(2)

    def exact(gamma, rides, cost=5):
        """The values, by a linear solve, if worn is ridden with this chance."""
        moves = [[0.5, 0.5, 0], [1 - rides, rides / 2, rides / 2], [1, 0, 0]]
        return np.linalg.solve(np.eye(3) - gamma * np.array(moves), [4, 3 * rides - 2 * (1 - rides), -cost])

    def circles(s):
        assert s.world.states == ("good", "worn", "broken")
        ways = s.world.mdp.transitions(worn, ride)
        assert [way[:2] for way in ways] == [(0.5, worn), (0.5, broken)]
        yield from {way.reward for way in ways}

    def policy(s):
        assert s.policy[0].tolist() == [[1, 0], [0.5, 0.5], [0, 1]] and s.rules.gamma == 0.5
        yield from (1, 2, 2, 3, abs(s.v).max())  # the first four are the formula's

    def one_day(s):
        yield from (s.v[0, good], s.v[0, broken], *s.step(2).q(s.cell), s.v[s.cell])

    def two_days(s):
        before, (riding, mending) = s.step(3), s.step(2).q(s.cell)
        v, q = before.v[0], before.q(s.cell)
        yield from (riding, v[worn], v[broken], q[ride], mending, v[good], q[mend], s.v[s.cell])

    def settled(s):
        assert s.v[0] == pytest.approx(exact(0.5, 0.5), abs=1e-5)
        yield from (*s.v[0], s.step(3).v[0, good], s.v[0, good], s.v[0, worn], s.q(s.cell)[ride])

    def dots(s):
        yield from (*s.q(s.cell), s.v[s.cell])

    def best(s):
        assert s.moves(s.cell) == {ride} and (s.v > s.step(5).v).all()
        yield from exact(0.5, 1)
        assert s.v[0] == pytest.approx(exact(0.5, 1), abs=1e-5)

    def patient(s):
        assert s.moves(s.cell) == {mend} and s.v[0] == pytest.approx(exact(0.9, 0), abs=1e-4)
        assert (exact(0.9, 1, cost=4) > exact(0.9, 0, cost=4)).all()
        yield from (s.rules.gamma, s.q(s.cell)[mend], s.q(s.cell)[ride], 4)

    return circles, policy, one_day, two_days, settled, dots, best, patient


def first_tour():
    def world(s):
        yield from (s.reward("G"), np.nanmax(abs(s.v)))

    def one_sweep(s):
        assert np.argwhere(s.v > 0).tolist() == [[0, 3], [1, 4]]
        yield from {s.v[0, 3], s.v[1, 4]}

    def why(s):
        assert s.moves(s.cell) == {RIGHT}
        yield from (s.rules.gamma, s.v[0, 2], s.rules.gamma, s.v[0, 2], s.v[s.cell])

    def answer(s):
        assert s.run.status == "converged" and s.moves((3, 0)) == {UP, RIGHT}
        yield from (s.counts["sweeps"], s.start)

    def paint(s):
        assert s.outcomes["goal"] == 1 and RIGHT in s.step(4).moves((2, 2)) - s.moves((2, 2))
        return []

    def rules(s):
        assert s.moves(s.cell) == {UP} and s.start < s.step(5).start
        yield from (s.rules.success, s.start)

    return world, one_sweep, why, answer, paint, rules


def rewards_and_discounting():
    def rewards(s):
        return np.array([s.rules.step_reward, s.reward("A"), s.reward("G")])

    def near_or_far(s):
        assert s.moves(s.cell) == {1} and s.start == pytest.approx(10 * 0.9**5)
        yield from (s.reward("A"), s.reward("G"), s.rules.gamma, s.reward("G"), s.rules.gamma, 5, s.start)

    def scaling(s):
        np.testing.assert_array_equal(s.policy, s.step(1).policy)
        np.testing.assert_allclose(s.v, 10 * s.step(1).v)
        yield from (*set(rewards(s)[1:] / rewards(s.step(1))[1:]), s.start / s.step(1).start, s.start)

    def subtracting(s):
        assert s.moves(s.cell) == {0}
        walk = Run(s.world, "policy-evaluation", policy="right")
        walk.finish()
        yield from (*set(rewards(s.step(1)) - rewards(s)), *rewards(s), walk.values[s.cell], s.start)

    def adding(s):
        assert s.outcomes["goal"] == 0
        added = set(rewards(s) - rewards(s.step(1)))
        yield from (*added, s.rules.step_reward, 1, s.rules.gamma, s.start, s.reward("G"))

    def discount(s):
        rightward = [solve(s.world.with_rules(gamma=gamma)).policy[s.cell][1] for gamma in (0.5, 0.63, 0.635)]
        assert rightward == [0, 0, 1] and (rewards(s) == rewards(s.step(1))).all()
        yield from (s.rules.gamma, s.q(s.cell)[1], 0.1 ** (1 / 5))

    return near_or_far, scaling, subtracting, adding, discount


def evaluating_a_policy():
    def wandering(s):
        assert (s.policy[1] == 0.25).all()
        yield from (-s.rules.step_reward, abs(s.v).max())

    def average(s):
        first = s.after("sweep", 1)
        q = first.frame().q(np.array([1]))[0]
        yield from (*set(first.values.flat[1:-1]), *set(q[1:]), q[LEFT], s.v[s.cell])

    def arrows(s):
        assert s.greedy_is_optimal(s.run) and not s.greedy_is_optimal(s.after("sweep", 2))
        yield from (s.counts["sweeps"], s.v[0, 3], s.after().values[0, 3])

    def settle(s):
        assert s.greedy_is_optimal(s.run)
        yield from np.unique(s.v.round(3))[-2::-1]

    def sweeps(s):
        assert s.v[4, 1] < 0 and s.v[s.cell] < s.reward("A")
        yield from (s.reward("A"), s.reward("B"), -s.rules.bump_reward, s.v[s.cell], s.counts["sweeps"])

    def equations(s):
        assert s.counts["sweeps"] == 0
        np.testing.assert_allclose(s.v, s.step(5).v, atol=1e-5)
        yield from (s.v.size, s.v.size, s.v[s.cell])

    def experience(s):
        assert s.run.options["lambda"] == 0
        yield from (s.counts["steps"], s.v[s.cell], abs(s.v - s.step(6).v).max())

    return wandering, average, arrows, settle, sweeps, equations, experience


def improving_a_policy():
    def evaluate(s):
        assert s.moves((2, 0)) == {UP}
        yield from (s.rules.success, -s.rules.step_reward, s.v[2, 0])

    def improve(s):
        np.testing.assert_array_equal(s.v, s.step(1).v)
        yield from s.changes()

    def again(s):
        assert np.nanmin(s.v - s.step(1).v) >= 0
        yield s.v[2, 0]

    def stable(s):
        assert s.run.status == "converged" and s.moves(s.cell) == {LEFT}
        yield from (s.counts["improvements"], s.v[2, 0])

    def rental(s):
        assert (s.policy[..., s.world.actions.index("0")] == 1).all()
        yield from (s.v.size, s.world.rent, s.world.max_moved, s.world.move_cost, s.v.min(), s.v.max())

    def first(s):
        moved, (ones, others) = s.policy.argmax(axis=2) - 5, np.indices(s.v.shape)
        assert (moved * (ones - others) > 0).sum() > 0.7 * s.changes()[0]
        assert s.world.requests_second > s.world.returns_second
        yield from (*s.changes(), (s.start - s.step(5).start) / (s.best.start_value - s.step(5).start))

    def last(s):
        yield from (*s.changes()[1:], s.counts["improvements"] + 1, s.v.min(), s.v.max())

    return evaluate, improve, again, stable, rental, first, last


def value_against_policy_iteration():
    def rounds(s):
        yield from (s.counts["improvements"], s.v[0, 0], s.counts["sweeps"])

    def no_waiting(s):
        np.testing.assert_allclose(s.v, s.pin(0).values, atol=1e-5)
        assert s.run.result().best_actions == s.pin(0).result().best_actions
        yield s.counts["sweeps"]

    def backups(s):
        yield from (s.counts["backups"], s.pin(0).counts["backups"])

    def between(s):
        assert s.counts["sweeps"] * len(s.world.mdp.live) > s.counts["backups"] / 2
        yield from (s.run.options["evaluation_sweeps"], s.counts["improvements"], s.counts["backups"])

    def policy_first(s):
        assert s.start == pytest.approx(s.best.start_value, abs=1e-9)
        sweeps = s.counts["sweeps"]
        yield from (sweeps, s.best.start_value - s.v[0, 0], s.after().counts["sweeps"] - sweeps)

    return rounds, no_waiting, backups, between, policy_first


def asynchronous_updates():
    def wasted(s):
        yield from (s.counts["sweeps"], s.counts["backups"], (s.v > 0).sum(), s.after().counts["backups"])

    def in_place(s):
        np.testing.assert_array_equal(s.pin(0).values, s.step(1).v)
        np.testing.assert_allclose(s.after().values, s.best.values)
        yield from (s.counts["sweeps"], (s.v > 0).sum())

    def prioritized(s):
        assert (s.run.algorithm.visits[s.world.mdp.live] == 1).all() and s.run.status == "converged"
        yield s.counts["backups"]

    def trajectory(s):
        assert s.start == pytest.approx(s.best.start_value, rel=1e-12)
        yield from (
            -s.start,
            (s.run.algorithm.visits[s.world.mdp.live] == 0).sum(),
            s.after("sweep", 0).values.max(),
        )

    def by_hand(s):
        run = play(s.world, s.moment.route * 3)
        assert run.values == pytest.approx(s.best.values)
        assert run.result().start_value == pytest.approx(s.best.start_value)
        yield from s.changes()

    def one_cell(s):
        assert np.argwhere(s.v != s.step(5).v).tolist() == [[0, 2]]
        assert s.step(5).moves(s.cell) - s.moves(s.cell) == {UP}
        yield s.v[0, 2]

    return wasted, in_place, prioritized, trajectory, by_hand, one_cell


def crossing_frozenlake():
    def no_ice(s):
        yield from (1 + np.log(s.start) / np.log(s.rules.gamma), s.outcomes["goal"])

    def same_arrows(s):
        cells = map(s.world.mdp.cell, s.world.mdp.live)
        assert all(s.policy[cell].argmax() in s.step(1).moves(cell) for cell in cells)
        assert s.rules.success == 1 / 3
        yield s.outcomes["goal"]

    def aim_away(s):
        assert s.moves(s.cell) == {LEFT} == set(np.flatnonzero(s.risks(s.cell) == 0))
        return []

    def no_safe_move(s):
        unsafe = [cell for cell in map(s.world.mdp.cell, s.world.mdp.live) if s.risks(cell).min() > 0]
        others = set(map(s.world.mdp.cell, s.world.mdp.live)) - {s.cell}
        assert not any(s.risks(cell)[list(s.moves(cell))].any() for cell in others)
        assert unsafe == [s.cell] and s.moves(s.cell) == {LEFT, RIGHT}
        yield from (3 * s.risks(s.cell)[LEFT], 3, 3 * s.risks(s.cell)[UP])

    def not_perfect(s):
        assert s.rules.time_limit == 0 and s.v[0] == pytest.approx(14 / 17, abs=1e-5)
        yield from (s.rules.gamma, 17 * s.best.start_value, 17, s.outcomes["goal"])

    def three_in_four(s):
        wins, episodes = s.outcomes["goal"], s.moment.episodes
        yield from (s.rules.time_limit, s.outcomes["unfinished"], wins, wins * episodes, episodes)

    return no_ice, same_arrows, aim_away, no_safe_move, not_perfect, three_in_four


def monte_carlo_against_td():
    def known(s):
        assert s.v[0, 1:6] == pytest.approx(np.arange(1, 6) / 6)
        yield from (s.reward("G"), s.v[0, 1], s.v[0, 5])

    def waits(s):
        visited = s.v[0, s.run.algorithm.visits[:7] > 0]
        first, alpha = s.run.options["initial_value"], s.run.options["alpha"]
        yield from (first, s.run.algorithm.agent["episode_return"], alpha, len(visited), *set(visited))

    def trusts(s):
        assert s.counts == s.step(2).counts and (s.v[0, 1:5] == 0.5).all()
        yield s.v[0, 5]

    def noise(s):
        slow, fast, careful, bold = s.curves("rms")
        assert fast[10] < slow[10] and fast[-1] > slow[-1]
        assert bold[10] < careful[10] and bold[-1] > careful[-1]
        yield from (s.world.experiment["seeds"], slow[-1], careful[-1])

    def bias(s):
        td, monte_carlo = s.curves("rms")
        yield from (s.run.options["initial_value"], len(td), monte_carlo[-1], td[-1])

    return known, waits, trusts, noise, bias


def sarsa_against_q_learning():
    def edge(s):
        assert all(s.q((2, column)).argmax() == RIGHT for column in range(11))
        yield from (
            -s.rules.step_reward,
            -s.reward("C"),
            s.run.options["epsilon"],
            -s.run.result().greedy_value,
        )

    def away(s):
        assert s.pin(0).result().greedy_value == -13 and s.v[2, 5] < s.step(1).v[2, 5]
        yield -s.run.result().greedy_value

    def earns_less(s):
        sarsa, q_learning = s.curves("reward")
        yield from (s.world.experiment["seeds"], q_learning[-100:].mean(), 100, sarsa[-100:].mean())

    def gap(s):
        ahead = np.subtract(*s.means("reward", 2))
        assert (np.diff(ahead) > 0).all() and abs(ahead[0]) < 0.5
        yield from (0.2, ahead[-1], 0)

    def expected(s):
        sarsa, q_learning, own = s.means("reward", 3)
        assert (own > np.maximum(sarsa, q_learning)).all() and own.argmax() == 9
        yield from (s.run.options["alpha"], s.counts["episodes"])

    return edge, away, earns_less, gap, expected


def n_steps_and_dyna():
    def one(s):
        yield from (s.counts["steps"], (s.run.q > 0).sum())

    def ten(s):
        n, taught = s.run.options["n_steps"], np.flatnonzero((s.run.q > 0).any(axis=2))
        assert {*taught} == {*s.run.algorithm.trail[-n - 1 : -1]}
        yield from (n, n, 1, 2, n, len(taught))

    def middling(s):
        errors = s.means("rms", 4)
        assert (np.diff(errors.argmin(axis=1)) < 0).all()
        yield from (s.counts["episodes"], errors[0].min(), 1, errors[1].min(), 4, errors[3].min(), 64)

    def dyna(s):
        cells = len(s.world.mdp.live)
        yield from (s.run.options["planning_steps"], s.counts["episodes"], (s.v > 0).sum(), cells)

    def thinking(s):
        none, some, much = (curve[2] for curve in s.curves("steps"))
        shortest = 1 + np.log(s.best.start_value) / np.log(s.rules.gamma)
        yield from (s.world.experiment["seeds"], none, some, 5, much, 50, shortest)

    return one, ten, middling, dyna, thinking


def features():
    truth = np.linspace(-0.9, 0.9, 19)

    def table(s):
        assert s.run.solver.values_of(s.world.mdp.uniform_policy())[1:20] == pytest.approx(truth)
        yield from (-s.reward("H"), s.reward("G"), *truth[[0, -1]], len(truth), np.count_nonzero(s.v))

    def shared(s):
        assert s.counts == s.step(1).counts
        yield from (int(s.run.options["features"][-1]), np.count_nonzero(s.v))

    def staircase(s):
        assert len(set(s.v[0, 1:5])) == 1 and s.v[0, 4] != s.v[0, 5]
        yield from (truth[:4].mean(), s.v[0, 1])

    def line(s):
        yield from (np.count_nonzero(s.run.algorithm.V.w), abs(s.v[0, 1:20] - truth).max())

    def sooner(s):
        own, blocks, tiles = s.curves("rms")
        assert tiles[19] < blocks[19] < own[19] and tiles[-1] < blocks[-1]
        yield from (20, len(own), blocks[-1], own[-1])

    return table, shared, staircase, line, sooner


def random_policies():
    def seeing(s):
        assert (s.moves((0, 1)), s.moves((0, 3))) == ({RIGHT}, {LEFT})
        yield s.start

    def alike(s):
        def earned(left, grey, middle, right):
            policy = np.eye(4)[np.resize([left, grey, middle, grey, right], s.world.mdp.states)]
            return s.run.solver.start_value(s.run.solver.values_of(policy))

        assert (s.v[0, 3:] == 0).all()
        assert s.start == pytest.approx(
            max(earned(*moves) for moves in itertools.product(range(4), repeat=4))
        )
        yield s.start

    def coin(s):
        assert s.policy[s.cell][[LEFT, RIGHT]] == pytest.approx(0.5, abs=0.06)
        yield s.start

    def corridor(s):
        for move in ("left", "right"):
            assert Run(s.world, "policy-evaluation", policy=move).result().start_value == -np.inf
        yield from (-s.rules.step_reward, s.policy[0, 0, 1], -s.start)

    def unfair(s):
        chance, value = objective_curve(s.run.algorithm, 0, 1).top
        assert s.policy[0, 0, 1] == pytest.approx(chance, abs=0.03)
        yield from (chance, -value)

    def opponent(s):
        yield from (s.policy[0, 0, 0], s.start)

    def unpredictable(s):
        assert s.policy == pytest.approx(1 / 3, abs=0.03) and -0.02 < s.start <= 0
        yield from (1, 3, s.start)

    return seeing, alike, coin, corridor, unfair, opponent, unpredictable


def policy_gradients():
    def log_trick(s):
        first, even, rewards = s.after("step", 0), np.full(3, 1 / 3), np.array([1, 2, 0])
        by_hand = (even * rewards) @ (np.eye(3) - even)  # Σ π r ∇ log π, for a softmax
        gradients = compare_gradients(first.algorithm)
        assert (
            gradients.length == pytest.approx(np.linalg.norm(by_hand)) and gradients.estimators[0].bias == 0
        )
        assert s.policy[0, 0, 1] > 0.95 and s.start > 1.9
        yield from (first.result().start_value, s.counts["episodes"], 0.95, s.best.start_value)

    def climbs(s):
        first, (_, top) = s.after("step", 0), objective_curve(s.run.algorithm, 0, 1).top
        assert s.band(0, 300)[0] > top - 1 and s.band(0, 100)[1] > 3
        yield from (first.policy[0, 0, 1], first.result().start_value, top, s.moment.pins[0].seeds)

    def noisy(s):
        plain = s.gradients.estimators[0]
        assert plain.label == "REINFORCE" and plain.bias == 0 and (plain.samples[:, 0] < 0).mean() > 0.25
        yield from (s.gradients.length, plain.variance)

    def baseline(s):
        plain, better = (s.band(index, np.array([10, 30, 100]))[0] for index in (0, 1))
        estimator = s.step(3).estimator("REINFORCE with a baseline")
        assert (better > plain + 3).all() and estimator.bias == 0
        yield from (estimator.variance, s.moment.pins[1].seeds)

    def critic(s):
        short, long = (s.estimator(f"TD-error critic, λ = {each}") for each in (0, 0.9))
        assert short.wrong_way and not long.wrong_way
        yield from (0, short.variance, 0.9, long.bias / s.gradients.length)

    def bias(s):
        assert s.start < s.step(3).start
        yield from (s.run.options["lambda"], s.counts["episodes"], s.policy[0, 0, 1])

    def compatible(s):
        above, bottom = (each for each in s.gradients.estimators if each.label.startswith("Compatible"))
        assert (above.label, bottom.label) == ("Compatible critic, λ = 0", "Compatible critic, λ = 1")
        assert above.wrong_way and bottom.bias == 0
        yield bottom.variance

    def natural(s):
        coin = np.eye(4)[np.resize([RIGHT, LEFT, DOWN, LEFT, LEFT], s.world.mdp.states)]
        coin[[1, 3]] = 0.5, 0, 0.5, 0
        assert s.moment.pins[1].world.run == s.world.run
        yield from (0, 1, s.moment.pins[1].seeds, s.band(1, 300)[0], s.counts["episodes"], s.band(0, 300)[0])
        yield s.run.solver.start_value(s.run.solver.values_of(coin))

    return log_trick, climbs, noisy, baseline, critic, bias, compatible, natural


def your_own_code():
    def goal(s):
        yield s.v[0, 0]

    def backup(s):
        assert np.count_nonzero(s.v) == 1
        yield s.v[s.cell]

    def broken(s):
        namespace = {}
        exec(filled_in("value_iteration", UNWEIGHTED), namespace)
        assert UNWEIGHTED in s.text
        yield namespace["value_iteration"](s.world.to_gymnasium(), s.rules.gamma, theta=np.inf)[14]
        yield s.step(2).v[3, 2]

    return goal, backup, lambda s: (), broken, lambda s: ()


CLAIMS = {name: globals()[name.replace("-", "_")]() for name in LESSONS}


def quoted(text):
    """Each number, and how far off the truth may be. After 'about', zeros at the end are not digits."""
    for about, whole, decimals, percent in re.findall(NUMBER, re.sub(NAMES, "", text)):
        whole = whole.replace(",", "").replace("−", "-")
        zeros = len(whole) - len(whole.rstrip("0")) if about and not decimals else 0
        unit = 0.01 if percent else 1
        yield float(f"{whole}.{decimals}") * unit, 0.5001 * 10.0 ** (zeros - len(decimals)) * unit


@pytest.mark.parametrize(
    ("name", "number"), [(name, n + 1) for name in LESSONS for n in range(len(load_lesson(name).steps))]
)
def test_the_text_is_true(name, number):
    step = played(name, number)
    truths = [float(each) for each in CLAIMS[name][number - 1](step)]
    assert truths == [pytest.approx(value, abs=slack) for value, slack in quoted(step.text)], step.text


def test_lessons_are_short_and_titled():
    assert len(set(lesson_titles().values())) == len(LESSONS)
    for name in LESSONS:
        steps = load_lesson(name).steps
        assert len(steps) == len(CLAIMS[name])
        assert all(
            step["title"] and len(re.sub(r"\\\(.*?\\\)", "formula", step["text"])) < 350 for step in steps
        )
        assert all(typeset_tex(tex) for step in steps for tex in tex_in(step["text"]))
