"""On worlds whose rewards span eight orders of size, right answers pass and changed ones never do."""

import io

import numpy as np
import pytest

from gridlab import check
from tests import reference
from tests.coursework.checking.students import lopsided_lake

pytestmark = [pytest.mark.filterwarnings("error"), pytest.mark.parametrize("seed", range(20))]


def acting_cells(world):
    return reference.cells_of(world, "floor", "start")


def with_18_digits(table):
    text = io.StringIO()
    np.savetxt(text, table.reshape(-1, table.shape[-1]))
    return text.getvalue()


def has_no_discount(world, rounded, verdict):
    """Rounded to tens, 178 and 176 are the very numbers that γ = 1 gives, and are taken for them."""
    solve = reference.optimal_values if rounded.ndim == 2 else reference.optimal_q
    undiscounted = np.nan_to_num(solve(world.with_rules(gamma=1)))
    return verdict.slip and verdict.slip.name == "no-discount" and np.allclose(rounded, undiscounted)


def test_one_changed_number_is_caught(seed):
    world, random = lopsided_lake(seed), np.random.default_rng(seed)
    cells = acting_cells(world)
    for right in (reference.optimal_values(world), reference.optimal_q(world)):
        assert check(world, right).right
        cell = cells[random.integers(len(cells))]
        place = (*cell, random.integers(4))[: right.ndim]
        changed = right.copy()
        changed[place] = right[place] * random.choice([0.9973, 1.0137, -1.1]) or 0.0137
        verdict = check(world, changed)
        assert np.argwhere(verdict.wrong).tolist() == [list(cell)], verdict
        assert verdict.largest_error == pytest.approx(abs(changed - right)[place], rel=1e-3)


def test_one_changed_action_is_caught(seed):
    world, random = lopsided_lake(seed), np.random.default_rng(seed)
    q = np.nan_to_num(reference.optimal_q(world))
    policy, top = q.argmax(axis=2), q.max(axis=2, keepdims=True)
    assert check(world, policy, kind="policy").right
    *cell, action = random.choice(np.argwhere(top - q > 1e-8 * abs(top)))
    policy[*cell] = action
    verdict = check(world, policy, kind="policy")
    assert verdict.first == tuple(cell)
    earned = reference.policy_values(world, np.eye(4)[policy])
    assert verdict.greedy_value == pytest.approx(earned[1, 1])
    assert verdict.largest_error == pytest.approx(np.nanmax(top[..., 0] - earned), rel=1e-3)


def test_a_changed_gamma_is_caught(seed):
    world = lopsided_lake(seed)
    gamma = round(world.rules.gamma - np.random.default_rng(seed).choice([0.001, 0.013, 0.1]), 3)
    right, changed = (reference.optimal_values(each) for each in (world, world.with_rules(gamma=gamma)))
    verdict = check(world, changed)
    if np.allclose(right, changed, rtol=1e-4, atol=0, equal_nan=True):
        assert verdict.largest_error <= 1e-4 * np.nanmax(abs(right))
    else:
        assert verdict.slip.name == "other-gamma" and f"γ = {gamma}," in verdict.diagnosis, verdict


def test_every_rounding_that_keeps_two_digits_passes(seed):
    world = lopsided_lake(seed)
    for right in map(np.nan_to_num, (reference.optimal_values(world), reference.optimal_q(world))):
        values = right if right.ndim == 2 else right.max(axis=2)
        fewest = 1 - int(np.floor(np.log10(max(abs(values[cell]) for cell in acting_cells(world)))))
        for more in range(5):
            decimals = fewest + more
            rounded, rows = right.round(decimals), right.reshape(-1, right.shape[-1])
            answers = [rounded, rounded.astype(np.float32), str(rounded.tolist()), with_18_digits(rounded)]
            for spelling in (f".{max(decimals, 0)}f", f".{2 + more}g", f".{1 + more}e"):
                answers.append("\n".join(" ".join(format(x, spelling) for x in row) for row in rows))
            for answer in answers:
                verdict = check(world, answer)
                assert verdict.right or (decimals <= 0 and has_no_discount(world, rounded, verdict)), answer
