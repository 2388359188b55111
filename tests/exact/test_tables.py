import numpy as np
import pytest

from gridlab import Run, solve
from gridlab.errors import InputError
from gridlab.exact.solver import ExactSolver
from gridlab.worlds.table import TableWorld
from tests.tables import plain_q, plain_values, random_table


@pytest.mark.parametrize("gamma", [0, 0.9, 1])
@pytest.mark.parametrize(("states", "actions"), [(1, 1), (6, 4), (8, 33), (5, 100), (300, 3)])
def test_random_tables_agree_with_plain_value_iteration(states, actions, gamma):
    world, P = random_table(states + actions, states, actions, gamma)
    values, result = plain_values(P, gamma), solve(world)
    assert result.values[0, :-1] == pytest.approx(values, rel=1e-8, abs=1e-10)
    for q, best in zip(plain_q(P, gamma, values), result.best_actions[0], strict=False):
        assert set(best) == {f"a{a}" for a in q if q[a] > max(q.values()) - 1e-10}
    assert result.outcomes["end"] == pytest.approx(1)


@pytest.mark.parametrize("order", ["synchronous", "in-place", "random", "prioritized"])
@pytest.mark.parametrize("algorithm", ["value-iteration", "policy-iteration"])
def test_planners_with_a_hundred_actions(algorithm, order):
    world, P = random_table(0, 6, 100, 0.9)
    run = Run(world, algorithm, order=order)
    run.finish()
    assert run.result().status == "converged"
    assert run.result().values[0, :-1] == pytest.approx(plain_values(P, 0.9), rel=1e-6)
    assert run.result().best_actions == solve(world).best_actions


def test_a_tangled_table_s_policy_is_evaluated_as_by_a_dense_solve(monkeypatch):
    monkeypatch.setattr("gridlab.exact.krylov.Elimination", None)
    monkeypatch.setattr("gridlab.exact.elimination.Elimination", None)
    world, P = random_table(1, 1100, 2, 0.9)
    matrix, paid = np.eye(len(P)), np.zeros(len(P))
    for s, offers in P.items():
        for p, to, r, done in (way for ways in offers.values() for way in ways):
            matrix[s, to] -= 0 if done else 0.9 * p / len(offers)
            paid[s] += p * r / len(offers)
    values = ExactSolver(world.mdp).values_of(world.mdp.uniform_policy())
    assert values[:-1] == pytest.approx(np.linalg.solve(matrix, paid), rel=1e-8, abs=1e-10)
    visits = ExactSolver(world.mdp).occupancy(world.mdp.uniform_policy(), 0.9)
    assert visits[:-1] == pytest.approx(np.linalg.solve(matrix.T, world.mdp.start[:-1]), rel=1e-8, abs=1e-15)


def tangles(count, size, leak):
    """So many separate random tangles. Each step pays 1, and ends the episode with the chance `leak`."""
    draw, rows = np.random.default_rng(0), []
    for state in range(count * size):
        others = state // size * size + draw.integers(size, size=4)
        rows += [(state, "go", int(to), (1 - leak) / 4, 1) for to in others] + [(state, "go", "end", leak, 1)]
    return TableWorld.from_rows(rows, gamma=1).mdp


@pytest.mark.parametrize(("count", "leak"), [(1, 1e-8), (1, 1e-13), (2, 0.01)])
def test_long_episodes_and_separate_tangles_need_no_elimination(count, leak, monkeypatch):
    monkeypatch.setattr("gridlab.exact.krylov.Elimination", None)
    monkeypatch.setattr("gridlab.exact.elimination.Elimination", None)
    mdp = tangles(count, 2048, leak)
    solver, policy = ExactSolver(mdp), mdp.uniform_policy()
    assert solver.values_of(policy)[:-1] == pytest.approx(1 / leak, rel=1e-9)
    assert solver.occupancy(policy, 1).sum() == pytest.approx(1 / leak, rel=1e-9)


def test_an_elimination_of_minutes_is_refused():
    mdp = tangles(2, 8192, 1e-9)
    with pytest.raises(InputError, match="would take too long"):
        ExactSolver(mdp).values_of(mdp.uniform_policy())


@pytest.mark.parametrize("gamma", [0.9, 1])
def test_one_state_with_ten_thousand_successors(gamma):
    rows = [("hub", "spin", n, 1e-4, 0) for n in range(10_000)]
    rows += [(n, "back", to, 0.5, n) for n in range(10_000) for to in ("hub", "end")]
    world = TableWorld.from_rows(rows, gamma=gamma)
    assert sum(np.asarray(part).nbytes for part in world.mdp.model) < 100 * len(rows)
    result = solve(world)
    assert result.start_value == pytest.approx(gamma * 4999.5 / (1 - gamma**2 / 2))
    assert result.outcomes["end"] == pytest.approx(1)


def test_loops_at_no_discount():
    rows = [("a", "loop", "a", 1, 1), ("a", "quit", "end", 1, 9), ("b", "loop", "b", 1, -1)]
    rows += [
        ("c", "wait", "c", 1, 0),
        ("c", "quit", "end", 1, -1),
        ("d", "wait", "d", 1, 0),
        ("d", "quit", "end", 1, 2),
    ]
    result = solve(TableWorld.from_rows(rows, start="d", gamma=1))
    assert result.values[0].tolist() == [np.inf, -np.inf, 0, 2, 0]
    assert result.best_actions[0][:3] == [["loop"], ["loop"], ["wait"]]
    assert result.outcomes["end"] == 1
    assert "From 1 state " in result.reason
