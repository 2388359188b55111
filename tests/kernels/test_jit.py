"""Parts and lazy kernels, compiled and as Python. These also watch the hooks into numba."""

import operator
from typing import NamedTuple

import numba
import numpy as np
import pytest
from numba.core.types.functions import BaseFunction

from gridlab import load, solve
from gridlab.algorithms.planning import asynchronous
from gridlab.formats.loading import BUNDLED
from gridlab.kernels import allowance, jit
from gridlab.kernels.allowance import interpreting_small_calls
from gridlab.kernels.jit import compiled_as, inline, kernel, lazy_kernel, method, subroutine


@inline
def square(number):
    return number * number


def sum_of_squares(numbers):
    total = 0.0
    for number in numbers:
        total += square(number)
    return total


@pytest.fixture
def made(monkeypatch):
    """The kernels that are made, none of which is kept on disk."""
    kernels = []
    monkeypatch.setattr(jit, "keep_on_disk", kernels.append)
    return kernels


def test_a_part_has_no_machine_code_but_its_kernels(made):
    assert kernel(sum_of_squares)(np.arange(4.0)) == sum_of_squares(np.arange(4.0)) == 14
    (part,) = square._part.overloads.values()
    assert part.library._final_module not in part.target_context.codegen()._engine._ee._modules
    assert "fmul" in made[0].inspect_llvm(made[0].signatures[0])


@subroutine
def length_squared(x, y):
    return square(x) + square(y)


def test_a_subroutine_brings_its_own_parts(made):
    assert kernel(lambda x: length_squared(x, 4.0) + length_squared(1.0, x))(3.0) == 35


@inline
def last_row(table):
    return table[-1]


def store(row, number):
    row[0] = number


@compiled_as(lambda row, number: store)
def put(row, number):
    store(row, number)


def test_a_part_can_return_a_view_and_another_write_into_it(made):
    table = np.zeros((2, 2))
    kernel(lambda table: put(last_row(table), 5.0))(table)
    assert table.tolist() == [[0, 0], [5, 0]]


def test_an_argument_that_never_changes_is_not_on_the_stack(made):
    def halvings(number, least):
        count = 0
        while number > least:
            number, count = number / 2, count + 1
        return count

    part = inline(halvings)
    assert kernel(lambda number: part(number, 1.0))(8.0) == 3
    (compiled,) = part._part.overloads.values()
    assert "%least = alloca" not in (code := compiled.library.get_llvm_str()) and "alloca double" in code


class Square(NamedTuple):
    side: float
    sides: int

    @method
    def area(self, scale):
        return square(scale * self.side)


class Rectangle(NamedTuple):
    width: float
    height: float

    @method
    def area(self, scale):
        return square(scale) * self.width * self.height


def test_a_tuples_class_chooses_its_method(made):
    area = kernel(lambda shape: shape.area(2.0))
    assert (area(Square(3.0, 4)), area(Rectangle(3.0, 5.0))) == (36, 60)


def test_only_gridlabs_tuples_are_passed_whole():
    def arguments(value):
        packer = numba.core.registry.cpu_target.target_context.get_arg_packer([numba.typeof(value)])
        return len(packer.argument_types)

    assert arguments(load("frozenlake-4x4").mdp.model) == 1
    assert arguments(Square(3.0, 4)) == 2


def test_a_call_is_typed_once_for_a_kernel_and_numba_is_left_as_it_was(made, monkeypatch):
    calls, work_out = [], BaseFunction.get_call_type

    def counting(function, context, arguments, keywords):
        calls.append(function.typing_key)
        return work_out(function, context, arguments, keywords)

    monkeypatch.setattr(BaseFunction, "get_call_type", counting)
    assert kernel(lambda x: x / x / x / x)(2.0) == 0.25
    assert calls.count(operator.truediv) == 1 and BaseFunction.get_call_type is counting


def test_a_lazy_kernel_is_compiled_once_its_own_allowance_is_used_up(made):
    lazy, other = lazy_kernel(sum_of_squares), lazy_kernel(lambda numbers: numbers[0])
    with interpreting_small_calls():
        assert lazy(np.ones(30_000)) == 30_000 and not made[0].signatures
        assert lazy(np.ones(30_000)) == 30_000 and made[0].signatures
        assert other(np.ones(30_000)) == 1 and not made[1].signatures


def test_there_is_no_allowance_outside_a_command(made):
    with interpreting_small_calls():
        pass
    assert lazy_kernel(sum_of_squares)(np.ones(2)) == 2 and made[0].signatures


@pytest.mark.parametrize("name", [name for name in BUNDLED if name != "jacks-car-rental"])
def test_an_answer_is_the_same_from_python(name, monkeypatch):
    monkeypatch.setattr(allowance, "_NUMBERS", 10**9)
    with interpreting_small_calls():
        interpreted = solve(load(name).with_rules(gamma=0.875)).to_json()
    assert interpreted == solve(load(name).with_rules(gamma=0.875)).to_json()


def test_a_users_own_numba_code_reads_the_fields_of_a_transition():
    class Transition(NamedTuple):
        state: int
        action: int
        reward: float
        next_state: int

    assert asynchronous.ASYNCHRONOUS  # whose methods numba now knows
    total = numba.njit(lambda step: step.state + step.action + step.reward + step.next_state)
    assert total(Transition(1, 2, 0.5, 4)) == 7.5
