import numpy as np

from gridlab.runs.value_range import ValueRange


def test_it_holds_still_unless_the_values_leave_it_or_shrink():
    scale, truth = ValueRange(), np.array([0.0, -13])
    ends = [scale.covering(np.array([0.0, low]), truth) for low in (0, -5, -400, -150, -56)]
    assert ends == [(-13, 0), (-13, 0), (-500, 0), (-500, 0), (-100, 0)]


def test_infinite_values_are_left_out():
    values = np.array([0.0, 2, np.inf, -np.inf])
    assert ValueRange().covering(values, values.copy()) == (0, 2)


def test_true_values_that_are_all_far_from_zero_get_the_whole_scale():
    assert ValueRange().covering(np.zeros(2), np.array([421.0, 637])) == (421, 637)


def test_values_that_have_yet_to_reach_a_distant_truth_are_coloured_from_zero():
    assert ValueRange().covering(np.array([0.0, 70]), np.array([421.0, 637])) == (0, 637)
