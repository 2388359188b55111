import pytest

from gridlab.errors import InputError
from gridlab.options import Option

RATE, COUNT = Option("rate", "Rate", "number", 0, ""), Option("count", "Count", "integer", 0, "")


@pytest.mark.parametrize(
    ("option", "text", "value"),
    [
        (RATE, "0,5", 0.5),
        (RATE, "−0,040", -0.04),
        (RATE, "0,125", 0.125),
        (RATE, "12,25", 12.25),
        (RATE, "1,5e-3", 0.0015),
        (RATE, "1,5/3", 0.5),
        (RATE, "1,000.5", 1000.5),
        (RATE, "2,000,000", 2e6),
        (COUNT, "10,000", 10_000),
        (COUNT, "3,0", 3),
    ],
)
def test_a_comma_is_a_decimal_point_or_sets_thousands_apart(option, text, value):
    assert option.parse(text) == value


@pytest.mark.parametrize(
    ("text", "cause"), [("1,500", "1500 or 1.500"), ("1,2,3", "a number"), ("0.1,0.5", "a number")]
)
def test_a_comma_that_could_mean_two_things_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        RATE.parse(text)


def test_a_count_whose_point_could_set_thousands_apart_is_refused():
    with pytest.raises(InputError, match="10000 or 10"):
        COUNT.parse("10.000")
    assert COUNT.parse("10.0") == 10
